"""What a class handed in for one assignment: whose attempts count for whom, and how late each is.

Nothing here depends on a test's outcome, so a student may be told any of it before marks are published.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from django.db.models import Model, QuerySet

from grader.course.policy import instants
from grader.course.schedule import Schedule
from grader.gradebook.grades import Lateness
from grader.gradebook.groups import Grouping, Placement, Placements, read_placements
from grader.gradebook.models import TOTAL, Attempt, Entry, Share, StoredMark

AnyModel = TypeVar("AnyModel", bound=Model)


class AttemptRow(NamedTuple):
    """The fields of an Attempt that a total needs. It is several times quicker to make than the model."""

    id: int
    student: str
    work: str
    submitted: str
    reported_late: bool
    snapshot: int | None
    outcomes: str
    fault: str


class EntryRow(NamedTuple):
    student: str = ""
    extension: str = ""
    chosen: int | None = None
    dropped: bool = False
    held: bool = False


class Deadline(NamedTuple):
    due: datetime | None
    extended: bool


class DaysLeft(NamedTuple):
    """The late days that a student has when they come to an assignment."""

    days: int = 0
    is_sure: bool = True  # not while earlier work is late by a time that nobody has given


class Candidate(NamedTuple):
    attempt: AttemptRow
    lateness: Lateness


NO_ENTRY, NO_PLACEMENT, NO_TIME = EntryRow(), Placement(), timedelta(0)
AskDaysLeft = Callable[[], DaysLeft]  # asked only of late work, as the answer needs the whole course


class ClassWork:
    """It reads the gradebook once, for the whole class or for these students and their partners."""

    def __init__(
        self, schedule: Schedule, students: Collection[str] | None = None, roster: Placements | None = None
    ) -> None:
        self.schedule, self.policy, self.name = schedule, schedule.policy, schedule.assignment
        self.has_groups = self.policy.group_size > 1
        if roster is None:
            roster = read_placements(None if self.has_groups else students)
        self.roster = roster
        self.grouping = Grouping(self.name, self.policy.group_size, self.roster)
        self._grace = timedelta(minutes=self.policy.grace_minutes)
        self._latest: dict[tuple[str, ...], Candidate | None] = {}  # by group
        self._shared: dict[str, list[int]] = defaultdict(list)  # attempts from groups that have parted
        self._sharers: dict[int, list[str]] = defaultdict(list)
        if self.has_groups:
            shares = Share.objects.filter(attempt__assignment=self.name)
            for attempt, student in shares.values_list("attempt", "student"):
                self._shared[student].append(attempt)
                self._sharers[attempt].append(student)
        self._people = None if students is None else {p for one in students for p in self.wider_circle(one)}

        self._own: dict[str, list[AttemptRow]] = defaultdict(list)
        for row in self.rows(Attempt).order_by("id").values_list(*AttemptRow._fields):
            self._own[row[1]].append(AttemptRow._make(row))
        entries = self.rows(Entry).exclude(extension="", chosen=None, dropped=False, held=False)
        self._entries = {row[0]: EntryRow._make(row) for row in entries.values_list(*EntryRow._fields)}

    def rows(self, table: type[AnyModel]) -> QuerySet[AnyModel]:
        """A table's rows for this assignment and these people."""
        rows = table._default_manager.filter(assignment=self.name)
        return rows if self._people is None else rows.filter(student__in=self._people)

    @cached_property
    def contents(self) -> dict[int, Any]:
        """By attempt: the fields that are slow to read, and that most totals can do without."""
        rows = self.rows(Attempt).values_list("id", "files", "refused", "notes", "seed", "graded", named=True)
        return {row.id: row for row in rows}

    def entry(self, student: str) -> EntryRow:
        return self._entries.get(student, NO_ENTRY)

    def section(self, student: str) -> str:
        return self.roster.get(student, NO_PLACEMENT).section

    def members(self, student: str) -> tuple[str, ...]:
        return self.grouping.of(student).members if self.has_groups else (student,)

    def circle(self, student: str) -> set[str]:
        """The student's group, and everyone with whom a member still shares an attempt."""
        members = self.members(student)
        shared = (attempt for member in members for attempt in self._shared.get(member, ()))
        return {*members, *(other for attempt in shared for other in self._sharers[attempt])}

    def wider_circle(self, student: str) -> set[str]:
        """The circle, with the partners that its people have now."""
        return {member for person in self.circle(student) for member in self.members(person)}

    def authors(self) -> set[str]:
        return set(self._own)

    def overridden(self) -> set[str]:
        totals = self.rows(StoredMark).filter(part=TOTAL).order_by("version")
        last = {row[0]: row for row in totals.values_list("student", "marks", "is_adjustment")}
        return {student for student, marks, is_adjustment in last.values() if marks and not is_adjustment}

    def all_attempts(self, student: str) -> list[AttemptRow]:
        """Their own, their partners' and those from a group that has parted, as they were recorded."""
        if not self.has_groups:
            return self._own.get(student, [])
        members = self.members(student)
        found = [row for member in members for row in self._own.get(member, ())]
        if shared := {attempt for member in members for attempt in self._shared.get(member, ())}:
            others = self.circle(student).difference(members)
            found += [row for other in others for row in self._own.get(other, ()) if row.id in shared]
        return sorted(found)

    def attempts(self, student: str) -> list[AttemptRow]:
        """Each hand-in once, oldest first."""
        rows = self.all_attempts(student)
        if len(rows) < 2:
            return rows
        # Other files from one student under the same time are a correction of the download, and replace it.
        rows = sorted({(row.student, row.submitted or row.id): row for row in rows}.values())
        rows = self._in_order(rows)
        return _without_copies(rows) if self.has_groups else rows

    def attempts_left(self, student: str) -> int | None:
        cap = self.policy.max_attempts
        return None if cap is None else max(0, cap - len(self.attempts(student)))

    def chosen(self, student: str) -> AttemptRow | None:
        """The attempt that staff said should count."""
        if self._entries.keys().isdisjoint(self.members(student)):
            return None
        choices = {self.entry(member).chosen for member in self.members(student)}
        return max((row for row in self.all_attempts(student) if row.id in choices), default=None)

    def deadline(self, student: str, attempt: AttemptRow | None = None) -> Deadline:
        """The latest that any member of the group has. For an attempt, those who still share it count too."""
        people = self.members(student)
        if attempt and attempt.id in self._sharers:
            people += tuple(self._sharers[attempt.id])
        if not self.schedule.due or len(people) == 1:
            return self._own_deadline(student)
        return max(map(self._own_deadline, people), key=lambda each: (_stamp(each.due), not each.extended))

    def is_extension_running(self, student: str) -> bool:
        due, extended = self.deadline(student)
        return bool(due and extended and datetime.now(UTC) - self._grace <= due)

    def waits_for_an_extension(self, student: str) -> bool:
        """Whether they may still hand in, or share work with someone who may, such as a former partner."""
        return any(map(self.is_extension_running, self.circle(student)))

    def candidates(self, student: str, days_left: AskDaysLeft, every: bool = False) -> list[Candidate]:
        """The latest attempt that can count or, with `every`, all that can, latest first."""
        latest = self.latest(student)
        if not latest:
            return []
        if not (latest.lateness.late_by or every):
            return [latest]
        earning, too_late = [], []
        for attempt in reversed(self.eligible(student)):
            lateness = self.lateness(student, attempt, days_left)
            if lateness.penalty == 1:
                too_late.append(Candidate(attempt, lateness))
            else:
                earning.append(Candidate(attempt, lateness))
                if not every:
                    break
        return earning or too_late[:1]  # work too late to earn spoils no earlier work

    def latest(self, student: str) -> Candidate | None:
        """The last attempt within the cap, or the chosen one, with how late it is but not what that costs."""
        group = self.members(student)
        if group not in self._latest:
            attempts = self.eligible(student)
            self._latest[group] = None
            if attempts:
                self._latest[group] = Candidate(attempts[-1], self._timing(student, attempts[-1]))
        return self._latest[group]

    def lateness(self, student: str, attempt: AttemptRow, days_left: AskDaysLeft) -> Lateness:
        timing = self._timing(student, attempt)
        if not (timing.late_by and timing.due and timing.submitted):
            return timing
        left = days_left()
        cost = self.policy.lateness(timing.due, timing.submitted, self.schedule.zone, left.days)
        needs_time = bool(cost.late_days) and not left.is_sure
        return Lateness(timing.due, timing.extended, timing.submitted, *cost, needs_time)

    def _timing(self, student: str, attempt: AttemptRow) -> Lateness:
        due, extended = self.deadline(student, attempt)
        if not attempt.submitted:
            return Lateness(due, extended, needs_time=attempt.reported_late and self.policy.has_penalty)
        time = self.time(attempt)
        late_by = time - due if due and time - due > self._grace else NO_TIME
        return Lateness(due, extended, time.astimezone(self.schedule.zone), late_by)

    def eligible(self, student: str) -> list[AttemptRow]:
        """The chosen attempt, or else those within the cap."""
        chosen = self.chosen(student)
        return [chosen] if chosen else self.attempts(student)[: self.policy.max_attempts]

    def time(self, attempt: AttemptRow) -> datetime:
        return instants(datetime.fromisoformat(attempt.submitted), self.schedule.zone)[0]

    def usual_deadline(self, student: str) -> float:
        """The group's deadline without extensions, as a timestamp."""
        return max(_stamp(self._sections_deadline(member)) for member in self.members(student))

    def _sections_deadline(self, student: str) -> datetime | None:
        return self.schedule.due_for(self.section(student)) if self.schedule.sections else self.schedule.due

    def _own_deadline(self, student: str) -> Deadline:
        """An extension never shortens."""
        due = self._sections_deadline(student)
        if extension := self.entry(student).extension:
            until = self.schedule.deadline(datetime.fromisoformat(extension))
            if due and _stamp(until) > _stamp(due):
                return Deadline(until, True)
        return Deadline(due, False)

    def _in_order(self, rows: list[AttemptRow]) -> list[AttemptRow]:
        """By time. An attempt of unknown time keeps its place in the order of recording."""
        ordered: list[AttemptRow] = []
        timed: list[AttemptRow] = []
        for row in rows:
            if row.submitted:
                timed.append(row)
            else:
                ordered += [*sorted(timed, key=self.time), row]
                timed = []
        return ordered + sorted(timed, key=self.time)


def _stamp(time: datetime | None) -> float:
    """Two times in one zone would compare by the wall clock, which can go back."""
    return time.timestamp() if time else 0


def _without_copies(rows: list[AttemptRow]) -> list[AttemptRow]:
    """An LMS gives each member the group's files, and partners may each send them. That is one hand-in."""
    timed_by = defaultdict(set)
    for row in rows:
        if row.submitted:
            timed_by[row.work].add(row.student)
    kept: list[AttemptRow] = []
    for row in rows:
        lacks_a_known_time = not row.submitted and bool(timed_by[row.work] - {row.student})
        repeats_a_partner = bool(kept) and kept[-1].work == row.work and kept[-1].student != row.student
        if not (lacks_a_known_time or repeats_a_partner):
            kept.append(row)
    return kept
