// Has the engine change a sheet, one change at a time so that each builds on the last.

import { editorEngine } from "../../engine/engines";
import type { HeldSheet, SheetChange } from "../../engine/protocol";

/** Gives what is wrong with the change, or nothing if it is made. */
export type OnEdit = (change: SheetChange) => Promise<string | undefined>;

interface Holder {
  get(): HeldSheet | undefined;
  set(sheet: HeldSheet): void;
}

let lastEdit: Promise<string | undefined> = Promise.resolve(undefined);

export function editSheet(sets: string[], change: SheetChange, holder: Holder): ReturnType<OnEdit> {
  lastEdit = lastEdit.then(async () => {
    const sheet = holder.get();
    if (!sheet) {
      return undefined;
    }
    const reply = await editorEngine.ask("edit_sheet", { sets, sheet, change });
    if ("problems" in reply) {
      return reply.problems[0]?.message;
    }
    holder.set(reply.answer);
    return undefined;
  });
  return lastEdit;
}

export async function editsMade(): Promise<void> {
  await lastEdit;
}
