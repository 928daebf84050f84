// The author's projects. Each change is saved as it is made, and other tabs follow it.

import { batch, computed, signal } from "@preact/signals";
import type { FileText } from "../engine/protocol";
import { handout } from "./handout";
import { tell, warn } from "./notices";
import { isRuleFile, isText } from "./shapes";
import {
  eraseProject,
  idOfKey,
  type Project,
  readProject,
  recall,
  remember,
  storedIds,
  type Unreadable,
  writeProject,
} from "./storage";

export const projects = signal<Project[]>([]);
export const unreadable = signal<Unreadable[]>([]);
/** The projects whose last change could not be stored. */
export const unsavedIds = signal<string[]>([]);
const openId = signal<unknown>(recall("open"));

export const project = computed(() =>
  projects.value.find(({ id, isDeleted }) => id === openId.value && !isDeleted),
);

let lastRuleFiles: readonly FileText[] = [];

/** It stays the same list until a rule file changes, so that nothing is worked out again for a chapter. */
export const ruleFiles = computed(() => {
  const files = handout.value ?? project.value?.files.filter((file) => isRuleFile(file.path)) ?? [];
  if (
    files.length !== lastRuleFiles.length ||
    files.some((file, at) => file !== lastRuleFiles[at])
  ) {
    lastRuleFiles = files;
  }
  return lastRuleFiles;
});

export function loadProjects(): void {
  batch(() => storedIds().forEach(load));

  addEventListener("storage", ({ key }) => {
    const id = key === null ? undefined : idOfKey(key);
    // What could not be saved here is newer than anything stored.
    if (isText(id) && !unsavedIds.value.includes(id)) {
      batch(() => load(id));
    }
  });
  addEventListener("beforeunload", (event) => {
    if (unsavedIds.value.length > 0) {
      event.preventDefault();
    }
  });
}

function load(id: string): void {
  const stored = readProject(id);
  unreadable.value = unreadable.value.filter((other) => other.id !== id);
  if (stored && "files" in stored) {
    hold(stored);
    return;
  }
  projects.value = projects.value.filter((other) => other.id !== id);
  if (stored) {
    unreadable.value = [...unreadable.value, stored];
  }
}

function hold(held: Project): void {
  const others = projects.value.filter((other) => other.id !== held.id);
  projects.value = [held, ...others].sort((a, b) => b.changed - a.changed);
}

function save(changed: Project): void {
  const outcome = writeProject(changed);
  batch(() => {
    unsavedIds.value = unsavedIds.value.filter((id) => id !== changed.id);
    if (outcome === "changed elsewhere") {
      keepBoth(changed);
      return;
    }
    hold(changed);
    if (outcome === "failed") {
      unsavedIds.value = [...unsavedIds.value, changed.id];
    }
  });
}

function keepBoth(ours: Project): void {
  load(ours.id);
  const copy = { ...ours, id: newId(), name: freeName(ours.name) };
  save(copy);
  openProject(copy.id);
  warn(`Another tab changed “${ours.name}” too. Both are kept: this one is now “${copy.name}”.`);
}

function newId(): string {
  return [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
}

export function freeName(wanted: string): string {
  let name = wanted;
  for (
    let count = 2;
    projects.value.some((other) => other.name === name && !other.isDeleted);
    count++
  ) {
    name = `${wanted} ${count}`;
  }
  return name;
}

export function openProject(id: string): void {
  openId.value = id;
  remember("open", id);
}

export function addProject(
  name: string,
  files: FileText[],
  switches: Record<string, boolean> = {},
): void {
  const id = newId();
  batch(() => {
    save({
      id,
      name: freeName(name),
      files,
      switches,
      deletedFiles: [],
      isDeleted: false,
      changed: Date.now(),
    });
    openProject(id);
  });
  // Asks the browser not to clear this page's storage when the disk runs low.
  void navigator.storage?.persist?.().catch(() => false);
}

/** Changes the open project, or the one with the given id. */
export function change(changes: (old: Project) => Partial<Project>, id = project.value?.id): void {
  const old = projects.value.find((other) => other.id === id);
  if (old) {
    save({ ...old, ...changes(old), changed: Date.now() });
  }
}

export function deleteProject({ id, name }: Project): void {
  change(() => ({ isDeleted: true }), id);
  tell({ text: `Deleted “${name}”.`, undo: () => restoreProject(id) });
}

export function restoreProject(id: string): void {
  change(() => ({ isDeleted: false }), id);
}

export function eraseForGood(id: string): void {
  eraseProject(id);
  projects.value = projects.value.filter((other) => other.id !== id);
  unsavedIds.value = unsavedIds.value.filter((other) => other !== id);
  saveAgain();
}

/** Tries once more to store all that could not be. */
export function saveAgain(): void {
  for (const id of unsavedIds.value) {
    change(() => ({}), id);
  }
}
