// Passes bytes to the WebAssembly module and back. `web/engine/lib.rs` is the other side.

import type { Calls, Problem } from "./protocol";

export type CallName = keyof Calls;
export type Request<Name extends CallName> = Calls[Name]["request"];
export type Answer<Name extends CallName> = Calls[Name]["answer"];
export type Reply<Name extends CallName> = { answer: Answer<Name> } | { problems: Problem[] };

interface Exports {
  memory: WebAssembly.Memory;
  make_room(length: number): number;
  call(nameLength: number, requestLength: number): number;
  bytes(): number;
}

export class Wasm {
  private readonly exports: Exports;

  constructor(instance: WebAssembly.Instance) {
    this.exports = instance.exports as unknown as Exports;
  }

  /** It throws if the engine dies, and must then not be called again. */
  call<Name extends CallName>(
    name: Name,
    request: Request<Name>,
    attachment: Uint8Array = new Uint8Array(),
  ): Reply<Name> {
    return this.exchange(name, request, attachment) as Reply<Name>;
  }

  /** The same, for a call that is no part of the page's protocol. */
  exchange(name: string, request: unknown, attachment: Uint8Array = new Uint8Array()): unknown {
    const nameBytes = new TextEncoder().encode(name);
    const requestBytes = new TextEncoder().encode(JSON.stringify(request, wellFormed));

    let at = this.exports.make_room(nameBytes.length + requestBytes.length + attachment.length);
    for (const part of [nameBytes, requestBytes, attachment]) {
      new Uint8Array(this.exports.memory.buffer).set(part, at);
      at += part.length;
    }

    const length = this.exports.call(nameBytes.length, requestBytes.length);
    const reply = new Uint8Array(this.exports.memory.buffer, this.exports.bytes(), length);
    return JSON.parse(new TextDecoder().decode(reply));
  }
}

/** Half of an emoji can be typed or pasted, and is not text to Rust. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value;
}

/** The zip library asks for JavaScript helpers, which only writing an encrypted archive would call. */
export function importsOf(module: WebAssembly.Module): WebAssembly.Imports {
  const imports: WebAssembly.Imports = {};
  for (const { module: group, name } of WebAssembly.Module.imports(module)) {
    imports[group] = {
      ...imports[group],
      [name]: () => {
        throw new Error(`The engine called ${name}, which it is not given.`);
      },
    };
  }
  return imports;
}
