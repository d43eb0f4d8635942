"""Run an assignment's experiments on the class's code, and keep what they measured. It changes no mark."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from grader.course.spec import Experiment
from grader.errors import FairmarkError, suggest
from grader.files import digest
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import read_work
from grader.gradebook.database import writing
from grader.gradebook.grades import Evidence, Grade
from grader.gradebook.models import Measurement
from grader.gradebook.snapshots import to_json
from grader.judge.results import Outcome, TestResult

if TYPE_CHECKING:
    from grader.judge.grading import Job
    from grader.workers.runs import Run


class Trial(NamedTuple):
    """One experiment on one attempt."""

    student: str
    attempt: int
    experiment: Experiment


def read_evidence(record: AssignmentRecord, attempt: int) -> dict[str, Evidence]:
    """By question, less whatever was measured by files or limits that have changed since."""
    if not record.spec.experiments:
        return {}
    stored = dict(Measurement.objects.filter(attempt=attempt).values_list("source", "cases"))
    return {
        experiment.question: Evidence(experiment, msgspec.json.decode(cases, type=tuple[TestResult, ...]))
        for experiment in record.spec.experiments
        if (cases := stored.get(_source(record, experiment)))
    }


def trials(run: "Run", grades: Iterable[Grade], question: str | None = None) -> list[Trial]:
    """What has yet to be measured, on the attempts that count."""
    record = run.record
    declared = {experiment.question: experiment for experiment in record.spec.experiments}
    if not declared:
        raise FairmarkError(
            f"{record.name} has no experiment. Declare one under `experiments` in its assignment.yaml."
        )
    if question is not None and question not in declared:
        raise FairmarkError(f"There is no experiment for {question!r}. {suggest(question, declared)}")
    sources = {e: _source(record, e) for e in declared.values() if question in (None, e.question)}
    finished = Measurement.objects.filter(
        source__in=sources.values(), runtime=to_json(run.runtime), pending=False
    )
    done, allowed = (
        set(finished.values_list("attempt", "source")),
        set(run.attempts().values_list("id", flat=True)),
    )
    return [
        Trial(grade.student, grade.attempt, experiment)
        for grade in grades
        for experiment, source in sources.items()
        if grade.attempt in allowed and (grade.attempt, source) not in done
    ]


def measure(run: "Run", todo: Iterable[Trial], saved: Callable[[Trial], None] = lambda _: None) -> int:
    """Save each trial as it finishes. Return how many met a fault of ours: they are tried again next time."""
    from grader.judge.grading import Job

    record, runtime, faults = run.record, run.runtime, 0
    if run.fault or not runtime:
        raise FairmarkError(f"No experiment can run: {run.fault}")

    def jobs() -> Iterator[tuple[Trial, "Job"]]:
        for trial in todo:
            work, seed = read_work(trial.attempt), record.seed(trial.student)
            yield trial, Job(record.assignment, work, seed, runtime, experiment=trial.experiment.question)

    for trial, cases in run.workers.run(jobs()):
        pending = not cases or any(case.outcome is Outcome.NOT_GRADED for case in cases)
        which = {"attempt_id": trial.attempt, "question": trial.experiment.question}
        with writing():
            Measurement.objects.filter(**which).delete()  # a new id tells reports that it has changed
            Measurement.objects.create(
                **which,
                source=_source(record, trial.experiment),
                runtime=to_json(runtime),
                cases=to_json(cases),
                pending=pending,
            )
        faults += pending
        saved(trial)
    return faults


def _source(record: AssignmentRecord, experiment: Experiment) -> str:
    return digest(record.machinery, experiment.question, experiment.cpu_seconds, experiment.give_up_after)
