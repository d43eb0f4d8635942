"""Which account belongs to a person from an LMS.

Once they are linked, only the issuer and subject count. Before that, a name or an email address links nobody,
since people can often edit their own. The institution's id links a student to a record that nobody has used.
Any other likeness to a known student waits for an instructor.
"""

import hashlib
from collections import Counter
from functools import cached_property

from django.db.models import QuerySet

from grader.errors import FairmarkError
from grader.gradebook.audit_log import Actor
from grader.gradebook.database import writing
from grader.gradebook.finding import members
from grader.gradebook.models import Attempt, StoredStudent
from grader.gradebook.students import set_section
from grader.intake.names import safe_id, slug
from grader.intake.people import Member, Roster, id_key
from grader.lms.claims import LmsPerson
from grader.lms.models import Enrolment, Identity, LmsCourse
from grader.web import accounts
from grader.web.models import Account, Role

NO_ROLE = "Only a course's students, assistants and instructors can open Fairmark. Student View cannot."
WAITING = (
    "Fairmark may know you already, so your instructor must first confirm which student you are. "
    "They can do so on Fairmark's LMS page. Then open this link again."
)
OTHER_ROLE = (
    "Your role in the LMS is not the one that your account here has. "
    "If it has changed, ask an instructor to unlink your account on Fairmark's LMS page."
)
DISABLED = "Your account here is disabled. Ask your instructor."


def waiting() -> QuerySet[Identity]:
    """The LMS's students who have no account here yet."""
    in_a_course = Identity.objects.filter(id__in=Enrolment.objects.values("identity"))
    return in_a_course.filter(account=None).order_by("name", "id")


def identity_of(issuer: str, person: LmsPerson) -> Identity:
    said = {"name": person.name, "email": person.email, "institution_id": person.institution_id}
    known = Identity.objects.select_related("account__student")
    identity, _ = known.get_or_create(issuer=issuer, subject=person.subject, defaults=said)
    if changed := {key: text for key, text in said.items() if text and text != getattr(identity, key)}:
        Identity.objects.filter(id=identity.id).update(**changed)
        identity.refresh_from_db()
    return identity


class KnownStudents:
    """The gradebook's students, read when they are first needed."""

    @cached_property
    def _roster(self) -> Roster:
        return Roster(members())

    @cached_property
    def _claims(self) -> Counter[tuple[str, str]]:
        claims = Identity.objects.exclude(institution_id="").values_list("issuer", "institution_id")
        return Counter((issuer, id_key(claimed)) for issuer, claimed in claims)

    def is_contested(self, identity: Identity) -> bool:
        """Whether someone else in the same LMS has this institution's id too."""
        return self._claims[identity.issuer, id_key(identity.institution_id)] > 1

    def like(self, identity: Identity) -> list[Member]:
        """Everyone whom this may be. A namesake whom the same LMS knows as someone else is not."""
        found = self._roster.by_login(identity.institution_id) + self._roster.by_login(identity.email)
        found += [m for m in self._roster.by_name(identity.name) if not is_linked(m.student, identity.issuer)]
        return list({member.student: member for member in found}.values())

    def surely(self, identity: Identity) -> Member | None:
        """The only student whom this may be, if they have its institution's id and nothing to take over."""
        found = self.like(identity)
        if len(found) != 1 or not identity.institution_id or _is_in_use(found[0].student):
            return None
        ids = (found[0].student, *(found[0].ids.get(kind, "") for kind in ("id", "number", "username")))
        return found[0] if id_key(identity.institution_id) in map(id_key, ids) else None


def is_linked(student: str, issuer: str) -> bool:
    return Identity.objects.filter(issuer=issuer, account__student=student).exists()


def _is_in_use(student: str) -> bool:
    return (
        accounts.joined().filter(student=student).exists()
        or Identity.objects.filter(account__student=student).exists()
        or Attempt.objects.filter(student=student).exists()
    )


def enrol(course: LmsCourse, identity: Identity, known: KnownStudents, section: str = "") -> None:
    """Put an LMS's student on the roster, or among those who wait."""
    enrolment, _ = Enrolment.objects.get_or_create(course=course, identity=identity)
    if identity.account is None and not identity.was_unlinked and not known.is_contested(identity):
        if member := known.surely(identity):
            link(identity, member.student)
        elif not known.like(identity) and not _is_taken(_new_id(identity)):
            link_as_new(identity)
    if identity.account and (student := identity.account.student):
        _bring_up_to_date(student, identity)
        _place(student, enrolment, course.section or section or enrolment.section)


