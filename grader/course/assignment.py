"""A course, and an assignment as one self-contained value that can travel to a worker."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from grader.course.course_spec import CourseSpec
from grader.course.dockerfile import read_dockerfile
from grader.course.spec import AssignmentSpec
from grader.course.test_files import doctest_files, is_test
from grader.errors import FairmarkError, suggest
from grader.files import Files, digest, digest_files, read_folder

PROBES = "probes.py"
STAFF_PROBES = "staff_probes/"  # in tests_hidden/NAME/


@dataclass(frozen=True)
class Assignment:
    name: str
    spec: AssignmentSpec
    provided: Files  # provided code, probes.py and data/...: public, and put in every sandbox
    public: Files  # public tests
    hidden: Files = field(default_factory=dict)  # hidden tests and their oracles
    solution: Files = field(default_factory=dict)  # the reference, as if it had been handed in
    handout: bytes = b""
    image: str | None = None  # the base image
    dockerfile: Files = field(default_factory=dict)  # with its folder, if `image` names one
    planned: bytes = b""  # the tests' plan as JSON, if it is known: see `judge.plans`

    @cached_property
    def digest(self) -> str:
        parts = [self.provided, self.public, self.hidden, self.solution]
        if self.dockerfile:
            parts.append(self.dockerfile)
        return digest(self.name, self.spec, self.image, *map(digest_files, parts))

    @cached_property
    def sandbox_files(self) -> Files:
        """What the course puts beside a student's work: the provided files, and the staff's probes.

        The staff's probes are never released. But students' code can read them, so they must hold no secret.
        """
        staff_probes = {
            path.removeprefix(STAFF_PROBES): data
            for path, data in self.hidden.items()
            if path.startswith(STAFF_PROBES) and path.endswith(".py")
        }
        return staff_probes | self.provided


class Course:
    def __init__(self, root: Path) -> None:
        from grader.course.reading import read_settings

        self.root = root.resolve()
        if not (self.root / "course.yaml").is_file():
            raise FairmarkError(
                f"{self.root} has no course.yaml. Pass --course DIR, or make one with `fairmark init DIR`."
            )
        self.spec = read_settings(self.root / "course.yaml", CourseSpec)

    @property
    def home(self) -> Path:
        """Where the gradebook lives."""
        return Path(os.environ.get("FAIRMARK_HOME") or self.root / ".fairmark").resolve()

    @property
    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("reference/*/assignment.yaml"))

    def assignment(self, name: str) -> Assignment:
        from grader.course.reading import read_settings

        if name not in self.names:
            raise FairmarkError(f"There is no reference/{name}/assignment.yaml. {suggest(name, self.names)}")
        settings = self.root / "reference" / name / "assignment.yaml"
        spec = read_settings(settings, AssignmentSpec)
        rest = read_folder(settings.parent)
        del rest[settings.name]
        for key, listed in (("files", spec.files), ("provided", spec.provided)):
            for path in listed:
                if path not in rest:
                    raise FairmarkError(f"{settings}: {key}: {path} is not beside it. {suggest(path, rest)}")
        handout = rest.pop("handout.md", b"")
        provided = {path: rest.pop(path) for path in (*spec.provided, PROBES) if path in rest}
        provided |= {f"data/{path}": data for path, data in read_folder(self.root / "data" / name).items()}
        public = {}
        for path, data in list(rest.items()):
            if path not in spec.files and (is_test(path, data) or PurePosixPath(path).name == "conftest.py"):
                public[path] = rest.pop(path)
        hidden = {
            path: data
            for path, data in read_folder(self.root / "tests_hidden" / name).items()
            if PurePosixPath(path).parts[0] not in ("samples", "samples.yaml", "mutants.yaml")
        }
        has_tests = any(is_test(path, data) for path, data in (public | hidden).items())
        public_examples, hidden_examples = doctest_files(spec, rest, has_tests)
        public, hidden = public | public_examples, hidden | hidden_examples
        image = spec.image or self.spec.image
        dockerfile = read_dockerfile(self.root, image)
        return Assignment(name, spec, provided, public, hidden, rest, handout, image, dockerfile)
