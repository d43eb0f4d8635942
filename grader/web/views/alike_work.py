"""Work that is alike: groups of identical answers, and the class's commonest mistakes."""

from itertools import islice
from typing import NamedTuple

from django.http import HttpResponse

from grader.course.question import Question
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grade
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.scoring import counted
from grader.marking import pile
from grader.marking.likeness import Likeness, alike, largest_groups, uncompared
from grader.marking.locating import Place, own_lines
from grader.marking.together import comment_on_all
from grader.reports.wording import plural
from grader.text import clip, printable
from grader.web.mark_form import read_line_value
from grader.web.marker_view import MarkerView, catch_up
from grader.web.service import Request
from grader.web.views.common import actor, show_assignment, warn
from grader.web.views.marker import fresh_pile

MAX_GROUPS = 20  # of each kind
EXAMPLE_LINES = 16


class AlikeGroup(NamedTuple):
    key: str
    size: int
    left: int  # that need a marker
    handle: str  # of the example
    answer: str
    code: list[tuple[str, bool]]  # lines of HTML, each with whether the student wrote it
    failures: list[tuple[TestInfo, TestResult]]
    comment: str  # that the example has now


def _groups(
    record: AssignmentRecord, question: Question, likeness: Likeness, anonymous: bool
) -> list[AlikeGroup]:
    groups = []
    for key, size, left in islice(largest_groups(record, question, likeness), MAX_GROUPS):
        example = alike(record, question, likeness, key).order_by("-is_open", "place").first()
        if example is None or (size == 1 and likeness == "answer"):
            continue
        grade = compute_grade(record, example.student_id)
        view, part = MarkerView(record, grade, question, anonymous), pile.part_of(grade, question)
        failures = [pair for pair in counted(view.tests(part)) if pair[1].outcome is not Outcome.PASSED]
        answer, comment = _answer(view), part.entered.comment if part.entered else ""
        code = [] if answer and likeness == "answer" else _code(view)
        groups.append(AlikeGroup(key, size, left, example.handle, answer, code, failures, comment))
    return groups


def _answer(view: MarkerView) -> str:
    """How it begins."""
    texts = []
    for path in view.work.answers(view.question)[:2]:
        if document := view.work.document(path):
            opening = view.work.opening(document, view.question)
            blocks = document.blocks[opening.block if opening else 0 :][:3]
            text = " ".join(block.text[:1000] for block in blocks).strip()
            texts.append(text or document.problem or "A picture.")
    return clip(" ".join(" ".join(texts).split()), 400)


def _code(view: MarkerView) -> list[tuple[str, bool]]:
    """From the question's function on or, if that is not found, from the top of the likeliest file."""
    at_function, at_top = [], []
    for path in view.work.code(view.question)[:3]:
        if document := view.work.document(path):
            at_top.append((document, Place(0, 0)))
            if place := view.work.opening(document, view.question, at_code=True):
                at_function.append((document, place))
    for document, (number, line) in at_function + at_top:
        for block in document.blocks[number:]:
            if block.kind == "code":
                lines = list(zip(block.lines, own_lines(block, view.work.landmarks.given), strict=False))
                first = line if block is document.blocks[number] else 0
                return lines[first : first + EXAMPLE_LINES]
    return []


def groups(request: Request, record: AssignmentRecord, question: Question) -> HttpResponse:
    anonymous = fresh_pile(record)
    catch_up(record, anonymous, wait=True)
    return show_assignment(
        request,
        "alike",
        record,
        question=question,
        unread=uncompared(record).filter(question=question.id).count(),
        answers=_groups(record, question, "answer", anonymous),
        mistakes=_groups(record, question, "failure", anonymous),
    )


def comment(request: Request, record: AssignmentRecord, question: Question) -> str:
    """One comment to everyone who made a mistake. It becomes a line of the rubric."""
    sent = request.POST
    fresh_pile(record)
    rows = list(alike(record, question, "failure", printable(sent.get("failure", ""))))
    if not (rows and question.marks):
        raise FairmarkError("That group has changed, and nothing was saved. Here are the groups now.")
    words, value = sent.get("words", ""), read_line_value(sent.get("value", ""))
    count = comment_on_all(record, question, rows, words, value, actor(request, "a common mistake"))
    if count < len(rows):
        warn(request, [f"Left out {len(rows) - count:,} whose work has changed since it was marked."])
    return f"{plural(count, 'student')} will read that with their marks."
