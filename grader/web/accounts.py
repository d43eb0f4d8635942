"""One-time links, tokens and the limit on guessing passwords. Secrets are stored as hashes only."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db.models import Q, QuerySet
from django.utils import timezone

from grader.errors import FairmarkError
from grader.gradebook.database import writing
from grader.gradebook.models import StoredStudent
from grader.reports.wording import duration
from grader.web.models import Account, Guess, Invitation, Role, Token

LINK_LIFE = timedelta(days=14)
MAX_TOKENS = 10
GUESS_WINDOW = timedelta(minutes=15)
# A stranger elsewhere, or a classmate behind the same router, must not easily lock someone out.
GUESSES_AT_ONE_ACCOUNT_FROM_ONE_ADDRESS = 5
GUESSES_AT_ONE_ACCOUNT = 30
GUESSES_FROM_ONE_ADDRESS = 200
TOO_MANY_GUESSES = f"There have been too many tries. Wait {duration(GUESS_WINDOW)}."


def hashed(secret: str) -> str:
    """Our secrets are 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


def folded(username: str) -> str:
    return Account.normalize_username(username.strip()).casefold()


def joined() -> QuerySet[Account]:
    """Those for which `Account.has_joined` is true. Django marks an unusable password with a "!"."""
    return Account.objects.exclude(password__startswith="!", last_login=None)


def new_account(
    username: str, name: str, role: str, student: StoredStudent | None = None, email: str = ""
) -> Account:
    """Not yet saved, and with no password."""
    password = make_password(None)
    return Account(
        username=folded(username), name=name, role=role, student=student, email=email, password=password
    )


def student_known_as(typed: str) -> StoredStudent | None:
    """The one student on the roster with this id or, failing that, this email address.

    It is stricter than `Roster.find` on purpose. Anyone can type here, and a name alone must find nobody.
    """
    typed = typed.strip()
    enrolled = StoredStudent.objects.filter(enrolled=True)
    found = list(enrolled.filter(id__iexact=typed)[:2]) or list(enrolled.filter(email__iexact=typed)[:2])
    return found[0] if typed and len(found) == 1 else None


def student_accounts(students: QuerySet[StoredStudent]) -> list[Account]:
    """Made where they are missing."""
    with writing():
        new = [new_account(s.id, s.name, Role.STUDENT, s) for s in students.filter(account=None)]
        taken = set(Account.objects.values_list("username", flat=True))
        for account in new:
            if account.username in taken:
                raise FairmarkError(f"The student id {account.student_id} is already someone's user name.")
            taken.add(account.username)
        Account.objects.bulk_create(new)
    return list(Account.objects.filter(student__in=students).select_related("student").order_by("username"))


def account_of(student: str) -> Account:
    return student_accounts(StoredStudent.objects.filter(id=student))[0]


def invite(accounts: Iterable[Account | None]) -> list[str]:
    """A link's secret for each. Earlier links stay good, as they may be in the post."""
    now = timezone.now()
    pairs = [(account, secrets.token_urlsafe()) for account in accounts]
    with writing():
        Invitation.objects.filter(expires__lt=now).delete()
        Invitation.objects.bulk_create(
            Invitation(digest=hashed(secret), account=account, expires=now + LINK_LIFE)
            for account, secret in pairs
        )
    return [secret for _, secret in pairs]


def invite_instructor(even_if_there_is_one: bool) -> str | None:
    """Only the latest start's link is good, so that an old log opens no door."""
    with writing():
        Invitation.objects.filter(account=None).delete()
        needed = even_if_there_is_one or not joined().filter(role=Role.INSTRUCTOR, disabled=False).exists()
        return invite([None])[0] if needed else None


def invitation(secret: str) -> Invitation | None:
    found = Invitation.objects.filter(digest=hashed(secret), expires__gt=timezone.now()).first()
    return found if found and (found.account is None or found.account.is_active) else None


def accept(secret: str, account: Account) -> bool:
    """Use up the link, and save the account with its new password. Its other links and its tokens end too."""
    with writing():
        if not (found := invitation(secret)):
            return False
        found.delete()
        account.save()
        revoke_all(account)
    return True


def revoke_all(account: Account) -> None:
    Invitation.objects.filter(account=account).delete()
    Token.objects.filter(account=account).delete()


def make_token(account: Account, label: str) -> str:
    secret = f"fairmark_{secrets.token_urlsafe()}"
    with writing():
        if Token.objects.filter(account=account).count() >= MAX_TOKENS:
            raise FairmarkError(f"You have {MAX_TOKENS} tokens, which is the limit. Revoke one first.")
        Token.objects.create(digest=hashed(secret), account=account, label=label)
    return secret


def bearer(secret: str) -> Account | None:
    account = Account.objects.filter(token__digest=hashed(secret)).select_related("student").first()
    return account if account and account.is_active else None


def username_for(typed: str) -> str:
    """Someone may type their email address instead."""
    by_email = Account.objects.filter(
        Q(student__email__iexact=typed.strip()) | Q(email__iexact=typed.strip())
    )
    found = list(Account.objects.filter(username=folded(typed))) or list(by_email[:2])
    return found[0].username if len(found) == 1 else folded(typed)


def may_guess(username: str, address: str) -> bool:
    """Counts the try before it is checked, so that many at once cannot slip through."""
    limits = (
        (Q(username=username, address=address), GUESSES_AT_ONE_ACCOUNT_FROM_ONE_ADDRESS),
        (Q(username=username), GUESSES_AT_ONE_ACCOUNT),
        (Q(address=address), GUESSES_FROM_ONE_ADDRESS),
    )
    with writing():
        Guess.objects.filter(at__lt=timezone.now() - GUESS_WINDOW).delete()
        if any(Guess.objects.filter(which).count() >= most for which, most in limits):
            return False
        Guess.objects.create(username=username, address=address)
    return True


def forgive(username: str, address: str) -> None:
    with writing():
        Guess.objects.filter(username=username, address=address).delete()
