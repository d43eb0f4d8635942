"""Judging one submission: a function from a job to a result for each test."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import msgspec

from grader.course.assignment import Assignment
from grader.errors import FairmarkError
from grader.files import digest, digest_files
from grader.intake.submission import Work
from grader.judge.digests import grader_digest
from grader.judge.loaded_work import LoadFacts, Reading
from grader.judge.plans import full_plan, opening, plan, with_plan
from grader.judge.process import Overran
from grader.judge.readings import read_in_turn
from grader.judge.results import SHORTFALLS, Outcome, Results, TestInfo, TestResult, safe_text
from grader.judge.running import TestRun
from grader.judge.suite import BrokenTests
from grader.judge.tasks import Task
from grader.python.runtime import Runtime, runtime_for

__all__ = ["BrokenTests", "Job", "Overran", "judge", "plan", "result_keys", "runtime_for", "with_plan"]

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
    on_result: Callable[[TestResult], None] | None = None  # for showing progress: what is returned counts
    doubts_tests: bool = True  # a test that the reference does not pass either is not graded
    stop_after: float | None = None  # seconds on the wall, after which `judge` raises Overran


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


def judge(job: Job) -> list[TestResult]:
    """In the plan's order. A fault of ours comes back as `not_graded`."""
    planned = full_plan(job.assignment, experiments=job.experiment is not None).tests
    tests = _selected(planned, job)
    try:
        results = _Judge(job, planned).results(tests)
    except Overran:
        raise
    except Exception as error:
        message = safe_text(f"Fairmark failed: {type(error).__name__}: {error}", 4000)
        results = {test.id: TestResult(test.id, Outcome.NOT_GRADED, message) for test in tests}
    for test in tests:  # only now, as a prerequisite may have turned out to be at fault
        if test.id in results and (blocked := _blocked(planned, test, results, job)):
            results[test.id] = blocked
    return [results[t.id] for t in tests if t.id in results and (job.only is None or t.id in job.only)]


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


def _blocked(planned: list[TestInfo], test: TestInfo, results: Results, job: Job) -> TestResult | None:
    outcomes = {
        need: results[need].outcome if need in results else job.known.get(need) for need in test.needs
    }
    unmet = {need: outcome for need, outcome in outcomes.items() if outcome is not Outcome.PASSED}
    if not unmet:
        return None
    # A prerequisite that surely failed settles it. Otherwise this test is as open as its prerequisites are.
    rank: dict[Outcome | None, int] = {Outcome.NOT_GRADED: 1, Outcome.NEEDS_REVIEW: 2}
    need, outcome = min(unmet.items(), key=lambda pair: rank.get(pair[1], 0))
    first = next(other for other in planned if other.id == need)
    message = f"This needs {first.question}.{first.ordinal} ({first.title.rstrip('.')}) to pass first."
    return TestResult(test.id, outcome if outcome and outcome in rank else Outcome.BLOCKED, message)


class _Judge:
    def __init__(self, job: Job, planned: list[TestInfo]) -> None:
        self.job, self.planned = job, planned
        self.suite = opening(job.assignment, planned, job.runtime)
        self.seconds_left = job.stop_after

    def results(self, tests: list[TestInfo]) -> Results:
        job = self.job
        if not tests:
            TestRun(self.suite, Task(job.work, Reading.FIRST)).warm_up()
            return {}
        if job.fail_fast or job.experiment is not None:
            return self._run(Reading.AS_WRITTEN, tests)[0]
        results = read_in_turn(tests, self._run)
        if job.assignment.solution and job.doubts_tests:
            return results | self._faults_in_tests(results)
        return results

    def _with_companions(self, tests: list[TestInfo]) -> list[TestInfo]:
        """A test that shares a process is run after the earlier ones that share it, as it always is."""
        given = {test.id: test for test in tests}
        files: set[str] = set()
        chosen = []
        for test in reversed(self.planned):
            if test.id in given:
                chosen.append(given[test.id])
                if test.shares_process:
                    files.add(test.file)
            elif test.shares_process and test.file in files:
                chosen.append(msgspec.structs.replace(test, needs=()))
        return chosen[::-1]

    def _run(self, reading: Reading, tests: list[TestInfo]) -> tuple[Results, LoadFacts]:
        job, overruns_left = self.job, None
        if job.experiment is not None:
            experiment = next(
                (e for e in job.assignment.spec.experiments if e.question == job.experiment), None
            )
            if not experiment:
                raise FairmarkError(f"There is no experiment for {job.experiment!r}.")
            tests = [msgspec.structs.replace(test, cpu_seconds=experiment.cpu_seconds) for test in tests]
            overruns_left = experiment.give_up_after
        task = Task(
            job.work,
            reading,
            job.seed,
            self._with_companions(tests),
            job.known,
            job.user,
            job.fail_fast,
            overruns_left,
        )
        run = TestRun(self.suite, task, job.on_result, self.seconds_left).run()
        self.seconds_left, results = run.seconds_left, run.results
        return {test.id: results[test.id] for test in tests if test.id in results}, run.facts

    def _faults_in_tests(self, results: Results) -> Results:
        """A test that the reference does not pass either is at fault."""
        job = self.job
        context = digest(job.assignment.digest, job.seed, job.runtime)
        suspect = {id for id, r in results.items() if r.outcome in (*SHORTFALLS, Outcome.NEEDS_REVIEW)}
        unsure = {id for id in suspect if context + id not in _reference_passes}
        if not unsure:
            return {}
        if len(_reference_passes) > 10_000:  # with a seed for each student, it would grow for ever
            _reference_passes.clear()
        theirs = results
        if job.work.files != job.assignment.solution:
            # With one seed for the class, a run of them all now spares a sandbox for each later student.
            wanted = unsure if job.assignment.spec.per_student_seeds else results.keys()
            tests = [msgspec.structs.replace(test, needs=()) for test in self.planned if test.id in wanted]
            reference = replace(job, work=Work(job.assignment.solution), on_result=None, stop_after=None)
            theirs, _ = _Judge(reference, self.planned)._run(Reading.AS_WRITTEN, tests)
        _reference_passes.update(context + id for id, r in theirs.items() if r.outcome is Outcome.PASSED)
        return {
            id: msgspec.structs.replace(
                results[id],
                outcome=Outcome.NOT_GRADED,
                message=f"The test is at fault, as the reference does not pass it. {_advised(theirs[id])}",
            )
            for id in unsure
            if theirs[id].outcome is not Outcome.PASSED
        }


def _advised(result: TestResult) -> str:
    advice = "If plain pytest passes it, name it under `in_sandbox` in assignment.yaml."
    return result.message if "in_sandbox" in result.message else f"{result.message}\n{advice}"
