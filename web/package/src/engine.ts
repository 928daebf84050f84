// Starts the WebAssembly and passes it requests. `src/workbench/package` is the other side.

import { importsOf, Wasm } from "../../src/engine/wasm.js";
import { RulesmithError } from "./error.js";
import { diagnostic } from "./mistake.js";
import type { Diagnostic } from "./results.js";

/** Sets, named as on the command line, and the files that they can be among. */
export interface Sources {
  sets: string[];
  files: { path: string; text: string }[];
}

/** The engine keeps only the rules that were used last, so their sources stay here. */
export interface Loaded {
  id: number;
  sources: Sources;
}

/** Null says that the rules have to be loaded again. */
type Reply<Answer> = { answer: Answer } | { diagnostics: [Diagnostic, ...Diagnostic[]] } | null;

let compiled: Promise<WebAssembly.Module> | undefined;
let running: Wasm | undefined;
let starting: Promise<void> | undefined;
let lastId = 0;

export function request<Answer>(body: object): Promise<Answer> {
  return withEngine((wasm) => answerOf(wasm.exchange("package", body) as Reply<Answer>));
}

export async function loaded(sources: Sources): Promise<Loaded> {
  const load = { id: ++lastId, sources };
  await request({ load });
  return load;
}

export function query<Answer>(load: Loaded, query: object): Promise<Answer> {
  return withEngine((wasm) => {
    const ask = () => wasm.exchange("package", { query: { id: load.id, query } }) as Reply<Answer>;
    const reply = ask();
    if (reply !== null) {
      return answerOf(reply);
    }

    answerOf(wasm.exchange("package", { load }) as Reply<null>);
    return answerOf(ask());
  });
}

function answerOf<Answer>(reply: Reply<Answer>): Answer {
  if (reply === null) {
    throw new Error("it lost the rules that it had loaded");
  }
  if ("diagnostics" in reply) {
    throw new RulesmithError(reply.diagnostics);
  }
  return reply.answer;
}

/** An engine that has died is dropped before any other call can reach it. */
async function withEngine<Answer>(work: (wasm: Wasm) => Answer): Promise<Answer> {
  while (!running) {
    starting ??= start().finally(() => {
      starting = undefined;
    });
    await starting;
  }

  try {
    return work(running);
  } catch (cause) {
    if (cause instanceof RulesmithError) {
      throw cause;
    }
    running = undefined;
    const message = `The engine stopped, probably for want of memory or stack (${cause}).`;
    const help = "Ask for less at once. Loaded rules and rolls in progress still work.";
    throw new RulesmithError([diagnostic("limit", message, help)], { cause });
  }
}

async function start(): Promise<void> {
  try {
    compiled ??= compile();
    const module = await compiled;
    running = new Wasm(await WebAssembly.instantiate(module, importsOf(module)));
  } catch (cause) {
    compiled = undefined;
    const message = `The engine could not start (${cause}).`;
    const help =
      "Serve `wasm-bytes.js` beside `index.js`. A Content-Security-Policy must allow `'wasm-unsafe-eval'`.";
    throw new RulesmithError([diagnostic("unreadable", message, help)], { cause });
  }
}

/** The bytes are in a module, since that is the one kind of file that every host and bundler finds. */
async function compile(): Promise<WebAssembly.Module> {
  const binary = atob((await import("./wasm-bytes.js")).PACKED);
  const packed = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) {
    packed[at] = binary.charCodeAt(at);
  }

  const bytes = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(bytes).arrayBuffer());
}
