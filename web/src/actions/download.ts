// Hands the author a file.

import { strToU8, zipSync } from "fflate";
import { editorEngine } from "../engine/engines";
import type { Cell, FileText } from "../engine/protocol";
import { fromBase64 } from "../state/bytes";
import { isPicture } from "../state/shapes";
import type { Project } from "../state/storage";

/** A title as the name of a file. */
export function fileName(title: string, ending: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["rulesmith"];
  return `${words.join("-").slice(0, 60)}.${ending}`;
}

export function download(name: string, content: BlobPart, type = "text/plain"): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** It needs no engine, so it works when all else has failed. */
export function downloadProject({ name, files }: Project): void {
  const zip = zipSync(Object.fromEntries(files.map((file) => [file.path, bytesOf(file)])));
  download(fileName(name, "zip"), new Uint8Array(zip), "application/zip");
}

function bytesOf({ path, text }: FileText): Uint8Array {
  const isEncoded = isPicture(path) && /^[\w-]*$/.test(text) && text.length % 4 !== 1;
  return isEncoded ? fromBase64(text) : strToU8(text);
}

export async function downloadCsv(title: string, rows: Cell[][]): Promise<void> {
  const reply = await editorEngine.ask("csv", rows);
  if ("answer" in reply) {
    // The mark at the start tells Excel that it is UTF-8.
    download(fileName(title, "csv"), `\uFEFF${reply.answer}`, "text/csv");
  }
}
