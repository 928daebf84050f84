"""Measures rulesmith beside other tools and against itself, and prints Markdown tables.

Usage: python3 benches/compare.py [PART…], with the parts that `PARTS` lists at the end.
Needs `pip install icepool`. Each figure is the best of several runs made in turn.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
RULESMITH = str(HERE.parent / "target/release/rulesmith")
RIVALS = str(HERE / "rivals/target/release/rivals")
CHANCES = ",".join(str(chance) for chance in range(10, 71, 5))


class Question(NamedTuple):
    rules: str
    rule: str
    inputs: str = ""
    of: str = ""
    outcome: str = ""

    def command(self) -> list[str]:
        options = (["-r", self.rules] if self.rules else []) + (["--of", self.of] if self.of else [])
        return [RULESMITH, "odds", self.rule, *self.inputs.split(), *options]


class Run(NamedTuple):
    seconds: float
    output: str


class EngineTimes(NamedTuple):
    """In seconds: the odds alone, and with loading the rules and writing the JSON."""

    odds: float
    whole: float


QUESTIONS = {
    "skill_table": Question("soterion", "skill_roll", "skill=0..50 difficulty=all", outcome="success"),
    "haggle": Question("soterion", "haggle", "skill=0..30 rival_skill=15 attitude=averse", of="percent"),
    "opposed_grid": Question("wfrp2e", "opposed_test", f"chance={CHANCES} rival_chance={CHANCES}", outcome="win"),
    "keep_20": Question("", "20d10kh5"),
    "keep_100": Question("", "100d20kh10"),
    "open_keep": Question("l5r4", "roll_and_keep", "rolled=10 kept=5 tn=40", outcome="success"),
    "big_sum": Question("", "40d100"),
    "glitch": Question("shadowrun5", "pool_test", "pool=30 limit=12 threshold=10", outcome="success"),
    "sets": Question("ore", "match_roll", "pool=20", of="width"),
    "symbols": Question(
        "genesys", "skill_check", "ability=3 proficiency=2 boost=2 difficulty=2 challenge=1 setback=2", "", "success"
    ),
    "hunger": Question("vampire5", "pool_roll", "pool=20 hunger=5 difficulty=10", outcome="messy_critical"),
}
HARD_RULES = str(HERE / "games/hard.rules")
HARD_QUESTIONS = {
    "effect": Question(HARD_RULES, "effect"),
    "sets_across_a_reroll": Question(HARD_RULES, "sets"),
    "contest": Question(HARD_RULES, "contest"),
    "cancel": Question(HARD_RULES, "cancel"),
    "fight": Question(HARD_RULES, "fight"),
    "search": Question(HARD_RULES, "search"),
    "few_rerolls": Question("", "8d20 reroll up to 2 dice on 1"),
    "explode_kept": Question("", "10d10 keep highest 5 explode on 10"),
}


def run(command: Sequence[str]) -> Run:
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return Run(time.perf_counter() - start, done.stdout.decode())


def in_turn(*commands: Sequence[str], times: int = 5) -> list[Run]:
    rounds = [[run(command) for command in commands] for _ in range(times)]
    return [min(runs) for runs in zip(*rounds, strict=True)]


def megabytes(command: Sequence[str]) -> float:
    """The peak memory of a command. A child of this process would count Python's memory as its own."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) / 1000


def row(*cells: str | float) -> None:
    print(
        "|", " | ".join(cell if isinstance(cell, str) else f"{cell:.{2 if cell < 10 else 0}f}" for cell in cells), "|"
    )


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" + "|--:" * (len(cells) - 1) + "|")


def engine_times(question: Question) -> EngineTimes:
    words = [question.rules, question.rule, question.of, *question.inputs.split()]
    return EngineTimes(*json.loads(run(["cargo", "bench", "-q", "--bench", "engine", "--", *words]).output))


def icepool(name: str) -> list[str]:
    return [sys.executable, str(HERE / "with_icepool.py"), name]


