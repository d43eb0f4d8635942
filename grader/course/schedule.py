"""An assignment's policy, with its times read in the course's zone."""

from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from grader.course.policy import END_OF_DAY, Policy, instants, label_key, read_deadline
from grader.errors import FairmarkError


class Schedule:
    def __init__(self, assignment: str, policy: Policy, timezone: str | None) -> None:
        self.assignment, self.policy = assignment, policy
        self._has_zone = timezone is not None
        self.zone: tzinfo = ZoneInfo(timezone) if timezone else UTC
        self.due = self.deadline(read_deadline(policy.due)) if policy.due else None
        self.sections = {
            name: self.deadline(read_deadline(text)) for name, text in policy.due_by_section.items()
        }
        self._by_key = {label_key(name): due for name, due in self.sections.items()}
        self.opens = self._opening(read_deadline(policy.opens)) if policy.opens else None
        if self.opens and self.due and self.opens >= min([self.due, *self.sections.values()]):
            raise FairmarkError(f"{assignment}: policy: opens ({policy.opens}) must be before the deadline.")

    def due_for(self, section: str) -> datetime | None:
        return self._by_key.get(label_key(section), self.due)

    def deadline(self, time: datetime) -> datetime:
        if not time.tzinfo and not self._has_zone:
            raise FairmarkError(
                "A deadline needs a time zone. Add a line like `timezone: Europe/London` to course.yaml."
            )
        return instants(time, self.zone)[-1].astimezone(self.zone)

    def _opening(self, time: datetime) -> datetime:
        """A date alone means the start of that day."""
        if time.time() == END_OF_DAY:
            time = time.replace(hour=0, minute=0, second=0, microsecond=0)
        return self.deadline(time)
