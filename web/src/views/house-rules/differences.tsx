// The odds before and after some house rules, the examples that they break, and their lines.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { downloadCsv } from "../../actions/download";
import { workEngine } from "../../engine/engines";
import type {
  BrokenExample,
  Cell,
  Comparison,
  Differences,
  Swing,
  Verdict,
} from "../../engine/protocol";
import { useAnswer } from "../../engine/use-answer";
import { ChartView } from "../chart/chart";
import { Icon } from "../parts/icon";
import { Message, PlaceLink, Problems } from "../parts/problem";
import { counted, figure, listed } from "../parts/words";
import { Working } from "../parts/working";

const VERDICTS: Record<Verdict, string> = {
  buff: "Buff",
  nerf: "Nerf",
  mixed: "Mixed",
  unknown: "Not known",
};

/** A mixed change has a swing each way. */
function keyOf({ rule, before, after }: Swing): string {
  return `${rule} ${after > before}`;
}

interface DifferencesProps {
  differences: Differences;
  /** What was compared, unless that has changed since. */
  sets?: Comparison;
}

export function DifferencesView({ differences, sets }: DifferencesProps): JSX.Element {
  const { swings, unmeasured, broken_examples: broken } = differences;
  const [picked, setPicked] = useState<string>();
  const swing = swings.find((other) => keyOf(other) === picked) ?? swings[0];

  return (
    <>
      <section class="card stack">
        <h2>The odds, before and after</h2>
        {swing ? (
          <>
            <SwingChart swing={swing} sets={sets} />
            <p class="quiet">
              {swing.ranking === null ? (
                `It is not known which is better in ${swing.rule}.`
              ) : (
                <Message text={`From worst to best: ${swing.ranking}`} />
              )}
            </p>
            <SwingTable swings={swings} shown={swing} onPick={setPicked} />
          </>
        ) : (
          <p class="quiet">No odds were found to change in the rules that the game already had.</p>
        )}
        {unmeasured.length > 0 && (
          <p class="quiet">The odds of {listed(unmeasured, 8)} could not be compared.</p>
        )}
      </section>

      <section class="card stack">
        <h2>
          {broken.length > 0
            ? counted(broken.length, "example breaks", "examples break")
            : "No example breaks"}
        </h2>
        {broken.map((example) => (
          <Broken key={example.place.path + example.place.from} example={example} />
        ))}
      </section>

      <Lines differences={differences} />
    </>
  );
}

function SwingChart({ swing, sets }: { swing: Swing; sets?: Comparison }): JSX.Element {
  const chart = useAnswer(workEngine, "compare_rule", sets && { sets, swing });
  return (
    <>
      <Working work={chart} doing="Drawing the chart" />
      <Problems problems={chart.problems} />
      {chart.answer && chart.problems.length === 0 && (
        <div class={chart.isFresh ? "" : "is-stale"}>
          <h3 class="small-title">{chart.answer.title}</h3>
          <ChartView chart={chart.answer} height={240} hasKey />
        </div>
      )}
    </>
  );
}

function SwingTable({
  swings,
  shown,
  onPick,
}: {
  swings: Swing[];
  shown: Swing;
  onPick(key: string): void;
}): JSX.Element {
  const save = (): void => {
    const rows = swings.map((swing): Cell[] => [
      swing.rule,
      VERDICTS[swing.verdict],
      swing.subject,
      swing.situation,
      swing.before,
      swing.after,
    ]);
    void downloadCsv("house rules", [
      ["Rule", "Verdict", "Of", "With", "Before", "After"],
      ...rows,
    ]);
  };
  return (
    <>
      <div class="row spread">
        <h3 class="small-title">The largest swing found in each rule, in usual play</h3>
        <button type="button" class="link" aria-label="Download the swings as CSV" onClick={save}>
          <Icon name="download" /> CSV
        </button>
      </div>
      <table class="figures swings">
        <thead>
          <tr>
            <th scope="col">Rule</th>
            <th scope="col">Before</th>
            <th scope="col">After</th>
            <th scope="col">Swing</th>
          </tr>
        </thead>
        <tbody>
          {swings.map((swing) => (
            <tr key={keyOf(swing)} class={swing === shown ? "is-marked" : ""}>
              <th scope="row">
                <button
                  type="button"
                  class="link"
                  aria-pressed={swing === shown}
                  onClick={() => onPick(keyOf(swing))}
                >
                  {swing.rule}
                </button>{" "}
                <span class={`tag is-${swing.verdict}`}>{VERDICTS[swing.verdict]}</span>
                <span class="quiet">
                  {swing.subject}
                  {swing.situation && `, with ${swing.situation}`}
                </span>
              </th>
              <td>{figure(swing.before, swing.is_chance)}</td>
              <td>{figure(swing.after, swing.is_chance)}</td>
              <td>
                <b>
                  {swing.after > swing.before ? "▲" : "▼"}&nbsp;
                  {figure(Math.abs(swing.after - swing.before), swing.is_chance).replace("%", "")}
                </b>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

function Broken({ example }: { example: BrokenExample }): JSX.Element {
  return (
    <div class="problem is-warning">
      <Icon name="warning" />
      <div>
        <PlaceLink place={example.place}>{example.title}</PlaceLink>
        {example.reasons.map((reason) => (
          <p key={reason} class="help">
            <Message text={reason} />
          </p>
        ))}
      </div>
    </div>
  );
}

function Lines({
  differences: { added, removed, changed },
}: {
  differences: Differences;
}): JSX.Element {
  return (
    <section class="card stack">
      <h2>What changes</h2>
      {added.length + removed.length + changed.length === 0 && <p class="quiet">Nothing yet.</p>}
      {added.length > 0 && (
        <p>
          <strong>Added:</strong> {listed(added, 30)}
        </p>
      )}
      {removed.length > 0 && (
        <p>
          <strong>Removed:</strong> {listed(removed, 30)}
        </p>
      )}
      {changed.map((change) => (
        <div key={change.titles.join()} class="lines">
          <strong>{listed(change.titles)}</strong>
          {change.removed.map((line) => (
            <del key={line}>− {line}</del>
          ))}
          {change.added.map((line) => (
            <ins key={line}>+ {line}</ins>
          ))}
          {change.removed.length + change.added.length === 0 && (
            <span class="quiet">Through a rule, ladder or die that it relies on.</span>
          )}
        </div>
      ))}
    </section>
  );
}
