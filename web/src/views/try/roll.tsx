// One roll with its working. It keeps its dice, so it follows the rule as that is edited.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Engine } from "../../engine/client";
import { editorEngine, workEngine } from "../../engine/engines";
import type { Question, Rolled, RollRequest, WorkingLine } from "../../engine/protocol";
import { useAnswer } from "../../engine/use-answer";
import { applyEdits } from "../../state/files";
import { handout } from "../../state/handout";
import { tell } from "../../state/notices";
import { ruleFiles } from "../../state/projects";
import { NameDialog } from "../parts/dialog";
import { Icon } from "../parts/icon";
import { PlaceLink, Problems } from "../parts/problem";
import { Working } from "../parts/working";
import { OfferView, type Played, UNPLAYED } from "./offer";

const MOST_DICE_SHOWN = 40;

export function RollView({
  question,
  rollsDice,
  engine = workEngine,
}: {
  question: Question;
  rollsDice: boolean;
  engine?: Engine;
}): JSX.Element {
  const [thrown, setThrown] = useState<Pick<RollRequest, "dice" | "seed">>();
  const [typed, setTyped] = useState("");
  const [played, setPlayed] = useState(UNPLAYED);
  const dice = rollsDice ? thrown : { dice: null, seed: 0 };
  const request = dice && { question, ...dice, ...played };
  const roll = useAnswer(engine, "roll", request);

  // Answers belong to one roll of one question.
  useEffect(() => setPlayed(UNPLAYED), [JSON.stringify(question)]);

  // On a small screen, the result would come up out of sight.
  const box = useRef<HTMLDivElement>(null);
  const isJustThrown = useRef(false);
  useEffect(() => {
    if (isJustThrown.current && roll.status === "done") {
      isJustThrown.current = false;
      box.current?.scrollIntoView({ block: "nearest" });
    }
  });

  const throwDice = (): void => {
    isJustThrown.current = true;
    setTyped("");
    setPlayed(UNPLAYED);
    setThrown({ dice: null, seed: crypto.getRandomValues(new Uint32Array(1))[0] ?? 0 });
  };
  const type = (dice: string): void => {
    setTyped(dice);
    // An answer may call for more dice, so adding to the list keeps it.
    if (!dice.startsWith(typed)) {
      setPlayed(UNPLAYED);
    }
    setThrown(dice.trim() ? { dice: dice.replace(/[\s,]+$/, ""), seed: 0 } : undefined);
  };

  return (
    <div class="stack roll" ref={box}>
      {rollsDice && (
        <div class="row unbroken">
          <button type="button" class="primary" onClick={throwDice}>
            <Icon name="dice" />
            Roll
          </button>
          <input
            class="grow"
            aria-label="Dice from the table"
            placeholder="or type every die: 3, 5, …"
            autocomplete="off"
            value={typed}
            onInput={(event) => type(event.currentTarget.value)}
          />
        </div>
      )}
      <Working work={roll} doing="Rolling" />
      <div aria-live="polite">
        <Problems problems={roll.problems} />
        {request && roll.answer && roll.problems.length === 0 && (
          <Result rolled={roll.answer} request={request} onPlay={setPlayed} />
        )}
      </div>
    </div>
  );
}

interface ResultProps {
  rolled: Rolled;
  request: RollRequest;
  onPlay(played: Played): void;
}

function Result({ rolled, request, onPlay }: ResultProps): JSX.Element {
  const [isKeeping, setKeeping] = useState(false);
  return (
    <div class="result">
      <div class="row spread">
        <strong class="verdict-word">{rolled.offer ? "Your choice" : rolled.result}</strong>
        <span class="faces" key={request.seed}>
          {[...rolled.dice.slice(0, MOST_DICE_SHOWN).entries()].map(([at, face]) => (
            <span key={at} class="face">
              {face}
            </span>
          ))}
          {rolled.dice.length > MOST_DICE_SHOWN && "…"}
        </span>
      </div>
      {rolled.remarks.map((remark) => (
        <p key={remark} class="summary">
          {remark}
        </p>
      ))}
      <table class="workings" aria-label="The working">
        <tbody>
          {[...rolled.working.entries()].map(([at, line]) => (
            <Line key={at} line={line} isRepeat={rolled.working[at - 1]?.name === line.name} />
          ))}
        </tbody>
      </table>
      {rolled.offer ? (
        <OfferView offer={rolled.offer} onPlay={onPlay} />
      ) : (
        <div class="row">
          {!handout.value && (
            <button type="button" class="small" onClick={() => setKeeping(true)}>
              <Icon name="check" />
              Keep as an example
            </button>
          )}
          {(request.answers.length > 0 || request.plays_on) && (
            <button type="button" class="small" onClick={() => onPlay(UNPLAYED)}>
              <Icon name="undo" />
              Choose again
            </button>
          )}
        </div>
      )}
      {isKeeping && (
        <NameDialog
          title="Keep this roll as an example"
          label="Give it a name. It is checked again whenever your rules change."
          action="Keep it"
          initial={`A roll for ${rolled.result || "the record"}`}
          onSubmit={(title) => keep(request, title)}
          onClose={() => setKeeping(false)}
        />
      )}
    </div>
  );
}

function Line({ line, isRepeat }: { line: WorkingLine; isRepeat: boolean }): JSX.Element {
  // In a book the layer's name is no link, so it is not worth saying twice.
  const layer = handout.value && line.text.includes(line.layer ?? "") ? null : line.layer;
  return (
    <tr>
      <th scope="row" style={{ paddingLeft: `${Math.min(line.depth, 4) * 10}px` }}>
        <span class={isRepeat ? "unseen" : ""}>{line.name}</span>
      </th>
      <td>
        {line.text} {layer && line.place && <PlaceLink place={line.place}>{layer}</PlaceLink>}
      </td>
    </tr>
  );
}

async function keep(roll: RollRequest, title: string): Promise<string | undefined> {
  const before = ruleFiles.value;
  const reply = await editorEngine.ask("keep_roll", { roll, title });
  if ("problems" in reply) {
    return reply.problems[0]?.message;
  }
  if (ruleFiles.value !== before) {
    return "The files changed meanwhile. Try again.";
  }
  applyEdits([reply.answer]);
  tell({ text: `Kept “${title}” in ${reply.answer.place.path}.` });
  return undefined;
}
