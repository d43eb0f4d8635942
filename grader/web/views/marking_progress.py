"""How marking stands: the questions, one question's pile, and sharing them out."""

from collections import Counter
from typing import get_args

from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse

from grader.course.question import Question
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades_of
from grader.marking import pile, sharing
from grader.marking.likeness import Likeness, alike
from grader.marking.models import PileRow
from grader.text import printable
from grader.web.marker_view import catch_up, label
from grader.web.models import Account, Role
from grader.web.service import Request
from grader.web.views.common import actor, paged, show_assignment
from grader.web.views.marker import fresh_pile


def _staff() -> QuerySet[Account]:
    return Account.objects.filter(disabled=False).exclude(role=Role.STUDENT).order_by("username")


def overview(request: Request, record: AssignmentRecord) -> HttpResponse:
    catch_up(record, fresh_pile(record, whole=True))
    rows = PileRow.objects.filter(assignment=record.name, is_listed=True)

    def count(which: Q) -> Counter[str]:
        return Counter(dict(rows.filter(which).values_list("question").annotate(Count("id"))))

    return show_assignment(
        request,
        "marking",
        record,
        total=count(Q()),
        left=count(Q(is_open=True)),
        absent=count(Q(is_absent=True)),
        progress=sharing.progress_of(record),
        markers=sharing.markers_of(record),
        staff=list(_staff()),
    )


def share(request: Request, record: AssignmentRecord) -> str:
    fresh_pile(record)
    staff = set(_staff().values_list("username", flat=True))
    chosen = {
        each.id: staff & set(request.POST.getlist(f"markers-{each.id}")) for each in record.spec.questions
    }
    sharing.share_out(record, chosen, actor(request, "sharing out"))
    return "The marking is shared out." if any(chosen.values()) else "Anyone may mark anything."


def students(request: Request, record: AssignmentRecord, question: Question) -> HttpResponse:
    """`?only=` keeps some of them, and `?answer=` or `?failure=` keeps one group."""
    anonymous, me = fresh_pile(record), request.user.username
    catch_up(record, anonymous)
    rows = pile.pile_of(record, question)
    filters = {"open": Q(is_open=True), "mine": Q(marker=me) | Q(marked_by=me), "absent": Q(is_absent=True)}
    only = request.GET.get("only", "")
    counts = {"": rows.count()} | {name: rows.filter(which).count() for name, which in filters.items()}
    rows = rows.filter(filters.get(only, Q()))
    for likeness in get_args(Likeness):
        if key := request.GET.get(likeness, ""):
            rows, only = rows & alike(record, question, likeness, printable(key)), likeness
    page = paged(request, rows)
    on_page = [row.student_id for row in page]
    grades = {each.student: each for each in compute_grades_of(record, on_page, detail=False)}
    listed = []
    for row in page:
        grade = grades[row.student_id]
        listed.append((row, label(record, grade, anonymous), pile.part_of(grade, question)))
    return show_assignment(
        request, "pile", record, question=question, page=page, rows=listed, only=only, counts=counts
    )
