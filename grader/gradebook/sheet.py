"""The mark sheet: a row for each mark that a person must give.

Each row's `ref` names the attempt that was on show and what the row held then. So only the rows that a marker
changed are taken, an old or shared sheet undoes nobody's work, and ids survive whatever Excel does to them.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from io import BytesIO
from typing import NamedTuple

from grader.errors import FairmarkError, suggest
from grader.files import digest
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades, detailed
from grader.gradebook.grades import Grade, Mark, QuestionGrade
from grader.gradebook.marks import plain, summary
from grader.judge.results import Outcome
from grader.judge.scoring import Status, rounded
from grader.tables import csv_bytes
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
Line = tuple[str | Decimal | None, ...]  # a cell for each of those columns


class Ref(NamedTuple):
    attempt: int
    version: int  # of the mark, or 0 for none
    held: str
    seal: str  # ties it to one part, in one gradebook

    def __str__(self) -> str:
        return f"r{self.attempt}x{self.version}x{self.held}x{self.seal}"

    @classmethod
    def read(cls, text: str) -> "Ref | None":
        found = re.fullmatch(r"r(\d{1,12})x(\d{1,9})x(\w{8})x(\w{8})", text.lower())
        return cls(int(found[1]), int(found[2]), found[3], found[4]) if found else None


def mark_sheet(record: AssignmentRecord, xlsx: bool = True, question: str | None = None) -> bytes:
    """Question by question: every rubric item, and any code that needs review or that a person has marked."""
    lines: dict[str, list[Line]] = {q.id: [] for q in record.spec.questions}
    if question is not None and question not in lines:
        raise FairmarkError(f"{record.name} has no question {question!r}. {suggest(question, lines)}")
    seen = set()
    for grade in compute_grades(record, detail=False):
        if grade.attempt in seen:  # a group is marked once
            continue
        seen.add(grade.attempt)
        if grade.status is Status.NEEDS_REVIEW:
            grade = detailed(record, grade)
        for part in grade.questions if grade.handed_in else ():
            if question in (None, part.question.id):
                lines[part.question.id] += _lines(record, grade, part)
    rows = [line for own in lines.values() for line in own]
    if not rows:
        raise FairmarkError(
            f"{question or record.name} has nothing to mark: no written answer, and no work to review."
        )
    return _workbook(rows) if xlsx else csv_bytes([WIDTHS, *rows])


def _lines(record: AssignmentRecord, grade: Grade, part: QuestionGrade) -> Iterator[Line]:
    def line(name: str, mark: Mark | None, note: str = "") -> Line:
        marks = None
        if mark and mark.marks is not None:
            marks = Decimal(mark.marks.numerator) / mark.marks.denominator
        comment = mark.comment if mark else ""
        if mark and mark.doubt:
            note = f"Had {summary(plain(marks), comment)}. {mark.doubt} Enter a mark again. {note}".strip()
            marks, comment = None, ""
        elif mark and mark.is_adjustment:
            note = f"Adjusted by {summary(plain(marks), comment)}. A mark here replaces that. {note}".strip()
            marks, comment = None, ""
        if grade.partners:
            note = f"With {', '.join(grade.partners)}. {note}".strip()
        attempt, version = grade.attempt, mark.version if mark else 0
        ref = str(Ref(attempt, version, held(plain(marks), comment), seal(record, attempt, name)))
        title, out_of = record.parts[name]
        return grade.student, grade.name, name, title, out_of, marks, comment, note, ref

    question = part.question
    if question.marks and (part.entered or part.auto_status is Status.NEEDS_REVIEW):
        causes = (result.message for _, result in part.tests if result.outcome is Outcome.NEEDS_REVIEW)
        note = f"The tests gave {rounded(part.auto_marks, question.marks)}. {clip(next(causes, ''), 300)}"
        yield line(question.id, part.entered, note.strip())
    for written in part.written:
        note = "No answer was handed in, so this is 0 unless you mark it." if written.is_absent else ""
        yield line(f"{question.id}.{written.item.id}", written.mark, note)


def held(marks: str, comment: str) -> str:
    return digest(marks, comment.split())[:8]


def seal(record: AssignmentRecord, attempt: int, part: str) -> str:
    return digest(record.class_seed, "sheet", attempt, part)[:8]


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
                cell.data_type, cell.number_format = "s" if value else "n", "@"
            if not number:
                cell.font = bold
            elif title in ("mark", "comment"):
                cell.fill = shade
            cells.append(cell)
        sheet.append(cells)
    book.save(out := BytesIO())
    return out.getvalue()
