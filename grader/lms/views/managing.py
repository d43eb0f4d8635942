"""The instructors' LMS page: registrations, courses, people to confirm and marks not yet accepted."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, F
from django.http import HttpResponse

from grader.errors import FairmarkError
from grader.gradebook.database import writing
from grader.gradebook.models import StoredStudent
from grader.intake.people import Member
from grader.lms import courses, passback, people
from grader.lms.forms import ConnectForm, PlatformForm, RowForm, SectionForm, save_platform
from grader.lms.lti.calls import LmsError
from grader.lms.lti.registering import INVITATIONS, ToolAddresses
from grader.lms.models import Delivery, Enrolment, GradeColumn, Identity, LmsCourse, Platform, undelivered
from grader.lms.views import offers
from grader.reports.wording import plural
from grader.text import listed, words
from grader.web.offerings import published_names
from grader.web.service import Request
from grader.web.views.common import cleaned, paged, show, warn

NEW_STUDENT = "/new"  # no student's id has a slash
MAX_QUESTIONS = 100


class PersonToConfirm(NamedTuple):
    identity: Identity
    candidates: list[Member]
    likely: str  # the id that is chosen at first, if any


class MarksSent(NamedTuple):
    assignment: str
    accepted: int
    waiting: int
    no_column_in: list[str]  # the titles of courses


def _people_to_confirm() -> list[PersonToConfirm]:
    known = people.KnownStudents()
    everyone = [(identity, known.like(identity)) for identity in people.waiting()]
    claims = Counter(member.student for _, candidates in everyone for member in candidates)
    rows = []
    for identity, candidates in everyone[:MAX_QUESTIONS]:
        likely = ""
        if len(candidates) == 1 and sorted(words(candidates[0].name)) == sorted(words(identity.name)):
            likely = candidates[0].student
        if identity.was_unlinked or claims[likely] > 1 or people.is_linked(likely, identity.issuer):
            likely = ""
        rows.append(PersonToConfirm(identity, candidates, likely))
    return rows


def _marks_sent(connected: list[LmsCourse]) -> list[MarksSent]:
    published = published_names()
    done = Delivery.objects.filter(wanted=F("accepted")).exclude(wanted="")
    accepted = dict(done.values_list("column__assignment").annotate(Count("id")))
    waiting = dict(undelivered().values_list("column__assignment").annotate(Count("id")))
    columns = set(GradeColumn.objects.values_list("course", "assignment"))
    return [
        MarksSent(
            name,
            accepted.get(name, 0),
            waiting.get(name, 0),
            [course.title for course in connected if name in published and (course.id, name) not in columns],
        )
        for name in sorted(published | waiting.keys())
    ]


def overview(request: Request, link: str = "", form: PlatformForm | None = None) -> HttpResponse:
    connected = list(LmsCourse.objects.annotate(students=Count("enrolments")).order_by("title", "id"))
    in_lms = Enrolment.objects.exclude(identity__account__student=None).values("identity__account__student")
    outside = StoredStudent.objects.filter(enrolled=True).exclude(id__in=in_lms).order_by("id")
    queue = undelivered().select_related("column", "identity__account").order_by("-tries", "id")
    return show(
        request,
        "lms/overview",
        platforms=Platform.objects.order_by("id"),
        connected=connected,
        to_confirm=_people_to_confirm(),
        all_to_confirm=people.waiting().count(),
        marks=_marks_sent(list(connected)),
        page=paged(request, queue),
        outside=listed(list(outside.values_list("id", flat=True))),
        addresses=ToolAddresses.of(request.service.address.site),
        site_url=request.service.address.public,
        link=link,
        days=INVITATIONS.life.days,
        form=form or PlatformForm(),
        new_student=NEW_STUDENT,
    )


def invite(request: Request) -> HttpResponse:
    return overview(request, request.service.link("lti-register", INVITATIONS.make()))


def register(request: Request) -> str | HttpResponse:
    form = PlatformForm(request.POST)
    if not form.is_valid():
        return overview(request, form=form)
    save_platform(form.cleaned_data)
    return "The LMS is registered. Now open Fairmark from your course there, to connect it."


def remove(request: Request) -> str:
    with writing():
        Platform.objects.filter(id=cleaned(RowForm, request)["id"]).delete()
    return "The registration is removed, and its courses are disconnected. Students, work and marks are kept."


def offer(request: Request) -> HttpResponse:
    platform, launch = offers.read_offer(request)
    return show(request, "lms/connect", platform=platform, launch=launch, offer=offers.offer_text(request))


def connect(request: Request) -> str:
    given = cleaned(ConnectForm, request)
    if given["offer"] != offers.offer_text(request):  # it must be the one that was shown
        raise FairmarkError(offers.NO_OFFER)
    platform, launch = offers.read_offer(request)
    course = courses.connect(platform, launch, given["section"], request.user, request.service.address.public)
    try:
        return f"{course.title} is connected. {_read_roster(request, course)}"
    except LmsError as error:
        warn(request, [f"The roster was not read. {error}"])
        return f"{course.title} is connected."


def _course(request: Request) -> LmsCourse:
    if course := LmsCourse.objects.filter(id=cleaned(RowForm, request)["id"]).first():
        return course
    raise FairmarkError("That course is not connected.")


def _read_roster(request: Request, course: LmsCourse) -> str:
    change = courses.read_roster(course)
    if change.left:
        warn(request, [f"No longer on the roster, with their work and marks kept: {listed(change.left)}."])
    return f"The LMS lists {plural(change.students, 'student')}."


def roster(request: Request) -> str:
    return _read_roster(request, _course(request))


def section(request: Request) -> str:
    course = _course(request)
    courses.name_section(course, cleaned(SectionForm, request)["section"])
    return f"The section of {course.title} is saved."


def disconnect(request: Request) -> str:
    with writing():
        course = _course(request)
        course.delete()
    return f"{course.title} is disconnected. Its students, their work and their marks are kept."


def confirm(request: Request) -> str:
    count, known = 0, people.KnownStudents()
    with writing():
        for identity in people.waiting():
            answer = request.POST.get(f"person-{identity.id}")
            if answer == NEW_STUDENT:
                people.link_as_new(identity)
            elif answer and answer in [member.student for member in known.like(identity)]:
                people.link(identity, answer)
            else:
                continue
            people.place_in_section(identity)
            count += 1
    return f"Confirmed {plural(count, 'student')}."


def retry(request: Request) -> str:
    passback.retry_now()
    return "The marks that the LMS has not accepted are being sent again."
