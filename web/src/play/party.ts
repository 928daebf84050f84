// The characters that a player can choose. Each change is stored as it is made, and can be undone.

import { batch, computed, signal } from "@preact/signals";
import type { HeldSheet } from "../engine/protocol";
import { toBase64 } from "../state/bytes";
import type { Game } from "./game";
import { everyone } from "./merge";
import { canWrite, type Kept, keyOf, read, type Unreadable, write } from "./stored";

const MOST_UNDONE = 100;
const KEY_BYTES = 9;

interface Step {
  /** What to call it on the button that undoes it. */
  title: string;
  key: string;
  before?: Kept;
}

export class Party {
  readonly kept = signal<Kept[]>([]);
  readonly steps = signal<Step[]>([]);
  /** Why changes are not being stored, or why earlier ones could not be read. */
  readonly trouble = signal<Unreadable | "blocked" | undefined>(undefined);
  readonly sheets = computed(() => everyone(this.inBook, this.kept.value));

  /** It is empty for nobody, and unset until the player chooses. */
  private readonly chosenKey = signal<string | undefined>(undefined);
  readonly chosen = computed(() => {
    const [key, sheets] = [this.chosenKey.value, this.sheets.value];
    return key === "" ? undefined : (sheets.find((sheet) => sheet.key === key) ?? sheets[0]);
  });

  /** Changes that storage has yet to take. They are laid over whatever another tab has stored. */
  private readonly unstored = new Map<string, Kept | undefined>();

  constructor(
    readonly game: Game,
    private readonly inBook: HeldSheet[],
  ) {
    this.chosenKey.value = this.refresh();
    if (!canWrite()) {
      this.trouble.value = "blocked";
    }

    addEventListener("storage", ({ key }) => {
      if (key === keyOf(game)) {
        this.refresh();
      }
    });
    addEventListener("beforeunload", (event) => {
      if (this.unstored.size > 0) {
        event.preventDefault();
      }
    });
  }

  sheet(key: string): HeldSheet | undefined {
    return this.sheets.value.find((sheet) => sheet.key === key);
  }

  printed(key: string): HeldSheet | undefined {
    return this.inBook.find((sheet) => sheet.key === key);
  }

  keptAs(key: string): Kept | undefined {
    return this.kept.value.find(({ sheet }) => sheet.key === key);
  }

  choose(key: string | undefined): void {
    this.chosenKey.value = key ?? "";
    this.store();
  }

  /** Changes in a row that have one title are undone together, as the letters of a name are. */
  change(sheet: HeldSheet, title: string): void {
    const printed = this.printed(sheet.key) ?? this.keptAs(sheet.key)?.printed;
    this.put(sheet.key, { sheet, printed }, title);
  }

  add(kept: Kept, title: string): void {
    this.chosenKey.value = kept.sheet.key;
    this.put(kept.sheet.key, kept, title);
  }

  /** One of the book's characters goes back to how it is printed, and any other is deleted. */
  forget(key: string, title: string): void {
    this.put(key, undefined, title);
  }

  undo(): void {
    const step = this.steps.value.at(-1);
    if (!step) {
      return;
    }
    batch(() => {
      this.steps.value = this.steps.value.slice(0, -1);
      this.unstored.set(step.key, step.before);
      this.choose(step.key);
    });
  }

  private put(key: string, kept: Kept | undefined, title: string): void {
    batch(() => {
      const last = this.steps.value.at(-1);
      if (last?.key !== key || last.title !== title) {
        const step = { title, key, before: this.keptAs(key) };
        this.steps.value = [...this.steps.value, step].slice(-MOST_UNDONE);
      }
      this.unstored.set(key, kept);
      this.store();
    });
  }

  private store(): void {
    this.refresh();
    if (write(this.game, { characters: this.kept.value, chosen: this.chosenKey.value })) {
      this.unstored.clear();
      this.trouble.value = undefined;
    } else if (this.trouble.value !== "newer") {
      this.trouble.value = "blocked";
    }
  }

  /** Gives the key of the character that was last chosen. */
  private refresh(): string | undefined {
    const found = read(this.game);
    const stored = typeof found === "string" ? undefined : found;
    if (typeof found === "string") {
      this.trouble.value = found;
    }

    const known = stored?.characters ?? this.kept.value;
    const kept = new Map(known.map((one) => [one.sheet.key, one]));
    for (const [key, one] of this.unstored) {
      if (one) {
        kept.set(key, one);
      } else {
        kept.delete(key);
      }
    }
    this.kept.value = [...kept.values()];
    return stored?.chosen;
  }
}

/** No character of a book has such a key, since theirs hold no spaces. */
export function newKey(): string {
  return `own ${toBase64(crypto.getRandomValues(new Uint8Array(KEY_BYTES)))}`;
}
