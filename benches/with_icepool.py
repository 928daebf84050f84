"""Answers one of the benchmark's questions with Icepool, and prints [answer, seconds]."""

import json
import sys
import time
from collections.abc import Callable

import icepool
from icepool import Die, Vector, d

FUMBLE = -1000


def soterion_roll(can_fumble: bool) -> Die[int]:
    def total(faces: tuple[int, ...]) -> Die[int] | int:
        return FUMBLE if can_fumble and faces == (2, 2, 2) else sum(faces) + faces.count(8) @ d(8)

    return icepool.map(total, d(8).pool(3), star=False)


def skill_table() -> float:
    roll = soterion_roll(True)
    table = [roll.probability(">=", target - skill) for skill in range(51) for target in (9, 15, 21, 27, 36, 48)]
    return float(table[0])


def haggle() -> float:
    def percent(margin: int, rival_margin: int) -> int:
        lead = margin - rival_margin
        if lead > 0 and margin >= 0:
            return -min(20, 2 * lead)
        return min(20, 2 * max(0, -lead - 20)) if rival_margin >= 0 else 0

    roll = soterion_roll(False)
    means = [icepool.map(percent, roll + skill - 21, roll + 15 - 9).mean() for skill in range(31)]
    return float(means[0])


def opposed_grid() -> float:
    def degrees(chance: int) -> Die[int]:
        return d(100).map(lambda total: (chance - total) // 10 if total <= chance else -1)

    tests = [degrees(chance) for chance in range(10, 71, 5)]
    grid = [(mine - theirs).sign().probability(1) for mine in tests for theirs in tests]
    return float(grid[0])


def glitch() -> float:
    # Hits count in units and 1s in hundreds, so that one sum carries both.
    def outcome(packed: int) -> str:
        ones, hits = divmod(packed, 100)
        return "critical" if ones > 15 and hits == 0 else "success" if hits >= 10 else "failure"

    return float((30 @ Die({0: 3, 1: 2, 100: 1})).map(outcome).probability("success"))


def symbols() -> float:
    good = 3 @ Die({0: 4, 1: 3, 2: 1}) + 2 @ Die({0: 4, 1: 6, 2: 2}) + 2 @ Die({0: 4, 1: 2})
    bad = 2 @ Die({0: 5, 1: 2, 2: 1}) + Die({0: 5, 1: 5, 2: 2}) + 2 @ Die({0: 4, 1: 2})
    return float((good - bad).probability(">", 0))


def hunger() -> float:
    def is_messy(plain: Vector[int], hungry: Vector[int]) -> bool:
        pairs = (plain[1] + hungry[1]) // 2
        return bool(hungry[1] > 0 and pairs > 0 and plain[0] + hungry[0] + 2 * pairs >= 10)

    die = d(10).map(lambda face: Vector((int(face >= 6), int(face == 10))))
    return float(icepool.map(is_messy, 15 @ die, 5 @ die, star=False).probability(True))


QUESTIONS: dict[str, Callable[[], float]] = {
    "skill_table": skill_table,
    "haggle": haggle,
    "opposed_grid": opposed_grid,
    "keep_20": lambda: float(d(10).highest(20, 5).mean()),
    "keep_100": lambda: float(d(20).highest(100, 10).mean()),
    "open_keep": lambda: float(d(10).explode(depth=12).highest(10, 5).probability(">=", 40)),
    "big_sum": lambda: float((40 @ d(100)).mean()),
    "glitch": glitch,
    "sets": lambda: float(d(10).pool(20).largest_count().mean()),
    "symbols": symbols,
    "hunger": hunger,
    "100d100": lambda: float((100 @ d(100)).mean()),
    "1000d6": lambda: float((1000 @ d(6)).mean()),
}

if __name__ == "__main__":
    sys.setrecursionlimit(10_000)  # Icepool recurses once for each die of a sum.
    start = time.perf_counter()
    answer = QUESTIONS[sys.argv[1]]()
    print(json.dumps([answer, time.perf_counter() - start]))
