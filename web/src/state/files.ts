// The files of the open project, and which of them the editor shows.

import { batch, computed, signal } from "@preact/signals";
import type { Edit, FileText, Place } from "../engine/protocol";
import { tell } from "./notices";
import { change, project, ruleFiles } from "./projects";
import { tryWith } from "./question";
import { go } from "./route";
import { isSafePath } from "./shapes";
import { recall, remember } from "./storage";

const wantedPath = signal<unknown>(recall("file"));

/** One of the project's own rule files. */
export const openFile = computed(() => {
  const files = ruleFiles.value;
  return (
    files.find(({ path }) => path === wantedPath.value) ??
    files.find(({ path }) => !path.includes("/")) ??
    files[0]
  );
});

/** A file of a shipped set, which is shown over the open file and cannot be changed. */
export const shippedPath = signal<string | undefined>(undefined);

/** A place that the editor has yet to move to. */
export const destination = signal<Place | undefined>(undefined);

/** On a phone, Write shows one of its parts at a time. */
export const pane = signal<"files" | "edit" | "try">("edit");

export function fileAt(path: string): FileText | undefined {
  return project.value?.files.find((file) => file.path === path);
}

export function showFile(path: string): void {
  batch(() => {
    const isOwn = fileAt(path) !== undefined;
    shippedPath.value = isOwn ? undefined : path;
    if (isOwn && path !== openFile.value?.path) {
      tryWith({ rule: undefined });
    }
    if (isOwn) {
      wantedPath.value = path;
      remember("file", path);
    }
    pane.value = "edit";
  });
}

export function showPlace(place: Place): void {
  batch(() => {
    showFile(place.path);
    destination.value = place;
    go("write");
  });
}

export function writeFile(path: string, text: string): void {
  if (fileAt(path)?.text === text) {
    return;
  }
  change(({ files }) => ({
    files: fileAt(path)
      ? files.map((file) => (file.path === path ? { path, text } : file))
      : [...files, { path, text }],
  }));
}

/** The edits must not overlap. Edits to several files are saved as one change. */
export function applyEdits(edits: Edit[]): void {
  const lastFirst = edits.toSorted((a, b) => b.place.from - a.place.from);
  const edited = (file: FileText): FileText => {
    let { text } = file;
    for (const edit of lastFirst.filter(({ place }) => place.path === file.path)) {
      text = text.slice(0, edit.place.from) + edit.text + text.slice(edit.place.to);
    }
    return text === file.text ? file : { path: file.path, text };
  };
  change(({ files }) => ({ files: files.map(edited) }));
}

/** `wanted`, or the same with a number if that is taken. Some disks ignore capitals. */
export function freePath(wanted: string, files = project.value?.files ?? []): string {
  let path = wanted;
  for (
    let count = 2;
    files.some((file) => file.path.toLowerCase() === path.toLowerCase());
    count++
  ) {
    path = wanted.replace(/(\.[^./]*)?$/, ` ${count}$1`);
  }
  return path;
}

/** Why a rule file cannot have this path, if it cannot. */
export function troubleWithPath(path: string): string | undefined {
  if (!isSafePath(path)) {
    return 'A name cannot start with a dot, or hold any of \\ : * ? " < > |';
  }
  return freePath(path) === path ? undefined : `There is already a file called ${path}.`;
}

export function renameFile(from: string, to: string): void {
  batch(() => {
    change(({ files, switches }) => ({
      files: files.map((file) => (file.path === from ? { path: to, text: file.text } : file)),
      switches: Object.fromEntries(
        Object.entries(switches).map(([name, isOn]) => [name === from ? to : name, isOn]),
      ),
    }));
    showFile(to);
  });
}

/** The order of a project's files is the order of its chapters in the book. */
export function swapFiles(first: FileText, second: FileText): void {
  const swapped = (file: FileText): FileText => {
    if (file.path === first.path) {
      return second;
    }
    return file.path === second.path ? first : file;
  };
  change(({ files }) => ({ files: files.map(swapped) }));
}

export function deleteFile(file: FileText): void {
  const id = project.value?.id;
  change(({ files, deletedFiles }) => ({
    files: files.filter(({ path }) => path !== file.path),
    deletedFiles: [...deletedFiles, file],
  }));
  tell({ text: `Deleted ${file.path}.`, undo: () => restoreFile(file, id) });
}

export function restoreFile(file: FileText, id = project.value?.id): void {
  change(({ files, deletedFiles }) => {
    const at = deletedFiles.findLastIndex(
      ({ path, text }) => path === file.path && text === file.text,
    );
    if (at < 0) {
      return {};
    }
    return {
      files: [...files, { path: freePath(file.path, files), text: file.text }],
      deletedFiles: deletedFiles.toSpliced(at, 1),
    };
  }, id);
}
