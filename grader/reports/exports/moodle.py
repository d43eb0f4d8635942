"""Moodle's grading worksheet, filled in, and the zip of feedback files that goes with it."""

import re
import zlib
from collections.abc import Iterable
from decimal import Decimal
from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.course.assignment import Assignment
from grader.gradebook.grades import Grade
from grader.intake.people import Clues, resembles
from grader.judge.results import Outcome
from grader.marking.line_comments import comments_on
from grader.own_files import FEEDBACK_TIME
from grader.reports.exports.marks import Export, FinalMark, LmsRow, amount, match, on_scale, teams_among
from grader.reports.exports.worksheet import Worksheet
from grader.reports.feedback import for_student
from grader.reports.pages import student_page
from grader.reports.plain import heading, hint
from grader.reports.wording import duration, shown, signed, titled
from grader.tables import csv_bytes
from grader.text import printable, words

_EARLIER = re.compile(r'<div class="fairmark">(?:[^<]|<(?!/?div))*+</div>')
CAPPED = "Capped at the maximum, as Moodle ignores a grade above it"
NO_TEAM_ZIP = (
    "No feedback zip for teams, as Moodle could give one team's file to another. Their feedback is in"
)


def _comment(grade: Grade, with_tests: bool) -> str:
    """The marks by question, with the markers' comments. Moodle takes it as HTML."""
    lines = []
    for part in grade.questions if grade.handed_in else ():
        if part.marks is not None and part.out_of:
            lines.append(f"{titled(part.question)}: {shown(part.marks, part.out_of)} / {shown(part.out_of)}")
        if with_tests:
            lines += [
                f"{heading(test, result)}. {hint(test, result)}".strip()
                for test, result in part.tests
                if result.outcome is not Outcome.PASSED
            ]
        lines += [mark.comment for mark in part.all_entered if mark.comment]
    if grade.override:
        lines.append("The instructor set the total.")
    elif (late := grade.lateness).penalty:
        lines.append(f"Late by {duration(late.late_by)}: {shown(late.penalty * 100)}% taken off.")
    if grade.adjustment and grade.adjustment.marks and not grade.override:
        lines.append(f"The instructor adjusted the total by {signed(grade.adjustment.marks)}.")
    text = escape(printable("\n".join(lines)), quote=False).replace("\n", "<br>")
    return f'<div class="fairmark">{text}</div>'


def _with_comment(cell: str, ours: str) -> str:
    """Keep what staff typed in Moodle, which an empty cell would erase, and replace what we wrote before."""
    text = _EARLIER.sub("", cell).strip() + ours if ours else cell
    # A spreadsheet's guard against formulas would show in Moodle; a character reference does not.
    return re.sub(r"\A(\s*)([=+@-])", lambda found: f"{found[1]}&#{ord(found[2])};", text)


def _same_person(result: FinalMark, person: LmsRow) -> bool:
    """Participants' numbers are per assignment and site, so another person's name overrules one."""
    return resembles(result.member, Clues(person.name, person.logins), person.alias)


def _feedback_zip(pages: Iterable[tuple[str, str, bytes]]) -> bytes:
    """Moodle splits a folder's name at underscores, and skips one that starts with a dot or a tilde."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, number, page in pages:
            name = " ".join(re.findall(r"[^\W_](?:[^\W_]|['-])*", name))[:80] or "Participant"
            entry = ZipInfo(f"{name}_{number}_assignsubmission_file_/report.html", FEEDBACK_TIME)
            archive.writestr(entry, zlib.decompress(page), ZIP_DEFLATED)
    return buffer.getvalue()


def export_moodle(
    assignment: Assignment, grades: Iterable[Grade], sheet: Worksheet, scale: bool = False
) -> Export:
    """Only a student with a final total gets a grade, a comment and a feedback file.

    Teams get no file. Older Moodles read the number in its folder's name as a participant's, and newer ones
    as a group's, and the worksheet does not say which Moodle it is from.
    """
    export, results, comments, team_comments, pages = Export(), [], {}, {}, {}
    for grade in grades:
        results.append(FinalMark.of(grade, "moodle"))
        if results[-1].total is not None:
            shown_to_them = for_student(grade)
            comments[grade.student] = _comment(shown_to_them, with_tests=False)
            team_comments[grade.student] = _comment(shown_to_them, with_tests=not grade.extension_running)
            if grade.extension_running:
                export.to_check["No feedback file, as they may still hand in"].append(grade.student)
            else:
                page = student_page(assignment, grade, comments_on(grade.attempt))
                pages[grade.student] = zlib.compress(page, 1)
    owners = match(results, sheet.people, export, _same_person)
    is_for_teams = sheet.has_teams or bool(teams_among(results, sheet.people))
    if is_for_teams:
        comments = team_comments
    rows, files = [list(row) for row in sheet.rows], []
    for place, (row, person) in enumerate(zip(rows, sheet.people, strict=True)):
        result, comment = owners.get(place), ""
        if amount(row[sheet.grade]) is not None:  # Moodle in English would read a kept 7,5 as 7
            row[sheet.grade] = row[sheet.grade].strip(" '").replace(",", ".")
        if result:
            export.count(result)
        if result and result.total is not None:
            most = amount(row[sheet.maximum]) or Decimal(0)
            mark = on_scale(result.total, result.out_of, most, scale)
            if mark > most:
                export.to_check[CAPPED].append(result.student)
            if not mark:
                export.to_check["Check these zeros in Moodle, as some versions skip them"].append(
                    result.student
                )
            if sheet.changeable is not None and words(row[sheet.changeable]) == ("no",):
                export.to_check["Locked in Moodle, which will ignore the grade"].append(result.student)
            row[sheet.grade], comment = shown(min(mark, most)), comments[result.student]
            if result.student in pages:
                files.append((person.name, person.number, pages[result.student]))
        elif result and row[sheet.grade].strip():
            export.to_check["Moodle holds an earlier grade, which stays"].append(result.student)
        if sheet.comments is not None:
            row[sheet.comments] = _with_comment(row[sheet.comments], comment)
    export.table = csv_bytes([sheet.header, *rows])
    if is_for_teams:
        export.to_check[NO_TEAM_ZIP].append("the worksheet's comments")
    else:
        export.feedback = _feedback_zip(files)
    return export
