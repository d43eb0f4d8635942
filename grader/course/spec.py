"""What assignment.yaml may say."""

from decimal import Decimal
from fractions import Fraction
from pathlib import PurePosixPath
from typing import Annotated

from msgspec import Meta, field

from grader.course.policy import Policy
from grader.course.question import Question
from grader.course.settings import Id, Settings, no_repeats
from grader.errors import suggest


class Limits(Settings, frozen=True):
    cpu_seconds: Annotated[float, Meta(gt=0, le=3600)] = 2.0  # for each test
    load_seconds: Annotated[float, Meta(gt=0, le=3600)] = 30.0  # for the top level of the code
    memory_mb: Annotated[int, Meta(ge=32, le=65536)] = 512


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
    in_sandbox: tuple[str, ...] = ()  # patterns on the ids of tests that run beside the code
    build: tuple[str, ...] = ()  # a command that runs once for each submission, in its sandbox
    skeleton_earns: dict[str, Decimal] = field(default_factory=dict)  # by question, if not 0
    image: str | None = None  # in place of the course's
    tools: tuple[str, ...] = ()  # programs that tests run, beyond those that `build` and `files` imply
    limits: Limits = field(default_factory=Limits)
    per_student_seeds: bool = False
    policy: Policy = field(default_factory=Policy)
    experiments: tuple[Experiment, ...] = ()

    def __post_init__(self) -> None:
        ids = [question.id for question in self.questions]
        no_repeats("the question id", ids)
        no_repeats("the file", self.files + self.provided)
        for name in self.files:
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts or "\\" in name or str(path) != name:
                raise ValueError(f"files: {name!r} must be a path within the assignment, such as geo/area.py")
        for question in self.skeleton_earns.keys() - set(ids):
            raise ValueError(f"skeleton_earns: there is no question {question!r}. {suggest(question, ids)}")
        for experiment in self.experiments:
            if experiment.question not in ids:
                fix = suggest(experiment.question, ids)
                raise ValueError(f"experiments: there is no question {experiment.question!r}. {fix}")

    @property
    def out_of(self) -> Fraction:
        """Bonus questions apart."""
        return sum((question.out_of for question in self.questions if not question.bonus), Fraction())
