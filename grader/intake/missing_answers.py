"""Which written answers a student's work lacks."""

from collections.abc import Iterator

from grader.course.spec import AssignmentSpec
from grader.intake.file_names import find_answers
from grader.intake.submission import Work


def missing_answers(spec: AssignmentSpec, work: Work, question: str | None = None) -> dict[str, bool]:
    """Each file for a written answer that is not there, and whether only a bonus question wants it."""
    written = [path for path, data in work.files.items() if data.strip()]
    questions = sorted(spec.questions, key=lambda each: not each.bonus)
    return {
        name: each.bonus
        for each in questions
        for name in each.answers
        if question in (None, each.id) and not find_answers([name], written)
    }


def answer_notices(missing: dict[str, bool]) -> Iterator[str]:
    if missing:
        names = (f"{name} (bonus)" if missing[name] else name for name in sorted(missing))
        yield f"Written answers not found: {', '.join(names)}."
