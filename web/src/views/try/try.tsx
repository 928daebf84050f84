// Beside the editor: one rule, with its inputs, its odds and a roll.

import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { editorEngine } from "../../engine/engines";
import type { FileReport, Question, RuleItem } from "../../engine/protocol";
import { useAnswer } from "../../engine/use-answer";
import { openFile } from "../../state/files";
import { trying, tryWith } from "../../state/question";
import { cursor } from "../editor/editor";
import { useShelf } from "../house-rules/use-shelf";
import { Empty } from "../parts/controls";
import { Problems } from "../parts/problem";
import { listed } from "../parts/words";
import { Balance } from "./balance";
import { Characters } from "./characters";
import { Fold } from "./fold";
import { Inputs } from "./inputs";
import { OddsView } from "./odds";
import { PairsView } from "./pairs";
import { RollView } from "./roll";
import { SideBySideView } from "./side-by-side";

const KINDS = {
  skill: "Skills",
  mechanic: "Mechanics",
  table: "Tables",
  formula: "Formulas",
  advancement: "Advancement",
};

export function TryPanel({
  report,
  hasMistakes,
}: {
  report?: FileReport;
  hasMistakes: boolean;
}): JSX.Element {
  const path = openFile.value?.path;
  const { on } = useShelf();
  const sets = path === undefined ? undefined : [path, ...on.map(({ name }) => name)];
  const rules = useAnswer(editorEngine, "rules", sets);
  const rule = ruleToTry(rules.answer ?? [], report);

  // A link then carries the rule that is on the screen.
  useEffect(() => {
    if (rule && rules.isFresh && trying.peek().rule === undefined && report) {
      tryWith({ rule: rule.name });
    }
  }, [rule, rules.isFresh, report]);

  const { inputs, character = null, rival = null } = trying.value;
  const others = on.filter(({ starts_on }) => !starts_on).map(({ title }) => title);

  return (
    <section class="try" aria-label="Try">
      {sets && rule ? (
        <>
          <RulePicker rules={rules.answer ?? []} rule={rule} />
          {others.length > 0 && (
            <p class="quiet">
              With <a href="#house-rules">{listed(others)}</a>
            </p>
          )}
          <Tried
            key={rule.name}
            question={{ sets, rule: rule.name, inputs, character, rival }}
            hasMistakes={hasMistakes}
          />
        </>
      ) : (
        rules.status === "done" && (
          <Empty title="Nothing to try yet">
            <Problems problems={rules.problems} />
            <p>Once there is a skill, its odds show here and follow every keystroke.</p>
          </Empty>
        )
      )}
    </section>
  );
}

/** The one asked for, or else the open file's first skill, or its first rule, or any. */
function ruleToTry(rules: RuleItem[], report?: FileReport): RuleItem | undefined {
  const outline = report?.outline.filter(({ rule }) => rule !== null) ?? [];
  const names = [
    trying.value.rule,
    outline.find(({ kind }) => kind === "skill")?.rule,
    outline[0]?.rule,
  ];
  return names.map((wanted) => rules.find(({ name }) => name === wanted)).find(Boolean) ?? rules[0];
}

function RulePicker({ rules, rule }: { rules: RuleItem[]; rule: RuleItem }): JSX.Element {
  const pick = (name: string): void => {
    // Otherwise the rule under the cursor would take its place again.
    cursor.value = undefined;
    tryWith({ rule: name });
  };
  return (
    <div class="rule-picker">
      <h2 class="small-title">
        <label for="rule">Try</label>
      </h2>
      <select id="rule" value={rule.name} onChange={(event) => pick(event.currentTarget.value)}>
        {Object.entries(KINDS)
          .filter(([kind]) => rules.some((other) => other.kind === kind))
          .map(([kind, label]) => (
            <optgroup key={kind} label={label}>
              {rules
                .filter((other) => other.kind === kind)
                .map(({ name, title }) => (
                  <option key={name} value={name}>
                    {title}
                  </option>
                ))}
            </optgroup>
          ))}
      </select>
    </div>
  );
}

function Tried({
  question,
  hasMistakes,
}: {
  question: Question;
  hasMistakes: boolean;
}): JSX.Element {
  const form = useAnswer(editorEngine, "form", question);
  const isBroken = form.problems.length > 0;
  return (
    <>
      {form.answer?.summary && <p class="summary">{form.answer.summary}</p>}
      <Problems problems={form.problems.slice(0, 1)} />
      {hasMistakes && !isBroken && (
        <p class="caution">There is a mistake elsewhere. Mending it may change these odds.</p>
      )}
      {form.answer && (
        <div class={isBroken ? "try-parts is-stale" : "try-parts"} inert={isBroken}>
          <Inputs form={form.answer} isFresh={form.isFresh} />
          <OddsView question={question} isBroken={isBroken}>
            <RollView question={question} rollsDice={form.answer.rolls_dice} />
          </OddsView>
          <Balance question={question} />
          <Fold title="Side by side">
            <SideBySideView question={question} />
          </Fold>
          {form.answer.characters.length > 1 && (
            <Fold title="Every character">
              <Characters question={question} characters={form.answer.characters} />
            </Fold>
          )}
          {form.answer.rolls_dice && (
            <Fold title="Two values together">
              <PairsView question={question} />
            </Fold>
          )}
        </div>
      )}
    </>
  );
}
