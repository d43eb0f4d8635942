"""`fairmark validate`"""

from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from grader.commands.options import CourseDir, Jobs, SandboxKind
from grader.commands.progress import progress, say
from grader.course.assignment import Assignment, Course
from grader.errors import FairmarkError, suggest
from grader.judge.grading import plan, runtime_for
from grader.judge.plans import full_plan
from grader.sandbox import engine
from grader.sandbox.errors import NoEngine
from grader.validate import mutants as mutation
from grader.validate.mutants import MutantScore
from grader.validate.samples import load_samples
from grader.validate.trials import run_trials
from grader.workers.pool import LocalPool


def validate(
    name: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="By default, all of them.")
    ] = None,
    mutants: Annotated[
        bool, typer.Option("--mutants", help="Also try faulty edits of the reference.")
    ] = False,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How many seeds to try.")] = 3,
    sample: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these samples.")] = None,
    jobs: Jobs = None,
    sandbox: SandboxKind = "docker",
    course_dir: CourseDir = Path(),
) -> None:
    """Find out whether the tests deserve trust."""
    course, problems = Course(course_dir), 0
    if not course.names:
        raise FairmarkError(f"{course.root} has no assignment: there is no reference/NAME/assignment.yaml.")
    sandbox = sandbox_for_own_code(sandbox)
    for assignment in [course.assignment(each) for each in ([name] if name else course.names)]:
        samples, tests = {s.name: s for s in load_samples(course, assignment)}, plan(assignment)
        for unknown in set(sample or ()) - samples.keys():
            raise FairmarkError(f"{assignment.name} has no sample {unknown!r}. {suggest(unknown, samples)}")
        runtime = runtime_for(assignment, sandbox)
        say(f"{assignment.name}: {len(tests)} tests, under {seeds} {'seeds' if seeds > 1 else 'seed'}")
        _show_exceptions(assignment)
        with LocalPool(jobs) as pool:
            trials = run_trials(
                assignment, [samples[each] for each in sample or samples], seeds, runtime, pool
            )
            for trial in trials:
                who = trial.sample.name
                say(f"  FAIL  {who}" if trial.problems else f"  ok    {who}: {trial.figure}")
                for text in (*trial.problems, *trial.remarks):
                    say(indent(text, " " * 8))
                if trial.problems:
                    problems += 1
            if mutants and not trials[0].problems:
                found = list(mutation.mutants(assignment))
                with progress("Mutants", len(found)) as advance:
                    score = mutation.run_mutants(course, assignment, found, runtime, pool, advance)
                problems += _show_mutants(score, mutation.TARGET)
    say(f"Not to be trusted yet: {problems} failed." if problems else "All is as it should be.")
    raise typer.Exit(1 if problems else 0)


def sandbox_for_own_code(wanted: SandboxKind) -> SandboxKind:
    """The course's own code may run with no sandbox, if there is no engine."""
    try:
        if wanted == "docker":
            engine.check()
    except NoEngine as error:
        cause = str(error).partition(". ")[0]
        say(f"{cause}, so this runs locally, with no sandbox: all of its code is the course's own.")
        return "local"
    return wanted


def _show_exceptions(assignment: Assignment) -> None:
    """The tests that are not graded as the rest are."""
    tests, skipped = full_plan(assignment)
    if skipped:
        say("  The reference skips these, so they carry no marks:")
        say("\n".join(f"        {test}: {reason}" for test, reason in skipped.items()))
    if inside := [test.id for test in tests if test.in_sandbox]:
        say("  These run in the sandbox, where the code can read them and forge their results:")
        say("\n".join(f"        {test}" for test in inside))


def _show_mutants(score: MutantScore, target: float) -> bool:
    """Returns whether too few were caught."""
    counts = f"{score.caught} of {score.caught + len(score.survivors)} caught ({score.rate:.1%})"
    verdict = "FAIL" if score.rate < target else "ok  "
    say(f"  {verdict}  mutants: {counts}, and {score.excused} more are listed in mutants.yaml")
    for mutant in score.survivors:
        say(indent(f"Survived: {mutant.diff()}", " " * 8))
    for excuse in score.stale:
        say(indent(f"No longer needed in mutants.yaml: {excuse.file}: {excuse.new}", " " * 8))
    return score.rate < target
