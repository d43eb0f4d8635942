"""Times of hand-in, for downloads that hold none: from Moodle's grading worksheet, or any such table."""

import re
from datetime import datetime, time

from grader.course.policy import END_OF_DAY, instants, is_day_first, read_deadline
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.class_work import ClassWork
from grader.gradebook.database import writing
from grader.gradebook.models import Attempt, Change, Entry, StoredStudent
from grader.intake.people import Clues, Member, Roster, as_typed
from grader.tables import TableRow, read_table
from grader.text import clip, words

COLUMNS = {
    "identifier": [],
    "group": [],
    "student": ["student id", "username", "id", "student number", "sis user id"],
    "email": ["email address"],
    "name": ["full name", "student name"],
    "submitted": ["last modified (submission)", "submitted at", "submission time"],
}
WHO = ("student", "name", "email", "identifier")


def import_times(record: AssignmentRecord, name: str, data: bytes, actor: Actor) -> tuple[int, list[str]]:
    """Time each student's last downloaded attempt. Return how many changed, and the rows that fit nobody."""
    table = read_table(name, data, COLUMNS, required=["submitted"])
    if not table.columns.keys() & WHO:
        raise FairmarkError(f"{name} needs a column 'Identifier' or 'Student'.")
    rows = [row for row in table.rows if row["submitted"] not in ("", "-")]
    day_first = is_day_first(row["submitted"] for row in rows)
    with writing():
        attempts = Attempt.objects.filter(assignment=record.name).order_by("id")
        last = {attempt.student_id: attempt for attempt in attempts if not _by_our_clock(attempt)}
        known = {(each.student_id, each.submitted) for each in attempts}
        owners, work = _Owners(record, table.rows), ClassWork(record.schedule)
        times: dict[str, datetime] = {}
        from_partners: dict[str, datetime] = {}  # for a group's work, where its author has no row
        strays = []
        for row in rows:
            where = f"{name}, row {row.number}"
            student, doubt = owners.find(row)
            authors = [member for member in work.members(student) if member in last]
            if not authors:
                who = clip(next(filter(None, (row[column] for column in WHO)), ""), 60)
                strays.append(f"Row {row.number} ({who}) fits nobody's work{f': {doubt}' if doubt else ''}.")
                continue
            given = _read_time(where, row["submitted"], day_first)
            if given.time() == END_OF_DAY:
                given = _start_of_day(where, row["submitted"], given, record, work.deadline(student).due)
            if student not in last:
                from_partners |= dict.fromkeys(authors, given)
            elif times.setdefault(student, given) != given:
                raise FairmarkError(f"{where}: {student} has another time above. Keep one.")
        changes = []
        for student, given in (from_partners | times).items():
            before, after = last[student].submitted, given.isoformat()
            # A time that one of their attempts has is no news, so an old table leaves newer work's time be.
            if not before or (student, after) not in known:
                Attempt.objects.filter(id=last[student].id).update(submitted=after)
                changes.append(change(record.name, actor, student, "submitted", before, after))
        Change.objects.bulk_create(changes)
    return len(changes), strays


def _by_our_clock(attempt: Attempt) -> bool:
    return bool(attempt.submitted) and datetime.fromisoformat(attempt.submitted) == attempt.received


def _read_time(where: str, text: str, day_first: bool | None) -> datetime:
    try:
        return read_deadline(clip(text, 100), day_first)
    except ValueError as error:
        raise FairmarkError(f"{where}: {error}.") from None


def _start_of_day(
    where: str, text: str, end: datetime, record: AssignmentRecord, due: datetime | None
) -> datetime:
    """A date alone will do if no hour of that day costs more than another."""
    start = datetime.combine(end, time(second=1), end.tzinfo)
    if not due:
        return start
    for late_days in range(record.course.spec.late_days + 1):
        costs = [
            record.spec.policy.lateness(due, instants(each, record.zone)[0], record.zone, late_days)
            for each in (start, end.replace(second=0, microsecond=0))
        ]
        if len({(cost.penalty, cost.late_days) for cost in costs}) > 1:
            raise FairmarkError(f"{where}: {text!r} has no time of day, and the penalty depends on it.")
    return start


class _Owners:
    """By group, or Moodle's number, where the work has one; otherwise by id, address or name."""

    def __init__(self, record: AssignmentRecord, rows: list[TableRow]) -> None:
        groups = {words(row["group"]) for row in rows if words(row["group"])}
        lms_ids = dict(Entry.objects.filter(assignment=record.name).values_list("student", "lms_ids"))
        self.teams, people = {}, []
        for one in StoredStudent.objects.all():
            # Moodle names a group's folder as it does a person's, but the number is then nobody's.
            if one.id in lms_ids and words(one.name) in groups:
                self.teams[words(one.name)] = one.id
            elif one.id in lms_ids or one.enrolled:
                people.append(Member(one.id, one.name, one.email, one.ids | lms_ids.get(one.id, {})))
        self.people = Roster(people)

    def find(self, row: TableRow) -> tuple[str, str]:
        """The student, or else "" and any reason for doubt."""
        if team := self.teams.get(words(row["group"])):
            return team, ""
        number = re.sub(r"\D", "", as_typed(row["identifier"]))
        logins = [text for text in (row["student"], row["email"]) if text]
        name = row["name"] or row["student"]
        if name in logins and self.people.by_login(name):
            name = ""
        match = self.people.match(Clues(name, logins, {"moodle": number} if number else {}))
        return match.member.student if match.member else "", match.doubt
