"""Judging one submission, in a fork of its own: collect each file if need be, and run its tests."""

import random
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import pytest
from msgspec.structs import replace

from grader.course.assignment import Assignment
from grader.judge.conversation import KEEPS_OBJECTS
from grader.judge.in_sandbox import InSandbox
from grader.judge.loaded_work import LoadedWork
from grader.judge.plugin import WirePlugin
from grader.judge.provided_state import ProvidedState
from grader.judge.results import Outcome, TestInfo, TestResult, safe_text
from grader.judge.stops import Stop
from grader.judge.suite import HIDDEN, file_of
from grader.judge.tasks import (
    NEEDS_OWN_COLLECTION,
    RAN_AWAY,
    Collected,
    Observed,
    OpenSuite,
    RanAway,
    Started,
    Task,
    send,
)
from grader.judge.watchdog import GRACE_SECONDS, Watchdog
from grader.python.guest.plugin_base import describe_item, id_of
from grader.python.session import Session

REFERENCE_SECONDS = 600  # of the trusted side's own time, for a test whose needs are not yet known


class _StartAgain(Exception):
    """What is left needs a new fork: the sandbox was lost, or something that the tests share was."""


class Runner:
    def __init__(
        self,
        plugin: WirePlugin,
        session: pytest.Session,
        opening: OpenSuite,
        task: Task,
        inbox: int,
        outbox: int,
    ) -> None:
        self.plugin, self.session, self.opening, self.task = plugin, session, opening, task
        self.suite, self.outbox, self.sending = plugin.suite, outbox, threading.Lock()
        self.watchdog = Watchdog(inbox, self.suite.prefix, self._report_runaway)
        plugin.connection.on_stop = lambda: self.watchdog.allow(GRACE_SECONDS)
        self.outcomes, self.overruns_left = dict(task.known), task.overruns_left
        self.collectors: dict[str, list[Any]] | None = None
        self.conftests_import_values = False
        self.conftest_error: BaseException | None = None
        self.has_failed = False

    def send(self, event: object) -> None:
        self.plugin.connection.patches.lift()
        with self.sending:
            send(self.outbox, event)
        self.plugin.connection.patches.apply()

    def _report_runaway(self, place: str) -> None:
        """A test may catch its stop and go on, or wait for a thread that the stop has ended."""
        stop = self.plugin.connection.talk.stopped
        if stop and not stop.fault:
            self.send(RanAway(stop.outcome, safe_text(stop.message, 4000)))
        else:
            self.send(RanAway(Outcome.NEEDS_REVIEW, f"{RAN_AWAY} ({place})." if place else f"{RAN_AWAY}."))

    def _load(self, assignment: Assignment) -> LoadedWork:
        runtime, task = self.opening.runtime, self.task
        start = partial(Session, runtime, user=task.user)
        return LoadedWork(assignment, task.work, start, runtime.kind == "local", task.reading)

    @cached_property
    def inside(self) -> InSandbox:
        return InSandbox(self.suite, self._load)

    def run(self, root: str, items: dict[str, pytest.Item] | None) -> None:
        """`items` are the tests, if they were collected before the fork."""
        assignment, tests = self.opening.assignment, self.task.tests
        self.watchdog.start(assignment.spec.limits.memory_mb)
        self.watchdog.allow(60)
        work = self._load(assignment)
        self.plugin.attach(work, root, self.opening.runtime.kind == "docker", self.task.user)
        try:
            if tests is None:
                self._describe()
            elif self.task.is_one_run:
                for _, own in groupby(tests, lambda test: test.file):
                    for observed in self.inside.run(list(own), self.task.seed):
                        self._record(observed)
            elif items is None or self._fits(tests, items):
                for path, own in groupby(tests, lambda test: file_of(test.id, self.suite.files)):
                    self._run_file(path, list(own), items)
            else:
                self.send(NEEDS_OWN_COLLECTION)
        except _StartAgain:
            pass
        finally:
            self.plugin.connection.patches.lift()
            self.plugin.connection.patches.all = []
            works = [work, self.inside.work] if "inside" in vars(self) else [work]
            self.send(next((each.facts() for each in works if each.loaded or each.gave_up), None))
            for each in works:
                each.close()

    def _fits(self, tests: list[TestInfo], items: dict[str, pytest.Item]) -> bool:
        outside = [test for test in tests if not test.in_sandbox]
        return not outside or (
            all(t.id in items for t in outside) and self.plugin.connection.assumptions_hold()
        )

    # Collecting, for this submission alone.

    def _attempt(self, is_hidden: bool, holder: str, step: Callable[[], Any]) -> tuple[Any, bool]:
        """Run a step of collection. Returns its value, and whether it took more than functions' names."""
        plugin, value = self.plugin, None
        self.watchdog.allow(10 + 10 * self.opening.assignment.spec.limits.load_seconds)
        plugin.begin_collecting(is_hidden)
        random.seed(0)
        try:
            value = step()
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            plugin.collection_error = plugin.collection_error or error
        plugin.collection_error = plugin.connection.talk.stopped or plugin.collection_error
        return value, plugin.end_collecting(holder)

    def _collect(self, path: str, paths: list[str]) -> tuple[list[pytest.Item], bool]:
        """One file's tests. The first call also loads the conftest.py files of all these paths."""
        if self.collectors is None:
            places = [str(self.suite.folder / each) for each in paths]
            step = partial(self.session.perform_collect, places, genitems=False)
            nodes, self.conftests_import_values = self._attempt(path.startswith(HIDDEN), "conftest.py", step)
            self.collectors, self.conftest_error = defaultdict(list), self.plugin.collection_error
            for node in nodes or ():
                self.collectors[node.path.relative_to(self.suite.folder).as_posix()].append(node)
        if self.conftest_error:
            self.plugin.collection_error = self.conftest_error
            return [], True

        def collect() -> list[pytest.Item]:
            assert self.collectors is not None
            items = [item for node in self.collectors[path] for item in self.session.genitems(node)]
            config = self.session.config
            config.hook.pytest_collection_modifyitems(session=self.session, config=config, items=items)
            return items

        items, imports_values = self._attempt(path.startswith(HIDDEN), "file", collect)
        return items or [], imports_values or self.conftests_import_values

    def _leave_file(self) -> None:
        self.plugin.holders &= {"conftest.py"}
        self.plugin.used_at_top = set()

    def _describe(self) -> None:
        for path in self.task.paths:
            self.send(Started((path,)))
            self.plugin.skipped = ""
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", pytest.PytestCollectionWarning)
                items, imports_values = self._collect(path, list(self.task.paths))
            dropped = [str(each.message) for each in caught if "constructor" in str(each.message)]
            found, problem = [describe_item(item) for item in items], " ".join(dropped)
            if error := self.plugin.collection_error:
                problem = self.plugin.explain_collecting(error)
                if self.opening.assignment.spec.in_sandbox:
                    found, self.plugin.skipped = self.inside.collect(path)[0], ""
            self.send(Collected(path, found, imports_values, problem, self.plugin.skipped))
            self._leave_file()

    def _own_items(self, path: str, tests: list[TestInfo]) -> dict[str, pytest.Item]:
        """By the plan's ids. A case's id may hold one of the student's values, so cases go by their order."""
        assert self.task.tests
        outside = (file_of(test.id, self.suite.files) for test in self.task.tests if not test.in_sandbox)
        cases = defaultdict(list)
        for item in self._collect(path, list(dict.fromkeys(outside)))[0]:
            cases[id_of(item).partition("[")[0]].append(item)
        found = {}
        for test in tests:
            own, (place, count) = cases[test.id.partition("[")[0]], test.case
            same = [item for item in own if id_of(item) == test.id]
            if count and count == len(own):
                found[test.id] = same[0] if same else own[place]
            elif same and not count:
                found[test.id] = same[0]
        return found

    # Running.

    def _run_file(self, path: str, tests: list[TestInfo], items: dict[str, pytest.Item] | None) -> None:
        outside = [test for test in tests if not test.in_sandbox]
        error = None
        if items is None and outside and not self.has_failed:
            self.send(Started(tuple(test.id for test in outside)))
            items = self._own_items(path, outside)
            error = self.plugin.collection_error
        queue = [items[test.id] for test in outside if items and test.id in items and not error]
        for test in tests:
            if self.has_failed:
                return
            item = None
            if queue and items and items.get(test.id) is queue[0]:
                item = queue.pop(0)
            if settled := self._without_running(test):
                if item:
                    item.ihook.pytest_runtest_protocol(item=item, nextitem=queue[0] if queue else None)
                self._record(Observed(settled))
            elif test.in_sandbox:
                self._record(self.inside.run([test], self.task.seed)[0])
            elif item:
                self._run_test(test, item, queue[0] if queue else None)
            else:
                absent = Stop(
                    Outcome.NEEDS_REVIEW, "With this code, the file's tests are not the reference's."
                )
                result = self.plugin.result_of_collecting(test, error or absent)
                self._record(Observed(result, _fault(error)))
        if isinstance(error, Stop) and not self.conftest_error and "conftest.py" in self.plugin.holders:
            raise _StartAgain
        self._leave_file()

    def _without_running(self, test: TestInfo) -> TestResult | None:
        """The worker fills in why a test is blocked."""
        if any(self.outcomes.get(need) is not Outcome.PASSED for need in test.needs):
            return TestResult(test.id, Outcome.BLOCKED)
        if self.overruns_left == 0:
            return TestResult(test.id, Outcome.BLOCKED, "Not tried, as easier cases ran past a limit.")
        return None

    def _run_test(self, test: TestInfo, item: pytest.Item, next_item: pytest.Item | None) -> None:
        plugin, is_reference = self.plugin, self.task.is_reference
        self.send(Started((test.id,)))
        own_seconds = 10 + 10 * test.cpu_seconds + test.requests / 200
        self.watchdog.allow(own_seconds + REFERENCE_SECONDS if is_reference else own_seconds)
        plugin.prepare(test, self.task.seed, is_reference)
        provided = ProvidedState(plugin.connection, is_reference)
        stateful: tuple[str, ...] = ()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=next_item)
        if KEEPS_OBJECTS in test.liberties:
            plugin.holders.add("file")
            plugin.shares_process = True
        with suppress(Stop):  # the connection remembers it
            stateful = provided.changed_modules()
        talk, result = plugin.connection.talk, plugin.result()
        if stateful and result.outcome is Outcome.PASSED:
            message = f"The code changes what {stateful[0]}.py keeps, which this test cannot see."
            result = replace(result, outcome=Outcome.NEEDS_REVIEW, message=message)
        skipped = "" if plugin.error or talk.stopped else plugin.skipped
        facts = tuple(sorted(talk.taken)), talk.requests, plugin.shares_process
        self._record(Observed(result, _fault(talk.stopped), skipped, *facts, stateful))
        if plugin.has_broken_fixtures or (talk.stopped and (plugin.holders or plugin.connection.patches.all)):
            raise _StartAgain

    def _record(self, observed: Observed) -> None:
        self.watchdog.allow(60)
        self.send(observed)
        outcome = self.outcomes[observed.result.id] = observed.result.outcome
        if observed.fault:
            raise _StartAgain
        if self.overruns_left and outcome in (Outcome.TIMEOUT, Outcome.MEMORY):
            self.overruns_left -= 1
        self.has_failed = self.task.fail_fast and outcome is not Outcome.PASSED


def _fault(error: BaseException | None) -> str:
    return error.fault if isinstance(error, Stop) else ""
