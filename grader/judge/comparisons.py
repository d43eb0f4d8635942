"""The words for a failed comparison, at a cost that does not depend on the size of the values."""

from contextlib import suppress

from grader.judge import text_diff
from grader.judge.student import Student
from grader.python.guest.mirrors import is_handle
from grader.python.guest.plugin_base import brief

_KINDS = {str: "text", int: "a whole number", float: "a number", list: "a list", tuple: "a tuple"}
_KINDS |= {set: "a set", dict: "a dict", bool: "True or False"}


def explain(student: Student, operator: str, left: object, right: object) -> list[str]:
    """The first line is the comparison. It is followed by what is most likely to help."""
    talk, last = student.talk, student.runs.last
    lines = [f"{brief(left)} {operator} {brief(right)}"]
    if operator not in ("==", "is"):
        return lines
    if id(right) == talk.last_result_id and left is not right:
        left, right = right, left
    printed = (last.stdout, last.stderr) if last else ()
    if (_is_long(left) or _is_long(right) or printed) and (diff := text_diff.explain(left, right, printed)):
        talk.mismatch = "\n".join(diff)
        return lines
    is_result = id(left) == talk.last_result_id and student.connection.log.calls
    with suppress(Exception):  # arrays, for one, do not say whether they differ
        lines += _first_difference(left, right, "")
    if is_result:
        summary = f"Expected {brief(right)}, but got {brief(left)}.{_kinds(left, right)}"
        talk.mismatch = "\n".join([summary, *lines[1:]])
    return lines


def _is_long(value: object) -> bool:
    return type(value) is str and (len(value) > 40 or "\n" in value or value != value.strip())


def _kinds(got: object, expected: object) -> str:
    names = _KINDS.get(type(got)), _KINDS.get(type(expected))
    if None in names or names[0] == names[1] or {type(got), type(expected)} == {int, float}:
        return ""
    return f" That is {names[0]}, where {names[1]} is wanted."


def _first_difference(left: object, right: object, where: str) -> list[str]:
    pairs: list[tuple[object, object, object]] = []
    if is_handle(left) or is_handle(right) or len(where) >= 100:
        pass
    elif isinstance(left, dict) and isinstance(right, dict):
        pairs = [(key, value, right[key]) for key, value in left.items() if key in right]
    elif isinstance(left, list | tuple) and isinstance(right, list | tuple):
        pairs = [(index, *pair) for index, pair in enumerate(zip(left, right, strict=False))]
    for key, a, b in pairs:
        if a != b:
            return _first_difference(a, b, f"{where}[{brief(key)}]")
    return [f"They first differ at {where}: {brief(left)} != {brief(right)}"] if where else []
