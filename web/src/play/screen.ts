// What the panel is showing.

import { batch, signal } from "@preact/signals";
import { trying } from "../state/question";

export type Screen = { kind: "list" } | { kind: "sheet" } | { kind: "rule"; rule: string };

export const isOpen = signal(false);
export const screen = signal<Screen>({ kind: "list" });

/** A character tapped in the book, perhaps before the engine had started. */
export const wantedCharacter = signal<string | undefined>(undefined);

export function show(next: Screen): void {
  batch(() => {
    forgetInputs();
    screen.value = next;
    isOpen.value = true;
  });
}

/** A number set by hand for one roll would hide the sheet's own in the next. */
export function forgetInputs(): void {
  trying.value = { inputs: {}, rival: trying.value.rival };
}
