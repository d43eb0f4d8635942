"""What a student may see of their standing. Every page and export for students is made from this."""

from grader.gradebook.standing import Mark, QuestionStanding, Standing, Written
from grader.judge.view import student_view


def for_student(standing: Standing) -> Standing:
    """The same marks, built from a list of what may be shown, so that a new field is secret by default."""
    return Standing(
        student=standing.student,
        name=standing.name,
        questions=tuple(map(_question, standing.questions)),
        group=standing.group,
        handed_in=standing.handed_in,
        attempts=standing.attempts,
        refused=standing.refused,
        notes=standing.notes,
        lateness=standing.lateness,
        override=standing.override and Mark(standing.override.marks),  # its reason is for the staff's log
    )


def _question(part: QuestionStanding) -> QuestionStanding:
    return QuestionStanding(
        question=part.question,
        auto_marks=part.auto_marks,
        auto_status=part.auto_status,
        tests=tuple(student_view(test, result) for test, result in part.tests),
        entered=_mark(part.entered),
        written=tuple(Written(written.item, _mark(written.mark)) for written in part.written),
    )


def _mark(mark: Mark | None) -> Mark | None:
    if mark is None:
        return None
    if mark.doubt:  # it still holds the question back, but neither its number nor its comment is shown
        return Mark(mark.marks and mark.marks * 0, doubt="A marker has yet to confirm this.")
    return Mark(mark.marks, mark.comment)
