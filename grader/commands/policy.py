"""`fairmark policy`, `times`, `extend`, `override`, `drop` and `log`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import AssignmentName, By, CourseDir, StudentName, open_record, unless_none
from grader.commands.policy_lines import attempt_lines, particulars, rule_lines, show_total, total_line
from grader.commands.progress import say
from grader.errors import FairmarkError
from grader.gradebook import entries, marks
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, history
from grader.gradebook.class_work import ClassWork
from grader.gradebook.compute_grades import compute_grades
from grader.gradebook.downloads import policy_notes
from grader.gradebook.groups import group_of
from grader.gradebook.handing_in import attempts_of
from grader.gradebook.times import import_times
from grader.reports.wording import moment, plural
from grader.tables import read_file

Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. It goes in the log.")]


def policy(
    name: AssignmentName,
    student: Annotated[str | None, typer.Argument(help="List this student's attempts.")] = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Show the deadline, and who is late, extended or overridden."""
    record = open_record(course_dir, name)
    if student:
        say("\n".join(attempt_lines(record, record.student(student))))
        return
    say("\n".join([*rule_lines(record), *policy_notes(ClassWork(record.schedule))]))
    for grade in compute_grades(record, detail=False):
        if particulars(grade):
            say(total_line(grade))


def times(
    name: AssignmentName,
    file: Annotated[
        Path, typer.Argument(help="Moodle's worksheet, or a table of `student` and `submitted`.")
    ],
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Take in the times of hand-in, where the download had none."""
    record, actor = open_record(course_dir, name), Actor.local(by, f"the times in {file.name}")
    changed, strays = import_times(record, str(file), read_file(file), actor)
    saved = f"Saved {plural(changed, 'new time')}. `fairmark policy {name}` shows who is late."
    say("\n".join([*strays, saved]))
    raise typer.Exit(1 if strays else 0)


def extend(
    name: AssignmentName,
    student: StudentName,
    until: Annotated[str, typer.Argument(help='Such as "2026-12-07 17:00", or `none` to withdraw it.')],
    reason: Reason,
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Give one student, or their group, a later deadline."""
    record = open_record(course_dir, name)
    who = record.student(student)
    entries.extend(record, who, unless_none(until), Actor.local(by, reason))
    show_total(record, who)


def override(
    name: AssignmentName,
    student: StudentName,
    reason: Reason,
    total: Annotated[str | None, typer.Argument(help="A number, or `none` to withdraw it.")] = None,
    adjust: Annotated[
        str | None, typer.Option(metavar="MARKS", help="Add these to this student's total, such as -2.")
    ] = None,
    attempt: Annotated[
        str | None, typer.Option(metavar="N", help="Make this attempt count, as `policy` numbers them.")
    ] = None,
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Set or adjust one student's total, or choose which attempt counts."""
    if [total, adjust, attempt].count(None) != 2:
        raise FairmarkError("Give one of these: a total, --adjust MARKS or --attempt N.")
    record, actor = open_record(course_dir, name), Actor.local(by, reason)
    who = record.student(student)
    if total is not None:
        marks.override(record, who, marks.read_marks(unless_none(total) or ""), actor)
    if adjust is not None:
        marks.adjust(record, who, marks.read_adjustment(unless_none(adjust) or ""), actor)
    if attempt is not None:
        entries.choose_attempt(record, who, _attempt_id(record, who, unless_none(attempt)), actor)
    show_total(record, who)


def drop(
    name: AssignmentName,
    student: StudentName,
    reason: Reason,
    undo: Annotated[bool, typer.Option("--undo", help="Bring the student back.")] = False,
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Leave one student out of an assignment's reports and exports. Nothing is deleted."""
    record = open_record(course_dir, name)
    who = record.student(student)
    entries.drop(record, who, not undo, Actor.local(by, reason))
    say(f"{who} is back in {name}." if undo else f"{who} is left out of {name}. --undo brings them back.")


def log(
    name: AssignmentName,
    student: Annotated[str | None, typer.Argument(help="By default, the whole class.")] = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Show every change to marks, deadlines and tests: who, when and why."""
    record, line = open_record(course_dir, name), ""
    for change in history(name, group_of(record, record.student(student)).members if student else ()):
        what = f"{change.student_id or 'everyone'} {change.what}: {change.movement}"
        line = f"{moment(change.at.astimezone(record.zone))} | {what} | {change.by} | {change.why}"
        say(" ".join(line.split()))
    if not line:
        say("Nothing has been changed.")


def _attempt_id(record: AssignmentRecord, student: str, number: str | None) -> int | None:
    if number is None:
        return None
    ids = {str(place): attempt.id for place, attempt in enumerate(attempts_of(record, student), 1)}
    if number.strip() not in ids:
        raise FairmarkError(
            f"--attempt: {student} has no attempt {number!r}. "
            f"`fairmark policy {record.name} {student}` lists them."
        )
    return ids[number.strip()]
