"""Run some of one student's tests again, with the recorded seed. Nothing is saved."""

from typing import NamedTuple

from grader.errors import FairmarkError, suggest
from grader.gradebook.book import Book
from grader.gradebook.models import Attempt
from grader.gradebook.standing import Standing
from grader.gradebook.workers import Workers
from grader.judge.grading import Job
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.sandbox.runtime import SandboxError


class Replay(NamedTuple):
    test: TestInfo
    recorded: TestResult
    now: TestResult


def find_tests(plan: list[TestInfo], wanted: str) -> list[TestInfo]:
    """By id, label (`q1.2`), question, function or title or, failing those, by part of an id or title."""
    word = wanted.casefold().rstrip(".")

    def names(test: TestInfo) -> set[str]:
        case = test.id.rpartition("::")[2]
        label = f"{test.question}.{test.ordinal}"
        found = (test.id, label, test.question, case, case.partition("[")[0], test.title.rstrip("."))
        return {name.casefold() for name in found}

    tests = [test for test in plan if word in names(test)]
    tests = tests or [test for test in plan if word in f"{test.id}\n{test.title}".casefold()]
    if not tests:
        raise FairmarkError(f"There is no test {wanted!r}. {suggest(wanted, (test.id for test in plan))}")
    return tests


def replay(book: Book, standing: Standing, workers: Workers, wanted: str | None = None) -> list[Replay]:
    """By default, the tests that ran and did not pass or, if there are none, all."""
    if not standing.handed_in:
        raise FairmarkError(f"{standing.student} has handed in nothing for {book.name}.")
    if book.fault:
        raise FairmarkError(book.fault)
    if workers.sandbox != "docker" and Attempt.objects.get(id=standing.attempt).uploaded:
        raise FairmarkError("This work was uploaded to the service, so it runs only in Docker.")
    recorded = {test.id: result for part in standing.questions for test, result in part.tests}
    failed = [
        test for test in book.plan if recorded[test.id].outcome not in (Outcome.PASSED, Outcome.BLOCKED)
    ]
    tests = find_tests(book.plan, wanted) if wanted else failed or book.plan
    try:
        runtime = workers.runtime(book.assignment)
    except SandboxError as error:
        raise FairmarkError(str(error)) from None
    only = frozenset(test.id for test in tests)
    job = Job(book.assignment, standing.read(), book.seed(standing.student), runtime, only=only)
    now = {result.id: result for _, results in workers.run([(None, job)]) for result in results}
    return [Replay(test, recorded[test.id], now[test.id]) for test in tests]
