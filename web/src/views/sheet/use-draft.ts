// A box whose every keystroke is sent, and which says what is wrong only once it is left.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

export interface Draft {
  text: string;
  trouble?: string;
  /** Types all of it and leaves the box. */
  set(text: string): void;
  /** What its `input` needs. */
  box: JSX.IntrinsicElements["input"];
}

export function useDraft(
  value: string,
  send: (text: string) => Promise<string | undefined>,
): Draft {
  const [typed, setTyped] = useState<{ text: string; trouble?: string; over?: string }>();
  const input = useRef<HTMLInputElement>(null);
  const lastSent = useRef<Promise<string | undefined>>(undefined);
  const latest = useRef(value);
  latest.current = value;

  const type = (text: string): void => {
    setTyped({ text });
    lastSent.current = send(text).then((trouble) => {
      // A form must not be sent with the last good value in place of what its box shows.
      input.current?.setCustomValidity(trouble ?? "");
      return trouble;
    });
  };
  const finish = async (): Promise<void> => {
    const sent = lastSent.current;
    const trouble = await sent;
    if (sent === lastSent.current) {
      const over = latest.current;
      setTyped((last) => (trouble && last ? { text: last.text, trouble, over } : undefined));
    }
  };

  // What was refused gives way when the value changes by other means, such as undoing.
  const shown = typed?.trouble && typed.over !== value ? undefined : typed;
  const text = shown?.text ?? value;
  return {
    text,
    trouble: shown?.trouble,
    set(text) {
      type(text);
      void finish();
    },
    box: {
      ref: input,
      autocomplete: "off",
      value: text,
      "aria-invalid": shown?.trouble !== undefined,
      onInput: (event) => type(event.currentTarget.value),
      onChange: finish,
      onBlur: finish,
    },
  };
}
