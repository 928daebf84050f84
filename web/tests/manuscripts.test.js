// Pinning a chapter's figures, filling in its live numbers, and drafting rules from a book.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import {
  click,
  downloaded,
  fileOf,
  goTo,
  launch,
  open,
  pick,
  profile,
  sees,
  startGame,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

const CHAPTER = `# Trade

Example: Oda has 58 coins. She spends 21 coins on salt, which leaves 37 coins.

A mule costs 40 crowns. A horse is sold for 80 at any fair.
`;

async function withChapter(t, text) {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await goTo(page, "Proofread");
  await pick(page, "Choose a file", fileOf("trade.md", text));
  return page;
}

async function retype(page, text) {
  await click(page, "Edit the text");
  await page.getByLabel("The chapter’s text").fill(text);
  await click(page, "Findings");
}

test("what agrees is pinned, and an edit that breaks it is found after a reload", async (t) => {
  const page = await withChapter(t, CHAPTER);
  await sees(page, "Nothing wrong in the 3 of 5 figures");
  await click(page, "Pin what agrees");
  await sees(page, "and 1 pin.");

  await page.reload();
  await retype(page, CHAPTER.replace("37", "38"));
  await sees(page, "1 finding");
  await click(page, "Remove the pin");
  await sees(page, "and 0 pins.");
});

test("a pin is made by clicking figures, and a false one is refused", async (t) => {
  const page = await withChapter(t, CHAPTER);
  await click(page, "80: unchecked");
  await click(page, "Say what it should equal");
  await page.getByLabel("80 equals").fill("3 *");
  await click(page, "40: unchecked");
  await click(page, "Pin it");
  await sees(page, /comes to 120/);

  await page.getByLabel("80 equals").fill("2 * [40]");
  await click(page, "Pin it");
  await sees(page, "Nothing wrong in the 5 of 5 figures");
  await retype(page, CHAPTER.replace("40", "45"));
  await sees(page, /comes to 90, not 80/);
});

test("live numbers are filled in, and a bad one is pointed at", async (t) => {
  const page = await withChapter(t, "A wall is `rules: Difficulty.Hrad`.\n");
  await click(page, "Live numbers");
  await sees(page, /Line 1:/);
  await click(page, "Edit the text");
  await page.getByLabel("The chapter’s text").fill("A wall is `rules: 6 * 2`.\n");
  await click(page, "Live numbers");
  assert.equal(readFileSync(await downloaded(page, "Download"), "utf8"), "A wall is 12.\n");
});

test("a game is drafted from a book and a sheet", async (t) => {
  const page = await open(await profile(t, browser));
  await pick(page, "Draft from your book", [
    fileOf("book.md", "# Rules\n\nTo make a skill check, roll 3d8 against the difficulty.\n"),
    fileOf("skills.csv", "Skill;Attribute\nRow;Grit\nBluff;Guile\n"),
  ]);
  await sees(page, /Drafted 2 skills/);
  await sees(page, "No mistakes");
  await sees(page, /roll total = 3d8/);
});

test("a sheet adds its skills to the open game", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await pick(page, "Add files or spreadsheets", [
    fileOf("More Skills.csv", "Skill,Attribute\nClimb,Agility\nJuggle,Agility\n"),
  ]);
  await sees(page, "Drafted 1 skill and 0 characters");
  await sees(page, "The game already has Climb");
  await goTo(page, "Book");
  await page.frameLocator("iframe").getByRole("heading", { name: "Juggle" }).waitFor();
});
