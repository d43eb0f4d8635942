"""When work is due, what lateness costs, and which attempt counts.

A wall-clock time that a change of clocks repeats or skips is read in the student's favour.
"""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Literal

from msgspec import Meta

from grader.course.settings import Settings

DAY = timedelta(days=1)
END_OF_DAY = datetime.max.time()


def read_deadline(text: str) -> datetime:
    """A date and time as people type them. A date alone means the end of that day."""
    from dateutil import parser

    def read(year: int, dayfirst: bool) -> datetime:
        default = datetime(year, year % 2 + 1, year % 2 + 1)
        plain = re.sub("(?i)(UTC|GMT)(?=[+-])", "", text)  # dateutil reads UTC+2 as two hours behind
        return parser.parse(plain, default=default, dayfirst=dayfirst, tzinfos=_offset)

    fix = "Write it like 2026-12-04 23:59"
    try:
        # Whatever the text leaves open shows as a difference between two readings.
        first, second = read(2000, False), read(2001, not re.match(r"\s*\d{4}", text))
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a date and time in the course's zone. {fix}") from None
    if first != second or not 1990 < first.year < 3000 or str(first.year) not in text:
        raise ValueError(f"{text!r} does not settle the year, month and day. {fix}")
    has_time = parser.parse(text, default=datetime(2000, 1, 1, 1), ignoretz=True).hour == first.hour
    return first if has_time else datetime.combine(first, END_OF_DAY, first.tzinfo)


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise ValueError("abbreviations such as CST name several zones")
    return seconds


def instants(time: datetime, zone: tzinfo) -> list[datetime]:
    """What a time can mean, earliest first."""
    readings = [time] if time.tzinfo else [time.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    return sorted(reading.astimezone(UTC) for reading in readings)


class Policy(Settings, frozen=True):
    due: str | None = None
    grace_minutes: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    penalty_percent: Decimal = Decimal(0)  # of the earned marks, for each period begun
    penalty_per: Literal["day", "hour"] = "day"
    max_days_late: Annotated[int, Meta(ge=0)] | None = None  # later work earns nothing
    attempt: Literal["latest", "best"] = "latest"

    def __post_init__(self) -> None:
        if not (self.penalty_percent.is_finite() and 0 <= self.penalty_percent <= 100):
            raise ValueError(f"penalty_percent must be from 0 to 100, not {self.penalty_percent}")
        if self.due is not None:
            read_deadline(self.due)
        elif self.penalty_percent or self.max_days_late is not None:
            raise ValueError("a late penalty needs a deadline. Add a line like `due: 2026-12-04 23:59`")

    def lateness(self, due: datetime, submitted: datetime, zone: tzinfo) -> tuple[timedelta, Fraction]:
        """How late, and the share of the marks that it costs. Grace moves the end of every period."""
        late_by = submitted.astimezone(UTC) - due.astimezone(UTC)
        grace = timedelta(minutes=self.grace_minutes)
        if late_by <= grace:
            return timedelta(0), Fraction()
        # A day late ends at the deadline's time on the wall, even if the clocks changed in between.
        wall = due.astimezone(zone).replace(tzinfo=None)
        days = max(1, (late_by - grace) // DAY)
        while instants(wall + days * DAY, zone)[-1] + grace < submitted:
            days += 1
        if self.max_days_late is not None and days > self.max_days_late:
            return late_by, Fraction(1)
        periods = days if self.penalty_per == "day" else -((grace - late_by) // timedelta(hours=1))
        return late_by, min(Fraction(self.penalty_percent) * periods / 100, Fraction(1))
