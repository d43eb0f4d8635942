"""Run an assignment's experiments on the class's code, and keep what they measured. It changes no mark."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from grader.course.spec import Experiment
from grader.errors import FairmarkError, suggest
from grader.files import digest
from grader.gradebook.attempts import read_work
from grader.gradebook.book import Book
from grader.gradebook.database import writing
from grader.gradebook.editions import to_json
from grader.gradebook.models import Measurement
from grader.gradebook.standing import Evidence, Standing
from grader.judge.results import Outcome, TestResult

if TYPE_CHECKING:
    from grader.gradebook.runs import Run
    from grader.judge.grading import Job


class Trial(NamedTuple):
    """One experiment on one attempt."""

    student: str
    attempt: int
    experiment: Experiment


def read_evidence(book: Book, attempt: int) -> dict[str, Evidence]:
    """By question, less whatever was measured by files or limits that have changed since."""
    if not book.spec.experiments:
        return {}
    stored = dict(Measurement.objects.filter(attempt=attempt).values_list("source", "cases"))
    return {
        experiment.question: Evidence(experiment, msgspec.json.decode(cases, type=tuple[TestResult, ...]))
        for experiment in book.spec.experiments
        if (cases := stored.get(_source(book, experiment)))
    }


def trials(run: "Run", standings: Iterable[Standing], question: str | None = None) -> list[Trial]:
    """What has yet to be measured, on the attempts that count."""
    book = run.book
    declared = {experiment.question: experiment for experiment in book.spec.experiments}
    if not declared:
        raise FairmarkError(
            f"{book.name} has no experiment. Declare one under `experiments` in its assignment.yaml."
        )
    if question is not None and question not in declared:
        raise FairmarkError(f"There is no experiment for {question!r}. {suggest(question, declared)}")
    sources = {e: _source(book, e) for e in declared.values() if question in (None, e.question)}
    finished = Measurement.objects.filter(
        source__in=sources.values(), runtime=to_json(run.runtime), pending=False
    )
    done, allowed = (
        set(finished.values_list("attempt", "source")),
        set(run.attempts().values_list("id", flat=True)),
    )
    return [
        Trial(standing.student, standing.attempt, experiment)
        for standing in standings
        for experiment, source in sources.items()
        if standing.attempt in allowed and (standing.attempt, source) not in done
    ]


def measure(run: "Run", todo: Iterable[Trial], saved: Callable[[Trial], None] = lambda _: None) -> int:
    """Save each trial as it finishes. Return how many met a fault of ours: they are tried again next time."""
    from grader.judge.grading import Job

    book, runtime, faults = run.book, run.runtime, 0
    if run.fault or not runtime:
        raise FairmarkError(f"No experiment can run: {run.fault}")

    def jobs() -> Iterator[tuple[Trial, "Job"]]:
        for trial in todo:
            work, seed = read_work(trial.attempt), book.seed(trial.student)
            yield trial, Job(book.assignment, work, seed, runtime, experiment=trial.experiment.question)

    for trial, cases in run.workers.run(jobs()):
        pending = not cases or any(case.outcome is Outcome.NOT_GRADED for case in cases)
        which = {"attempt_id": trial.attempt, "question": trial.experiment.question}
        with writing():
            Measurement.objects.filter(**which).delete()  # a new id tells reports that it has changed
            Measurement.objects.create(
                **which,
                source=_source(book, trial.experiment),
                runtime=to_json(runtime),
                cases=to_json(cases),
                pending=pending,
            )
        faults += pending
        saved(trial)
    return faults


def _source(book: Book, experiment: Experiment) -> str:
    return digest(book.machinery, experiment.question, experiment.cpu_seconds, experiment.give_up_after)
