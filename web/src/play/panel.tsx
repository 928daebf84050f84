// The Play button and its panel, which stands beside the book or, on a small screen, covers it.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { editorEngine } from "../engine/engines";
import { useAnswer } from "../engine/use-answer";
import { Icon, IconButton } from "../views/parts/icon";
import { addButtons } from "./book-buttons";
import type { Game } from "./game";
import { isOpen } from "./screen";
import { Table } from "./table";

/** `book.css` makes room for the panel at the same width. */
const roomBeside = matchMedia("(min-width: 1200px)");

export function Panel({ game }: { game: Game }): JSX.Element {
  const rules = useAnswer(editorEngine, "rules", game.sets);
  const roster = useAnswer(editorEngine, "roster", game.sets);
  const hasFailed = rules.problems.length + roster.problems.length > 0;

  useEffect(() => {
    if (rules.answer && roster.answer) {
      addButtons(rules.answer, roster.answer.characters);
    }
  }, [rules.answer, roster.answer]);

  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    if (!element || !isOpen.value) {
      return;
    }
    const place = (): void => {
      element.close();
      if (roomBeside.matches) {
        element.show();
      } else {
        element.showModal();
      }
    };
    place();
    roomBeside.addEventListener("change", place);
    document.documentElement.classList.add("rulesmith-playing");
    return () => {
      roomBeside.removeEventListener("change", place);
      document.documentElement.classList.remove("rulesmith-playing");
      element.close();
    };
  }, [isOpen.value]);

  const close = (): void => {
    isOpen.value = false;
  };
  const open = (): void => {
    isOpen.value = true;
  };

  return (
    <>
      <button type="button" class="primary opener" aria-expanded={isOpen.value} onClick={open}>
        <Icon name="dice" />
        Play
      </button>
      <dialog
        ref={dialog}
        class="panel"
        aria-label={`Play ${game.title}`}
        onClose={(event) => !event.currentTarget.open && close()}
        onKeyDown={(event) => event.key === "Escape" && close()}
      >
        <header>
          <h2>{game.title}</h2>
          <IconButton icon="close" label="Back to the book" onClick={close} />
        </header>
        {rules.answer && roster.answer ? (
          <Table game={game} rules={rules.answer} roster={roster.answer} />
        ) : (
          <p class="empty" role="status">
            {hasFailed
              ? "The dice could not start. Open this file in an up-to-date browser, or ask for it again in case it is damaged."
              : "Getting the dice out…"}
          </p>
        )}
      </dialog>
    </>
  );
}
