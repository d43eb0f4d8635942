"""A page gives one row to all the cases of a test that ended alike."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from grader.judge.results import Outcome, TestInfo, TestResult

Pair = tuple[TestInfo, TestResult]


class Cases(NamedTuple):
    first: Pair
    size: int
    ordinals: str  # such as "1-3, 5"
    told: list[Pair]  # those with more to tell than their outcome
    silent: list[Pair]

    @property
    def timings(self) -> str:
        """A line for each silent case, for staff."""
        return "\n".join(f"{test.ordinal}. {test.id}: {cost(result)}" for test, result in self.silent)


def cost(result: TestResult) -> str:
    return f"{result.cpu_seconds:.2f} s of CPU" + (f", {result.memory_mb} MB" if result.memory_mb else "")


def _ranges(numbers: Iterable[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}\N{EN DASH}{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def gather(pairs: Iterable[Pair], staff: bool) -> list[Cases]:
    """In order of first appearance. Only staff are shown what a passing test printed."""
    alike: dict[object, list[Pair]] = defaultdict(list)
    for test, result in pairs:
        alike[test.title, test.hint, test.option, test.hidden, result.outcome].append((test, result))
    gathered = []
    for cases in alike.values():
        told: list[Pair] = []
        silent: list[Pair] = []
        shows = staff or cases[0][1].outcome is not Outcome.PASSED
        for test, r in cases:
            tells = r.message or r.output or r.calls or r.traceback or r.figures or r.remarks
            (told if shows and tells else silent).append((test, r))
        gathered.append(Cases(cases[0], len(cases), _ranges(test.ordinal for test, _ in cases), told, silent))
    return gathered
