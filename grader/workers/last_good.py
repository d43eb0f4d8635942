"""A course whose course.yaml may be broken just now. This needs no database, as it says where that is."""

from pathlib import Path

from grader.course.assignment import Course
from grader.course.course_spec import CourseSpec


class KeptCourse(Course):
    """A course whose settings come from a copy, and not from its course.yaml."""

    def __init__(self, root: Path, spec: CourseSpec) -> None:
        self.root, self.spec = root.resolve(), spec


def home_of(root: Path) -> Path:
    """Where a course's gradebook lives, whatever its course.yaml holds."""
    if (root / "course.yaml").is_file():
        return KeptCourse(root, CourseSpec("")).home
    return Course(root).home  # it raises the usual error
