// The project's rule files, with what the open one declares.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { download } from "../../actions/download";
import { addToProject } from "../../actions/open-files";
import { editorEngine } from "../../engine/engines";
import type { FileReport, FileText } from "../../engine/protocol";
import {
  deleteFile,
  openFile,
  renameFile,
  restoreFile,
  shippedPath,
  showFile,
  showPlace,
  troubleWithPath,
  writeFile,
} from "../../state/files";
import { project, ruleFiles } from "../../state/projects";
import { trying } from "../../state/question";
import { isRuleFile } from "../../state/shapes";
import { FileButton } from "../parts/controls";
import { NameDialog } from "../parts/dialog";
import { Icon, IconButton } from "../parts/icon";

const MOST_LISTED = 300;

export function FileList({ reports }: { reports: FileReport[] }): JSX.Element {
  const [isNaming, setNaming] = useState(false);
  const files = ruleFiles.value.toSorted(
    (a, b) =>
      Number(a.path.includes("/")) - Number(b.path.includes("/")) || a.path.localeCompare(b.path),
  );
  const deleted = project.value?.deletedFiles ?? [];

  return (
    <nav class="files" aria-label="Files">
      <div class="row spread unbroken">
        <h2 class="small-title">Files</h2>
        <IconButton icon="plus" label="New file" onClick={() => setNaming(true)} />
      </div>
      <ul>
        {files.map((file) => (
          <FileItem
            key={file.path}
            file={file}
            report={reports.find(({ path }) => path === file.path)}
          />
        ))}
      </ul>
      <FileButton class="link" multiple onPick={addToProject}>
        Add files or spreadsheets
      </FileButton>

      {deleted.length > 0 && (
        <details>
          <summary>Deleted files</summary>
          {[...deleted.entries()].map(([at, file]) => (
            <button key={at} type="button" class="link" onClick={() => restoreFile(file)}>
              Restore {file.path}
            </button>
          ))}
        </details>
      )}
      {isNaming && (
        <NameDialog
          title="A new file"
          label="Name"
          action="Add it"
          onSubmit={addFile}
          onClose={() => setNaming(false)}
        />
      )}
    </nav>
  );
}

function asPath(name: string): string {
  return isRuleFile(name) ? name : `${name}.rules`;
}

async function addFile(name: string): Promise<string | undefined> {
  const path = asPath(name);
  const trouble = troubleWithPath(path);
  if (trouble) {
    return trouble;
  }
  const start = await editorEngine.ask("new_file", { path, beside: openFile.value?.path ?? null });
  writeFile(path, "answer" in start ? start.answer : "");
  showFile(path);
  return undefined;
}

function FileItem({ file, report }: { file: FileText; report?: FileReport }): JSX.Element {
  const isOpen = file.path === openFile.value?.path && shippedPath.value === undefined;
  const problems = report?.problems ?? [];
  const severity = problems.some(({ is_warning }) => !is_warning) ? "error" : "warning";

  return (
    <li>
      <button type="button" class="file" aria-current={isOpen} onClick={() => showFile(file.path)}>
        <span>{file.path}</span>
        {problems.length > 0 && (
          <span class={`count is-${severity}`}>
            <Icon name={severity} />
            {problems.length}
            <span class="unseen"> to look at</span>
          </span>
        )}
      </button>
      {isOpen && (
        <>
          <FileActions file={file} />
          <ul class="outline">
            {report?.outline.slice(0, MOST_LISTED).map(({ name, kind, rule, place }) => (
              <li key={`${kind} ${name} ${place.line}`}>
                <button
                  type="button"
                  aria-current={rule !== null && rule === trying.value.rule}
                  onClick={() => showPlace({ ...place, to: place.from })}
                >
                  <span>{name}</span>
                  <small>{kind}</small>
                </button>
              </li>
            ))}
          </ul>
        </>
      )}
    </li>
  );
}

function FileActions({ file }: { file: FileText }): JSX.Element {
  const [isRenaming, setRenaming] = useState(false);
  const rename = (name: string): string | undefined => {
    const path = asPath(name);
    const trouble = path === file.path ? undefined : troubleWithPath(path);
    if (!trouble) {
      renameFile(file.path, path);
    }
    return trouble;
  };

  return (
    <div class="file-actions">
      <IconButton icon="write" label={`Rename ${file.path}`} onClick={() => setRenaming(true)} />
      <IconButton
        icon="download"
        label={`Download ${file.path}`}
        onClick={() =>
          download(file.path.split("/").at(-1) ?? file.path, file.text, "application/octet-stream")
        }
      />
      <IconButton icon="trash" label={`Delete ${file.path}`} onClick={() => deleteFile(file)} />
      {isRenaming && (
        <NameDialog
          title="Rename this file"
          label="Name"
          action="Rename"
          initial={file.path}
          onSubmit={rename}
          onClose={() => setRenaming(false)}
        />
      )}
    </div>
  );
}
