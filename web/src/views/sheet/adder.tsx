// A box that adds one named thing to a sheet.

import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";

interface AdderProps {
  label: string;
  placeholder?: string;
  suggestions?: string[];
  /** Gives what is wrong, or nothing if it is added. */
  onAdd(name: string): Promise<string | undefined>;
}

export function Adder({ label, placeholder, suggestions = [], onAdd }: AdderProps): JSX.Element {
  const id = useId();
  const [name, setName] = useState("");
  const [trouble, setTrouble] = useState<string>();

  const add = async (): Promise<void> => {
    const found = await onAdd(name.trim());
    setTrouble(found);
    if (found === undefined) {
      setName("");
    }
  };
  // Enter would otherwise send a form that holds the sheet.
  const addOnEnter = (event: KeyboardEvent): void => {
    if (event.key === "Enter") {
      event.preventDefault();
      void add();
    }
  };

  return (
    <div class="field adder">
      <label for={id}>{label}</label>
      <div class="row unbroken">
        <input
          id={id}
          class="grow"
          list={`${id}-list`}
          autocomplete="off"
          placeholder={placeholder}
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
          onKeyDown={addOnEnter}
        />
        <button type="button" aria-label={`Add ${label.toLowerCase()}`} onClick={add}>
          Add
        </button>
      </div>
      <datalist id={`${id}-list`}>
        {suggestions.map((suggestion) => (
          <option key={suggestion} value={suggestion} />
        ))}
      </datalist>
      {trouble && (
        <small class="trouble" role="alert">
          {trouble}
        </small>
      )}
    </div>
  );
}
