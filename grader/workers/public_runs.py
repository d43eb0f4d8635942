"""Run an attempt's public tests for its receipt, and keep their results apart from the gradebook's."""

import time
from concurrent.futures import wait
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from grader.errors import FairmarkError
from grader.files import digest
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import read_work
from grader.gradebook.database import writing
from grader.gradebook.snapshots import to_json
from grader.intake.submission import Work
from grader.judge.grading import Job, Overran
from grader.judge.results import Outcome, TestResult
from grader.workers import queue
from grader.workers.models import PublicRun, Ticket
from grader.workers.public_job import PublicReport, judge_public, read_progress, write_progress
from grader.workers.runs import Run
from grader.workers.workers import Workers

PROGRESS_SECONDS = 0.5
MAX_QUICK_SECONDS = 15.0


@lru_cache(64)
def tests_digest(record: AssignmentRecord) -> str:
    return digest([(test.id, test.digest) for test in record.plan if not test.hidden])


def current_run(record: AssignmentRecord, attempt: int) -> PublicRun | None:
    """None too if the public tests have changed since they were run."""
    return PublicRun.objects.filter(attempt=attempt, tests=tests_digest(record)).first()


def read_json(results: str) -> list[TestResult]:
    return msgspec.json.decode(results, type=list[TestResult])


def _job(run: Run, work: Work, seed: int) -> Job:
    if run.fault or not run.runtime:
        raise FairmarkError(run.fault)
    public = frozenset(test.id for test in run.record.plan if not test.hidden)
    return Job(run.record.planned, work, seed, run.runtime, only=public)


def quick_seconds(run: Run, workers: Workers) -> float:
    """How long a run may stay in the quick lane. It goes by the reference, which no student can slow down."""
    job = _job(run, Work(run.record.assignment.solution), run.record.class_seed)
    idle = replace(job, only=frozenset())
    list(workers.run([(None, idle)] * workers.jobs))  # so that the time is not that of starting the workers
    started = time.monotonic()
    workers.submit(judge_public, job).result()
    return min(1 + 4 * (time.monotonic() - started), MAX_QUICK_SECONDS)


def _follow(job: Job, workers: Workers, ticket: Ticket) -> PublicReport:
    """Wait for a job, and meanwhile copy each test's result to the ticket, where any process can see it."""
    with TemporaryDirectory(prefix="fairmark-") as folder:
        path = Path(folder, "progress")
        path.touch()
        future = workers.submit(judge_public, replace(job, on_result=partial(write_progress, path)))
        shown = len(read_json(ticket.so_far))
        while not wait([future], PROGRESS_SECONDS).done:
            if len(so_far := read_progress(path)) > shown:
                shown = len(so_far)
                with writing():
                    queue.held(ticket).update(so_far=to_json(so_far))
        return future.result()


def run_public(run: Run, workers: Workers, ticket: Ticket, seconds: float | None) -> None:
    """Ends the ticket's turn. Raises FairmarkError if, through our fault, some test has no verdict."""
    seed = run.record.seed(ticket.attempt.student_id, ticket.attempt_id)
    job = _job(run, read_work(ticket.attempt_id), seed)
    try:
        results, notices = _follow(replace(job, stop_after=seconds), workers, ticket)
    except Overran:
        queue.move_to_slow_lane(ticket)
        return
    if unjudged := [result for result in results if result.outcome is Outcome.NOT_GRADED]:
        with writing():
            queue.held(ticket).update(so_far=to_json(results))
        raise FairmarkError(unjudged[0].message)
    with writing():
        PublicRun(ticket.attempt_id, tests_digest(run.record), to_json(results), notices).save()
        queue.finish(ticket)
