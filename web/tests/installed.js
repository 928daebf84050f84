// The package as a user gets it: packed, and installed in a folder outside the checkout.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "./support.js";

export const PROJECT = mkdtempSync(join(tmpdir(), "rulesmith-user-"));
process.on("exit", () => rmSync(PROJECT, { recursive: true, force: true }));

export function write(name, text) {
  writeFileSync(join(PROJECT, name), text);
  return join(PROJECT, name);
}

function npm(...words) {
  const options = [
    "--offline",
    "--silent",
    "--no-update-notifier",
    "--cache",
    join(PROJECT, "cache"),
  ];
  return execFileSync("npm", [...words, ...options], { cwd: PROJECT, encoding: "utf8" }).trim();
}

write("package.json", JSON.stringify({ private: true, type: "module" }));
const tarball = npm("pack", join(ROOT, "web/dist/package"));
npm("install", "--no-audit", "--no-fund", `./${tarball}`);

export const rulesmith = await import(
  pathToFileURL(write("entry.js", 'export * from "rulesmith";'))
);

/** The examples of the manual. A comment after `console.log` is what it must print. */
export const EXAMPLES = [
  ...readFileSync(join(ROOT, "docs/javascript.md"), "utf8").matchAll(/^```js\n(.*?)^```/gms),
].map(([, code]) => ({
  code,
  prints: [...code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, line]) => line),
}));
