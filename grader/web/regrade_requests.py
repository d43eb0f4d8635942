"""After publishing, a student asks for a question to be looked at again, and staff reply. Both are logged."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.database import writing
from grader.gradebook.handing_in import attempts_of
from grader.text import printable
from grader.web import emails, offerings
from grader.web.models import Disclosure, RegradeRequest

MAX_FOR_A_QUESTION = 3


def of_student(record: AssignmentRecord, student: str) -> QuerySet[RegradeRequest]:
    return RegradeRequest.objects.filter(assignment=record.name, student=student).order_by("id")


def window_end(record: AssignmentRecord, student: str) -> datetime | None:
    """A student whose marks came late gets as many days as the rest. None if they cannot ask at all."""
    days = offerings.offering(record.name).request_days
    shown = Disclosure.objects.filter(assignment=record.name, student=student).first()
    if not (days and shown and offerings.is_published(record, student)):
        return None
    return (shown.at + timedelta(days=days)).astimezone(record.zone)


def ask(record: AssignmentRecord, student: str, question: str, reason: str, actor: Actor) -> None:
    if question not in [each.id for each in record.spec.questions]:
        raise FairmarkError("Choose one of the assignment's questions.")
    with writing():
        end, earlier = window_end(record, student), of_student(record, student).filter(question=question)
        if not end or timezone.now() > end:
            raise FairmarkError("Nothing was sent: this assignment is not taking regrade requests now.")
        if not attempts_of(record, student).exists():
            raise FairmarkError("You handed nothing in, so there is nothing to look at. Ask your instructor.")
        if earlier.filter(replied=None).exists():
            raise FairmarkError(f"Your last request about {question} is still waiting for a reply.")
        if earlier.count() >= MAX_FOR_A_QUESTION:
            raise FairmarkError(f"The limit is {MAX_FOR_A_QUESTION} requests for one question.")
        reason = printable(reason)
        RegradeRequest(assignment_id=record.name, student_id=student, question=question, reason=reason).save()
        change(record.name, actor, student, f"{question} regrade request", "", reason).save()


def reply(record: AssignmentRecord, request: RegradeRequest, text: str, actor: Actor) -> None:
    with writing():
        request.refresh_from_db()
        if request.replied:
            raise FairmarkError(f"Your reply was not sent, as {request.replied_by} has replied meanwhile.")
        request.reply, request.replied_by, request.replied = printable(text), actor.by, timezone.now()
        request.save()
        what = f"{request.question} regrade reply"
        change(record.name, actor, request.student_id, what, "", request.reply).save()
        emails.tell_reply(record, request)
