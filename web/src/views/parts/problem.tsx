import type { ComponentChildren, JSX } from "preact";
import type { Place, Problem } from "../../engine/protocol";
import { applyEdits, showPlace } from "../../state/files";
import { handout } from "../../state/handout";
import { isTextChapter } from "../../state/shapes";
import { Icon } from "./icon";

/** A message, with what stands between backticks set as code. */
export function Message({ text }: { text: string }): JSX.Element {
  return (
    <>{text.split("`").map((part, at) => (at % 2 === 1 ? <code key={part}>{part}</code> : part))}</>
  );
}

export function PlaceLink({
  place,
  children,
}: {
  place: Place;
  children?: ComponentChildren;
}): JSX.Element {
  if (handout.value) {
    return <span class="quiet">{children}</span>;
  }
  const words = children ?? `${place.path}, line ${place.line}`;
  // The editor shows only rule files.
  if (isTextChapter(place.path)) {
    return <span class="quiet">{words}</span>;
  }
  return (
    <button type="button" class="link" onClick={() => showPlace(place)}>
      {words}
    </button>
  );
}

interface ProblemProps {
  problem: Problem;
  /** A fix fits only the text that it was made for. */
  canFix?: boolean;
  children?: ComponentChildren;
}

export function ProblemCard({ problem, canFix, children }: ProblemProps): JSX.Element {
  const severity = problem.is_warning ? "warning" : "error";
  // A player cannot open the rules, so where they are and how to mend them is no help.
  const help = handout.value && problem.place ? null : problem.help;
  const related = handout.value ? [] : problem.related;
  return (
    <div class={`problem is-${severity}`}>
      <Icon name={severity} />
      <div>
        <p class="message">
          <span class="unseen">{problem.is_warning ? "Warning: " : "Mistake: "}</span>
          <Message text={problem.message} />
        </p>
        {help && (
          <p class="help">
            <Message text={help} />
          </p>
        )}
        {problem.working.length > 0 && (
          <details>
            <summary>The working</summary>
            <pre>{problem.working.join("\n")}</pre>
          </details>
        )}
        <div class="row">
          {problem.fixes.map(({ title, edit }) => (
            <button
              key={title}
              type="button"
              class="small"
              disabled={!canFix}
              onClick={() => applyEdits([edit])}
            >
              {title}
            </button>
          ))}
          {children}
          {problem.place && <PlaceLink place={problem.place} />}
          {related.map(({ label, place }) => (
            <PlaceLink key={place.path + place.from} place={place}>
              {label.replaceAll("`", "")} ({place.path}, line {place.line})
            </PlaceLink>
          ))}
        </div>
      </div>
    </div>
  );
}

export function Problems({
  problems,
  canFix,
}: {
  problems: Problem[];
  canFix?: boolean;
}): JSX.Element {
  return (
    <>
      {problems.map((problem) => (
        <ProblemCard
          key={`${problem.message}${problem.place?.path}${problem.place?.line}`}
          problem={problem}
          canFix={canFix}
        />
      ))}
    </>
  );
}
