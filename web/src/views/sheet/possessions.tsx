// The talents and things that a character has.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { HeldSheet, Possession } from "../../engine/protocol";
import { IconButton } from "../parts/icon";
import { Adder } from "./adder";
import type { OnEdit } from "./edit";

interface PossessionsProps {
  offered: Possession[];
  sheet: HeldSheet;
  onEdit: OnEdit;
}

export function Possessions({ offered, sheet, onEdit }: PossessionsProps): JSX.Element {
  const others = sheet.has.filter(({ value }) => offered.every(({ key }) => key !== value));
  return (
    <div class="scores">
      {offered.map((possession) => (
        <Tick
          key={possession.key}
          possession={possession}
          isHad={sheet.has.some(({ value }) => value === possession.key)}
          onEdit={onEdit}
        />
      ))}
      {others.map(({ value, label }) => (
        <div key={value} class="score">
          <span>
            {label}
            <small>Changes no roll in this book</small>
          </span>
          <IconButton
            icon="trash"
            label={`Remove ${label}`}
            onClick={() => onEdit({ kind: "lose", name: label })}
          />
        </div>
      ))}
      <Adder label="Something else" onAdd={(name) => onEdit({ kind: "gain", name })} />
    </div>
  );
}

function Tick({
  possession: { name, summary },
  isHad,
  onEdit,
}: {
  possession: Possession;
  isHad: boolean;
  onEdit: OnEdit;
}): JSX.Element {
  // The engine's answer lags behind the hand.
  const [wanted, setWanted] = useState<boolean>();
  const isOn = wanted ?? isHad;
  const turn = async (on: boolean): Promise<void> => {
    setWanted(on);
    await onEdit({ kind: on ? "gain" : "lose", name });
    setWanted(undefined);
  };

  return (
    <label class="score">
      <span>
        {name}
        {summary && <small>{summary}</small>}
      </span>
      <input
        type="checkbox"
        role="switch"
        aria-checked={isOn}
        checked={isOn}
        onChange={(event) => turn(event.currentTarget.checked)}
      />
    </label>
  );
}
