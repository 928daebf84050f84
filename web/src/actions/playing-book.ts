// Makes a book play, by adding the rules, this page's own engine and the player's script.

import { GAME_ELEMENT, type Game } from "../play/game";
import { toBase64 } from "../state/bytes";

declare const PLAY_SOURCE: string;

const NONCE_BYTES = 18;

export function playingBook(html: string, game: Game): string {
  const book = new DOMParser().parseFromString(html, "text/html");
  const addScript = (text: string): HTMLScriptElement => {
    const script = book.body.appendChild(book.createElement("script"));
    script.textContent = text;
    return script;
  };
  const addData = (id: string, text: string): void => {
    Object.assign(addScript(text), { id, type: "text/plain" });
  };

  // With no `<` left, nothing in a rule file can end the element that holds it.
  addData(GAME_ELEMENT, JSON.stringify(game).replaceAll("<", "\\u003c"));
  addData("engine", document.getElementById("engine")?.textContent ?? "");
  addData("rulesmith-licences", document.getElementById("licences")?.textContent ?? "");
  addScript(PLAY_SOURCE);

  allowOnlyItsOwnScripts(book);
  return `<!doctype html>\n${book.documentElement.outerHTML}\n`;
}

/** A nonce does the job of hashes, which a page served without HTTPS cannot work out. */
function allowOnlyItsOwnScripts(book: Document): void {
  const nonce = toBase64(crypto.getRandomValues(new Uint8Array(NONCE_BYTES)));
  for (const script of book.querySelectorAll('script:not([type="text/plain"])')) {
    script.setAttribute("nonce", nonce);
  }

  // A browser obeys every policy that it meets, and the book's own would stop the engine.
  for (const old of book.querySelectorAll('meta[http-equiv="Content-Security-Policy" i]')) {
    old.remove();
  }
  const policy = book.createElement("meta");
  policy.httpEquiv = "Content-Security-Policy";
  policy.content = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}' 'wasm-unsafe-eval'`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "font-src data:",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  book.head.prepend(policy);
}
