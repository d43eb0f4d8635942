"""The worker's side of running tests: start a fork of the judge, and another if that one is lost."""

import signal
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import msgspec

from grader.judge.loaded_work import LoadFacts
from grader.judge.process import judge_process
from grader.judge.results import Outcome, Results, TestInfo, TestResult
from grader.judge.suite import HIDDEN
from grader.judge.tasks import (
    NEEDS_OWN_COLLECTION,
    RAN_AWAY,
    Ended,
    Observed,
    OpenSuite,
    RanAway,
    Started,
    Task,
)

TRIES = 3  # for a test whose sandbox, or whose judge, goes away
# A judge that ends in one of these ways was ended by what the test did with the answer.
_BY_THE_ANSWER = {-getattr(signal, name, 99) for name in ("SIGPROF", "SIGSEGV")}


class TestRun:
    """Some tests, on one submission under one reading."""

    __test__ = False

    def __init__(
        self,
        suite: OpenSuite,
        task: Task,
        on_result: Callable[[TestResult], None] | None = None,
        seconds_left: float | None = None,
    ) -> None:
        self.suite, self.task, self.on_result, self.seconds_left = suite, task, on_result, seconds_left
        self.observed: dict[str, Observed] = {}
        self.facts = LoadFacts()
        self.faults: dict[str, Counter[str]] = {}

    @property
    def results(self) -> Results:
        return {test_id: each.result for test_id, each in self.observed.items()}

    def warm_up(self) -> None:
        """Have a judge process ready for the first real task."""
        with judge_process(self.suite):
            pass

    def run(self) -> "TestRun":
        while todo := self._next_batch():
            before = self._progress()
            self._fork(todo)
            if self._progress() == before:
                self._lose(todo[0].id, "unknown", "The judge stopped before it began the test.")
        return self

    def _progress(self) -> object:
        return len(self.observed), sum(faults.total() for faults in self.faults.values()), self.suite

    def _next_batch(self) -> list[TestInfo]:
        outcomes = [each.result.outcome for each in self.observed.values()]
        if self.task.fail_fast and any(outcome is not Outcome.PASSED for outcome in outcomes):
            return []
        todo = [test for test in self.task.tests or () if test.id not in self.observed]
        # A hidden conftest.py may pass its inputs to the code, and a public test must not share that process.
        has_hidden_conftest = any(
            f"{HIDDEN}{p}".endswith("/conftest.py") for p in self.suite.assignment.hidden
        )
        if any(test.shares_process for test in todo) or (has_hidden_conftest and not self.suite.collects_now):
            return [test for test in todo if test.hidden == todo[0].hidden]
        return todo

    def _fork(self, tests: list[TestInfo]) -> None:
        outcomes = {test_id: each.result.outcome for test_id, each in self.observed.items()}
        task = replace(self.task, tests=tests, known={**self.task.known, **outcomes})
        if task.overruns_left is not None:
            overruns = sum(outcome in (Outcome.TIMEOUT, Outcome.MEMORY) for outcome in outcomes.values())
            task = replace(task, overruns_left=task.overruns_left - overruns)
        at_work: tuple[str, ...] = ()
        last_word = None
        with judge_process(self.suite, is_kept=not task.is_reference) as process:
            # Starting the judge is not the submission's time.
            deadline = None if self.seconds_left is None else time.monotonic() + self.seconds_left
            for event in process.run(task, deadline):
                if isinstance(event, Observed):
                    self._take(event)
                    at_work = tuple(each for each in at_work if each != event.result.id)
                elif isinstance(event, Started):
                    at_work = event.ids
                elif isinstance(event, RanAway):
                    last_word = event
                elif isinstance(event, LoadFacts):
                    self.facts = event
                elif event == NEEDS_OWN_COLLECTION:
                    self.suite = self.suite._replace(collects_now=False)
                elif isinstance(event, Ended) and event.code:
                    self._end_early(at_work, last_word, event.code)
        if deadline is not None:
            self.seconds_left = deadline - time.monotonic()

    def _end_early(self, at_work: tuple[str, ...], last_word: RanAway | None, code: int) -> None:
        if code in _BY_THE_ANSWER:
            last_word = RanAway(Outcome.NEEDS_REVIEW, f"{RAN_AWAY}.")
        for test_id in at_work:
            if last_word:
                self._take(Observed(TestResult(test_id, *last_word)))
            else:
                self._lose(test_id, "unknown", f"The judge process ended with status {code}.")

    def _lose(self, test_id: str, cause: str, message: str) -> None:
        self._take(Observed(TestResult(test_id, Outcome.NOT_GRADED, message), fault=cause))

    def _take(self, observed: Observed) -> None:
        result = observed.result
        if observed.fault:
            causes = self.faults.setdefault(result.id, Counter())
            causes[observed.fault] += 1
            if causes.total() < TRIES:
                return
            if causes["unknown"]:  # no sandbox can be had, so the rest need not be tried
                for test in self.task.tests or ():
                    self.observed.setdefault(
                        test.id, Observed(TestResult(test.id, Outcome.NOT_GRADED, result.message))
                    )
            elif causes["memory"] == TRIES:
                result = _changed(result, Outcome.MEMORY, "The code used up the sandbox's memory.")
            else:
                result = _changed(
                    result, Outcome.NEEDS_REVIEW, f"This test ends the sandbox. {result.message}"
                )
        self.observed[result.id] = observed._replace(result=result)
        if self.on_result:
            self.on_result(result)


def _changed(result: TestResult, outcome: Outcome, message: str) -> TestResult:
    return msgspec.structs.replace(result, outcome=outcome, message=message)