def place_in_section(identity: Identity) -> None:
    if identity.account and (student := identity.account.student):
        for enrolment in Enrolment.objects.filter(identity=identity).select_related("course"):
            _place(student, enrolment, enrolment.course.section or enrolment.section)


def _place(student: StoredStudent, enrolment: Enrolment, section: str) -> None:
    """A section decides deadlines, so one that did not come from this course in the LMS is left alone."""
    current = student.ids.get("section", "")
    if section != current and current in ("", enrolment.section):
        set_section(student.id, section, Actor("the LMS", "its word on their section"))
        student.refresh_from_db()
    if section != enrolment.section:
        enrolment.section = section
        enrolment.save(update_fields=["section"])


def _bring_up_to_date(student: StoredStudent, identity: Identity) -> None:
    """It fills gaps only. An address from the roster may let its owner in, so an LMS never replaces one."""
    before = (student.enrolled, student.listed, student.name, student.email)
    student.enrolled = student.listed = True
    student.email = student.email or identity.email
    if student.name == student.id:
        student.name = identity.name or student.id
    if (student.enrolled, student.listed, student.name, student.email) != before:
        student.save(update_fields=["enrolled", "listed", "name", "email"])
        Account.objects.filter(student=student).update(name=student.name)


def link(identity: Identity, student_id: str) -> None:
    student = StoredStudent.objects.get(id=student_id)
    account = Account.objects.filter(student=student).first()
    if account is None:
        account = accounts.new_account(_unused(student.id), student.name, Role.STUDENT, student)
        account.save()
    identity.account = account
    identity.save(update_fields=["account"])
    _bring_up_to_date(student, identity)


def link_as_new(identity: Identity) -> None:
    student_id = _new_id(identity)
    if _is_taken(student_id):
        student_id = _unused(_anonymous_id(identity))
    ids = {"id": identity.institution_id} if student_id == safe_id(identity.institution_id) else {}
    StoredStudent.objects.create(id=student_id, name=identity.name or student_id, ids=ids)
    link(identity, student_id)


def _new_id(identity: Identity) -> str:
    return safe_id(identity.institution_id or identity.email.lower() or _anonymous_id(identity))


def _anonymous_id(identity: Identity) -> str:
    return "lms-" + hashlib.sha256(f"{identity.issuer} {identity.subject}".encode()).hexdigest()[:10]


def _is_taken(name: str) -> bool:
    return Account.objects.filter(username=accounts.folded(name)).exists() or (
        StoredStudent.objects.filter(id=name).exists()
    )


def _unused(username: str) -> str:
    candidate, count = username, 1
    while Account.objects.filter(username=accounts.folded(candidate)).exists():
        count += 1
        candidate = f"{username}-{count}"
    return candidate


def admit(course: LmsCourse, person: LmsPerson, section: str = "") -> Account:
    """The account of someone who has launched from a connected course. It may raise FairmarkError."""
    if person.role is None:
        raise FairmarkError(NO_ROLE)
    with writing():
        identity = identity_of(course.platform.issuer, person)
        if identity.account and (identity.account.role == Role.STUDENT) != (person.role == Role.STUDENT):
            raise FairmarkError(OTHER_ROLE)
        if person.role == Role.STUDENT:
            enrol(course, identity, KnownStudents(), section)
            account = identity.account
        else:
            account = _staff_account(identity, person.role)
    if account is None:
        raise FairmarkError(WAITING)
    if account.disabled:
        raise FairmarkError(DISABLED)
    return account


def _staff_account(identity: Identity, role: Role) -> Account:
    """Its role follows the LMS's, unless it has a password: an instructor here chose that one's role."""
    account = identity.account
    if account is None:
        username = _unused(slug(identity.name) if identity.name else _anonymous_id(identity))
        account = identity.account = accounts.new_account(username, identity.name or username, role)
        account.save()
        identity.save()
        Enrolment.objects.filter(identity=identity).delete()  # they may have been a student
    elif not account.has_usable_password():
        account.role = role
        account.save(update_fields=["role"])
    elif account.role == Role.INSTRUCTOR and role != Role.INSTRUCTOR:
        raise FairmarkError(OTHER_ROLE)
    return account


def unlink(account: Account) -> None:
    """Whoever was linked by mistake must be out at once, so sessions, tokens and the password end too."""
    with writing():
        if not Identity.objects.filter(account=account).update(account=None, was_unlinked=True):
            raise FairmarkError(f"{account.name} is linked to no LMS or provider.")
        account.set_unusable_password()
        account.save(update_fields=["password"])
        accounts.revoke_all(account)
