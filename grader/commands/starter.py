"""`fairmark init`. The examples are a course: grader/examples/."""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.progress import say
from grader.course.assignment import Course
from grader.errors import FairmarkError, suggest
from grader.files import Files, read_folder
from grader.release.skeletons import drift, refresh
from grader.reports.saving import save

FOLDER = Path(__file__).parents[1] / "examples"
# Each kind of example, and its assignment's name.
EXAMPLES = {
    "function": "median",
    "notebook": "rainfall",
    "script": "receipt",
    "java": "largest",
    "c": "words",
    "student-tests": "leap-years",
}
EXAMPLE_HELP = "function, notebook, script, java, c or student-tests. If DIR is a course, it is added."


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where the course goes.")] = Path(),
    example: Annotated[str | None, typer.Option(metavar="NAME", help=EXAMPLE_HELP)] = None,
) -> None:
    """Make a new course, with one small assignment that works."""
    name = create(folder, example)
    say(f"The course in {folder} has the assignment {name}. In that folder, try:")
    say(f"  fairmark demo {name}\n  fairmark validate {name}\n  fairmark release {name} --out build/{name}")


def _files(name: str) -> Files:
    return {path: data for path, data in read_folder(FOLDER).items() if path.split("/")[1:2] == [name]}


def create(folder: Path, example: str | None = None) -> str:
    """Returns the assignment's name. A named example may join a course. Nothing is overwritten."""
    kind = (example or "function").lower()
    if kind not in EXAMPLES:
        raise FairmarkError(f"There is no example {example!r}. {suggest(kind, EXAMPLES)}")
    name = EXAMPLES[kind]
    files = _files(name)
    if example and (folder / "course.yaml").exists():
        Course(folder)  # so that nothing is written if it cannot be read
    else:
        files["course.yaml"] = (FOLDER / "course.yaml").read_bytes()
    for path in (*files, f"skeletons/{name}"):
        if (folder / path).exists():
            raise FairmarkError(
                f"{folder / path} is already there, so nothing was written. Choose a new folder."
            )
    if not (folder / ".gitignore").exists():
        files[".gitignore"] = b".fairmark/\n.venv/\n__pycache__/\nbuild/\n"
    for path, data in files.items():
        save(folder / path, data)
    course = Course(folder)
    refresh(course, drift(course, name))
    return name
