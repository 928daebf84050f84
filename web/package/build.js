// Writes the JavaScript package to web/dist/package, around the engine that the workbench has.

import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import ts from "typescript";

const OUT = "dist/package";
/** The modules whose types a user sees. */
const DECLARED = ["index", "error", "results", "types"];

/**
 * A field of the crate, which is the first of that name in its manifest.
 * @param {string} name
 * @returns {unknown}
 */
function ofCrate(name) {
  const field = readFileSync("../Cargo.toml", "utf8").match(new RegExp(`^${name} = (.*)$`, "m"));
  if (!field?.[1]) {
    throw new Error(`Cargo.toml has no \`${name}\`.`);
  }
  return JSON.parse(field[1]);
}

rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT, { recursive: true });

await build({
  entryPoints: ["package/src/index.ts"],
  outfile: `${OUT}/index.js`,
  bundle: true,
  format: "esm",
  target: "es2022",
  external: ["./wasm-bytes.js"],
});
const packed = gzipSync(readFileSync("dist/engine.wasm"), { level: 9 });
writeFileSync(`${OUT}/wasm-bytes.js`, `export const PACKED = "${packed.toString("base64")}";\n`);

for (const name of DECLARED) {
  const source = readFileSync(`package/src/${name}.ts`, "utf8");
  const { outputText, diagnostics = [] } = ts.transpileDeclaration(source, {
    compilerOptions: { strict: true },
    reportDiagnostics: true,
  });
  for (const { messageText } of diagnostics) {
    throw new Error(`${name}.ts: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`);
  }
  writeFileSync(`${OUT}/${name}.d.ts`, outputText);
}

const fields = ["name", "version", "description", "license", "keywords"];
const manifest = {
  ...Object.fromEntries(fields.map((name) => [name, ofCrate(name)])),
  type: "module",
  types: "./index.d.ts",
  exports: { ".": { types: "./index.d.ts", default: "./index.js" } },
  sideEffects: false,
  engines: { node: ">=20" },
};
writeFileSync(`${OUT}/package.json`, `${JSON.stringify(manifest, null, 2)}\n`);
copyFileSync("../LICENSE", `${OUT}/LICENSE`);

// The other pages of the manual do not travel with it, so their links become plain words.
const page = readFileSync("../docs/javascript.md", "utf8");
writeFileSync(`${OUT}/README.md`, page.replace(/\[([^\]]+)\]\([\w-]+\.md[^)]*\)/g, "$1"));
console.log(`Wrote web/${OUT}: ${(packed.length / 1e6).toFixed(2)} MB gzipped.`);
