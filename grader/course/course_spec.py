"""What course.yaml may say."""

from zoneinfo import ZoneInfo, available_timezones

from grader.course.email_spec import EmailSettings
from grader.course.settings import Settings
from grader.errors import suggest


class CourseSpec(Settings, frozen=True):
    title: str
    timezone: str | None = None
    image: str | None = None  # a base image with Python 3.11+; by default one is made from this interpreter
    email: EmailSettings | None = None

    def __post_init__(self) -> None:
        try:
            if self.timezone is not None:
                ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            fix = suggest(str(self.timezone), available_timezones())
            raise ValueError(f"timezone {self.timezone!r} is not a zone's name. {fix}") from None
