"""A test file with gradescope-utils' decorators, or an exercise track's, turned into one with our markers."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from grader.course.python_code import Function, Import, last_line, parse
from grader.importing.draft import as_id, snippet
from grader.importing.editing import TextEdit, above, edited, in_place_of, removal
from grader.importing.names import bound_by
from grader.importing.notebook_tests import quoted

_GRADESCOPE = ("weight", "number", "visibility", "tags", "hide_errors", "leaderboard", "partial_credit")
_MARKERS = {"task": "task", "points": "weight", "weight": "weight"}  # pytest.mark.NAME, and what it means


@dataclass
class ConvertedTests:
    code: str
    questions: dict[str, str] = field(default_factory=dict)  # the title of each that a marker names
    hidden: set[str] = field(default_factory=set)  # tests, by their dotted names, that say they are hidden
    visible: set[str] = field(default_factory=set)  # and those that say they are not
    lost: list[str] = field(default_factory=list)
    has_partial_credit: bool = False


def tests_in(tree: ast.Module) -> Iterator[tuple[str, Function]]:
    """Each with its dotted name."""
    for statement in tree.body:
        prefix, nodes = "", [statement]
        if isinstance(statement, ast.ClassDef):
            prefix, nodes = f"{statement.name}.", statement.body
        for node in nodes:
            if isinstance(node, Function) and node.name.startswith("test"):
                yield prefix + node.name, node


def _gradescope_imports(tree: ast.Module) -> list[Import]:
    imports = (node for node in ast.walk(tree) if isinstance(node, Import))
    return [node for node in imports if "gradescope_utils" in ast.unparse(node)]


def _known(tree: ast.Module, function: ast.stmt) -> dict[str, ast.Call]:
    """The decorators that we translate, by what they mean."""
    imports = _gradescope_imports(tree)
    aliases = {bound_by(alias): alias.name for node in imports for alias in node.names}
    found = {}
    for call in getattr(function, "decorator_list", ()):
        if isinstance(call, ast.Call):
            owner, _, name = ast.unparse(call.func).rpartition(".")
            if owner.endswith("mark"):
                found[_MARKERS.get(name, "")] = call
            elif imports and aliases.get(name, name) in _GRADESCOPE:
                found[aliases.get(name, name)] = call
    return {meaning: call for meaning, call in found.items() if meaning}


def _argument(call: ast.Call | None) -> str:
    """The first, as it is written."""
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)] if call else []
    return ast.unparse(arguments[0]) if arguments else ""


def _word(call: ast.Call | None) -> str:
    return _argument(call).strip("'\"")


def _title(function: Function, number: str) -> list[TextEdit]:
    """A test's title is the first line of its docstring. The number goes in front."""
    first = function.body[0]
    if first.lineno == function.lineno:
        return []
    if (text := ast.get_docstring(function)) is None:
        title = function.name.removeprefix("test").replace("_", " ").strip().capitalize()
        return [above(first, f'""{quoted(f"{number}) {title}")}""')]
    text = f"{number}) {text}".replace("\\", "\\\\").replace('"', '\\"')
    return [in_place_of(first, f'"""{text}"""')]


def _without_gradescope(code: str, where: str) -> str:
    tree = parse(code, where)
    edits = [in_place_of(node, "" if node in tree.body else "pass") for node in _gradescope_imports(tree)]
    for statement in tree.body:
        text = ast.unparse(statement)
        if isinstance(statement, ast.If) and "JSONTestRunner" in text and "import" not in text:
            edits.append(removal(statement, code.split("\n")))
    code = re.sub(r"\bsubprocess32\b", "subprocess", edited(code, edits))  # it was for Python 2
    code = code.replace("import subprocess as subprocess", "import subprocess")
    # On Gradescope, these folders hold the student's files and the tests' own.
    return re.sub(r"/autograder/(?:submission|source)\b", ".", code)


def _with_helpers(code: str, where: str) -> str:
    """Add what the markers and the remaining decorators need, below the imports at the top."""
    tree = parse(code, where)
    top = 0
    for statement in tree.body:
        is_docstring = not top and isinstance(statement, ast.Expr)
        if not is_docstring and not isinstance(statement, Import):
            break
        top = last_line(statement)
    has_pytest = any(ast.unparse(each) == "import pytest" for each in tree.body if last_line(each) <= top)
    added = [] if has_pytest or "pytest." not in code else ["import pytest"]
    for helper in ("check_submitted_files", "partial_credit"):
        if f"{helper}(" in code and f"def {helper}(" not in code:
            added.append(f"\n\n{snippet(helper).rstrip()}")
    lines = code.split("\n")
    return "\n".join([*lines[:top], *added, *lines[top:]])


def convert(code: str, where: str, question: str, default_weight: int) -> ConvertedTests:
    """`question` is for the tests that name none. A file with none of the decorators comes back unchanged."""
    tree = parse(code, where)
    converted = ConvertedTests(code)
    edits: list[TextEdit] = []
    classes = [each for each in tree.body if isinstance(each, ast.ClassDef)]
    of_classes = {each.name: _known(tree, each).get("visibility") for each in classes}
    for name, function in tests_in(tree):
        known = _known(tree, function)
        edits += map(in_place_of, known.values())
        if "leaderboard" in known:
            converted.lost.append(
                f"{where}, line {function.lineno}: {function.name}, which is for a leaderboard."
            )
            edits.append(above(function, '@pytest.mark.skip("leaderboard")'))
            continue
        visibility = _word(known.get("visibility") or of_classes.get(name.partition(".")[0]))
        if "hide_errors" in known or visibility not in ("", "visible"):
            converted.hidden.add(name)
        elif visibility:
            converted.visible.add(name)
        if not known and default_weight:
            continue
        own, number = question, _word(known.get("number"))
        if number:
            part = re.split(r"[.\s]", number)[0]
            own = as_id(f"q{part}" if part[:1].isdigit() else part) or question
            converted.questions[own] = f"Question {part}"
            edits += _title(function, number)
        elif task := _word(known.get("task")):
            own = as_id(f"task{task}")
            converted.questions[own] = f"Task {task}"
        weight = _argument(known.get("partial_credit") or known.get("weight")) or default_weight
        markers = [f"@pytest.mark.question({quoted(own)}{'' if weight == 1 else f', weight={weight}'})"]
        if hint := _argument(known.get("hide_errors")):
            markers.append(f"@pytest.mark.hint({hint})")
        if "partial_credit" in known:
            converted.has_partial_credit = True
            markers.append(f"@partial_credit({weight})")
        edits.append(above(function, "\n".join(markers)))
    for statement in classes:
        for meaning, call in _known(tree, statement).items():
            if meaning in _GRADESCOPE and "mark." not in ast.unparse(call.func):
                edits.append(in_place_of(call))
    if edits or _gradescope_imports(tree):
        converted.code = _with_helpers(_without_gradescope(edited(code, edits), where), where)
    return converted
