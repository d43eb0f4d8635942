"""From the way that a test ended to its result."""

import traceback
from pathlib import Path

import pytest

from grader.judge.connection import Stop
from grader.judge.handles import StudentError
from grader.judge.results import Outcome, TestResult
from grader.judge.student import Student, tidy
from grader.judge.watchdog import Runaway
from grader.python.guest.loader import describe

SHORTFALLS = (Outcome.FAILED, Outcome.ERROR, Outcome.TIMEOUT, Outcome.MEMORY, Outcome.CRASHED)
MAX_MESSAGE = 4000


def _place(error: BaseException, folder: Path) -> str:
    """The last line of the tests' own code that the exception passed through."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [f"{Path(name).name}, line {line}" for name, line in frames if name.startswith(str(folder))]
    return f" ({places[-1]})" if places else ""


def _explain(error: BaseException, folder: Path) -> tuple[Outcome, str]:
    if isinstance(error, Stop):
        return error.outcome, error.message
    if isinstance(error, StudentError):
        if error.kind == "AttributeError" and not error.traceback:
            return Outcome.FAILED, f"A name is missing: {error.text}."
        return Outcome.ERROR, f"{error.kind}: {error.text}".removesuffix(": ")
    if isinstance(error, Runaway):
        return (
            Outcome.NEEDS_REVIEW,
            f"The test itself ran away on this answer{_place(error, folder)}.",
        )
    if isinstance(error, AssertionError) and not _place(error, folder):
        return Outcome.NOT_GRADED, f"pytest failed outside the test: {describe(error)}"
    if isinstance(error, AssertionError | pytest.fail.Exception):
        return Outcome.FAILED, str(error) or f"A check failed{_place(error, folder)}."
    if isinstance(error, pytest.FixtureLookupError):
        return Outcome.NOT_GRADED, f"The test is at fault: there is no fixture {error.argname!r}."
    text = f"{_place(error, folder)}: {describe(error)}"
    if isinstance(error, NameError | ImportError | OSError) and not isinstance(error, UnboundLocalError):
        return Outcome.NOT_GRADED, f"The test is at fault{text}"
    return Outcome.FAILED, f"The test could not use the answer{text}"


def _doubt(student: Student, error: BaseException | None) -> str:
    """Why a shortfall may be our doing."""
    answer = student.answer
    if isinstance(error, AttributeError) and student.link.is_look_alike(error.obj):
        return f"The code's own class arrived as a plain {type(error.obj).__name__}, less its attributes."
    return " ".join(answer.layout.rivals.get(answer.wanted[name], "") for name in set(student.used)).strip()


def conclude(student: Student, error: BaseException | None, folder: Path) -> TestResult:
    link = student.link
    error = link.stopped or error
    link.close()  # so that describing the error runs none of the student's code
    outcome, message = _explain(error, folder) if error else (Outcome.PASSED, "")
    if outcome in SHORTFALLS and (doubt := _doubt(student, error)):
        outcome, message = Outcome.NEEDS_REVIEW, f"{doubt}\n{message}"
    return TestResult(
        id=student.test.id,
        outcome=outcome,
        message=tidy(message, MAX_MESSAGE),
        traceback=tidy(error.traceback, MAX_MESSAGE) if isinstance(error, StudentError) else "",
        calls=tuple(tidy(call, 1500) for call in link.calls()) if error else (),
        output=tidy(link.printed(), 1 << 20),
        figures=tuple(student.figures) if error else (),
        notes=student.notes,
        remarks=tuple(student.remarks),
        cpu_seconds=round(link.cpu_seconds, 3),
        memory_mb=link.memory_mb,
    )
