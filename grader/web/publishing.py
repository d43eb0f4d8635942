"""Publishing marks, and keeping track of who could see hidden results.

A student who could see them hands in no more, whatever happens to the deadline or to the assignment.
Only `reopen` changes that, and its page tells the instructor what it means.
"""

from django.utils import timezone

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.class_work import ClassWork
from grader.gradebook.database import upsert, writing
from grader.gradebook.models import StoredStudent
from grader.web import emails, offerings
from grader.web.models import Account, Disclosure
from grader.web.offerings import shut_out


def publish(record: AssignmentRecord, actor: Actor) -> None:
    with writing():
        state = offerings.offering(record.name)
        if not state.released:
            raise FairmarkError("Release the handout first: until then, students do not see this assignment.")
        if not state.published:  # the time for regrade requests starts again
            Disclosure.objects.filter(assignment=record.name).update(at=timezone.now())
        offerings.update(record, actor, published=True)
        note_disclosures(record)


def unpublish(record: AssignmentRecord, actor: Actor) -> None:
    with writing():
        note_disclosures(record)
        if offerings.offering(record.name).published:
            offerings.update(record, actor, published=False, closed=True)


def _newly_shown(record: AssignmentRecord) -> set[str]:
    state = offerings.offering(record.name)
    if not (state.released and state.published):
        return set()
    unnoted = StoredStudent.objects.filter(enrolled=True).exclude(id__in=shut_out(record).values("student"))
    students = set(unnoted.values_list("id", flat=True))
    if students:
        students -= offerings.withheld(record).keys()
    return students


def note_disclosures(record: AssignmentRecord) -> None:
    """Note who can see their results for the first time, and tell them. An extension ends by the clock, so
    this is also called every little while, and before a student is shown their results."""
    if not _newly_shown(record):
        return
    with writing():
        students = _newly_shown(record)
        rows = (Disclosure(assignment_id=record.name, student_id=student) for student in students)
        upsert(Disclosure, rows, ["assignment", "student"], ["at", "reopened"])
        accounts = Account.objects.exclude(student=None).select_related("student")
        emails.tell_published(record, [account for account in accounts if account.student_id in students])


def may_show_marks(record: AssignmentRecord, student: str) -> bool:
    """Ask this just before showing a student their marks, as it also notes that they have seen them."""
    if not offerings.is_published(record, student):
        return False
    if not shut_out(record, [student]).exists():
        note_disclosures(record)
    return True


def with_partners(record: AssignmentRecord, student: str) -> tuple[str, ...]:
    return ClassWork(record.schedule, [student]).members(student)


def has_seen_hidden_results(record: AssignmentRecord, student: str) -> bool:
    anyone = Disclosure.objects.filter(assignment=record.name)
    return anyone.exists() and anyone.filter(student__in=with_partners(record, student)).exists()


def reopen(record: AssignmentRecord, student: str | None, actor: Actor) -> None:
    """Let one student and their partners, or else everyone, hand in after seeing hidden results."""
    with writing():
        students = with_partners(record, student) if student else None
        if shut_out(record, students).update(reopened=True):
            what = "may hand in after seeing hidden results"
            change(record.name, actor, student, what, "no", "yes").save()
