// An author's real jobs, from the file as it is double-clicked.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test, { after } from "node:test";
import {
  click,
  copyGame,
  downloaded,
  goTo,
  launch,
  open,
  pick,
  profile,
  ROOT,
  replaceText,
  sees,
  seesChance,
  startGame,
  stored,
  typeAtEnd,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

test("dice give their curves, as a table, a picture and CSV", async (t) => {
  const page = await open(await profile(t, browser, { offline: true }));
  await sees(page, "average 10.5");
  await page.getByLabel("Dice 2", { exact: true }).fill("2d6");
  await click(page, "At least");
  await click(page, "Table");
  await page.getByRole("row", { name: "7 90.74% 58.33%" }).waitFor();

  assert.match(
    readFileSync(await downloaded(page, "Download as CSV"), "utf8"),
    /^\uFEFFTotal,3d6,2d6\n2,1,1\n3,1,0.97222/,
  );
  assert.equal(
    readFileSync(await downloaded(page, "Download as PNG")).toString("latin1", 1, 4),
    "PNG",
  );
  assert.doesNotMatch(readFileSync(await downloaded(page, "Download as SVG"), "utf8"), /var\(/);

  await page.getByLabel("Dice 1", { exact: true }).fill("6d6>=5");
  await page.locator(".dice-row .chip").first().click();
  await page.locator(".dice-row").first().locator(".facts").waitFor();
});

test("from an empty browser to a balanced, tested skill", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await click(page, "Add a skill");
  await page.getByLabel("Name", { exact: true }).fill("Swim");
  await page.getByLabel("It depends on the").fill("water");
  await page.getByLabel("Situation 1", { exact: true }).fill("calm");
  await page.getByLabel("Situation 2", { exact: true }).fill("white water");
  await click(page, "Write it");

  await page.getByLabel("Water", { exact: true }).selectOption("White water");
  await page.getByLabel("Skill", { exact: true }).fill("1");
  await seesChance(page, "Success", "41.67%");

  await page.getByLabel("Dice from the table").fill("4, 4");
  await sees(page, /margin >= 0 \(0 >= 0\)/);
  await click(page, "Keep as an example");
  await click(page, "Keep it");
  await sees(page, "2 examples pass");

  const [{ files }] = await stored(page);
  await replaceText(page, files[0].text.replace("Average: 9", "Average: 10"));
  await seesChance(page, "Success", "27.78%");
  await sees(page, "2 examples fail");
});

test("the editor mends, completes, explains, finds, renames and formats", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  const text = async () => (await stored(page))[0].files[0].text;

  await typeAtEnd(page, '# 🎲\nskill Jump uses "Skill Roll" {\nshift dificulty by 1\n}\n');
  await page.locator(".cm-lintRange-error", { hasText: /^dificulty$/ }).waitFor();
  await click(page, "Write difficulty");
  await sees(page, "No mistakes");
  await click(page, "Format");
  await page.waitForFunction(() =>
    document.querySelector(".cm-content").textContent.includes("  shift difficulty by 1"),
  );

  await typeAtEnd(page, "change ");
  await page.keyboard.type("Cli");
  await page.getByRole("option", { name: /Climb/ }).locator("visible=true").click();
  assert.match(await text(), /change Climb$/);
  await page.keyboard.type(" {");
  await page.keyboard.press("Enter");
  await page.keyboard.insertText("adjust total by 1");
  assert.match(await text(), /change Climb \{\n {2}adjust total by 1\n\}$/);

  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Home");
  for (let step = 0; step < 9; step++) {
    await page.keyboard.press("ArrowRight");
  }
  await page.keyboard.press("F12");
  await page.locator(".cm-activeLine", { hasText: "skill Climb" }).waitFor();
  const { x, y } = await page.evaluate(() =>
    getSelection().getRangeAt(0).getBoundingClientRect().toJSON(),
  );
  await page.mouse.move(x + 12, y + 8);
  await page.locator(".hover", { hasText: "Get up something steep" }).waitFor();

  await page.keyboard.press("F2");
  await page.getByLabel("New name").fill("Scale Walls");
  await page.keyboard.press("Enter");
  await sees(page, "Renamed in 3 places.");
  assert.match(await text(), /skill "Scale Walls" uses.*change "Scale Walls"/s);
});

