"""The roster, the staff, and the links that let them in."""

from base64 import b64decode, b64encode
from hashlib import sha256

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from grader.errors import FairmarkError
from grader.gradebook.database import writing
from grader.gradebook.merging import merge_students
from grader.gradebook.models import StoredStudent
from grader.gradebook.students import enrol, leaving, set_section
from grader.intake.roster import read_roster
from grader.reports.wording import plural
from grader.tables import csv_bytes
from grader.text import listed
from grader.web import accounts, emails, forms
from grader.web.models import Account, Role, WaitingEmail
from grader.web.service import Request
from grader.web.views.common import actor, cleaned, confirm, download, is_confirmed, paged, show, warn

ROSTER = "roster"  # the session's key for a file that waits for a yes


def _link_page(request: Request, account: Account) -> HttpResponse:
    if not account.is_active:
        raise FairmarkError(f"{account.name} is disabled or off the roster, so a link would not work.")
    link = request.service.link("join", accounts.invite([account])[0])
    return show(request, "link", account=account, link=link, days=accounts.LINK_LIFE.days)


def people(request: Request) -> HttpResponse:
    roster = list(StoredStudent.objects.filter(enrolled=True).order_by("id"))
    joined = set(accounts.joined().filter(student__enrolled=True).values_list("student", flat=True))
    return show(
        request,
        "people",
        page=paged(request, roster, lambda each: f"{each.id} {each.name} {each.email} {_section(each)}"),
        section=_section,
        enrolled=len(roster),
        joined=joined,
        staff=Account.objects.exclude(role=Role.STUDENT).order_by("name"),
        unsent=WaitingEmail.objects.count(),
        failed=WaitingEmail.objects.exclude(trouble="").select_related("account").order_by("id")[:5],
    )


def _section(student: StoredStudent) -> str:
    return str(student.ids.get("section", ""))


def _ask_about_leavers(request: Request, name: str, data: bytes, leavers: list[str]) -> HttpResponse:
    """The file waits in the session. The page names it by digest, as another tab may upload another."""
    digest = sha256(data).hexdigest()
    request.session[ROSTER] = {"name": name, "data": b64encode(data).decode(), "digest": digest}
    enrolled = StoredStudent.objects.filter(enrolled=True).count()
    sentences = [
        f"{name} lacks {len(leavers):,} of the roster's {plural(enrolled, 'student')}: {listed(leavers)}.",
        "They will be signed out, and cannot sign in or hand in. Their work and marks are kept.",
        "To add someone and keep the rest, upload a roster that lists everyone.",
    ]
    question = f"Take {plural(len(leavers), 'student')} off the roster?"
    return confirm(request, question, sentences, "Replace the roster", digest=digest)


def _roster_file(request: Request) -> tuple[str, bytes]:
    if request.FILES or not is_confirmed(request):
        file = cleaned(forms.Upload, request)["file"]
        return file.name, file.read()
    kept = request.session.pop(ROSTER, None)
    if not kept or kept["digest"] != request.POST.get("digest"):
        raise FairmarkError("That page was out of date, and nothing has changed. Upload the roster again.")
    return kept["name"], b64decode(kept["data"])


def roster(request: Request) -> str | HttpResponse:
    name, data = _roster_file(request)
    members = read_roster(name, data)
    if not is_confirmed(request) and (leavers := leaving(members)):
        return _ask_about_leavers(request, name, data, sorted(leavers))
    warn(request, enrol(members, actor(request, f"the roster {name}")))
    return f"The roster has {plural(len(members), 'student')}."


def _student(typed: str) -> StoredStudent:
    if not (found := StoredStudent.objects.filter(id=typed).first() or accounts.student_known_as(typed)):
        raise FairmarkError(f"The gradebook has no student {typed!r}. Give their id.")
    return found


def section(request: Request) -> str:
    given = cleaned(forms.Section, request)
    student = _student(given["student"])
    set_section(student.id, given["section"], actor(request))
    place = f"section {given['section']}" if given["section"] else "no section"
    return f"{student.name} is now in {place}."


def merge(request: Request) -> str | HttpResponse:
    given = cleaned(forms.Merge, request)
    old, new = _student(given["old"]), StoredStudent.objects.filter(id=given["new"]).first()
    if not is_confirmed(request):
        question = f"Change the id {old.id} to {given['new']}?"
        sentences = [f"{old.name} keeps all work and marks, and will sign in as {given['new']}."]
        if new:
            question = f"Merge {old.id} into {new.id}?"
            sentences = [
                f"All work and marks of {old.name} ({old.id}) go to {new.name} ({new.id}).",
                f"They will sign in as {new.id}. This cannot be undone.",
            ]
        return confirm(request, question, sentences, "Go ahead")
    warn(request, merge_students(old.id, given["new"], actor(request, given["why"])))
    return f"{old.id} is now {given['new']}."


def _not_joined() -> list[Account]:
    waiting = StoredStudent.objects.filter(enrolled=True).exclude(account__in=accounts.joined())
    if not (found := accounts.student_accounts(waiting)):
        raise FairmarkError("Everyone on the roster has joined.")
    return found


def links(request: Request) -> HttpResponse:
    invited = _not_joined()
    rows = [["student", "name", "email", "link"]]
    for account, secret in zip(invited, accounts.invite(invited), strict=True):
        if student := account.student:
            rows.append([student.id, student.name, student.email, request.service.link("join", secret)])
    return download("links.csv", csv_bytes(rows))


def invite_by_email(request: Request) -> str:
    course = request.service.course
    if not course.email:
        raise FairmarkError("To send email, name a server under `email:` in course.yaml.")
    invited = _not_joined()
    if unreachable := [account.username for account in invited if not account.address]:
        warn(request, [f"The roster has no email address for {listed(unreachable)}. Give them links."])
    return f"Sending {plural(emails.invite(course, invited), 'invitation')}."


def student_link(request: Request, who: str) -> HttpResponse:
    get_object_or_404(StoredStudent, id=who, enrolled=True)
    return _link_page(request, accounts.account_of(who))


def add_staff(request: Request) -> HttpResponse:
    with writing():
        account = accounts.new_account(**cleaned(forms.NewStaff, request))
        account.save()
        if emails.invite(request.service.course, [account]):
            messages.success(request, f"A link is also on its way to {account.email}.")
    return _link_page(request, account)


def staff_link(request: Request, account: int) -> HttpResponse:
    return _link_page(request, get_object_or_404(Account, id=account, student=None))


def disable(request: Request, account: int) -> str:
    with writing():
        found = get_object_or_404(Account, id=account, student=None)
        if found == request.user:
            raise FairmarkError("Another instructor must do that, so that the course always has one.")
        found.disabled = cleaned(forms.Switch, request)["on"]
        found.save()
        accounts.revoke_all(found)
    return f"{found.name} can {'no longer sign in' if found.disabled else 'sign in again'}."
