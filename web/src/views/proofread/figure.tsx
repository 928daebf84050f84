// The figure that was clicked: what is known of it, and a form to pin it.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Handle, PageFigure, PinChange, Problem } from "../../engine/protocol";
import { IconButton } from "../parts/icon";
import { Message, Problems } from "../parts/problem";
import { MEANINGS } from "./page";

/** A pin that is being written. */
export interface Draft {
  term: string;
  /** The other figures that were clicked, each with what stands for it in `term`. */
  others: { shown: string; handle: Handle }[];
}

/** `draft`, with one more figure at the end of its sum. */
export function withFigure({ term, others }: Draft, text: string, handle: Handle): Draft {
  const known = others.find((other) => other.handle.quote === handle.quote);
  let shown = known?.shown ?? `[${text.replace(/[[\]]/g, "")}]`;
  while (!known && others.some((other) => other.shown === shown)) {
    shown = shown.replace("]", "′]");
  }

  const lacksSign = /[\])\p{L}\p{N}]\s*$/u.test(term);
  return {
    term: `${term.trimEnd()}${lacksSign ? " +" : ""} ${shown}`.trimStart(),
    others: known ? others : [...others, { shown, handle }],
  };
}

function asChange(figure: Handle, { term, others }: Draft): PinChange {
  const numbered = term.replace(/\[[^\]]*\]/g, (shown) => {
    const at = others.findIndex((other) => other.shown === shown);
    // A number typed in brackets is no figure of the page, and is taken as it is.
    return at < 0 ? shown.replace(/^\[(\d+)\]$/, "$1") : `[${at + 1}]`;
  });
  return { kind: "add", figure, term: numbered, others: others.map(({ handle }) => handle) };
}

interface FigureProps {
  figure: PageFigure;
  draft?: Draft;
  onDraft(draft: Draft | undefined): void;
  onPin(change: PinChange): Promise<Problem[]>;
  onClose(): void;
}

export function FigureCard({ figure, draft, onDraft, onPin, onClose }: FigureProps): JSX.Element {
  const [problems, setProblems] = useState<Problem[]>([]);
  const input = useRef<HTMLInputElement>(null);
  const { handle } = figure;
  useEffect(() => input.current?.focus({ preventScroll: true }), [draft]);

  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (draft && handle) {
      const found = await onPin(asChange(handle, draft));
      setProblems(found.map((problem) => ({ ...problem, place: null, related: [], fixes: [] })));
      if (found.length === 0) {
        onDraft(undefined);
      }
    }
  };

  return (
    <section class="card stack figure" aria-label="This figure">
      <div class="row spread unbroken">
        <h3>
          <span class={`mark is-${figure.status}`}>{figure.text}</span> is {figure.status}
        </h3>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </div>
      <p class="quiet">
        <Message text={figure.working ?? `${MEANINGS[figure.status]}.`} />
      </p>

      {!handle && <p class="quiet">Its words are too like another figure’s to be pinned.</p>}
      {handle && !draft && (
        <button type="button" onClick={() => onDraft({ term: "", others: [] })}>
          Say what it should equal
        </button>
      )}
      {draft && (
        <form class="stack" onSubmit={submit}>
          <label class="field">
            {figure.text} equals
            <input
              ref={input}
              value={draft.term}
              spellcheck={false}
              onInput={(event) => onDraft({ ...draft, term: event.currentTarget.value })}
            />
          </label>
          <p class="quiet">
            Click figures on the page, and type <code>+ - * /</code> between them. Names such as{" "}
            <code>Difficulty.Hard</code> work too, and so do odds, as in{" "}
            <code>chance of Success or Triumph in Climb(skill: 2, difficulty: Hard)</code>.
          </p>
          <Problems problems={problems} />
          <div class="row">
            <button type="submit" class="primary" disabled={!draft.term.trim()}>
              Pin it
            </button>
            <button type="button" onClick={() => onDraft(undefined)}>
              Cancel
            </button>
          </div>
        </form>
      )}
    </section>
  );
}
