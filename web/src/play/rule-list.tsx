// Everything that can be rolled, with a character's own skills first.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { HeldSheet, Roster, RuleItem } from "../engine/protocol";
import { Empty } from "../views/parts/controls";
import { hasSpecialities, isSpecialityOf, shownScore } from "../views/sheet/scores";
import { show } from "./screen";

/** A longer list gets a search box. */
const MOST_UNSEARCHED = 16;

interface Item {
  rule: string;
  title: string;
  rank?: string;
}

interface RuleListProps {
  rules: RuleItem[];
  roster: Roster;
  sheet?: HeldSheet;
}

export function RuleList({ rules, roster, sheet }: RuleListProps): JSX.Element {
  const [sought, setSought] = useState("");
  if (rules.length === 0) {
    return (
      <Empty title="Nothing to roll">
        <p>This book has no skills or tables yet. Ask its author for a newer one.</p>
      </Empty>
    );
  }

  const words = sought.trim().toLowerCase();
  const groups = groupsOf(rules, roster, sheet, words !== "")
    .map(({ title, items }) => ({
      title,
      items: items.filter((item) => item.title.toLowerCase().includes(words)),
    }))
    .filter(({ items }) => items.length > 0);

  return (
    <>
      {sheet && <Summary roster={roster} sheet={sheet} />}
      {rules.length > MOST_UNSEARCHED && (
        <input
          type="search"
          aria-label="Find a roll"
          placeholder="Find a roll"
          value={sought}
          onInput={(event) => setSought(event.currentTarget.value)}
        />
      )}
      {groups.length === 0 && <p class="quiet">No roll has “{sought.trim()}” in its name.</p>}
      {groups.map(({ title, items }) => (
        <section key={title} class="stack group">
          <h3 class="small-title">{title}</h3>
          <div class="rolls">
            {items.map(({ rule, title, rank }) => (
              <button key={rule} type="button" onClick={() => show({ kind: "rule", rule })}>
                <span>{title}</span> {rank && <b>{rank}</b>}
              </button>
            ))}
          </div>
        </section>
      ))}
    </>
  );
}

function Summary({ roster, sheet }: { roster: Roster; sheet: HeldSheet }): JSX.Element {
  const scores = roster.attributes.flatMap(({ key }) =>
    sheet.scores.filter((score) => score.key === key),
  );
  return (
    <>
      {scores.length > 0 && (
        <dl class="attributes">
          {scores.map(({ key, name, value }) => (
            <div key={key}>
              <dt>{name}</dt>
              <dd>{shownScore(value)}</dd>
            </div>
          ))}
        </dl>
      )}
      {sheet.has.length > 0 && (
        <p class="quiet">Has {sheet.has.map(({ name }) => name).join(", ")}.</p>
      )}
    </>
  );
}

/** Specialities that the character lacks are many, and show only in a search. */
function groupsOf(
  rules: RuleItem[],
  roster: Roster,
  sheet: HeldSheet | undefined,
  isSearch: boolean,
): { title: string; items: Item[] }[] {
  const known: Item[] = [];
  const others: Item[] = [];
  for (const skill of roster.skills) {
    const scores = (sheet?.scores ?? []).filter(({ key }) =>
      hasSpecialities(skill) ? isSpecialityOf(skill, key) : key === skill.key,
    );
    for (const { key, name, value } of scores) {
      known.push({ rule: key, title: name, rank: shownScore(value) });
    }

    const forms = [
      { value: skill.key, label: skill.name },
      ...(isSearch ? skill.specialities : []),
    ];
    for (const { value, label } of forms) {
      if (scores.every(({ key }) => key !== value)) {
        others.push({ rule: value, title: label });
      }
    }
  }

  const ofKinds = (...kinds: string[]): Item[] =>
    rules
      .filter(({ kind }) => kinds.includes(kind))
      .map(({ name, title }) => ({ rule: name, title }));
  return [
    { title: "Skills", items: known },
    { title: known.length > 0 ? "Other skills" : "All skills", items: others },
    { title: "Tables", items: ofKinds("table") },
    { title: "General rolls", items: ofKinds("mechanic") },
    { title: "Sums", items: ofKinds("formula", "advancement") },
  ];
}
