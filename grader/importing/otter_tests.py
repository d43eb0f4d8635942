"""Otter's test cells, and how it shares a question's points among them."""

import ast
import re
from fractions import Fraction
from typing import Any

import msgspec

from grader.course.python_code import parse
from grader.course.sources import Source, saved_text
from grader.errors import FairmarkError
from grader.importing.cell_code import without_magics
from grader.importing.draft import points
from grader.importing.names import needs, uses_in
from grader.importing.notebook_tests import CellTest
from grader.importing.otter_config import read_config

_CONFIG = re.compile(r"# *+(BEGIN|END) *+TEST *+CONFIG", re.IGNORECASE)


class _SavedOutput(msgspec.Struct):
    output_type: str = ""
    name: str = ""
    text: str | list[str] = ""
    data: dict[str, Any] = {}


def _shown_by(cell: Source) -> str:
    """What it printed when it was last run, and then its value."""
    try:
        outputs = msgspec.convert(cell.outputs, list[_SavedOutput])
        texts = [each.text for each in outputs if each.name == "stdout"]
        texts += [each.data.get("text/plain", "") for each in outputs if each.output_type == "execute_result"]
        return "".join(map(saved_text, texts))
    except (msgspec.ValidationError, TypeError, UnicodeError) as error:
        raise FairmarkError(f"{cell.where} has a damaged output: {error}. Run it again in Jupyter.") from None


def _config_and_code(cell: Source) -> tuple[dict[str, Any], str]:
    lines = cell.lines
    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    config: dict[str, Any] = {}
    start = 0
    if lines[first].lstrip().startswith("#") and re.search(r"(?i)\bhidden\b", lines[first]):
        config["hidden"], start = True, first + 1
    edges = [number for number, line in enumerate(lines) if _CONFIG.search(line)]
    if len(edges) == 2:
        config |= read_config("\n".join(lines[edges[0] + 1 : edges[1]]), cell.where, edges[0] + 2)
        lines[edges[0] : edges[1] + 1] = [""] * (edges[1] + 1 - edges[0])
    elif edges:
        raise FairmarkError(
            f"{cell.where}, line {edges[-1] + 1}: the test's configuration has no end, or two."
        )
    return config, "\n" * start + "\n".join(lines[start:])


def _body_of_function(tree: ast.Module, where: str) -> list[ast.stmt]:
    """Otter calls it with the notebook's values of its parameters, and with all of them as `env`."""
    if not tree.body or not isinstance(function := tree.body[0], ast.FunctionDef):
        raise FairmarkError(f"{where}: with `ok_format: false`, a test cell starts with a function.")
    uses_env = "env" in needs(uses_in(function.body))
    return [*(ast.parse("env = globals()").body if uses_env else ()), *function.body]


def _share(total: Any, given: list[Fraction | None], where: str) -> list[Fraction]:
    if isinstance(total, list):
        if len(total) != len(given):
            raise FairmarkError(f"{where}: `points` has {len(total)} numbers, for {len(given)} tests.")
        total, given = None, [None if each is None else points(each, where) for each in total]
    if isinstance(total, dict):
        total = float(points(total.get("each", 1), where) * len(given))
    taken = sum((each for each in given if each is not None), Fraction())
    if total is None:
        left = Fraction(0 if taken else 1)
    elif (left := points(total, where) - taken) < -Fraction(1, 10**6):
        raise FairmarkError(
            f"{where}: its tests have {float(taken):g} points, and the question only {total}."
        )
    return [max(left, Fraction()) / given.count(None) if each is None else each for each in given]


def read_tests(
    cells: list[Source], question: str, config: dict[str, Any], where: str, by_output: bool
) -> list[CellTest]:
    """One question's tests. `config` is the question's own, from the cell at `where`."""
    tests, given = [], []
    for number, cell in enumerate(cells, 1):
        own, code = _config_and_code(cell)
        tree = parse(without_magics(code, cell.where), cell.where)
        if not by_output:
            tree.body = _body_of_function(tree, cell.where)
        given.append(None if own.get("points") is None else points(own["points"], cell.where))
        test = CellTest(
            cell.where,
            question,
            title=f"{config['name']} - {number}",
            code=ast.unparse(tree),
            weight=Fraction(),
            is_hidden=bool(own.get("hidden")),
            check=question,
            hint=str(own.get("failure_message") or ""),
            output=_shown_by(cell) if by_output else None,
        )
        tests.append(test)
    for test, weight in zip(tests, _share(config.get("points"), given, where), strict=True):
        test.weight = weight
    if config.get("all_or_nothing"):
        *others, last = sorted(tests, key=lambda test: test.is_hidden)  # the order in which they will run
        last.weight, last.needs = sum((test.weight for test in tests), Fraction()), others
        for test in others:
            test.weight = Fraction()
    return tests
