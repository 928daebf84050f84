// The short form that writes a skill.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { editorEngine } from "../../engine/engines";
import type { NewSkill, Situation } from "../../engine/protocol";
import { useAnswer } from "../../engine/use-answer";
import { asChoices, Select } from "../parts/controls";
import { FormDialog } from "../parts/dialog";
import { Icon } from "../parts/icon";
import { append } from "./append";

const HINTS = ["calm", "choppy", "stormy"];

export function SkillDialog({ path, onClose }: { path: string; onClose(): void }): JSX.Element {
  const form = useAnswer(editorEngine, "skill_form", path).answer;
  const [typed, setTyped] = useState<NewSkill>({
    path,
    name: "",
    description: "",
    mechanic: null,
    attribute: null,
    depends_on: "",
    situations: HINTS.map(() => ({ name: "", step: "" })),
  });
  const set = (changes: Partial<NewSkill>): void => setTyped({ ...typed, ...changes });

  const mechanic =
    form?.mechanics.find(({ title }) => title === typed.mechanic) ?? form?.mechanics[0];
  const steps = mechanic?.steps ?? [];
  const situations = typed.situations.map(({ name, step }, at) => ({
    name,
    step: steps.includes(step) ? step : (steps[at] ?? steps.at(-1) ?? ""),
  }));

  return (
    <FormDialog
      title="Add a skill"
      action="Write it"
      onClose={onClose}
      onSubmit={() => write({ ...typed, mechanic: mechanic?.title ?? null, situations })}
    >
      <label class="field">
        Name
        <input
          value={typed.name}
          placeholder="Swim"
          maxLength={100}
          onInput={(event) => set({ name: event.currentTarget.value })}
        />
      </label>
      <label class="field">
        What is it for?
        <input
          value={typed.description}
          placeholder="Cross open water."
          onInput={(event) => set({ description: event.currentTarget.value })}
        />
      </label>

      <div class="pair">
        {form && form.mechanics.length > 1 && (
          <div class="field">
            <label for="mechanic">How is it rolled?</label>
            <Select
              id="mechanic"
              options={asChoices(form.mechanics.map(({ title }) => title))}
              value={mechanic?.title}
              onChange={(title) => set({ mechanic: title })}
            />
          </div>
        )}
        {form && form.attributes.length > 0 && (
          <div class="field">
            <label for="attribute">Attribute</label>
            <Select
              id="attribute"
              options={asChoices(form.attributes)}
              none="None"
              value={typed.attribute ?? undefined}
              onChange={(name) => set({ attribute: name ?? null })}
            />
          </div>
        )}
      </div>

      {steps.length > 0 && (
        <fieldset class="stack situations">
          <legend>
            How hard is it? <span class="quiet">Leave this empty to choose at the table.</span>
          </legend>
          <label class="field">
            It depends on the
            <input
              value={typed.depends_on}
              placeholder="water"
              onInput={(event) => set({ depends_on: event.currentTarget.value })}
            />
          </label>
          <Situations
            situations={situations}
            steps={steps}
            onChange={(changed) => set({ situations: changed })}
          />
        </fieldset>
      )}
    </FormDialog>
  );
}

interface SituationsProps {
  situations: Situation[];
  steps: string[];
  onChange(situations: Situation[]): void;
}

function Situations({ situations, steps, onChange }: SituationsProps): JSX.Element {
  return (
    <>
      {[...situations.entries()].map(([at, { name, step }]) => (
        <div key={at} class="row unbroken">
          <input
            class="grow"
            aria-label={`Situation ${at + 1}`}
            value={name}
            placeholder={HINTS[at]}
            onInput={(event) =>
              onChange(situations.with(at, { name: event.currentTarget.value, step }))
            }
          />
          <span class="quiet">is</span>
          <Select
            label={`Difficulty of situation ${at + 1}`}
            options={asChoices(steps)}
            value={step}
            onChange={(picked) => onChange(situations.with(at, { name, step: picked ?? step }))}
          />
        </div>
      ))}
      <button
        type="button"
        class="link"
        onClick={() => onChange([...situations, { name: "", step: "" }])}
      >
        <Icon name="plus" /> Another situation
      </button>
    </>
  );
}

function write(skill: NewSkill): Promise<string | undefined> {
  return append(
    skill.path,
    editorEngine.ask("add_skill", skill),
    `Wrote ${skill.name.trim()}. See its odds in Try, then roll it and keep the roll as a test.`,
  );
}
