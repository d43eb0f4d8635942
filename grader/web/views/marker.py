"""Marking one student's work. A student is named by a handle, so that anonymity holds in URLs too."""

from typing import get_args

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from grader.course.question import Question
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.database import writing
from grader.gradebook.handing_in import attempts_of
from grader.gradebook.models import Blob
from grader.marking import pile
from grader.marking.likeness import Likeness, alike, key_of
from grader.marking.models import PileRow
from grader.marking.sharing import markers_of
from grader.marking.together import Marking, mark_alike
from grader.marking.work import MarkedWork
from grader.reports.wording import plural, titled
from grader.web.mark_form import MarkForm
from grader.web.marker_view import MarkerView, catch_up, file_name, hidden_names, label
from grader.web.offerings import offering
from grader.web.service import Request
from grader.web.views.common import actor, download, show


def fresh_pile(record: AssignmentRecord, whole: bool = False) -> bool:
    """Bring the pile up to date, and return whether marking is anonymous."""
    anonymous = offering(record.name).anonymous
    pile.refresh(record, anonymous, whole)
    return anonymous


def _row(record: AssignmentRecord, handle: str, **which: str) -> PileRow:
    if not (row := PileRow.objects.filter(handle=handle, assignment=record.name, **which).first()):
        raise Http404
    return row


def next_unmarked(request: Request, record: AssignmentRecord, question: Question) -> HttpResponse:
    """The first after `?after=` that needs this marker and has no other."""
    me = request.user.username
    fresh_pile(record)
    after = PileRow.objects.filter(handle=request.GET.get("after", ""), assignment=record.name).first()
    unmarked = pile.pile_of(record, question).filter(is_open=True)
    has_a_share = me in markers_of(record).get(question.id, ())
    mine = unmarked.filter(marker__in=[me, ""]) if has_a_share else unmarked
    with writing():  # so that two markers who ask at once get different students
        free = mine.exclude(id__in=pile.open_elsewhere(me).values("row"))
        if row := pile.following(free, after.place if after else ""):
            pile.note_opened(row, me)
            return redirect("mark", record.name, question.id, row.handle)
    if mine.exists():
        messages.info(request, f"Other markers have the rest of {titled(question)} open.")
    elif left := unmarked.count():
        messages.info(request, f"Your share of {titled(question)} is done. Other markers have {left:,} left.")
    else:
        messages.info(request, f"Nothing in {titled(question)} needs a marker now.")
    return redirect("pile", record.name, question.id)


def mark(request: Request, record: AssignmentRecord, question: Question, handle: str) -> HttpResponse:
    anonymous = fresh_pile(record)
    row = _row(record, handle, question=question.id)
    grade, me = compute_grade(record, row.student_id), request.user.username
    form = MarkForm(record, question, grade, request.POST)
    if request.method == "POST" and (onward := _save(request, form, row, anonymous)):
        return redirect(onward)
    view, rows = MarkerView(record, grade, question, anonymous), pile.pile_of(record, question)
    panes = view.panes(request.GET.get("file", ""))
    if request.GET.get("with") == "failure" and "Code" in panes:
        panes = {"Code": panes["Code"]} | panes
    pile.note_opened(row, me)
    catch_up(record, anonymous)
    return show(
        request,
        "mark",
        record=record,
        part=pile.part_of(grade, question),
        grade=grade,
        view=view,
        panes=panes,
        label=label(record, grade, anonymous),
        form=form,
        row=row,
        place=rows.filter(place__lte=row.place).count(),
        count=rows.count(),
        left=rows.filter(is_open=True).count(),
        previous=pile.preceding(rows, row.place) or row,
        following=pile.following(rows, row.place) or row,
        groups=_groups(record, question, row),
        others=list(pile.open_elsewhere(me).filter(row=row).values_list("marker", flat=True)),
    )


def _groups(record: AssignmentRecord, question: Question, row: PileRow) -> dict[str, tuple[str, int]]:
    """For each way in which other work is like this, its key and how many others there are."""
    groups = {}
    for likeness in get_args(Likeness):
        key = key_of(row, likeness)
        if others := alike(record, question, likeness, key).exclude(attempt=row.attempt).count():
            groups[likeness] = (key, others)
    return groups


def _save(request: Request, form: MarkForm, row: PileRow, anonymous: bool) -> str:
    """Where to go next, or "" to show the form again with its errors."""
    record, grade, who = form.record, form.grade, actor(request, "marking")
    with writing():
        is_building = form.add_lines(who)
        comments = form.save_line_comments(_work_seen(form, anonymous), who)
        saved = form.save_marks(who)
        if form.has_errors:
            return ""
        if form.work != grade.work:
            messages.warning(
                request, "Other work came in while you were marking. Check your marks against it."
            )
            return request.path
        name = label(record, grade, anonymous)
        if saved or comments:
            said = [f"Saved {name}.", *_save_for_groups(request, form, row, saved)]
            messages.success(request, " ".join(said))
        elif not is_building:
            messages.warning(request, f"Nothing was saved for {name}: no mark was given.")
    if "stay" in request.POST:
        return request.get_full_path()
    rows = pile.pile_of(record, form.question)
    if rows.filter(is_open=True).exists():
        return f"{reverse('next-unmarked', args=[record.name, row.question])}?after={row.handle}"
    # Nothing needed a marker, so this one is reading through the class.
    following = pile.following(rows, row.place) or row
    return reverse("mark", args=[record.name, row.question, following.handle])


def _work_seen(form: MarkForm, anonymous: bool) -> MarkedWork:
    record, grade = form.record, form.grade
    if form.work != grade.work and (seen := attempts_of(record, grade.student).filter(work=form.work).last()):
        grade = compute_grade(record, grade.student, seen.pk, detail=False)
    return MarkedWork(record.assignment, grade, hidden_names(grade, anonymous))


def _save_for_groups(request: Request, form: MarkForm, row: PileRow, saved: list[Marking]) -> list[str]:
    """Identical answers share the written marks, and code that fails alike shares the code's."""
    said = []
    for likeness in get_args(Likeness):
        key = key_of(row, likeness)
        markings = [each for each in saved if each.rubric.is_code == (likeness == "failure")]
        if not (markings and request.POST.get(likeness)):
            continue
        if request.POST[likeness] != key:
            said.append("Nobody else was given it, as the group has changed. Open this work again.")
            continue
        others = list(alike(form.record, form.question, likeness, key).exclude(attempt=row.attempt))
        count = mark_alike(form.record, form.question, others, markings, actor(request, "marking a group"))
        said.append(f"Gave the same to {plural(count, 'other')}.")
        if count < len(others):
            said.append(f"Left {len(others) - count:,} with a different mark as they were.")
    return said


def file(request: Request, record: AssignmentRecord, handle: str, digest: str) -> HttpResponse:
    anonymous = fresh_pile(record)
    for attempt in attempts_of(record, _row(record, handle).student_id):
        for path, stored in attempt.files.items():
            if stored == digest:
                data = bytes(Blob.objects.get(digest=digest).data)
                return download(file_name(record, path, anonymous), data)
    raise Http404
