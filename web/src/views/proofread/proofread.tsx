// Bringing a chapter in, and choosing among those that the project has.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { decoded } from "../../actions/open-files";
import type { FileText } from "../../engine/protocol";
import { deleteFile, fileAt, freePath, writeFile } from "../../state/files";
import { tell, warn } from "../../state/notices";
import { project } from "../../state/projects";
import { isRuleFile, isSafePath, isTextChapter } from "../../state/shapes";
import { useShelf } from "../house-rules/use-shelf";
import { FileButton, Segments, Select } from "../parts/controls";
import { Icon, IconButton } from "../parts/icon";
import { listed } from "../parts/words";
import { Findings } from "./findings";
import { type Chapter, pinsOf, pinsPath } from "./pins";
import { Woven } from "./woven";

const MOST_BYTES = 64 << 20;
/** A longer chapter would crowd the rules out of the browser's storage. */
const MOST_BYTES_KEPT = 1 << 20;

/** A chapter of the project, or a document that is held only while the tab is open. */
const chosen = signal<{ project?: string; path?: string; document?: Chapter }>({});

type View = "findings" | "text" | "pins" | "woven";

export function ProofreadPlace(): JSX.Element {
  const chapters = project.value?.files.filter(({ path }) => isTextChapter(path)) ?? [];
  const choice =
    chosen.value.project === project.value?.id ? chosen.value : { path: chapters[0]?.path };
  const file = choice.path === undefined ? undefined : fileAt(choice.path);
  const { on } = useShelf();
  const [view, setView] = useState<View>("findings");
  const chapter = useMemo(
    () =>
      file ? { name: file.path, bytes: new TextEncoder().encode(file.text) } : choice.document,
    [file, choice.document],
  );

  const views: { value: View; label: string }[] = [{ value: "findings", label: "Findings" }];
  if (file) {
    views.push(
      { value: "text", label: "Edit the text" },
      { value: "woven", label: "Live numbers" },
    );
  }
  if (chapter && fileAt(pinsPath(chapter))) {
    views.push({ value: "pins", label: "Pins" });
  }
  const shown = views.some(({ value }) => value === view) ? view : "findings";

  const drop = (event: DragEvent): void => {
    const [dropped] = event.dataTransfer?.files ?? [];
    if (dropped && !isRuleFile(dropped.name)) {
      event.preventDefault();
      void bringIn(dropped);
    }
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a button does what dropping does.
    <div class="page stack" onDrop={drop}>
      <header class="row spread">
        <div>
          <h1>Proofread</h1>
          <p class="quiet">
            Checks a chapter’s tables, sums and worked examples against your rules
            {on.length > 0 && `, with ${listed(on.map(({ title }) => title))}`}.
          </p>
        </div>
        <div class="row chapter-tools">
          {chapters.length > 0 && (
            <Select
              label="Chapter"
              options={chapters.map(({ path }) => ({
                value: path,
                label: path.replace(/^chapters\//, ""),
              }))}
              none={file ? undefined : (chapter?.name ?? "Your chapters")}
              value={file?.path}
              onChange={(path) => choose({ path })}
            />
          )}
          {views.length > 1 && (
            <Segments label="Show" value={shown} onChange={setView} options={views} />
          )}
          {file && (
            <IconButton icon="trash" label="Delete this chapter" onClick={() => deleteFile(file)} />
          )}
          {chapter && (
            <button type="button" onClick={() => choose({})}>
              <Icon name="plus" />
              Another chapter
            </button>
          )}
        </div>
      </header>

      {!chapter && <Inbox />}
      {chapter && shown === "findings" && <Findings key={chapter.name} chapter={chapter} />}
      {file && shown === "text" && <TextBox label="The chapter’s text" file={file} />}
      {file && shown === "woven" && <Woven manuscript={file} />}
      {chapter && shown === "pins" && (
        <TextBox
          label="The chapter’s pins"
          file={{ path: pinsPath(chapter), text: pinsOf(chapter) }}
        />
      )}
    </div>
  );
}

function TextBox({ label, file }: { label: string; file: FileText }): JSX.Element {
  return (
    <textarea
      class="manuscript"
      aria-label={label}
      value={file.text}
      onInput={(event) => writeFile(file.path, event.currentTarget.value)}
    />
  );
}

function choose(choice: { path?: string; document?: Chapter }): void {
  chosen.value = { project: project.value?.id, ...choice };
}

/** A new draft of a chapter stands beside the old one, and starts with its pins. */
function keep(name: string, text: string): void {
  const wanted = `chapters/${name}`;
  const path = fileAt(wanted)?.text === text ? wanted : freePath(wanted);
  writeFile(path, text);

  const pins = fileAt(`${wanted}.pins`);
  if (pins && !fileAt(`${path}.pins`)) {
    writeFile(`${path}.pins`, pins.text);
  }
  choose({ path });
}

async function bringIn(file: File): Promise<void> {
  if (file.size > MOST_BYTES) {
    warn(
      `${file.name} is larger than the limit of ${MOST_BYTES >> 20} MiB. Take it a chapter at a time.`,
    );
    return;
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (!isTextChapter(file.name) || !isSafePath(file.name) || bytes.length > MOST_BYTES_KEPT) {
    choose({ document: { name: file.name, bytes } });
    tell({ text: `${file.name} is read, and not kept in the project.` });
    return;
  }
  const text = await decoded(file.name, bytes);
  if (text !== undefined) {
    keep(file.name, text);
  }
}

function Inbox(): JSX.Element {
  const [text, setText] = useState("");
  const check = (pasted: string): void => {
    // Text from a word processor has no blank lines or marks, and Markdown would run its lines together.
    keep(/^#{1,6} |^\|/m.test(pasted) ? "pasted.md" : "pasted.txt", pasted);
  };
  return (
    <div class="inbox">
      <div class="drop">
        <Icon name="proofread" />
        <h2>Drop a chapter here</h2>
        <p class="quiet">
          Word, PDF, Markdown, Homebrewery, HTML or plain text. It never leaves this device.
        </p>
        <FileButton class="primary" onPick={([file]) => file && bringIn(file)}>
          Choose a file
        </FileButton>
      </div>
      <div class="stack">
        <label class="field">
          Or paste its text
          <textarea
            rows={10}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
            placeholder={
              "Climb\n\nExample: Mara has a skill of 2, and the wall is Average (9). She rolls a 3 and a 5, for a total of 10."
            }
          />
        </label>
        <button type="button" disabled={!text.trim()} onClick={() => check(text)}>
          Proofread it
        </button>
      </div>
    </div>
  );
}
