"""Release an assignment: make the handout, prove that it gives nothing away, and only then write it."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from grader.client.manifest import MANIFEST, SETTINGS, read_manifest
from grader.client.update import apply
from grader.client.zips import zipped
from grader.course.assignment import Assignment, Course
from grader.course.markers import NOT_SECRET
from grader.course.python_code import top_level_imports
from grader.course.settings import FOLDERS
from grader.course.skeleton import skeleton
from grader.errors import FairmarkError
from grader.files import Files
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, plan, runtime_for
from grader.judge.results import Outcome
from grader.judge.scoring import rounded, score
from grader.own_files import check_replaceable_zip
from grader.python.runtime import Runtime, importable
from grader.release.handout import course_files, handout, public_part
from grader.release.leaks import Scanner
from grader.release.vendor import LIBRARIES
from grader.reports.plain import reason
from grader.reports.saving import save
from grader.sandbox.errors import NoEngine
from grader.text import clip, first_few, listed

MAX_SHOWN = 20
_NEVER_PUSHED = frozenset((".git", ".venv", "__pycache__", ".pytest_cache", ".DS_Store"))


def _skeleton_faults(assignment: Assignment, runtime: Runtime) -> Iterator[str]:
    """No sandbox need be used here or below: the skeleton and the reference are the instructor's own code."""
    tests = plan(assignment)
    results = judge(Job(assignment, Work(skeleton(assignment)), 0, runtime))
    outcomes = {result.id: result.outcome for result in results}
    earning = [test for test in tests if test.share and outcomes[test.id] is Outcome.PASSED]
    for question in assignment.spec.questions:
        marks = rounded(score(question, tests, outcomes).marks, question.marks)
        if marks > assignment.spec.skeleton_earns.get(question.id, 0):
            passed = next(test.id for test in earning if test.question == question.id)
            yield (
                f"The skeleton already earns {marks} of {question.marks} in "
                f"{question.id}, as it passes {passed}. Is a pair of markers missing?"
            )
    for result in results:
        if result.outcome is Outcome.NOT_GRADED:
            yield f"{result.id} could not be graded: {clip(reason(result), 300)}"


def _reference_faults(assignment: Assignment, runtime: Runtime) -> Iterator[str]:
    for result in judge(Job(public_part(assignment), Work(assignment.solution), 0, runtime)):
        if result.outcome not in (Outcome.PASSED, Outcome.BLOCKED):
            yield f"The reference fails the pre-check at {result.id}: {clip(reason(result), 300)}"


def _unavailable(assignment: Assignment) -> Iterator[str]:
    """A public test may import what the instructor has installed, and a student would not get."""
    paths = map(PurePosixPath, (*assignment.provided, *assignment.public, *assignment.spec.files))
    known = {PurePosixPath(part).stem for path in paths for part in path.parts}
    known |= {*sys.stdlib_module_names, *importable((*LIBRARIES, *assignment.spec.packages)), "grader"}
    for path, data in assignment.public.items():
        if not path.endswith(".py"):
            continue
        for name in sorted(top_level_imports(ast.parse(data)) - known):
            fix = "its package under `packages:`"
            if f"{name}.py" in assignment.solution:
                fix = f"{name}.py under `provided:`"
            yield f"{path} imports {name}, which students would lack. List {fix}."


def grading_runtime(assignment: Assignment) -> Runtime:
    """Grading has this machine's Python, packages and compilers, unless the course names an image."""
    if assignment.image:
        with suppress(NoEngine):
            return runtime_for(assignment, "docker")
    return runtime_for(assignment, "local")


def prepare(course: Course, name: str) -> Files:
    """The handout's files, or a FairmarkError that lists why it must not go out."""
    assignment = course.assignment(name)
    runtime = grading_runtime(assignment)
    scanner = Scanner(course)
    leaks = list(scanner.scan(course_files(assignment)))  # first, as a leak may also break the tests
    if not leaks:
        files = handout(assignment, runtime)  # the rest of it is Fairmark's own code, and copies of those
        leaks = list(scanner.scan({SETTINGS: files[SETTINGS]}))
    problems = [leak.sentence for leak in leaks] or [
        *_skeleton_faults(assignment, runtime),
        *_reference_faults(assignment, runtime),
        *_unavailable(assignment),
    ]
    if problems:
        lines = [f"{name} was not released:", *first_few(problems, MAX_SHOWN)]
        if any(leak.quotes_a_solution for leak in leaks):
            lines.append(
                f"If students may see a line of a solution, end it with the comment `# {NOT_SECRET}`."
            )
        raise FairmarkError("\n  ".join(lines))
    return files


def _check_unused(out: Path) -> None:
    """Whatever else is in the folder, such as a solution being tried out, would go out with the handout."""
    if out.exists() and not out.is_dir():
        raise FairmarkError(f"{out} is a file. Name a folder, or a file that ends in .zip.")
    paths = (path.relative_to(out) for path in sorted(out.rglob("*")) if path.is_file())
    present = [path.as_posix() for path in paths if _NEVER_PUSHED.isdisjoint(path.parts)]
    if MANIFEST in present:
        earlier = read_manifest(out)
        present.remove(MANIFEST)
        present = [name for name in present if not earlier.is_untouched(name, (out / name).read_bytes())]
    if present:
        raise FairmarkError(
            f"{out} holds files that are not as released: {listed(present)}. "
            "Choose an empty folder. If it is a student's, add --update, which leaves their work alone."
        )


def check_place(course: Course, out: Path) -> None:
    for part in FOLDERS:
        if out.resolve().is_relative_to(course.root / part):
            raise FairmarkError(f"{out} is inside the course's {part}/. Choose another place.")


def write(course: Course, files: Files, out: Path, top: str = "") -> None:
    """To a zip, below the folder `top`, or to a folder. Only an untouched earlier release is replaced."""
    check_place(course, out)
    if out.suffix.lower() == ".zip":
        check_replaceable_zip(out, [top + MANIFEST], "release of this assignment")
        save(out, zipped(files, top))
        return
    _check_unused(out)
    if (out / MANIFEST).exists():
        apply(files, out)  # removes what is no longer released
    for path, data in files.items():
        save(out / path, data)
