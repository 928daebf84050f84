// The book: an author's chapters and pictures in it, and its printed pages.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test, { after } from "node:test";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import {
  click,
  copyGame,
  downloaded,
  fileOf,
  goTo,
  launch,
  open,
  pick,
  profile,
  ROOT,
  sees,
  startGame,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

const MAP = readFileSync(join(ROOT, "docs/workbench.png"));

test("the book is read and downloaded, in either edition", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await goTo(page, "Book");
  const book = page.frameLocator("iframe");
  await book.getByRole("link", { name: "Climb" }).first().click();
  await book.getByRole("heading", { name: "Climb" }).first().waitFor();
  assert.match(readFileSync(await downloaded(page, "Web page"), "utf8"), /Get up something steep/);
  assert.equal(await book.locator("pre").count(), 0);

  await click(page, "For the designer");
  await book.getByText("outcome Success when").first().waitFor();
});

test("chapters go in the order chosen, with their pictures, and are kept", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await goTo(page, "Book");
  await pick(page, "Add chapters or pictures", [
    fileOf("end.md", "# Farewell\n\n![The coast](images/map.png)\n"),
    fileOf("start.md", "# Welcome\n"),
  ]);
  await sees(page, "This picture is not in the book");

  await pick(page, "Add chapters or pictures", [
    fileOf("map.png", MAP),
    fileOf("huge.png", Buffer.alloc(2 << 20)),
  ]);
  await sees(page, "huge.png is larger than the limit");
  await click(page, "Move start.md up");
  await page.reload();

  const book = page.frameLocator("iframe");
  const picture = book.getByRole("img", { name: "The coast" });
  assert((await picture.evaluate((img) => img.decode().then(() => img.naturalWidth))) > 100);
  assert.deepEqual(await book.locator(".written h2").allTextContents(), ["Welcome", "Farewell"]);

  await page.getByLabel("end.md", { exact: true }).uncheck();
  await picture.waitFor({ state: "detached" });
  await click(page, "Share");
  const zip = unzipSync(readFileSync(await downloaded(page, /zip/i)));
  assert(MAP.equals(zip["map.png"]));
});

test("the contents give the page on which each entry is printed", async (t) => {
  const context = await profile(t, browser);
  const author = await open(context);
  await copyGame(author, /Soterion/);
  await goTo(author, "Book");
  const file = await downloaded(author, "Web page");

  const page = await open(context, pathToFileURL(file).href);
  const pdf = await page.pdf({ preferCSSPageSize: true });
  const text = execFileSync("pdftotext", ["-", "-"], { input: pdf, encoding: "utf8" });
  const pages = text.split("\f").slice(0, -1);
  const listed = await page
    .locator("nav a")
    .evaluateAll((links) => links.map((link) => [link.textContent, Number(link.dataset.page)]));

  assert(listed.length > 12 && pages.length > 4);
  for (const [title, number] of listed) {
    assert(pages[number - 1].split("\n").includes(title), `${title} is not on page ${number}`);
  }
  assert.deepEqual(listed.at(-1), ["Reference for the GM", pages.length]);
});
