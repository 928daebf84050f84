"""Answers one of the benchmark's questions with Icepool, and prints [answer, seconds]."""

import json
import sys
import time
from collections.abc import Callable

import icepool
from icepool import Die, Pool, Vector, d

FUMBLE = -1000
WON, LOST = -1, 2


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


def effect() -> float:
    class Largest(icepool.MultisetEvaluator[tuple[int, int], int]):
        """From the top down, passes over two dice and notes the largest of the others."""

        def initial_state(self, order: icepool.Order, *_: object) -> tuple[int, int]:
            if order != icepool.Order.Descending:
                raise icepool.UnsupportedOrder()
            return 2, 0

        def next_state(
            self, state: tuple[int, int], order: icepool.Order, die: tuple[int, int], /, *counts: int
        ) -> tuple[int, int]:
            (to_pass, largest), (_, sides) = state, die
            return max(0, to_pass - counts[0]), max(largest, sides) if counts[0] > to_pass else largest

        def final_outcome(self, state: tuple[int, int], *_: object, **__: object) -> int:
            return state[1]

    sizes = [4, 4, 6, 6, 6, 8, 8, 8, 10, 10, 12, 12]
    return float(Largest()(Pool([Die([(face + 1, sides) for face in range(sides)]) for sides in sizes])).mean())


def sets_across_a_reroll() -> float:
    def after(sizes: tuple[int, ...]) -> Die[int]:
        kept = [face for face, size in enumerate(sizes, 1) if size > 1 for _ in range(size)]
        return (d(6).pool(9 - len(kept)) + kept).largest_count()

    return float(d(6).pool(9).all_counts().map(after, star=False).mean())


def contest() -> float:
    def meet(leader: tuple[int, int], total: int) -> tuple[int, int]:
        best, winners = leader
        return (total, 1) if total > best else (best, winners + (total == best))

    leader = Die([(0, 0)])
    for roll in (4 @ d(10), 5 @ d(8), 6 @ d(6), 2 @ d(20)):
        leader = icepool.map(meet, leader, roll, star=False)
    return float(leader.marginals[1].mean())


def cancel() -> float:
    class Lead(icepool.MultisetEvaluator[int, int]):
        """From the top down: how many of their dice are left standing, until it is `WON` or `LOST`."""

        def initial_state(self, order: icepool.Order, *_: object) -> int:
            if order != icepool.Order.Descending:
                raise icepool.UnsupportedOrder()
            return 0

        def next_state(self, state: int, order: icepool.Order, face: int, /, *counts: int) -> int:
            mine, theirs = counts
            if state in (WON, LOST):
                return state
            return WON if mine > theirs else min(LOST, state + theirs - mine)

    mine, theirs = (Pool([d(sides) for sides in sizes]) for sizes in ([12, 12, 10, 8, 6], [12, 10, 10, 6, 6]))
    return float(Lead()(mine, theirs).probability(WON))


def fight() -> float:
    """The two sides wear each other down independently, so each needs only its chance to last each round."""

    def lasts(points: int, damage: Die[int]) -> list[float]:
        left, chances = Die([points]), [1.0]
        for _ in range(70):
            left = (left - damage).clip(0, None)
            chances.append(float(left.probability(">", 0)))
        return chances

    theirs = lasts(60, (d(20) >= 9).if_else(2 @ d(6) + 3, 0))
    mine = lasts(50, (d(20) >= 11).if_else(d(12) + 4, 0))
    return sum((theirs[at] - theirs[at + 1]) * mine[at] for at in range(70))


def few_rerolls() -> float:
    def reroll(sum_and_ones: Vector[int]) -> Die[int]:
        again = min(2, sum_and_ones[1])
        return again @ d(20) + (sum_and_ones[0] - again)

    return float((8 @ d(20).map(lambda face: Vector((face, int(face == 1))))).map(reroll, star=False).mean())


def explode_kept() -> float:
    kept = d(10).map(lambda face: face + 1000 * (face == 10)).highest(10, 5)
    extras = [tens @ d(10).explode(depth=13) for tens in range(6)]
    return float(kept.map(lambda packed: extras[packed // 1000] + packed % 1000).mean())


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
    "effect": effect,
    "sets_across_a_reroll": sets_across_a_reroll,
    "contest": contest,
    "cancel": cancel,
    "fight": fight,
    "search": lambda: float(Die({days: 49 ** (days - 1) * 50 ** (1500 - days) for days in range(1, 1501)}).mean()),
    "few_rerolls": few_rerolls,
    "explode_kept": explode_kept,
    "100d100": lambda: float((100 @ d(100)).mean()),
    "1000d6": lambda: float((1000 @ d(6)).mean()),
}

if __name__ == "__main__":
    sys.setrecursionlimit(10_000)  # Icepool recurses once for each die of a sum.
    start = time.perf_counter()
    answer = QUESTIONS[sys.argv[1]]()
    print(json.dumps([answer, time.perf_counter() - start]))
