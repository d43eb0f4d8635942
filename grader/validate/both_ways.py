"""Does the wire change a verdict? Run the same tests beside the code, in plain pytest, and compare."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.assignment import Assignment
from grader.intake.submission import Work
from grader.judge.loaded_work import Reading
from grader.judge.plans import opening, plan
from grader.judge.readings import has_code_left_out
from grader.judge.results import SHORTFALLS, Outcome, TestInfo, TestResult
from grader.judge.running import TestRun
from grader.judge.tasks import Task
from grader.python.runtime import local_runtime

# A test that ran past a limit, or did not run, has no verdict that plain pytest could match.
_COMPARED = (Outcome.PASSED, Outcome.FAILED, Outcome.ERROR, Outcome.NEEDS_REVIEW)
_NEEDS_FAIRMARK = re.compile(r"No module named 'grader['.]")  # such a test cannot enter the sandbox


class Difference(NamedTuple):
    outside: TestResult
    beside: TestResult

    def __str__(self) -> str:
        message = " ".join((self.beside.message or self.outside.message).split())[:200]
        outcomes = f"{self.outside.outcome} here, but {self.beside.outcome} in plain pytest"
        return f"{self.outside.id}: {outcomes}. {message}"


def differences(
    assignment: Assignment, work: Work, seed: int, outside: dict[str, TestResult]
) -> list[Difference]:
    """It runs locally, since all of this code is the course's own."""
    if any(map(has_code_left_out, outside.values())):
        return []  # it was read in another way, which is meant to differ
    suite = opening(assignment, [], local_runtime([*assignment.spec.packages, "pytest"]))

    def differing(tests: list[TestInfo], is_one_run: bool) -> list[Difference]:
        task = Task(work, Reading.AS_WRITTEN, seed, tests, is_one_run=is_one_run)
        pairs = (Difference(outside[id], result) for id, result in TestRun(suite, task).run().results.items())
        return [pair for pair in pairs if _differ(*pair)]

    def ran_outside(test: TestInfo) -> bool:
        if test.in_sandbox or outside[test.id].outcome not in _COMPARED:
            return False
        return all(outside[need].outcome is Outcome.PASSED for need in test.needs)

    tests = [replace(test, in_sandbox=True, needs=()) for test in plan(assignment) if ran_outside(test)]
    suspects = {pair.outside.id for pair in differing(tests, is_one_run=True)}
    # One run is quick, but there a test does not start clean. So look again at each that differed.
    alone = [test for test in tests if test.id in suspects and not test.shares_process]
    together = [test for test in tests if test.shares_process] if len(alone) < len(suspects) else []
    return differing(alone, is_one_run=False) + differing(together, is_one_run=True)


def _differ(outside: TestResult, beside: TestResult) -> bool:
    if beside.outcome is Outcome.PASSED:
        return outside.outcome is not Outcome.PASSED
    is_about_fairmark = bool(_NEEDS_FAIRMARK.search(beside.message))
    return outside.outcome is Outcome.PASSED and beside.outcome in SHORTFALLS and not is_about_fairmark
