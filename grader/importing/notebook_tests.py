"""The pytest files that a notebook's test cells become."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from functools import cached_property
from textwrap import indent

from grader.files import Files
from grader.importing.cell_code import FIXTURES, NotebookNames, function_body, set_up_by
from grader.judge.suite import HIDDEN

_ABOUT = """\
\"\"\"{kind} tests of {module}.ipynb.

`_rewind_to` gives the notebook's names the values that they had at the question's check cell.
\"\"\"
"""


class Remedy(Enum):
    """For a test that the reference does not pass as it was first written."""

    PLAIN_NUMBERS = "Outputs that another numpy saved, where np.True_ now counts as True"
    RUN_AGAIN = "Tests that first run the notebook again, as far as their question"
    IN_SANDBOX = "Tests that run beside the code"


@dataclass
class CellTest:
    where: str
    question: str
    title: str
    code: str
    weight: Fraction
    is_hidden: bool
    check: str  # the other tool's name for the place in the notebook where it runs
    hint: str = ""
    output: str | None = None  # what it must show, if it is judged by that
    may_give_a_score: bool = False  # as the value of its last line
    earlier: list[str] = field(default_factory=list)  # the test cells whose names it can use
    needs: list["CellTest"] = field(default_factory=list)
    name: str = ""  # its function's


def quoted(text: str) -> str:
    """As a Python string, on several lines if it has them."""
    lines = [json.dumps(line, ensure_ascii=False) for line in text.splitlines(keepends=True)]
    return "(\n" + indent("\n".join(lines), "    ") + "\n)" if len(lines) > 1 else "".join(lines) or '""'


def _number(weight: Fraction) -> str:
    if weight.denominator == 1:
        return str(weight)
    return str(float(weight)) if Fraction(str(float(weight))) == weight else f'"{weight}"'


def _last_value(code: str) -> tuple[str, str]:
    """The code before a last line that is an expression, and that expression."""
    tree = ast.parse(code)
    if not tree.body or not isinstance(last := tree.body[-1], ast.Expr):
        return code, ""
    return ast.unparse(ast.Module(tree.body[:-1], [])), ast.unparse(last.value)


def _with_verdict(test: CellTest, remedies: frozenset[Remedy]) -> str:
    before, value = _last_value(test.code)
    if test.output is not None:
        arguments = [value, "plain_numbers=True"] if Remedy.PLAIN_NUMBERS in remedies else [value]
        wanted = test.output.rstrip("\n")
        if Remedy.PLAIN_NUMBERS in remedies:
            wanted = re.sub(r"np\.(?:\w+\(([^()]*)\)|(True|False)_)", r"\1\2", wanted)
        return f"{before}\nassert shown({', '.join(filter(None, arguments))}) == {quoted(wanted)}".lstrip()
    if test.may_give_a_score:
        return f"{before}\npartial_credit({value}, out_of={float(test.weight):g})".lstrip()
    return test.code


@dataclass
class NotebookTests:
    module: str
    cells: list[str]  # the reference's code
    shares_globals: bool  # whether a test's own assignments change the notebook's names
    before_each_cell: str = ""  # the code that seeds it
    tests: list[CellTest] = field(default_factory=list)

    def add(self, test: CellTest) -> None:
        stem = "test_" + re.sub("[^A-Za-z0-9]+", "_", test.question).removeprefix("test_")
        number = 1 + sum(each.name.rpartition("_")[0] == stem for each in self.tests)
        test.name = f"{stem}_{number}"
        self.tests.append(test)

    @property
    def needs_fixtures(self) -> bool:
        return any(test.output is not None or test.may_give_a_score for test in self.tests)

    def path(self, is_hidden: bool) -> str:
        return f"test_{self.module}_{'hidden' if is_hidden else 'public'}.py"

    def id_of(self, test: CellTest) -> str:
        return f"{HIDDEN if test.is_hidden else ''}{self.path(test.is_hidden)}::{test.name}"

    @cached_property
    def _names(self) -> dict[bool, NotebookNames]:
        """For the public tests, and for the hidden ones."""
        public = [test.code for test in self.tests if not test.is_hidden]
        return {
            False: NotebookNames(self.cells, public),
            True: NotebookNames(self.cells, (t.code for t in self.tests)),
        }

    @cached_property
    def _alias(self) -> str:
        """What tests call the notebook. It may well have a function of its own name."""
        words = set(re.findall(r"\w+", "\n".join(test.code for test in self.tests)))
        return f"{self.module}_module" if self.module in words else self.module

    def _function(self, test: CellTest, remedies: frozenset[Remedy]) -> tuple[str, set[str]]:
        names, runs_again = self._names[test.is_hidden], Remedy.RUN_AGAIN in remedies
        code = set_up_by(test.earlier, test.code, names, runs_again) + _with_verdict(test, remedies)
        body, header = function_body(code, self.module, self._alias, names, self.shares_globals)
        rewind = [quoted(test.check)]
        if runs_again:
            rewind.append("again=True")
        if runs_again and self.before_each_cell:
            rewind.append(f"before_each_cell={quoted(self.before_each_cell)}")
        lines = [f"@pytest.mark.question({quoted(test.question)}, weight={_number(test.weight)})"]
        if test.hint:
            lines.append(f"@pytest.mark.hint({quoted(test.hint)})")
        if test.needs:
            lines.append(f"@pytest.mark.needs({', '.join(quoted(other.name) for other in test.needs)})")
        wanted = zip(FIXTURES, (test.output is not None, test.may_give_a_score), strict=True)
        lines.append(f"def {test.name}({', '.join(name for name, is_used in wanted if is_used)}):")
        start = f'""{quoted(" ".join(test.title.split()))}""\n{self._alias}._rewind_to({", ".join(rewind)})\n'
        return "\n".join([*lines, indent(start + body.strip("\n"), "    ")]), header

    def file(self, is_hidden: bool, remedies: Mapping[str, frozenset[Remedy]]) -> Files:
        tests = [test for test in self.tests if test.is_hidden == is_hidden]
        if not tests:
            return {}
        written = [self._function(test, remedies.get(self.id_of(test), frozenset())) for test in tests]
        needed = {"import pytest"}.union(*(header for _, header in written))
        assertions = sorted(line for line in needed if " = TestCase()" in line)
        imports = sorted(needed.difference(assertions), key=lambda line: (line.startswith("from"), line))
        own = f"import {self.module}" + ("" if self._alias == self.module else f" as {self._alias}")
        about = _ABOUT.format(kind="Hidden" if is_hidden else "Public", module=self.module)
        top = [about, *imports, "", own]
        if assertions:
            top[1:1] = ["from unittest import TestCase"]
            top += ["", *assertions]
        text = "\n\n\n".join(["\n".join(top), *(function for function, _ in written)])
        return {self.path(is_hidden): f"{text}\n".encode()}
