// A character's sheet as a form, for an author in Write and for a player in a book.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { HeldSheet, Roster } from "../../engine/protocol";
import { Segments } from "../parts/controls";
import type { OnEdit } from "./edit";
import { Possessions } from "./possessions";
import { Scores } from "./scores";
import { useDraft } from "./use-draft";
import { useMisfits } from "./use-misfits";

type Part = "attributes" | "skills" | "possessions";

const PARTS: { value: Part; label: string }[] = [
  { value: "attributes", label: "Attributes" },
  { value: "skills", label: "Skills" },
  { value: "possessions", label: "Talents and things" },
];

interface SheetProps {
  sets: string[];
  roster: Roster;
  sheet: HeldSheet;
  onEdit: OnEdit;
}

export function SheetForm({ sets, roster, sheet, onEdit }: SheetProps): JSX.Element {
  const parts = PARTS.filter(({ value }) => value === "possessions" || roster[value].length > 0);
  const [part, setPart] = useState(parts[0]?.value ?? "possessions");
  const name = useDraft(sheet.name, (text) => onEdit({ kind: "rename", name: text }));
  const misfits = useMisfits(sets, sheet);

  return (
    <div class="stack">
      <label class="field">
        Name
        <input {...name.box} />
      </label>
      {name.trouble && (
        <small class="trouble" role="alert">
          {name.trouble}
        </small>
      )}

      {parts.length > 1 && (
        <Segments label="Part of the sheet" options={parts} value={part} onChange={setPart} />
      )}
      {part === "possessions" ? (
        <Possessions offered={roster.possessions} sheet={sheet} onEdit={onEdit} />
      ) : (
        <Scores key={part} fields={roster[part]} sheet={sheet} onEdit={onEdit} />
      )}

      {/* Below the controls, so that none moves from under a finger when one of these appears. */}
      <div class="stack misfits" role="status">
        {sheet.scores.flatMap(({ key, name }) =>
          misfits
            .filter((misfit) => misfit.key === key)
            .map(({ reason }) => (
              <p key={key} class="caution">
                {reason}{" "}
                <button
                  type="button"
                  class="link"
                  onClick={() => onEdit({ kind: "score", name, value: "" })}
                >
                  Clear {name}
                </button>
              </p>
            )),
        )}
      </div>
    </div>
  );
}
