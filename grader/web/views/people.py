"""The roster, the staff, and the links that let them in."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from grader.errors import FairmarkError
from grader.gradebook.database import writing
from grader.gradebook.models import Student
from grader.gradebook.students import enrol
from grader.intake.roster import read_roster
from grader.reports.wording import plural
from grader.tables import csv_bytes
from grader.web import accounts, forms
from grader.web.models import Account, Role
from grader.web.service import Request
from grader.web.views.common import author, cleaned, download, paged, show, warn


def _link(request: Request, secret: str) -> str:
    return request.service.address.site + reverse("join", args=[secret])


def _link_page(request: Request, account: Account) -> HttpResponse:
    if not account.is_active:
        raise FairmarkError(f"{account.name} is disabled or off the roster, so a link would not work.")
    link = _link(request, accounts.invite([account])[0])
    return show(request, "link", account=account, link=link, days=accounts.LINK_LIFE.days)


def people(request: Request) -> HttpResponse:
    roster = Student.objects.filter(enrolled=True).order_by("id")
    students = list(roster.values_list("id", "name", "email", named=True))
    joined = set(accounts.joined().filter(student__enrolled=True).values_list("student", flat=True))
    return show(
        request,
        "people",
        page=paged(request, students, " ".join),
        enrolled=len(students),
        joined=joined,
        staff=Account.objects.exclude(role=Role.STUDENT).order_by("name"),
    )


def roster(request: Request) -> str:
    file = cleaned(forms.Upload, request)["file"]
    members = read_roster(file.name, file.read())
    warn(request, enrol(members, author(request, f"the roster {file.name}")))
    return f"The roster has {plural(len(members), 'student')}."


def links(request: Request) -> HttpResponse:
    waiting = Student.objects.filter(enrolled=True).exclude(account__in=accounts.joined())
    if not (invited := accounts.student_accounts(waiting)):
        raise FairmarkError("Everyone on the roster has joined.")
    rows = (
        [account.student.id, account.student.name, account.student.email, _link(request, secret)]
        for account, secret in zip(invited, accounts.invite(invited), strict=True)
        if account.student
    )
    return download("links.csv", csv_bytes([["student", "name", "email", "link"], *rows]))


def student_link(request: Request, who: str) -> HttpResponse:
    get_object_or_404(Student, id=who, enrolled=True)
    return _link_page(request, accounts.student_accounts(Student.objects.filter(id=who))[0])


def add_staff(request: Request) -> HttpResponse:
    with writing():
        account = accounts.new_account(**cleaned(forms.NewStaff, request))
        account.save()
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
