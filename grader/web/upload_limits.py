"""How often a student may upload, and how much of the disk their work may take."""

import math
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from django.db.models import QuerySet, Sum
from django.db.models.functions import Length
from django.utils import timezone

from grader.errors import FairmarkError
from grader.gradebook.database import writing
from grader.gradebook.models import Attempt, Blob
from grader.reports.wording import plural
from grader.web.models import Account, UploadTry

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
UPLOADS_PER_MINUTE = 20  # taken or not, as unpacking one is work for the server
ALWAYS_ALLOWED = 256 << 10  # new bytes in one attempt, so that a full quota never keeps out mended code
BATCH = 500


class Refused(FairmarkError):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"Nothing was handed in. {reason}")
        self.status = status


def check_uploads_per_minute(account: Account) -> None:
    tries = UploadTry.objects.filter(account=account)
    with writing():
        tries.filter(at__lt=timezone.now() - MINUTE).delete()
        if tries.count() >= UPLOADS_PER_MINUTE:
            raise Refused(429, f"The limit is {UPLOADS_PER_MINUTE} uploads a minute. Wait a minute.")
        UploadTry.objects.create(account=account)


def check_attempts_per_hour(earlier: QuerySet[Attempt], most: int, now: datetime) -> None:
    """`most` is `serve --attempts-per-hour`."""
    recent = list(earlier.filter(uploaded=True, received__gt=now - HOUR).values_list("received", flat=True))
    if len(recent) >= most:
        minutes = math.ceil((recent[-most] + HOUR - now) / MINUTE)
        raise Refused(
            429, f"The limit is {plural(most, 'attempt')} an hour. Try again in {plural(minutes, 'minute')}."
        )


def _stored(attempts: QuerySet[Attempt]) -> set[str]:
    return {digest for files in attempts.values_list("files", flat=True) for digest in files.values()}


def _size(digests: Collection[str]) -> int:
    listed, total = list(digests), 0
    for start in range(0, len(listed), BATCH):
        blobs = Blob.objects.filter(digest__in=listed[start : start + BATCH])
        total += blobs.aggregate(size=Sum(Length("data"), default=0))["size"]
    return total


def check_quota(earlier: QuerySet[Attempt], contents: Mapping[str, bytes], megabytes: int) -> None:
    """`contents` has each unpacked file, by its digest. A file that is stored already costs nothing."""
    if sum(map(len, contents.values())) <= ALWAYS_ALLOWED:
        return
    stored = _stored(earlier)
    new = sum(len(data) for digest, data in contents.items() if digest not in stored)
    if new > ALWAYS_ALLOWED and (used := _size(stored)) + new > megabytes << 20:
        raise Refused(
            413,
            f"Your attempts at this assignment may hold {megabytes:,} MB, unpacked. "
            f"They hold {used >> 20:,} MB, and this would add {math.ceil(new / (1 << 20)):,} MB. "
            "Leave out large files that are not asked for, or tell your instructor.",
        )
