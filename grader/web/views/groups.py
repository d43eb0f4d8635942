"""Students form a group when both agree, and may leave it, while the assignment is open to them."""

from django.http import HttpResponse

from grader.errors import FairmarkError
from grader.gradebook import group_changes
from grader.gradebook.assignment_record import AssignmentRecord
from grader.web import accounts, forms, offerings
from grader.web.service import Request
from grader.web.views.common import actor, cleaned, confirm, is_confirmed, me


def _check_open(record: AssignmentRecord, student: str) -> None:
    if closed := offerings.why_closed(record, student, counting_attempts=False):
        raise FairmarkError(f"Your group cannot change now. {closed}")


def invite(request: Request, record: AssignmentRecord) -> str:
    _check_open(record, me(request))
    if not (partner := accounts.student_known_as(cleaned(forms.Partner, request)["partner"])):
        raise FairmarkError("Nobody in this course has that student id or email address.")
    group_changes.invite(record, me(request), partner.id)
    return "They will find your invitation on this assignment's page. You are a group once they accept."


def accept(request: Request, record: AssignmentRecord) -> str:
    sender = cleaned(forms.Partner, request)["partner"]
    _check_open(record, me(request))
    invited = sender in group_changes.invitations(record, me(request)).received
    if invited and offerings.why_closed(record, sender, counting_attempts=False):
        raise FairmarkError("The assignment is closed to them, so you cannot join them. Ask your instructor.")
    group_changes.accept(record, me(request), sender, actor(request))
    return "You are now a group. Any of you can hand in for all."


def decline(request: Request, record: AssignmentRecord) -> str:
    group_changes.decline(record, cleaned(forms.Partner, request)["partner"], me(request))
    return "The invitation is declined."


def withdraw(request: Request, record: AssignmentRecord) -> str:
    group_changes.decline(record, me(request), cleaned(forms.Partner, request)["partner"])
    return "Your invitation is withdrawn."


def leave(request: Request, record: AssignmentRecord) -> str | HttpResponse:
    _check_open(record, me(request))
    if not is_confirmed(request):
        sentences = [
            "Work that the group has handed in so far stays with each of you.",
            "From now on, only what you hand in counts for you, and it counts for nobody else.",
        ]
        return confirm(request, "Leave your group?", sentences, "Leave the group")
    group_changes.leave(record, me(request), actor(request))
    return "You have left the group."
