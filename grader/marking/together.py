"""Giving a group of alike work the same marks, or the same comment."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from grader.course.question import Question
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor
from grader.gradebook.compute_grades import compute_grades_of
from grader.gradebook.database import writing
from grader.gradebook.grades import Grade, Mark
from grader.marking.models import PileRow
from grader.marking.pile import part_of
from grader.marking.rubric_changes import add_line
from grader.marking.rubrics import Choice, Rubric, choice_behind, rubric_of, save_choice


class Marking(NamedTuple):
    """What was just saved for one part of one member's work."""

    rubric: Rubric
    choice: Choice
    replaced: Mark | None


def mark_alike(
    record: AssignmentRecord,
    question: Question,
    rows: Iterable[PileRow],
    markings: list[Marking],
    actor: Actor,
) -> int:
    """Save the same for these others, and return for how many. A mark of their own is never replaced."""
    count = 0
    with writing():
        for grade in _unchanged(record, rows):
            standing = [marking.rubric.mark_in(part_of(grade, question)) for marking in markings]
            pairs = list(zip(standing, markings, strict=True))
            if all(_may_replace(mark, marking) for mark, marking in pairs):
                for mark, marking in pairs:
                    _save(record, grade, marking.rubric, marking.choice, mark, actor)
                count += 1
    return count


def comment_on_all(
    record: AssignmentRecord,
    question: Question,
    rows: Iterable[PileRow],
    words: str,
    value: Decimal,
    actor: Actor,
) -> int:
    """Add a line to the code's rubric, tick it for these students, and return for how many.

    One whose mark awaits confirming is passed over, as saving it would confirm it.
    """
    count = 0
    with writing():
        line = add_line(record, question, question.id, words, value, actor)
        rubric = rubric_of(record, question, question.id)
        for grade in _unchanged(record, rows):
            mark = part_of(grade, question).entered
            if mark and mark.doubt:
                continue
            choice = choice_behind(mark)
            # A mark that someone typed stays theirs.
            by = Actor(mark.by, f"{actor.by} wrote to all who made this mistake") if mark else actor
            _save(record, grade, rubric, replace(choice, ticked=(*choice.ticked, line.id)), mark, by)
            count += 1
    return count


def _unchanged(record: AssignmentRecord, rows: Iterable[PileRow]) -> Iterator[Grade]:
    """The grades of those whose counted work is still what was compared."""
    attempts = {row.student_id: row.attempt for row in rows}
    grades = list(compute_grades_of(record, attempts, detail=False))
    return (grade for grade in grades if grade.attempt == attempts[grade.student])


def _may_replace(mark: Mark | None, marking: Marking) -> bool:
    """If there is none on this work, or it is the one that the marker has just corrected or given."""
    if mark is None or mark.doubt or (mark.marks is None and not mark.comment):
        return True
    rubric, choice, replaced = marking
    said = (mark.marks, mark.is_adjustment, mark.comment)
    if said == (rubric.marks(choice), rubric.is_adjustment(choice), rubric.comment(choice)):
        return True
    return replaced is not None and said == (replaced.marks, replaced.is_adjustment, replaced.comment)


def _save(
    record: AssignmentRecord, grade: Grade, rubric: Rubric, choice: Choice, mark: Mark | None, actor: Actor
) -> None:
    row = mark.row if mark else 0
    save_choice(
        record, grade.student, rubric, choice, work=grade.work, version=None, replaces=row, actor=actor
    )
