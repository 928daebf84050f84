// A choice that a roll has stopped at, with what each option is worth.

import type { JSX } from "preact";
import type { Goal, Offered, RollRequest } from "../../engine/protocol";
import { counted, percent } from "../parts/words";

export type Played = Pick<RollRequest, "answers" | "plays_on">;

export const UNPLAYED: Played = { answers: [], plays_on: false };

interface OfferProps {
  offer: Offered;
  onPlay(played: Played): void;
}

export function OfferView({ offer, onPlay }: OfferProps): JSX.Element {
  const choose = (answer: string): void =>
    onPlay({ answers: [...offer.earlier, { name: offer.name, answer }], plays_on: false });

  return (
    <div class="stack offer">
      <section class="listed" aria-label="Options">
        <table class="plays">
          <thead>
            <tr>
              <th scope="col">{offer.title}</th>
              {[...offer.goals.entries()].map(([at, goal]) => (
                <th key={at} scope="col">
                  {goal.title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {offer.options.map(({ answer, worth, is_best }) => (
              <tr key={answer} class={is_best ? "is-best" : ""}>
                <th scope="row">
                  <button type="button" class="small" onClick={() => choose(answer)}>
                    {answer}
                  </button>
                  {is_best && <small> best</small>}
                </th>
                {[...offer.goals.entries()].map(([at, goal]) => (
                  <td key={at}>{figure(goal, worth[at] ?? 0)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      {offer.more_options > 0 && (
        <form
          class="row"
          onSubmit={(event) => {
            event.preventDefault();
            choose(String(new FormData(event.currentTarget).get("answer")));
          }}
        >
          <label class="quiet">
            {counted(offer.more_options, "more option", "more options")}, none better. Type one:{" "}
            <input name="answer" size={8} required />
          </label>
          <button type="submit" class="small">
            Choose it
          </button>
        </form>
      )}
      {offer.goals.length === 0 ? (
        <p class="quiet">It is too much work to tell what each option is worth.</p>
      ) : (
        <button
          type="button"
          class="link"
          onClick={() => onPlay({ answers: offer.earlier, plays_on: true })}
        >
          Finish with the best play
        </button>
      )}
    </div>
  );
}

function figure(goal: Goal, worth: number): string {
  return goal.is_chance ? percent(worth) : worth.toFixed(2);
}
