"""Read a collected test's markers. A mistake is reported with its file, line and likely fix."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from fractions import Fraction
from typing import Any, NamedTuple

import pytest
from msgspec.structs import replace

from grader.course.spec import AssignmentSpec
from grader.errors import FairmarkError, suggest
from grader.judge.fixtures import MARKERS
from grader.judge.results import TestInfo


class Found(NamedTuple):
    item: pytest.Function
    id: str
    file: str  # as the instructor knows it
    hidden: bool


def _question(id: object, weight: object = 1, option: str = "") -> tuple[str, str, str]:
    try:
        if (share := Fraction(str(weight))) >= 0:
            return str(id), str(share), str(option)
    except (ValueError, ZeroDivisionError):
        pass
    raise ValueError(f"weight must be a number, 0 or more, and not {weight!r}.")


def _hint(text: str) -> str:
    return inspect.cleandoc(str(text))


def _limits(cpu_seconds: float) -> float:
    if not isinstance(cpu_seconds, int | float) or not 0 < cpu_seconds <= 3600:
        raise ValueError(f"cpu_seconds must be above 0 and at most 3600, and not {cpu_seconds!r}.")
    return float(cpu_seconds)


def _read(item: pytest.Function, name: str, reader: Callable[..., Any], default: Any) -> Any:
    own = [mark for mark in item.own_markers if mark.name == name]  # a case's own marker comes last, and wins
    if not (mark := own[-1] if own else item.get_closest_marker(name)):
        return default
    allowed = inspect.signature(reader).parameters
    for key in mark.kwargs.keys() - allowed.keys():
        raise ValueError(f"`{name}` has no argument {key!r}. {suggest(key, allowed)}")
    try:
        return reader(*mark.args, **mark.kwargs)
    except TypeError:
        raise ValueError(f"write the marker as {MARKERS[name].partition(': ')[0]}.") from None


def _check_names(item: pytest.Function) -> None:
    for mark in item.iter_markers():
        if mark.name in ("skip", "xfail"):
            raise ValueError(
                f"a test marked `{mark.name}` can earn nobody its marks. Remove the marker or the test."
            )
        if mark.name not in MARKERS and get_close_matches(mark.name.lower(), MARKERS, cutoff=0.75):
            raise ValueError(f"there is no marker {mark.name!r}. {suggest(mark.name, MARKERS)}")
    if {"capsys", "capfd"} & set(item.fixturenames):
        raise ValueError("pytest cannot capture what is printed in the sandbox. Read `student.output`.")
    if "student" not in item.fixturenames:
        raise ValueError(
            "it would pass for everyone. Give it the argument `student`, and use student.load(...)."
        )


def _needs(item: pytest.Function, question: str, earlier: dict[str, list[TestInfo]]) -> Iterable[str]:
    for name in (str(name) for mark in item.iter_markers("needs") for name in mark.args):
        if name == item.originalname:
            continue  # a whole file may need its own first test
        if name not in earlier:
            raise ValueError(f"it needs {name!r}, which is not an earlier test. {suggest(name, earlier)}")
        own = [test.id for test in earlier[name] if test.question == question]
        yield from own or [test.id for test in earlier[name]]


def _title(item: pytest.Function) -> str:
    words = item.originalname.removeprefix("test").replace("_", " ").strip().capitalize()
    return (item.function.__doc__ or "").strip().partition("\n")[0] or words


def read_markers(found: Found, spec: AssignmentSpec) -> TestInfo:
    """All that can be told from one test alone. Raises ValueError."""
    item = found.item
    question, weight, option = _read(item, "question", _question, ("", "1", ""))
    hint, seconds = _read(item, "hint", _hint, ""), _read(item, "limits", _limits, spec.limits.cpu_seconds)
    return TestInfo(found.id, question, _title(item), 0, found.hidden, "", weight, hint, option, (), seconds)


def describe(collected: Iterable[Found], spec: AssignmentSpec) -> list[TestInfo]:
    """The plan, with no digests yet."""
    ids = [question.id for question in spec.questions]
    earlier: dict[str, list[TestInfo]] = {}
    ordinals: Counter[str] = Counter()
    tests = []
    for found in collected:
        item = found.item
        try:
            _check_names(item)
            test = read_markers(found, spec)
            if not test.question:
                raise ValueError(f'it belongs to no question. Add @pytest.mark.question("{ids[0]}").')
            if test.question not in ids:
                raise ValueError(
                    f"assignment.yaml has no question {test.question!r}. {suggest(test.question, ids)}"
                )
            needs = tuple(dict.fromkeys(_needs(item, test.question, earlier)))
        except ValueError as error:
            line = item.function.__code__.co_firstlineno
            raise FairmarkError(f"{found.file}, line {line}: {item.originalname}: {error}") from None
        ordinals[test.question] += 1
        tests.append(replace(test, ordinal=ordinals[test.question], needs=needs))
        earlier.setdefault(item.originalname, []).append(tests[-1])
    return tests
