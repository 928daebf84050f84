// An author's work is never lost, and a stranger's text never runs.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test, { after } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import {
  click,
  downloaded,
  FILE,
  fileOf,
  goTo,
  launch,
  open,
  pick,
  profile,
  ROOT,
  replaceText,
  sees,
  seesAtEnd,
  seesChance,
  serve,
  startGame,
  stored,
  typeAtEnd,
} from "./support.js";

const browser = await launch();
const SITE = await serve();
after(() => browser.close());

test("edits survive a reload, a crash and a second tab", async (t) => {
  const context = await profile(t, browser);
  const first = await open(context, SITE);
  await startGame(first);
  await typeAtEnd(first, "# before the reload\n");
  await first.reload();
  await sees(first, "# before the reload");

  const second = await open(context, `${SITE}#write`);
  await typeAtEnd(second, "# from the second tab\n");
  await seesAtEnd(first, "# from the second tab");
  await typeAtEnd(first, "# from the first tab\n");
  await seesAtEnd(second, "# from the first tab");

  await second.close();
  const session = await context.newCDPSession(first);
  await Promise.all([first.waitForEvent("crash"), void session.send("Page.crash").catch(() => {})]);
  const third = await open(context, `${SITE}#write`);
  await seesAtEnd(third, "# from the first tab");
  assert.equal((await stored(third)).length, 1);
});

test("a change that this tab never heard of is kept beside its own", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await page.evaluate(() => {
    const key = Object.keys(localStorage).find((key) => key.includes("project/"));
    localStorage[key] = localStorage[key].replace("Get up", "Theirs");
  });
  await typeAtEnd(page, "# Ours");
  await sees(page, "Both are kept");
  const texts = (await stored(page)).map(({ files }) => files[0].text);
  assert.deepEqual(
    texts.map((text) => [text.includes("Theirs"), text.includes("# Ours")]),
    [
      [true, false],
      [false, true],
    ],
  );
});

test("full storage is told at once, with the download", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await page.evaluate(() => {
    for (let size = 1 << 22, at = 0; size >= 1; at++) {
      try {
        localStorage[`filler ${at}`] = "x".repeat(size);
      } catch {
        size /= 2;
      }
    }
  });
  await typeAtEnd(page, "# There is no room left for this line at all.");
  await sees(page, "is not saved");
  const zip = unzipSync(readFileSync(await downloaded(page, "Download it")));
  assert.match(strFromU8(zip["main.rules"]), /no room left/);

  await page.evaluate(() => localStorage.removeItem("filler 0"));
  await click(page, "Try saving again");
  await sees(page, /^Saved$/);
  assert.match((await stored(page))[0].files[0].text, /no room left/);
});

test("with storage blocked, all else works", async (t) => {
  const context = await profile(t, browser);
  await context.addInitScript(() => {
    for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("denied", "SecurityError");
        },
      });
    }
  });
  const page = await open(context);
  await startGame(page);
  await sees(page, "is not saved");
});

test("deleting can be undone, even after a reload", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  await click(page, "Delete main.rules");
  await click(page, "Undo");
  await sees(page, "Get up something steep");

  await click(page, "My game");
  await click(page, "Delete My game");
  await page.reload();
  await click(page, "Projects");
  await click(page, "Restore My game");
  await click(page, "Close");
  await sees(page, "1 example passes");
});

test("a zip comes in as people make them, and goes out unchanged", async (t) => {
  const game =
    "ruleset Zipped\r\nmechanic Flip {\r\n  roll total = d4\r\n  outcome Héads when total = 1\r\n  outcome Tails otherwise\r\n}\r\n";
  const zip = zipSync({
    "My Game/game.rules": Buffer.from(`\uFEFF${game}`, "utf16le"),
    "My Game/house/a.rules": strToU8('ruleset A extends ".."\n'),
    "My Game/cover.psd": strToU8(""),
    "My Game/../escape.rules": strToU8(""),
    "__MACOSX/My Game/._game.rules": strToU8("\0"),
  });
  const page = await open(await profile(t, browser));
  await pick(page, "Open your files", fileOf("Zipped.zip", zip));
  await seesChance(page, "Héads", "25.00%");
  await sees(page, /Left out .*cover\.psd/);

  await click(page, "Share");
  const saved = unzipSync(readFileSync(await downloaded(page, /as a zip/)));
  assert.deepEqual(Object.keys(saved), ["game.rules", "house/a.rules"]);
  assert.equal(strFromU8(saved["game.rules"]), game.replaceAll("\r", ""));
});

test("a link carries a game and its question, beside the reader's own", async (t) => {
  const author = await open(await profile(t, browser), SITE);
  await startGame(author);
  await typeAtEnd(author, "# By the author");
  await author.locator("#rule").selectOption("climb");
  await author.getByLabel("Skill", { exact: true }).fill("5");
  await author.getByLabel("Surface").selectOption("Ice");
  await click(author, "Share");
  await author.waitForFunction(() => document.querySelector("#link").value);
  const link = await author.getByLabel("A link").inputValue();

  const reader = await open(await profile(t, browser), SITE);
  await startGame(reader);
  const [own] = await stored(reader);
  await reader.goto(link);
  await seesChance(reader, "Success", "58.33%");
  await reader.reload();
  await seesAtEnd(reader, "# By the author");

  const changed = link.replace(
    /(.{40}).(.{40})$/,
    (all, before, after) => `${before}${all[40] === "A" ? "B" : "A"}${after}`,
  );
  const bomb = `${SITE}#share=1.${gzipSync(Buffer.alloc(40 << 20)).toString("base64url")}`;
  for (const damaged of [link.slice(0, -20), changed, bomb, `${SITE}#share=`]) {
    await reader.goto(damaged);
    await sees(reader, "This link is damaged");
    await click(reader, "Dismiss");
  }
  await reader.goto(link.replace("=1.", "=2."));
  await sees(reader, "newer rulesmith");

  const projects = await stored(reader);
  assert.deepEqual([projects.length, projects[0]], [2, own]);
});

