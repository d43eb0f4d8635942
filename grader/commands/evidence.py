"""`fairmark evidence`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.grade import OUT, report
from grader.commands.options import AssignmentName, CourseDir, Jobs, SandboxKind, Scheduler, open_record
from grader.commands.progress import progress, say, warn
from grader.gradebook.audit_log import Actor
from grader.gradebook.compute_grades import compute_grades, compute_grades_of
from grader.gradebook.evidence import read_evidence
from grader.gradebook.grades import Evidence
from grader.judge.results import Outcome
from grader.reports.folder import check_folder
from grader.workers.experiments import measure, unmeasured
from grader.workers.runs import Run
from grader.workers.workers import Workers


def evidence(
    name: AssignmentName,
    students: Annotated[list[str] | None, typer.Argument(help="By default, the whole class.")] = None,
    question: Annotated[str | None, typer.Option(metavar="ID", help="Only this one's experiment.")] = None,
    out: Annotated[Path | None, OUT] = None,
    jobs: Jobs = None,
    sandbox: SandboxKind = "docker",
    scheduler: Scheduler = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Measure what written answers claim. This runs the assignment's experiments."""
    record = open_record(course_dir, name)
    if out:
        check_folder(out)
    named = {record.student(who) for who in students or ()}
    if named:
        found = list(compute_grades_of(record, named, detail=False))
    else:
        found = list(compute_grades(record, detail=False))
    with Workers(sandbox, jobs, scheduler) as workers:
        run = Run.start(record, workers, Actor.local(None, "evidence"))
        todo = unmeasured(run, found, question)
        with progress("Measuring", len(todo)) as advance:
            faults = measure(run, todo, advance)
    for grade in found:
        for part, measured in read_evidence(record, grade.attempt).items():
            if question in (None, part):
                say(f"{grade.student} {part}: {_counts(measured)}")
    if not any(grade.handed_in for grade in found):
        say(f"There is no work to measure yet. Run `fairmark grade {name}` first.")
    if out:
        report(record, out)
    if faults:
        warn(f"{faults:,} could not be finished, through no fault of the work. Run this again.")
        raise typer.Exit(1)


def _counts(measured: Evidence) -> str:
    """Such as `solved 3 of 6, 2 timeout, 1 not tried`."""
    said = [f"solved {measured.count(Outcome.PASSED)} of {len(measured.cases)}"]
    for outcome in Outcome:
        if outcome not in (Outcome.PASSED, Outcome.BLOCKED) and measured.count(outcome):
            said.append(f"{measured.count(outcome)} {outcome.replace('_', ' ')}")
    if untried := measured.count(Outcome.BLOCKED):
        said.append(f"{untried} not tried")
    return ", ".join(said)
