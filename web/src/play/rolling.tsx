// One rule for one character: its inputs, a roll and the odds.

import type { JSX } from "preact";
import { editorEngine } from "../engine/engines";
import type { Control, Form, Question, Roster, ScoreField } from "../engine/protocol";
import { useAnswer } from "../engine/use-answer";
import { trying, tryWith } from "../state/question";
import { Select } from "../views/parts/controls";
import { Problems } from "../views/parts/problem";
import { hasSpecialities, isSpecialityOf } from "../views/sheet/scores";
import { useMisfits } from "../views/sheet/use-misfits";
import { Inputs } from "../views/try/inputs";
import { OddsView } from "../views/try/odds";
import { RollView } from "../views/try/roll";
import type { Party } from "./party";
import { show } from "./screen";

interface RollingProps {
  party: Party;
  roster: Roster;
  rule: string;
}

export function Rolling({ party, roster, rule }: RollingProps): JSX.Element {
  const { sets } = party.game;
  const me = party.chosen.value;
  const rival = party.sheet(trying.value.rival ?? "");
  const question: Question = {
    sets,
    rule,
    inputs: trying.value.inputs,
    character: me?.key ?? null,
    rival: rival?.key ?? null,
    sheets: [me, rival].filter((sheet) => sheet !== undefined),
  };
  const { answer: form, problems, isFresh } = useAnswer(editorEngine, "form", question);
  const misfits = useMisfits(sets, me && party.keptAs(me.key) ? me : undefined);

  if (!form) {
    return <Problems problems={problems} />;
  }
  const onSheet = form.controls.filter(({ is_on_sheet }) => is_on_sheet);
  const asked = form.controls.filter(({ is_on_sheet }) => !is_on_sheet).sort(mostAskedFirst);
  const divided = roster.skills.find((skill) => skill.key === rule && hasSpecialities(skill));
  const changed = onSheet.filter(({ is_chosen }) => is_chosen).length;

  return (
    <>
      <div>
        <h3 class="rule-title">{form.title}</h3>
        {form.summary && <p class="summary">{form.summary}</p>}
      </div>
      {misfits.length > 0 && (
        <p class="caution">
          {misfits[0]?.reason}{" "}
          <button type="button" class="link" onClick={() => show({ kind: "sheet" })}>
            Open the sheet
          </button>
        </p>
      )}
      <Problems problems={problems} />

      <div class="asked">
        {divided && <Speciality party={party} skill={divided} />}
        {form.reads_rival && <Opponent party={party} form={form} />}
        <Inputs form={withOnly(form, asked)} isFresh={isFresh} />
        {onSheet.length > 0 && (
          <details>
            <summary>From the sheet{changed > 0 && ` (${changed} changed for this roll)`}</summary>
            <Inputs
              form={{ ...withOnly(form, onSheet.map(unfolded)), stand_ins: [] }}
              isFresh={isFresh}
            />
          </details>
        )}
      </div>

      {/* The odds can take long, and a roll must not wait behind them. */}
      <RollView question={question} rollsDice={form.rolls_dice} engine={editorEngine} />
      {form.rolls_dice && (
        <>
          <h3 class="small-title">The odds</h3>
          <OddsView question={question} isBroken={problems.length > 0} isBrief />
        </>
      )}
    </>
  );
}

/** The sheet has no rank in the bare skill. */
function Speciality({ party, skill }: { party: Party; skill: ScoreField }): JSX.Element {
  const held = (party.chosen.value?.scores ?? []).filter(({ key }) => isSpecialityOf(skill, key));
  const options = [
    ...held.map(({ key, name }) => ({ value: key, label: name })),
    ...skill.specialities.filter(({ value }) => held.every(({ key }) => key !== value)),
  ];
  return (
    <>
      {options.length > 0 && (
        <div class="input">
          <label for="speciality">Speciality</label>
          <Select
            id="speciality"
            options={options}
            none="None"
            value={undefined}
            onChange={(rule) => rule && show({ kind: "rule", rule })}
          />
        </div>
      )}
      <p class="caution">Without a speciality, no rank is taken from the sheet.</p>
    </>
  );
}

function Opponent({ party, form }: { party: Party; form: Form }): JSX.Element {
  // A number set by hand would hide the opponent's own.
  const choose = (rival: string | undefined): void => {
    const inputs = { ...trying.value.inputs };
    for (const control of form.controls.filter(({ reads_rival }) => reads_rival)) {
      delete inputs[control.name];
    }
    tryWith({ rival, inputs });
  };
  return (
    <div class="input">
      <label for="rival">Opponent</label>
      <Select
        id="rival"
        options={party.sheets.value.map(({ key, name }) => ({ value: key, label: name }))}
        none="Someone else"
        value={trying.value.rival}
        onChange={choose}
      />
    </div>
  );
}

/** What the rule cannot do without, such as the difficulty, and last the switches. */
function mostAskedFirst(one: Control, other: Control): number {
  const place = ({ is_required, widget }: Control): number =>
    is_required ? 0 : widget.kind === "switch" ? 2 : 1;
  return place(one) - place(other);
}

/** The panel has its own lists of characters, which hold the player's too. */
function withOnly(form: Form, controls: Control[]): Form {
  return { ...form, controls, characters: [] };
}

function unfolded(control: Control): Control {
  return { ...control, is_optional: false };
}
