// The rulebook, in a frame that runs no script.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { download, fileName } from "../../actions/download";
import { workEngine } from "../../engine/engines";
import { useAnswer } from "../../engine/use-answer";
import { PlayingBookButton } from "../../play/export-button";
import { project } from "../../state/projects";
import { isDark } from "../../state/theme";
import { useShelf } from "../house-rules/use-shelf";
import { Icon } from "../parts/icon";
import { Problems } from "../parts/problem";
import { listed } from "../parts/words";
import { Working } from "../parts/working";

export function BookPlace(): JSX.Element {
  const shelf = useShelf();
  const book = useAnswer(workEngine, "book", shelf.sets);
  const frame = useRef<HTMLIFrameElement>(null);
  const problems = [...shelf.problems, ...book.problems];
  const files = book.isFresh ? book.answer : undefined;
  const name = project.value?.name ?? "";

  return (
    <div class="book">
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
      <Working work={book} doing="Making the book" />
      {problems.length > 0 && (
        <section class="card stack">
          <h2>The book is made once these are mended</h2>
          <Problems problems={problems} />
        </section>
      )}
      {files?.warning && <Problems problems={[files.warning]} />}
      {files && (
        <iframe
          ref={frame}
          title="The rulebook"
          sandbox="allow-same-origin allow-modals"
          srcdoc={withoutSearch(files.html)}
          style={{ colorScheme: isDark.value ? "dark" : "light" }}
          onLoad={(event) => keepLinksInside(event.currentTarget)}
        />
      )}
    </div>
  );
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

/** The book's one script runs its search box, which the frame would refuse to run. */
function withoutSearch(html: string): string {
  return html.replace(/<script>.*<\/script>/s, "");
}
