// The page's two engines. Long work has its own, so that typing never waits for it.

import { fromBase64, gunzipped } from "../state/bytes";
import { ruleFiles } from "../state/projects";
import { Engine } from "./client";

async function compiled(): Promise<WebAssembly.Module> {
  const packed = fromBase64(document.querySelector("script#engine")?.textContent ?? "");
  return WebAssembly.compile(await gunzipped(packed, Number.POSITIVE_INFINITY));
}

const module = compiled();
const files = () => ruleFiles.peek();

/** Mistakes, completion and forms. What it has kept makes the next keystroke quick, so it is patient. */
export const editorEngine = new Engine(module, files, 5000);

/** Odds, rolls, examples, comparisons, proofs and books. */
export const workEngine = new Engine(module, files, 150);
