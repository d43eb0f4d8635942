"""`fairmark export --all`"""

from pathlib import Path

from grader.commands.progress import say
from grader.course.assignment import Course
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.course_totals import course_totals
from grader.gradebook.database import open_gradebook
from grader.own_files import COURSE_EXPORT, check_replaceable
from grader.reports.exports.whole_course import export_course
from grader.reports.saving import save
from grader.reports.wording import plural


def export_all(course_dir: Path, format: str, out: Path) -> None:
    course = Course(course_dir)
    open_gradebook(course.home)
    totals = course_totals([AssignmentRecord.load(course, course.assignment(name)) for name in course.names])
    made = export_course(totals, format)
    check_replaceable(out, COURSE_EXPORT, "export of the whole course")
    save(out, made.table, private=True)
    counts = f"{plural(len(totals.rows), 'student')} and {plural(len(totals.columns), 'assignment')}"
    say("\n".join([f"Wrote {plural(made.marks, 'final mark')} to {out}, for {counts}.", *made.notes()]))
