"""Run a student's top level statement by statement, skipping what fails.

Each statement is announced first. If it overruns or ends the process, the supervisor starts again with that
statement in `stopped`, so nothing half-done is left behind, and a bare `except:` cannot hold out.
"""

from __future__ import annotations

import _ast
import _thread
import os
import sys

from .imports import Importer, seed_random
from .needs import DEFINITIONS, Needs, binds
from .parsing import parse, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MEMORY_EXIT = 199
_FUTURE_ANNOTATIONS = 0x1000000
_REASONS = {
    "slow": "ran for too long",
    "timeout": "ran past the time limit",
    "memory": "ran out of memory",
    "crashed": "ended the process, or left something running",
}


def describe(error: BaseException) -> str:
    try:
        text = str(error)[:2000]
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


class Loader:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.setup = setup
        self.importer = Importer(setup, self._run)
        self.announce: Callable[[tuple[str, int], bool], None] | None = None
        self.lines: dict[str, list[str]] = {}  # the student's own code, by the name in its frames
        self.notes: list[tuple[str, str, str]] = []  # module, text, detail
        self.skipped_for_time: set[str] = set()
        self.running: list[tuple[tuple[str, int], bool]] = []
        self.pid = os.getpid()

    def install(self) -> None:
        """Import what the course provides. No student code runs yet."""
        sys.meta_path.insert(0, self.importer)
        for name in self.setup["preload"]:
            __import__(name)

    def load(self) -> None:
        self.pid = os.getpid()
        # Not before now, or the supervisor's own `import select` could run a student's select.py.
        self.importer.admit(self.setup["sources"], self.setup["aliases"])
        seed_random()
        for name in self.setup["entries"]:
            self.module(name)
        # A helper that is imported inside a function should not run its demos on a test's clock.
        for name in self.setup["sources"]:
            if name not in sys.modules and any(self._imports(line, name) for line in self._all_lines()):
                self.module(name)
        self.announce = None

    def module(self, name: str) -> Any:
        if name in self.setup["sources"] and not hasattr(sys.modules.get(name), "__fairmark__"):
            sys.modules.pop(name, None)  # the student's queue.py, and not the library's
        __import__(name)
        return sys.modules[name]

    def _all_lines(self) -> list[str]:
        return [line for lines in self.lines.values() for line in lines if "import" in line]

    @staticmethod
    def _imports(line: str, name: str) -> bool:
        words = line.replace(",", " ").split()
        return words[0] in ("import", "from") and name in words[1:] and name not in sys.stdlib_module_names

    def _run(self, module: Any) -> None:
        name = module.__name__
        if name in self.setup["provided"]:
            path, text = self.setup["provided"][name]
            module.__file__ = os.path.abspath(path)
            exec(compile(text, path, "exec", dont_inherit=True), vars(module))
            return
        path, cells = self.setup["sources"][name]
        vars(module).update(
            __file__=os.path.abspath(path), __builtins__=self.importer.builtins, __fairmark__=1
        )
        statements = [pair for label, text in cells for pair in self._parse(name, label, text)]
        needs = None
        flags = 0
        for index, (label, statement) in enumerate(statements):
            reason = self.setup["stopped"].get((name, index))
            essential = isinstance(statement, DEFINITIONS)
            if (
                self.setup["hurry"]
                and not essential
                and any(isinstance(n, _ast.Call) for n in walk(statement))
            ):
                reason = "timeout"
            if reason:
                needs = needs or Needs([s for _, s in statements])
                essential = reason == "slow" and statement in needs.needed
                if not essential:
                    self._note(name, label, statement.lineno, _REASONS[reason])
                    if reason in ("slow", "timeout"):
                        self.skipped_for_time |= needs.effects(statement)
                    continue
            flags |= self._execute(module, label, statement, flags, ((name, index), essential))

    def _parse(self, name: str, label: str, text: str) -> list[tuple[str, _ast.stmt]]:
        def report(line: int, error: SyntaxError) -> None:
            self._note(name, label, line, "has a syntax error", f"{type(error).__name__}: {error.msg}")

        self.lines[label] = text.split("\n")
        return [(label, statement) for statement in parse(text, label, report)]

    def _execute(
        self, module: Any, label: str, statement: _ast.stmt, flags: int, step: tuple[tuple[str, int], bool]
    ) -> int:
        """Run one statement. Returns the `__future__` flags that later ones inherit."""
        self.running.append(step)
        threads = _thread._count()
        try:
            if self.announce:
                self.announce(*step)
            code = compile(_ast.Module([statement], []), label, "exec", flags, dont_inherit=True)
            exec(code, vars(module))
            if self.announce and not step[1] and _thread._count() > threads:
                os._exit(1)  # the thread would run on every test's clock
            return int(code.co_flags & _FUTURE_ANNOTATIONS)
        except BaseException as error:
            if isinstance(error, MemoryError):
                os._exit(MEMORY_EXIT)
            reason = {EOFError: "waits for input", SystemExit: "exits"}.get(type(error), "fails")
            self._note(module.__name__, label, statement.lineno, reason, describe(error))
            if isinstance(error, NameError) and error.name in self.skipped_for_time:
                self.skipped_for_time |= binds(statement)
            return 0
        finally:
            if os.getpid() != self.pid:
                os._exit(0)  # the statement forked, and this is the copy
            self.running.pop()
            if self.announce and self.running:
                self.announce(*self.running[-1])

    def _note(self, module: str, label: str, line: int, reason: str, detail: str = "") -> None:
        if len(self.notes) < 200:
            self.notes.append((module, f"{label}, line {line}: skipped a statement that {reason}.", detail))

    def traceback(self, error: BaseException) -> str:
        """The student's own frames."""
        frames = []
        trace = error.__traceback__
        while trace:
            code, row = trace.tb_frame.f_code, trace.tb_lineno or 0
            if lines := self.lines.get(code.co_filename):
                source = lines[row - 1].strip()[:200] if 0 < row <= len(lines) else ""
                frames.append(f'  File "{code.co_filename}", line {row}, in {code.co_name}\n    {source}')
            trace = trace.tb_next
        if len(frames) > 12:
            frames[4:-6] = [f"  ... {len(frames) - 10} more frames"]
        return "\n".join(frames)
