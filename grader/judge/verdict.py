"""From the way that a test ended to its result. The message names the real cause first."""

import errno
import re
import traceback
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import pytest

from grader.judge.results import SHORTFALLS, Outcome, TestResult, safe_text
from grader.judge.stops import Refusal, Stop
from grader.judge.student import Student
from grader.judge.suite import Suite
from grader.python.guest.notes import describe
from grader.python.guest.plugin_base import explain_doctest

MAX_MESSAGE = 4000
# A test meets these when the code has not made the file that it should. Other OSErrors are the machine's.
_ABOUT_A_FILE = (errno.ENOENT, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.ENOTEMPTY, errno.ENAMETOOLONG)


class Cause(NamedTuple):
    outcome: Outcome
    message: str
    hint_applies: bool = True


def place_of(error: BaseException, suite: Suite) -> str:
    """The last line of the tests' own code that the exception passed through."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [f"{Path(name).name}, line {line}" for name, line in frames if suite.is_test_code(name)]
    return f" ({places[-1]})" if places else ""


def _last_module(error: BaseException) -> str:
    names = [str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_tb(error.__traceback__)]
    return names[-1] if names else ""


def _missing_name(student: Student, error: BaseException) -> Cause | None:
    talk = student.talk
    if not talk.lacking or not isinstance(error, AttributeError | ImportError | NameError):
        return None
    module, name = talk.lacking
    # A test file may catch the ImportError, and raise one in its own words.
    if f"'{name}'" not in f"{error} {error.__context__}":
        return None
    own = {each.lower(): each for each in talk.near_names if type(each) is str and len(each) < 80}
    others = [each for each in own if own[each] not in student.connection.suite.words and each[:2] != "__"]
    if close := get_close_matches(name.lower(), others[:1000], n=1, cutoff=0.75):
        text = f"You defined `{own[close[0]]}`; the tests call `{name}`."
        return Cause(Outcome.FAILED, text, hint_applies=False)
    file = student.work.wanted.get(module, module)
    return Cause(Outcome.FAILED, f"`{name}` is not defined at the top level of {file}.", hint_applies=False)


def _raised_by_the_code(student: Student, error: BaseException, frames: str) -> Cause:
    if isinstance(error, SystemExit):
        return Cause(Outcome.CRASHED, "The code exited instead of returning.", hint_applies=False)
    if isinstance(error, NotImplementedError):
        text = f"This part is not written yet: it raises {describe(error)}."
        return Cause(Outcome.ERROR, text, hint_applies=False)
    if isinstance(error, EOFError) and "input(" in frames:
        text = "The code calls input(), but the test types nothing. Use the arguments that it is given."
        return Cause(Outcome.ERROR, f"{text}\n{describe(error)}", hint_applies=False)
    if isinstance(error, AttributeError) and not frames:
        return Cause(Outcome.FAILED, f"A name is missing: {error}.", hint_applies=False)
    if isinstance(error, TypeError) and not frames and "argument" in str(error):
        text = "The function does not take the arguments that the tests give it."
        return Cause(Outcome.ERROR, f"{text}\n{describe(error)}", hint_applies=False)
    return Cause(Outcome.ERROR, describe(error), hint_applies=not isinstance(error, NameError | ImportError))


def _no_result(student: Student, message: str) -> Cause | None:
    """The commonest slip of all: the last call returned nothing, and the test wanted something."""
    talk, calls = student.talk, student.connection.log.calls
    returned_none = calls and talk.last_result_id == id(None)
    if not returned_none or not re.search(r"\bNone(Type)?\b", message):
        return None
    if re.search(r"(is|==|expected) None\b|None was|Expected None", message.partition("\n")[0]):
        return None
    if talk.last_call_printed:
        text = f"`{calls[-1][0]}` printed its answer and returned None. Use `return`, and not `print`."
    else:
        text = f"`{calls[-1][0]}` returned None. Is a `return` missing?"
    return Cause(Outcome.FAILED, f"{text}\n{message}", hint_applies=not talk.last_call_printed)


def _failed_check(student: Student, error: BaseException) -> Cause:
    text = (
        explain_doctest(error) or str(error) or f"A check failed{place_of(error, student.connection.suite)}."
    )
    # Not if the author has a message of their own, nor if it may be another part of `a and b` that failed.
    is_compound = text.startswith("assert (") and " and " in text.partition("\n")[0]
    if student.talk.mismatch and text.startswith("assert ") and not is_compound:
        text = student.talk.mismatch
    return _no_result(student, text) or Cause(Outcome.FAILED, text)


def _explain(student: Student, error: BaseException | None) -> Cause:
    if error is None:
        return Cause(Outcome.PASSED, "")
    if isinstance(error, Stop):
        return Cause(error.outcome, error.message, hint_applies=not error.missing_file)
    if cause := _missing_name(student, error):
        return cause
    if id(error) in student.talk.tracebacks:
        return _raised_by_the_code(student, error, student.talk.tracebacks[id(error)][1])
    place = place_of(error, student.connection.suite)
    if isinstance(error, AssertionError) and _last_module(error) in ("_pytest.fixtures", "_pytest.runner"):
        return Cause(Outcome.NOT_GRADED, f"pytest failed outside the test: {describe(error)}")
    if isinstance(error, AssertionError | pytest.fail.Exception) or explain_doctest(error):
        return _failed_check(student, error)
    if isinstance(error, MemoryError):
        return Cause(Outcome.NEEDS_REVIEW, f"The test itself ran out of memory on this answer{place}.")
    if isinstance(error, pytest.FixtureLookupError):
        return Cause(Outcome.NOT_GRADED, f"The test is at fault: there is no fixture {error.argname!r}.")
    if type(error) is NameError and "import *" in student.connection.suite.text:
        return Cause(Outcome.FAILED, f"`{error.name}` is not defined.", hint_applies=False)
    is_the_machine = isinstance(error, OSError) and error.errno not in _ABOUT_A_FILE
    if not place or is_the_machine or type(error) in (NameError, ImportError, ModuleNotFoundError):
        return Cause(Outcome.NOT_GRADED, f"The test is at fault{place}: {describe(error)}")
    text = f"The test could not use the answer{place}: {describe(error)}"
    return _no_result(student, text) or Cause(Outcome.FAILED, text)


def _doubt(student: Student) -> str:
    """Why a shortfall may be our doing."""
    work = student.work
    packages = {name.partition(".")[0] for name in student.talk.used}
    paths = [path for name, path in work.wanted.items() if name.partition(".")[0] in packages]
    about_files = [work.layout.rivals.get(path, "") for path in paths]
    about_files += [work.layout.doubts.get(path, "") for path in paths if path not in work.layout.missing]
    return student.talk.doubt or student.runs.doubt or " ".join(filter(None, about_files))


def conclude(student: Student, error: BaseException | None) -> TestResult:
    talk, runs = student.talk, student.runs
    error = talk.stopped or error
    while isinstance(error, BaseExceptionGroup) and id(error) not in talk.tracebacks:
        error = error.exceptions[0]  # of several fixtures, as they were torn down
    student.connection.is_busy = True  # so that describing the error runs none of the student's code
    outcome, message, hint_applies = _explain(student, error)
    if isinstance(error, Refusal) and (place := place_of(error, student.connection.suite)):
        message = f"{place.strip(' ()')}: {message}"
    if type(error) is TypeError and id(error) in talk.tracebacks and not talk.doubt:
        student.connection.look_for_doubt(error)
    if outcome in SHORTFALLS and (doubt := _doubt(student)):
        outcome, message = Outcome.NEEDS_REVIEW, f"{doubt}\n{message}"
    has_passed = outcome is Outcome.PASSED
    calls = () if has_passed else (*student.connection.log.lines(), *runs.calls)
    return TestResult(
        id=student.test.id,
        outcome=outcome,
        message=safe_text(message, MAX_MESSAGE),
        traceback=safe_text(talk.tracebacks.get(id(error), (None, ""))[1], MAX_MESSAGE),
        calls=tuple(safe_text(call, 1500) for call in calls),
        output=safe_text(student.output, 1 << 20),
        figures=() if has_passed else tuple(student.figures),
        notes=student.notes,
        remarks=tuple(student.remarks),
        cpu_seconds=round(max(talk.cpu_seconds, runs.cpu_seconds, 0), 3),
        memory_mb=max(talk.memory_mb, runs.memory_mb),
        missing_file=error.missing_file if isinstance(error, Stop) else "",
        hint_applies=hint_applies,
    )
