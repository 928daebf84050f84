// Brings in the rule files and zips that an author picks or drops.

import { unzipSync } from "fflate";
import { editorEngine } from "../engine/engines";
import type { FileText } from "../engine/protocol";
import { toBase64 } from "../state/bytes";
import { freePath, showFile, writeFile } from "../state/files";
import { tell, warn } from "../state/notices";
import { isPicture, isRuleFile, isSafePath, isTextChapter } from "../state/shapes";
import { addSheets, isSheet } from "./import";
import { startWith, warnOf } from "./start";

const MOST_BYTES = 32 << 20;
/** A browser stores about 5 MB in all. */
const MOST_PICTURE_BYTES = 1 << 20;

interface Brought {
  path: string;
  bytes: Uint8Array;
}

export async function openAsProject(picked: File[]): Promise<void> {
  const files = await readAll(picked);
  if (files.some(({ path }) => isRuleFile(path))) {
    startWith(picked[0]?.name.replace(/\.[^.]*$/, "") || "My game", files);
  } else if (files.length > 0) {
    warn(
      "There is no .rules file here. To make one from a book, choose “Draft from your book”. To check a chapter, open your game and then drop it on Proofread.",
    );
  }
}

/** A file never takes the place of one that is there. Gives the path that each has now. */
export async function addToProject(picked: File[]): Promise<string[]> {
  const paths: string[] = [];
  for (const file of await readAll(picked.filter(({ name }) => !isSheet(name)))) {
    const path = freePath(file.path);
    writeFile(path, file.text);
    paths.push(path);
    if (isRuleFile(path)) {
      showFile(path);
    }
    tell({
      text:
        path === file.path ? `Added ${path}.` : `Added as ${path}, since ${file.path} was taken.`,
    });
  }

  const sheets = picked.filter(({ name }) => isSheet(name));
  if (sheets.length > 0) {
    await addSheets(sheets);
  }
  return paths;
}

export async function decoded(name: string, bytes: Uint8Array): Promise<string | undefined> {
  const reply = await editorEngine.ask("decode", name, { attachment: bytes });
  if ("answer" in reply) {
    return reply.answer;
  }
  warnOf(reply.problems);
  return undefined;
}

function pictureText(path: string, bytes: Uint8Array): string | undefined {
  if (bytes.length <= MOST_PICTURE_BYTES) {
    return toBase64(bytes);
  }
  warn(
    `${path} is larger than the limit of ${MOST_PICTURE_BYTES >> 20} MiB for a picture. Save it as a JPEG or WebP, about 1,500 pixels across.`,
  );
  return undefined;
}

async function readAll(picked: File[]): Promise<FileText[]> {
  const leftOut: string[] = [];
  const files: FileText[] = [];
  for (const file of picked) {
    for (const { path, bytes } of await contentsOf(file, leftOut)) {
      const text = isPicture(path) ? pictureText(path, bytes) : await decoded(path, bytes);
      if (text !== undefined) {
        files.push({ path: freePath(path, files), text });
      }
    }
  }

  if (leftOut.length > 0) {
    const more = leftOut.length > 3 ? ` and ${leftOut.length - 3} more` : "";
    warn(
      `Left out ${leftOut.slice(0, 3).join(", ")}${more}. A project holds .rules files, chapters in Markdown or plain text, their pins, and pictures.`,
    );
  }
  return files;
}

async function contentsOf(file: File, leftOut: string[]): Promise<Brought[]> {
  const isWanted = (path: string): boolean => {
    const isKnown = isRuleFile(path) || isTextChapter(path) || isPicture(path);
    const wanted = isSafePath(path) && (isKnown || /\.pins$/i.test(path));
    // Folders, and what macOS and git hide in them, are no loss.
    if (!wanted && !/\/$|(^|\/)(\.[^./]|__MACOSX)/.test(path)) {
      leftOut.push(path);
    }
    return wanted;
  };

  try {
    if (file.size > MOST_BYTES) {
      throw new RangeError();
    }
    const bytes = new Uint8Array(await file.arrayBuffer());
    if (/\.zip$/i.test(file.name)) {
      return withoutSharedFolder(unzipped(bytes, isWanted));
    }
    // Notepad adds `.txt` to whatever it saves.
    const path = file.name.replace(/(\.rules)\.txt$/i, "$1");
    return isWanted(path) ? [{ path, bytes }] : [];
  } catch (error) {
    const cause =
      error instanceof RangeError
        ? `comes to more than the limit of ${MOST_BYTES >> 20} MiB`
        : "cannot be read. If it is a folder, zip it first";
    warn(`${file.name} ${cause}.`);
    return [];
  }
}

function unzipped(zip: Uint8Array, isWanted: (path: string) => boolean): Brought[] {
  // Some Windows programs write paths their own way.
  const pathOf = (name: string): string => name.replaceAll("\\", "/").replace(/^\.\//, "");
  let length = 0;
  const entries = unzipSync(zip, {
    filter: ({ name, originalSize }) => {
      const wanted = isWanted(pathOf(name));
      length += wanted ? originalSize : 0;
      if (length > MOST_BYTES) {
        throw new RangeError();
      }
      return wanted;
    },
  });
  return Object.entries(entries).map(([name, bytes]) => ({ path: pathOf(name), bytes }));
}

/** Zipping a folder puts its name before every path. */
function withoutSharedFolder(files: Brought[]): Brought[] {
  const folder = /^[^/]+\//.exec(files[0]?.path ?? "")?.[0];
  if (!folder || !files.every(({ path }) => path.startsWith(folder))) {
    return files;
  }
  return withoutSharedFolder(
    files.map(({ path, bytes }) => ({ path: path.slice(folder.length), bytes })),
  );
}
