import type { Diagnostic } from "./results.js";

/** The mistakes that kept rules from loading, or a question from being answered. */
export class RulesmithError extends Error {
  override readonly name: "RulesmithError" = "RulesmithError";
  /** The code of the first, such as `unknown-name`. */
  readonly code: string;
  /** In reading order. */
  readonly diagnostics: [Diagnostic, ...Diagnostic[]];

  constructor(diagnostics: [Diagnostic, ...Diagnostic[]], options?: { cause?: unknown }) {
    super(diagnostics.map(told).join("\n"), options);
    this.code = diagnostics[0].code;
    this.diagnostics = diagnostics;
  }

  /** The JSON that a failed command prints. */
  toJSON(): { diagnostics: Diagnostic[] } {
    return { diagnostics: this.diagnostics };
  }
}

/** What the engine calls the words of a question, in place of a file's name. */
const QUESTION = "command line";

function told({ file, line, column, message, help }: Diagnostic): string {
  const place = file === null || file === QUESTION ? "" : `${file}:${line}:${column}: `;
  return help === null ? `${place}${message}` : `${place}${message} ${help}`;
}
