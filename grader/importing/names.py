"""Which global names some code reads, binds and deletes."""

import ast
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from grader.course.python_code import Function

_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Use(NamedTuple):
    name: str
    kind: Literal["read", "bind", "delete"]
    node: ast.AST
    is_deferred: bool = False  # within a function, which runs later


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def uses_in(nodes: Iterable[ast.AST]) -> list[Use]:
    """About in the order that they happen."""
    return [use for node in nodes for use in _uses(node)]


def _less_locals(nodes: list[ast.AST], parameters: set[str]) -> list[Use]:
    uses = uses_in(nodes)
    declared: set[str] = set()
    for node in nodes:
        for inner in ast.walk(node):
            if isinstance(inner, ast.Global):
                declared.update(inner.names)
    local = parameters | {use.name for use in uses if use.kind != "read"}
    return [use for use in uses if use.name not in local or use.name in declared]


def _uses(node: ast.AST) -> Iterator[Use]:
    if isinstance(node, Function | ast.Lambda):
        yield from uses_in([*getattr(node, "decorator_list", ()), node.args])
        parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
        yield from (use._replace(is_deferred=True) for use in _less_locals(body, parameters))
    elif isinstance(node, ast.ClassDef):
        yield from uses_in([*node.decorator_list, *node.bases, *node.keywords])
        yield from (use for use in uses_in(node.body) if use.is_deferred)
        yield from (use for use in _less_locals([*node.body], set()) if not use.is_deferred)
    elif isinstance(node, _COMPREHENSIONS):
        first = uses_in([node.generators[0].iter])
        yield from first
        yield from (use for use in _less_locals(list(ast.iter_child_nodes(node)), set()) if use not in first)
    elif isinstance(node, ast.Name):
        if isinstance(node.ctx, ast.Load):
            yield Use(node.id, "read", node)
        else:
            yield Use(node.id, "bind" if isinstance(node.ctx, ast.Store) else "delete", node)
    elif isinstance(node, ast.alias):
        yield Use(bound_by(node), "bind", node)
    else:
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            yield Use(node.target.id, "read", node.target)
        if isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            yield Use(node.name, "bind", node)
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            children.reverse()  # the value comes first
        yield from uses_in(children)
    if isinstance(node, Function | ast.ClassDef):
        yield Use(node.name, "bind", node)


def binds(uses: Iterable[Use]) -> set[str]:
    return {use.name for use in uses if use.kind == "bind"}


def needs(uses: list[Use]) -> set[str]:
    """The names that must have a value before the code starts."""
    first: dict[str, Use] = {}
    for use in sorted(uses, key=lambda use: use.is_deferred):
        first.setdefault(use.name, use)
    return {name for name, use in first.items() if use.kind != "bind"}
