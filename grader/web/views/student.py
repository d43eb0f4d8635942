"""A student's pages. Each starts from the student who is asking, and takes no student's id."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from grader.client.submit import MAX_UPLOAD
from grader.client.zips import zipped
from grader.gradebook import group_changes
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import read_work
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.grades import Grade
from grader.gradebook.groups import group_of
from grader.gradebook.handing_in import attempts_of, terms_for
from grader.gradebook.late_days import late_days_of
from grader.gradebook.models import Attempt, StoredStudent
from grader.reports.feedback import for_student
from grader.web import offerings, publishing, regrade_requests
from grader.web.marker_view import own_code
from grader.web.models import Handout, Role, WaitingUpload
from grader.web.receipts import Receipt
from grader.web.service import Request
from grader.web.views.common import download, me, paged, show


def own_receipt(request: Request, attempt: int) -> Receipt:
    """Of an attempt that is the student's, or their group's."""
    found = get_object_or_404(Attempt, id=attempt, assignment__offering__released__isnull=False)
    record = request.service.assignment_cache.record(found.assignment_id)
    if found.student_id != me(request) and not attempts_of(record, me(request)).filter(id=attempt).exists():
        raise Http404
    return Receipt(record, found, me(request))


def _counted(record: AssignmentRecord, grade: Grade, published: bool) -> int | None:
    """Which attempt is best depends on hidden tests, so that is a secret until marks are published."""
    if published or grade.chosen or record.spec.policy.attempt != "best":
        return grade.attempt
    return None


def assignment(request: Request, record: AssignmentRecord) -> HttpResponse:
    student, service = me(request), request.service
    published, terms = publishing.may_show_marks(record, student), terms_for(record, student)
    grade = compute_grade(record, student, detail=published)
    page = paged(request, attempts_of(record, student).reverse(), size=10)
    invitations = group_changes.invitations(record, student)
    return show(
        request,
        "assignment",
        record=record,
        terms=terms,
        late_days=late_days_of(record.course, student),
        marked=for_student(grade) if published else None,
        counted=_counted(record, grade, published),
        is_chosen=grade.chosen,
        page=page,
        receipts=[Receipt(record, attempt, student) for attempt in page],
        waiting=WaitingUpload.objects.filter(assignment=record.name, account=request.user).exists(),
        closed=offerings.why_closed(record, student),
        group=group_of(record, student),
        may_regroup=not offerings.why_closed(record, student, counting_attempts=False),
        invitations=invitations,
        people=StoredStudent.objects.in_bulk([*terms.partners, *invitations.received]),
        requests=regrade_requests.of_student(record, student),
        requests_end=regrade_requests.window_end(record, student),
        offering=offerings.offering(record.name),
        instructions=Handout.objects.values_list("instructions", flat=True).get(assignment=record.name),
        service=service,
        megabytes=MAX_UPLOAD >> 20,
        now=timezone.now(),
    )


def handout(request: Request, record: AssignmentRecord) -> HttpResponse:
    return download(f"{record.name}.zip", bytes(get_object_or_404(Handout, assignment=record.name).archive))


def receipt(request: Request, attempt: int) -> HttpResponse:
    found = own_receipt(request, attempt)
    number = attempts_of(found.record, me(request)).filter(id__lte=attempt).count()
    return show(request, "receipt", record=found.record, receipt=found, number=number)


def code(request: Request, attempt: int) -> HttpResponse:
    record, student = own_receipt(request, attempt).record, me(request)
    published = publishing.may_show_marks(record, student)
    with_comments = published and attempt == compute_grade(record, student, detail=False).attempt
    shown = own_code(record, compute_grade(record, student, attempt, detail=False), with_comments)
    return show(request, "own_code", record=record, attempt=attempt, code=shown, with_comments=with_comments)


def files(request: Request, attempt: int) -> HttpResponse:
    if request.user.role == Role.INSTRUCTOR:
        found = get_object_or_404(Attempt, id=attempt)
    else:
        found = own_receipt(request, attempt).attempt
    name = f"{found.assignment_id}-{found.student_id}-{attempt}.zip"
    return download(name, zipped(read_work(attempt).files))
