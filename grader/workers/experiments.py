"""Run an assignment's experiments on the class's code, and keep what they measured. It changes no mark."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from grader.course.spec import Experiment
from grader.errors import FairmarkError, suggest
from grader.gradebook.attempts import read_work
from grader.gradebook.database import writing
from grader.gradebook.grades import Grade
from grader.gradebook.models import Measurement
from grader.gradebook.snapshots import to_json
from grader.judge.grading import Job
from grader.judge.results import Outcome
from grader.workers.runs import Run


class ExperimentRun(NamedTuple):
    """One experiment on one attempt."""

    student: str
    attempt: int
    experiment: Experiment


def unmeasured(run: Run, grades: Iterable[Grade], question: str | None = None) -> list[ExperimentRun]:
    """What has yet to be measured, on the attempts that count."""
    record = run.record
    declared = {experiment.question: experiment for experiment in record.spec.experiments}
    if not declared:
        raise FairmarkError(
            f"{record.name} has no experiment. Declare one under `experiments` in its assignment.yaml."
        )
    if question is not None and question not in declared:
        raise FairmarkError(f"There is no experiment for {question!r}. {suggest(question, declared)}")
    sources = {e: record.experiment_sources[e] for e in declared.values() if question in (None, e.question)}
    finished = Measurement.objects.filter(
        source__in=sources.values(), runtime=to_json(run.runtime), pending=False
    )
    done = set(finished.values_list("attempt", "source"))
    allowed = set(run.attempts().values_list("id", flat=True))
    authors = {grade.attempt: grade.handed_in_by for grade in grades}  # a group's work is measured once
    return [
        ExperimentRun(student, attempt, experiment)
        for attempt, student in authors.items()
        for experiment, source in sources.items()
        if attempt in allowed and (attempt, source) not in done
    ]


def measure(
    run: Run, todo: Iterable[ExperimentRun], saved: Callable[[ExperimentRun], None] = lambda _: None
) -> int:
    """Save each one as it finishes. Return how many met a fault of ours: they are tried again next time."""
    record, runtime, faults = run.record, run.runtime, 0
    if run.fault or not runtime:
        raise FairmarkError(f"No experiment can run: {run.fault}")

    def jobs() -> Iterator[tuple[ExperimentRun, Job]]:
        for each in todo:
            work, seed = read_work(each.attempt), record.seed(each.student, each.attempt)
            yield each, Job(record.assignment, work, seed, runtime, experiment=each.experiment.question)

    for each, cases in run.workers.run(jobs()):
        pending = not cases or any(case.outcome is Outcome.NOT_GRADED for case in cases)
        which = {"attempt_id": each.attempt, "question": each.experiment.question}
        with writing():
            Measurement.objects.filter(**which).delete()  # a new id tells reports that it has changed
            Measurement.objects.create(
                **which,
                source=record.experiment_sources[each.experiment],
                runtime=to_json(runtime),
                cases=to_json(cases),
                pending=pending,
            )
        faults += pending
        saved(each)
    return faults
