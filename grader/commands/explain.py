"""`fairmark explain`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import AssignmentName, CourseDir, SandboxKind, StudentName, open_record
from grader.commands.progress import say
from grader.gradebook.compute_grades import compute_grade
from grader.reports.plain import describe
from grader.reports.wording import shown, total_or_state
from grader.workers.replay import replay
from grader.workers.workers import Workers

TEST_HELP = "A label such as q1.2, a question, or part of a name. By default, those that did not pass."


def explain(
    name: AssignmentName,
    student: StudentName,
    test: Annotated[str | None, typer.Argument(help=TEST_HELP)] = None,
    sandbox: SandboxKind = "docker",
    course_dir: CourseDir = Path(),
) -> None:
    """Replay a student's tests with the recorded seed. For staff: it shows hidden inputs."""
    record = open_record(course_dir, name)
    found = compute_grade(record, student)
    with Workers(sandbox, 1) as workers:
        replays = replay(record, found, workers, test)
    say(f"{found.student} ({found.name}), {name}. For staff only: this shows hidden tests' inputs.")
    say(f"From the tests: {shown(found.auto_marks, found.auto_out_of)}/{shown(found.auto_out_of)}.")
    say(f"Total: {total_or_state(found)}.\nSeed: {found.seed}\nFiles: {', '.join(found.paths)}")
    for note in (*found.refused, *found.notes):
        say(f"Note: {note}")
    for info, recorded, now in replays:
        say(f"\n{describe(info, now)}")
        kind = "hidden" if info.hidden else "public"
        say(f"    Test: {info.id} ({kind}), {now.cpu_seconds:.2f} of {info.cpu_seconds:g} CPU-seconds")
        if recorded.outcome is not now.outcome:
            say(f"    THIS DIFFERS from the gradebook, which has:\n{describe(info, recorded)}")
    differing = sum(recorded.outcome is not now.outcome for _, recorded, now in replays)
    verdict = f"{differing} of {len(replays)} differ from" if differing else "Every outcome agrees with"
    say(f"\n{verdict} the gradebook. A replay changes no mark.")
