"""Judging one submission: a function from a job to a result for each test."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import msgspec

from grader.course.assignment import Assignment
from grader.errors import FairmarkError
from grader.files import digest, digest_files
from grader.intake.submission import Work
from grader.judge.digests import grader_digest
from grader.judge.loaded_work import LoadedWork, LoadFacts, Reading
from grader.judge.readings import read_in_turn
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.student import Student, tidy
from grader.judge.suite import BrokenTests, Suite, suite_for
from grader.judge.verdict import MAX_MESSAGE, SHORTFALLS, conclude
from grader.judge.watchdog import watchdog
from grader.python.runtime import Runtime, runtime_for
from grader.python.session import Lost, Session

__all__ = ["BrokenTests", "Job", "judge", "plan", "result_keys", "runtime_for"]

TRIES = 3  # for a test whose sandbox goes away
_SUSPECT = (*SHORTFALLS, Outcome.NEEDS_REVIEW)
_reference_passes: set[str] = set()


@dataclass(frozen=True)
class Job:
    assignment: Assignment
    work: Work
    seed: int
    runtime: Runtime
    only: frozenset[str] | None = None  # these tests; their prerequisites run too, unless they are `known`
    known: Mapping[str, Outcome] = field(default_factory=dict)
    fail_fast: bool = False  # stop at the first test that does not pass, and take it at its word
    experiment: str | None = None  # run this question's experiment, and not the tests
    user: int | None = None  # who the local runner runs the code as


def plan(assignment: Assignment) -> list[TestInfo]:
    """The tests, in the order that they run. Raises BrokenTests, or FairmarkError for a mistaken marker."""
    tests = suite_for(assignment).tests
    for question in assignment.spec.questions if assignment.solution else ():
        if question.marks and not any(test.share for test in tests if test.question == question.id):
            raise BrokenTests(
                f"{assignment.name}: {question.id} has {question.marks} marks, but no test earns them. "
                f"Is a test_*.py file missing from tests_hidden/{assignment.name}/?"
            )
    return tests


def result_keys(tests: Iterable[TestInfo], work: Work, seed: int, runtime: Runtime) -> dict[str, str]:
    """By test id. A stored result is valid for as long as its key stays the same."""
    common = digest(
        grader_digest(),
        digest_files(work.files),
        work.refused,
        seed,
        runtime.kind,
        runtime.image,
        runtime.python,
        runtime.packages,
    )
    return {test.id: digest(common, test.digest) for test in tests}


def judge(job: Job, answer: LoadedWork | None = None) -> list[TestResult]:
    """In the plan's order. A fault of ours comes back as `not_graded`. `answer` is one started early."""
    suite = suite_for(job.assignment, experiments=job.experiment is not None)
    tests = _selected(suite.tests, job)
    try:
        early = [answer] if answer else []

        def run(reading: Reading, some: list[TestInfo]) -> tuple[dict[str, TestResult], LoadFacts]:
            work = early.pop() if early else _loaded(job, reading)
            return _run(suite, some, job, work), work.facts()

        if job.fail_fast or job.experiment is not None:
            results = run(Reading.AS_WRITTEN, tests)[0]
        else:
            results = read_in_turn(tests, run)
        if job.assignment.solution and not job.fail_fast and job.experiment is None:
            results |= _faults_in_tests(suite, results, job)
    except Exception as error:
        message = tidy(f"Fairmark failed: {type(error).__name__}: {error}", MAX_MESSAGE)
        results = {test.id: TestResult(test.id, Outcome.NOT_GRADED, message) for test in tests}
    for test in tests:  # again, now that a prerequisite may have turned out to be at fault
        if test.id in results and (blocked := _blocked(suite, test, results, job)):
            results[test.id] = blocked
    return [result for result in results.values() if job.only is None or result.id in job.only]


def _selected(tests: list[TestInfo], job: Job) -> list[TestInfo]:
    if job.experiment is not None:
        return [test for test in tests if test.question == job.experiment]
    if job.only is None:
        return tests
    wanted = set(job.only)
    for test in reversed(tests):
        if test.id in wanted:
            wanted.update(need for need in test.needs if need not in job.known)
    return [test for test in tests if test.id in wanted]


