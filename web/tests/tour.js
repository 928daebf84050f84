// Walks through every place of the workbench, and calls `look` at each.

import { join } from "node:path";
import {
  click,
  copyGame,
  goTo,
  LUCK,
  PARTY,
  pick,
  ROOT,
  replaceText,
  sees,
  typeAtEnd,
} from "./support.js";

export async function tour(page, look) {
  const isPhone = page.viewportSize().width < 860;
  const turnTo = (pane) => isPhone && click(page, pane);

  await sees(page, "average 10.5");
  await sees(page, "Two dice and a skill");
  await look("dice");
  await goTo(page, "Book");
  await sees(page, "Two dice and a skill");
  await look("no-game");

  await goTo(page, "Write");
  await click(page, /Two dice and a skill/);
  await sees(page, "1 example passes");
  await turnTo("Try");
  await page.locator(".try .chart").waitFor();
  await look("write");
  await page.getByLabel("Dice from the table").fill("3, 5");
  await sees(page, "Keep as an example");
  await look("roll");
  await page.getByText("Two values together").click();
  await page.locator(".pairs").scrollIntoViewIfNeeded();
  await look("pairs");
  await page.getByText("Two values together").click();
  await page.getByText("Side by side").click();
  await click(page, "Add a rule or dice");
  await page.getByLabel("Game 2").selectOption("pf2e");
  await page.getByLabel("Rule 2").selectOption("skill_check");
  await page.getByLabel("Inputs 2").fill("bonus=5 dc=15");
  await sees(page, "Skill Check, bonus=5 dc=15");
  await page.locator(".fold .chart").scrollIntoViewIfNeeded();
  await look("side-by-side");
  await page.getByText("Side by side").click();

  await turnTo("Edit");
  await click(page, "Add a skill");
  await sees(page, "How hard is it?");
  await look("add-a-skill");
  await click(page, "Cancel");
  await click(page, "Add a talent");
  await page.locator("#talent-value option").first().waitFor({ state: "attached" });
  await look("add-a-talent");
  await click(page, "Cancel");
  await click(page, "Add a character");
  await sees(page, "Talents and things");
  await look("add-a-character");
  await click(page, "Cancel");
  await typeAtEnd(page, "\nchange Climb { shift dificulty by 1 }\n");
  await sees(page, "Write difficulty");
  await look("mistake");
  await click(page, "Share");
  await look("share");
  await click(page, "Close");

  await replaceText(page, PARTY);
  await turnTo("Try");
  await page.getByText("Every character").click();
  await page.locator(".fold .chart").scrollIntoViewIfNeeded();
  await look("characters");
  await page.getByText("Every character").click();

  await turnTo("Edit");
  await replaceText(page, LUCK);
  await turnTo("Try");
  await sees(page, "Best play");
  await look("best-play");
  await page.getByLabel("Dice from the table").fill("10");
  await sees(page, "Finish with the best play");
  await page.locator(".offer").scrollIntoViewIfNeeded();
  await look("choice");
  await page.getByText("Balance", { exact: true }).click();
  await page.getByRole("checkbox", { name: "Success" }).check();
  await page.getByRole("row", { name: "50% 1" }).scrollIntoViewIfNeeded();
  await look("balance");

  await goTo(page, "Dice");
  await copyGame(page, /Soterion/);
  await turnTo("Files");
  await look("files");
  await page.locator(".project-button").click();
  await look("projects");
  await click(page, "Close");

  await goTo(page, "Proofread");
  await look("inbox");
  await pick(page, "Choose a file", join(ROOT, "tests/pages/entry.md"));
  await sees(page, "2 findings");
  await look("proofread");
  await page.locator(".sheet .mark.is-confirmed").last().click();
  await click(page, "Say what it should equal");
  await page.locator(".sheet .mark.is-given").first().dispatchEvent("click");
  await look("pinning");
  await click(page, "Edit the text");
  await page.getByLabel("The chapter’s text").fill("A hard task needs `rules: Difficulty.Hard`.\n");
  await click(page, "Live numbers");
  await page.getByLabel("The text, filled in").waitFor();
  await look("live-numbers");
  await goTo(page, "Book");
  await page.frameLocator("iframe").getByRole("heading").first().waitFor();
  await look("book");

  await goTo(page, "Dice");
  await page.locator(".pill", { hasText: "Soterion" }).click();
  await click(page, /Add my own skills/);
  await sees(page, "1 example passes");
  await goTo(page, "House rules");
  await page.getByLabel("Chained Eights").and(page.locator("input")).check();
  await page.locator(".chart").waitFor();
  await look("house-rules");

  await goTo(page, "Dice");
  await pick(page, "Draft from your book", join(ROOT, "tests/pages/entry.md"));
  await sees(page, "Drafted");
  await look("draft");

  await goTo(page, "Learn");
  await sees(page, "Open and try");
  await look("learn");
  await click(page, /Take the tutorial/);
  await click(page, "Next");
  await click(page, "Put it in the editor");
  await sees(page, "No examples yet");
  await turnTo("Tutorial");
  await look("tutorial");
}
