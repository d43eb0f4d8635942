"""Derive grades from the record and the assignment's current files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from django.db.models import Q

from grader.files import digest
from grader.gradebook import models
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import load_work, read_results
from grader.gradebook.class_work import AttemptRow, Candidate, ClassWork
from grader.gradebook.entered_marks import EnteredMarks
from grader.gradebook.entries import dropped_students
from grader.gradebook.evidence import read_evidence
from grader.gradebook.grades import Grade, QuestionGrade
from grader.gradebook.late_days import LateDays
from grader.gradebook.scores import scorer_for
from grader.intake.file_names import find_answers, unnamed
from grader.judge.results import TestResult

CHUNK = 500
UNGRADED = "This test has not run on this work as both are now. An instructor can regrade it."


class Move(NamedTuple):
    grade: Grade  # as it is now
    changes: list[models.Change]  # one for each question whose automatic marks moved


def compute_grades(record: AssignmentRecord, detail: bool = True) -> Iterator[Grade]:
    """The class in order of id: all who handed something in or are on the roster, read a few at a time.

    Without `detail` it is much quicker, and leaves out results' texts, answers and evidence.
    """
    entries = models.Entry.objects.filter(assignment=record.name)
    handed_in = models.Attempt.objects.filter(assignment=record.name)
    students = models.StoredStudent.objects.filter(
        Q(enrolled=True) | Q(id__in=handed_in.values("student")) | Q(id__in=entries.values("student"))
    )
    ids = set(students.values_list("id", flat=True)) - dropped_students(record)
    return compute_grades_of(record, ids, detail)


def compute_grades_of(
    record: AssignmentRecord, students: Iterable[str], detail: bool = True
) -> Iterator[Grade]:
    ids = sorted(students)
    for start in range(0, len(ids), CHUNK):
        batch = _Batch(record, ids[start : start + CHUNK])
        for student in sorted(batch.students):
            grade = batch.grade(student)
            yield detailed(record, grade) if detail else grade


def compute_grade(
    record: AssignmentRecord, student: str, attempt: int | None = None, detail: bool = True
) -> Grade:
    """One student's. With one of their attempts' ids, as it would be if that one counted."""
    student = record.student(student)
    grade = _Batch(record, [student]).grade(student, attempt)
    return detailed(record, grade) if detail else grade


def moves(record: AssignmentRecord, since: int) -> list[Move]:
    """Whose marks grading has moved since a place in the log, less the attempts that cannot count."""
    changes = defaultdict(list)
    logged = models.Change.objects.filter(assignment=record.name, id__gt=since).exclude(attempt=None)
    for change in logged.order_by("id"):
        changes[change.attempt_id].append(change)
    if not changes:
        return []
    work, found = ClassWork(record.schedule), []
    students = {person for own in changes.values() for person in work.circle(str(own[0].student_id))}
    for grade in compute_grades_of(record, students, detail=False):
        if record.spec.policy.attempt == "best":
            attempts = [row.id for row in work.eligible(grade.student)]
        else:
            attempts = [grade.attempt]
        distinct: dict[tuple[str, str], models.Change] = {}  # several attempts often move alike
        for attempt in attempts:
            distinct |= {(change.what, change.movement): change for change in changes.get(attempt, ())}
        if distinct:
            found.append(Move(grade, list(distinct.values())))
    return found


class _Batch:
    """All that some students' grades are made from, read in a few queries."""

    def __init__(self, record: AssignmentRecord, ids: Sequence[str]) -> None:
        self.record, self.scorer = record, scorer_for(record)
        self.work = work = ClassWork(record.schedule, ids)
        self.late_days = LateDays(record.course, ids, [work])
        self.marks = EnteredMarks(work)
        people = models.StoredStudent.objects.values_list("id", "name", "email", "ids", named=True)
        self.students = {row.id: row for row in people.filter(id__in=ids)}
        entries = work.rows(models.Entry).values_list("student", "lms_ids", "group")
        self.entries = {student: (lms_ids, group) for student, lms_ids, group in entries}
        self.measured = defaultdict(list)
        measurements = models.Measurement.objects.filter(attempt__in=work.rows(models.Attempt))
        for attempt, measurement in measurements.order_by("id").values_list("attempt", "id"):
            self.measured[attempt].append(measurement)

    def grade(self, student: str, only: int | None = None) -> Grade:
        record, work, person = self.record, self.work, self.students[student]
        marks, group = self.marks.of(student), work.grouping.of(student)
        lms_ids, downloaded_group = self.entries.get(student, ({}, ""))
        if only:
            counted = self._only(student, only)
        else:
            counted = self.scorer.counted(work, self.late_days, student, marks)
        grade = self.scorer.grade(work, student, marks, counted)
        details: dict[str, Any] = {
            "name": person.name,
            "email": person.email,
            "lms_ids": person.ids | lms_ids,
            "section": work.section(student),
            "group": group.name or downloaded_group,
            "partners": tuple(member for member in group.members if member != student),
            "attempts": len(work.attempts(student)),
            "extension_running": work.waits_for_an_extension(student),
            "held": work.entry(student).held,
        }
        sources = [record.source, record.class_seed, person, marks, grade.lateness]
        if not counted:
            return replace(grade, **details, fingerprint=digest(sources, details))

        attempt = counted.attempt
        details["chosen"] = work.chosen(student) == attempt
        sources += [attempt, work.contents[attempt.id], self.measured[attempt.id]]
        about = self._about(attempt, grade.questions)
        return replace(grade, **details, **about, fingerprint=digest(sources, details))

    def _only(self, student: str, number: int) -> Candidate | None:
        days_left = partial(self.late_days.before, self.work, student)
        for attempt in self.work.all_attempts(student):
            if attempt.id == number:
                return Candidate(attempt, self.work.lateness(student, attempt, days_left))
        return None

    def _about(self, attempt: AttemptRow, questions: Sequence[QuestionGrade]) -> dict[str, Any]:
        record, content = self.record, self.work.contents[attempt.id]
        return {
            "attempt": attempt.id,
            "handed_in_by": attempt.student,
            "work": attempt.work,
            "paths": tuple(sorted(content.files)),
            "read": partial(load_work, content.files, content.refused, content.notes),
            "lacking": partial(_lacking, record, attempt.id, content.files, questions),
            "refused": tuple(content.refused),
            "notes": tuple(content.notes),
            "fault": attempt.fault,
            "runtime": record.snapshot(attempt.snapshot).runtime if attempt.snapshot else None,
            "seed": record.seed(attempt.student) if content.seed is None else content.seed,
        }


def _lacking(
    record: AssignmentRecord, attempt: int, paths: Iterable[str], questions: Sequence[QuestionGrade]
) -> list[str]:
    """A question that a person has marked has had its attention, and a bonus question needs no file."""
    coded = [part for part in questions if part.question.marks and not part.question.bonus]
    zeros = [p for p in coded if p.code_marks == 0 and not (p.entered and p.entered.marks is not None)]
    if not zeros or not unnamed(record.spec.files, paths):
        return []
    tests = {test.id for part in zeros for test, _ in part.tests}
    missed = {result.missing_file for _, result in read_results(record, attempt) if result.id in tests}
    return [name for name in unnamed(record.spec.files, paths) if name in missed]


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
