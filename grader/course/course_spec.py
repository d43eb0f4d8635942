"""What course.yaml may say."""

from decimal import Decimal
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta

from grader.course.email_spec import EmailSettings
from grader.course.settings import Settings, no_repeats
from grader.errors import suggest


class Category(Settings, frozen=True):
    """A share of the course's total. Its assignments count equally, whatever each is out of."""

    name: str
    weight: Decimal
    assignments: Annotated[tuple[str, ...], Meta(min_length=1)]  # names, or patterns such as "lab*"
    drop_lowest: Annotated[int, Meta(ge=0)] = 0

    def __post_init__(self) -> None:
        if not (self.weight.is_finite() and self.weight >= 0):
            raise ValueError(f"weight must be 0 or more, not {self.weight}")


class CourseSpec(Settings, frozen=True):
    title: str
    timezone: str | None = None
    image: str | None = None  # a base image or a Dockerfile; by default one is made from this interpreter
    email: EmailSettings | None = None
    late_days: Annotated[int, Meta(ge=0, le=366)] = 0  # for each student, over the course
    categories: tuple[Category, ...] = ()  # without any, the course's total is the sum of the marks

    def __post_init__(self) -> None:
        no_repeats("categories: the name", (category.name for category in self.categories))
        if self.categories and not any(category.weight for category in self.categories):
            raise ValueError("categories: every weight is 0. Give one of them a weight")
        try:
            if self.timezone is not None:
                ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            fix = suggest(str(self.timezone), available_timezones())
            raise ValueError(f"timezone {self.timezone!r} is not a zone's name. {fix}") from None
