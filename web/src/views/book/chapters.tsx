// The author's own chapters and pictures, and which of them go in the book.

import type { JSX } from "preact";
import { addToProject } from "../../actions/open-files";
import type { FileText } from "../../engine/protocol";
import { deleteFile, swapFiles } from "../../state/files";
import { project } from "../../state/projects";
import { isPicture, isTextChapter } from "../../state/shapes";
import { switchSet } from "../house-rules/use-shelf";
import { FileButton } from "../parts/controls";
import { Icon, IconButton } from "../parts/icon";

function filesThat(isWanted: (path: string) => boolean): FileText[] {
  return project.value?.files.filter(({ path }) => isWanted(path)) ?? [];
}

/** Proofread keeps every draft and every pasted scrap, so a chapter has to be ticked. */
function isInBook({ path }: FileText): boolean {
  return project.value?.switches[path] ?? false;
}

export function chaptersInBook(): FileText[] {
  return filesThat(isTextChapter).filter(isInBook);
}

export function pictures(): FileText[] {
  return filesThat(isPicture);
}

export async function addToBook(picked: File[]): Promise<void> {
  for (const path of (await addToProject(picked)).filter(isTextChapter)) {
    switchSet(path, true);
  }
}

export function Chapters(): JSX.Element {
  const chapters = filesThat(isTextChapter);
  return (
    <section class="own-chapters stack" aria-labelledby="own-chapters">
      <h2 id="own-chapters">Your chapters</h2>
      <p class="quiet">
        Those that you tick go before the rules, in this order. Write them in Markdown, as for
        Homebrewery.
      </p>
      {chapters.length > 0 && (
        <ul>
          {chapters.map((chapter, at) => (
            <Chapter key={chapter.path} chapter={chapter} earlier={chapters[at - 1]} />
          ))}
        </ul>
      )}
      {pictures().length > 0 && (
        <ul aria-label="Pictures">
          {pictures().map((picture) => (
            <li key={picture.path}>
              <span class="quiet">{picture.path}</span>
              <Delete file={picture} />
            </li>
          ))}
        </ul>
      )}
      <FileButton accept=".md,.markdown,.txt,image/*" multiple onPick={addToBook}>
        <Icon name="plus" />
        Add chapters or pictures
      </FileButton>
    </section>
  );
}

function Chapter({ chapter, earlier }: { chapter: FileText; earlier?: FileText }): JSX.Element {
  return (
    <li>
      <label>
        <input
          type="checkbox"
          checked={isInBook(chapter)}
          onChange={(event) => switchSet(chapter.path, event.currentTarget.checked)}
        />
        {chapter.path.replace(/^chapters\//, "")}
      </label>
      {earlier && (
        <IconButton
          icon="up"
          label={`Move ${chapter.path} up`}
          onClick={() => swapFiles(chapter, earlier)}
        />
      )}
      <Delete file={chapter} />
    </li>
  );
}

function Delete({ file }: { file: FileText }): JSX.Element {
  return <IconButton icon="trash" label={`Delete ${file.path}`} onClick={() => deleteFile(file)} />;
}
