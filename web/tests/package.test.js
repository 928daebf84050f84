// The installed package, in Node, in Chromium and under the type checker.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { buildSync } from "esbuild";
import { wordsOf } from "./engine.js";
import { EXAMPLES, PROJECT, rulesmith, write } from "./installed.js";
import { assertKept, RELEASES } from "./released.js";
import { LUCK, launch, ROOT } from "./support.js";

const { check, load, RulesmithError, shipped } = rulesmith;

/** So that a test can reach the memory of the engine that is running. */
const instances = [];
const instantiate = WebAssembly.instantiate;
WebAssembly.instantiate = async (...given) => {
  instances.push(await instantiate(...given));
  return instances.at(-1);
};

function loadLuck() {
  return load("luck.rules", { "luck.rules": LUCK });
}

function refuses(promise, code, words) {
  return assert.rejects(promise, (error) => {
    assert(error instanceof RulesmithError, error.stack);
    assert.equal(error.code, code);
    assert.match(error.message, words);
    return true;
  });
}

test("it has the version of the crate, and no dependencies", () => {
  const manifest = JSON.parse(readFileSync(join(PROJECT, "node_modules/rulesmith/package.json")));
  assert(
    readFileSync(join(ROOT, "Cargo.toml"), "utf8").includes(`\nversion = "${manifest.version}"`),
  );
  assert.equal(manifest.dependencies, undefined);
});

test("the examples of the manual print what it says, in Node", () => {
  assert(EXAMPLES.length >= 3);
  for (const { code, prints } of EXAMPLES) {
    const printed = execFileSync(process.execPath, [write("example.js", code)], {
      encoding: "utf8",
    });
    assert.deepEqual(printed.trimEnd().split("\n"), prints);
  }
});

/** The call that a command line stands for, if the package has one. */
function asCall(line, files) {
  const [verb, ...rest] = wordsOf(line);
  const sets = [];
  const words = [];
  const options = { inputs: {} };
  const names = {
    "--seed": "seed",
    "--dice": "dice",
    "--of": "of",
    "--as": "character",
    "--against": "against",
  };
  while (rest.length > 0) {
    const word = rest.shift();
    const input = word.match(/^(\w[^=]*)=(.*)/);
    if (word === "-r") {
      sets.push(rest.shift());
    } else if (word in names) {
      options[names[word]] = rest.shift();
    } else if (word.startsWith("--")) {
      return undefined;
    } else if (input && words.length > 0) {
      options.inputs[input[1]] = input[2];
    } else {
      words.push(word);
    }
  }

  if (["roll", "odds"].includes(verb) && words.length === 1) {
    return async () => (await load(sets, sets.length > 0 ? files : {}))[verb](words[0], options);
  }
  if (verb === "show") {
    return async () => (await load(sets, files)).show(words.join(" "));
  }
  if (verb === "list") {
    return async () => (await load([...sets, ...words], files)).list();
  }
  return verb === "check" && sets.length + words.length === 1
    ? () => check([...sets, ...words], files)
    : undefined;
}

for (const { name, folder, results } of RELEASES) {
  test(`it gives the JSON that the program gave in ${name}`, async () => {
    const paths = readdirSync(folder, { recursive: true }).filter((path) =>
      path.endsWith(".rules"),
    );
    const files = Object.fromEntries(
      paths.map((path) => [path, readFileSync(join(folder, path), "utf8")]),
    );

    let compared = 0;
    for (const [line, , old] of results) {
      const call = asCall(line, files);
      if (call) {
        const now = await call().catch((error) => error.toJSON());
        // The program's JSON is read here with a large seed rounded.
        assertKept(old, { ...now, seed: Number(now.seed) }, line);
        compared++;
      }
    }
    assert(compared > 60, `only ${compared} commands were compared`);
  });
}

test("a seed keeps all its 64 bits", async () => {
  const rules = await load();
  const roll = await rules.roll("8d100", { seed: 2n ** 64n - 1n });
  assert.equal(roll.seed, "18446744073709551615");
  // As `rulesmith roll 8d100` gives them.
  assert.deepEqual(roll.dice, [14, 71, 63, 24, 1, 66, 28, 42]);
  assert.deepEqual(await rules.roll("8d100", { seed: roll.seed }), roll);
  assert.deepEqual((await rules.start("8d100", { seed: roll.seed })).roll, roll);

  const random = await rules.roll("8d100");
  assert.deepEqual(await rules.roll("8d100", { seed: random.seed }), random);
  assert.notDeepEqual((await rules.roll("8d100")).dice, random.dice);

  await refuses(rules.roll("d6", { seed: 2 ** 60 }), "command-line", /as a bigint/);
  for (const seed of [-1, 1.5, 2n ** 64n, "lucky", Number.NaN]) {
    await refuses(rules.roll("d6", { seed }), "command-line", /is not a seed\. Give a whole/);
  }
});

