// Lays a player's edits over a newer book. What they changed stays, and the rest follows the book.

import type { HeldSheet } from "../engine/protocol";
import type { Kept } from "./stored";

/** The book's characters, and then those that only the player has. */
export function everyone(inBook: HeldSheet[], kept: Kept[]): HeldSheet[] {
  const sheets = new Map(inBook.map((sheet) => [sheet.key, sheet]));
  for (const { sheet, base } of kept) {
    const printed = sheets.get(sheet.key);
    sheets.set(sheet.key, printed && base ? merged(base, sheet, printed) : sheet);
  }
  return [...sheets.values()];
}

function merged(base: HeldSheet, mine: HeldSheet, printed: HeldSheet): HeldSheet {
  return {
    key: mine.key,
    name: mine.name === base.name ? printed.name : mine.name,
    scores: mergedList(base.scores, mine.scores, printed.scores, ({ key }) => key),
    has: mergedList(base.has, mine.has, printed.has, ({ value }) => value),
  };
}

function mergedList<Item extends { value: string }>(
  base: Item[],
  mine: Item[],
  printed: Item[],
  keyOf: (item: Item) => string,
): Item[] {
  const byKey = (items: Item[]) => new Map(items.map((item) => [keyOf(item), item]));
  const [before, after, result] = [byKey(base), byKey(mine), byKey(printed)];

  for (const key of before.keys()) {
    if (!after.has(key)) {
      result.delete(key);
    }
  }
  for (const [key, item] of after) {
    if (item.value !== before.get(key)?.value) {
      result.set(key, item);
    }
  }
  return [...result.values()];
}
