"""What course.yaml and assignment.yaml may say."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta, field

from grader.course.policy import Policy
from grader.course.settings import Settings
from grader.errors import suggest

Id = Annotated[str, Meta(pattern=r"^[\w-]+$", description="letters, digits, - and _")]


def _no_repeats(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(name.lower() for name in names).items():
        if count > 1:
            raise ValueError(f"{what} {name!r} appears {count} times. Keep one, or rename the others")


def _check_marks(marks: Decimal) -> None:
    if not marks.is_finite() or marks < 0:
        raise ValueError(f"marks must be 0 or more, not {marks}")


class CourseSpec(Settings, frozen=True):
    title: str
    timezone: str | None = None
    image: str | None = None  # a base image with Python 3.11+; by default one is made from this interpreter

    def __post_init__(self) -> None:
        try:
            if self.timezone is not None:
                ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            fix = suggest(str(self.timezone), available_timezones())
            raise ValueError(f"timezone {self.timezone!r} is not a zone's name. {fix}") from None


class Limits(Settings, frozen=True):
    """For each test."""

    cpu_seconds: Annotated[float, Meta(gt=0, le=3600)] = 2.0
    memory_mb: Annotated[int, Meta(ge=32, le=65536)] = 512


class RubricItem(Settings, frozen=True):
    """Something that a person marks."""

    id: Id
    title: str
    marks: Decimal

    def __post_init__(self) -> None:
        _check_marks(self.marks)


class Question(Settings, frozen=True):
    id: Id
    title: str = ""
    marks: Decimal = Decimal(0)  # shared among its tests; written marks come on top
    bonus: bool = False
    written: tuple[RubricItem, ...] = ()
    answers: tuple[str, ...] = ()  # the files that hold its written answer; any extension will do

    def __post_init__(self) -> None:
        _check_marks(self.marks)
        _no_repeats("the rubric item", (item.id for item in self.written))


class Experiment(Settings, frozen=True):
    """Evidence for a written answer: the question's cases in the hidden experiment.py, easiest first."""

    question: Id
    title: str
    cpu_seconds: Annotated[float, Meta(gt=0, le=3600)] = 10.0
    give_up_after: Annotated[int, Meta(ge=1)] = 3  # time-outs


class AssignmentSpec(Settings, frozen=True):
    title: str
    files: Annotated[tuple[str, ...], Meta(min_length=1)]  # the code that students hand in
    questions: Annotated[tuple[Question, ...], Meta(min_length=1)]
    provided: tuple[str, ...] = ()  # released as they are, and always taken from the course
    packages: tuple[str, ...] = ()  # PyPI names that students may import
    preload: tuple[str, ...] = ()  # slow modules, imported once per submission and off the student's clock
    stubs: tuple[str, ...] = ()  # modules that import and do nothing while grading
    limits: Limits = field(default_factory=Limits)
    per_student_seeds: bool = False
    policy: Policy = field(default_factory=Policy)
    experiments: tuple[Experiment, ...] = ()

    def __post_init__(self) -> None:
        ids = [question.id for question in self.questions]
        _no_repeats("the question id", ids)
        _no_repeats("the file", self.files + self.provided)
        for name in self.files:
            path = PurePosixPath(name)
            if path.suffix not in (".py", ".ipynb") or path.name != name:
                raise ValueError(f"files: {name!r} must be a .py or .ipynb file, with no folder in its name")
        for experiment in self.experiments:
            if experiment.question not in ids:
                fix = suggest(experiment.question, ids)
                raise ValueError(f"experiments: there is no question {experiment.question!r}. {fix}")
