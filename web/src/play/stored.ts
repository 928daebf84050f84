// A player's characters as their browser stores them. Every later release must open what this one wrote.

import type { HeldScore, HeldSheet, HeldThing } from "../engine/protocol";
import { isListOf, isObject, isText, parsed } from "../state/shapes";
import type { Game } from "./game";

const VERSION = 1;
const GAME = "rulesmith/play/";
const DAMAGED = "rulesmith/damaged-play/";
const PROBE = "rulesmith/probe";

export interface Kept {
  sheet: HeldSheet;
  /** The book's character when the player last edited it. One of their own making has none. */
  printed?: HeldSheet;
}

export interface Stored {
  characters: Kept[];
  /** The key of the character in play. */
  chosen?: string;
}

export type Unreadable = "newer" | "damaged";

export function keyOf({ title }: Game): string {
  return GAME + title;
}

/** A saved copy holds only the characters. The rest is about one browser. */
export function asCopy(characters: Kept[]): string {
  return JSON.stringify({ version: VERSION, characters });
}

export function fromText(text: string): Stored | Unreadable {
  const data = parsed(text);
  if (!isObject(data)) {
    return "damaged";
  }
  if (Number(data.version) > VERSION) {
    return "newer";
  }
  if (data.version !== VERSION || !isListOf(data.characters, isKept)) {
    return "damaged";
  }
  return { characters: data.characters, chosen: isText(data.chosen) ? data.chosen : undefined };
}

export function read(game: Game): Stored | Unreadable | "blocked" {
  try {
    const text = localStorage.getItem(keyOf(game)) ?? underAnEarlierTitle(game);
    return text === undefined ? { characters: [] } : fromText(text);
  } catch {
    return "blocked";
  }
}

/** It leaves alone what a newer release wrote, and sets aside a copy of what is damaged. */
export function write(game: Game, stored: Stored): boolean {
  try {
    const old = localStorage.getItem(keyOf(game));
    const found = old === null ? undefined : fromText(old);
    if (found === "newer") {
      return false;
    }
    if (old !== null && found === "damaged") {
      localStorage.setItem(DAMAGED + game.title, old);
    }
    const data = { version: VERSION, project: game.project, changed: Date.now(), ...stored };
    localStorage.setItem(keyOf(game), JSON.stringify(data));
    return true;
  } catch {
    return false;
  }
}

export function canWrite(): boolean {
  try {
    localStorage.setItem(PROBE, PROBE);
    localStorage.removeItem(PROBE);
    return true;
  } catch {
    return false;
  }
}

/** What was last stored for this project, if its game has had several titles. */
function underAnEarlierTitle(game: Game): string | undefined {
  let latest: { text: string; changed: number } | undefined;
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(GAME))) {
    const text = localStorage.getItem(key) ?? "";
    const data = parsed(text);
    if (!isObject(data) || data.project !== game.project) {
      continue;
    }
    const changed = Number(data.changed) || 0;
    if (!latest || changed > latest.changed) {
      latest = { text, changed };
    }
  }
  return latest?.text;
}

function isKept(value: unknown): value is Kept {
  return (
    isObject(value) &&
    isSheet(value.sheet) &&
    (value.printed === undefined || isSheet(value.printed))
  );
}

function isSheet(value: unknown): value is HeldSheet {
  return (
    isObject(value) &&
    isText(value.key) &&
    isText(value.name) &&
    isListOf(value.scores, isScore) &&
    isListOf(value.has, isThing)
  );
}

function isScore(value: unknown): value is HeldScore {
  return isObject(value) && isText(value.value) && isThing(value);
}

function isThing(value: unknown): value is HeldThing {
  return isObject(value) && isText(value.key) && isText(value.name);
}
