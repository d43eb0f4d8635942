"""A question in assignment.yaml, with its written parts."""

from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from grader.course.settings import Id, Settings, check_marks, no_repeats


class RubricItem(Settings, frozen=True):
    """A written part of a question: something that a person marks."""

    id: Id
    title: str
    marks: Decimal
    model_answer: str = ""  # Markdown, for markers alone
    marker_notes: str = ""

    def __post_init__(self) -> None:
        check_marks(self.marks)


class Question(Settings, frozen=True):
    id: Id
    title: str = ""
    marks: Decimal = Decimal(0)  # shared among its tests; written marks come on top
    bonus: bool = False
    tests: tuple[str, ...] = ()  # patterns on the ids of its tests, such as "test_area.py::*"
    written: tuple[RubricItem, ...] = ()
    answers: tuple[str, ...] = ()  # the files that hold its written answer; any extension will do
    model_answer: str = ""  # Markdown, for markers alone
    marker_notes: str = ""

    def __post_init__(self) -> None:
        check_marks(self.marks)
        no_repeats("the rubric item", (item.id for item in self.written))

    @property
    def out_of(self) -> Fraction:
        """Its code and its written parts together."""
        return Fraction(self.marks + sum(item.marks for item in self.written))

    def for_students(self) -> "Question":
        """Without what is for markers alone."""
        written = tuple(RubricItem(item.id, item.title, item.marks) for item in self.written)
        return replace(self, written=written, model_answer="", marker_notes="")
