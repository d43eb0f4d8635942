"""What a top-level statement is, going by its syntax alone."""

from __future__ import annotations

import _ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

DEFINITIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef)
IMPORTS = (_ast.Import, _ast.ImportFrom)
_LOOPS = (_ast.For, _ast.AsyncFor, _ast.While)
_SCOPES = (*DEFINITIONS, _ast.Lambda)


def walk(node: _ast.AST) -> Iterator[_ast.AST]:
    """What runs when this does, and so not the insides of functions and classes."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        if isinstance(node, _SCOPES):
            continue
        for field in node._fields:
            value = getattr(node, field, None)
            children = value if isinstance(value, list) else [value]
            stack.extend(child for child in children if isinstance(child, _ast.AST))


def _root(node: _ast.AST) -> str:
    """The `a` of `a.b[0]`."""
    while isinstance(node, (_ast.Attribute, _ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, _ast.Name) else ""


def _dotted(node: _ast.AST) -> str:
    if isinstance(node, _ast.Attribute) and isinstance(node.value, _ast.Name):
        return f"{node.value.id}.{node.attr}"
    return getattr(node, "attr", "") or _root(node)


def _bare_call(node: _ast.AST) -> str:
    """The `a` of the statement `a.b()`."""
    return _root(node.value.func) if isinstance(node, _ast.Expr) and isinstance(node.value, _ast.Call) else ""


def mentions(statement: _ast.AST) -> set[str]:
    return {node.id for node in walk(statement) if isinstance(node, _ast.Name)}


def binds(statement: _ast.AST) -> set[str]:
    """The names that it gives a value."""
    names = set()
    for node in walk(statement):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, _ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, _ast.Name) and not isinstance(node.ctx, _ast.Load):
            names.add(node.id)
    return names


def changes(statement: _ast.AST) -> set[str]:
    """The names whose values it sets or seems to work on. Nobody runs a loop to set its variable."""
    names = binds(statement) | changes_in_place(statement)
    for node in walk(statement):
        if isinstance(node, (_ast.For, _ast.comprehension)):
            names -= mentions(node.target)
            if mentions(node.target) & changes_in_place(node):
                names |= mentions(node.iter)  # as `for row in TABLE: row.append(0)` does
    return names


def changes_in_place(statement: _ast.AST) -> set[str]:
    """The names whose values it seems to work on, as `a[0] = 1` and `a.sort()` do."""
    names = set()
    for node in walk(statement):
        if isinstance(node, (_ast.Attribute, _ast.Subscript)) and not isinstance(node.ctx, _ast.Load):
            names.add(_root(node))
        names.add(_bare_call(node))
    return names - {""}


def might_change(statement: _ast.AST, definitions: dict[str, _ast.stmt]) -> set[str]:
    """As `changes`, with what it hands to a procedure, and what the functions that it calls work on."""
    names = changes(statement)
    for node in walk(statement):
        if _bare_call(node) not in ("", "print"):
            names |= mentions(node)
    seen: set[str] = set()
    todo = mentions(statement)
    while todo:
        name = todo.pop()
        seen.add(name)
        body = getattr(definitions.get(name), "body", [])
        local = set().union(*map(binds, body))
        local |= {each.arg for each in getattr(getattr(definitions.get(name), "args", None), "args", ())}
        for inner in body:
            names |= changes_in_place(inner) - local
            names.update(*(node.names for node in walk(inner) if isinstance(node, _ast.Global)))
            todo |= mentions(inner) - seen
    return names


def is_constant(statement: _ast.stmt) -> bool:
    return isinstance(statement, _ast.Expr) and isinstance(statement.value, _ast.Constant)


def is_main_guard(statement: _ast.stmt) -> bool:
    return isinstance(statement, _ast.If) and mentions(statement.test) == {"__name__"}


def is_demo(statement: _ast.stmt, own: set[str], results: set[str]) -> bool:
    """A demo defines nothing. It loops, is a bare call, calls `own` code, or uses demos' `results`."""
    nodes = list(walk(statement))
    if any(isinstance(node, (*DEFINITIONS, *IMPORTS)) for node in nodes):
        return False
    called = {_root(node.func) for node in nodes if isinstance(node, _ast.Call)}
    if isinstance(statement, _ast.Expr):
        return bool(called)
    if isinstance(statement, _ast.Assign) and (changes(statement) & own) - called:
        return False  # as in `solve = memoized(solve)`, which is part of the answer
    if called & own or mentions(statement) & results:
        return True
    return any(isinstance(node, (*_LOOPS, _ast.Delete)) for node in nodes)


def title(statement: _ast.stmt) -> str:
    """What a note calls it."""
    if isinstance(statement, DEFINITIONS):
        return f"the {'class' if isinstance(statement, _ast.ClassDef) else 'function'} `{statement.name}`"
    if isinstance(statement, IMPORTS):
        return f"the import of `{getattr(statement, 'module', None) or statement.names[0].name}`"
    if isinstance(statement, (_ast.Assign, _ast.AugAssign, _ast.AnnAssign)) and changes(statement):
        return f"the assignment to `{min(changes(statement))}`"
    if _bare_call(statement):
        return f"a call to `{_dotted(statement.value.func)}`"  # type: ignore[attr-defined]
    if isinstance(statement, _LOOPS):
        return "a loop"
    return "a block" if hasattr(statement, "body") else "a line"
