// The package's entry. No rule logic is here: every answer comes from the engine.

import { checkOptions, questionOf, seedOf, sourcesOf, text } from "./arguments.js";
import { loaded, query, request } from "./engine.js";
import type { Checked, Shipped } from "./results.js";
import { roll, start } from "./rolling.js";
import type { Files, Rules } from "./types.js";

export { RulesmithError } from "./error.js";
export type * from "./results.js";
export type * from "./types.js";

const FOR_ANY_QUESTION = ["inputs", "character", "against"] as const;
const FOR_ANY_ROLL = [...FOR_ANY_QUESTION, "seed", "decisions"] as const;

/**
 * Loads and stacks sets. Each is a shipped set's name, or a file or a folder among `files`. Nothing
 * is read from a disk or a network. With no sets, it rolls plain dice.
 */
export async function load(
  sets: string | readonly string[] = [],
  files: Files = {},
): Promise<Rules> {
  const rules = await loaded(sourcesOf(sets, files));
  return {
    list() {
      return query(rules, { list: {} });
    },

    async show(name) {
      return query(rules, { show: { name: text(name, "The name", '`"climb"`') } });
    },

    async roll(rule, options = {}) {
      checkOptions(options, [...FOR_ANY_ROLL, "dice", "onThrow", "onDecision"]);
      return roll(rules, rule, options);
    },

    async start(rule, options = {}) {
      checkOptions(options, FOR_ANY_ROLL);
      const seed = options.seed === undefined ? undefined : seedOf(options.seed);
      return start(rules, questionOf(rule, options), seed);
    },

    async odds(rule, options = {}) {
      checkOptions(options, [...FOR_ANY_QUESTION, "of"]);
      const of = [options.of ?? []].flat().map((value) => text(value, "`of`", '`"margin"`'));
      return query(rules, {
        ask: { question: questionOf(rule, options), action: { odds: { of } } },
      });
    },
  };
}

/** Every mistake and warning in the sets that `load` would take. They are its result, not an error. */
export async function check(sets: string | readonly string[], files: Files = {}): Promise<Checked> {
  return request({ check: sourcesOf(sets, files) });
}

/** The rule sets that come with the package. */
export function shipped(): Promise<Shipped> {
  return request({ shipped: {} });
}
