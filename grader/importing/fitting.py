"""Running the reference, to find what the source does not say: where each test can run, and the limits."""

import shutil
import time
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from math import ceil
from pathlib import Path
from typing import Literal

from msgspec import structs

from grader.course.assignment import Assignment, Course
from grader.course.dockerfile import read_dockerfile
from grader.course.skeleton import skeleton
from grader.course.spec import Limits
from grader.files import Files, write_folder
from grader.importing.draft import Draft, as_marks, files_of
from grader.importing.notebook_tests import Remedy
from grader.intake.submission import Work
from grader.judge.grading import BrokenTests, Job, judge, runtime_for
from grader.judge.loaded_work import Reading
from grader.judge.plans import full_plan, opening, plan, with_plan
from grader.judge.results import Outcome, TestResult
from grader.judge.running import TestRun
from grader.judge.scoring import rounded, score
from grader.judge.tasks import Task
from grader.text import clip, listed

TIME_MARGIN = 10
LOAD_MARGIN = 5  # on a time that includes starting the sandbox
MEMORY_MARGIN = 4
_WHILE_MEASURING = {"cpu_seconds": 60, "load_seconds": 300, "memory_mb": 4096}
_NUMBERS, _AGAIN, _INSIDE = Remedy.PLAIN_NUMBERS, Remedy.RUN_AGAIN, Remedy.IN_SANDBOX
# The mildest first.
_FOR_NOTEBOOKS = (
    {_NUMBERS},
    {_AGAIN},
    {_AGAIN, _NUMBERS},
    {_INSIDE},
    {_INSIDE, _AGAIN},
    {_INSIDE, _AGAIN, _NUMBERS},
)


def _function(test_id: str) -> str:
    return test_id.partition("[")[0]


