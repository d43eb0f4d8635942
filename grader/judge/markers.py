"""From a collected test to its place in the plan. A mistake is reported with its file, line and fix."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import Any, NamedTuple

from grader.course.assignment import Assignment
from grader.course.spec import AssignmentSpec
from grader.errors import FairmarkError, suggest
from grader.judge.results import TestInfo
from grader.judge.suite import HIDDEN, as_written

_USAGE = {
    "question": "question(id, weight=1, option='')",
    "hint": "hint(text)",
    "needs": "needs(name, ...)",
    "limits": "limits(cpu_seconds=N)",
}


class Found(NamedTuple):
    """A test as pytest collected it: see `describe_item`."""

    id: str
    name: str  # its function's
    docstring: str
    line: int
    markers: Any  # (name, args, keyword pairs), with the one that wins first


def matches(test_id: str, patterns: Iterable[str]) -> bool:
    """A pattern fits the id with or without `hidden/`, or fits its file, class or function."""
    ids = {test_id, test_id.removeprefix(HIDDEN)}
    return any(_fits(each, pattern) for pattern in patterns for each in ids)


def _fits(test_id: str, pattern: str) -> bool:
    endings = ("", "::*", "[[]*")  # itself, whatever is within it, and its parametrized cases
    return test_id == pattern or any(fnmatchcase(test_id, pattern + ending) for ending in endings)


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


def _read(found: Found, name: str, reader: Callable[..., Any], default: Any) -> Any:
    for marker, args, pairs in found.markers:
        if marker == name:
            allowed = inspect.signature(reader).parameters
            for key in dict(pairs).keys() - allowed.keys():
                raise ValueError(f"`{name}` has no argument {key!r}. {suggest(key, allowed)}")
            try:
                return reader(*args, **dict(pairs))
            except TypeError:
                raise ValueError(f"write the marker as {_USAGE[name]}.") from None
    return default


def _question_by_pattern(found: Found, spec: AssignmentSpec) -> str:
    ids = [question.id for question in spec.questions if matches(found.id, question.tests)]
    if len(ids) > 1:
        raise ValueError(f"the `tests` of both {ids[0]} and {ids[1]} name it. Narrow one in assignment.yaml.")
    automatic = [question.id for question in spec.questions if question.marks] or [spec.questions[0].id]
    if not ids and len(automatic) > 1:
        fix = f'Add @pytest.mark.question("{automatic[0]}"), or name it under a question\'s `tests`.'
        raise ValueError(f"it belongs to no question. {fix}")
    return (ids or automatic)[0]


def _needs(found: Found, question: str, earlier: dict[str, list[TestInfo]]) -> Iterable[str]:
    for name in (str(name) for marker, args, _ in found.markers if marker == "needs" for name in args):
        if name == found.name:
            continue  # a whole file may need its own first test
        if name not in earlier:
            raise ValueError(f"it needs {name!r}, which is not an earlier test. {suggest(name, earlier)}")
        own = [test.id for test in earlier[name] if test.question == question]
        yield from own or [test.id for test in earlier[name]]


def _title(found: Found) -> str:
    words = found.name.removeprefix("test").replace("_", " ").strip().capitalize()
    return found.docstring.strip().partition("\n")[0] or words or found.name


def _describe(found: Found, spec: AssignmentSpec, earlier: dict[str, list[TestInfo]]) -> dict[str, Any]:
    """Raises ValueError."""
    for marker, *_ in found.markers:
        if marker not in _USAGE and get_close_matches(marker.lower(), _USAGE, cutoff=0.75):
            raise ValueError(f"there is no marker {marker!r}. {suggest(marker, _USAGE)}")
    question, weight, option = _read(found, "question", _question, ("", "1", ""))
    question, ids = question or _question_by_pattern(found, spec), [each.id for each in spec.questions]
    if question not in ids:
        raise ValueError(f"assignment.yaml has no question {question!r}. {suggest(question, ids)}")
    return {
        "question": question,
        "title": _title(found),
        "hidden": found.id.startswith(HIDDEN),
        "weight": weight,
        "hint": _read(found, "hint", _hint, ""),
        "option": option,
        "needs": tuple(dict.fromkeys(_needs(found, question, earlier))),
        "cpu_seconds": _read(found, "limits", _limits, spec.limits.cpu_seconds),
        "in_sandbox": matches(found.id, spec.in_sandbox),
    }


def describe(collected: Iterable[Found], assignment: Assignment) -> list[TestInfo]:
    """The plan, as far as the markers and assignment.yaml give it."""
    earlier: dict[str, list[TestInfo]] = {}
    ordinals: Counter[str] = Counter()
    tests = []
    for found in collected:
        try:
            fields = _describe(found, assignment.spec, earlier)
        except ValueError as error:
            file = as_written(assignment, found.id.partition("::")[0])
            raise FairmarkError(f"{file}, line {found.line}: {found.name}: {error}") from None
        ordinals[fields["question"]] += 1
        tests.append(TestInfo(found.id, ordinal=ordinals[fields["question"]], digest="", **fields))
        earlier.setdefault(found.name, []).append(tests[-1])
    return tests