def odds() -> None:
    race(QUESTIONS)


def hard() -> None:
    race(HARD_QUESTIONS)


def race(questions: dict[str, Question]) -> None:
    heading("Question", "Process, ms", "Icepool", "Ratio", "Engine, ms", "Icepool", "Ratio")
    whole_ratios, ratios = [], []
    for name, question in questions.items():
        ours, theirs = in_turn([*question.command(), "--json"], icepool(name))
        first, (answer, their_engine) = json.loads(ours.output)["rows"][0], json.loads(theirs.output)
        found = first["outcomes"][question.outcome]["p"] if question.outcome else first["mean"]
        assert abs(found - answer) <= 1e-9 * max(1, abs(answer)), f"{name}: {found}, but Icepool gives {answer}"
        engine = engine_times(question).odds
        ratios.append(their_engine / engine)
        whole_ratios.append(theirs.seconds / ours.seconds)
        whole = [ours.seconds * 1e3, theirs.seconds * 1e3, whole_ratios[-1]]
        row(f"`{name}`", *whole, engine * 1e3, their_engine * 1e3, ratios[-1])
    row("Geometric mean", "", "", statistics.geometric_mean(whole_ratios), "", "", statistics.geometric_mean(ratios))


def generated_pool(dice: random.Random) -> str:
    """Up to 20 like dice or 12 mixed ones, with two or three pool words and a question."""
    if dice.random() < 0.5:
        sides = dice.choice([6, 6, 8, 10, 10, 12, 20])
        pool = f"{dice.randint(3, 20)}d{sides}"
    else:
        sizes = dice.sample([4, 6, 8, 10, 12], dice.randint(2, 4))
        sides, pool = max(sizes), f"({' joined with '.join(f'{dice.randint(1, 3)}d{size}' for size in sizes)})"

    for _ in range(dice.randint(2, 3)):
        words = [
            f"keep highest {dice.randint(1, 5)}",
            f"keep lowest {dice.randint(1, 4)}",
            f"drop lowest {dice.randint(1, 2)}",
            f"showing {sides // 2 + 1} or more",
            f"reroll up to {dice.randint(2, 3)} dice on 1..{sides // 2}",
            "reroll one die on 1",
            "reroll once on 1",
            "explode on top face",
            "compound on top face",
        ]
        pool = f"({pool} {dice.choice(words)})"
    return dice.choice(["sum({})", "count({} showing 4 or more)", "highest({})"]).format(pool)


def hunt() -> None:
    """Counts the generated pools whose odds are refused."""
    dice = random.Random(1)
    times, refused = [], []
    for pool in [generated_pool(dice) for _ in range(300)]:
        start = time.perf_counter()
        if subprocess.run([RULESMITH, "odds", pool, "--json"], capture_output=True, check=False).returncode:
            refused.append(pool)
        times.append(time.perf_counter() - start)

    heading("Pools", "Refused", "Over a second", "Median, ms")
    row(str(len(times)), str(len(refused)), str(sum(taken > 1 for taken in times)), statistics.median(times) * 1e3)
    print(*refused, sep="\n", file=sys.stderr)


def sums() -> None:
    heading("Dice", "Process, ms", "Icepool", "Ratio", "Memory, MB")
    for dice in ("100d100", "1000d6"):
        command = [RULESMITH, "odds", dice, "--json"]
        (ours,), theirs = in_turn(command), run(icepool(dice))
        row(f"`{dice}`", ours.seconds * 1e3, theirs.seconds * 1e3, theirs.seconds / ours.seconds, megabytes(command))


def games() -> None:
    """Neither may need `--effort`."""
    questions = {
        "Best play over 20 checks with 60 luck": "luck.rules night checks=20 luck=60 --of wins",
        "Jokers, runs and sets in 7 cards of 54": "hand.rules hand",
    }
    heading("Question", "Process, ms", "Memory, MB")
    for name, question in questions.items():
        file, *words = question.split()
        command = [RULESMITH, "odds", "-r", str(Path(__file__).parent / "games" / file), *words, "--json"]
        (ours,) = in_turn(command, times=2)
        row(name, ours.seconds * 1e3, megabytes(command))


