// The short form that writes a talent, which raises or lowers one number of one rule.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { editorEngine } from "../../engine/engines";
import { useAnswer } from "../../engine/use-answer";
import { Select } from "../parts/controls";
import { FormDialog } from "../parts/dialog";
import { append } from "./append";

export function TalentDialog({ path, onClose }: { path: string; onClose(): void }): JSX.Element {
  const [typed, setTyped] = useState({ name: "", description: "", amount: "1" });
  const [pickedRule, pickRule] = useState<string>();
  const [pickedValue, pickValue] = useState<string>();

  const all = useAnswer(editorEngine, "rules", [path]).answer ?? [];
  const rules = [
    ...all.filter(({ kind }) => kind === "skill"),
    ...all.filter(({ kind }) => kind === "mechanic"),
  ];
  const rule = pickedRule ?? rules[0]?.name;
  const target = rule === undefined ? undefined : { path, rule };
  const values = useAnswer(editorEngine, "talent_form", target).answer ?? [];
  const value = (values.find((other) => other.value === pickedValue) ?? values[0])?.value ?? "";

  const write = (): Promise<string | undefined> | string => {
    if (!target) {
      return "A talent changes a skill. Add a skill first.";
    }
    const asked = editorEngine.ask("add_talent", { ...typed, target, value });
    return append(
      path,
      asked,
      `Wrote ${typed.name.trim()}. To see what it is worth, pick a skill that it changes in Try, and open Balance.`,
    );
  };
  const box = (part: keyof typeof typed, label: string, placeholder: string): JSX.Element => (
    <label class="field">
      {label}
      <input
        value={typed[part]}
        placeholder={placeholder}
        onInput={(event) => setTyped({ ...typed, [part]: event.currentTarget.value })}
      />
    </label>
  );

  return (
    <FormDialog title="Add a talent" action="Write it" onClose={onClose} onSubmit={write}>
      {box("name", "Name", "Sea Legs")}
      {box("description", "What does it do?", "You keep your feet on any deck.")}
      <div class="field">
        <label for="talent-rule">Which roll does it change?</label>
        <Select
          id="talent-rule"
          options={rules.map(({ name, title, kind }) => ({
            value: name,
            label: kind === "skill" ? title : `${title}, and all that use it`,
          }))}
          value={rule}
          onChange={pickRule}
        />
      </div>
      <div class="pair">
        <div class="field">
          <label for="talent-value">Which number?</label>
          <Select id="talent-value" options={values} value={value} onChange={pickValue} />
        </div>
        {box("amount", "By how much?", "2, or -1")}
      </div>
    </FormDialog>
  );
}