def _blocked(suite: Suite, test: TestInfo, results: Mapping[str, TestResult], job: Job) -> TestResult | None:
    outcomes = {
        need: results[need].outcome if need in results else job.known.get(need) for need in test.needs
    }
    unmet = {need: outcome for need, outcome in outcomes.items() if outcome is not Outcome.PASSED}
    if not unmet:
        return None
    # A prerequisite that surely failed settles it. Otherwise this test is as open as its prerequisites are.
    rank: dict[Outcome | None, int] = {Outcome.NOT_GRADED: 1, Outcome.NEEDS_REVIEW: 2}
    need, outcome = min(unmet.items(), key=lambda pair: rank.get(pair[1], 0))
    first = next(other for other in suite.tests if other.id == need)
    message = f"This needs {first.question}.{first.ordinal} ({first.title.rstrip('.')}) to pass first."
    return TestResult(test.id, outcome if outcome and outcome in rank else Outcome.BLOCKED, message)


def _loaded(job: Job, reading: Reading) -> LoadedWork:
    start = partial(Session, job.runtime, user=job.user)
    return LoadedWork(job.assignment, job.work, start, job.runtime.kind == "local", reading)


def _run(
    suite: Suite, tests: list[TestInfo], job: Job, answer: LoadedWork | None = None
) -> dict[str, TestResult]:
    experiment = next((e for e in job.assignment.spec.experiments if e.question == job.experiment), None)
    if job.experiment is not None and not experiment:
        raise FairmarkError(f"There is no experiment for {job.experiment!r}.")
    answer = answer or _loaded(job, Reading.AS_WRITTEN)
    results: dict[str, TestResult] = {}
    rest: tuple[Outcome, str] | None = None
    overruns = 0
    try:
        with suite.active():
            for test in tests:
                result = TestResult(test.id, *rest) if rest else _blocked(suite, test, results, job)
                if not result:
                    limit = experiment.cpu_seconds if experiment else test.cpu_seconds
                    result, is_engine_down = _take(suite, test, answer, job.seed, limit)
                    overruns += result.outcome in (Outcome.TIMEOUT, Outcome.MEMORY)
                    if is_engine_down:
                        rest = Outcome.NOT_GRADED, result.message
                    elif experiment and overruns >= experiment.give_up_after:
                        rest = Outcome.BLOCKED, f"Not tried, after {overruns} easier cases ran past a limit."
                results[test.id] = result
                if job.fail_fast and result.outcome is not Outcome.PASSED:
                    break
    finally:
        answer.sandbox.close()
    return results


def _take(
    suite: Suite, test: TestInfo, answer: LoadedWork, seed: int, limit: float
) -> tuple[TestResult, bool]:
    """One test's result, and whether it is lacking because no sandbox can be had."""
    causes = []
    for _ in range(TRIES):
        student = Student(answer, test, limit)
        suite.fixtures.begin(student, test, seed)
        error: BaseException | None = None
        try:
            with watchdog(10 + 10 * limit):
                suite.run(test.id)
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            error = raised
        fault = student.link.stopped.fault if student.link.stopped else None
        result = conclude(student, error, suite.folder)
        if not fault:
            return result, False
        causes.append(fault.cause if isinstance(fault, Lost) else "unknown")
    change = partial(msgspec.structs.replace, result)
    if set(causes) == {"memory"}:
        return change(outcome=Outcome.MEMORY, message="The code used up the sandbox's memory."), False
    if "unknown" not in causes:
        return change(
            outcome=Outcome.NEEDS_REVIEW, message=f"This test ends the sandbox. {result.message}"
        ), False
    return result, True


def _faults_in_tests(suite: Suite, results: Mapping[str, TestResult], job: Job) -> dict[str, TestResult]:
    """A test that the reference does not pass either is at fault."""
    context = digest(job.assignment.digest, job.seed, job.runtime)
    unsure = {
        id for id, r in results.items() if r.outcome in _SUSPECT and context + id not in _reference_passes
    }
    if not unsure:
        return {}
    if len(_reference_passes) > 10_000:  # with a seed for each student, it would grow for ever
        _reference_passes.clear()
    tests = [msgspec.structs.replace(test, needs=()) for test in suite.tests if test.id in unsure]
    is_reference = job.work.files == job.assignment.solution
    theirs = results if is_reference else _run(suite, tests, replace(job, work=Work(job.assignment.solution)))
    _reference_passes.update(context + id for id in unsure if theirs[id].outcome is Outcome.PASSED)
    return {
        id: msgspec.structs.replace(
            results[id],
            outcome=Outcome.NOT_GRADED,
            message=f"The test is at fault, as the reference does not pass it. {theirs[id].message}",
        )
        for id in unsure
        if theirs[id].outcome is not Outcome.PASSED
    }
