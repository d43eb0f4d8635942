"""Grade attempts: find what is out of date, reuse what is not, and save each result as it arrives.

Nothing marks an attempt as taken. It is pending until its results are committed, so a run can die at any
point, and of two runs that grade it, the first to finish counts.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from grader.gradebook import models
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import not_dropped, read_results, read_work, result_row
from grader.gradebook.audit_log import Actor, log_moves
from grader.gradebook.database import writing
from grader.gradebook.snapshots import to_letters
from grader.judge.results import Outcome, TestResult
from grader.python.runtime import Runtime
from grader.sandbox.errors import SandboxError
from grader.text import printable
from grader.workers.workers import Workers

if TYPE_CHECKING:
    from grader.judge.grading import Job


class Inputs(NamedTuple):
    """All that sets one attempt's results apart from another's."""

    work: str
    seed: int


@dataclass(frozen=True)
class Grading:
    """An attempt on its way to a worker and back."""

    attempt: int
    keys: Mapping[str, str]  # by test id
    kept: Mapping[str, TestResult]  # results that are still valid
    job: "Job | None"  # None when nothing has to run


@dataclass
class Run:
    """Grading by the assignment's current files, in one runtime. Threads may share it."""

    record: AssignmentRecord
    workers: Workers
    actor: Actor
    fault: str = ""  # why nothing can be graded
    runtime: Runtime | None = None
    snapshot: int | None = None

    @classmethod
    def start(cls, record: AssignmentRecord, workers: Workers, actor: Actor, regrade: bool = False) -> "Run":
        """Raises NoEngine. Any other trouble with the tests or the image is kept in `fault`.

        A file may have gone by accident, so only a `regrade` goes on with fewer tests or files than before.
        """
        run = cls(record, workers, actor, record.fault)
        if not run.fault and not regrade and (losses := record.losses()):
            run.fault = f"{losses} Put that right or, if it is meant, run `fairmark regrade {record.name}`."
        if not run.fault:
            try:
                run.runtime = workers.runtime(record.assignment)
                run.snapshot = record.take_snapshot(run.runtime)
            except SandboxError as error:
                run.fault = printable(str(error))
        return run

    def attempts(self) -> QuerySet[models.Attempt]:
        """Those that this run may touch."""
        found = not_dropped(models.Attempt.objects.filter(assignment=self.record.name))
        return found if self.workers.sandbox == "docker" else found.filter(uploaded=False)

    def pending(self, among: Iterable[int] | None = None) -> list[int]:
        """The attempts that lack a verdict or were graded by another snapshot, oldest first."""
        if self.fault:
            found = self.attempts().filter(pending=True)
        else:
            found = self.attempts().exclude(snapshot=self.snapshot, pending=False)
        ids = set(found.values_list("id", flat=True))
        return sorted(ids if among is None else ids.intersection(among))

    def prepare(self, attempt: int) -> Grading:
        if self.fault or not self.runtime:
            return Grading(attempt, {}, {}, None)
        from grader.judge.grading import Job, result_keys

        record, work = self.record, read_work(attempt)
        files, seed = self._inputs(attempt)
        keys = result_keys(record.plan, work, seed, self.runtime)
        twins = models.Attempt.objects.filter(work=files, snapshot=self.snapshot, pending=False, seed=None)
        twin = twins.values_list("id", flat=True).first()
        stored = dict(read_results(record, twin)) if twin else {}
        stored |= dict(read_results(record, attempt))
        kept: dict[str, TestResult] = {}
        for test in record.plan:
            if keys[test.id] in stored and all(need in kept for need in test.needs):
                kept[test.id] = stored[keys[test.id]]
        only = frozenset(keys.keys() - kept.keys())
        known = {test: result.outcome for test, result in kept.items()}
        job = Job(record.planned, work, seed, self.runtime, only=only, known=known) if only else None
        return Grading(attempt, keys, kept, job)

    def save(self, grading: Grading, results: Iterable[TestResult]) -> None:
        with writing():
            row = models.Attempt.objects.filter(id=grading.attempt)
            if self.fault:  # any results that it has stand
                row.filter(snapshot=None).update(fault=self.fault)
                return
            student, snapshot, letters, pending = row.values_list(
                "student", "snapshot", "outcomes", "pending"
            ).get()
            if snapshot == self.snapshot and not pending:  # another run finished first
                return
            fresh = {result.id: result for result in results} | dict(grading.kept)
            final = [
                fresh.get(test.id) or TestResult(test.id, Outcome.NOT_GRADED, "The worker gave no result.")
                for test in self.record.plan
            ]
            if snapshot:
                models.StoredResult.objects.filter(attempt=grading.attempt).delete()
            models.StoredResult.objects.bulk_create(
                result_row(grading.attempt, "" if _open(r) else grading.keys[r.id], r) for r in final
            )
            outcomes = to_letters(result.outcome for result in final)
            pending = any(map(_open, final))
            row.update(
                snapshot=self.snapshot, outcomes=outcomes, fault="", pending=pending, graded=timezone.now()
            )
            if snapshot and self.snapshot:
                before = self.record.snapshot(snapshot).marks(letters)
                after = self.record.snapshot(self.snapshot).marks(outcomes)
                log_moves(self.record.name, self.actor, student, grading.attempt, before, after)

    def grade(self, attempts: Iterable[int], saved: Callable[[Grading], None] = lambda _: None) -> int:
        """Grade these attempts, calling `saved` as each is committed. Return how many tests got a verdict.

        Identical work is run once. Its results are saved for each attempt that waited for them.
        """
        waiting: dict[Inputs, list[int]] = {}

        def jobs() -> Iterator[tuple[tuple[Inputs, Grading], "Job"]]:
            for attempt in attempts:
                inputs = self._inputs(attempt)
                if inputs in waiting:
                    waiting[inputs].append(attempt)
                elif (grading := self.prepare(attempt)).job:
                    waiting[inputs] = [attempt]
                    yield (inputs, grading), grading.job
                else:
                    self.save(grading, ())
                    saved(grading)

        ran = 0
        for (inputs, grading), results in self.workers.run(jobs()):
            for attempt in waiting.pop(inputs):
                own = replace(grading, attempt=attempt)
                self.save(own, results)
                saved(own)
            ran += sum(not _open(result) for result in results)
        return ran

    def _inputs(self, attempt: int) -> Inputs:
        student, work, seed = models.Attempt.objects.values_list("student", "work", "seed").get(id=attempt)
        return Inputs(work, self.record.seed(student) if seed is None else seed)


def _open(result: TestResult) -> bool:
    return result.outcome is Outcome.NOT_GRADED
