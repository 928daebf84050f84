// A rule's characters and inputs, as lists, switches and sliders.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Control, Form, Widget } from "../../engine/protocol";
import { setInput, trying, tryWith } from "../../state/question";
import { Select } from "../parts/controls";
import { IconButton } from "../parts/icon";
import { counted } from "../parts/words";

export function Inputs({ form, isFresh }: { form: Form; isFresh: boolean }): JSX.Element {
  const tucked = form.controls.filter(({ is_optional }) => is_optional);
  const used = tucked.filter(({ is_chosen }) => is_chosen).length;
  return (
    <div class="inputs">
      {form.characters.length > 0 && <Characters form={form} />}
      {form.controls
        .filter(({ is_optional }) => !is_optional)
        .map((control) => (
          <Input key={control.name} control={control} isFresh={isFresh} />
        ))}
      {tucked.length > 0 && (
        <details>
          <summary>
            {counted(tucked.length, "talent or trait", "talents and traits")}
            {used > 0 && ` (${used} set)`}
          </summary>
          {tucked.map((control) => (
            <Input key={control.name} control={control} isFresh={isFresh} />
          ))}
        </details>
      )}
      {form.stand_ins.map((note) => (
        <p key={note} class="caution">
          {note}
        </p>
      ))}
    </div>
  );
}

function Characters({ form }: { form: Form }): JSX.Element {
  // A number set by hand would hide the character's own.
  const choose = (whose: "character" | "rival", name?: string): void => {
    const inputs = { ...trying.value.inputs };
    for (const control of form.controls.filter(({ widget }) => widget.kind !== "list")) {
      delete inputs[control.name];
    }
    tryWith({ [whose]: name, inputs });
  };
  return (
    <>
      <div class="input">
        <label for="character">Character</label>
        <Select
          id="character"
          options={form.characters}
          none="Anyone"
          value={trying.value.character}
          onChange={(name) => choose("character", name)}
        />
      </div>
      {form.reads_rival && (
        <div class="input">
          <label for="rival">Against</label>
          <Select
            id="rival"
            options={form.characters}
            none="Anyone"
            value={trying.value.rival}
            onChange={(name) => choose("rival", name)}
          />
        </div>
      )}
    </>
  );
}

function canShow(widget: Widget, value: string): boolean {
  switch (widget.kind) {
    case "switch":
      return value === "yes" || value === "no";
    case "list":
      return widget.options.some((option) => option.value === value);
    case "slider":
      return Number(value) >= widget.min && Number(value) <= widget.max;
    case "dice":
      return true;
  }
}

function Input({ control, isFresh }: { control: Control; isFresh: boolean }): JSX.Element {
  const { name, label, note, widget, is_chosen } = control;
  const id = `input-${name}`;
  const set = (value: string | undefined): void => setInput(name, value);

  // The engine's answer lags behind the hand, so until it comes, what was set is taken on trust.
  const wanted = trying.value.inputs[name];
  const isTaken = wanted !== undefined && (is_chosen || (!isFresh && canShow(widget, wanted)));
  const value = isTaken ? wanted : control.value;

  return (
    <div class="input">
      <label for={id}>
        {label}
        {note && <small>{note}</small>}
      </label>
      {widget.kind === "switch" && (
        <input
          id={id}
          type="checkbox"
          role="switch"
          aria-checked={value === "yes"}
          checked={value === "yes"}
          onChange={(event) => set(event.currentTarget.checked ? "yes" : "no")}
        />
      )}
      {widget.kind === "list" && (
        <Select
          id={id}
          options={widget.options}
          none={widget.options.some((option) => option.value === value) ? undefined : value}
          value={value}
          onChange={set}
        />
      )}
      {widget.kind === "slider" && (
        <div class="slider">
          <input
            type="range"
            aria-label={`${label} slider`}
            min={Math.floor(widget.min)}
            max={Math.ceil(widget.max)}
            value={value}
            onInput={(event) => set(event.currentTarget.value)}
          />
          <TypedBox id={id} control={control} value={value} isFresh={isFresh} />
        </div>
      )}
      {widget.kind === "dice" && (
        <div class="typed-dice">
          <TypedBox id={id} control={control} value={value} isFresh={isFresh} />
        </div>
      )}
      {is_chosen && (
        <IconButton icon="undo" label={`Reset ${label}`} onClick={() => set(undefined)} />
      )}
    </div>
  );
}

interface TypedBoxProps {
  id: string;
  control: Control;
  value: string;
  isFresh: boolean;
}

function TypedBox({ id, control, value, isFresh }: TypedBoxProps): JSX.Element {
  // While it is being typed, the box may hold what the rule does not take.
  const [typed, setTyped] = useState<string>();
  const isRefused = isFresh && typed !== undefined && /\d/.test(typed) && !control.is_chosen;
  const type = (text: string): void => {
    setTyped(text);
    setInput(control.name, text);
  };

  return (
    <>
      <input
        id={id}
        inputMode="text"
        autocomplete="off"
        value={typed ?? value}
        title={control.takes}
        aria-invalid={isRefused}
        onInput={(event) => type(event.currentTarget.value)}
        onBlur={() => setTyped(undefined)}
      />
      {isRefused && (
        <small class="trouble">
          It is {control.takes}, so {control.value} is used.
        </small>
      )}
    </>
  );
}
