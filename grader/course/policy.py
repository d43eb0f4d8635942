"""When work is due, what lateness costs, and which attempt counts.

A wall-clock time that a change of clocks repeats or skips is read in the student's favour.
"""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, field

from grader.course.settings import Settings, no_repeats

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
END_OF_DAY = datetime.max.time()


class LateCost(NamedTuple):
    late_by: timedelta = timedelta(0)  # 0 within the grace period
    penalty: Fraction = Fraction(0)  # the share of the earned marks that is taken off
    late_days: int = 0  # how many of the student's it spends


def read_deadline(text: str, day_first: bool | None = None) -> datetime:
    """A date and time as people type them. A date alone means the end of that day.

    04/12/2026 is refused, unless `day_first` says which way to read it.
    """
    from dateutil import parser

    plain = re.sub("(?i)(UTC|GMT)(?=[+-])", "", text)  # dateutil reads UTC+2 as two hours behind
    plain = re.sub(r"(?<=\d{4})(,? \d\d?)\.(\d\d)(?![\d.])", r"\1:\2", plain).removesuffix(" Uhr")
    if re.match(r"\s*\d{4}", text):
        orders = (False, False)
    else:
        orders = (False, True) if day_first is None else (day_first, day_first)

    fix = "Write it like 2026-12-04 23:59"
    try:
        # Whatever the text leaves open shows as a difference between two readings.
        first = parser.parse(plain, default=datetime(2000, 1, 1), dayfirst=orders[0], tzinfos=_offset)
        second = parser.parse(plain, default=datetime(2001, 2, 2), dayfirst=orders[1], tzinfos=_offset)
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a date and time in the course's zone. {fix}") from None
    if first != second or not 1990 < first.year < 3000 or str(first.year) not in text:
        raise ValueError(f"{text!r} does not settle the year, month and day. {fix}")
    has_time = parser.parse(plain, default=datetime(2000, 1, 1, 1), ignoretz=True).hour == first.hour
    return first if has_time else datetime.combine(first, END_OF_DAY, first.tzinfo)


def is_day_first(texts: Iterable[str]) -> bool | None:
    """How a column of dates is written, if a day past the 12th settles it and no other date disagrees."""
    orders = set()
    for text in texts:
        if found := re.search(r"(?<!\d)(\d\d?)[./-] ?(\d\d?)[./-] ?\d{4}", text):
            first, second = int(found[1]), int(found[2])
            if max(first, second) > 12:
                orders.add(first > 12)
    return orders.pop() if len(orders) == 1 else None


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise ValueError("abbreviations such as CST name several zones")
    return seconds


def instants(time: datetime, zone: tzinfo) -> list[datetime]:
    """What a time can mean, earliest first."""
    if time.tzinfo:
        return [time.astimezone(UTC)]
    return sorted(time.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))


@lru_cache(4096)
def _last_instant(wall: datetime, zone: tzinfo) -> datetime:
    return instants(wall, zone)[-1]


class Policy(Settings, frozen=True):
    due: str | None = None
    grace_minutes: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    penalty_percent: Decimal = Decimal(0)  # of the earned marks, for each period begun
    penalty_per: Literal["day", "hour"] = "day"
    max_days_late: Annotated[int, Meta(ge=0)] | None = None  # later work earns nothing
    attempt: Literal["latest", "best"] = "latest"
    opens: str | None = None  # the site takes no work before this
    due_by_section: dict[str, str] = field(default_factory=dict)  # in place of `due`
    late_days_allowed: Annotated[int, Meta(ge=0)] | None = None  # of the course's; by default, all
    max_attempts: Annotated[int, Meta(ge=1)] | None = None  # for a student, or for a group
    group_size: Annotated[int, Meta(ge=1, le=100)] = 1

    def __post_init__(self) -> None:
        if not (self.penalty_percent.is_finite() and 0 <= self.penalty_percent <= 100):
            raise ValueError(f"penalty_percent must be from 0 to 100, not {self.penalty_percent}")
        add_due = "Add a line like `due: 2026-12-04 23:59`"
        if self.due is None and self.has_penalty:
            raise ValueError(f"a late penalty needs a deadline. {add_due}")
        if self.due is None and self.due_by_section:
            raise ValueError(f"due_by_section needs a deadline for everyone else. {add_due}")
        no_repeats("due_by_section: the section", map(label_key, self.due_by_section))
        deadlines = {f"due_by_section: {section}": text for section, text in self.due_by_section.items()}
        if self.due is not None:
            deadlines["due"] = self.due
        opens = _read_setting("opens", self.opens).date() if self.opens is not None else date.min
        for key, text in deadlines.items():
            if _read_setting(key, text).date() < opens:
                raise ValueError(f"opens ({self.opens}) must be before {key} ({text})")

    @property
    def has_penalty(self) -> bool:
        return bool(self.penalty_percent) or self.max_days_late is not None

    def spendable(self, late_days: int) -> int:
        """How many of a student's late days this assignment may take."""
        return late_days if self.late_days_allowed is None else min(late_days, self.late_days_allowed)

    def lateness(self, due: datetime, submitted: datetime, zone: tzinfo, late_days: int = 0) -> LateCost:
        """Each late day moves the deadline by a day. The fewest are spent that give the least penalty.

        Grace moves the end of every period.
        """
        due, submitted = due.astimezone(UTC), submitted.astimezone(UTC)
        grace = timedelta(minutes=self.grace_minutes)
        if submitted <= due + grace:
            return LateCost()
        wall = due.astimezone(zone).replace(tzinfo=None)

        def end_of(day: int) -> datetime:
            """A day late ends at the deadline's time on the wall, even if the clocks changed in between."""
            return (_last_instant(wall + day * DAY, zone) if day else due) + grace

        days = max(1, (submitted - end_of(0)) // DAY)
        while end_of(days) < submitted:
            days += 1
        choices = range(min(self.spendable(late_days), days) + 1)
        percents = {spent: self._percent(days - spent, submitted - end_of(spent)) for spent in choices}
        best = min(choices, key=lambda spent: percents[spent])  # of equals, the first
        return LateCost(submitted - due, Fraction(percents[best] / 100), best)

    def _percent(self, days: int, overdue: timedelta) -> Decimal:
        if not days:
            return Decimal(0)
        if self.max_days_late is not None and days > self.max_days_late:
            return Decimal(100)
        periods = days if self.penalty_per == "day" else math.ceil(overdue / HOUR)
        return min(self.penalty_percent * periods, Decimal(100))


def _read_setting(key: str, text: str) -> datetime:
    try:
        return read_deadline(text)
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


@lru_cache(4096)
def label_key(name: str) -> str:
    """The same for every spelling of a section's or a group's name: `Lab 01`, `lab-1` and `LAB 1.0`."""
    text = re.sub(r"(?<=\d)\.0$", "", unicodedata.normalize("NFKC", name).strip())
    parts = re.findall(r"\d+|[^\d\s_-]+", text.casefold())
    return " ".join(part.lstrip("0") or "0" for part in parts)
