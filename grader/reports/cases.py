"""A page gives one row to all the cases of a test that ended alike."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from grader.judge.results import Outcome, TestInfo, TestResult
from grader.reports.plain import hint

Pair = tuple[TestInfo, TestResult]


class Heading(NamedTuple):
    """The part of a row that many students have alike."""

    test: TestInfo  # the first
    outcome: Outcome
    ordinals: tuple[int, ...]
    hint: str  # if it applies
    explained: bool  # by a message
    remarked: bool  # by the test, for the marker

    @property
    def ranges(self) -> str:
        """Such as "1-3, 5"."""
        runs: list[list[int]] = []
        for ordinal in self.ordinals:
            if runs and ordinal == runs[-1][-1] + 1:
                runs[-1].append(ordinal)
            else:
                runs.append([ordinal])
        return ", ".join(f"{run[0]}\N{EN DASH}{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


class Cases(NamedTuple):
    heading: Heading
    told: list[Pair]  # those with more to tell than their outcome
    timings: str  # for staff, a line for each of the others


def cost(result: TestResult) -> str:
    return f"{result.cpu_seconds:.2f} s of CPU" + (f", {result.memory_mb} MB" if result.memory_mb else "")


def gather(pairs: Iterable[Pair], staff: bool) -> list[Cases]:
    """In order of first appearance. Only staff are shown what a passing test printed."""
    alike: dict[object, list[Pair]] = defaultdict(list)
    for test, result in pairs:
        alike[test.title, hint(test, result), test.option, test.hidden, result.outcome].append((test, result))
    return [_cases(own, staff) for own in alike.values()]


def _cases(pairs: list[Pair], staff: bool) -> Cases:
    first, outcome = pairs[0][0], pairs[0][1].outcome
    told, timings, ordinals, remarked = [], [], [], False
    for test, r in pairs:
        ordinals.append(test.ordinal)
        tells = r.message or r.output or r.calls or r.traceback or r.figures or r.remarks
        if tells and (staff or outcome is not Outcome.PASSED):
            told.append((test, r))
            remarked |= bool(r.remarks)
        elif staff:
            timings.append(f"{test.ordinal}. {test.id}: {cost(r)}")
    heading = Heading(first, outcome, tuple(ordinals), hint(*pairs[0]), bool(pairs[0][1].message), remarked)
    return Cases(heading, told, "\n".join(timings))


def all_passed(pairs: Iterable[Pair]) -> bool:
    """And with nothing for the marker to read."""
    return all(result.outcome is Outcome.PASSED and not result.remarks for _, result in pairs)


def has_options(pairs: Iterable[Pair]) -> bool:
    return any(test.option for test, _ in pairs)
