"""CI runs this on the newest Python too, which has syntax that 3.11 lacks."""

import json
import sys

import pytest

from grader.client.check import check
from grader.client.code_notices import newer_syntax
from grader.client.manifest import MANIFEST
from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.course.spec import AssignmentSpec
from grader.intake.matching import arrange
from grader.intake.submission import Work

needs_312 = pytest.mark.skipif(sys.version_info < (3, 12), reason="this Python has no newer syntax than 3.11")


def notices(code, python="3.11"):
    assignment = Assignment("a", AssignmentSpec("A", ("a.py",), (Question("q"),)), {}, {})
    return list(newer_syntax(arrange(assignment, Work({"a.py": code.encode()})), python))


def test_the_precheck_does_not_pass_what_grading_cannot_read(solved, capsys):
    manifest = json.loads((solved / MANIFEST).read_text())
    (solved / MANIFEST).write_text(json.dumps(manifest | {"python": "3.9"}))
    (solved / "helper.py").write_text("%matplotlib inline\nx = 1\ndef f():\n  match x:\n    case 1: pass\n")
    assert check(solved, solved) == 1
    text = capsys.readouterr().out
    assert "helper.py, line 5: grading has Python 3.9, which cannot read this. Pattern matching" in text
    assert "2 of 2 public tests passed, not counting the bonus. But grading's Python 3.9 cannot" in text


@needs_312
@pytest.mark.parametrize(
    "code",
    [
        "type Row = list[int]",
        "def f[T](x: T): ...",
        'f"{d["a"]}"',
        "f'{f'{x}'}'",
        "f\"{'\\n'.join(x)}\"",
        "f\"{f'a\\n{x}'}\"",
        'f"{x +\n 1}"',
        'f"""{x # so\n}"""',
    ],
)
def test_what_came_with_312_is_found(code):
    (notice,) = notices(f"x = 1\n{code}\n")
    assert notice.startswith("a.py, line 2: grading has Python 3.11")
    assert notices(code, "3.12") == []


@pytest.mark.parametrize(
    "code",
    [
        'f"{d[\'a\']:>{n}}\\n\\""',
        'f"""{d["a"] +\n 1}"""',
        "f'{x}' f'{y!r}' '\\n'",
        "def f(:",
        "x = (1,\n2); y = 3",
    ],
)
def test_older_syntax_and_plain_mistakes_are_left_alone(code):
    assert notices(code, "3.10") == []
