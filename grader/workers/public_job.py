"""What a worker does for a receipt: run the public tests, and look for missing files.

A worker imports this, and has no database.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.intake.matching import arrange
from grader.intake.missing_answers import answer_notices, missing_answers
from grader.judge.grading import Job, judge
from grader.judge.results import TestResult


class PublicReport(NamedTuple):
    results: list[TestResult]
    notices: list[str]


def judge_public(job: Job) -> PublicReport:
    results = judge(job) if job.only else []
    layout = arrange(job.assignment, job.work)  # it reads notebooks, which no web request may do
    answers = answer_notices(missing_answers(job.assignment.spec, job.work))
    return PublicReport(results, [*(layout.missing | layout.doubts).values(), *answers])


def write_progress(path: Path, result: TestResult) -> None:
    """A worker on another machine has no such folder. Its results are then shown when all have ended."""
    with suppress(OSError), path.open("ab") as file:
        file.write(msgspec.json.encode(result) + b"\n")


def read_progress(path: Path) -> list[TestResult]:
    lines = path.read_bytes().split(b"\n")[:-1]  # the last may be half written
    results = (msgspec.json.decode(line, type=TestResult) for line in lines)
    return list({result.id: result for result in results}.values())
