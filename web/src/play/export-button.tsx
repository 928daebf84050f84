// The workbench's button that downloads a book that plays.

import type { JSX } from "preact";
import { download, fileName } from "../actions/download";
import { playingBook } from "../actions/playing-book";
import { tell } from "../state/notices";
import { project, ruleFiles } from "../state/projects";
import type { OpenShelf } from "../views/house-rules/use-shelf";
import { Icon } from "../views/parts/icon";

export function PlayingBookButton({
  html,
  shelf,
}: {
  html: string;
  shelf: OpenShelf;
}): JSX.Element {
  const save = (): void => {
    if (!shelf.shelf || !shelf.sets || !project.value) {
      return;
    }
    const { title } = shelf.shelf.game;
    const game = { title, project: project.value.id, sets: shelf.sets, files: ruleFiles.value };
    download(fileName(`${title} to play`, "html"), playingBook(html, game), "text/html");
    tell({ text: "Send that one file to your players. It rolls in a browser, even offline." });
  };

  return (
    <button type="button" onClick={save}>
      <Icon name="dice" />
      Book that plays
    </button>
  );
}