test("characters act and oppose", async (t) => {
  const page = await open(await profile(t, browser));
  await copyGame(page, /Warhammer.*2nd/);
  await page.getByLabel("Try", { exact: true }).and(page.locator("select")).selectOption("Sneak");
  await page.getByLabel("Character", { exact: true }).selectOption("Wolfgang");
  await page.getByLabel("Against").selectOption("Watchman");
  await page.getByLabel("Dice from the table").fill("63 39");
  await page.locator(".verdict-word", { hasText: "Stalemate" }).waitFor();
});

test("house rules are stacked, compared and found in conflict", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  for (const [name, average] of [
    ["Grim", 11],
    ["Gentle", 8],
  ]) {
    await goTo(page, "House rules");
    await click(page, "New house rule");
    await page.getByLabel("What is it called?").fill(name);
    await click(page, "Write it");
    await replaceText(
      page,
      `ruleset ${name} extends ".."\nchange Difficulty { replace Average: ${average} }\n`,
    );
  }

  await goTo(page, "House rules");
  await sees(page, "These house rules conflict");
  await page.getByLabel("Gentle").and(page.locator("input")).uncheck();
  await sees(page, "1 example breaks");
  await page.getByRole("row", { name: /Climb Nerf.*30\.56/ }).waitFor();
  await page.getByRole("img", { name: /in Climb|in Skill Roll/ }).waitFor();
});

test("a chapter is proofread in every format, and leads to the rule", async (t) => {
  const page = await open(await profile(t, browser));
  await copyGame(page, /Soterion/);
  await goTo(page, "Proofread");
  for (const name of ["entry.docx", "entry.pdf", "entry.html", "endless.pdf", "entry.md"]) {
    await pick(page, "Choose a file", join(ROOT, "tests/pages", name));
    if (name === "endless.pdf") {
      await sees(page, /could not be proofread|cannot be read|could not be read/);
    } else {
      await sees(page, "2 findings");
      assert.equal(await page.locator(".sheet .mark.is-wrong").count(), 2, name);
    }
    if (name !== "entry.md") {
      await click(page, "Another chapter");
    }
  }
  await page.locator(".finding button.link").first().click();
  await page.locator(".cm-activeLine").waitFor();
});

test("a control shows what was set before the engine answers", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await replaceText(
    page,
    "skill Row {\ninput skill: 0..5\ninput windy: yes/no = no\nroll total = d6 + skill\n}\n",
  );
  await page.getByLabel("Windy").waitFor();
  await page.evaluate(() => {
    Worker.prototype.postMessage = () => {};
  });

  await page.getByLabel("Windy").check();
  await page.getByLabel("Skill slider").fill("1");
  assert.equal(await page.getByLabel("Skill", { exact: true }).inputValue(), "1");
});

test("the tutorial is followed in place", async (t) => {
  const page = await open(await profile(t, browser));
  await click(page, "Take the tutorial");
  for (const result of ["No mistakes", undefined, "1 mistake", "1 example passes"]) {
    await click(page, "Next");
    if (result) {
      await click(page, "Put it in the editor");
      await sees(page, result);
    }
  }
  await page.getByLabel("Skill", { exact: true }).fill("2");
  await page.getByLabel("Surface").selectOption("Wall");
  await page.getByLabel("Raining").check();
  await seesChance(page, "Success", "41.67%");
});

test("a recipe opens with one click", async (t) => {
  const page = await open(await profile(t, browser));
  for (const recipe of ["Roll under", "Symbol dice", "House rules"]) {
    await goTo(page, "Learn");
    await click(page, `Open and try: ${recipe}`);
    await sees(page, /examples? pass/);
    await page.locator("[data-fresh=true]").waitFor();
  }
});
