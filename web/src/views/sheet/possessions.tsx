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
  const others = sheet.has.filter((held) => offered.every(({ key }) => key !== held.key));
  return (
    <div class="scores">
      {offered.map((possession) => (
        <Tick
          key={possession.key}
          possession={possession}
          isHad={sheet.has.some(({ key }) => key === possession.key)}
          onEdit={onEdit}
        />
      ))}
      {others.map(({ key, name }) => (
        <div key={key} class="score">
          <span>
            {name}
            <small>Changes no roll in this book</small>
          </span>
          <IconButton
            icon="trash"
            label={`Remove ${name}`}
            onClick={() => onEdit({ kind: "lose", name })}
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
