"""`_rewind_to`: a notebook as it stood at one of its checks, which is where Otter and nbgrader test it."""

from __future__ import annotations

import _ast
import io
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from . import parsing, statements
from .imports import GENERATORS

CellToRun = tuple[str, str, bool]  # its label, its code, and whether its faults go without a note
_DATA = ("builtins", "collections", "numpy", "pandas")  # whose values have a `copy` that can be trusted
MAX_COPY_BYTES = 16 << 20


def _key(check: str) -> str:
    return re.sub(r"[^\w-]", "_", check)


class Rewinder:
    def __init__(
        self,
        cells: list[CellToRun],
        scope: dict[str, Any],
        checks: dict[str, tuple[bool, tuple[str, ...]]],
        run: Callable[[CellToRun], None],
    ) -> None:
        self.cells, self.scope, self.run = cells, scope, run
        self.test_cells = {label for label, (is_test, _) in checks.items() if is_test}
        self.places: dict[str, int] = {}  # how many cells come before each check; the last of a name counts
        for index, (label, _, _) in enumerate(cells):
            is_test, names = checks.get(label, (False, ()))
            self.places |= {_key(name): index if is_test else index + 1 for name in names}
        self.kept: dict[int, dict[str, Any]] = {}

    def load(self) -> None:
        places = set(self.places.values())
        for index, cell in enumerate(self.cells):
            if index in places:
                self.kept[index] = dict(self.scope)
            self._protect(cell[1])
            self.run(cell)

    def _protect(self, code: str) -> None:
        """Give earlier checks a copy of the data that this code may change in place, as `xs.sort()` does."""
        if not self.kept:
            return
        body = parsing.parse_whole(code) or []
        nodes = [node for statement in body for node in statements.walk(statement)]
        names = {name for statement in body for name in statements.changes_in_place(statement)}
        names |= {getattr(node.target, "id", "") for node in nodes if isinstance(node, _ast.AugAssign)}
        for value in [self.scope[name] for name in names if name in self.scope]:
            is_data = type(value).__module__.partition(".")[0] in _DATA and hasattr(type(value), "copy")
            holders = [(kept, key) for kept in self.kept.values() for key in kept if kept[key] is value]
            if holders and is_data and sys.getsizeof(value) <= MAX_COPY_BYTES:
                copy = value.copy()
                for kept, key in holders:
                    kept[key] = copy

    def rewind(self, check: str, again: bool = False, before_each_cell: str = "") -> None:
        """Give each name the value that it had at this check. `again` runs the cells before it once more."""
        place = self.places.get(_key(check), len(self.cells))
        self.scope.update(self.kept.get(place, {}))
        if not again:
            return
        for name in GENERATORS:
            if seed := getattr(sys.modules.get(name), "seed", None):
                seed(0)
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            for cell in self.cells[:place]:
                if cell[0] not in self.test_cells:
                    exec(before_each_cell, self.scope)
                    self.run(cell)
