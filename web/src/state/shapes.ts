// Checks on data that comes from storage or from a stranger's link.

import type { FileText } from "../engine/protocol";

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isText(value: unknown): value is string {
  return typeof value === "string";
}

export function isFlag(value: unknown): value is boolean {
  return typeof value === "boolean";
}

export function isListOf<T>(value: unknown, isItem: (item: unknown) => item is T): value is T[] {
  return Array.isArray(value) && value.every(isItem);
}

export function isRecordOf<T>(
  value: unknown,
  isItem: (item: unknown) => item is T,
): value is Record<string, T> {
  return isObject(value) && Object.values(value).every(isItem);
}

export function isFile(value: unknown): value is FileText {
  return isObject(value) && isText(value.path) && isText(value.text) && isSafePath(value.path);
}

/** A path that stays inside the project's folder, wherever its zip is unpacked, and is not hidden. */
export function isSafePath(path: string): boolean {
  return path.split("/").every((part) => /^[^.~]/.test(part) && !/[\\:*?"<>|\p{Cc}]/u.test(part));
}

export function isRuleFile(path: string): boolean {
  return /\.rules$/i.test(path);
}

/** A chapter in one of these formats is kept in the project. */
export function isTextChapter(path: string): boolean {
  return /\.(md|markdown|mdx|qmd|txt)$/i.test(path);
}

/** The `text` of such a file is its bytes in base64url. */
export function isPicture(path: string): boolean {
  return /\.(png|jpe?g|gif|webp|avif|svg)$/i.test(path);
}

export function parsed(text: string | null): unknown {
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return undefined;
  }
}
