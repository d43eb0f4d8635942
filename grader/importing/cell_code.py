"""A test cell's code, which shares the notebook's globals, as the body of a function that does not."""

import ast
import builtins
import re
from collections.abc import Iterable
from contextlib import suppress
from textwrap import indent

from grader.errors import FairmarkError
from grader.importing.names import Use, binds, bound_by, needs, uses_in
from grader.importing.regions import parse

_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_LOOKS_AT_NAMES = {"globals", "locals", "vars", "dir", "NameError"}
FIXTURES = ("shown", "partial_credit")


def trees_of(cells: Iterable[str]) -> list[ast.Module]:
    """Of those cells that are Python."""
    trees = []
    for code in cells:
        with suppress(FairmarkError):
            trees.append(parse(code, ""))
    return trees


class NotebookNames:
    """What the reference's own cells define."""

    def __init__(self, cells: Iterable[str], test_cells: Iterable[str]) -> None:
        trees = trees_of(cells)
        uses = uses_in(trees)
        self.bound = binds(uses)
        self.functions = {use.name for use in uses if isinstance(use.node, _DEFINITIONS)}
        self.used_by_functions = {use.name for use in uses if use.is_deferred}
        self.changed_by_functions = binds(use for use in uses if use.is_deferred)
        # By name, the statement that imports it. A test has its own libraries, which no student can alter.
        self.imports: dict[str, str] = {}
        self.uses_nose = False
        for statement in (each for tree in trees + trees_of(test_cells) for each in tree.body):
            self.imports |= _imports(statement)
            self.uses_nose |= getattr(statement, "module", "") == "nose.tools"
        for name in binds(use for use in uses if not isinstance(use.node, ast.alias)):
            self.imports.pop(name, None)


def _imports(statement: ast.stmt) -> dict[str, str]:
    if isinstance(statement, ast.Import):
        return {bound_by(alias): f"import {ast.unparse(alias)}" for alias in statement.names}
    if isinstance(statement, ast.ImportFrom) and statement.module == "nose.tools":
        return {bound_by(alias): _from_unittest(bound_by(alias), alias.name) for alias in statement.names}
    if isinstance(statement, ast.ImportFrom) and not statement.level:
        start = f"from {statement.module} import"
        return {bound_by(alias): f"{start} {ast.unparse(alias)}" for alias in statement.names}
    return {}


def _from_unittest(name: str, in_nose: str) -> str:
    """nose, which older notebooks use, runs on no recent Python. Its assertions are unittest's."""
    usual = {"eq_": "assert_equal", "ok_": "assert_true"}.get(in_nose, in_nose).replace("equals", "equal")
    return f"{name} = TestCase().{re.sub('_(.)', lambda letter: letter[1].upper(), usual)}"


def _is_for_the_top(statement: ast.stmt) -> bool:
    """Whether it is an import that cannot stay as it is, within a function."""
    return isinstance(statement, ast.ImportFrom) and (
        statement.module in ("nose.tools", "__future__") or statement.names[0].name == "*"
    )


def without_magics(code: str, where: str) -> str:
    """`%time` and the like keep their statement. Other magics, and shell commands, become comments."""
    with suppress(SyntaxError, ValueError):
        ast.parse(code)
        return code
    code = re.sub(r"(?m)^([ \t]*+)%time(?:it)? ++", r"\1", code)
    code = re.sub(r"(?m)^([ \t]*+)(?=%%?[a-z]|![^=])", r"\1pass  # ", code)
    parse(code, where, is_cell=False)
    return code


