"""`fairmark demo`"""

import shutil
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from grader.commands.grade import grade_all, report_run
from grader.commands.options import CourseDir, Jobs
from grader.commands.progress import say
from grader.commands.validate import sandbox_for_own_code
from grader.course.assignment import Assignment, Course
from grader.course.skeleton import regions
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import record_attempts
from grader.gradebook.audit_log import Actor
from grader.gradebook.database import locked, make_home
from grader.intake.submission import Submission, Work
from grader.validate.samples import Sample, load_samples, reference_sample, skeleton_sample
from grader.workers.runs import Run
from grader.workers.workers import Workers


def demo(
    name: Annotated[str | None, typer.Argument(metavar="[ASSIGNMENT]", help="Only this one.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every sample, even if some say `demo: true`.")
    ] = False,
    jobs: Jobs = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Grade the samples as an invented class. The real gradebook is not touched."""
    course = Course(course_dir)
    if not (names := [course.assignment(name).name] if name else course.names):
        raise FairmarkError(f"{course.root} has no reference/NAME/assignment.yaml to grade.")
    classes = _chosen_samples(course, names, everything)
    home, actor, code = course.home / "demo", Actor.local(None, "the demo"), 0
    make_home(course.home)
    with locked(course.home / "demo.lock"), Workers(sandbox_for_own_code("docker"), jobs) as workers:
        shutil.rmtree(home, ignore_errors=True)
        for name, samples in classes.items():
            record = AssignmentRecord.open(course, name, home)
            students = [*_reference_and_skeleton(record.assignment), *samples]
            _introduce(name, students)
            submissions = [
                Submission(each.name, f"{each.name} (invented)", partial(_work, record.assignment, each))
                for each in students
            ]
            run = Run.start(record, workers, actor)
            grade_all(run, record_attempts(record, submissions, actor))
            code |= report_run(run, home / "reports" / name)
    say("\nThe reports are ready. Open in a browser:")
    for name in classes:
        say(f"  {home / 'reports' / name / 'index.html'}")
    say(f"To try other commands on the invented class, set FAIRMARK_HOME={home}")
    if not everything and any(sample.demo for samples in classes.values() for sample in samples):
        say("Those were a few of the samples. To grade them all, run `fairmark demo --all`.")
    raise typer.Exit(code)


def _chosen_samples(course: Course, names: list[str], everything: bool) -> dict[str, list[Sample]]:
    """By assignment: those that say `demo: true` or, if none does, all of them."""
    every = {name: load_samples(course, course.assignment(name)) for name in names}
    few = {name: [sample for sample in samples if sample.demo] for name, samples in every.items()}
    if everything or not any(few.values()):
        return every
    return {name: samples for name, samples in few.items() if samples}


def _reference_and_skeleton(assignment: Assignment) -> list[Sample]:
    if not regions(assignment):
        return [reference_sample(assignment)]
    return [reference_sample(assignment), skeleton_sample(assignment)]


def _work(assignment: Assignment, student: Sample) -> Work:
    """With a line of text for each written answer that it lacks, so that there is something to mark."""
    paths = (path for question in assignment.spec.questions for path in question.answers)
    answers = {path: f"An invented answer, for {path}.\n".encode() for path in paths if path.endswith(".txt")}
    return student.work if student.name == "skeleton" else Work(answers | student.work.files)


def _introduce(name: str, students: list[Sample]) -> None:
    say(f"\n{name}: an invented class of {len(students)}.")
    width = max(len(student.name) for student in students)
    for student in sorted(students, key=lambda student: student.name):
        say(f"  {student.name:{width}}  {' '.join(student.about.split())}".rstrip())
    say("")