test("callbacks give the roll that its dice and decisions replay", async () => {
  const rules = await loadLuck();
  for (const [answer, total] of [
    [3, 13],
    [null, 12],
  ]) {
    const roll = await rules.roll("check", {
      onThrow: async () => [10],
      onDecision: async () => answer,
    });
    assert.equal(roll.values.total, total);
    const decisions = answer === null ? [] : roll.decisions;
    assert.deepEqual(await rules.roll("check", { dice: roll.dice, decisions }), roll);
  }

  let asked = 0;
  for (let seed = 0; seed < 6; seed++) {
    const onDecision = () => {
      asked++;
      return null;
    };
    assert.deepEqual(
      await rules.roll("check", { seed, onDecision }),
      await rules.roll("check", { seed }),
    );
  }
  assert(asked > 0);

  const gone = new Error("The player left.");
  await assert.rejects(rules.roll("check", { onThrow: () => Promise.reject(gone) }), gone);
  await refuses(
    rules.roll("check", { onThrow: () => [10], onDecision() {} }),
    "wrong-answer",
    /`spent` is `undefined`/,
  );
});

test("a stage can be answered again", async () => {
  const first = await (await loadLuck()).start("check");
  assert.deepEqual(first.dice, [{ name: "d20", faces: 20, is_card: false }]);
  for (const faces of [[21], [0], [], [1, 2], [1.5], [-1], ["3"], "crown", undefined]) {
    await refuses(first.throw(faces), "wrong-dice", /Give|It shows/);
  }

  const second = await first.throw("10");
  assert.deepEqual(second.decision.so_far.dice, [10]);
  await refuses(second.decide(4), "wrong-answer", /`0` to `3`/);
  assert.equal((await second.advice()).answer, "2");
  assert.equal((await second.decide(0)).roll.outcome, "failure");
  assert.equal((await second.decideBest()).roll.outcome, "success");
  assert.equal((await first.throw([20])).kind, "done");
});

test("a folder of files is one set, and house rules stack on it", async () => {
  const files = {
    "game/core.rules": "mechanic Leap {\n input hurt: yes/no\n roll total = d6 - count(hurt)\n}",
    "game/skills.rules": "skill Vault uses Leap",
    "bold.rules": 'ruleset Bold extends "game"\nchange Leap { adjust total by 10 }',
  };
  const rules = await load(["game", "bold.rules"], files);
  const odds = await rules.odds("vault", { inputs: { hurt: [false, true] } });
  assert.deepEqual(
    odds.rows.map((row) => row.mean),
    [13.5, 12.5],
  );
});

test("a mistake in the rules has its place, and check gives warnings too", async () => {
  const files = { "game.rules": "formula F {\n let speed = 1\n let é = sped\n}" };
  const error = await load("game.rules", files).catch((error) => error);
  assert.match(error.message, /^game\.rules:3:10: .*`sped`.* Did you mean `speed`\?$/);
  assert.deepEqual(JSON.parse(JSON.stringify(error)), await check("game.rules", files));

  const { diagnostics } = await check("a.rules", {
    "a.rules": "mechanic M {\n input spare\n roll total = d6\n}",
  });
  assert.deepEqual(
    diagnostics.map(({ severity, code }) => [severity, code]),
    [["warning", "unused-input"]],
  );
});

test("a wrong call says what to write", async () => {
  const rules = await load("soterion");
  const wrong = [
    [rules.roll("disguise", { skill: 15 }), /no option `skill`.* An input goes in `inputs`/],
    [rules.roll("disguise", { inputs: { skill: null } }), /The input `skill` is `null`/],
    [rules.roll("disguise", { inputs: new Map() }), /`inputs` must be a plain object/],
    [rules.roll("d6", { seed: 1, dice: [1] }), /both `seed` and `dice`/],
    [rules.roll("d6", { dice: [1], onDecision() {} }), /Give the answers in `decisions`/],
    [rules.roll("d6", { onThrow: [1] }), /must be a function/],
    [rules.roll("d6", { decisions: [null] }), /The name of a decision/],
    [rules.roll("d6", null), /The options must be/],
    [rules.roll(), /The rule must be a string/],
    [rules.odds("d6", { of: ["total", "total", "total"] }), /two values at most/],
    [load({ "game.rules": "" }), /A set must be a string/],
    [load("game.rules", { "game.rules": Buffer.from("") }), /"utf8"/],
    [load([], { "game.rules": "" }), /Name the sets/],
  ];
  await Promise.all(wrong.map(([promise, words]) => refuses(promise, "command-line", words)));
  await refuses(load(join(ROOT, "rules/pbta/pbta.rules")), "unreadable", /pbta\.rules/);
});

