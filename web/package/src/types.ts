// What a program that uses the package can ask.

import type {
  Contents,
  Decided,
  Decision,
  Description,
  NextDie,
  Odds,
  Roll,
  Value,
} from "./results.js";

/** The text of rule files, by path. */
export type Files = Readonly<Record<string, string>>;

/** A whole number below 2 ** 64. One above 2 ** 53 has to be a bigint, or a string of digits. */
export type Seed = number | bigint | string;

/**
 * How the dice of a throw fell: the number of each face, from 1 to its `faces`, or else text that
 * lists them as they read on the table, such as `"-1, 0, 1, 1"` or `"club, joker"`.
 */
export type Faces = readonly number[] | string;

/** A stack of rule sets. It never changes, and has nothing to close. */
export interface Rules {
  /** All that the rules declare. */
  list(): Promise<Contents>;
  /** One rule with its text, inputs and tables, or one ladder, talent, career or character. */
  show(name: string): Promise<Description>;
  /** Rolls a rule, a table or dice such as `4d6kh3`. */
  roll(rule: string, options?: RollOptions): Promise<Roll>;
  /** Starts a roll that waits for each decision and, unless it has a seed, for its dice. */
  start(rule: string, options?: StartOptions): Promise<Stage>;
  /** Works out the exact chances, or fails with the code `limit` if that is too much work. */
  odds(rule: string, options?: OddsOptions): Promise<Odds>;
}

interface Cast {
  /** The character who acts. */
  character?: string | undefined;
  /** The character who opposes. */
  against?: string | undefined;
}

export interface OddsOptions extends Cast {
  /** A list, a range such as `"0..30"`, or `"all"` gives a row for each value. */
  inputs?: Readonly<Record<string, Value | readonly Value[] | undefined>> | undefined;
  /** A value or expression to give the distribution of, or two to give the chance of each pair. */
  of?: string | readonly [string, string] | undefined;
}

export interface StartOptions extends Cast {
  inputs?: Readonly<Record<string, Value | undefined>> | undefined;
  /** It gives the same dice on every platform and in every release. */
  seed?: Seed | undefined;
  /** Each answers the next offer of its name. */
  decisions?: readonly { name: string; answer: Value }[] | undefined;
}

/** The dice come from one of `seed`, `dice` and `onThrow`, or else from a random seed. */
export interface RollOptions extends StartOptions {
  /** All the dice and cards of the roll, in order, as they read on the table. */
  dice?: string | readonly (number | string)[] | undefined;
  /** Is called for each throw. */
  onThrow?: ((dice: NextDie[]) => Faces | PromiseLike<Faces>) | undefined;
  /** Is called for each decision that has no answer. Null leaves it to best play. */
  onDecision?:
    | ((
        decision: Decision,
        advice: () => Promise<Decided>,
      ) => Value | null | PromiseLike<Value | null>)
    | undefined;
}

/** Where a roll stands. An answer gives the next stage, and leaves this one as it was. */
export type Stage = ThrowStage | DecideStage | DoneStage;

export interface ThrowStage {
  readonly kind: "throw";
  /** They can all be thrown at once. There is at least one. */
  readonly dice: NextDie[];
  throw(faces: Faces): Promise<Stage>;
}

export interface DecideStage {
  readonly kind: "decide";
  readonly decision: Decision;
  decide(answer: Value): Promise<Stage>;
  /** Leaves it to best play. */
  decideBest(): Promise<Stage>;
  /** The best `answer`, and what each option is worth. It is as much work as odds are. */
  advice(): Promise<Decided>;
}

export interface DoneStage {
  readonly kind: "done";
  readonly roll: Roll;
}
