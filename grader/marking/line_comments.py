"""Markers' comments on lines of code. Like marks, they belong to the work, and each change is logged."""

from collections import defaultdict

from django.utils import timezone

from grader.gradebook.audit_log import Actor, change
from grader.gradebook.database import writing
from grader.gradebook.marks import check_comment, tidy
from grader.gradebook.models import Attempt
from grader.marking.models import LineComment


def comments_on(attempt: int) -> list[LineComment]:
    """With those on the same files when the student handed them in at another time."""
    if not attempt:
        return []
    assignment, student, work = Attempt.objects.values_list("assignment", "student", "work").get(id=attempt)
    same = Attempt.objects.filter(assignment=assignment, student=student, work=work)
    return list(LineComment.objects.filter(attempt__in=same).order_by("path", "cell", "line", "id"))


def comment_stamps(assignment: str) -> dict[str, list[object]]:
    """By the digest of some work, what changes whenever a comment on it does."""
    stamps: dict[str, list[object]] = defaultdict(list)
    comments = LineComment.objects.filter(attempt__assignment=assignment).order_by("id")
    for work, *stamp in comments.values_list("attempt__work", "id", "at"):
        stamps[work].append(stamp)
    return stamps


def place_of(comment: LineComment) -> str:
    """Such as "cell 3, line 2"."""
    return f"cell {comment.cell}, line {comment.line}" if comment.cell else f"line {comment.line}"


def save_comment(comment: LineComment, text: str, actor: Actor) -> None:
    """Give a new or stored comment this text. A blank removes it."""
    before, text = comment.text, tidy(text)
    check_comment(text)
    if text == before:
        return
    attempt, what = comment.attempt, f"comment on {comment.path}, {place_of(comment)}"
    with writing():
        change(attempt.assignment_id, actor, attempt.student_id, what, before, text).save()
        if text:
            comment.text, comment.by, comment.at = text, actor.by, timezone.now()
            comment.save()
        else:
            comment.delete()
