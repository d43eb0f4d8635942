"""What a student may see of their grade. Every page and export for students is made from this."""

from fractions import Fraction

from grader.gradebook.grades import Grade, Mark, QuestionGrade, Written
from grader.judge.view import student_view


def for_student(grade: Grade) -> Grade:
    """The same marks, built from a list of what may be shown, so that a new field is secret by default."""
    return Grade(
        student=grade.student,
        name=grade.name,
        questions=tuple(map(_question, grade.questions)),
        group=grade.group,
        partners=grade.partners,
        chosen=grade.chosen,
        handed_in=grade.handed_in,
        attempts=grade.attempts,
        refused=grade.refused,
        notes=grade.notes,
        lateness=grade.lateness,
        override=grade.override and Mark(grade.override.marks),  # its reason is for the staff's log
        adjustment=grade.adjustment and Mark(grade.adjustment.marks, is_adjustment=True),
    )


def _question(part: QuestionGrade) -> QuestionGrade:
    question = part.question.for_students()
    return QuestionGrade(
        question=question,
        auto_marks=part.auto_marks,
        auto_status=part.auto_status,
        tests=tuple(student_view(test, result) for test, result in part.tests),
        entered=_mark(part.entered),
        written=tuple(
            Written(item, _mark(written.mark), written.is_absent)
            for item, written in zip(question.written, part.written, strict=True)
        ),
    )


def _mark(mark: Mark | None) -> Mark | None:
    if mark is None:
        return None
    if mark.doubt:  # it still holds the question back, but neither its number nor its comment is shown
        return Mark(None if mark.marks is None else Fraction(0), doubt="A marker has yet to confirm this.")
    return Mark(mark.marks, mark.comment, is_adjustment=mark.is_adjustment)
