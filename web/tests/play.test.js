// A book that plays, opened from a file as a player would open it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test, { after } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import {
  click,
  DESKTOP,
  downloaded,
  fileOf,
  goTo,
  LUCK,
  launch,
  open,
  PHONE,
  pick,
  profile,
  replaceText,
  sees,
  seesAtEnd,
  seesChance,
  startGame,
} from "./support.js";

const browser = await launch();
const author = await open(await profile({ after }, browser));
after(() => browser.close());
await startGame(author);

const KEY = "rulesmith/play/Reef";
const REEF = `ruleset "Reef"
attributes Brawn, Wits
ladder Difficulty { Easy: 7, Hard: 11 }
skill Swim {
  input stat: 0..4 = my Brawn
  input rank: 0..4 = my rank
  input difficulty: Difficulty = Easy
  roll total = 2d6 + stat + rank
  outcome Success when total >= difficulty
  outcome Failure otherwise
}
skill Wrestle {
  roll total = d6 + my Brawn - rival's Brawn
  outcome Win when total >= 4
  outcome Lose otherwise
}
talent Gills { change Swim { adjust total by 2 "Gills" } }
character Ada { Brawn: 1, Wits: 2, Swim: 1 }
character Bo { Brawn: 3, Wits: 0 }
`;

/** Gives the address of the book. Every book comes from the author's one project. */
async function exported(rules) {
  await goTo(author, "Write");
  await replaceText(author, rules);
  await goTo(author, "Book");
  return pathToFileURL(await downloaded(author, "Book that plays")).href;
}

const reef = await exported(REEF);

async function play(context, book = reef) {
  const page = await open(context, book);
  await click(page, "Play");
  await page.locator(".rolls").first().waitFor();
  return page;
}

function tap(page, rule) {
  return page.locator(".rolls button", { hasText: rule }).click();
}

function storedBy(page) {
  return page.evaluate((key) => localStorage[key], KEY);
}

function holds(page, text) {
  return page.waitForFunction(([key, text]) => localStorage[key]?.includes(text), [KEY, text]);
}

test("a player on a phone rolls offline, with the working and the odds", async (t) => {
  const page = await play(await profile(t, browser, { viewport: PHONE, offline: true }));
  await tap(page, "Swim");
  await seesChance(page, "Success", "83.33%");
  await page.getByLabel("Difficulty", { exact: true }).selectOption("hard");
  await seesChance(page, "Success", "27.78%");

  await page.getByLabel("Dice from the table").fill("4, 7");
  await sees(page, "It shows 1 to 6");
  assert.doesNotMatch(await page.locator(".problem").innerText(), /main\.rules/);

  await page.getByLabel("Dice from the table").fill("4, 5");
  await page.locator(".verdict-word", { hasText: "Success" }).waitFor();
  assert.match(await page.locator(".workings").innerText(), /= 11/);
  assert.equal(await page.getByText("Keep as an example").count(), 0);

  await click(page, "All rolls");
  await tap(page, "Wrestle");
  await page.getByLabel("Opponent").selectOption("bo");
  await seesChance(page, "Win", "16.67%");
  await click(page, "Roll");
  await page.locator(".face").waitFor();
});

test("edits change the odds, outlast a reload, and can be reset and undone", async (t) => {
  const page = await play(await profile(t, browser));
  await click(page, "Edit");
  await page.getByLabel("Brawn", { exact: true }).fill("lots");
  await page.keyboard.press("Tab");
  await sees(page, "Brawn cannot be “lots”");
  await page.getByLabel("Brawn", { exact: true }).fill("9");
  await sees(page, "has to be a whole number from 0 to 4");
  await page.getByLabel("Brawn", { exact: true }).fill("0");
  await click(page, "Talents and things");
  await page.getByRole("switch", { name: "Gills" }).check();
  await holds(page, "gills");

  await page.reload();
  await click(page, "Play");
  await click(page, "Edit");
  await click(page, "Reset to the book");
  assert.deepEqual(JSON.parse(await storedBy(page)).characters, []);
  await click(page, "Undo resetting Ada");
  await click(page, "All rolls");
  await tap(page, "Swim");
  await seesChance(page, "Success", "91.67%");
});

test("a newer book keeps what the player changed, and brings the rest", async (t) => {
  const context = await profile(t, browser);
  const old = await play(context);
  await click(old, "Edit");
  await click(old, "Raise Brawn");
  await click(old, "Skills");
  await click(old, "Raise Wrestle");
  await holds(old, "wrestle");

  const newer = REEF.replace('"Reef"', '"Reef, second edition"')
    .replace("skill Wrestle", "skill Grapple")
    .replace("Brawn: 1, Wits: 2", "Brawn: 0, Wits: 4");
  const page = await play(context, await exported(newer));
  assert.deepEqual(await page.locator(".panel .attributes dd").allInnerTexts(), ["2", "4"]);
  await click(page, "Edit");
  await sees(page, "This book has no Wrestle");
});

