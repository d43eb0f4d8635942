"""Connecting an LMS's course, and keeping up with its services and its roster."""

from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from grader.gradebook.database import writing
from grader.gradebook.models import StoredStudent
from grader.lms import people
from grader.lms.claims import Launch, LmsPerson, one_line
from grader.lms.lti.calls import LmsError
from grader.lms.lti.services import LmsClient
from grader.lms.models import Enrolment, GradeColumn, Identity, LmsCourse, Platform
from grader.web.models import Account, Role

ROSTER_EVERY = timedelta(hours=1)
BATCH = 50  # students in one transaction, so that nobody's upload waits long


class RosterChange(NamedTuple):
    students: int
    left: list[str]  # the ids of those who are no longer on the roster


def course_of(platform: Platform, launch: Launch) -> LmsCourse | None:
    """None unless an instructor here has connected this course, through this deployment of the tool."""
    if launch.context is None:
        return None
    course = LmsCourse.objects.filter(platform=platform, context=launch.context.id).first()
    return course if course and launch.deployment in course.deployments else None


def connect(
    platform: Platform, launch: Launch, section: str, instructor: Account, site_url: str
) -> LmsCourse:
    """The instructor who made the launch can sign in from the LMS from now on."""
    assert launch.context
    with writing():
        course, _ = LmsCourse.objects.get_or_create(platform=platform, context=launch.context.id)
        course.deployments = sorted({*course.deployments, launch.deployment})
        course.section = one_line(section)
        course.save()
        learn_from(course, launch, site_url)
        identity = people.identity_of(platform.issuer, launch.person)
        if identity.account is None:
            identity.account = instructor
            identity.save()
    return course


def name_section(course: LmsCourse, section: str) -> None:
    with writing():
        LmsCourse.objects.filter(id=course.id).update(section=one_line(section))
        for identity in Identity.objects.filter(enrolments__course=course).select_related("account__student"):
            people.place_in_section(identity)


def learn_from(course: LmsCourse, launch: Launch, site_url: str) -> None:
    """A launch is the only place where an LMS names its services, and the column that belongs to a link."""
    said: dict[str, object] = {"title": launch.course_title, "site_url": site_url}
    if launch.roster and launch.roster.context_memberships_url:
        said["members_url"] = launch.roster.context_memberships_url
    if launch.grades and launch.grades.lineitems:
        said["columns_url"] = launch.grades.lineitems
    if launch.grades and launch.grades.scope:
        said["scopes"] = sorted(launch.grades.scope)
    if changed := {key: value for key, value in said.items() if value != getattr(course, key)}:
        with writing():
            LmsCourse.objects.filter(id=course.id).update(**changed)
        course.refresh_from_db()


def learn_column(course: LmsCourse, assignment: str, url: str) -> None:
    column = GradeColumn.objects.filter(course=course, url=url).first()
    if column is None or column.assignment != assignment:
        with writing():
            # If a link now leads to another assignment, what its cells have accepted still stands.
            GradeColumn.objects.update_or_create(course=course, url=url, defaults={"assignment": assignment})


def read_roster(course: LmsCourse) -> RosterChange:
    """Add the LMS's students, and take those who have left it off the roster. No work or mark is removed."""
    row = LmsCourse.objects.filter(id=course.id)
    before = dict(Enrolment.objects.filter(course=course).values_list("identity__subject", "id"))
    with writing():
        row.update(roster_due=timezone.now() + ROSTER_EVERY)
    try:
        students = [person for person in LmsClient(course).people() if person.role == Role.STUDENT]
        if before and not students:
            raise LmsError(
                "The LMS lists no students, as it may once a course has ended. Nobody was removed."
            )
    except LmsError as error:
        with writing():
            row.update(roster_error=str(error))
        raise
    _enrol_all(course, students)
    present = {person.subject for person in students}
    with writing():
        left = [_remove(before[subject]) for subject in before.keys() - present]
        row.update(roster_read=timezone.now(), roster_error="")
    return RosterChange(len(present), sorted(student for student in left if student))


def _enrol_all(course: LmsCourse, students: list[LmsPerson]) -> None:
    """Everyone is recorded before anyone is linked, so that two who claim one id are both seen."""
    identities: list[Identity] = []
    for start in range(0, len(students), BATCH):
        with writing():
            issuer = course.platform.issuer
            identities += [people.identity_of(issuer, person) for person in students[start : start + BATCH]]
    known = people.KnownStudents()
    for start in range(0, len(identities), BATCH):
        with writing():  # read again, as someone may have launched meanwhile
            batch = Identity.objects.filter(id__in=[each.id for each in identities[start : start + BATCH]])
            for identity in batch.select_related("account__student").order_by("id"):
                people.enrol(course, identity, known)


def _remove(enrolment: int) -> str | None:
    """The student's id, if this was their last connected course."""
    rows = Enrolment.objects.filter(id=enrolment)
    student: str | None = rows.values_list("identity__account__student", flat=True).first()
    rows.delete()
    if student is None or Enrolment.objects.filter(identity__account__student=student).exists():
        return None
    StoredStudent.objects.filter(id=student).update(enrolled=False)
    return student
