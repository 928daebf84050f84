// Puts what a form wrote at the end of a file.

import type { Reply } from "../../engine/wasm";
import { applyEdits, fileAt, showPlace } from "../../state/files";
import { tell } from "../../state/notices";

/** Gives what is wrong, or nothing if it is written. `done` is what to say then. */
export async function append(
  path: string,
  asked: Promise<Reply<"add_skill" | "add_character" | "add_talent">>,
  done: string,
): Promise<string | undefined> {
  const before = fileAt(path);
  const reply = await asked;
  if ("problems" in reply) {
    return reply.problems[0]?.message;
  }
  if (fileAt(path) !== before) {
    return "The file changed meanwhile. Try again.";
  }

  const { place, text } = reply.answer;
  const end = place.from + text.trimEnd().length;
  applyEdits([reply.answer]);
  showPlace({ ...place, from: end, to: end });
  tell({ text: done });
  return undefined;
}
