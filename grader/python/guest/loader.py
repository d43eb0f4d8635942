"""Run a student's top level statement by statement, leaving out what fails.

Each statement is announced first. If it overruns or ends the process, the supervisor starts again with that
statement in `history`, so nothing half-done is left behind, and a bare `except:` cannot hold out.
"""

from __future__ import annotations

import _ast
import builtins
import gc
import os
import sys
from _frozen_importlib import ModuleSpec

from . import libraries, parsing
from .imports import MARK, Importer, Inert, ModuleType, seed_random
from .progress import Progress
from .top_level import TopLevel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .jupyter import Syntax
    from .rewinding import CellToRun as Cell


class Loader:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.setup = setup
        self.importer = Importer(setup, self._run_module)
        self.progress = Progress(setup)
        self.syntax: Syntax | None = None
        self.hidden: dict[str, Any] = {}  # the student's modules whose names the interpreter keeps for itself
        self.pid = os.getpid()

    def install(self) -> None:
        """Import the libraries that the code will use. No student code runs yet."""
        self.setup["home"] = os.getcwd()
        self.importer.install()
        vars(builtins).update(exit=sys.exit, quit=sys.exit, get_ipython=self._shell)
        for name in ("display", "help"):
            vars(builtins).setdefault(name, Inert(name))
        gc.disable()  # importing a library makes many objects, and no garbage
        for name in self.setup["preload"]:
            __import__(name)
        self.reachable = libraries.reachable(self.setup)
        libraries.import_installed(self.reachable, self.importer)
        gc.freeze()
        gc.enable()

    def load(self) -> None:
        sources = self.setup["sources"]
        self.importer.admit({name: source[0] for name, source in sources.items()})
        self.importer.folded |= self.setup["aliases"]
        if self.progress.announce:
            sys.path.append(self.setup["home"])  # for the processes that `multiprocessing` spawns
        seed_random()
        # Helpers too: one that is imported inside a function should not run its top level on a test's clock.
        for name in self.reachable:
            if name in self.setup["entries"] or (name in sources and name in self.importer.names):
                self.module(name)
        self.progress.announce = None

    def module(self, name: str) -> Any:
        if name in self.setup["sources"] and name not in self.importer.names:
            if name not in self.hidden:
                self._run_module(self.hidden.setdefault(name, ModuleType(name)))
            return self.hidden[name]
        __import__(name)
        return sys.modules[name]

    def _shell(self) -> Any:
        from .jupyter import Shell

        return Shell(self.importer, self.progress, self._run_cells)

    def _run_module(self, module: Any) -> None:
        name, scope = module.__name__, vars(module)
        scope[MARK] = name
        if name in self.setup["provided"]:
            path, text = self.setup["provided"][name]
            module.__file__ = os.path.join(self.setup["home"], path)
            exec(compile(text, path, "exec", dont_inherit=True), scope)
            return
        path, cells, is_notebook = self.setup["sources"][name]
        scope.update(__file__=os.path.join(self.setup["home"], path), __builtins__=vars(builtins))
        if module.__spec__:  # or a pool that pickles its functions would wait for this import to end
            module.__spec__._initializing = False
        if is_notebook:
            scope.update(__name__="__main__", __spec__=ModuleSpec("__main__", None))
        if self.progress.announce and (is_notebook or name in self.setup["entries"][:1]):
            sys.modules["__main__"] = module
        if self.setup.get("checks") is None:
            self._run_cells(cells, scope, is_notebook)
        else:
            with self.importer.library_only():
                from .rewinding import Rewinder

            rewinder = Rewinder(
                cells, scope, self.setup["checks"], self._cell_runner(cells, scope, is_notebook)
            )
            scope["_rewind_to"] = rewinder.rewind
            rewinder.load()

    def _parse(self, label: str, text: str, is_notebook: bool) -> list[_ast.stmt | parsing.Broken]:
        self.progress.lines[label] = text.split("\n")
        has_prompt = text.lstrip().startswith("In [")  # which parses, as an annotation
        whole = None if has_prompt else parsing.parse_whole(text)
        if whole is not None and not is_notebook:
            return list(whole)
        with self.importer.library_only():
            if is_notebook:
                import linecache  # for `inspect.getsource`

                linecache.cache[label] = (len(text), None, text.splitlines(keepends=True), label)
            return list(self._repair(text, is_notebook) if whole is None else whole)

    def _repair(self, text: str, is_notebook: bool) -> Iterator[_ast.stmt | parsing.Broken]:
        def syntax() -> Syntax:
            from .jupyter import Syntax

            self.syntax = self.syntax or Syntax(self.setup["ipython"])
            return self.syntax

        def translate(block: str) -> str:
            return syntax().block(block) if any(sign in block for sign in "%!?") else block

        first_line = 1
        if text.lstrip("\n").startswith((" ", "\t", ">>>", "In [")) or is_notebook:
            text, first_line = syntax().cell(text)
        return parsing.parse_blocks(text, first_line, translate)

    def _cell_runner(
        self, cells: list[Cell], scope: dict[str, Any], is_notebook: bool
    ) -> Callable[[Cell], None]:
        top_level = TopLevel(self.progress, self.setup, scope, "\n".join(text for _, text, _ in cells))

        def run(cell: Cell) -> None:
            label, text, is_quiet = cell
            top_level.run_cell(label, self._parse(label, text, is_notebook), is_quiet)

        return run

    def _run_cells(self, cells: list[Cell], scope: dict[str, Any], is_notebook: bool) -> None:
        run = self._cell_runner(cells, scope, is_notebook)
        for cell in cells:
            run(cell)

    def traceback(self, error: BaseException) -> str:
        """The student's own frames."""
        frames = []
        trace = error.__traceback__
        while trace:
            code, row = trace.tb_frame.f_code, trace.tb_lineno or 0
            if lines := self.progress.lines.get(code.co_filename):
                source = lines[row - 1].strip()[:200] if 0 < row <= len(lines) else ""
                frames.append(f'  File "{code.co_filename}", line {row}, in {code.co_name}\n    {source}')
            trace = trace.tb_next
        if len(frames) > 12:
            frames[4:-6] = [f"  ... {len(frames) - 10} more frames"]
        return "\n".join(frames)
