// A box whose every keystroke is sent, and which says what is wrong only once it is left.

import { useRef, useState } from "preact/hooks";

export interface Draft {
  text: string;
  trouble?: string;
  type(text: string): void;
  finish(): Promise<void>;
}

export function useDraft(
  value: string,
  send: (text: string) => Promise<string | undefined>,
): Draft {
  const [typed, setTyped] = useState<{ text: string; trouble?: string; over?: string }>();
  const lastSent = useRef<Promise<string | undefined>>(undefined);
  const latest = useRef(value);
  latest.current = value;

  // What was refused gives way when the value changes by other means, such as undoing.
  const shown = typed?.trouble && typed.over !== value ? undefined : typed;
  return {
    text: shown?.text ?? value,
    trouble: shown?.trouble,
    type(text) {
      setTyped({ text });
      lastSent.current = send(text);
    },
    async finish() {
      const sent = lastSent.current;
      const trouble = await sent;
      if (sent === lastSent.current) {
        const over = latest.current;
        setTyped((last) => (trouble && last ? { text: last.text, trouble, over } : undefined));
      }
    },
  };
}