test("from a file, a copy of the workbench carries the game", async (t) => {
  const author = await open(await profile(t, browser));
  await startGame(author);
  await typeAtEnd(author, "# </script><!-- Inside the copy");
  await click(author, "Share");
  assert.equal(await author.getByLabel("A link").count(), 0);
  const copy = pathToFileURL(await downloaded(author, /Save a workbench/)).href;

  const reader = await open(await profile(t, browser, { offline: true }), copy);
  await seesAtEnd(reader, "Inside the copy");
  await typeAtEnd(reader, "\n# The reader's line");
  await reader.reload();
  await sees(reader, "# The reader's line");
  await sees(reader, "1 example passes");
});

test("what the first version stored and linked still opens", async (t) => {
  const kept = JSON.parse(readFileSync(join(ROOT, "web/tests/stored-1.json"), "utf8"));
  const page = await open(await profile(t, browser));
  await page.evaluate((storage) => Object.assign(localStorage, storage), {
    ...kept.storage,
    "rulesmith/project/later": '{"version":99}',
  });
  await page.reload();
  await click(page, "Old Game");
  await seesChance(page, "Hit", "75.00%");
  await click(page, "Old Game");
  await sees(page, "from a newer rulesmith");
  await click(page, "Close");

  await page.goto(FILE + kept.game_link);
  await seesChance(page, "Hit", "100%");
  await page.goto(FILE + kept.dice_link);
  await sees(page, "average 7");
  assert.equal(
    await page.evaluate(() => localStorage["rulesmith/project/later"]),
    '{"version":99}',
  );
});

test("the project and the link that 0.2 made open whole", async (t) => {
  const kept = JSON.parse(readFileSync(join(ROOT, "tests/released/0.2/workbench.json"), "utf8"));
  const page = await open(await profile(t, browser));
  const book = page.frameLocator("iframe");
  await page.evaluate((storage) => Object.assign(localStorage, storage), kept.storage);
  await page.reload();
  await click(page, "harbour");
  await sees(page, "1 example passes");
  await goTo(page, "Book");
  await book.getByText("A calm sea is 6.").waitFor();
  await book.getByRole("img", { name: "The quay" }).waitFor();
  const [project] = await stored(page);
  assert.deepEqual(project.files, JSON.parse(Object.values(kept.storage)[0]).files);

  const visitor = await open(await profile(t, browser), FILE + kept.link);
  await visitor.frameLocator("iframe").getByRole("heading", { name: "Long Stroke" }).waitFor();
});

test("long work can be stopped, and typing never waits for it", async (t) => {
  const page = await open(await profile(t, browser));
  await startGame(page);
  const rule = (dice) =>
    `mechanic Big {\n  roll total = ${dice}\n  outcome Hit when total > 3\n  outcome Miss otherwise\n}\n`;
  await replaceText(
    page,
    `formula F { let result = nothing }\n${rule("900d1000 keep highest 450")}`,
  );
  await sees(page, "1 mistake");
  await page.getByRole("region", { name: "Try" }).getByRole("button", { name: "Stop" }).click();
  await sees(page, "Stopped.");

  await click(page, "Try again");
  await replaceText(page, rule("d6"));
  await seesChance(page, "Hit", "50.00%");
});

test("an engine that dies is restarted", async (t) => {
  const context = await profile(t, browser);
  await context.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (job) {
      // The worker then throws, as it does when the engine traps.
      post.call(this, job.request?.dice?.[0]?.text === "d13" ? { ...job, attachment: null } : job);
    };
  });
  const page = await open(context);
  await page.getByLabel("Dice 1", { exact: true }).fill("d13");
  await sees(page, "has been restarted");
  await page.getByLabel("Dice 1", { exact: true }).fill("d12");
  await sees(page, "average 6.5");
});

test("markup in names and prose stays text", async (t) => {
  const markup = "<img src=x onerror=top.ran=1><script>top.ran=1</script>";
  const game = `ruleset "${markup}"
skill "${markup}" {
  > ${markup} [link](javascript:top.ran=1)
  input "${markup}": 0..2 "${markup}"
  roll total = d6 + "${markup}"
  outcome "=1+1 ${markup}" when total > 3
  outcome Miss otherwise
  say "${markup}"
}`;
  const page = await open(await profile(t, browser));
  await pick(page, "Open your files", fileOf("game.rules", game));
  await click(page, "Roll");
  await page.locator(".result").getByText(markup).first().waitFor();
  assert.match(readFileSync(await downloaded(page, "Download as CSV"), "utf8"), /,'=1\+1 </);
  assert.doesNotMatch(
    readFileSync(await downloaded(page, "Download as SVG"), "utf8"),
    /<script|<img/,
  );
  assert.equal(await page.locator("#app img, #app script").count(), 0);

  await goTo(page, "Proofread");
  await page.getByLabel("Or paste its text").fill(markup);
  await click(page, "Proofread it");
  await page.locator(".sheet").getByText(markup).waitFor();

  await goTo(page, "Book");
  await page.frameLocator("iframe").getByRole("heading", { name: markup }).first().waitFor();
  assert.equal(
    await page.frameLocator("iframe").locator('img, script, a[href^="javascript"]').count(),
    0,
  );
  assert.equal(await page.evaluate(() => window.ran), undefined);
});
