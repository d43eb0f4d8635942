"""A question in assignment.yaml, with its written parts."""

from decimal import Decimal

from grader.course.settings import Id, Settings, check_marks, no_repeats


class RubricItem(Settings, frozen=True):
    """Something that a person marks."""

    id: Id
    title: str
    marks: Decimal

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

    def __post_init__(self) -> None:
        check_marks(self.marks)
        no_repeats("the rubric item", (item.id for item in self.written))