test("version 1 of the stored characters opens, and a newer version is left alone", async (t) => {
  const page = await play(await profile(t, browser));
  const reopenWith = async (text) => {
    await page.evaluate(([key, text]) => localStorage.setItem(key, text), [KEY, text]);
    await page.reload();
    await click(page, "Play");
  };

  await reopenWith(readFileSync(new URL("played-1.json", import.meta.url), "utf8"));
  await tap(page, "Swim");
  await seesChance(page, "Success", "97.22%");

  await reopenWith('{"version":2}');
  await click(page, "New character");
  await sees(page, "stored by a newer copy");
  assert.equal(await storedBy(page), '{"version":2}');

  await reopenWith("{cut short");
  await sees(page, "could not be read");
  await click(page, "New character");
  const setAside = await page.evaluate(() => localStorage["rulesmith/damaged-play/Reef"]);
  assert.equal(setAside, "{cut short");
});

test("two tabs keep each other's characters", async (t) => {
  const context = await profile(t, browser);
  const [one, other] = [await play(context), await play(context)];
  await click(one, "Edit");
  await click(one, "Raise Brawn");
  await other.locator("option", { hasText: "Ada (edited)" }).waitFor({ state: "attached" });
  await click(other, "New character");
  assert.equal(JSON.parse(await storedBy(other)).characters.length, 2);
});

test("with storage blocked it says so, plays, and saves a copy that opens elsewhere", async (t) => {
  const context = await profile(t, browser);
  await context.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Blocked", "SecurityError");
      },
    }),
  );
  const page = await play(context);
  await sees(page, "not storing your changes");
  await click(page, "Edit");
  await click(page, "Raise Brawn");
  const copy = await downloaded(page, "Save them as a file");
  await click(page, "All rolls");
  await tap(page, "Swim");
  await seesChance(page, "Success", "91.67%");

  const elsewhere = await play(await profile(t, browser));
  await pick(elsewhere, "Open a copy", fileOf("notes.txt", "Buy rope."));
  await sees(elsewhere, "That file holds no characters");
  await pick(elsewhere, "Open a copy", copy);
  await sees(elsewhere, "Opened 1 character");
  assert.deepEqual(await elsewhere.locator(".panel .attributes dd").allInnerTexts(), ["2", "2"]);
});

test("a name or a saved copy that is too large is refused", async (t) => {
  const page = await play(await profile(t, browser));
  const copyOf = (count) => {
    const characters = Array.from({ length: count }, (_, at) => ({
      sheet: { key: `own ${at}`, name: `Extra ${at}`, scores: [], has: [] },
    }));
    return fileOf("copy.json", JSON.stringify({ version: 1, characters }));
  };
  await pick(page, "Open a copy", fileOf("copy.json", " ".repeat(2 ** 20 + 1)));
  await sees(page, "limit of 1 MiB");
  await pick(page, "Open a copy", copyOf(201));
  await sees(page, "more than 200 characters");
  await pick(page, "Open a copy", copyOf(200));
  await sees(page, "Opened 200 characters");

  const undo = page.getByRole("button", { name: /^Undo/ });
  for (let step = 0; step < 100; step++) {
    await undo.dispatchEvent("click");
  }
  await undo.waitFor({ state: "detached" });
  assert.equal(JSON.parse(await storedBy(page)).characters.length, 100);

  await click(page, "Edit");
  await page.getByLabel("Name").fill("n".repeat(101));
  await page.keyboard.press("Tab");
  await sees(page, "100 letters at most");
});

test("the book's own buttons choose a character and a roll", async (t) => {
  const page = await open(await profile(t, browser), reef);
  await click(page, "Play Bo");
  await click(page, "Roll Swim");
  await seesChance(page, "Success", "91.67%");
});

test("a score that the sheet lacks is pointed out, and a speciality has its own rank", async (t) => {
  const rules = `${REEF.replace("skill Swim {", "skill Swim {\nspecialities Surf, Caves")}
character Cy { "Swim (Caves)": 4 }`;
  const page = await play(await profile(t, browser), await exported(rules));
  await page.getByLabel("Character", { exact: true }).selectOption("cy");
  await click(page, "Swim");
  await sees(page, "no rank is taken from the sheet");
  await page.getByLabel("Speciality").selectOption("Swim (Caves)");
  await sees(page, "Cy’s sheet does not give Brawn, so Stat is taken as 2.");
  await page.getByLabel("Stat", { exact: true }).fill("0");
  await seesChance(page, "Success", "97.22%");
  assert.equal(await page.locator(".caution").count(), 0);
});

