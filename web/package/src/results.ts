// The JSON that the `rulesmith` command prints with `--json`. Later releases only add to it.

/** A name is in lower case, with `_` between its words. */
export type Value = number | boolean | string;

/** Lines and columns count from 1. For the words of a question, `file` is `command line`. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

export interface Origin extends Place {
  /** The house rule or talent that set the line. */
  layer: string | null;
  replaced: Place[];
}

export interface Diagnostic {
  severity: "error" | "warning";
  /** The stable name of this kind of mistake, such as `unknown-name`. */
  code: string;
  message: string;
  help: string | null;
  file: string | null;
  line: number | null;
  column: number | null;
  related: (Place & { message: string })[];
  /** Text to write there instead. */
  fix?: string;
  /** The working of the roll that failed. */
  trace?: string[];
}

export interface Checked {
  diagnostics: Diagnostic[];
}

export interface Roll {
  rule: string;
  character?: string;
  /** Null for a rule that has none. A refusal is `refused`, with a `reason`. */
  outcome: string | null;
  reason?: string;
  values: Record<string, Value>;
  /** Every die and card, in the order thrown, as it reads on the table. */
  dice: (number | string)[];
  /** It is a string of digits if it is too large for a number. */
  seed?: number | string;
  decisions?: Decided[];
  says: string[];
  trace: TraceLine[];
}

export interface TraceLine extends Partial<Origin> {
  depth: number;
  label: string;
  text: string;
}

/** One offer of a decision, and how it was answered. */
export interface Decided {
  name: string;
  label?: string;
  answer: string;
  is_best_play: boolean;
  /** The most important first. */
  aims: { goal: string; kind: "chance" | "highest" | "lowest" }[];
  /** `worth` has the chance or average of each aim, and is empty if that is too much work. */
  options: { answer: string; worth: number[]; is_best: boolean }[];
  /** How many poorer options are not listed. */
  more_options: number;
}

/** A die to throw, or a card to draw. */
export interface NextDie {
  /** As rules write it: `d8`, `dF`, or the name of a declared `die` or `deck`. */
  name: string;
  /**
   * How many faces it has. They count from the lowest or, on a declared `die`, in written order.
   * A deck has one for each card that is left, from the lowest up.
   */
  faces: number;
  is_card: boolean;
}

/** A choice that a roll has stopped at. */
export interface Decision {
  name: string;
  label?: string;
  /** Every answer that can be given. There are at least two. */
  options: string[];
  /** The dice and the working that the player has seen. It has no outcome and no values yet. */
  so_far: Roll;
}

export interface Chance {
  /** From 0 to 1. */
  p: number;
  /** A fraction, such as `5/12`. */
  exact?: string;
}

export interface Odds {
  rule: string;
  character?: string;
  /** The value that the distributions follow, and the one that it is paired with. */
  of?: string;
  by?: string;
  /** One for each combination of the inputs. */
  rows: [Row, ...Row[]];
}

export interface Row {
  inputs: Record<string, Value>;
  /** Only the outcomes that come up. */
  outcomes: Record<string, Chance>;
  /** Why the rule refuses. */
  reason?: string;
  distribution?: (Chance & { value: Value; at_least: number; at_most: number })[];
  pairs?: (Chance & { value: Value; by: Value })[];
  mean?: number;
  deviation?: number;
  median?: number;
  /** What is left out, because open-ended dice could change it. */
  unsettled?: ("mean" | "deviation")[];
  best_play?: BestPlay[];
  /** The chance that open-ended dice leave over. */
  unresolved: number;
}

export interface BestPlay {
  rule: string;
  decision: string;
  aims: string[];
  columns: string[];
  rows: { situation: string[]; answer: string }[];
  is_whole: boolean;
}

export interface Shipped {
  sets: { name: string; title: string; extends: string[] }[];
}

export interface Contents {
  title: string;
  entries: Entry[];
}

export interface Entry extends Origin {
  /** The keyword that declares it, such as `mechanic`, `skill`, `table` or `character`. */
  kind: string;
  name: string;
  /** As the author spelt it. */
  title: string;
  summary: string;
}

export interface Description extends Entry {
  prose: string;
  sources: string[];
  uses: string[];
  attribute: string | null;
  specialities: string[];
  inputs: Input[];
  tables: Table[];
  lines: Line[];
  rulings: Line[];
  examples: string[];
}

export interface Input extends Place {
  name: string;
  type: {
    kind: "number" | "yes_no" | "choice" | "ladder" | "dice_to_roll" | "rolled_dice" | "deck";
    choices?: string[];
  };
  /** What it takes, in words. */
  takes: string;
  /** As the rule writes it. */
  default: string | null;
  label: string | null;
}

export interface Table {
  columns: [string, string] | null;
  heading: Line;
  rows: (Origin & { key: string; value: string; label: string | null })[];
}

export interface Line extends Origin {
  text: string;
}
