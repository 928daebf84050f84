// The sheet that writes a character.

import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { editorEngine } from "../../engine/engines";
import type { HeldSheet } from "../../engine/protocol";
import { useAnswer } from "../../engine/use-answer";
import { FormDialog } from "../parts/dialog";
import { Problems } from "../parts/problem";
import { editSheet, editsMade, type OnEdit } from "../sheet/edit";
import { SheetForm } from "../sheet/sheet";
import { append } from "./append";

export function CharacterDialog({ path, onClose }: { path: string; onClose(): void }): JSX.Element {
  const sets = [path];
  const roster = useAnswer(editorEngine, "roster", sets);
  const sheet = useSignal<HeldSheet>({ key: "", name: "", scores: [], has: [] });

  // The sheet comes after the dialog has opened and looked for a box to focus.
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => holder.current?.querySelector("input")?.focus(), [roster.answer !== undefined]);

  const edit: OnEdit = (change) =>
    editSheet(sets, change, {
      get: () => sheet.value,
      set: (edited) => {
        sheet.value = edited;
      },
    });
  const write = async (): Promise<string | undefined> => {
    await editsMade();
    const asked = editorEngine.ask("add_character", { path, sheet: sheet.value });
    return append(path, asked, `Wrote ${sheet.value.name}. Choose them under Character in Try.`);
  };

  return (
    <FormDialog title="Add a character" action="Write it" onClose={onClose} onSubmit={write}>
      <Problems problems={roster.problems} />
      <div ref={holder}>
        {roster.answer && (
          <SheetForm sets={sets} roster={roster.answer} sheet={sheet.value} onEdit={edit} />
        )}
      </div>
    </FormDialog>
  );
}
