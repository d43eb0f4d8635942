"""What a worker and its judge process say to each other. Both are trusted, so these travel as pickles."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.course.assignment import Assignment
from grader.intake.submission import Work
from grader.judge.loaded_work import Reading
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.python.guest.wire import send_frame
from grader.python.runtime import Runtime


class OpenSuite(NamedTuple):
    """Get ready for one assignment. Tasks follow, until the next of these."""

    assignment: Assignment
    runtime: Runtime
    paths: tuple[str, ...]  # the files that may be collected
    collects_now: bool  # once, for every submission; otherwise, for each
    stateful: tuple[str, ...] = ()  # see `Suite`


@dataclass(frozen=True)
class Task:
    """Run these tests on one submission. With none, say what tests there are in `paths`."""

    work: Work
    reading: Reading
    seed: int = 0
    tests: list[TestInfo] | None = None
    known: Mapping[str, Outcome] = field(default_factory=dict)  # earlier outcomes, for prerequisites
    user: int | None = None
    fail_fast: bool = False
    overruns_left: int | None = None  # for an experiment: how many cases may yet run past a limit
    paths: tuple[str, ...] = ()
    is_one_run: bool = False  # run each file's tests `in_sandbox`, all in one process, as plain pytest would
    is_reference: bool = False  # it may take any liberty


class Observed(NamedTuple):
    """A test's result, and what else its run showed."""

    result: TestResult
    fault: str = ""  # if the sandbox went away, the cause: see `Lost`
    skipped: str = ""  # the reason, if the test skipped itself
    liberties: tuple[str, ...] = ()
    requests: int = 0
    shares_process: bool = False
    stateful: tuple[str, ...] = ()  # the provided modules whose record the reference changed


class Collected(NamedTuple):
    path: str
    items: list[tuple[Any, ...]]  # see `describe_item`
    imports_values: bool = False
    problem: str = ""  # why it cannot be collected outside the sandbox
    skipped: str = ""  # the reason, if the whole file skips itself


class Started(NamedTuple):
    """If the judge is lost before the next event, these tests were at work."""

    ids: tuple[str, ...]


RAN_AWAY = "The test itself ran away on this answer"


class RanAway(NamedTuple):
    """The judge is about to end itself. This is the result of the tests at work."""

    outcome: Outcome
    message: str


class Ended(NamedTuple):
    """The last event of every task."""

    code: int  # the exit code of the fork that ran it


NEEDS_OWN_COLLECTION = "This work does not fit the tests as they were collected for everyone."


def send(descriptor: int, message: object) -> None:
    send_frame(descriptor, pickle.dumps(message))
