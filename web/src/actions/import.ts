// Drafts rules from an author's book and sheets: a new project, or more for the open one.

import { workEngine } from "../engine/engines";
import type { Drafted } from "../engine/protocol";
import { freePath, showFile, writeFile } from "../state/files";
import { dismiss, tell, warn } from "../state/notices";
import { freeName, ruleFiles } from "../state/projects";
import { counted } from "../views/parts/words";
import { fileName } from "./download";
import { startWith, warnOf } from "./start";

const MOST_BYTES = 64 << 20;

export function isSheet(name: string): boolean {
  return /\.(csv|tsv|xlsx)$/i.test(name);
}

export async function draftFrom(picked: File[]): Promise<void> {
  const draft = await drafted(picked, null);
  if (draft) {
    startWith(freeName(stemOf(picked)), [{ path: "main.rules", text: draft.text }]);
    report(draft);
  }
}

/** House rules are in a folder of their own, so the game is what lies outside any. */
export async function addSheets(sheets: File[]): Promise<void> {
  const game = ruleFiles.value.find(({ path }) => !path.includes("/"));
  const draft = await drafted(sheets, game?.path ?? null);
  if (draft) {
    const path = freePath(fileName(stemOf(sheets), "rules"));
    writeFile(path, draft.text);
    showFile(path);
    report(draft);
  }
}

function stemOf(picked: File[]): string {
  return picked[0]?.name.replace(/\.[^.]*$/, "") || "My game";
}

async function drafted(picked: File[], game: string | null): Promise<Drafted | undefined> {
  const together = new Blob(picked);
  if (together.size > MOST_BYTES) {
    warn(`These come to more than the limit of ${MOST_BYTES >> 20} MiB. Choose fewer of them.`);
    return undefined;
  }

  const reading = { text: "Reading…" };
  tell(reading);
  const attachment = new Uint8Array(await together.arrayBuffer());
  const files = picked.map(({ name, size }) => ({ name, length: size }));
  const reply = await workEngine.ask("import", { files, game }, { attachment });
  dismiss(reading);
  if ("problems" in reply) {
    warnOf(reply.problems);
    return undefined;
  }
  return reply.answer;
}

function report({ skills, characters, todos, warnings }: Drafted): void {
  tell({
    text: `Drafted ${counted(skills, "skill")} and ${counted(characters, "character")}, with ${counted(todos, "TODO")} to work through.`,
  });
  for (const warning of warnings) {
    warnOf([warning]);
  }
}
