// The mistakes that the package finds itself, in the form that the engine gives its own.

import { RulesmithError } from "./error.js";
import type { Diagnostic } from "./results.js";

export function diagnostic(code: string, message: string, help: string): Diagnostic {
  const nowhere = { file: null, line: null, column: null };
  return { severity: "error", code, message, help, ...nowhere, related: [] };
}

/** A mistake in a call has the code of one in a command. */
export function wrongCall(message: string, help: string, code = "command-line"): RulesmithError {
  return new RulesmithError([diagnostic(code, message, help)]);
}