test("rules still work after many others are loaded", async () => {
  const all = [];
  for (let bonus = 0; bonus < 100; bonus++) {
    all.push(await load("a.rules", { "a.rules": `mechanic M { roll total = d6 + ${bonus} }` }));
  }
  for (const [bonus, rules] of all.entries()) {
    assert.equal((await rules.roll("m", { dice: [1] })).values.total, bonus + 1);
  }
});

test("an engine that runs out of memory spoils only that call", async () => {
  const rules = await loadLuck();
  const stage = await (await rules.start("check")).throw([10]);

  const { memory } = instances.at(-1).exports;
  for (let pages = 2 ** 14; pages >= 1; pages /= 2) {
    try {
      memory.grow(pages);
    } catch {
      // Fewer may still fit.
    }
  }
  const engines = instances.length;
  const fatal = load("big.rules", { "big.rules": "#".repeat(2 ** 26) });
  const queued = rules.roll("check", { dice: [20] });

  await refuses(fatal, "limit", /The engine stopped/);
  assert.equal((await queued).outcome, "success");
  assert.equal((await stage.decide(2)).roll.values.total, 12);
  assert.equal(instances.length, engines + 1);
});

test("the types fit the examples and real results, and refuse wrong calls", async () => {
  const luck = await loadLuck();
  const coc = await load(["coc7", "coc7-wide-criticals"]);
  const stage = await luck.start("check");
  const samples = [
    ["Roll", await luck.roll("check", { seed: 1 })],
    ["Roll", await luck.roll("check", { dice: [10] })],
    ["NextDie[]", stage.dice],
    ["Decision", (await stage.throw([10])).decision],
    ["Odds", await luck.odds("check", { of: "total" })],
    ["Odds", await luck.odds("check", { of: ["total", "spent"] })],
    ["Contents", await coc.list()],
    ["Description", await luck.show("check")],
    ["Description", await (await load("soterion")).show("disguise")],
    ["Shipped", await shipped()],
    [
      "Checked",
      await check("a.rules", {
        "a.rules": "formula F {\n let ab = 1\n let ab = 2\n let c = abb\n}",
      }),
    ],
  ];
  const consumer = `import * as r from "rulesmith";
    ${samples.map(([type, json]) => `(${JSON.stringify(json)}) satisfies r.${type};`).join("\n")}
    const rules: r.Rules = await r.load();
    // @ts-expect-error
    rules.roll("d6", { skill: 15 });
    // @ts-expect-error
    rules.roll("d6", { onDecision() {} });
    // @ts-expect-error
    (await rules.start("d6")).roll;`;
  const files = [consumer, ...EXAMPLES.map(({ code }) => code)].map((code, at) =>
    write(`typed-${at}.ts`, code),
  );

  for (const module of ["nodenext", "preserve"]) {
    const tsc = join(ROOT, "web/node_modules/typescript/bin/tsc");
    const options = ["--noEmit", "--strict", "--target", "es2022", "--module", module];
    const ran = spawnSync(process.execPath, [tsc, ...options, ...files], {
      cwd: PROJECT,
      encoding: "utf8",
    });
    assert.equal(ran.status, 0, ran.stdout);
  }
});

describe("in Chromium", async () => {
  const browser = await launch();
  const server = createServer((request, response) => {
    const path = join(PROJECT, new URL(request.url, "http://localhost").pathname);
    const type = path.endsWith(".html") ? "text/html" : "text/javascript";
    if (existsSync(path)) {
      response.setHeader("content-type", type).end(readFileSync(path));
    } else {
      response.writeHead(204).end();
    }
  });
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  after(async () => {
    await browser.close();
    server.close();
  });

  async function printedBy(script, head = "") {
    write("page.html", `<!doctype html><meta charset="utf-8">${head}`);
    const page = await browser.newPage();
    const printed = [];
    page.on("console", (message) => printed.push(message.text()));
    await page.goto(`http://127.0.0.1:${server.address().port}/page.html`);
    await page.evaluate(`import("./${script}").then(() => {})`);
    await page.close();
    return printed;
  }

  test("the examples run with no bundler", async () => {
    const imports = { rulesmith: "./node_modules/rulesmith/index.js" };
    const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
    for (const { code, prints } of EXAMPLES) {
      write("plain.js", code);
      assert.deepEqual(await printedBy("plain.js", map), prints);
    }
  });

  test("an example runs from a bundle", async () => {
    const { code, prints } = EXAMPLES[1];
    const entryPoints = [write("source.js", code)];
    buildSync({ entryPoints, bundle: true, format: "esm", outfile: join(PROJECT, "bundle.js") });
    assert.deepEqual(await printedBy("bundle.js"), prints);
  });
});
