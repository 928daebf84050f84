// Lays a player's edits over a newer book. What they changed stays, and the rest follows the book.

import type { HeldSheet } from "../engine/protocol";
import type { Kept } from "./stored";

/** The book's characters, and then those that only the player has. */
export function everyone(inBook: HeldSheet[], kept: Kept[]): HeldSheet[] {
  const sheets = new Map(inBook.map((sheet) => [sheet.key, sheet]));
  for (const { sheet, printed } of kept) {
    const newer = sheets.get(sheet.key);
    sheets.set(sheet.key, printed && newer ? merged(printed, sheet, newer) : sheet);
  }
  return [...sheets.values()];
}

function merged(older: HeldSheet, mine: HeldSheet, newer: HeldSheet): HeldSheet {
  return {
    key: mine.key,
    name: mine.name === older.name ? newer.name : mine.name,
    scores: mergedList(older.scores, mine.scores, newer.scores),
    has: mergedList(older.has, mine.has, newer.has),
  };
}

function mergedList<Item extends { key: string; value?: string }>(
  older: Item[],
  mine: Item[],
  newer: Item[],
): Item[] {
  const byKey = (items: Item[]) => new Map(items.map((item) => [item.key, item]));
  const [before, after, result] = [byKey(older), byKey(mine), byKey(newer)];

  for (const key of before.keys()) {
    if (!after.has(key)) {
      result.delete(key);
    }
  }
  for (const [key, item] of after) {
    if (!before.has(key) || item.value !== before.get(key)?.value) {
      result.set(key, item);
    }
  }
  return [...result.values()];
}
