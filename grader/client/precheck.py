"""The pre-check: grading's judge, loader and limits, on the public tests, with the local runner."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from grader.client.manifest import Manifest, read_kit
from grader.client.work import absent_imports, answer_notices, file_notices, missing_answers, read_own
from grader.course.question import Question
from grader.errors import FairmarkError, suggest
from grader.judge.loaded_work import LoadedWork
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.python.runtime import Runtime, local_runtime
from grader.python.session import Session

Pairs = list[tuple[TestInfo, TestResult]]


def failed(pairs: Pairs) -> Pairs:
    return [pair for pair in pairs if pair[1].outcome not in (Outcome.PASSED, Outcome.BLOCKED)]


class Row(NamedTuple):
    question: Question
    tests: Pairs  # those that count
    spare: Pairs  # those of its other options, once one has passed

    @classmethod
    def of(cls, question: Question, pairs: Pairs) -> "Row":
        own = [pair for pair in pairs if pair[0].question == question.id]
        unmet = {test.option for test, result in own if result.outcome is not Outcome.PASSED} - {""}
        if all(test.option in ("", *unmet) for test, _ in own):
            return cls(question, own, [])
        spare = [pair for pair in own if pair[0].option in unmet]
        return cls(question, [pair for pair in own if pair[0].option not in unmet], spare)

    @property
    def label(self) -> str:
        return f"{self.question.id} {self.question.title}".strip() + " (bonus)" * self.question.bonus

    @property
    def passed(self) -> int:
        return sum(result.outcome is Outcome.PASSED for _, result in self.tests)


@dataclass
class Report:
    manifest: Manifest
    question: str | None  # the one that was asked for
    tests: Pairs
    notices: list[str]  # about the files and how they loaded
    files: frozenset[str]  # the student's own
    lacks_code: bool

    @cached_property
    def rows(self) -> list[Row]:
        asked = (q for q in self.manifest.spec.questions if self.question in (None, q.id))
        return [Row.of(question, self.tests) for question in asked]

    @property
    def failures(self) -> Pairs:
        """Those that count, and that ran."""
        return [pair for row in self.rows for pair in failed(row.tests)]

    def is_bonus(self, test: TestInfo) -> bool:
        return any(q.bonus and q.id == test.question for q in self.manifest.spec.questions)

    @property
    def _counts(self) -> tuple[int, int]:
        """Passed, and run. A bonus question counts only when it was asked for."""
        rows = [row for row in self.rows if self.question or not row.question.bonus]
        return sum(row.passed for row in rows), sum(len(row.tests) for row in rows)

    @property
    def is_success(self) -> bool:
        passed, total = self._counts
        return passed == total if total else not self.lacks_code

    @property
    def verdict(self) -> str:
        passed, total = self._counts
        apart = ", not counting the bonus" * (total < sum(len(row.tests) for row in self.rows))
        text = (
            f"{passed} of {total} public tests passed{apart}." if total else "There is no public test to run."
        )
        if self.manifest.has_hidden_tests:
            text += " Hidden tests remain, so this is not your mark."
        return text


def _differences(manifest: Manifest, runtime: Runtime) -> Iterator[str]:
    theirs = {"Python": manifest.python, **manifest.packages}
    ours = {"Python": "{}.{}".format(*sys.version_info), **runtime.packages}
    for name, version in theirs.items():
        if ours.get(name, version) != version:
            yield f"Grading has {name} {version} and you have {ours[name]}. Use nothing that only yours has."


def precheck(handout: Path, folder: Path, question: str | None = None) -> Report:
    kit = read_kit(handout)
    assignment, manifest = kit.assignment, kit.manifest
    if question is not None:
        ids = {each.id.lower(): each.id for each in manifest.spec.questions}
        if question.lower() not in ids:
            raise FairmarkError(f"There is no question {question!r}. {suggest(question, ids.values())}")
        question = ids[question.lower()]
    work = read_own(folder, manifest)
    runtime = local_runtime(assignment.spec.packages)
    answer = LoadedWork(assignment, work, partial(Session, runtime), local=True)
    with closing(answer.sandbox):
        with ThreadPoolExecutor() as background:
            # The work loads while pytest does. If it cannot, the first test tries again, and says why.
            background.submit(answer.sandbox.load)
            from grader.judge.grading import Job, judge, plan

            tests = {test.id: test for test in plan(assignment) if question in (None, test.question)}
        results = judge(Job(assignment, work, 0, runtime, only=frozenset(tests)), answer)
    pairs, layout = [(tests[result.id], result) for result in results], answer.layout
    notices = [
        *file_notices(manifest, work, layout),
        *(f"{note.text} {note.detail}".strip() for _, result in pairs for note in result.notes),
        *absent_imports(assignment, layout),
        *answer_notices(missing_answers(assignment.spec, work, question)),
        *_differences(manifest, runtime),
    ]
    distinct = list(dict.fromkeys(notices))
    return Report(manifest, question, pairs, distinct, frozenset(work.files), bool(layout.missing))
