// A player's characters as a file, for another device or a browser that stores nothing.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { download, fileName } from "../actions/download";
import { FileButton } from "../views/parts/controls";
import { counted } from "../views/parts/words";
import { newKey, type Party } from "./party";
import { asCopy, fromText } from "./stored";

const LARGEST_FILE = 1 << 20;
const MOST_CHARACTERS = 200;

const TROUBLES = {
  blocked:
    "This browser is not storing your changes. You can still play, but they end with this page.",
  newer:
    "Your characters were stored by a newer copy of this book, and are safe there. Changes made here end with this page.",
  damaged:
    "The characters stored on this device could not be read. If you saved a copy, open it at the foot of the list of rolls.",
};

export function StorageTrouble({ party }: { party: Party }): JSX.Element | null {
  const trouble = party.trouble.value;
  if (!trouble) {
    return null;
  }
  return (
    <p class="caution" role="alert">
      {TROUBLES[trouble]}{" "}
      {party.kept.value.length > 0 && (
        <button type="button" class="link" onClick={() => save(party)}>
          Save them as a file
        </button>
      )}
    </p>
  );
}

export function Backup({ party }: { party: Party }): JSX.Element {
  const [report, setReport] = useState("");
  return (
    <section class="stack backup" aria-label="Copies of your characters">
      <p class="quiet">
        Characters that you edit or make are kept in this browser alone. A copy takes them
        elsewhere.
      </p>
      <div class="row">
        <button type="button" disabled={party.kept.value.length === 0} onClick={() => save(party)}>
          Save a copy
        </button>
        <FileButton onPick={async ([file]) => file && setReport(await open(party, file))}>
          Open a copy
        </FileButton>
      </div>
      <p role="status">{report}</p>
    </section>
  );
}

function save({ game, kept }: Party): void {
  const text = asCopy(kept.value);
  download(fileName(`${game.title} characters`, "json"), text, "application/json");
}

/** It never replaces a character that the player has changed. Gives what to tell them. */
async function open(party: Party, file: File): Promise<string> {
  if (file.size > LARGEST_FILE) {
    return `That file is larger than the limit of ${LARGEST_FILE >> 20} MiB for a copy.`;
  }
  const stored = fromText(await file.text().catch(() => ""));
  if (stored === "newer") {
    return "That copy was saved by a newer book. Open it in that one.";
  }
  if (stored === "damaged") {
    return "That file holds no characters. Choose one that came from “Save a copy”.";
  }
  if (stored.characters.length > MOST_CHARACTERS) {
    return `That copy has more than ${MOST_CHARACTERS} characters, which is too many to open.`;
  }

  let added = 0;
  for (const kept of stored.characters) {
    const { sheet } = kept;
    const mine = party.keptAs(sheet.key);
    if (JSON.stringify(mine?.sheet) === JSON.stringify(sheet)) {
      continue;
    }
    const beside = { sheet: { ...sheet, key: newKey(), name: `${sheet.name} (copy)` } };
    party.add(mine ? beside : kept, `opening ${sheet.name}`);
    added++;
  }
  return added === 0 ? "You already have all of those." : `Opened ${counted(added, "character")}.`;
}
