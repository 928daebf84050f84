// The odds of the rule that is being tried, for several characters at once.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { workEngine } from "../../engine/engines";
import type { Choice, Question } from "../../engine/protocol";
import { useAnswer } from "../../engine/use-answer";
import { ChartView } from "../chart/chart";
import { Problems } from "../parts/problem";
import { Working } from "../parts/working";
import { Notes } from "./fold";

interface CharactersProps {
  question: Question;
  characters: Choice[];
}

export function Characters({ question, characters }: CharactersProps): JSX.Element {
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const odds = useAnswer(workEngine, "characters", { question, left_out: leftOut });
  const answer = odds.problems.length === 0 ? odds.answer : undefined;

  const tick = (name: string, isOn: boolean): void =>
    setLeftOut(isOn ? leftOut.filter((other) => other !== name) : [...leftOut, name]);

  return (
    <>
      <fieldset class="row wins">
        <legend>Each rolls with their own scores and talents.</legend>
        {characters.map(({ value, label }) => (
          <label key={value}>
            <input
              type="checkbox"
              checked={!leftOut.includes(value)}
              onChange={(event) => tick(value, event.currentTarget.checked)}
            />
            {label}
          </label>
        ))}
      </fieldset>
      <Working work={odds} doing="Working out the odds" />
      <Problems problems={odds.problems} />
      {answer && answer.chart.ticks.length > 0 && (
        <div class={odds.isFresh ? "" : "is-stale"}>
          <ChartView chart={answer.chart} height={230} prefersBars hasKey />
        </div>
      )}
      <Notes notes={answer?.notes} />
    </>
  );
}
