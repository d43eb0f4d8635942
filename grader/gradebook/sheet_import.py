"""Take in a filled mark sheet: all of its changes or, if any row is at fault, none."""

from decimal import Decimal
from typing import NamedTuple

from grader.errors import FairmarkError, suggest
from grader.gradebook import finding
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor
from grader.gradebook.class_work import ClassWork
from grader.gradebook.compute_grades import compute_grades
from grader.gradebook.database import writing
from grader.gradebook.entered_marks import EnteredMarks, MarkRow
from grader.gradebook.marks import check_mark, next_version, plain, read_marks, summary, tidy
from grader.gradebook.models import Attempt, Change, StoredMark
from grader.gradebook.sheet import Ref, held, seal
from grader.intake.people import Roster
from grader.tables import TableRow, read_table
from grader.text import clip, first_few, printable

COLUMNS = {
    "student": ["student id"],
    "name": ["full name", "student name"],
    "part": ["item", "question"],
    "mark": ["marks"],
    "comment": ["comments", "feedback"],
    "ref": [],
}
MAX_PROBLEMS = 20


class Imported(NamedTuple):
    saved: int
    notes: list[str]  # each mark that was replaced, or kept against the sheet


def import_sheet(record: AssignmentRecord, name: str, data: bytes, actor: Actor) -> Imported:
    table = read_table(name, data, COLUMNS, required=["student", "part", "mark"])
    problems = []
    with writing():
        importer = _SheetImport(record, actor)
        for row in table.rows:
            try:
                importer.take(row)
            except FairmarkError as error:
                problems.append(f"  row {row.number}: {error}")
        if problems:
            lines = first_few(problems, MAX_PROBLEMS, "  and {} more rows")
            raise FairmarkError("\n".join([f"Nothing was saved. In {name}:", *lines]))
        StoredMark.objects.bulk_create(mark for mark, _ in importer.rows)
        Change.objects.bulk_create(change for _, change in importer.rows)
    return Imported(len(importer.rows), importer.notes)


def _brief(marks: str, comment: str) -> str:
    return summary(marks, clip(comment, 60)) or "blank"


class _SheetImport:
    def __init__(self, record: AssignmentRecord, actor: Actor) -> None:
        self.record, self.actor = record, actor
        self.parts = {part.casefold(): part for part in record.parts}
        attempts = Attempt.objects.filter(assignment=record.name).values_list("id", "student", "work")
        self.attempts = {number: (student, work) for number, student, work in attempts}
        self.counted = {s.student: s.work for s in compute_grades(record, detail=False) if s.handed_in}
        self.everyone = Roster(finding.members())
        self.class_work = ClassWork(record.schedule)
        self.entered = EnteredMarks(self.class_work)
        self.given: dict[tuple[tuple[str, ...], str], tuple[int, str]] = {}  # by group and part
        self.rows: list[tuple[StoredMark, Change]] = []
        self.notes: list[str] = []

    def take(self, row: TableRow) -> None:
        student, part, work, ref = self._place(row)
        versions, where = self.entered.of(student).get(part, []), f"{student} {part}"
        blank = MarkRow(0, student, part, work, "", is_adjustment=False)
        old = next((mark for mark in reversed(versions) if mark.work == work), blank)
        if not (typed := self._typed(row, old)):
            return
        marks, comment = typed
        check_mark(self.record, part, marks, comment)
        now, was = held(plain(marks), comment), _brief(old.shown, old.comment)
        same = now == held(old.shown, old.comment)
        since = [mark for mark in versions[ref.version :] if mark.work == work] if ref else []
        rival = bool(since) and old.by != printable(self.actor.by)
        # A row is no news if it is as it went out, or if it came in before and someone has overruled it.
        if (ref and now == ref.held) or now in (held(m.shown, m.comment) for m in since):
            if since and marks is not None and not same:
                self.notes.append(
                    f"{where} stays {was}, which {old.by} entered after this sheet was made."
                    " To replace it, empty the row's ref cell."
                )
            return
        first, other = self.given.setdefault((self.class_work.members(student), part), (row.number, now))
        if other != now:
            raise FairmarkError(f"row {first} gives {where} something else. Keep one of the two.")
        if same or first != row.number:
            return
        if rival:
            raise FairmarkError(
                f"{old.by} entered {was} for {where} after this sheet was made. To keep theirs, delete the"
                " row; to replace it, empty its ref cell."
            )
        if old.marks or old.comment:
            self.notes.append(f"{where} was {was}, and is now {_brief(plain(marks), comment)}.")
        if self.counted.get(student, work) != work:
            self.notes.append(f"{where} does not count: other work has come in since this sheet was made.")
        new = blank._replace(marks=plain(marks), comment=comment)
        self.rows.append(next_version(self.record, versions, new, self.actor))

    @staticmethod
    def _typed(row: TableRow, old: MarkRow) -> tuple[Decimal | None, str] | None:
        """An empty cell erases only in a whole row of ours, where we know that the marker emptied it."""
        marks, comment = read_marks(row["mark"]), tidy(row["comment"])
        if old.is_adjustment and marks is None and comment:
            raise FairmarkError("it has a comment and no mark, which would end the adjustment. Give a mark.")
        if row["ref"] and "comment" in row.columns:
            return marks, comment
        if marks is None and not comment:
            return None
        return read_marks(old.marks) if marks is None else marks, comment or old.comment

    def _place(self, row: TableRow) -> tuple[str, str, str, Ref | None]:
        """The student, part and work that a row is about."""
        if not row["part"]:
            raise FairmarkError("it names no part. If it is a total or a remark, delete the row.")
        if not (part := self.parts.get(row["part"].casefold())):
            fix = suggest(row["part"], self.record.parts)
            raise FairmarkError(f"there is no part {clip(row['part'], 40)!r}. {fix}")
        if not row["ref"]:
            student = finding.find_student(row["student"], self.everyone)
            self._check_name(row, student)
            if student not in self.counted:
                raise FairmarkError(f"{student} has no work to mark. Use `fairmark override` for a total.")
            return student, part, self.counted[student], None
        ref = Ref.read(row["ref"])
        if not ref or ref.attempt not in self.attempts or ref.seal != seal(self.record, ref.attempt, part):
            raise FairmarkError(
                f"its ref is not for {part} of {self.record.name} in this gradebook. Is this the right sheet?"
                " In a row that you added, leave ref empty."
            )
        student, work = self.attempts[ref.attempt]
        named = [member.student for member in self.everyone.find(row["student"])]
        holders = [one for one in named if ref.attempt in (a.id for a in self.class_work.all_attempts(one))]
        if named and not holders:
            raise FairmarkError(f"its ref is {student}'s, not {named[0]}'s. Were only some columns sorted?")
        student = holders[0] if holders else student  # a spreadsheet may have spoilt the id
        self._check_name(row, student)
        return student, part, work, ref

    def _check_name(self, row: TableRow, student: str) -> None:
        named = [member.student for member in self.everyone.by_name(row["name"])]
        if named and student not in named:
            raise FairmarkError(
                f"its id is {student}'s, but the name {clip(row['name'], 60)!r} is {named[0]}'s."
                " Were only some columns sorted?"
            )
