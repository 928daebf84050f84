// Opens the built file in Chromium, and does what an author does again and again.

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const FILE = new URL("../dist/rulesmith.html", import.meta.url).href;
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const DESKTOP = { width: 1366, height: 820 };
export const PHONE = { width: 390, height: 780 };

/** A rule with a decision. */
export const LUCK = `ruleset "Luck"
mechanic Check {
input dice: dice to roll = d20
input luck: 0..10 = 3
roll total = dice
decide spent: 0..luck "Luck to spend" when outcome is Failure
adjust total by spent "Luck"
outcome Success when total >= 12
outcome Failure otherwise
aim for Success
}
`;

/** A skill and two characters. */
export const PARTY = `ruleset "Party"
skill Climb {
input skill: 0..5 = my rank
input dc: whole number = 9
roll dice = 2d6
let total = dice + skill
outcome Success when total >= dc
outcome Failure otherwise
}
character Ada { Climb: 1 }
character "<b>Bo</b>" { Climb: 3 }
`;

const scratch = mkdtempSync(join(tmpdir(), "rulesmith-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function launch() {
  const places = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  assert(executablePath, "Install Chromium, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Serves the file from this machine, as a static host would. */
export async function serve() {
  const html = readFileSync(new URL(FILE));
  const server = createServer((_, response) =>
    response.setHeader("content-type", "text/html").end(html),
  );
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  server.unref();
  return `http://127.0.0.1:${server.address().port}/`;
}

/** A browser profile of its own for one test, which fails if a page throws or asks for anything. */
export async function profile(test, browser, options = {}) {
  const context = await browser.newContext({ viewport: DESKTOP, ...options });
  context.setDefaultTimeout(Number(process.env.PATIENCE ?? 30) * 1000);
  const troubles = [];
  context.on("weberror", (error) => troubles.push(error.error().stack));
  context.on("request", (request) => {
    if (!request.isNavigationRequest() && !/^(blob|data):/.test(request.url())) {
      troubles.push(`asked for ${request.url()}`);
    }
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(troubles, []);
  });
  return context;
}

export async function open(context, address = FILE) {
  const page = await context.newPage();
  await page.goto(address);
  return page;
}

export function click(page, name) {
  return page
    .getByRole("button", { name, exact: typeof name === "string" })
    .last()
    .click();
}

export function goTo(page, place) {
  return page
    .getByRole("navigation", { name: "Places" })
    .getByRole("link", { name: place })
    .click();
}

export function sees(page, text) {
  return page.getByText(text).locator("visible=true").first().waitFor();
}

export function seesChance(page, outcome, chance) {
  return page
    .locator("[data-fresh=true] .outcomes tr", { hasText: outcome })
    .getByText(chance)
    .waitFor();
}

export async function startGame(page) {
  await click(page, /Two dice and a skill/);
  await sees(page, "1 example passes");
}

export async function copyGame(page, title) {
  await click(page, title);
  await click(page, /Copy the whole game/);
  await sees(page, /examples? pass/);
}

export async function replaceText(page, text) {
  await page.locator(".cm-content").click();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
}

export async function typeAtEnd(page, text) {
  await page.locator(".cm-content").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(text);
}

/** The editor draws only the lines near those in view. */
export async function seesAtEnd(page, text) {
  await page.locator(".cm-content").press("Control+End");
  await sees(page, text);
}

export async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, button)]);
  const path = join(mkdtempSync(join(scratch, "saved-")), download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

export async function pick(page, button, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), click(page, button)]);
  await chooser.setFiles(files);
}

export function fileOf(name, content) {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
}

export function stored(page) {
  return page.evaluate(() => {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith("rulesmith/project/"));
    return keys.map((key) => JSON.parse(localStorage[key])).sort((a, b) => a.changed - b.changed);
  });
}
