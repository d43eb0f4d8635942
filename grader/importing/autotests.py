"""nbgrader's `### AUTOTEST f(1); f(2)`, which compares each expression with its value in the reference."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.course.python_code import indent_of
from grader.course.sources import Source
from grader.errors import FairmarkError
from grader.files import write_folder
from grader.importing.beside import named_files

SECONDS = 600
_AUTOTEST = re.compile(r"[ \t]*+#[# \t]*+(HASHED +)?AUTOTEST\b(.*)")
# How a value is turned into text, by its type's name. As nbgrader's own templates do, but for a set's order.
_AS_TEXT = {
    "": "str({})",
    "float": "str(round({}, 2))",
    "set": "str(sorted(map(str, {})))",
    "DataFrame": "str({}.sort_index(axis=1))",
}
_RECORDER = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
cells, forms = json.load(sys.stdin)
values = {}
def record(key, value):
    kind = type(value).__name__
    values[key] = kind, eval(forms.get(kind, forms[""]).format("value"))
shell = InteractiveShell.instance(user_ns={"__record__": record})
sys.path.insert(0, "")
for cell in cells:
    shell.run_cell(cell)
with open(sys.argv[1], "w") as file:
    json.dump(values, file)
"""


def has_autotests(cell: Source) -> bool:
    return any(map(_AUTOTEST.match, cell.lines))


def _expanded(cell: Source, write: Callable[[str, str], list[str]]) -> Source:
    """`write` gives the lines for one expression, which it knows by a key."""
    lines: list[str] = []
    is_in_hidden = False
    for number, line in enumerate(cell.lines, 1):
        if "HIDDEN TESTS" in line:
            is_in_hidden = "BEGIN" in line
        if not cell.is_code or not (found := _AUTOTEST.match(line)):
            lines.append(line)
            continue
        code = []
        for expression in filter(None, map(str.strip, found[2].split(";"))):
            code += write(f"{cell.where}, line {number}: {expression}", expression)
        if found[1] and not is_in_hidden:  # a hash kept the value from students
            code = ["# BEGIN HIDDEN TESTS", *code, "# END HIDDEN TESTS"]
        lines += [indent_of(line) + each for each in code]
    return replace(cell, text="\n".join(lines))


def _values(cells: list[Source], folder: Path) -> dict[str, list[str]]:
    """By key, the type and the text of each. The reference is the course's own code, so it runs here."""

    def record(key: str, expression: str) -> list[str]:
        return [f"__record__({key!r}, ({expression}))"]

    code = [_expanded(cell, record).text for cell in cells if cell.is_code]
    named, in_folders, _ = named_files(folder, code)
    with tempfile.TemporaryDirectory() as name, suppress(subprocess.TimeoutExpired, FileNotFoundError):
        work = Path(name)
        write_folder(work / "files", {path: (folder / path).read_bytes() for path in named | in_folders})
        command = [sys.executable, "-c", _RECORDER, str(work / "values.json")]
        given = json.dumps([code, _AS_TEXT]).encode()
        subprocess.run(command, input=given, cwd=work / "files", capture_output=True, timeout=SECONDS)
        return dict(json.loads((work / "values.json").read_bytes()))
    return {}


def with_assertions(cells: list[Source], folder: Path) -> list[Source]:
    values = _values(cells, folder)

    def assertions(key: str, expression: str) -> list[str]:
        if key not in values:
            raise FairmarkError(f"{key} has no value when the notebook is run. Run it in Jupyter to see why.")
        kind, text = values[key]
        as_text = _AS_TEXT.get(kind, _AS_TEXT[""]).format("autotest_value")
        return [
            f"autotest_value = {expression}",
            f"assert type(autotest_value).__name__ == {kind!r}",
            f"assert {as_text} == {text!r}",
        ]

    return [_expanded(cell, assertions) for cell in cells]
