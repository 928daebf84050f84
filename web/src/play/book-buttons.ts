// Puts a button on each entry of the book that can be rolled or played.

import type { HeldSheet, RuleItem } from "../engine/protocol";
import { show, wantedCharacter } from "./screen";

export function addButtons(rules: RuleItem[], characters: HeldSheet[]): void {
  const ruleTitles = new Map(rules.map(({ name, title }) => [name, title]));
  for (const entry of document.querySelectorAll<HTMLElement>("[data-rule]")) {
    const rule = entry.dataset.rule ?? "";
    addButton(entry, "Roll", ruleTitles.get(rule), () => show({ kind: "rule", rule }));
  }

  const names = new Map(characters.map(({ key, name }) => [key, name]));
  for (const entry of document.querySelectorAll<HTMLElement>("[data-character]")) {
    const key = entry.dataset.character ?? "";
    addButton(entry, "Play", names.get(key), () => {
      wantedCharacter.value = key;
      show({ kind: "list" });
    });
  }
}

function addButton(entry: Element, verb: string, name: string | undefined, act: () => void): void {
  if (name === undefined) {
    return;
  }
  const button = document.createElement("button");
  button.type = "button";
  button.className = "rulesmith-button";
  // The style sheet draws the word, so that the book's search and the clipboard pass it over.
  button.dataset.verb = verb;
  button.setAttribute("aria-label", `${verb} ${name}`);
  button.addEventListener("click", act);
  entry.prepend(button);
}
