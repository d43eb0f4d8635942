"""Where an experiment's cases lie in its plot: easiest to the left, CPU time upwards on a log scale."""

from enum import StrEnum
from itertools import groupby
from math import ceil, log10
from typing import NamedTuple

from grader.gradebook.grades import Evidence
from grader.judge.results import Outcome, TestResult

FLOOR = -2  # 10 ms, as a power of ten. The sandbox samples CPU time, and so sees no less


class CaseKind(StrEnum):
    SOLVED = "solved"
    OUT_OF_TIME = "out of time"
    WRONG = "wrong"
    NOT_TRIED = "not tried"
    NOT_JUDGED = "not judged"


KINDS = {
    Outcome.PASSED: CaseKind.SOLVED,
    Outcome.TIMEOUT: CaseKind.OUT_OF_TIME,
    Outcome.BLOCKED: CaseKind.NOT_TRIED,
    Outcome.NOT_GRADED: CaseKind.NOT_JUDGED,
    Outcome.NEEDS_REVIEW: CaseKind.NOT_JUDGED,
}


class Point(NamedTuple):
    label: str
    kind: CaseKind
    x: float  # in per cent of the plot, from the left
    y: float  # and from the top
    case: TestResult


class Plot(NamedTuple):
    points: list[Point]
    ticks: list[tuple[str, float]]  # label and y; the time limit is at the top
    untried: list[tuple[float, float]]  # x and width


def label(case: TestResult) -> str:
    """The parametrize id, which names the instance."""
    return case.id.partition("[")[2].removesuffix("]") or case.id.rpartition("::")[2]


def plot(evidence: Evidence) -> Plot:
    limit = evidence.experiment.cpu_seconds
    top = log10(limit)
    floor = min(FLOOR, ceil(top) - 2)
    step = 100 / max(len(evidence.cases), 1)

    def height(seconds: float) -> float:
        return round(100 * (top - log10(min(max(seconds, 10.0**floor), limit))) / (top - floor), 1)

    points = [
        Point(
            label(case),
            KINDS.get(case.outcome, CaseKind.WRONG),
            round((index + 0.5) * step, 2),
            0 if case.outcome is Outcome.TIMEOUT else height(case.cpu_seconds),
            case,
        )
        for index, case in enumerate(evidence.cases)
    ]
    times = [10.0**power for power in range(floor, ceil(top)) if height(10.0**power) > 9] + [limit]
    ticks = [(f"{time:g} s" if time >= 1 else f"{time * 1000:g} ms", height(time)) for time in times]
    ticks[0] = ("near 0", 100)
    untried = []
    for kind, group in groupby(points, lambda point: point.kind):
        if kind is CaseKind.NOT_TRIED:
            run = list(group)
            untried.append((round(run[0].x - step / 2, 2), round(len(run) * step, 2)))
    return Plot(points, ticks, untried)
