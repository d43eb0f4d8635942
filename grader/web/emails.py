"""Email, if course.yaml names a server. A request only adds rows to a table, and a thread sends them."""

import logging
import os
from collections.abc import Iterable
from contextlib import closing
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.urls import reverse
from django.utils import timezone

from grader.course.course_spec import CourseSpec
from grader.course.email_spec import EmailSettings
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.database import writing
from grader.text import printable
from grader.web import accounts
from grader.web.models import Account, RegradeRequest, WaitingEmail

PASSWORD = "FAIRMARK_EMAIL_PASSWORD"
PASSWORD_LINK = ""  # in place of a page's path: send a link with which to choose a password
BATCH = 10
WAIT_SECONDS = 20  # for each answer of the server
LEASE = timedelta(minutes=10)  # for which other processes leave a batch alone
RETRY_SECONDS = (5, 60, 300, 900, 3600, *[6 * 3600] * 12)  # three days in all, and then it is given up
log = logging.getLogger(__name__)


def check_settings(course: CourseSpec) -> None:
    if course.email and course.email.username and not os.environ.get(PASSWORD):
        raise FairmarkError(f"course.yaml gives email.username, so set {PASSWORD} to its password.")


def _add(course: CourseSpec, to: Iterable[Account], subject: str, text: str, path: str) -> int:
    """Returns how many of them can be reached. Nobody gets a second copy of an email that is waiting."""
    if not course.email:
        return 0
    subject = " ".join(f"{course.title}: {subject}".split())
    with writing():
        waiting = set(
            WaitingEmail.objects.filter(subject=subject, text=text).values_list("account", flat=True)
        )
        reachable = [account for account in to if account.address and account.is_active]
        WaitingEmail.objects.bulk_create(
            WaitingEmail(account=account, subject=subject, text=text, path=path)
            for account in reachable
            if account.pk not in waiting
        )
    return len(reachable)


def invite(course: CourseSpec, to: Iterable[Account]) -> int:
    text = f"You are invited to the site of {course.title}. Choose your password on this page:"
    return _add(course, to, "your invitation", text, PASSWORD_LINK)


def reset_password(course: CourseSpec, to: Account) -> None:
    text = (
        "Someone asked for a new password for you. If it was not you, ignore this email. "
        "Otherwise, choose one on this page:"
    )
    _add(course, [to], "a new password", text, PASSWORD_LINK)


def tell_published(record: AssignmentRecord, to: Iterable[Account]) -> None:
    """It holds no mark: only the site decides who may see one."""
    subject, text = f"marks for {record.spec.title}", f"The marks for {record.spec.title} are published:"
    _add(record.course.spec, to, subject, text, reverse("assignment", args=[record.name]))


def tell_reply(record: AssignmentRecord, request: RegradeRequest) -> None:
    text = f"Your request about {request.question} of {record.spec.title} has a reply:"
    to = Account.objects.filter(student=request.student_id)
    path = reverse("assignment", args=[record.name]) + "#requests"
    _add(record.course.spec, to, f"a reply about {record.spec.title}", text, path)


def _message(email: WaitingEmail, settings: EmailSettings, site: str) -> EmailMessage:
    account = email.account
    lines = [f"Hello {account.name},", email.text]
    if email.path != PASSWORD_LINK:
        lines.append(site + email.path)
    else:  # the link is made only now, so that its secret is never stored
        lines.append(site + reverse("join", args=accounts.invite([account])))
        days = accounts.LINK_LIFE.days
        lines.append(f"The link works once, within {days} days. Your user name is {account.username}.")
    return EmailMessage(email.subject, "\n\n".join(lines) + "\n", settings.sender, [account.address])


def _take_batch() -> list[WaitingEmail]:
    due = WaitingEmail.objects.filter(not_before__lte=timezone.now()).order_by("tries", "id")
    if not due.exists():
        return []
    with writing():
        batch = list(due.select_related("account__student")[:BATCH])
        WaitingEmail.objects.filter(id__in=[email.pk for email in batch]).update(
            not_before=timezone.now() + LEASE
        )
    return batch


def _forget(email: WaitingEmail) -> None:
    with writing():
        WaitingEmail.objects.filter(id=email.pk).delete()


def _retry_later(email: WaitingEmail, error: Exception) -> None:
    trouble = printable(f"{type(error).__name__}: {error}")
    if email.tries >= len(RETRY_SECONDS):
        log.warning("An email to %s is given up. %s", printable(email.account.address), trouble)
        _forget(email)
        return
    later = timezone.now() + timedelta(seconds=RETRY_SECONDS[email.tries])
    with writing():
        WaitingEmail.objects.filter(id=email.pk).update(
            tries=email.tries + 1, not_before=later, trouble=trouble
        )


def _server(settings: EmailSettings) -> EmailBackend:
    return EmailBackend(
        host=settings.server,
        port=settings.port,
        username=settings.username,
        password=os.environ.get(PASSWORD, ""),
        use_tls=settings.security == "starttls",
        use_ssl=settings.security == "tls",
        timeout=WAIT_SECONDS,
    )


def send_waiting(settings: EmailSettings, site: str) -> None:
    while batch := _take_batch():
        try:
            with closing(_server(settings)) as server:
                server.open()
                while batch:
                    _send(batch[0], server, settings, site)
                    batch.pop(0)
        except (OSError, ValueError) as error:  # the server is down, or refuses us
            for email in batch:
                _retry_later(email, error)


def _send(email: WaitingEmail, server: EmailBackend, settings: EmailSettings, site: str) -> None:
    try:
        if email.account.is_active:
            server.send_messages([_message(email, settings, site)])
    except (SMTPRecipientsRefused, SMTPDataError, ValueError) as error:  # the other messages may be good
        _retry_later(email, error)
    else:
        _forget(email)