def set_up_by(earlier: list[str], code: str, notebook: NotebookNames, shares_data: bool) -> str:
    """The parts of earlier test cells that this one relies on."""
    trees = trees_of(earlier)
    variables = binds(use for use in uses_in(trees) if isinstance(use.node, ast.Name)) - notebook.bound
    if shares_data:
        variables |= notebook.bound - notebook.functions - notebook.imports.keys()
    wanted = needs(uses_in(trees_of([code])))
    parts: list[str] = []
    for tree in reversed(trees):
        uses = uses_in([tree])
        if wanted & variables & {use.name for use in uses}:
            wanted |= needs(uses)
            tree.body = [statement for statement in tree.body if not _is_for_the_top(statement)]
            body = indent(ast.unparse(tree), "    ")
            parts.insert(
                0, f"try:  # an earlier cell, for what it sets up\n{body}\nexcept Exception:\n    pass"
            )
            continue
        for statement in reversed(tree.body):
            if isinstance(statement, _DEFINITIONS) and statement.name in wanted:
                wanted = (wanted - {statement.name}) | needs(uses_in([statement]))
                parts.insert(0, ast.unparse(statement))
    return "".join(f"{part}\n\n" for part in parts)


class _OnModule(ast.NodeTransformer):
    """Turns `total` into `hw.total`, and `globals()` into `vars(hw)`."""

    def __init__(self, module: str, uses: list[Use]) -> None:
        self.module, self.nodes = module, {use.node for use in uses}

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Attribute(ast.Name(self.module), node.id) if node in self.nodes else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if (
            not node.args
            and isinstance(node.func, ast.Name)
            and node.func.id in _LOOKS_AT_NAMES - {"NameError"}
        ):
            return ast.Call(ast.Name("dir" if node.func.id == "dir" else "vars"), [ast.Name(self.module)], [])
        return self.generic_visit(node)

    def visit(self, node: ast.AST) -> object:
        changed = super().visit(node)
        if isinstance(node, _DEFINITIONS) and node in self.nodes:
            return [changed, *ast.parse(f"{self.module}.{node.name} = {node.name}").body]
        return changed


def function_body(
    code: str, module: str, notebook: NotebookNames, shares_globals: bool
) -> tuple[str, set[str]]:
    """The body, not yet indented, and the lines that it needs at the top of its file.

    Most names are fetched once, so that the code stays as it was written. A name that the notebook's own
    functions must see change, or that may rightly be missing, is used on the module.
    """
    tree = ast.parse(code)
    as_written = ast.dump(tree)
    stars = {line for line in map(ast.unparse, filter(_is_for_the_top, tree.body)) if line.endswith("*")}
    stars.discard("from nose.tools import *")
    tree.body = [statement for statement in tree.body if not _is_for_the_top(statement)]
    uses = [use for use in uses_in([tree]) if not (use.name in FIXTURES and use.name not in notebook.bound)]
    wanted, bound = needs(uses), binds(uses)
    imports = {name: notebook.imports[name] for name in (wanted - bound) & notebook.imports.keys()}
    if notebook.uses_nose:  # perhaps by `import *`
        unknown = wanted - notebook.bound - imports.keys()
        imports |= {name: _from_unittest(name, name) for name in unknown if name.startswith("assert_")}
    theirs = {
        name for name in wanted - imports.keys() if name in notebook.bound or not hasattr(builtins, name)
    }
    if stars:
        theirs &= notebook.bound
    on_module = (
        theirs if wanted & _LOOKS_AT_NAMES else (theirs - notebook.bound) | notebook.changed_by_functions
    )
    if shares_globals:
        changed = {use.name for use in uses if use.kind != "read" and not isinstance(use.node, ast.alias)}
        on_module = on_module | (changed & notebook.used_by_functions & notebook.bound)
    else:
        on_module = on_module - bound
    tree = _OnModule(module, [use for use in uses if use.name in on_module]).visit(tree)  # type: ignore[assignment]
    if ast.dump(tree) != as_written or not _can_be_indented(code, as_written):
        code = ast.unparse(ast.fix_missing_locations(tree))
    if fetched := sorted(theirs - on_module):
        code = f"from {module} import {', '.join(fetched)}\n\n{code}"
    return code, {*imports.values(), *stars}


def _can_be_indented(code: str, meaning: str) -> bool:
    """Not if it has a string of several lines."""
    try:
        block = ast.parse(f"if True:\n{indent(code, '    ')}").body[0]
    except SyntaxError:
        return False
    return isinstance(block, ast.If) and ast.dump(ast.Module(block.body, [])) == meaning
