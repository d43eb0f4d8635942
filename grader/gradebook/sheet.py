"""The mark sheet: a row for each mark that a person must give, out to a spreadsheet and back.

Each row's `ref` names the attempt that was on show and what the row held then. So only the rows that a marker
changed are taken, an old or shared sheet undoes nobody's work, and ids survive whatever Excel does to them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from io import BytesIO
from typing import NamedTuple

from grader.errors import FairmarkError, suggest
from grader.files import digest
from grader.gradebook import models
from grader.gradebook.book import Book
from grader.gradebook.database import writing
from grader.gradebook.log import Author
from grader.gradebook.marks import check_mark, next_version, plain, read_marks, summary, tidy
from grader.gradebook.standing import Mark, QuestionStanding, Standing
from grader.gradebook.standings import detailed, standings
from grader.judge.results import Outcome
from grader.judge.scoring import Status, rounded
from grader.tables import Row, csv_bytes, read_table
from grader.text import clip, printable

WIDTHS = {
    "student": 18,
    "name": 22,
    "part": 16,
    "title": 40,
    "out of": 8,
    "mark": 8,
    "comment": 60,
    "note": 50,
    "ref": 24,
}
COLUMNS = {
    "student": ["student id"],
    "part": ["item", "question"],
    "mark": ["marks"],
    "comment": ["comments"],
    "ref": [],
}
MAX_PROBLEMS = 20
_REF = re.compile(r"r(\d{1,12})x(\d{1,9})x([0-9a-f]{8})x([0-9a-f]{8})")


class Line(NamedTuple):
    student: str
    name: str
    part: str
    title: str
    out_of: Decimal
    mark: Decimal | None
    comment: str
    note: str
    ref: str


@dataclass
class Imported:
    saved: int = 0
    notes: list[str] = field(default_factory=list)  # each mark that was replaced, or kept against the sheet


def mark_sheet(book: Book, xlsx: bool = True, question: str | None = None) -> bytes:
    """Question by question: every rubric item, and any code that needs review or that a person has marked."""
    lines: dict[str, list[Line]] = {q.id: [] for q in book.spec.questions}
    if question is not None and question not in lines:
        raise FairmarkError(f"{book.name} has no question {question!r}. {suggest(question, lines)}")
    for standing in standings(book, detail=False):
        if standing.status is Status.NEEDS_REVIEW:
            standing = detailed(book, standing)
        for part in standing.questions if standing.handed_in else ():
            if question in (None, part.question.id):
                lines[part.question.id] += _lines(book, standing, part)
    rows = [line for own in lines.values() for line in own]
    if not rows:
        raise FairmarkError(
            f"{question or book.name} has nothing to mark: no written answer, and no work to review."
        )
    return _workbook(rows) if xlsx else csv_bytes([WIDTHS, *rows])


def _lines(book: Book, standing: Standing, part: QuestionStanding) -> Iterator[Line]:
    def line(name: str, mark: Mark | None, note: str = "") -> Line:
        marks = (
            None if not mark or mark.marks is None else Decimal(mark.marks.numerator) / mark.marks.denominator
        )
        comment = mark.comment if mark else ""
        if mark and mark.doubt:
            note = f"Had {summary(plain(marks), comment)}. {mark.doubt} Enter a mark again. {note}".strip()
            marks, comment = None, ""
        version, held = mark.version if mark else 0, _held(plain(marks), comment)
        ref = f"r{standing.attempt}x{version}x{held}x{_seal(book, standing.attempt, name)}"
        return Line(standing.student, standing.name, name, *book.parts[name], marks, comment, note, ref)

    question = part.question
    if question.marks and (part.entered or part.auto_status is Status.NEEDS_REVIEW):
        causes = (result.message for _, result in part.tests if result.outcome is Outcome.NEEDS_REVIEW)
        note = f"The tests gave {rounded(part.auto_marks, question.marks)}. {clip(next(causes, ''), 300)}"
        yield line(question.id, part.entered, note.strip())
    for written in part.written:
        yield line(f"{question.id}.{written.item.id}", written.mark)


def _held(marks: str, comment: str) -> str:
    return digest(marks, comment.split())[:8]


def _seal(book: Book, attempt: int, part: str) -> str:
    return digest(book.class_seed, "sheet", attempt, part)[:8]


def _workbook(lines: list[Line]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Marks")
    bold, shade, end = Font(bold=True), PatternFill("solid", start_color="FFF8DC"), len(lines) + 1
    for letter, width in zip("ABCDEFGHI", WIDTHS.values(), strict=True):
        sheet.column_dimensions[letter].width = width
    sheet.freeze_panes, sheet.auto_filter.ref = "B2", f"A1:I{end}"
    in_range = DataValidation(
        "decimal", "0", "$E2", showErrorMessage=True, allowBlank=True, sqref=f"F2:F{end}"
    )
    in_range.error = "Give a number from 0 to what the part is out of."
    sheet.data_validations.append(in_range)
    for number, line in enumerate([WIDTHS, *lines]):
        cells = []
        for title, value in zip(WIDTHS, line, strict=True):
            cell = WriteOnlyCell(sheet)
            cell.value = (printable(value) or None) if isinstance(value, str) else value
            if isinstance(value, str):  # never a formula, a number or a date, as written or as typed later
                cell.data_type, cell.number_format = "s", "@"
            if not number:
                cell.font = bold
            elif title in ("mark", "comment"):
                cell.fill = shade
            cells.append(cell)
        sheet.append(cells)
    book.save(out := BytesIO())
    return out.getvalue()


class _Typed(NamedTuple):
    student: str
    part: str
    work: str
    marks: Decimal | None
    comment: str | None  # None when the sheet has no such column
    version: int | None  # that the marker saw; None for a row with no ref
    held: str


def import_sheet(book: Book, name: str, data: bytes, author: Author) -> Imported:
    """Save all of a sheet's changes or, if any row is at fault, none."""
    table = read_table(name, data, COLUMNS, required=["student", "part", "mark"])
    problems = []
    with writing():
        importer = _Importer(book, author)
        for row in table.rows:
            try:
                importer.take(row)
            except FairmarkError as error:
                problems.append(f"  row {row.number}: {error}")
        if len(problems) > MAX_PROBLEMS:
            problems[MAX_PROBLEMS:] = [f"  and {len(problems) - MAX_PROBLEMS:,} more rows"]
        if problems:
            raise FairmarkError("\n".join([f"Nothing was saved. In {name}:", *problems]))
        models.Mark.objects.bulk_create(mark for mark, _ in importer.rows)
        models.Change.objects.bulk_create(change for _, change in importer.rows)
    return Imported(len(importer.rows), importer.notes)


