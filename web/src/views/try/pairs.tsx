// The joint odds of two values, as a grid that is shaded by chance.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { downloadCsv } from "../../actions/download";
import { workEngine } from "../../engine/engines";
import type { Cell, Pairs, Question } from "../../engine/protocol";
import { useAnswer } from "../../engine/use-answer";
import { Select } from "../parts/controls";
import { Icon } from "../parts/icon";
import { Problems } from "../parts/problem";
import { percent } from "../parts/words";
import { Working } from "../parts/working";
import { Notes } from "./fold";

/** The share of colour in the likeliest cell. Any more, and its figure is hard to read. */
const DEEPEST_SHADE = 45;

export function PairsView({ question }: { question: Question }): JSX.Element {
  const [picked, setPicked] = useState<{ down?: string; across?: string }>({});
  const asked = useAnswer(workEngine, "pairs", {
    question,
    down: picked.down ?? null,
    across: picked.across ?? null,
  });
  const pairs = asked.answer;
  const [down, across] = [picked.down ?? pairs?.down?.value, picked.across ?? pairs?.across?.value];

  // Picking the value of the other side swaps the two.
  const pickDown = (name?: string): void =>
    setPicked({ down: name, across: name === across ? down : across });
  const pickAcross = (name?: string): void =>
    setPicked({ down: name === down ? across : down, across: name });

  return (
    <>
      {pairs?.down && (
        <div class="row unbroken">
          <Select label="Down the side" options={pairs.values} value={down} onChange={pickDown} />
          <span class="quiet">by</span>
          <Select
            label="Along the top"
            options={pairs.values}
            value={across}
            onChange={pickAcross}
          />
        </div>
      )}
      <Working work={asked} doing="Working out the odds" />
      <Problems problems={asked.problems} />
      {pairs && asked.problems.length === 0 && (
        <div class={asked.isFresh ? "stack" : "stack is-stale"}>
          {pairs.rows.length > 0 && <Grid pairs={pairs} />}
          <Notes notes={pairs.notes} />
        </div>
      )}
    </>
  );
}

function Grid({ pairs: { down, across, columns, rows } }: { pairs: Pairs }): JSX.Element {
  const title = `${down?.label} by ${across?.label}`;
  const likeliest = Math.max(...rows.flatMap(({ chances }) => chances));
  const shade = (chance: number): string =>
    `color-mix(in srgb, var(--series-0) ${(DEEPEST_SHADE * chance) / likeliest}%, transparent)`;
  const save = (): void => {
    const lines = rows.map(({ label, chances }): Cell[] => [label, ...chances]);
    void downloadCsv(title, [[title, ...columns], ...lines]);
  };

  return (
    <>
      <section class="scrolls pairs" tabindex={0} aria-label={title}>
        <table class="figures">
          <thead>
            <tr>
              <th scope="col">{down?.label}</th>
              {[...columns.entries()].map(([at, column]) => (
                <th key={at} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...rows.entries()].map(([at, { label, chances }]) => (
              <tr key={at}>
                <th scope="row">{label}</th>
                {[...chances.entries()].map(([column, chance]) => (
                  <td key={column} style={{ background: shade(chance) }}>
                    {chance > 0 && percent(chance)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <p class="downloads">
        <Icon name="download" />
        <button type="button" class="link" aria-label="Download the grid as CSV" onClick={save}>
          CSV
        </button>
      </p>
    </>
  );
}