def rivals() -> None:
    run(["cargo", "build", "-q", "--release", "--manifest-path", str(HERE / "rivals/Cargo.toml")])
    heading("Dice", "Engine, ms", "eurydice_engine", "Ratio")
    for pool, kept in (("20d10", 5), ("100d20", 10)):
        _, theirs = json.loads(run([RIVALS, "eurydice", f"output [highest {kept} of {pool}]"]).output)
        ours = engine_times(Question("", f"{pool}kh{kept}")).odds
        row(f"`{pool}kh{kept}`", ours * 1e3, theirs * 1e3, theirs / ours)
    heading("Dice", "ns a roll", "tyche", "Ratio", "Two cores against one")
    times = 20_000_000
    for dice, in_tyche in (("1d20+5", "1d20+5"), ("4d6kh3", "4d6kh3"), ("3d8!", "3d8x")):
        one, two = in_turn(*([RULESMITH, "simulate", dice, f"--times={times}", f"--threads={n}"] for n in (1, 2)))
        _, theirs = json.loads(run([RIVALS, "tyche", in_tyche, str(times)]).output)
        row(
            f"`{dice}`",
            one.seconds / times * 1e9,
            theirs / times * 1e9,
            theirs / one.seconds,
            one.seconds / two.seconds,
        )


def sampling() -> None:
    """Rolls that seldom come up twice, beside a loop that is written for just those dice."""
    heading("Dice", "ns a roll", "By hand", "Ratio")
    times = 10_000_000
    for dice in ("20d6", "10d10kh3"):
        (ours,) = in_turn([RULESMITH, "simulate", dice, f"--times={times}", "--threads=1"])
        _, by_hand = json.loads(run(["cargo", "bench", "-q", "--bench", "by_hand", "--", dice, str(times)]).output)
        row(f"`{dice}`", ours.seconds / times * 1e9, by_hand / times * 1e9, ours.seconds / by_hand)


def skills(count: int) -> str:
    body = """uses "Skill Roll" {
  > Something to do.
  attribute Agility
  input rain: yes/no = no
  choose difficulty by ground { flat: Easy, rough: Average, steep: Hard }
  shift difficulty by 1 "Rain" when rain
  example "On the flat" {
    given skill = 5, ground = flat
    dice 1, 2, 3
    expect Success
  }
}
"""
    return 'ruleset "Many" extends soterion\n' + "".join(f"skill Skill{at} {body}" for at in range(count))


def compare(name: str, first: list[str], second: list[str], times: int) -> None:
    small, large = in_turn([RULESMITH, *first], [RULESMITH, *second], times=times)
    row(name, small.seconds * 1e3, large.seconds * 1e3, large.seconds / small.seconds, megabytes([RULESMITH, *second]))


def saved(folder: str, name: str, text: str) -> str:
    Path(folder, name).write_text(text)
    return str(Path(folder, name))


def loading() -> None:
    heading("Comparison", "First, ms", "Second, ms", "Ratio", "Second, MB")
    with tempfile.TemporaryDirectory() as folder:
        few, many = (saved(folder, f"{count}.rules", skills(count)) for count in (1_000, 10_000))
        compare("`check` of 1,000 and of 10,000 skills", ["check", few], ["check", many], 3)
        hide = ["roll", "hide", "skill=10", "light=dusk"]
        for name, roll in (
            ("soterion", hide),
            ("wfrp2e", ["roll", "perception", "characteristic=30"]),
            ("pbta", ["roll", "move", "stat=1"]),
        ):
            compare(f"`--version` and a `roll` in `{name}`", ["--version"], [*roll, "-r", name], 200)
        text = 'ruleset "House {0}" extends soterion\nchange Hide {{ adjust difficulty by {0} }}\n'
        houses = [f"--rules={saved(folder, f'house{at}.rules', text.format(at))}" for at in range(20)]
        compare("A `roll` under 1 and under 20 house rules", [*hide, houses[0]], [*hide, *houses], 200)


