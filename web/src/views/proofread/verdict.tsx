// Beside the page: how much was checked, and each finding.

import { type ComponentChildren, Fragment, type JSX } from "preact";
import type { Finding, PinChange, Proofread, Status } from "../../engine/protocol";
import { ProblemCard } from "../parts/problem";
import { counted } from "../parts/words";
import { type Marking, MEANINGS } from "./page";

const MOST_LISTED = 200;
const STATUSES: Status[] = ["confirmed", "given", "wrong", "unchecked"];

interface VerdictProps {
  proof: Proofread;
  marking: Marking;
  onChange(change: PinChange): void;
}

export function Verdict({ proof, marking, onChange }: VerdictProps): JSX.Element {
  const findings = [...proof.marks.entries()].filter(([, { finding }]) => finding);
  const placesOf = (status: Status): number[] =>
    [...proof.marks.keys()].filter((at) => proof.marks[at]?.figure?.status === status);
  const settled = placesOf("confirmed").length + placesOf("given").length;
  const figures = proof.marks.filter(({ figure }) => figure).length;

  const count = findings.length + proof.remarks.length;
  const allClear =
    settled + proof.entries_checked === 0
      ? "Nothing could be checked"
      : `Nothing wrong in the ${settled} of ${counted(figures, "figure")} that could be checked`;

  const showNext = (status: Status): void => {
    const places = placesOf(status);
    show(places.find((at) => at > (marking.picked ?? -1)) ?? places[0], marking);
  };

  return (
    <section class="stack" aria-label="Findings">
      <h2>{count > 0 ? counted(count, "finding") : allClear}</h2>
      <div class="tally">
        {STATUSES.map((status) => (
          <Fragment key={status}>
            <button
              type="button"
              class={`mark is-${status}`}
              title="Show the next one"
              onClick={() => showNext(status)}
            >
              {placesOf(status).length} {status}
            </button>
            <small>{MEANINGS[status]}</small>
          </Fragment>
        ))}
      </div>
      <p class="quiet">
        Also checked {counted(proof.entries_checked, "skill entry", "skill entries")} and{" "}
        {counted(proof.pins_checked, "pin")}. A pin remembers why a figure is right, and tells you
        when an edit to the text or the rules breaks it. Click any figure to pin it yourself. Words,
        such as an example’s outcome, are not marked and may not have been checked.
      </p>
      <button type="button" disabled={settled === 0} onClick={() => onChange({ kind: "all" })}>
        Pin what agrees
      </button>

      {[...proof.remarks.slice(0, MOST_LISTED).entries()].map(([at, finding]) => (
        <div key={at} class="card finding">
          <FindingCard finding={finding} onChange={onChange} />
        </div>
      ))}
      {findings.slice(0, MOST_LISTED).map(([at, { finding }]) => (
        <div
          key={at}
          id={`finding-${at}`}
          class={at === marking.picked ? "card finding is-picked" : "card finding"}
        >
          {finding && (
            <FindingCard finding={finding} onChange={onChange}>
              <button type="button" class="small" onClick={() => show(at, marking)}>
                Show on the page
              </button>
            </FindingCard>
          )}
        </div>
      ))}
      {findings.length > MOST_LISTED && (
        <p class="quiet">The other {findings.length - MOST_LISTED} are marked on the page.</p>
      )}
    </section>
  );
}

function show(mark: number | undefined, marking: Marking): void {
  if (mark !== undefined) {
    marking.pick(mark);
    document.querySelector(`[data-mark="${mark}"]`)?.scrollIntoView({ block: "center" });
  }
}

interface FindingProps {
  finding: Finding;
  onChange(change: PinChange): void;
  children?: ComponentChildren;
}

function FindingCard({ finding: { problem, pin }, onChange, children }: FindingProps): JSX.Element {
  return (
    <ProblemCard problem={problem}>
      {children}
      {pin !== null && (
        <button type="button" class="small" onClick={() => onChange({ kind: "remove", line: pin })}>
          Remove the pin
        </button>
      )}
    </ProblemCard>
  );
}
