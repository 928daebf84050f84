// A player's changes to one character.

import type { JSX } from "preact";
import type { HeldSheet, Roster, SheetChange } from "../engine/protocol";
import { Icon } from "../views/parts/icon";
import { editSheet } from "../views/sheet/edit";
import { SheetForm } from "../views/sheet/sheet";
import type { Party } from "./party";
import { show } from "./screen";

interface EditingProps {
  party: Party;
  roster: Roster;
  sheet: HeldSheet;
}

export function Editing({ party, roster, sheet }: EditingProps): JSX.Element {
  const { sets } = party.game;
  const isPrinted = party.printed(sheet.key) !== undefined;
  const kept = party.keptAs(sheet.key);

  const edit = (change: SheetChange): Promise<string | undefined> =>
    editSheet(sets, change, {
      get: () => party.sheet(sheet.key),
      set: (edited) => party.change(edited, titleOf(change)),
    });
  const reset = (): void => party.forget(sheet.key, `resetting ${sheet.name}`);
  const remove = (): void => {
    party.forget(sheet.key, `deleting ${sheet.name}`);
    show({ kind: "list" });
  };

  return (
    <>
      {kept?.printed && !isPrinted && (
        <p class="quiet">This book no longer has {kept.printed.name}. Your sheet is kept.</p>
      )}
      <SheetForm sets={sets} roster={roster} sheet={sheet} onEdit={edit} />
      <div class="row">
        {isPrinted ? (
          <button type="button" disabled={!kept} onClick={reset}>
            <Icon name="undo" />
            Reset to the book
          </button>
        ) : (
          <button type="button" onClick={remove}>
            <Icon name="trash" />
            Delete this character
          </button>
        )}
      </div>
    </>
  );
}

function titleOf({ kind, name }: SheetChange): string {
  switch (kind) {
    case "rename":
      return "the new name";
    case "score":
      return `changing ${name}`;
    case "gain":
      return `adding ${name}`;
    case "lose":
      return `removing ${name}`;
  }
}
