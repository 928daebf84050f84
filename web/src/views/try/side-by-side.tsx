// The rule that is being tried, on one chart with other rules, other games' rules and plain dice.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { editorEngine, workEngine } from "../../engine/engines";
import type { Choice, CurveReading, OtherAnswer, Question } from "../../engine/protocol";
import { useAnswer } from "../../engine/use-answer";
import { MOST_CURVES } from "../../state/dice";
import { ChartView } from "../chart/chart";
import { Readings } from "../chart/readings";
import { Select } from "../parts/controls";
import { Icon, IconButton } from "../parts/icon";
import { ProblemCard, Problems } from "../parts/problem";
import { Working } from "../parts/working";
import { Notes } from "./fold";

/** No shipped set has a space in its name. */
const THIS_GAME = "this game";
const PLAIN_DICE = "plain dice";

interface Other {
  game: string;
  /** A rule, or dice. */
  rule: string;
  inputs: string;
}

/** They stay while the author tries one rule after another. */
const others = signal<Other[]>([]);

function setsOf(game: string, question: Question): string[] {
  if (game === PLAIN_DICE) {
    return [];
  }
  return game === THIS_GAME ? question.sets : [game];
}

export function SideBySideView({ question }: { question: Question }): JSX.Element {
  const [of, setOf] = useState<string>();
  const [reading, setReading] = useState<CurveReading>("exactly");
  const games = [
    { value: THIS_GAME, label: "This game" },
    { value: PLAIN_DICE, label: "Plain dice" },
    ...(useAnswer(editorEngine, "games", null).answer ?? []),
  ];
  const compared = useAnswer(workEngine, "side_by_side", {
    question,
    others: others.value.map(({ game, ...rest }) => ({ sets: setsOf(game, question), ...rest })),
    of: of ?? null,
    reading,
  });
  const answer = compared.problems.length === 0 ? compared.answer : undefined;

  const add = (): void => {
    others.value = [...others.value, { game: THIS_GAME, rule: question.rule, inputs: "" }];
  };
  return (
    <>
      {[...others.value.entries()].map(([at, other]) => (
        <OtherRow
          key={at}
          at={at}
          other={other}
          games={games}
          sets={setsOf(other.game, question)}
          answer={compared.isFresh ? answer?.others[at] : undefined}
        />
      ))}
      {others.value.length + 1 < MOST_CURVES && (
        <div class="row">
          <button type="button" class="small" onClick={add}>
            <Icon name="plus" />
            Add a rule or dice
          </button>
        </div>
      )}

      <Working work={compared} doing="Working out the odds" />
      <Problems problems={compared.problems} />
      {answer?.of && (
        <div class="row spread">
          <Select label="Compare by" options={answer.subjects} value={answer.of} onChange={setOf} />
          {answer.is_curve && <Readings value={reading} onChange={setReading} />}
        </div>
      )}
      {answer?.chart && (
        <div class={compared.isFresh ? "" : "is-stale"}>
          <ChartView chart={answer.chart} height={230} prefersBars hasKey />
        </div>
      )}
      <Notes notes={answer?.notes} />
    </>
  );
}

interface OtherRowProps {
  at: number;
  other: Other;
  games: Choice[];
  sets: string[];
  answer?: OtherAnswer;
}

function OtherRow({ at, other, games, sets, answer }: OtherRowProps): JSX.Element {
  const isDice = other.game === PLAIN_DICE;
  const rules = useAnswer(editorEngine, "rules", isDice ? undefined : sets).answer ?? [];
  const number = at + 2;
  const change = (changes: Partial<Other>): void => {
    others.value = others.value.with(at, { ...other, ...changes });
  };

  return (
    <div class="other">
      <div class="row unbroken">
        <Select
          label={`Game ${number}`}
          options={games}
          value={other.game}
          onChange={(game = THIS_GAME) =>
            change({ game, rule: game === PLAIN_DICE ? "2d6" : "", inputs: "" })
          }
        />
        {!isDice && (
          <Select
            label={`Rule ${number}`}
            options={rules.map(({ name, title }) => ({ value: name, label: title }))}
            none="Pick a rule"
            value={other.rule}
            onChange={(rule = "") => change({ rule })}
          />
        )}
        <IconButton
          icon="close"
          label={`Remove question ${number}`}
          onClick={() => {
            others.value = others.value.toSpliced(at, 1);
          }}
        />
      </div>
      <input
        aria-label={isDice ? `Dice ${number}` : `Inputs ${number}`}
        value={isDice ? other.rule : other.inputs}
        placeholder={isDice ? "2d6 + 1" : answer?.inputs}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        aria-invalid={Boolean(answer?.problem)}
        onInput={({ currentTarget: { value } }) =>
          change(isDice ? { rule: value } : { inputs: value })
        }
      />
      {answer?.problem && <ProblemCard problem={answer.problem} />}
    </div>
  );
}
