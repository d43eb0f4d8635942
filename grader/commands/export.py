"""`fairmark export`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from grader.commands.options import CourseDir, open_record
from grader.commands.progress import say
from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades
from grader.gradebook.course_totals import course_totals
from grader.gradebook.database import open_gradebook
from grader.own_files import COURSE_EXPORT, check_replaceable
from grader.reports.exports import formats, replacing
from grader.reports.exports.whole_course import export_course
from grader.reports.saving import save
from grader.reports.wording import plural
from grader.tables import read_file


def export(
    format: Annotated[
        Literal["moodle", "canvas", "csv"], typer.Option(case_sensitive=False, help="Who will read it.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    name: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="A folder name under reference/.")
    ] = None,
    whole_course: Annotated[bool, typer.Option("--all", help="Every assignment, in one table.")] = False,
    worksheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Moodle's worksheet, or Canvas's export.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The column that takes the grade.")
    ] = None,
    scale: Annotated[bool, typer.Option("--scale", help="Convert marks to the worksheet's maximum.")] = False,
    course_dir: CourseDir = Path(),
) -> None:
    """Write the final marks for an LMS or a spreadsheet. Incomplete totals are left blank."""
    if out.suffix.lower() in (".xlsx", ".xls", ".ods", ".zip"):
        raise FairmarkError(f"The export is a CSV file. Try --out {out.with_suffix('.csv')}.")
    if whole_course:
        if name or worksheet or column or scale:
            raise FairmarkError("--all takes no assignment, and no --worksheet, --column or --scale.")
        _export_all(course_dir, format, out)
        return
    if not name:
        raise FairmarkError("Name an assignment, or pass --all for the whole course.")
    given = (str(worksheet), read_file(worksheet)) if worksheet else None
    if format == "canvas" and worksheet and out.exists() and out.samefile(worksheet):
        raise FairmarkError(f"That would replace {worksheet} with one of its columns. Choose another --out.")
    record = open_record(course_dir, name)
    made = formats.export(
        record.assignment, compute_grades(record, format == "moodle"), format, given, column, scale
    )
    feedback = out.parent / f"{out.stem}-feedback.zip"
    fills = worksheet if format == "moodle" else None
    replacing.check_free(out, feedback, writes_feedback=bool(made.feedback), fills=fills)
    save(out, made.table, private=True)
    lines = [f"Wrote {plural(made.marks, 'final mark')} to {out}."]
    if made.feedback:
        save(feedback, made.feedback, private=True)
        lines.append(f"Wrote the feedback files to {feedback}.")
    elif format == "moodle" and replacing.is_feedback(feedback):
        feedback.unlink()
        lines.append(f"Removed {feedback}, which an earlier export wrote. It must not be uploaded.")
    say("\n".join(lines + made.notes()))


def _export_all(course_dir: Path, format: str, out: Path) -> None:
    course = Course(course_dir)
    open_gradebook(course.home)
    totals = course_totals([AssignmentRecord.load(course, course.assignment(name)) for name in course.names])
    made = export_course(totals, format)
    check_replaceable(out, COURSE_EXPORT, "export of the whole course")
    save(out, made.table, private=True)
    counts = f"{plural(len(totals.rows), 'student')} and {plural(len(totals.columns), 'assignment')}"
    say("\n".join([f"Wrote {plural(made.marks, 'final mark')} to {out}, for {counts}.", *made.notes()]))
