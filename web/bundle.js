// Puts the engine, the scripts, the styles and the fonts into one HTML file.

import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/**
 * @param {string} entry
 * @param {Record<string, string>} define
 * @returns {Promise<string>}
 */
async function bundled(entry, define = {}) {
  const result = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    target: ["es2022", "chrome111", "firefox115", "safari16.4"],
    loader: { ".woff2": "dataurl" },
    define,
  });
  return result.outputFiles[0]?.text ?? "";
}

/**
 * The licences of the code and fonts that the file carries ask to travel with it.
 * @returns {string}
 */
function licences() {
  /** @type {{ packages: Record<string, { dev?: boolean }> }} */
  const lock = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const texts = new Set([readFileSync("../LICENSE", "utf8")]);
  for (const [folder, { dev }] of Object.entries(lock.packages)) {
    const file = folder && !dev && readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (file) {
      texts.add(readFileSync(`${folder}/${file}`, "utf8"));
    }
  }
  return [...texts].join("\n\n").replaceAll("<", "&lt;");
}

const wasm = process.argv[2] ?? "";
const worker = await bundled("src/engine/worker.ts");
const play = await bundled("src/play/main.tsx", {
  WORKER_SOURCE: JSON.stringify(worker),
  PANEL_STYLE: JSON.stringify(await bundled("src/play/panel.css")),
  BOOK_STYLE: JSON.stringify(await bundled("src/play/book.css")),
});
const script = await bundled("src/main.tsx", {
  WORKER_SOURCE: JSON.stringify(worker),
  PLAY_SOURCE: JSON.stringify(play),
});

/** @type {Record<string, string>} */
const parts = {
  script,
  script_hash: createHash("sha256").update(script).digest("base64"),
  style: await bundled("src/style/all.css"),
  engine: gzipSync(readFileSync(wasm), { level: 9 }).toString("base64"),
  licences: licences(),
};
const html = readFileSync("src/page.html", "utf8").replace(
  /\{\{(\w+)\}\}/g,
  (_, name) => parts[name] ?? "",
);

mkdirSync("dist", { recursive: true });
writeFileSync("dist/rulesmith.html", html);
copyFileSync(wasm, "dist/engine.wasm");
console.log(
  `Wrote web/dist/rulesmith.html: ${(gzipSync(html).length / 1e6).toFixed(2)} MB gzipped.`,
);
