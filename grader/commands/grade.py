"""`fairmark grade`, `regrade` and `reports`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import (
    AssignmentName,
    By,
    CourseDir,
    Jobs,
    SandboxKind,
    Scheduler,
    Yes,
    open_record,
)
from grader.commands.progress import progress, say, warn
from grader.commands.roster import load_roster
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import has_outdated_results
from grader.gradebook.audit_log import Actor, last_change
from grader.gradebook.compute_grades import compute_grades, detailed, moves
from grader.gradebook.database import locked
from grader.gradebook.downloads import check_path, take_download, unassigned
from grader.judge.scoring import Status
from grader.reports.folder import check_folder, write_reports
from grader.reports.summary import Summary
from grader.reports.terminal import print_summary
from grader.reports.wording import plural, shown
from grader.text import first_few
from grader.workers.runs import Run
from grader.workers.workers import Workers

OUT = typer.Option("--out", metavar="DIR", help="The folder for the reports.")
MAX_MOVES = 20  # `grade` lists no more; `regrade` lists all


def grade(
    name: AssignmentName,
    path: Annotated[Path, typer.Argument(help="A folder or archive per student, or an LMS's download.")],
    out: Annotated[Path, OUT],
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="Load this roster first.")] = None,
    student: Annotated[str | None, typer.Option(metavar="ID", help="All of PATH is this student's.")] = None,
    yes: Yes = False,
    jobs: Jobs = None,
    sandbox: SandboxKind = "docker",
    scheduler: Scheduler = None,
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Grade a class, and write its reports. Run it again to resume."""
    if not path.exists():
        raise FairmarkError(f"There is no file or folder {path}.")
    if out.resolve().is_relative_to(path.resolve()):
        raise FairmarkError(f"Reports in {out} would be read as work next time. Put --out outside {path}.")
    record, actor = open_record(course_dir, name), Actor.local(by, f"graded {path.resolve().name}")
    check_path(record, path, student)
    check_folder(out)
    with Workers(sandbox, jobs, scheduler) as workers:
        run, since = Run.start(record, workers, actor), last_change(name)
        if roster:
            load_roster(roster, by, yes)
        taken = take_download(record, path, actor, student=student)
        say(f"Read {path} ({taken.format}): {plural(len(taken.students), 'student')}.")
        for note in taken.notes:
            say(note)
        # Without a sandbox, only what was asked for may run: not other work that is waiting.
        grade_all(run, run.pending(among=None if sandbox == "docker" else taken.attempts))
    _show_moves(record, since, MAX_MOVES)
    raise typer.Exit(report_run(run, out))


def regrade(
    name: AssignmentName,
    out: Annotated[Path | None, OUT] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the log.")] = "regrade",
    jobs: Jobs = None,
    sandbox: SandboxKind = "docker",
    scheduler: Scheduler = None,
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Rerun what a change can affect, and show whose marks moved."""
    record = open_record(course_dir, name)
    if out:
        check_folder(out)
    if not record.fault and (losses := record.losses()):
        say(f"{losses} This regrade goes on without.")
    with Workers(sandbox, jobs, scheduler) as workers:
        run, since = Run.start(record, workers, Actor.local(by, reason), regrade=True), last_change(name)
        if not run.attempts().exists():
            raise FairmarkError(
                f"The gradebook has no work for {name} that this can run. See `fairmark grade`."
            )
        grade_all(run, run.pending())
    if not _show_moves(record, since):
        say("No marks moved.")
    raise typer.Exit(report_run(run, out))


def reports(name: AssignmentName, out: Annotated[Path, OUT], course_dir: CourseDir = Path()) -> None:
    """Bring the reports up to date with marks and extensions. It runs no code."""
    raise typer.Exit(report(open_record(course_dir, name), out))


def grade_all(run: Run, attempts: list[int]) -> None:
    with progress(f"Grading {run.record.name}", len(attempts)) as advance:
        ran = run.grade(attempts, advance)
    if ran:
        say(f"Tests run: {ran:,}.")
    elif not run.fault:
        reused = run.attempts().filter(pending=False).exists() and not run.pending(among=attempts)
        say("Valid results are reused, and no test was run." if reused else "No test gave a verdict.")


def report_run(run: Run, out: Path | None) -> int:
    """Report, and return the exit code. A fault comes last, where it is seen."""
    code = report(run.record, out)
    if run.fault:
        warn(f"Nothing can be graded until this is put right:\n{run.fault}")
        return 1
    return code


def report(record: AssignmentRecord, out: Path | None) -> int:
    """Write the reports if there is a folder for them, print the summary, and return the exit code."""
    detail, left = partial(detailed, record), unassigned(record)
    if out:
        with locked(record.course.home / "reports.lock"):  # the later of two runs must have the last word
            found = compute_grades(record, detail=False)
            summary = write_reports(out, record.assignment, found, detail=detail, unassigned=left)
    else:
        summary = Summary(record.assignment, left)
        for grade in compute_grades(record, detail=False):
            summary.add(grade if grade.status is Status.GRADED else detail(grade))
    print_summary(summary, out)
    if has_outdated_results(record):
        say(f"The tests were edited after some work was graded. Run `fairmark regrade {record.name}`.")
    return 1 if summary.count(Status.NOT_GRADED) else 0


def _show_moves(record: AssignmentRecord, since: int, most: int | None = None) -> bool:
    if moved := moves(record, since):
        say(f"Marks moved for {plural(len(moved), 'student')}:")
    lines = []
    for now, changes in moved:
        parts = ", ".join(f"{change.what} {change.movement}" for change in changes)
        total = f"{shown(now.total, now.out_of) or now.state}{', overridden' if now.override else ''}"
        kept = [part.question.id for part in now.questions if part.entered and part.entered.marks is not None]
        entered = f"; a person's mark stands for {', '.join(kept)}" if kept else ""
        lines.append(f"  {now.student}: {parts} (total: {total}{entered})")
    for line in first_few(lines, most or len(lines), f"  and {{}} more: see `fairmark log {record.name}`."):
        say(line)
    return bool(moved)
