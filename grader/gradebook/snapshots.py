"""A snapshot is an assignment as it was when some work was graded. Results are read by their own snapshot.

An attempt keeps its outcomes as a letter for each test of that snapshot's plan.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from grader.course.assignment import STAFF_PROBES, Assignment
from grader.course.spec import AssignmentSpec, Experiment
from grader.files import digest, digest_files
from grader.gradebook import models
from grader.intake.written_answers import absent_answers
from grader.judge.results import Outcome, TestInfo
from grader.judge.scoring import Status, rounded, score
from grader.python.runtime import Runtime
from grader.text import listed

HIDDEN = "tests_hidden/"
# Stored, so a letter's meaning never changes.
LETTERS = {
    Outcome.PASSED: "p",
    Outcome.FAILED: "f",
    Outcome.ERROR: "e",
    Outcome.TIMEOUT: "t",
    Outcome.MEMORY: "m",
    Outcome.CRASHED: "c",
    Outcome.BLOCKED: "b",
    Outcome.NEEDS_REVIEW: "r",
    Outcome.NOT_GRADED: "-",
}
OUTCOMES = {letter: outcome for outcome, letter in LETTERS.items()}


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def to_letters(outcomes: Iterable[Outcome]) -> str:
    return "".join(LETTERS[outcome] for outcome in outcomes)


def student_seed(class_seed: int, student: str) -> int:
    return int(digest(class_seed, student)[:15], 16)


def file_digests(assignment: Assignment) -> dict[str, str]:
    """Of every file that a test's outcome can depend on, by its path in the course."""
    own = {f"reference/{assignment.name}/{path}": data for path, data in assignment.public.items()}
    for path, data in assignment.provided.items():
        folder = "data" if path.startswith("data/") else "reference"
        own[f"{folder}/{assignment.name}/{path.removeprefix('data/')}"] = data
    for path, data in assignment.hidden.items():
        if path != "experiment.py":
            own[f"{HIDDEN}{assignment.name}/{path}"] = data
    # Git on another machine may change the ends of lines.
    return {path: hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest() for path, data in own.items()}


def running_settings(spec: AssignmentSpec) -> dict[str, object]:
    """The settings that can change what code does, and so not marks or deadlines."""
    others = ("title", "questions", "policy", "experiments", "skeleton_earns", "image")
    return {key: value for key, value in msgspec.structs.asdict(spec).items() if key not in others}


def experiment_source(assignment: Assignment, experiment: Experiment) -> str:
    """A digest of all in the course that can change what an experiment measures."""
    folders = (assignment.provided, assignment.public, assignment.hidden, assignment.dockerfile)
    files = map(digest_files, folders)
    limits = (experiment.cpu_seconds, experiment.give_up_after)
    return digest(running_settings(assignment.spec), assignment.image, *files, experiment.question, limits)


class TestedMarks(NamedTuple):
    """What one grading gave an attempt."""

    snapshot: "Snapshot"
    by_question: dict[str, str]  # as the log shows them


@dataclass(frozen=True)
class Snapshot:
    spec: AssignmentSpec
    plan: list[TestInfo]
    runtime: Runtime
    files: dict[str, str]  # as from file_digests
    from_first_release: bool
    current: Assignment  # as it is now

    @classmethod
    def read(cls, row: models.StoredSnapshot, current: Assignment) -> "Snapshot":
        return cls(
            msgspec.json.decode(row.spec, type=AssignmentSpec),
            msgspec.json.decode(row.plan, type=list[TestInfo]),
            msgspec.json.decode(row.runtime, type=Runtime),
            row.files or {},
            row.from_first_release,
            current,
        )

    def outcomes(self, letters: str) -> dict[str, Outcome]:
        return {test.id: OUTCOMES[letter] for test, letter in zip(self.plan, letters, strict=True)}

    def marks(self, letters: str) -> TestedMarks:
        """Each question's automatic marks as they were then."""
        outcomes, marks = self.outcomes(letters), {}
        for question in self.spec.questions:
            earned, status = score(question, self.plan, outcomes)
            graded = status is Status.GRADED
            marks[question.id] = str(rounded(earned, question.marks)) if graded else status.replace("_", " ")
        return TestedMarks(self, marks)

    def absent(self, paths: Iterable[str], refused: Sequence[str]) -> frozenset[str]:
        """The questions whose written parts get 0 with no marker. The first release gave no such zeros."""
        return frozenset() if self.from_first_release else absent_answers(self.current, paths, refused)

    def outdated(self, spec: AssignmentSpec, files: dict[str, str]) -> set[str]:
        """The tests whose outcomes an edit may have changed. A file that is gone or renamed is no edit."""
        known = set(self.files.values())
        edited = [path for path, now in files.items() if self.files.get(path, now) != now or now not in known]
        reaches_all = any(not path.startswith(HIDDEN) or f"/{STAFF_PROBES}" in path for path in edited)
        if reaches_all or running_settings(spec) != running_settings(self.spec):
            return {test.id for test in self.plan}
        then = {question.id: (question.tests, question.bonus) for question in self.spec.questions}
        changed = {q.id for q in spec.questions if then.get(q.id) != (q.tests, q.bonus)}
        return {test.id for test in self.plan if test.question in changed or (edited and test.hidden)}

    def losses(self, spec: AssignmentSpec, files: dict[str, str], plan: list[TestInfo]) -> str:
        """A sentence on what the assignment had then and lacks now, or "" if nothing has gone."""
        kept = set(files.values())
        if gone := [path for path, then in self.files.items() if path not in files and then not in kept]:
            return f"Work was graded with {listed(gone, 5)}, which cannot be found now."
        before, now = (Counter(test.question for test in tests) for tests in (self.plan, plan))
        for question in spec.questions:
            if now[question.id] < before[question.id]:
                return f"{question.id} had {before[question.id]} tests, and now has {now[question.id]}."
        return ""
