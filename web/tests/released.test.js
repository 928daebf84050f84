// The browser's engine gives what each release gave: the same odds, and the same dice for a seed.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { asCommand, newEngine, wordsOf } from "./engine.js";
import { assertKept, RELEASES } from "./released.js";

for (const { name, folder, results } of RELEASES) {
  test(`rolls and odds of ${name}`, () => {
    const paths = readdirSync(folder, { recursive: true }).filter((path) =>
      path.endsWith(".rules"),
    );
    const engine = newEngine();

    let compared = 0;
    for (const [text, status, old] of results) {
      const command = asCommand(wordsOf(text));
      if (!command.action || command.words.length === 0) {
        continue;
      }

      // The page names a set by any of its files, and takes all of that file's folder.
      const isLoose = (path) => /^(mechanics\/)?[^/]+$/.test(path) && !command.sets.includes(path);
      engine.call(
        "set_files",
        paths
          .filter((path) => !isLoose(path))
          .map((path) => ({ path, text: readFileSync(join(folder, path), "utf8") })),
      );
      command.sets = command.sets.map(
        (set) => paths.find((path) => path.startsWith(`${set}/`)) ?? set,
      );

      const reply = engine.call("command", command);
      if (status === 0) {
        assert(reply.answer, `${text}: ${JSON.stringify(reply)}`);
        assertKept(old, JSON.parse(reply.answer), text);
      } else {
        assert.equal(reply.problems[0].code, old.diagnostics[0].code, text);
      }
      compared++;
    }
    assert(compared > 60, `only ${compared} commands were compared`);
  });
}