test("Roll and its result are in view, however many inputs there are", async (t) => {
  const inputs = Array.from({ length: 20 }, (_, at) => `input extra_${at}: 0..1 = 0\n`).join("");
  const book = await exported(REEF.replace("skill Swim {", `skill Swim {\n${inputs}`));
  const page = await play(await profile(t, browser, { viewport: PHONE }), book);
  const isInView = (selector) => {
    const { top, bottom } =
      document
        .querySelector("rulesmith-play")
        .shadowRoot.querySelector(selector)
        ?.getBoundingClientRect() ?? {};
    return top > 0 && bottom < innerHeight;
  };
  await tap(page, "Swim");
  await page.waitForFunction(isInView, ".roll .primary");
  await click(page, "Roll");
  await page.waitForFunction(isInView, ".result");
});

test("a decision stops and asks, in a game with no characters or skills", async (t) => {
  const page = await play(await profile(t, browser), await exported(LUCK));
  await tap(page, "Check");
  await page.getByLabel("Dice from the table").fill("10");
  await sees(page, "Your choice");
  await click(page, "2");
  await page.locator(".verdict-word", { hasText: "Success" }).waitFor();
});

test("markup in names, prose and comments stays text", async (t) => {
  const markup = "</script><!--<script><img src=x onerror=document.title='ran'>";
  const rules = `${REEF.replace("Reef", markup)}# ${markup}
skill "Dive ${markup}" {\n> ${markup}\nroll total = d6 + my Wits\n}
character "Cy ${markup}" { Wits: 1 }\n`;
  const page = await play(await profile(t, browser), await exported(rules));

  await click(page, "New character");
  await page.getByLabel("Name").fill(`"} ${markup}`);
  await click(page, "Talents and things");
  await page.getByLabel("Something else", { exact: true }).fill(markup);
  await page.keyboard.press("Enter");
  await click(page, "All rolls");
  await sees(page, `Has ${markup}`);
  await tap(page, `Dive ${markup}`);
  await click(page, "Roll");
  await page.locator(".face").waitFor();

  assert.equal(await page.locator("select option:checked").first().innerText(), `"} ${markup}`);
  assert.equal(await page.locator("img").count(), 0);
  assert.notEqual(await page.title(), "ran");
});

test("the book reads without scripts, prints without the panel and runs no other script", async (t) => {
  const plain = await open(await profile(t, browser, { javaScriptEnabled: false }), reef);
  await sees(plain, "Wrestle");
  assert.equal(await plain.getByRole("button", { name: "Play" }).count(), 0);

  const page = await play(await profile(t, browser));
  await page.emulateMedia({ media: "print" });
  assert.equal(await page.getByRole("button", { name: /^(Play|Roll)/ }).count(), 0);
  assert.equal(await page.locator(".panel").isVisible(), false);
  await sees(page, "Wrestle");

  await page.evaluate(() => {
    document.body.appendChild(document.createElement("script")).text = "window.ran = true";
  });
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert(!readFileSync(new URL(reef), "utf8").includes("cm-content"), "It carries the editor.");
});

for (const [colorScheme, viewport] of [
  ["light", DESKTOP],
  ["dark", PHONE],
]) {
  test(`axe finds nothing serious in the panel, ${colorScheme}`, async (t) => {
    const page = await play(await profile(t, browser, { colorScheme, viewport }));
    await page.evaluate(axe.source);
    const look = async () => {
      const { violations } = await page.evaluate(() => axe.run("rulesmith-play"));
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
      );
      assert(await page.locator(".body").evaluate((box) => box.scrollWidth <= box.clientWidth));
    };

    await look();
    await click(page, "Edit");
    await look();
    await click(page, "Talents and things");
    await look();
    await click(page, "All rolls");
    await tap(page, "Swim");
    await page.getByLabel("Dice from the table").fill("4, 5");
    await page.locator(".face").first().waitFor();
    await seesChance(page, "Success", "83.33%");
    await look();

    await page.keyboard.press("Escape");
    await page.locator(".panel").waitFor({ state: "hidden" });
  });
}

test("an author adds a talent and a character who has it, from forms", async () => {
  await goTo(author, "Write");
  await replaceText(author, REEF);
  await click(author, "Add a talent");
  await author.getByLabel("Name", { exact: true }).fill("Webbed Feet");
  await author.locator("#talent-value option").first().waitFor({ state: "attached" });
  await click(author, "Write it");
  await seesAtEnd(author, 'adjust total by 1 "Webbed Feet"');

  await click(author, "Add a character");
  await author.getByLabel("Name", { exact: true }).fill("Old Cy");
  const wits = author.getByLabel("Wits", { exact: true });
  await wits.fill("lots");
  await click(author, "Raise Brawn");
  await sees(author, "Wits cannot be “lots”");
  assert.equal(await wits.evaluate((box) => box.form.checkValidity()), false);
  await wits.fill("2");
  await click(author, "Talents and things");
  await author.getByRole("dialog").getByRole("switch", { name: "Webbed Feet" }).check();
  await click(author, "Write it");
  await seesAtEnd(author, 'has "Webbed Feet"');

  await author.locator("#rule").selectOption("swim");
  await author.locator("#character").selectOption("old_cy");
  await seesChance(author, "Success", "83.33%");
});