class _Importer:
    def __init__(self, book: Book, author: Author) -> None:
        self.book, self.author = book, author
        self.parts = {part.casefold(): part for part in book.parts}
        attempts = models.Attempt.objects.filter(assignment=book.name).values_list("id", "student", "work")
        self.attempts = {number: (student, work) for number, student, work in attempts}
        self.counted = {s.student: s.work for s in standings(book, detail=False) if s.handed_in}
        marks = models.Mark.objects.filter(assignment=book.name).order_by("version")
        self.last = {(mark.student_id, mark.part): mark for mark in marks.iterator()}
        self.given: dict[tuple[str, str], tuple[int, str]] = {}
        self.rows: list[tuple[models.Mark, models.Change]] = []
        self.notes: list[str] = []

    def take(self, row: Row) -> None:
        typed = self._read(row)
        key, where = (typed.student, typed.part), f"{typed.student} {typed.part}"
        last = self.last.get(key)
        same_work = last is not None and last.work == typed.work
        comment = typed.comment if typed.comment is not None else last.comment if last and same_work else ""
        check_mark(self.book, typed.part, typed.marks, comment)
        now, was = (
            _held(plain(typed.marks), comment),
            summary(last.marks, clip(last.comment, 60)) if last else "",
        )
        if last and same_work and now == _held(last.marks, last.comment):
            changed = False
        elif now == typed.held:
            if last and typed.marks is not None and typed.version != last.version:
                self.notes.append(
                    f"{where} stays {was or 'blank'}, which {last.by} entered after this sheet was made."
                )
            return
        else:
            changed = True
        first, other = self.given.setdefault(key, (row.number, now))
        if other != now:
            raise FairmarkError(f"row {first} gives {where} something else. Keep one of the two.")
        if not changed or first != row.number:
            return
        if last and typed.version not in (None, last.version) and last.by != printable(self.author.by):
            raise FairmarkError(
                f"{last.by} entered {was or 'no mark'} for {where} after this sheet was made. To keep theirs,"
                " delete the row; to replace it, empty its ref cell."
            )
        if was and same_work:
            self.notes.append(
                f"{where} was {was}, and is now {summary(plain(typed.marks), clip(comment, 60)) or 'blank'}."
            )
        if self.counted.get(typed.student, typed.work) != typed.work:
            self.notes.append(
                f"{where} does not count yet: other work has come in since this sheet was made."
            )
        self.rows.append(next_version(self.book, last, *key, typed.marks, comment, typed.work, self.author))

    def _read(self, row: Row) -> _Typed:
        if not (part := self.parts.get(row["part"].casefold())):
            raise FairmarkError(
                f"there is no part {clip(row['part'], 40)!r}. {suggest(row['part'], self.book.parts)}"
            )
        marks, comment = read_marks(row["mark"]), tidy(row["comment"]) if "comment" in row.columns else None
        if not row["ref"]:
            student = self.book.student(row["student"])
            if student not in self.counted:
                raise FairmarkError(f"{student} has handed in nothing. Use `fairmark override` for a total.")
            return _Typed(student, part, self.counted[student], marks, comment, None, _held("", ""))
        ref = _REF.fullmatch(row["ref"].lower())
        if not ref or int(ref[1]) not in self.attempts or ref[4] != _seal(self.book, int(ref[1]), part):
            raise FairmarkError(
                f"its ref is not for {part} of {self.book.name} in this gradebook. Is this the right sheet?"
                " In a row that you added, leave ref empty."
            )
        student, work = self.attempts[int(ref[1])]
        if row["student"] != student and row["student"] in self.counted:
            raise FairmarkError(
                f"its ref is {student}'s, not {row['student']}'s. Were only some columns sorted?"
            )
        return _Typed(student, part, work, marks, comment, int(ref[2]), ref[3])
