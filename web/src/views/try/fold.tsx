// A part of the Try panel that asks the engine nothing until it is unfolded.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

export function Fold({
  title,
  children,
}: {
  title: string;
  children: ComponentChildren;
}): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {isOpen && <div class="stack">{children}</div>}
    </details>
  );
}

export function Notes({ notes = [] }: { notes?: string[] }): JSX.Element {
  return (
    <>
      {notes.map((note) => (
        <p key={note} class="quiet">
          {note}
        </p>
      ))}
    </>
  );
}
