// What each release gave, and how to tell that it still holds.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asCommand, wordsOf } from "./engine.js";
import { ROOT } from "./support.js";

const WORDING = ["help", "lines", "message", "reason", "related", "takes", "text", "trace"];

export function assertKept(old, now, where) {
  if (typeof old === "number") {
    assert(Math.abs(old - now) < 1e-9, `${where} was ${old}, and is ${now}`);
  } else if (old !== null && typeof old === "object") {
    assert.equal(now?.length, old.length, where);
    for (const key of Object.keys(old).filter((key) => !WORDING.includes(key))) {
      assertKept(old[key], now[key], `${where}.${key}`);
    }
  } else {
    assert.equal(now, old, where);
  }
}

/** Only the command line takes an input without its name, several characters, or `--of` twice. */
function isForEveryEngine([line]) {
  const { words, character } = asCommand(wordsOf(line));
  const areNamed = words.slice(1).every((word) => word.includes("="));
  return areNamed && character !== "all" && line.split(" --of ").length < 3;
}

const released = join(ROOT, "tests/released");

/** Each result is a command line, its exit status and its JSON. */
export const RELEASES = readdirSync(released, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => {
    const folder = join(released, name);
    const lines = readFileSync(join(folder, "results.jsonl"), "utf8").trim().split("\n");
    return {
      name,
      folder,
      results: lines.map((line) => JSON.parse(line)).filter(isForEveryEngine),
    };
  });
