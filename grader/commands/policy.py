"""`fairmark policy`, `times`, `extend`, `override`, `drop` and `log`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.commands.options import AssignmentName, By, CourseDir, StudentName, open_record, uses_gradebook
from grader.commands.progress import say
from grader.errors import FairmarkError

if TYPE_CHECKING:
    from grader.gradebook.assignment_record import AssignmentRecord
    from grader.gradebook.grades import Grade

app = typer.Typer()
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. It goes in the log.")]


@app.command()
@uses_gradebook
def policy(name: AssignmentName, course_dir: CourseDir = Path()) -> None:
    """Show the deadline, and who is late, extended or overridden."""
    from grader.gradebook.compute_grades import compute_grades
    from grader.reports.wording import moment, plural, shown

    record = open_record(course_dir, name)
    rules = record.spec.policy
    if record.due:
        say(
            f"Due {moment(record.due)} ({record.zone}), "
            f"with {plural(rules.grace_minutes, 'minute')} of grace."
        )
        say(f"Each {rules.penalty_per} begun after that costs {shown(rules.penalty_percent)}% of the marks.")
        if rules.max_days_late is not None:
            say(f"Work more than {plural(rules.max_days_late, 'day')} late earns nothing.")
    else:
        say("There is no deadline. Set `due` under `policy` in assignment.yaml.")
    say(f"The {rules.attempt} attempt counts.")
    for found in compute_grades(record, detail=False):
        if _particulars(found):
            say(_line(found))


@app.command()
@uses_gradebook
def times(
    name: AssignmentName,
    file: Annotated[
        Path, typer.Argument(help="Moodle's worksheet, or a table of `student` and `submitted`.")
    ],
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Take in the times of hand-in, where the download had none."""
    from grader.gradebook.audit_log import Actor
    from grader.gradebook.times import import_times
    from grader.reports.wording import plural
    from grader.tables import read_file

    record, actor = open_record(course_dir, name), Actor.local(by, f"the times in {file.name}")
    changed, strays = import_times(record, str(file), read_file(file), actor)
    say(
        "\n".join(
            [*strays, f"Saved {plural(changed, 'new time')}. `fairmark policy {name}` shows who is late."]
        )
    )


@app.command()
@uses_gradebook
def extend(
    name: AssignmentName,
    student: StudentName,
    until: Annotated[str, typer.Argument(help='Such as "2026-12-07 17:00", or `none` to withdraw it.')],
    reason: Reason,
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Give one student a later deadline."""
    from grader.gradebook import marks
    from grader.gradebook.audit_log import Actor

    record = open_record(course_dir, name)
    marks.extend(record, who := record.student(student), unless_none(until), Actor.local(by, reason))
    show_total(record, who)


@app.command()
@uses_gradebook
def override(
    name: AssignmentName,
    student: StudentName,
    total: Annotated[str, typer.Argument(help="A number, or `none` to withdraw it.")],
    reason: Reason,
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Set one student's total, whatever their work earns."""
    from grader.gradebook import marks
    from grader.gradebook.audit_log import Actor

    record, given = open_record(course_dir, name), marks.read_marks(unless_none(total) or "")
    marks.override(record, who := record.student(student), given, Actor.local(by, reason))
    show_total(record, who)


@app.command()
@uses_gradebook
def drop(
    name: AssignmentName,
    student: StudentName,
    reason: Reason,
    undo: Annotated[bool, typer.Option("--undo", help="Bring the student back.")] = False,
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Leave one student out of an assignment's reports and exports. Nothing is deleted."""
    from grader.gradebook import marks
    from grader.gradebook.audit_log import Actor

    record = open_record(course_dir, name)
    marks.drop(record, who := record.student(student), not undo, Actor.local(by, reason))
    say(f"{who} is back in {name}." if undo else f"{who} is left out of {name}. --undo brings them back.")


@app.command()
@uses_gradebook
def log(
    name: AssignmentName,
    student: Annotated[str | None, typer.Argument(help="By default, the whole class.")] = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Show every change to marks, deadlines and tests: who, when and why."""
    from grader.gradebook.audit_log import history
    from grader.gradebook.groups import group_of
    from grader.reports.wording import moment

    record, line = open_record(course_dir, name), ""
    for change in history(name, group_of(record, record.student(student)).members if student else ()):
        what = f"{change.student_id or 'everyone'} {change.what}: {change.movement}"
        line = f"{moment(change.at.astimezone(record.zone))} | {what} | {change.by} | {change.why}"
        say(" ".join(line.split()))
    if not line:
        say("Nothing has been changed.")


def unless_none(text: str) -> str | None:
    if not text.strip():
        raise FairmarkError("A value is empty. To withdraw what was entered before, write `none`.")
    return None if text.strip().lower() == "none" else text


def show_total(record: "AssignmentRecord", student: str) -> None:
    from grader.gradebook.compute_grades import compute_grade

    say(_line(compute_grade(record, student, detail=False)))


def _line(found: "Grade") -> str:
    from grader.reports.wording import shown, state

    total = (
        state(found) if found.total is None else f"{shown(found.total, found.out_of)}/{shown(found.out_of)}"
    )
    return f"{found.student}: {'; '.join([total, *_particulars(found)])}"


def _particulars(found: "Grade") -> list[str]:
    from grader.reports.wording import duration, moment, shown

    late, said = found.lateness, []
    if late.extended and late.due:
        said.append(f"extended to {moment(late.due)}")
    if late.late_by:
        said.append(f"{duration(late.late_by)} late, which costs {shown(late.penalty * 100)}%")
    if late.due and found.handed_in and not late.submitted:
        said.append("time of hand-in unknown, so not late")
    if found.override:
        said.append(f"overridden by {found.override.by}: {found.override.comment}")
    return said
