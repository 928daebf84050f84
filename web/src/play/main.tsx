// The script of a book that plays. Its panel is in a shadow root, so neither's styles reach the other.

import { render } from "preact";
import { handout } from "../state/handout";
import { GAME_ELEMENT, type Game } from "./game";
import { Panel } from "./panel";

declare const PANEL_STYLE: string;
declare const BOOK_STYLE: string;

function addStyle(parent: Node, text: string): void {
  parent.appendChild(document.createElement("style")).textContent = text;
}

const game: Game = JSON.parse(document.querySelector(`script#${GAME_ELEMENT}`)?.textContent ?? "");
handout.value = game.files;

const host = document.createElement("rulesmith-play");
document.body.prepend(host);
const shadow = host.attachShadow({ mode: "open" });
addStyle(document.head, BOOK_STYLE);
addStyle(shadow, PANEL_STYLE);

const root = shadow.appendChild(document.createElement("div"));
root.className = "play";

const dark = matchMedia("(prefers-color-scheme: dark)");
const followTheme = (): void => {
  root.dataset.theme = dark.matches ? "dark" : "light";
};
dark.addEventListener("change", followTheme);
followTheme();

render(<Panel game={game} />, root);
