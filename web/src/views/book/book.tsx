// The rulebook, in a frame that runs no script.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { numberPagesForPrint } from "../../../../src/render/book/assets/pages.js";
import { download, fileName } from "../../actions/download";
import { workEngine } from "../../engine/engines";
import { useAnswer } from "../../engine/use-answer";
import { PlayingBookButton } from "../../play/export-button";
import { project } from "../../state/projects";
import { isPicture, isTextChapter } from "../../state/shapes";
import { isDark } from "../../state/theme";
import { useShelf } from "../house-rules/use-shelf";
import { Segments } from "../parts/controls";
import { Icon } from "../parts/icon";
import { Problems } from "../parts/problem";
import { listed } from "../parts/words";
import { Working } from "../parts/working";
import { addToBook, Chapters, chaptersInBook, pictures } from "./chapters";

export function BookPlace(): JSX.Element {
  const shelf = useShelf();
  const [edition, setEdition] = useState<"players" | "designer">("players");
  const book = useAnswer(
    workEngine,
    "book",
    shelf.sets && {
      sets: shelf.sets,
      is_for_designer: edition === "designer",
      chapters: chaptersInBook(),
      pins: project.value?.files.filter(({ path }) => path.endsWith(".pins")) ?? [],
      pictures: pictures(),
    },
  );
  const frame = useRef<HTMLIFrameElement>(null);
  const problems = [...shelf.problems, ...book.problems];
  const files = book.isFresh ? book.answer : undefined;
  const name = project.value?.name ?? "";

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a button adds files too.
    <div class="book" onDrop={addWhatIsDropped}>
      <header class="row spread">
        <div>
          <h1>Book</h1>
          <p class="quiet">
            Made from your rules
            {shelf.on.length > 0 && `, with ${listed(shelf.on.map(({ title }) => title))}`}. Lines
            that start with &gt; are its prose.
          </p>
        </div>
        {files && (
          <div class="row">
            <PlayingBookButton html={files.html} shelf={shelf} />
            <button
              type="button"
              onClick={() => download(fileName(`${name} book`, "html"), files.html, "text/html")}
            >
              <Icon name="download" />
              Web page
            </button>
            <button type="button" onClick={() => download(fileName(name, "md"), files.markdown)}>
              <Icon name="download" />
              Markdown
            </button>
            <button
              type="button"
              class="primary"
              onClick={() => frame.current?.contentWindow?.print()}
            >
              <Icon name="print" />
              Print, or save as PDF
            </button>
          </div>
        )}
      </header>
      <div class="book-panes">
        <div class="stack">
          <Segments
            label="Edition"
            options={[
              { value: "players", label: "For players" },
              { value: "designer", label: "For the designer" },
            ]}
            value={edition}
            onChange={setEdition}
          />
          <Chapters />
          {files && <Problems problems={files.warnings} />}
        </div>
        <div class="stack">
          <Working work={book} doing="Making the book" />
          {problems.length > 0 && (
            <section class="card stack">
              <h2>The book is made once these are mended</h2>
              <Problems problems={problems} />
            </section>
          )}
          {files && (
            <iframe
              ref={frame}
              title="The rulebook"
              sandbox="allow-same-origin allow-modals"
              srcdoc={withoutScript(files.html)}
              style={{ colorScheme: isDark.value ? "dark" : "light" }}
              onLoad={({ currentTarget }) => {
                keepLinksInside(currentTarget);
                numberPagesForPrint(currentTarget.contentWindow ?? window);
              }}
            />
          )}
        </div>
      </div>
    </div>
  );
}

/** Anything else is opened as a project, as it is elsewhere. */
function addWhatIsDropped(event: DragEvent): void {
  const dropped = [...(event.dataTransfer?.files ?? [])];
  if (dropped.length > 0 && dropped.every(({ name }) => isTextChapter(name) || isPicture(name))) {
    event.preventDefault();
    void addToBook(dropped);
  }
}

/** A link in such a frame would otherwise load the workbench inside itself. */
function keepLinksInside(frame: HTMLIFrameElement): void {
  const page = frame.contentDocument;
  page?.addEventListener("click", (event) => {
    const target = (event.target as Element).closest("a")?.getAttribute("href");
    if (target) {
      event.preventDefault();
      page.getElementById(target.slice(1))?.scrollIntoView();
    }
  });
}

/** The frame would refuse to run the book's one script. */
function withoutScript(html: string): string {
  return html.replace(/<script .*<\/script>/s, "");
}
