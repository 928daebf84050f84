// Checks the shape of what a caller passes, which may have had no type checker, and writes it as text.
// What the text means is for the engine to say.

import type { Sources } from "./engine.js";
import { wrongCall } from "./mistake.js";
import type { Faces, Files, OddsOptions, RollOptions, Seed } from "./types.js";

export interface Question {
  rule: string;
  inputs: [string, string][];
  character: string | undefined;
  against: string | undefined;
  decisions: [string, string][];
}

/** The largest number of a face that the engine can be sent. */
const HIGHEST_FACE = 2 ** 32 - 1;

export function sourcesOf(sets: string | readonly string[], files: Files): Sources {
  const names = [sets]
    .flat()
    .map((set) => text(set, "A set", '`load("game", { "game/core.rules": text })`'));
  const texts = entries(files, "The files", '`{ "game.rules": text }`').map(([path, content]) => ({
    path,
    text: text(content, `The file \`${path}\``, '`readFileSync(path, "utf8")`'),
  }));
  if (names.length === 0 && texts.length > 0) {
    throw wrongCall(
      "There are files, but no sets to load.",
      "Name the sets among them, each a file or a folder.",
    );
  }
  return { sets: names, files: texts };
}

export function checkOptions<Options extends object>(
  options: Options,
  known: readonly (keyof Options & string)[],
): void {
  for (const [name, value] of entries(options, "The options", "`{ inputs: { skill: 15 } }`")) {
    if (!known.some((other) => other === name)) {
      const names = known.map((other) => `\`${other}\``).join(", ");
      throw wrongCall(
        `There is no option \`${name}\` here.`,
        `The options are ${names}. An input goes in \`inputs\`.`,
      );
    }
    if (name.startsWith("on") && value !== undefined && typeof value !== "function") {
      throw wrongCall(`\`${name}\` must be a function.`, "It can be an async one.");
    }
  }
}

export function questionOf(rule: string, options: RollOptions | OddsOptions): Question {
  const { inputs = {}, character, against } = options;
  const given = entries(inputs, "`inputs`", "`{ skill: 15 }`").filter(
    ([, value]) => value !== undefined,
  );
  const name = (value: unknown, what: string) =>
    value === undefined ? undefined : text(value, what, '`"Ada"`');

  return {
    rule: text(rule, "The rule", '`"climb"` or `"4d6kh3"`'),
    inputs: given.map(([input, value]) => [input, listed(value, `The input \`${input}\``)]),
    character: name(character, "`character`"),
    against: name(against, "`against`"),
    decisions: "decisions" in options ? decisionsOf(options.decisions) : [],
  };
}

function decisionsOf(decisions: RollOptions["decisions"] = []): [string, string][] {
  const example = '`[{ name: "spent", answer: 2 }]`';
  if (!Array.isArray(decisions)) {
    throw wrongCall("`decisions` must be an array.", `Write it like ${example}.`);
  }
  return decisions.map((decision) => [
    text(decision?.name, "The name of a decision", example),
    written(decision.answer, `The answer to \`${decision.name}\``),
  ]);
}

export function seedOf(seed: Seed): string {
  if (typeof seed === "number" && seed > Number.MAX_SAFE_INTEGER) {
    throw wrongCall(
      "This seed is too large for a number, which has lost its last digits.",
      "Give it as a bigint, or as a string.",
    );
  }
  return String(seed);
}

/** Faces by number, or else as they read on the table. */
export function throwOf(faces: Faces): { throw: number[] } | { throw_showing: string } {
  if (typeof faces === "string") {
    return { throw_showing: faces };
  }

  const isFace = (face: number) => Number.isInteger(face) && face >= 0 && face <= HIGHEST_FACE;
  if (!Array.isArray(faces) || ![...faces].every(isFace)) {
    throw wrongCall(
      "These are not the faces of a throw.",
      'Give an array of whole numbers from 1 up, or text as the dice read, such as `"-1, 0, 1"`.',
      "wrong-dice",
    );
  }
  return { throw: [...faces] };
}

/** One value or several, as the command line takes them. */
export function listed(values: unknown, what: string): string {
  return [values]
    .flat()
    .map((value) => written(value, what))
    .join(",");
}

export function written(value: unknown, what: string, code?: string): string {
  if (typeof value === "boolean") {
    return value ? "yes" : "no";
  }
  if (typeof value === "string" || typeof value === "bigint" || Number.isFinite(value)) {
    return String(value);
  }
  throw wrongCall(
    `${what} is ${described(value)}.`,
    "Give a number, a string, true or false.",
    code,
  );
}

export function text(value: unknown, what: string, example: string): string {
  if (typeof value !== "string") {
    throw wrongCall(
      `${what} must be a string, and is ${described(value)}.`,
      `Write it like ${example}.`,
    );
  }
  return value;
}

/** A `Map` or an array would pass for an object, and what it holds would be lost. */
function entries(value: unknown, what: string, example: string): [string, unknown][] {
  if (typeof value !== "object" || value === null || Symbol.iterator in value) {
    throw wrongCall(`${what} must be a plain object.`, `Write it like ${example}.`);
  }
  return Object.entries(value);
}

function described(value: unknown): string {
  if (typeof value === "function") {
    return "a function";
  }
  return typeof value === "object" && value !== null ? "an object" : `\`${String(value)}\``;
}
