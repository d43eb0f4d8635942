"""A test cell's code, which shares the notebook's globals, as the body of a function that does not."""

import ast
import builtins
import re
from collections.abc import Iterable
from contextlib import suppress
from textwrap import indent

from grader.course.python_code import parse
from grader.errors import FairmarkError
from grader.importing.names import Use, binds, bound_by, needs, uses_in

_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_LOOKS_AT_NAMES = {"globals", "locals", "vars", "dir", "NameError"}
FIXTURES = ("shown", "partial_credit")


def trees_of(cells: Iterable[str]) -> list[ast.Module]:
    """Of those cells that are Python."""
    trees = []
    for code in cells:
        with suppress(FairmarkError):
            trees.append(parse(code, "", is_cell=True))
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
    parse(code, where)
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
        match node:
            case ast.Call(ast.Name("globals" | "locals" | "vars" | "dir" as name), args=[]):
                return ast.Call(ast.Name("dir" if name == "dir" else "vars"), [ast.Name(self.module)], [])
        return self.generic_visit(node)

    def visit(self, node: ast.AST) -> object:
        changed = super().visit(node)
        if isinstance(node, _DEFINITIONS) and node in self.nodes:
            return [changed, *ast.parse(f"{self.module}.{node.name} = {node.name}").body]
        return changed


def _own_imports(tree: ast.Module, uses: list[Use], notebook: NotebookNames) -> dict[str, str]:
    """The libraries that the test imports for itself. One that it changes must be the student's."""
    attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    changed = {
        ast.unparse(node).partition(".")[0] for node in attributes if not isinstance(node.ctx, ast.Load)
    }
    wanted = needs(uses) - {use.name for use in uses if use.kind != "read"} - (changed & notebook.bound)
    imports = {name: notebook.imports[name] for name in wanted & notebook.imports.keys()}
    if notebook.uses_nose:  # perhaps by `import *`
        unknown = wanted - notebook.bound - imports.keys()
        imports |= {name: _from_unittest(name, name) for name in unknown if name.startswith("assert_")}
    if all(name in imports or hasattr(builtins, name) for name in needs(uses)):  # the import is the answer
        return {
            name: line for name, line in imports.items() if name not in notebook.bound or "TestCase" in line
        }
    return imports


def _changes_to_share(uses: list[Use], notebook: NotebookNames) -> list[Use]:
    """Where the test changes a name that the student's functions may use: theirs, or a built-in one."""
    changes = [use for use in uses if use.kind != "read" and not isinstance(use.node, ast.alias)]
    usable = (notebook.used_by_functions | notebook.functions | notebook.imports.keys()) & notebook.bound
    names = {use.name for use in changes if use.name in usable}
    names |= {use.name for use in changes if use.kind == "delete"} & notebook.bound
    built_in = {use.name for use in changes if hasattr(builtins, use.name)} - notebook.bound
    names |= built_in - needs(uses)
    return [use for use in uses if use.name in names] + [use for use in changes if use.name in built_in]


def function_body(
    code: str, module: str, alias: str, notebook: NotebookNames, shares_globals: bool
) -> tuple[str, set[str]]:
    """The body, not yet indented, and the lines that it needs at the top of its file.

    Most names are fetched once, so that the code stays as it was written. A name that the notebook's own
    functions must see change, or that may rightly be missing, is used on the module, which is `alias`.
    """
    code = re.sub(r"""(?<=["'])__main__(?=\.)""", module, code)  # as in `mock.patch("__main__.double")`
    tree = ast.parse(code)
    as_written = ast.dump(tree)
    stars = {line for line in map(ast.unparse, filter(_is_for_the_top, tree.body)) if line.endswith("*")}
    stars.discard("from nose.tools import *")
    tree.body = [statement for statement in tree.body if not _is_for_the_top(statement)]
    uses = [use for use in uses_in([tree]) if use.name not in FIXTURES or use.name in notebook.bound]
    imports = _own_imports(tree, uses, notebook)
    wanted = needs(uses) - imports.keys()
    known = wanted & notebook.bound
    unknown = set() if stars else {name for name in wanted - known if not hasattr(builtins, name)}
    late = unknown | notebook.changed_by_functions | (known if wanted & _LOOKS_AT_NAMES else set())
    if shares_globals:
        on_module = [use for use in uses if use.name in late] + _changes_to_share(uses, notebook)
    else:
        on_module = [use for use in uses if use.name in late - binds(uses)]
    _OnModule(alias, on_module).visit(tree)
    if ast.dump(tree) != as_written or not _can_be_indented(code, as_written):
        code = ast.unparse(ast.fix_missing_locations(tree))
    if fetched := sorted((known | unknown) - {use.name for use in on_module}):
        code = f"from {module} import {', '.join(fetched)}\n\n{code}"
    return code, {*imports.values(), *stars}


def _can_be_indented(code: str, meaning: str) -> bool:
    """Not if it has a string of several lines."""
    try:
        block = ast.parse(f"if True:\n{indent(code, '    ')}").body[0]
    except SyntaxError:
        return False
    return isinstance(block, ast.If) and ast.dump(ast.Module(block.body, [])) == meaning
