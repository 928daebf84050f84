// A sheet's attributes or skills, each with a control that suits how it is written.

import type { JSX } from "preact";
import { useId } from "preact/hooks";
import type { HeldSheet, ScoreField } from "../../engine/protocol";
import { Select } from "../parts/controls";
import { Adder } from "./adder";
import type { OnEdit } from "./edit";
import { useDraft } from "./use-draft";

export function isSpecialityOf(skill: ScoreField, key: string): boolean {
  return key.startsWith(`${skill.key}_(`);
}

/** Such a skill has a rank in each speciality, and none of its own. */
export function hasSpecialities(skill: ScoreField): boolean {
  return skill.specialities.length > 0 || skill.takes_any_speciality;
}

/** Without the quotes that a rule file puts around several words. */
export function shownScore(value: string): string {
  return value.replaceAll('"', "");
}

interface ScoresProps {
  fields: ScoreField[];
  sheet: HeldSheet;
  onEdit: OnEdit;
}

export function Scores({ fields, sheet, onEdit }: ScoresProps): JSX.Element {
  const rows = fields.flatMap((field) => {
    if (!hasSpecialities(field)) {
      return [field];
    }
    const held = sheet.scores.filter(({ key }) => key === field.key || isSpecialityOf(field, key));
    return held.map(({ key, name }) => ({ ...field, key, name }));
  });
  const divided = fields.filter(hasSpecialities);

  return (
    <div class="scores">
      {rows.map((field) => (
        <Score
          key={field.key}
          field={field}
          value={sheet.scores.find(({ key }) => key === field.key)?.value ?? ""}
          onEdit={onEdit}
        />
      ))}
      {divided.length > 0 && <Specialities skills={divided} sheet={sheet} onEdit={onEdit} />}
    </div>
  );
}

function Score({
  field,
  value,
  onEdit,
}: {
  field: ScoreField;
  value: string;
  onEdit: OnEdit;
}): JSX.Element {
  const id = useId();
  const { name, steps, is_dice } = field;
  const draft = useDraft(value, (text) => onEdit({ kind: "score", name, value: text }));
  const set = (text: string | undefined): void => draft.set(text ?? "");

  // A score that is on no step is still shown as it is.
  const isListed = draft.text === "" || steps.some((step) => step.value === draft.text);
  const options = isListed
    ? steps
    : [...steps, { value: draft.text, label: shownScore(draft.text) }];
  const stepper = (by: number, sign: string, label: string): JSX.Element => (
    <button
      type="button"
      aria-label={label}
      disabled={!Number.isSafeInteger(Number(draft.text))}
      onClick={() => set(String(Number(draft.text) + by))}
    >
      {sign}
    </button>
  );

  return (
    <div class="score">
      <label for={id}>{name}</label>
      {steps.length > 0 ? (
        <Select id={id} options={options} none="–" value={draft.text} onChange={set} />
      ) : (
        <div class="stepper">
          {!is_dice && stepper(-1, "−", `Lower ${name}`)}
          <input
            id={id}
            class={is_dice ? "is-dice" : ""}
            autocapitalize="off"
            placeholder={is_dice ? "no dice" : "–"}
            {...draft.box}
          />
          {!is_dice && stepper(1, "+", `Raise ${name}`)}
        </div>
      )}
      {draft.trouble && (
        <small class="trouble" role="alert">
          {draft.trouble}
        </small>
      )}
    </div>
  );
}

function Specialities({
  skills,
  sheet,
  onEdit,
}: {
  skills: ScoreField[];
  sheet: HeldSheet;
  onEdit: OnEdit;
}): JSX.Element {
  const listed = skills.flatMap(({ specialities }) => specialities);
  const lacked = listed.filter(({ value }) => sheet.scores.every(({ key }) => key !== value));
  const example = listed[0]?.label ?? `${skills[0]?.name} (…)`;

  const add = async (name: string): ReturnType<OnEdit> => {
    const startsWith = (text: string): boolean => name.toLowerCase().startsWith(text.toLowerCase());
    const had = sheet.scores.find((score) => score.name.toLowerCase() === name.toLowerCase());
    if (had) {
      return `${had.name} is already on the sheet.`;
    }
    const skill = skills.find((skill) => startsWith(skill.name));
    if (!skill || !name.includes("(")) {
      return `Write the skill and then its speciality, as in ${example}.`;
    }
    const lowest = skill.steps[0]?.value ?? (skill.is_dice ? "d4" : "1");
    return onEdit({ kind: "score", name, value: lowest });
  };

  return (
    <Adder
      label="A speciality"
      placeholder={example}
      suggestions={lacked.map(({ label }) => label)}
      onAdd={add}
    />
  );
}
