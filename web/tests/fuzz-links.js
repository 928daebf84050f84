// Changes a stored link at random and unpacks it, for so many seconds: `node tests/fuzz-links.js 600`.
// Whatever comes out must be a refusal, or something that packs into a link to the same thing.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const ODD_VALUES = [null, 0, -1e308, true, "", "\r\n", "\ud800", "__proto__", "../x", [], {}, [[]]];
const ODD_KEYS = ["__proto__", "constructor", "dice", "files", "path", "question", "text"];

const bundled = buildSync({
  entryPoints: [join(import.meta.dirname, "../src/state/link.ts")],
  bundle: true,
  format: "esm",
  write: false,
  // The page's modules read its address as they load.
  banner: { js: "const location = new URL('file:///'), addEventListener = () => {};" },
}).outputFiles[0].text;
const { LINK_START, pack, unpack } = await import(
  `data:text/javascript,${encodeURIComponent(bundled)}`
);

const stored = JSON.parse(readFileSync(join(import.meta.dirname, "stored-1.json"), "utf8"));
const links = [stored.game_link, stored.dice_link].map((link) => link.slice(LINK_START.length));

const below = (count) => Math.floor(Math.random() * count);
const oneOf = (list) => list[below(list.length)];
const packed = (text) => `1.${gzipSync(text).toString("base64url")}`;

function spliced(text) {
  const at = below(text.length);
  return (
    text.slice(0, at) + String.fromCharCode(below(160)).repeat(below(3)) + text.slice(at + below(4))
  );
}

function reshaped(value) {
  if (value === null || typeof value !== "object" || below(5) === 0) {
    return oneOf(ODD_VALUES);
  }
  const key = oneOf([...Object.keys(value), oneOf(ODD_KEYS)]);
  if (Array.isArray(value)) {
    return [...value.slice(below(2)), below(2) ? value[0] : reshaped(value[0] ?? null)];
  }
  return { ...value, [key]: reshaped(value[key] ?? null) };
}

function changed(link) {
  const json = gunzipSync(Buffer.from(link.slice(2), "base64url")).toString();
  return oneOf([
    () => spliced(link),
    () => packed(spliced(json)),
    () => packed(JSON.stringify(reshaped(reshaped(JSON.parse(json))))),
  ])();
}

const end = Date.now() + 1000 * Number(process.argv[2] ?? 10);
let runs = 0;
for (; Date.now() < end; runs++) {
  const link = changed(oneOf(links));
  const shared = await unpack(link);
  if (typeof shared !== "string") {
    assert.deepEqual(await unpack(await pack(shared)), shared, link);
  }
}
console.log(`${runs} links`);
