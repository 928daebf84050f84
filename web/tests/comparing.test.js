// Several questions at once: two values, several characters and several games.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test, { after } from "node:test";
import {
  click,
  downloaded,
  launch,
  open,
  PARTY,
  profile,
  replaceText,
  sees,
  seesChance,
  startGame,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

async function unfolded(t, title) {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await replaceText(page, PARTY);
  await page.getByLabel("Dc", { exact: true }).waitFor();
  await page.getByLabel("Skill", { exact: true }).fill("0");
  await seesChance(page, "Success", "27.78%");
  await page.getByText(title).click();
  return page;
}

function seesRow(page, name) {
  return page.locator(".fold").getByRole("row", { name, exact: true }).waitFor();
}

test("two values are drawn as a grid, either way round", async (t) => {
  const page = await unfolded(t, "Two values together");
  await seesRow(page, "Total Success Failure");
  await seesRow(page, "9 11.11%");
  const csv = readFileSync(await downloaded(page, "Download the grid as CSV"), "utf8");
  assert.match(csv, /^9,0\.1111\d*,0$/m);

  await page.getByLabel("Down the side").selectOption("Outcome");
  await seesRow(page, "Success 11.11% 8.33% 5.56% 2.78%");
});

test("each character rolls with their own rank, and a name stays text", async (t) => {
  const page = await unfolded(t, "Every character");
  await page.locator(".fold").getByRole("button", { name: "Table" }).click();
  await seesRow(page, "Ada 41.67% 58.33%");
  await seesRow(page, "<b>Bo</b> 72.22% 27.78%");

  await page.getByRole("checkbox", { name: "Ada" }).uncheck();
  await page.locator(".fold").getByRole("row", { name: "Ada" }).waitFor({ state: "detached" });
});

test("a rule stands beside another game's, and beside plain dice", async (t) => {
  const page = await unfolded(t, "Side by side");
  await click(page, "Add a rule or dice");
  await page.getByLabel("Game 2").selectOption("pf2e");
  await page.getByLabel("Rule 2").selectOption("skill_check");
  await page.getByLabel("Inputs 2").fill("bonsu=5");
  await page.locator(".other .problem", { hasText: "bonus" }).waitFor();
  await page.getByLabel("Inputs 2").fill("bonus=5 dc=15");
  await page.locator(".fold").getByRole("button", { name: "Table" }).click();
  await seesRow(page, "Success 27.78% 50.00%");

  await click(page, "Add a rule or dice");
  await page.getByLabel("Game 3").selectOption("Plain dice");
  await page.getByLabel("Dice 3").fill("d12");
  await page.locator(".fold").getByRole("button", { name: "At least" }).click();
  await seesRow(page, "11 8.33% 75.00% 16.67%");

  await click(page, "Remove question 2");
  await sees(page, "d12");
  await seesRow(page, "11 8.33% 16.67%");
});
