"""Is a slow top-level statement a demo, or do the definitions depend on it?

The answer errs towards "needed": that costs time, where the other mistake would cost marks.
"""

from __future__ import annotations

import _ast

from .parsing import walk

_FUNCTIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.Lambda)
DEFINITIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef, _ast.Import, _ast.ImportFrom)
_MUTATORS = {"append", "extend", "insert", "add", "update", "setdefault", "sort", "appendleft"}


def _root(node: _ast.AST) -> set[str]:
    while isinstance(node, (_ast.Attribute, _ast.Subscript)):
        node = node.value
    return {node.id} if isinstance(node, _ast.Name) else set()


def _locals(node: _ast.AST) -> set[str]:
    names: set[str] = set()
    for function in (n for n in walk(node) if isinstance(n, _FUNCTIONS)):
        inside = list(walk(function))
        own = {n.arg for n in inside if isinstance(n, _ast.arg)}
        own |= {n.id for n in inside if isinstance(n, _ast.Name) and isinstance(n.ctx, _ast.Store)}
        names |= own - {name for n in inside if isinstance(n, _ast.Global) for name in n.names}
    return names


def _reads(node: _ast.AST) -> set[str]:
    if isinstance(node, _ast.ClassDef):  # one method's locals must not hide another's globals
        return set().union(*map(_reads, [*node.bases, *node.decorator_list, *node.body]))
    names = {n.id for n in walk(node) if isinstance(n, _ast.Name) and isinstance(n.ctx, _ast.Load)}
    defaults = node.args.defaults if isinstance(node, _FUNCTIONS) else []
    return (names - _locals(node)).union(*map(_reads, defaults))


def writes(node: _ast.AST) -> set[str]:
    """The global names that this code binds or fills."""
    names: set[str] = set()
    for n in walk(node):
        if isinstance(getattr(n, "ctx", None), _ast.Store) or (
            isinstance(n, _ast.Attribute) and n.attr in _MUTATORS
        ):
            names |= _root(n)
    return names - _locals(node)


def _loop_variables(statement: _ast.stmt) -> set[str]:
    """Nobody runs a loop to set its variable, though a definition may well use the same name."""
    loops = (n for n in walk(statement) if isinstance(n, (_ast.For, _ast.comprehension)))
    return {n.id for loop in loops for n in walk(loop.target) if isinstance(n, _ast.Name)}


def binds(statement: _ast.stmt) -> set[str]:
    """The names that are missing if this statement does not run."""
    if isinstance(statement, (_ast.Import, _ast.ImportFrom)):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef)):
        return {statement.name}
    return writes(statement).union(*(binds(n) for n in walk(statement) if isinstance(n, DEFINITIONS)))


class Needs:
    def __init__(self, statements: list[_ast.stmt]) -> None:
        self.definitions = {name: s for s in statements if isinstance(s, DEFINITIONS) for name in binds(s)}
        self.needed = {s for s in statements if any(self._defines(n) for n in walk(s))}
        wanted: set[str] = set().union(*map(_reads, self.needed))
        effects = {s: self.effects(s) - _loop_variables(s) for s in statements if s not in self.needed}
        while found := [s for s, names in effects.items() if names & wanted]:
            for statement in found:
                self.needed.add(statement)
                wanted |= _reads(statement)
                del effects[statement]

    @staticmethod
    def _defines(node: _ast.AST) -> bool:
        is_lambda = isinstance(node, _ast.Assign) and isinstance(node.value, _ast.Lambda)
        return is_lambda or isinstance(node, DEFINITIONS)

    def effects(self, statement: _ast.stmt) -> set[str]:
        """The names that it sets: itself, through the functions that it calls, or by handing them to one."""
        names, seen = binds(statement), set()
        todo = _reads(statement)
        while todo:
            seen.add(name := todo.pop())
            if definition := self.definitions.get(name):
                names |= writes(definition)
                todo |= _reads(definition) - seen
        for node in walk(statement):
            if isinstance(node, _ast.Expr) and isinstance(call := node.value, _ast.Call):
                parts = [call.func, *call.args, *(keyword.value for keyword in call.keywords)]
                if _root(call.func) != {"print"}:
                    names |= set().union(*map(_root, parts)) - self.definitions.keys()
        return names
