"""Copies of the course's settings and assignments as they last could be read, in the gradebook's folder."""

from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar

import msgspec

from grader.course.assignment import Assignment, Course
from grader.course.course_spec import CourseSpec
from grader.errors import FairmarkError

Kept = TypeVar("Kept")
FOLDER = "last-good"


class KeptCourse(Course):
    """A course whose settings come from a copy, and not from its course.yaml."""

    def __init__(self, root: Path, spec: CourseSpec) -> None:
        self.root, self.spec = root.resolve(), spec


def _write(path: Path, value: object) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(msgspec.msgpack.encode(value))
    Path(file.name).replace(path)


def _read(path: Path, kind: type[Kept]) -> Kept | None:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError):  # there is none, or another version of Fairmark wrote it
        return None


def keep(course: Course, assignment: Assignment) -> None:
    _write(course.home / FOLDER / "course", course.spec)
    _write(course.home / FOLDER / f"{assignment.name}.assignment", (course.spec, assignment))


def open_course(root: Path) -> Course:
    """The course as its course.yaml has it or, while that is broken, as it last was."""
    try:
        return Course(root)
    except FairmarkError:
        home = KeptCourse(root, CourseSpec("")).home
        if not (root / "course.yaml").exists() or not (spec := _read(home / FOLDER / "course", CourseSpec)):
            raise
        return KeptCourse(root, spec)


def last_good_assignment(course: Course, name: str) -> tuple[Course, Assignment] | None:
    kept = _read(course.home / FOLDER / f"{name}.assignment", tuple[CourseSpec, Assignment])
    return (KeptCourse(course.root, kept[0]), kept[1]) if kept else None
