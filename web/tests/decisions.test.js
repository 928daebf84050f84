// Rules that leave a choice to the player.

import assert from "node:assert/strict";
import test, { after } from "node:test";
import {
  click,
  LUCK,
  launch,
  open,
  profile,
  replaceText,
  sees,
  seesChance,
  startGame,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

test("a roll stops at a choice, and says what each option is worth", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await replaceText(page, LUCK);
  await seesChance(page, "Success", "60");
  await page.getByRole("row", { name: "9..11 12 - total" }).waitFor();

  await page.getByLabel("Dice from the table").fill("10");
  await page.getByRole("row", { name: "2 best 100%" }).waitFor();
  await page.getByRole("row", { name: "1 0%" }).getByRole("button").click();
  await sees(page, "1, as decided");
  assert.equal(await page.locator(".verdict-word").textContent(), "Failure");

  await click(page, "Keep as an example");
  await click(page, "Keep it");
  await sees(page, "1 example passes");

  await click(page, "Choose again");
  await click(page, "Finish with the best play");
  await sees(page, "2, by best play");

  await page.getByLabel("Dice from the table").fill("");
  await page.getByLabel("Dice", { exact: true }).fill("2d6+1");
  await seesChance(page, "Success", "41.67%");
});

test("balance finds the number that gives a chance", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await replaceText(page, LUCK);
  await seesChance(page, "Success", "60");

  await page.getByText("Balance", { exact: true }).click();
  await page.getByRole("checkbox", { name: "Success" }).check();
  await page.getByLabel("Chance that you want").fill("71%");
  await page.getByRole("row", { name: "71% 5 70.00%" }).waitFor();
  await click(page, "Talents");
  await sees(page, "No talent changes Check.");
});

test("an option that is not listed can be typed", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await replaceText(page, LUCK.replace("0..10 = 3", "0..500 = 500"));
  await seesChance(page, "Success", "100%");
  await page.getByLabel("Dice from the table").fill("2");
  await page.getByLabel("Type one").fill("499");
  await click(page, "Choose it");
  await sees(page, "499, as decided");
});
