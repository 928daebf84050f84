// Inside the panel: who is playing, and then a list of rolls, one roll or their sheet.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Roster, RuleItem } from "../engine/protocol";
import { Select } from "../views/parts/controls";
import { Icon } from "../views/parts/icon";
import { Backup, StorageTrouble } from "./backup";
import { Editing } from "./editing";
import type { Game } from "./game";
import { newKey, Party } from "./party";
import { Rolling } from "./rolling";
import { RuleList } from "./rule-list";
import { forgetInputs, screen, show, wantedCharacter } from "./screen";

interface TableProps {
  game: Game;
  rules: RuleItem[];
  roster: Roster;
}

export function Table({ game, rules, roster }: TableProps): JSX.Element {
  const [party] = useState(() => new Party(game, roster.characters));
  const sheet = party.chosen.value;
  const shown = screen.value;
  const isEditing = shown.kind === "sheet" && sheet !== undefined;
  const isList = shown.kind !== "rule" && !isEditing;
  const { characters, attributes, skills, possessions } = roster;
  const hasSheets = [characters, attributes, skills, possessions].some(({ length }) => length > 0);

  useEffect(() => {
    if (wantedCharacter.value !== undefined) {
      party.choose(wantedCharacter.value);
      wantedCharacter.value = undefined;
    }
  }, [wantedCharacter.value]);

  // The button that led here has gone, and would take the keyboard's place with it.
  const body = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    body.current?.scrollTo(0, 0);
    body.current?.focus();
  }, [shown]);

  return (
    <>
      {hasSheets && <Who party={party} isEditing={isEditing} />}
      <div class="stack body" ref={body} tabindex={-1}>
        <StorageTrouble party={party} />
        {shown.kind === "rule" && (
          <Rolling
            key={`${shown.rule} ${sheet?.key}`}
            party={party}
            roster={roster}
            rule={shown.rule}
          />
        )}
        {isEditing && <Editing key={sheet.key} party={party} roster={roster} sheet={sheet} />}
        {isList && <RuleList rules={rules} roster={roster} sheet={sheet} />}
        {isList && hasSheets && <Backup party={party} />}
      </div>
      <Foot party={party} isList={isList} isRolling={shown.kind === "rule"} />
    </>
  );
}

function Who({ party, isEditing }: { party: Party; isEditing: boolean }): JSX.Element {
  const sheet = party.chosen.value;
  const options = party.sheets.value.map(({ key, name }) => ({
    value: key,
    label: party.printed(key) && party.keptAs(key) ? `${name} (edited)` : name,
  }));

  const choose = (key: string | undefined): void => {
    forgetInputs();
    party.choose(key);
  };
  const make = (): void => {
    const blank = { key: newKey(), name: "New character", scores: [], has: [] };
    party.add({ sheet: blank }, "making a character");
    show({ kind: "sheet" });
  };

  return (
    <div class="row unbroken who">
      <Select
        label="Character"
        options={options}
        none="No character"
        value={sheet?.key}
        onChange={choose}
      />
      {sheet && !isEditing && (
        <button type="button" onClick={() => show({ kind: "sheet" })}>
          <Icon name="write" />
          Edit
        </button>
      )}
      <button type="button" aria-label="New character" onClick={make}>
        <Icon name="plus" />
        New
      </button>
    </div>
  );
}

interface FootProps {
  party: Party;
  isList: boolean;
  isRolling: boolean;
}

function Foot({ party, isList, isRolling }: FootProps): JSX.Element {
  const step = isRolling ? undefined : party.steps.value.at(-1);
  return (
    <div class="row unbroken spread foot">
      {!isList && (
        <button type="button" class="back" onClick={() => show({ kind: "list" })}>
          <Icon name="down" />
          All rolls
        </button>
      )}
      {step && (
        <button type="button" class="bare undo" onClick={() => party.undo()}>
          <Icon name="undo" />
          <span>Undo {step.title}</span>
        </button>
      )}
    </div>
  );
}
