"""How reports show a mark or a time. The words of a failed test are in judge/verdict.py."""

from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import ceil

from grader.course.question import Question
from grader.gradebook.grades import Grade, QuestionGrade
from grader.judge.scoring import rounded


@lru_cache(4096)
def _rounded(marks: tuple[int, int], out_of: tuple[int, int]) -> Decimal:
    """A class has few distinct marks. The keys are ratios, as hashing a Fraction is slow."""
    return rounded(Fraction(*marks), Fraction(*out_of))


def number(marks: Fraction | Decimal | None, out_of: Fraction | Decimal = Decimal(0)) -> Decimal | None:
    """Marks as every format gives them: rounded once, and never up to full."""
    return None if marks is None else _rounded(marks.as_integer_ratio(), out_of.as_integer_ratio())


def shown(marks: Fraction | Decimal | None, out_of: Fraction | Decimal = Decimal(0)) -> str:
    """No mark is the empty string."""
    return "" if marks is None else str(number(marks, out_of))


def so_far(part: QuestionGrade) -> Fraction | None:
    """The code's marks and the written marks entered up to now."""
    code = part.code_marks
    if code is None or not (part.question.marks or any(w.marks is not None for w in part.written)):
        return part.marks
    return sum((written.marks for written in part.written if written.marks), code)


def marks_so_far(grade: Grade) -> Fraction | None:
    """Before any penalty. None if no part has a mark yet."""
    known = [marks for part in grade.questions if (marks := so_far(part)) is not None]
    return sum(known, Fraction()) if known else None


def signed(marks: Fraction) -> str:
    return f"{'-' if marks < 0 else '+'}{shown(abs(marks))}"


def titled(question: Question) -> str:
    """Such as "q1. The checker". An id with no number in it, such as "state", would only repeat the title."""
    if not question.title:
        return question.id
    return f"{question.id}. {question.title}" if any(map(str.isdigit, question.id)) else question.title


def total_or_state(grade: Grade) -> str:
    """Such as `14/15`, or why there is no total."""
    if grade.total is None:
        return grade.state
    return f"{shown(grade.total, grade.out_of)}/{shown(grade.out_of)}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(time: datetime) -> str:
    return f"{time.day} {time:%b %Y, %H:%M %Z}".strip()


def duration(span: timedelta) -> str:
    """To the minute, rounded up, so that late work is never late by nothing."""
    hours, minutes = divmod(ceil(span / timedelta(minutes=1)), 60)
    days, hours = divmod(hours, 24)
    counts = {"day": days, "hour": hours, "minute": minutes}
    return " ".join(plural(count, unit) for unit, count in counts.items() if count)