class Fitting:
    """Tries the draft in a course of its own, in the empty folder `stage`."""

    def __init__(
        self, draft: Draft, name: str, course: Course, stage: Path, sandbox: Literal["docker", "local"]
    ) -> None:
        self.draft, self.name, self.course, self.stage, self.sandbox = draft, name, course, stage, sandbox
        draft.limits = dict(_WHILE_MEASURING)
        self.results: dict[str, TestResult] = {}  # the reference's
        self.load_seconds = 0.0  # no less than its top level takes
        self.places = {
            notebook.id_of(test): test.where for notebook in draft.notebooks for test in notebook.tests
        }

    def assignment(self) -> Assignment:
        shutil.rmtree(self.stage)
        write_folder(self.stage, files_of(self.draft, self.name) | {"course.yaml": b"title: A trial\n"})
        image = self.course.spec.image
        found = Course(self.stage).assignment(self.name)
        return replace(found, image=image, dockerfile=read_dockerfile(self.course.root, image))

    def _run(self, assignment: Assignment, work: Files) -> dict[str, TestResult]:
        """Every test, on the work as it is written: no forgiveness may hide what a test needs."""
        tests = [structs.replace(test, needs=()) for test in plan(assignment)]
        suite = opening(assignment, tests, runtime_for(assignment, self.sandbox))
        started = time.monotonic()
        results = TestRun(suite, Task(Work(work), Reading.AS_WRITTEN, 1, tests)).run().results
        seconds = time.monotonic() - started - sum(result.cpu_seconds for result in results.values())
        self.load_seconds = self.load_seconds or seconds
        return results

    def _failing(self) -> set[str]:
        assignment = self.assignment()
        results = self._run(assignment, assignment.solution)
        passed = {id: result for id, result in results.items() if result.outcome is Outcome.PASSED}
        self.results = results | self.results | passed  # a test's first failure is the one that explains it
        tried = list(results.values())
        if self.draft.as_handed_in:
            tried += self._run(assignment, self.draft.as_handed_in).values()
        return {_function(result.id) for result in tried if result.outcome is not Outcome.PASSED}

    def _collect(self) -> None:
        """A file that cannot even be imported outside the sandbox goes inside it."""
        try:
            plan(self.assignment())
        except BrokenTests as error:
            self.draft.remedies |= dict.fromkeys(error.paths, frozenset({_INSIDE}))
            try:
                plan(self.assignment())
            except BrokenTests:
                raise BrokenTests(
                    f"The tests cannot be run on the solution, so nothing was written.\n{error}"
                ) from None

    def _count_marks(self) -> None:
        """A question that would be worth nothing, such as a check for missing files, joins the first."""
        draft, tests = self.draft, plan(self.assignment())
        if not tests:
            raise BrokenTests("No test runs on the solution: each is skipped. Nothing was written.")
        weights: dict[str, Fraction] = defaultdict(Fraction)
        for test in tests:
            weights[test.question] += test.share
        questions = [structs.replace(each, marks=as_marks(weights[each.id])) for each in draft.questions]
        first, *others = [each for each in questions if each.marks] or questions[:1]
        for question in (each for each in questions if not each.marks and each.id != first.id):
            first = structs.replace(first, tests=(*first.tests, *question.tests))
            old, new = (f'mark.question("{each.id}"'.encode() for each in (question, first))
            for files in (draft.public, draft.hidden):
                files |= {path: data.replace(old, new) for path, data in files.items()}
        draft.questions = [first, *others]

    def _find_remedies(self) -> set[str]:
        """Returns the tests for which there is none."""
        draft, failing = self.draft, self._failing()
        for remedies in _FOR_NOTEBOOKS if draft.notebooks else ({_INSIDE},):
            shows_numpy = any("np." in self.results[id].message for id in failing & self.results.keys())
            if failing and (shows_numpy or _NUMBERS not in remedies):
                before = draft.remedies
                draft.remedies = before | dict.fromkeys(sorted(failing), frozenset(remedies))
                failing &= self._failing()
                draft.remedies = before | {id: r for id, r in draft.remedies.items() if id not in failing}
        return failing

    def _set_limits(self) -> None:
        usual = Limits()
        passed = [result for result in self.results.values() if result.outcome is Outcome.PASSED]
        cpu_seconds = max((result.cpu_seconds for result in passed), default=0)
        memory_mb = max((result.memory_mb for result in passed), default=0)
        load_seconds = max(usual.load_seconds, self.load_seconds * LOAD_MARGIN)
        self.draft.limits = {
            "cpu_seconds": min(3600, ceil(max(usual.cpu_seconds, cpu_seconds * TIME_MARGIN))),
            "load_seconds": min(3600, 30 * ceil(load_seconds / 30)),
            "memory_mb": max(usual.memory_mb, 256 * ceil(memory_mb * MEMORY_MARGIN / 256)),
        }

    def _try_the_skeleton(self) -> None:
        assignment = self.assignment()
        tests = plan(assignment)
        alone = replace(with_plan(assignment), solution={})  # as `validate` grades it
        job = Job(alone, Work(skeleton(assignment)), 1, runtime_for(assignment, self.sandbox))
        outcomes = {result.id: result.outcome for result in judge(job)}
        for question in assignment.spec.questions:
            if marks := score(question, tests, outcomes).marks:
                self.draft.skeleton_earns[question.id] = rounded(marks, question.marks)
        if free := [test.id for test in tests if test.share and outcomes[test.id] is Outcome.PASSED]:
            self.draft.notes.append(
                f"A blank answer earns {float(sum(self.draft.skeleton_earns.values())):g}, as it passes "
                f"{self._listed(free)}. The points were kept: see `skeleton_earns`."
            )

    def _listed(self, ids: list[str]) -> str:
        return listed([f"{id} ({self.places[id]})" if id in self.places else id for id in ids])

    def fit(self) -> None:
        draft = self.draft
        self._collect()
        if draft.counts_marks:
            self._count_marks()
        failing = self._find_remedies()
        self._set_limits()
        self._try_the_skeleton()
        for remedy in (_NUMBERS, _AGAIN):
            if ids := [id for id, remedies in draft.remedies.items() if remedy in remedies]:
                draft.notes.append(f"{remedy.value}: {self._listed(ids)}.")
        for id, result in self.results.items():
            if _function(id) in failing and result.outcome is not Outcome.PASSED:
                reason = clip(" ".join(result.message.split()), 200)
                draft.lost.append(f"The reference does not pass {self._listed([id])}: {reason}")
        skipped = full_plan(self.assignment()).skipped
        if ids := [id for id, reason in skipped.items() if "leaderboard" not in reason]:
            draft.lost.append(f"Tests that are skipped, and so carry no marks: {self._listed(ids)}.")
