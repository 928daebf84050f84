// Rolls: in one go, stage by stage, or through a caller's callbacks.

import { listed, type Question, questionOf, seedOf, throwOf, written } from "./arguments.js";
import { type Loaded, query } from "./engine.js";
import { wrongCall } from "./mistake.js";
import type { Decision, NextDie, Roll } from "./results.js";
import type { RollOptions, Stage } from "./types.js";

/** A `script` is the engine's record of the answers so far. */
type Reached =
  | { kind: "throw"; dice: NextDie[]; script: object }
  | { kind: "decide"; decision: Decision; script: object }
  | { kind: "done"; roll: Roll };

export async function roll(rules: Loaded, rule: string, options: RollOptions): Promise<Roll> {
  const question = questionOf(rule, options);
  const { dice, onThrow, onDecision } = options;
  checkSourceOfDice(options);

  if (dice !== undefined) {
    const action = { replay: { dice: listed(dice, "One of the `dice`") } };
    return query(rules, { ask: { question, action } });
  }
  if (onThrow) {
    return finished(await start(rules, question, undefined), options);
  }

  const seed = seedOf(options.seed ?? randomSeed());
  if (onDecision) {
    return finished(await start(rules, question, seed), options);
  }
  return withWholeSeed(await query(rules, { ask: { question, action: { roll: { seed } } } }), seed);
}

export function start(rules: Loaded, question: Question, seed: string | undefined): Promise<Stage> {
  function take<Answer>(step: string | object, script?: object): Promise<Answer> {
    return query(rules, { ask: { question, action: { resume: { seed, script, step } } } });
  }

  async function next(step: string | object, script?: object): Promise<Stage> {
    const reached = await take<Reached>(step, script);
    if (reached.kind === "done") {
      return { kind: "done", roll: withWholeSeed(reached.roll, seed) };
    }
    if (reached.kind === "throw") {
      return {
        kind: "throw",
        dice: reached.dice,
        throw: async (faces) => next(throwOf(faces), reached.script),
      };
    }

    const { decision } = reached;
    const what = `The answer to \`${decision.name}\``;
    return {
      kind: "decide",
      decision: { ...decision, so_far: withWholeSeed(decision.so_far, seed) },
      decide: async (answer) =>
        next({ decide: written(answer, what, "wrong-answer") }, reached.script),
      decideBest: () => next("decide_best", reached.script),
      advice: () => take("advice", reached.script),
    };
  }

  return next("start");
}

async function finished(first: Stage, { onThrow, onDecision }: RollOptions): Promise<Roll> {
  let stage = first;
  while (stage.kind !== "done") {
    if (stage.kind === "throw") {
      stage = await stage.throw(onThrow ? await onThrow(stage.dice) : []);
    } else {
      const answer = onDecision ? await onDecision(stage.decision, stage.advice) : null;
      stage = await (answer === null ? stage.decideBest() : stage.decide(answer));
    }
  }
  return stage.roll;
}

function checkSourceOfDice(options: RollOptions): void {
  const sources = (["seed", "dice", "onThrow"] as const).filter(
    (name) => options[name] !== undefined,
  );
  if (sources.length > 1) {
    throw wrongCall(
      `The dice cannot come from both \`${sources[0]}\` and \`${sources[1]}\`.`,
      "Leave one out.",
    );
  }
  if (options.dice !== undefined && options.onDecision) {
    throw wrongCall(
      "`dice` lists a roll that is over, so `onDecision` cannot be asked.",
      "Give the answers in `decisions`, or the dice through `onThrow`.",
    );
  }
}

/** Short enough to type again, as the program's own are. */
function randomSeed(): number {
  return new DataView(crypto.getRandomValues(new Uint8Array(4)).buffer).getUint32(0);
}

/** Parsing the JSON has rounded a seed of more than 53 bits. */
function withWholeSeed(roll: Roll, seed: string | undefined): Roll {
  if (seed === undefined || roll.seed === undefined || Number.isSafeInteger(roll.seed)) {
    return roll;
  }
  return { ...roll, seed: BigInt(seed).toString() };
}
