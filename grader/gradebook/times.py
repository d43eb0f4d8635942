"""Times of hand-in, for downloads that hold none: from Moodle's grading worksheet, or any such table."""

import re
from datetime import datetime

from grader.course.policy import END_OF_DAY, read_deadline
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.database import writing
from grader.gradebook.models import Attempt, Change, Entry
from grader.intake.roster import Member, Roster
from grader.tables import Row, read_table
from grader.text import words

COLUMNS = {
    "identifier": [],
    "group": [],
    "student": ["student id", "username", "email address", "email", "full name", "name"],
    "submitted": ["last modified (submission)", "submitted at", "submission time"],
}


def import_times(record: AssignmentRecord, name: str, data: bytes, actor: Actor) -> tuple[int, list[str]]:
    """Time each student's last downloaded attempt. Return how many changed, and the rows that fit nobody."""
    table = read_table(name, data, COLUMNS, required=["submitted"])
    if not table.columns.keys() & {"identifier", "student"}:
        raise FairmarkError(f"{name} needs a column 'Identifier' or 'Student'.")
    with writing():
        attempts = Attempt.objects.filter(assignment=record.name).order_by("id")
        last = {attempt.student_id: attempt for attempt in attempts if not _by_our_clock(attempt)}
        owners, strays = _Owners(record, {words(row["group"]) for row in table.rows}), []
        times: dict[str, datetime] = {}
        for row in table.rows:
            if row["submitted"] not in ("", "-"):
                time, student = _read_time(name, row), owners.find(row)
                if student is None or student not in last:
                    strays.append(
                        f"Row {row.number} ({row['student'] or row['identifier']}) fits nobody's work."
                    )
                elif times.setdefault(student, time) != time:
                    raise FairmarkError(
                        f"{name}, row {row.number}: {student} has another time above. Keep one."
                    )
        changes = []
        for student, time in times.items():
            if (before := last[student].submitted) != (after := time.isoformat()):
                Attempt.objects.filter(id=last[student].id).update(submitted=after)
                changes.append(change(record.name, actor, student, "submitted", before, after))
        Change.objects.bulk_create(changes)
    return len(changes), strays


def _by_our_clock(attempt: Attempt) -> bool:
    return bool(attempt.submitted) and datetime.fromisoformat(attempt.submitted) == attempt.received


def _read_time(name: str, row: Row) -> datetime:
    try:
        time = read_deadline(row["submitted"])
    except ValueError as error:
        raise FairmarkError(f"{name}, row {row.number}: {error}.") from None
    if time.time() == END_OF_DAY:
        raise FairmarkError(f"{name}, row {row.number}: {row['submitted']!r} has no time of day.")
    return time


class _Owners:
    """By group, or Moodle's number, where the work has one; otherwise by id, address or name."""

    def __init__(self, record: AssignmentRecord, groups: set[tuple[str, ...]]) -> None:
        entries = list(Entry.objects.filter(assignment=record.name).select_related("student"))
        # Moodle names a group's folder as it does a person's, but the number is then nobody's.
        self.teams = {
            name: e.student_id for e in entries if (name := words(e.student.name)) and name in groups
        }
        entries = [entry for entry in entries if words(entry.student.name) not in self.teams]
        self.numbers = {e.lms_ids["moodle"]: e.student_id for e in entries if "moodle" in e.lms_ids}
        self.numbered = set(self.numbers.values())
        students = (entry.student for entry in entries)
        self.people = Roster(Member(s.id, s.name, s.email, s.ids) for s in students)

    def find(self, row: Row) -> str | None:
        if team := self.teams.get(words(row["group"])):
            return team
        number = re.sub(r"\D", "", row["identifier"])
        if number in self.numbers:
            return self.numbers[number]
        found = self.people.find(row["student"])
        if len(found) != 1 or (number and found[0].student in self.numbered):
            return None
        return found[0].student
