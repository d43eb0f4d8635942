"""Grading inside Gradescope's container, where there is no Docker.

This process is root, and runs the tests. It closes /autograder to everyone else, and the student's code runs
as a user who owns nothing.
"""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import msgspec

from grader.client.report import Pairs, label_of_test, question_label
from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.files import digest
from grader.intake.reading import read_work
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, plan, runtime_for
from grader.judge.results import Outcome
from grader.judge.scoring import Status, rounded, score, tally
from grader.judge.view import student_view
from grader.reports.plain import describe, details
from grader.text import clip

PAYLOAD = "assignment.json"
GUEST_USER = 61_000  # no account has it, so that it shares no file or process with a service


class Payload(msgspec.Struct):
    assignment: Assignment
    seed: int


def _entries(
    question: Question, pairs: Pairs, marks: Fraction, status: Status
) -> Iterator[dict[str, object]]:
    """A question carries the marks, since they need not be a sum. Its public tests follow."""
    views = [student_view(test, result) for test, result in pairs]
    lines = [describe(test, result, notes=False) for test, result in views if test.hidden]
    if status is Status.NEEDS_REVIEW:
        lines.insert(0, "NEEDS REVIEW: the tests could not judge this. A person must set its mark.")
    yield {
        "name": question_label(question),
        "score": float(rounded(marks, question.marks)),
        "max_score": 0 if question.bonus else float(question.marks),
        "status": "passed" if marks == question.marks else "failed",
        "output": clip("\n".join(lines), 20_000),
        "visibility": "after_published" if any(test.hidden for test, _ in pairs) else "visible",
    }
    for test, result in views:
        if not test.hidden:
            yield {
                "name": label_of_test(test),
                "status": "passed" if result.outcome is Outcome.PASSED else "failed",
                "output": clip(details(test, result), 5000),
                "visibility": "visible",
            }


def results(assignment: Assignment, pairs: Pairs, notes: Sequence[str]) -> dict[str, object]:
    outcomes = {test.id: result.outcome for test, result in pairs}
    entries: list[dict[str, object]] = []
    total, review = Fraction(), []
    for question in assignment.spec.questions:
        if own := [(test, result) for test, result in pairs if test.question == question.id]:
            marks, status = score(question, (test for test, _ in own), outcomes)
            entries += _entries(question, own, marks, status)
            total += marks
            if status is Status.NEEDS_REVIEW:
                review.append(question.id)
    out_of = sum(Fraction(question.marks) for question in assignment.spec.questions if not question.bonus)
    return {
        "score": float(rounded(total, Fraction(out_of))),
        "output": "\n".join(notes),
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "stdout_visibility": "hidden",
        "extra_data": {"needs_review": review},
        "tests": entries,
    }


def _payload(source: Path) -> Payload:
    return msgspec.json.decode((source / PAYLOAD).read_bytes(), type=Payload)


def _graded(assignment: Assignment, work: Work, seed: int) -> Pairs:
    """Exits if there is a fault of ours. Only staff see what is printed."""
    tests = {test.id: test for test in plan(assignment)}
    job = Job(assignment, work, seed, runtime_for(assignment, "local"), user=GUEST_USER)
    pairs = [(tests[result.id], result) for result in judge(job)]
    for test, result in pairs:
        if result.outcome is not Outcome.PASSED:
            print(describe(test, result))
    if any(result.outcome is Outcome.NOT_GRADED for _, result in pairs):
        sys.exit("Some tests could not be graded, through no fault of the student's. No score was written.")
    return pairs


def try_reference(source: Path) -> None:
    """The last step of setup.sh, so that an image that lacks something is never used."""
    payload = _payload(source)
    passed, total = tally(_graded(payload.assignment, Work(payload.assignment.solution), payload.seed))
    print(f"The reference passes {passed} of {total} tests.")
    sys.exit(0 if passed == total else 1)


def main(root: Path) -> None:
    if os.getuid() != 0:
        sys.exit("This must run as root, or the student's code could read the tests.")
    os.chown(root, 0, 0)
    root.chmod(0o700)
    out = root / "results" / "results.json"
    out.unlink(missing_ok=True)
    payload = _payload(root / "source")
    assignment, seed = payload.assignment, payload.seed
    if assignment.spec.per_student_seeds:
        users = json.loads((root / "submission_metadata.json").read_bytes())["users"]
        seed = int(digest(seed, sorted(user["email"] for user in users))[:15], 16)
    work = read_work(root / "submission")
    pairs = _graded(assignment, work, seed)
    out.parent.mkdir(exist_ok=True)
    out.write_text(json.dumps(results(assignment, pairs, (*work.refused, *work.notes)), indent=1))