def proof() -> None:
    heading("Comparison", "First, ms", "Second, ms", "Ratio", "Second, MB")
    page = (HERE.parent / "tests/pages/soterion.txt").read_text()
    with tempfile.TemporaryDirectory() as folder:
        copies = 90_000 // len(page)
        short, long = (
            ["proof", saved(folder, f"{n}.txt", page * n), "-r", "soterion", "--json"] for n in (copies, 10 * copies)
        )
        compare("`proof` of 30 and of 300 pages (0.9 MB), all skill entries", short, long, 5)


def editor() -> None:
    """An edit should take at most a fifth of the time of `check`."""
    heading("Set", "`check`, ms", "An edit, ms", "Edit / `check`", "MB after 100 edits", "After 1,100")
    with tempfile.TemporaryDirectory() as folder:
        text = skills(1000)
        path = saved(folder, "many.rules", text)
        uri = Path(path).as_uri()
        server = subprocess.Popen([RULESMITH, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

        def send(message: dict[str, object], is_answered: bool = True) -> float:
            assert server.stdin and server.stdout
            body, start = json.dumps({"jsonrpc": "2.0", **message}).encode(), time.perf_counter()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()
            if is_answered:
                server.stdout.read(int(server.stdout.readline().split(b":")[1]) + 2)
            return time.perf_counter() - start

        def edit(at: int) -> float:
            """Changes the size of the shift in one skill, and keeps all earlier edits."""
            nonlocal text
            skill = text.index(f"skill Skill{at * 7 % 1000} ")
            digit = text.index('"Rain"', skill) - 2
            text = f"{text[:digit]}{3 - int(text[digit])}{text[digit + 1 :]}"
            change = {"textDocument": {"uri": uri, "version": at + 1}, "contentChanges": [{"text": text}]}
            return send({"method": "textDocument/didChange", "params": change})

        def resident() -> float:
            return int(run(["ps", "-o", "rss=", "-p", str(server.pid)]).output) / 1000

        send({"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        send({"method": "initialized", "params": {}}, is_answered=False)
        opened = {"uri": uri, "languageId": "rulesmith", "version": 0, "text": text}
        send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})

        times = sorted(edit(at) for at in range(100))
        median, early = times[len(times) // 2], resident()
        for at in range(100, 1100):
            edit(at)
        (check,) = in_turn([RULESMITH, "check", path], times=20)
        row("1,000 skills on `soterion`", check.seconds * 1e3, median * 1e3, median / check.seconds, early, resident())
        server.kill()


def workbench() -> None:
    web = HERE.parent / "web"
    run([str(web / "build")])
    commands = json.dumps({name: question.command()[1:] for name, question in QUESTIONS.items()})
    times = json.loads(run(["npm", "run", "--silent", "--prefix", str(web), "bench", "--", commands]).output)

    heading("In Chromium", "Measured")
    row("The whole file, gzipped, MB", times["megabytes"])
    row("Opening an empty page, ms", times["empty_page"])
    row("Opening the workbench, until the first curve, ms", times["first_curve"])
    row("A keystroke in a mechanic of `soterion`, until fresh mistakes and odds, ms", times["keystroke"])

    heading("Question", "Native, ms", "Chromium, ms", "Ratio")
    for name, question in QUESTIONS.items():
        native = engine_times(question).whole * 1e3
        row(f"`{name}`", native, times["race"][name], times["race"][name] / native)


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part for part in (odds, hard, hunt, sums, games, rivals, sampling, loading, proof, editor, workbench)
}

if __name__ == "__main__":
    run(["cargo", "build", "-q", "--release"])
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
