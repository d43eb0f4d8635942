"""What judging produces. The gradebook stores these as JSON, so a change here changes the stored format."""

from enum import StrEnum
from fractions import Fraction

from msgspec import Struct

from grader.text import clip, printable


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"  # a wrong answer, or a missing file or name
    ERROR = "error"  # the student's code raised an exception
    TIMEOUT = "timeout"
    MEMORY = "memory"
    CRASHED = "crashed"  # the student's process ended, or sent nonsense
    BLOCKED = "blocked"  # not run, because a test that it needs did not pass
    NEEDS_REVIEW = "needs_review"  # the tests cannot tell; a person must
    NOT_GRADED = "not_graded"  # our fault: never a zero, and never reused


SHORTFALLS = (Outcome.FAILED, Outcome.ERROR, Outcome.TIMEOUT, Outcome.MEMORY, Outcome.CRASHED)


class TestInfo(Struct, frozen=True, omit_defaults=True):
    """What is known of a test before it runs."""

    __test__ = False

    id: str  # a hidden test's is for staff only, as it holds the parametrize id
    question: str
    title: str
    ordinal: int  # from 1, within its question
    hidden: bool
    digest: str  # covers all of the course that can change its outcome
    weight: str = "1"  # a fraction's text
    hint: str = ""
    option: str = ""  # a question with options is worth its best one
    needs: tuple[str, ...] = ()  # ids of earlier tests
    cpu_seconds: float = 2.0
    in_sandbox: bool = False
    # The rest is what the reference's run showed.
    liberties: tuple[str, ...] = ()  # what it did that could be a cheat, such as "eq" for `object == 3`
    requests: int = 0  # about how many it took
    shares_process: bool = False  # with earlier tests, through an object that they all use
    stateful: tuple[str, ...] = ()  # provided modules in which it keeps a record that tests may read
    imports_values: bool = False  # collecting its file takes more of the code than the names of functions
    case: tuple[int, int] = (0, 0)  # for such a file, its place among its function's cases, and their number

    @property
    def file(self) -> str:
        return self.id.partition("::")[0]

    @property
    def share(self) -> Fraction:
        return Fraction(self.weight)


class Note(Struct, frozen=True, omit_defaults=True):
    """Something that we did to get the work to load."""

    text: str  # our own words, naming file and line
    detail: str = ""  # the student's exception text: as secret as the test that the note belongs to


class Figure(Struct, frozen=True, omit_defaults=True):
    """A grid for a report to draw."""

    caption: str
    rows: tuple[tuple[str, ...], ...]
    marked: tuple[tuple[int, int], ...] = ()  # (row, column)


def safe_text(text: str, limit: int) -> str:
    return printable(clip(text, limit))


class TestResult(Struct, frozen=True, omit_defaults=True):
    """Every text has been through `safe_text`. For a hidden test, all of it is staff-only."""

    __test__ = False

    id: str
    outcome: Outcome
    message: str = ""  # why it did not pass, with expected and actual
    traceback: str = ""  # the student's own frames
    calls: tuple[str, ...] = ()  # the last calls into the student's code, with inputs and results
    output: str = ""
    figures: tuple[Figure, ...] = ()
    notes: tuple[Note, ...] = ()
    remarks: tuple[str, ...] = ()  # from the test to the marker
    cpu_seconds: float = 0.0
    memory_mb: int = 0
    missing_file: str = ""  # the wanted file whose absence failed the test
    hint_applies: bool = True  # not if the code never got as far as what the hint is about


Results = dict[str, TestResult]  # by the test's id
