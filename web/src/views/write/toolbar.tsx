import { undo } from "@codemirror/commands";
import { openSearchPanel } from "@codemirror/search";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { editorEngine } from "../../engine/engines";
import type { FileText } from "../../engine/protocol";
import { applyEdits, fileAt, showFile, writeFile } from "../../state/files";
import { tell } from "../../state/notices";
import { ruleFiles } from "../../state/projects";
import { tutorialStep } from "../../state/question";
import { goToDefinition } from "../editor/assistance";
import { cursor, runInEditor } from "../editor/editor";
import { asChoices, Select } from "../parts/controls";
import { NameDialog } from "../parts/dialog";
import { Icon, IconButton } from "../parts/icon";
import { counted } from "../parts/words";
import { CharacterDialog } from "./character-dialog";
import { SkillDialog } from "./skill-dialog";
import { TalentDialog } from "./talent-dialog";

export function Toolbar({ file }: { file: FileText }): JSX.Element {
  const [adding, setAdding] = useState<"skill" | "talent" | "character">();
  const dialog = { path: file.path, onClose: () => setAdding(undefined) };
  const [renamed, setRenamed] = useState<string>();
  const offset = (): number =>
    cursor.peek()?.path === file.path ? (cursor.peek()?.offset ?? 0) : 0;

  const startRenaming = async (): Promise<void> => {
    const reply = await editorEngine.ask("hover", { path: file.path, offset: offset() });
    if ("answer" in reply && reply.answer) {
      setRenamed(
        file.text.slice(reply.answer.place.from, reply.answer.place.to).replace(/["“”]/g, ""),
      );
    } else {
      tell({ text: "Put the cursor on a name first." });
    }
  };

  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const isFormat = event.shiftKey && event.altKey && event.code === "KeyF";
      const isSave = (event.ctrlKey || event.metaKey) && event.key === "s";
      if (event.key === "F2" || isFormat || isSave) {
        event.preventDefault();
      }
      if (event.key === "F2") {
        void startRenaming();
      } else if (isFormat) {
        void tidy(file);
      } else if (isSave) {
        tell({
          text: "Every edit is saved in this browser as you type. For a file, choose Share.",
        });
      }
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return (
    <div class="toolbar">
      <button type="button" class="primary" onClick={() => setAdding("skill")}>
        <Icon name="plus" />
        Add a skill
      </button>
      {(["talent", "character"] as const).map((kind) => (
        <button
          key={kind}
          type="button"
          class="bare"
          aria-label={`Add a ${kind}`}
          onClick={() => setAdding(kind)}
        >
          <Icon name="plus" />
          {kind === "talent" ? "Talent" : "Character"}
        </button>
      ))}
      {tutorialStep.value !== undefined && (
        <Select
          label="File"
          options={asChoices(ruleFiles.value.map(({ path }) => path))}
          value={file.path}
          onChange={(path) => path && showFile(path)}
        />
      )}
      <span class="grow" />
      <IconButton icon="undo" label="Undo" onClick={() => runInEditor(undo)} />
      <button
        type="button"
        class="bare"
        title="Ctrl+F"
        onClick={() => runInEditor(openSearchPanel)}
      >
        Find
      </button>
      <button
        type="button"
        class="bare"
        title="Go to where the name under the cursor is defined (F12)"
        onClick={() => goToDefinition(file.path, offset())}
      >
        Definition
      </button>
      <button
        type="button"
        class="bare"
        title="Rename the name under the cursor, everywhere (F2)"
        onClick={startRenaming}
      >
        Rename
      </button>
      <button
        type="button"
        class="bare"
        title="Lay the file out neatly (Shift+Alt+F)"
        onClick={() => tidy(file)}
      >
        Format
      </button>

      {adding === "skill" && <SkillDialog {...dialog} />}
      {adding === "talent" && <TalentDialog {...dialog} />}
      {adding === "character" && <CharacterDialog {...dialog} />}
      {renamed !== undefined && (
        <NameDialog
          title={`Rename “${renamed}” everywhere`}
          label="New name"
          action="Rename"
          initial={renamed}
          onSubmit={(name) => rename(file.path, offset(), name)}
          onClose={() => setRenamed(undefined)}
        />
      )}
    </div>
  );
}

async function tidy({ path, text }: FileText): Promise<void> {
  const reply = await editorEngine.ask("format", path);
  if ("problems" in reply) {
    tell({ text: "A file is formatted once every line of it can be read." });
  } else if (reply.answer === text) {
    tell({ text: "This file is already tidy." });
  } else if (fileAt(path)?.text === text) {
    writeFile(path, reply.answer);
  }
}

async function rename(path: string, offset: number, name: string): Promise<string | undefined> {
  const before = ruleFiles.value;
  const reply = await editorEngine.ask("rename", { at: { path, offset }, name });
  if ("problems" in reply) {
    return reply.problems[0]?.message;
  }
  if (ruleFiles.value !== before) {
    return "The files changed meanwhile. Try again.";
  }
  applyEdits(reply.answer);
  tell({ text: `Renamed in ${counted(reply.answer.length, "place")}.` });
  return undefined;
}
