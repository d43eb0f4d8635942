"""Run some of one student's tests again, with the recorded seed. Nothing is saved."""

from typing import NamedTuple

from grader.errors import FairmarkError, suggest
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import UNGRADED
from grader.gradebook.grades import Grade
from grader.gradebook.models import Attempt
from grader.judge.grading import Job
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.sandbox.errors import SandboxError
from grader.workers.workers import Workers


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


def replay(
    record: AssignmentRecord, grade: Grade, workers: Workers, wanted: str | None = None
) -> list[Replay]:
    """By default, the tests that ran and did not pass or, if there are none, all."""
    if not grade.handed_in:
        raise FairmarkError(f"{grade.student} has handed in nothing for {record.name}.")
    if record.fault:
        raise FairmarkError(record.fault)
    if workers.sandbox != "docker" and Attempt.objects.get(id=grade.attempt).uploaded:
        raise FairmarkError("This work was uploaded to the service, so it runs only in Docker.")
    recorded = {test.id: result for part in grade.questions for test, result in part.tests}
    for test in record.plan:  # it may be new since the work was graded
        recorded.setdefault(test.id, TestResult(test.id, Outcome.NOT_GRADED, UNGRADED))
    failed = [
        test for test in record.plan if recorded[test.id].outcome not in (Outcome.PASSED, Outcome.BLOCKED)
    ]
    tests = find_tests(record.plan, wanted) if wanted else failed or record.plan
    try:
        runtime = workers.runtime(record.assignment)
    except SandboxError as error:
        raise FairmarkError(str(error)) from None
    only = frozenset(test.id for test in tests)
    job = Job(
        record.planned, grade.read(), record.seed(grade.handed_in_by, grade.attempt), runtime, only=only
    )
    now = {result.id: result for _, results in workers.run([(None, job)]) for result in results}
    return [Replay(test, recorded[test.id], now[test.id]) for test in tests]
