"""Tests written for plain pytest get its verdicts, with no change. The cases are in parity/."""

import re
import subprocess
import sys
from pathlib import Path
from textwrap import indent

import pytest
from junitparser import JUnitXml

from grader.course.assignment import Course
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, runtime_for
from tests.support import write

FIXTURES = ("capsys", "caplog", "monkeypatch", "tmp_path", "subtests")


def cases(name):
    """The references, the answers and the test files, each by file name."""
    references, answers, tests = {}, {}, {}
    for case in (Path(__file__).parent / "parity" / name).read_text().split("\n=== ")[1:]:
        title, _, text = case.partition("\n")
        module = re.sub(r"\W", "_", title)
        reference, *rest = re.split(r"\n--- (\w+)\n", text)
        parts = dict(zip(rest[::2], rest[1::2], strict=True))
        references[f"{module}.py"], answers[f"{module}.py"] = reference, parts.get("answer", reference)
        if body := parts.get("test"):
            arguments = ", ".join(each for each in FIXTURES if each in body)
            parts["file"] = f"import pytest\nimport m\ndef test_it({arguments}):\n{indent(body, '    ')}"
        text = parts["file"].replace("import m\n", f"import {module} as m\n")
        tests[f"test_{module}.py"] = text.replace("from m ", f"from {module} ") + "\n"
    return references, answers, tests


def plain_pytest(folder, files):
    """The ids of the tests that pass."""
    options = [
        "--disable-plugin-autoload",
        "--continue-on-collection-errors",
        "--junitxml=out.xml",
        "--tb=no",
    ]
    subprocess.run([sys.executable, "-m", "pytest", *options], cwd=write(folder, files), capture_output=True)
    found = [case for suite in JUnitXml.fromfile(str(folder / "out.xml")) for case in suite]
    ids = [
        (re.sub(r"^(\w+)\.?", r"\1.py::", f"{c.classname}::").replace("::::", "::") + c.name, c)
        for c in found
    ]
    return {id for id, _ in ids} - {id for id, case in ids if not case.is_passed}


@pytest.mark.docker
@pytest.mark.parametrize("name", ["values.txt", "objects.txt", "surroundings.txt", "ordinary.txt"])
def test_verdicts_are_plain_pytest_s(tmp_path, name):
    references, answers, tests = cases(name)
    settings = f"title: A\nfiles: {list(references)}\npackages: [pandas, matplotlib]\n"
    settings += "questions: [{id: q1, marks: 1}]"
    course = write(
        tmp_path / "course", {"course.yaml": "title: Invented", "reference/a/assignment.yaml": settings}
    )
    assignment = Course(write(course / "reference/a", references | tests).parents[1]).assignment("a")
    runtime = runtime_for(assignment, "docker")

    def results(code):
        return judge(Job(assignment, Work({path: text.encode() for path, text in code.items()}), 1, runtime))

    right = results(references)
    assert [(each.id, each.message) for each in right if each.outcome != "passed"] == []
    assert len(right) >= len(references)
    other = results(answers)
    assert [
        (each.id, each.message) for each in other if each.outcome not in ("passed", "failed", "error")
    ] == []
    assert {each.id for each in other if each.outcome == "passed"} == plain_pytest(
        tmp_path / "plain", answers | tests
    )
