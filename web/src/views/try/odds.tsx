// Each outcome's chance, and a chart.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { downloadCsv } from "../../actions/download";
import { workEngine } from "../../engine/engines";
import type { Cell, CurveReading, Odds, Question } from "../../engine/protocol";
import { useAnswer } from "../../engine/use-answer";
import { trying, tryWith } from "../../state/question";
import { ChartView } from "../chart/chart";
import { colourOf } from "../chart/marks";
import { Readings } from "../chart/readings";
import { Select } from "../parts/controls";
import { Icon } from "../parts/icon";
import { ProblemCard } from "../parts/problem";
import { percent } from "../parts/words";
import { Working } from "../parts/working";
import { BestPlay } from "./best-play";

interface OddsProps {
  question: Question;
  /** The rule's mistake is already on show. */
  isBroken: boolean;
  /** A rule with outcomes then gets no chart. */
  isBrief?: boolean;
  /** What stands between the chances and the chart. */
  children?: ComponentChildren;
}

export function OddsView({
  question,
  isBroken,
  isBrief = false,
  children,
}: OddsProps): JSX.Element {
  const [reading, setReading] = useState<CurveReading>("exactly");
  const [estimated, setEstimated] = useState<string>();
  const estimate = estimated === question.rule;
  const odds = useAnswer(workEngine, "odds", {
    question,
    chart: trying.value.chart ?? null,
    reading,
    estimate,
    is_brief: isBrief,
  });
  const [problem] = isBroken ? [] : odds.problems;
  const answer = problem ? undefined : odds.answer;
  const staleness = odds.isFresh || isBroken ? "" : "is-stale";

  return (
    <>
      <div class="stack">
        <Working work={odds} doing="Working out the odds" />
        {problem && (
          <ProblemCard problem={problem}>
            {problem.code === "limit" && !estimate && (
              <button type="button" class="small" onClick={() => setEstimated(question.rule)}>
                Estimate by rolling
              </button>
            )}
          </ProblemCard>
        )}
        {answer && (
          <div class={staleness} data-fresh={odds.isFresh}>
            <Chances odds={answer} rule={question.rule} />
          </div>
        )}
        {estimate && (
          <button type="button" class="link" onClick={() => setEstimated(undefined)}>
            Work out the exact odds
          </button>
        )}
      </div>

      {children}

      {answer?.chart && (
        <div class={`stack ${staleness}`}>
          <div class="row spread">
            <Select
              label="Chart"
              options={answer.charts}
              value={answer.chart_name ?? undefined}
              onChange={(chart) => tryWith({ chart })}
            />
            {answer.is_curve && <Readings value={reading} onChange={setReading} />}
          </div>
          <ChartView
            chart={answer.chart}
            height={230}
            prefersBars={answer.is_curve}
            hasKey={answer.chart.series.length > 1}
          />
        </div>
      )}
    </>
  );
}

function Chances({ odds, rule }: { odds: Odds; rule: string }): JSX.Element {
  const rows = odds.outcomes.map(({ name, chance }): Cell[] => [name, chance]);
  return (
    <>
      <table class="outcomes" aria-label="The chance of each outcome">
        <tbody>
          {odds.outcomes.map(({ name, chance, fraction }, at) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td class="track">
                <span style={{ width: `${chance * 100}%`, background: colourOf(at) }} />
              </td>
              <td class="chance">{percent(chance)}</td>
              <td class="quiet">{fraction}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {odds.facts.length > 0 && <p class="facts">{odds.facts.join(" · ")}</p>}
      {odds.notes.map((note) => (
        <p key={note} class="quiet">
          {note}
        </p>
      ))}
      {[...odds.best_play.entries()].map(([at, play]) => (
        <BestPlay key={at} play={play} />
      ))}
      {rows.length > 0 && (
        <p class="downloads">
          <Icon name="download" />
          <button
            type="button"
            class="link"
            aria-label="Download the chances as CSV"
            onClick={() => downloadCsv(rule, [["Outcome", "Chance"], ...rows])}
          >
            CSV
          </button>
        </p>
      )}
    </>
  );
}
