"""Derive grades from the record and the assignment's current files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple

from django.db.models import Model, Q

from grader.course.policy import instants
from grader.files import digest
from grader.gradebook import models
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import load_work, read_results
from grader.gradebook.evidence import read_evidence
from grader.gradebook.grades import Grade, Lateness, Mark, QuestionGrade, Written
from grader.gradebook.scores import Scorer
from grader.intake.matching import find_answers, unnamed
from grader.judge.results import TestResult
from grader.judge.scoring import Status

TOTAL = ""  # the part that an override is given for
CHUNK = 500
UNGRADED = "This test has not run on this work as both are now. Run `fairmark regrade`."
OTHER_WORK = "It was given to other work than now counts."
Row = Any  # a named tuple of a table's fields: several times quicker to make than a model
_exact = lru_cache(1024)(Fraction)
_scorer = lru_cache(16)(Scorer)  # a server asks about the same books again and again


def compute_grades(record: AssignmentRecord, detail: bool = True) -> Iterator[Grade]:
    """The class in order of id: all who handed something in or are on the roster, read a few at a time.

    Without `detail` it is much quicker, and leaves out results' texts, answers and evidence.
    """
    entries = models.Entry.objects.filter(assignment=record.name)
    handed_in = models.Attempt.objects.filter(assignment=record.name)
    students = models.StoredStudent.objects.filter(
        Q(enrolled=True) | Q(id__in=handed_in.values("student")) | Q(id__in=entries.values("student"))
    ).exclude(id__in=entries.filter(dropped=True).values("student"))
    return compute_grades_of(record, students.values_list("id", flat=True), detail)


def compute_grades_of(
    record: AssignmentRecord, students: Iterable[str], detail: bool = True
) -> Iterator[Grade]:
    ids, scorer = sorted(students), _scorer(record)
    for start in range(0, len(ids), CHUNK):
        yield from _standings(scorer, ids[start : start + CHUNK], detail)


def compute_grade(
    record: AssignmentRecord, student: str, attempt: int | None = None, detail: bool = True
) -> Grade:
    """One student's. With one of their attempts' ids, as it would be if that were their only one."""
    return next(_standings(_scorer(record), [record.student(student)], detail, attempt))


class Move(NamedTuple):
    grade: Grade  # as it is now
    changes: list[models.Change]  # one for each question whose automatic marks moved


def moves(record: AssignmentRecord, since: int) -> list[Move]:
    """Whose marks grading has moved since a place in the log, less the attempts that cannot count."""
    changes = defaultdict(list)
    for entry in models.Change.objects.filter(assignment=record.name, id__gt=since).exclude(attempt=None):
        changes[str(entry.student_id)].append(entry)
    found, best = [], record.spec.policy.attempt == "best"
    for now in compute_grades_of(record, changes, detail=False):
        if own := [entry for entry in changes[now.student] if best or entry.attempt_id == now.attempt]:
            found.append(Move(now, own))
    return found


def _standings(scorer: Scorer, ids: Sequence[str], detail: bool, only: int | None = None) -> Iterator[Grade]:
    record = scorer.record
    students = models.StoredStudent.objects.filter(id__in=ids).values_list(
        "id", "name", "email", "ids", named=True
    )
    entries = _rows(models.Entry, record, ids, "lms_ids group extension held")
    attempts = _rows(
        models.Attempt, record, ids, "id work submitted snapshot outcomes fault graded files refused notes"
    )
    marks = _rows(models.StoredMark, record, ids, "part version work marks comment by at")
    measured = defaultdict(list)
    measurements = models.Measurement.objects.filter(
        attempt__assignment=record.name, attempt__student__in=ids
    )
    for number, measurement in measurements.order_by("id").values_list("attempt", "id"):
        measured[number].append(measurement)
    for student in sorted(students, key=lambda row: row.id):
        entry = entries[student.id][0] if entries[student.id] else models.Entry()
        own = [attempt for attempt in attempts[student.id] if only in (None, attempt.id)]
        parts = defaultdict(list)
        for mark in marks[student.id]:
            parts[mark.part].append(mark)
        attempt, lateness, questions = _counted(scorer, own, entry.extension, parts)
        override = _mark(parts[TOTAL], None)
        rows = (student, entries[student.id], own, marks[student.id], attempt and measured[attempt.id])
        found = Grade(
            student.id,
            student.name,
            tuple(questions),
            email=student.email,
            lms_ids=student.ids | entry.lms_ids,
            group=entry.group,
            handed_in=bool(own),
            attempts=len(own),
            lateness=lateness,
            held=entry.held,
            override=override if override and override.marks is not None else None,
            fingerprint=digest(record.source, record.class_seed, record.zone, record.fault, rows),
            **(_about(record, student.id, attempt, questions) if attempt else {}),
        )
        yield detailed(record, found) if detail else found


def _rows(
    table: type[Model], record: AssignmentRecord, ids: Sequence[str], fields: str
) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    found = table._default_manager.filter(assignment=record.name, student__in=ids).order_by("id")
    for row in found.values_list("student", *fields.split(), named=True):
        rows[row[0]].append(row)
    return rows


def _about(
    record: AssignmentRecord, student: str, attempt: Row, questions: list[QuestionGrade]
) -> dict[str, Any]:
    return {
        "attempt": attempt.id,
        "work": attempt.work,
        "paths": tuple(sorted(attempt.files)),
        "read": partial(load_work, attempt.files, attempt.refused, attempt.notes),
        "lacking": partial(_lacking, record, attempt, questions),
        "refused": tuple(attempt.refused),
        "notes": tuple(attempt.notes),
        "fault": record.fault or attempt.fault,
        "runtime": record.snapshot(attempt.snapshot).runtime if attempt.snapshot else None,
        "seed": record.seed(student),
    }


def _lacking(record: AssignmentRecord, attempt: Row, questions: list[QuestionGrade]) -> list[str]:
    """A question that a person has marked has had its attention, and a bonus question needs no file."""
    coded = [part for part in questions if part.question.marks and not part.question.bonus]
    zeros = [p for p in coded if p.code_marks == 0 and not (p.entered and p.entered.marks is not None)]
    if not (names := unnamed(record.spec.files, attempt.files) if zeros else []):
        return []
    if (
        len(record.spec.files) == 1
    ):  # a lone file of any name was tested in its place, and may have earned marks
        return names if len(zeros) == len(coded) else []
    tests = {test.id for part in zeros for test, _ in part.tests}
    said = [result.message for _, result in read_results(record, attempt.id) if result.id in tests]
    return [name for name in names if any(text.startswith(f"{name} is missing.") for text in said)]


def _counted(
    scorer: Scorer, attempts: list[Row], extension: str, parts: dict[str, list[Row]]
) -> tuple[Row | None, Lateness, list[QuestionGrade]]:
    """The attempt that counts, with its lateness and marks."""
    record = scorer.record
    due = record.deadline(datetime.fromisoformat(extension)) if extension else record.due
    if not attempts:
        blank = [
            QuestionGrade(q, Fraction(), Status.GRADED, written=tuple(map(Written, q.written)))
            for q in record.spec.questions
        ]
        return None, Lateness(due, bool(extension)), blank

    def marked(attempt: Row) -> list[QuestionGrade]:
        scored = scorer.questions(None if attempt.fault else attempt.snapshot, attempt.outcomes)
        return [_with_marks(question, parts, attempt.work) for question in scored]

    # Other files under the same time are a correction of the download, and replace it.
    distinct = {attempt.submitted or attempt.id: attempt for attempt in attempts}.values()
    timed = [
        (a, _lateness(record, due, bool(extension), a.submitted))
        for a in sorted(distinct, key=lambda a: a.id)
    ]
    timed = [
        pair for pair in timed if pair[1].penalty < 1
    ] or timed  # work too late to earn spoils no earlier work
    ranked = _in_order(timed)
    if record.spec.policy.attempt == "best":
        ranked.sort(key=lambda pair: _promise(marked(pair[0]), pair[1]))
    attempt, lateness = ranked[-1]
    return attempt, lateness, marked(attempt)


def _in_order(attempts: list[tuple[Row, Lateness]]) -> list[tuple[Row, Lateness]]:
    """By time. One of unknown time keeps its place in the order of recording."""
    ordered: list[tuple[Row, Lateness]] = []
    run: list[tuple[Row, Any]] = []
    for pair in attempts:
        run.append(pair)
        if pair[1].submitted is None or pair is attempts[-1]:
            ordered += sorted(
                run, key=lambda p: p[1].submitted.timestamp() if p[1].submitted else float("inf")
            )
            run = []
    return ordered


def _promise(questions: Iterable[QuestionGrade], lateness: Lateness) -> Fraction:
    """The most that an attempt could earn: one that awaits a verdict and may be best holds the total up."""
    lost = (Fraction(q.question.marks) - q.code_marks for q in questions if q.code_marks is not None)
    return (sum(q.out_of for q in questions) - sum(lost, Fraction())) * (1 - lateness.penalty)


def _lateness(record: AssignmentRecord, due: datetime | None, extended: bool, submitted: str) -> Lateness:
    if not submitted:
        return Lateness(due, extended)
    time = instants(datetime.fromisoformat(submitted), record.zone)[0]
    late = record.spec.policy.lateness(due, time, record.zone) if due else ()
    return Lateness(due, extended, time.astimezone(record.zone), *late)


def _with_marks(scored: QuestionGrade, parts: dict[str, list[Row]], work: str) -> QuestionGrade:
    question = scored.question
    if not question.written and question.id not in parts:
        return scored
    written = tuple(
        Written(item, _mark(parts.get(f"{question.id}.{item.id}"), work, item.marks))
        for item in question.written
    )
    entered = _mark(parts.get(question.id), work, question.marks)
    return QuestionGrade(question, scored.auto_marks, scored.auto_status, scored.tests, entered, written)


def _mark(versions: list[Row] | None, work: str | None, most: Decimal | None = None) -> Mark | None:
    """The last word on this work or, failing that, on any. An override names no work, and holds for all."""
    if not versions:
        return None
    row = next((row for row in reversed(versions) if work in (None, row.work)), versions[-1])
    doubt = ""
    if work not in (None, row.work) and (row.marks or row.comment):
        doubt = OTHER_WORK
    elif most is not None and row.marks and Decimal(row.marks) > most:
        doubt = f"It is above the {most} that this part is now out of."
    return Mark(
        _exact(row.marks) if row.marks else None, row.comment, row.by, row.at, versions[-1].version, doubt
    )


def detailed(record: AssignmentRecord, brief: Grade) -> Grade:
    """A grade that was read without detail, with it."""
    if not brief.handed_in:
        return brief
    results = {result.id: result for _, result in read_results(record, brief.attempt)}
    evidence = read_evidence(record, brief.attempt)

    def full(outcome: TestResult) -> TestResult:
        stored = results.get(outcome.id)
        if stored and stored.outcome is outcome.outcome:
            return stored
        return TestResult(outcome.id, outcome.outcome, brief.fault or UNGRADED)

    questions = tuple(
        replace(
            part,
            tests=tuple((test, full(outcome)) for test, outcome in part.tests),
            answers=tuple(find_answers(part.question.answers, brief.paths)) if part.question.answers else (),
            evidence=evidence.get(part.question.id),
        )
        for part in brief.questions
    )
    return replace(brief, questions=questions)
