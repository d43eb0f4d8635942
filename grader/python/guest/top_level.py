"""One module's top level, run a statement at a time under one reading."""

from __future__ import annotations

import _ast
import builtins
import os

from . import statements
from .imports import ModuleType
from .notes import LIMIT, OTHER, SYNTAX, describe, with_caret
from .parsing import Broken

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .progress import Progress

MEMORY_EXIT = 199
# The seconds that demos get before the definitions are tried alone. This decides speed, and never a mark.
DEMO_PATIENCE = 1
FILLING_PATIENCE = 5  # for those that change existing data, and so are likely to be needed

_FUTURE_ANNOTATIONS, _COROUTINE = 0x1000000, 0x80
_TASKS = {"create_task", "ensure_future", "gather", "get_running_loop"}
_STOPS = {
    "timeout": ("ran past the time limit for loading", LIMIT),
    "memory": ("ran out of memory", LIMIT),
    "hurry": ("came after too many that had to be stopped", LIMIT),
    "input": ("waits for input", OTHER),
    "crashed": ("ends the process", OTHER),
}


def _is_data(value: object) -> bool:
    return not callable(value) and not isinstance(value, ModuleType)


class TopLevel:
    def __init__(self, progress: Progress, setup: dict[str, Any], scope: dict[str, Any], text: str) -> None:
        self.progress, self.setup, self.scope, self.text = progress, setup, scope, text
        self.flags = _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.results: set[str] = set()  # the names that demos set
        self.label, self.is_quiet = "", False

    def run_cell(self, label: str, parsed: list[_ast.stmt | Broken], is_quiet: bool) -> None:
        self.label, self.is_quiet = label, is_quiet
        for index, statement in enumerate(parsed):
            if isinstance(statement, Broken):
                follows_another = index > 0 and isinstance(parsed[index - 1], Broken)
                if statement.names or not follows_another:
                    self._note_broken(statement)
            elif index == 0 or not statements.is_constant(statement):  # or it would become the docstring
                self._take(statement, f"{index} {label}".encode(errors="replace"))

    def _take(self, statement: _ast.stmt, step: bytes) -> None:
        is_demo = self._is_demo(statement)
        stop = self.progress.stopped.get(step)
        if is_demo and self.progress.only is not None and step not in self.progress.only:
            stop = stop or "hurry"
        if is_demo and self.setup["skips_demos"]:
            self._forget(statements.changes(statement))
            if not isinstance(statement, _ast.Expr) or statements.mentions(statement) & self.progress.own:
                self._note(statement.lineno, statements.title(statement), "is a demo")
        elif stop:
            reason, cause = _STOPS[stop]
            names = self._abandon(statement) if cause == LIMIT else set()
            self._note(statement.lineno, statements.title(statement), reason, names=names, cause=cause)
        else:
            before = self._functions_at_risk(statement)
            self._execute(statement, step, self._patience(statement) if is_demo else 0)
            self._keep_functions(statement, before)

    def _is_demo(self, statement: _ast.stmt) -> bool:
        if isinstance(statement, statements.DEFINITIONS):
            self.progress.definitions[statement.name] = statement
            self.progress.own.add(statement.name)
            return False
        if statements.is_main_guard(statement) and self.scope["__name__"] != "__main__":
            return False
        if not statements.is_demo(statement, self.progress.own, self.results):
            return False
        self.results |= {name for name in statements.changes(statement) if self._holds_data(name)}
        self.progress.has_demos = True
        return True

    def _holds_data(self, name: str) -> bool:
        return _is_data(self.scope.get(name, getattr(builtins, name, None)))

    def _patience(self, demo: _ast.stmt) -> int:
        if not self.progress.has_functions:
            return 0  # the answers are variables, and this may be what sets them
        if any(name in self.scope and self._holds_data(name) for name in statements.changes(demo)):
            return FILLING_PATIENCE
        return DEMO_PATIENCE

    def _forget(self, names: set[str]) -> set[str]:
        """A variable whose statement did not run has no value, rather than an earlier one."""
        variables = set(filter(self._holds_data, names))
        for name in variables:
            self.scope.pop(name, None)
        return variables

    def _abandon(self, statement: _ast.stmt) -> set[str]:
        """The names that are left without a value. A test that wants one of them goes to a person."""
        return self._forget(statements.might_change(statement, self.progress.definitions))

    def _functions_at_risk(self, statement: _ast.stmt) -> dict[str, Any]:
        """The functions, classes and modules that are in use, and whose names the statement sets."""
        return {
            name: self.scope.get(name, getattr(builtins, name, None))
            for name in statements.binds(statement)
            if not self._holds_data(name) and self._is_in_use(name)
        }

    def _is_in_use(self, name: str) -> bool:
        return name in self.progress.definitions or f"{name}(" in self.text or f"{name}." in self.text

    def _keep_functions(self, statement: _ast.stmt, before: dict[str, Any]) -> None:
        """Notice `median = median([3, 1, 2])` and `list = [4, 5]`, and undo them if the reading does."""
        for name in filter(self._holds_data, sorted(before)):
            self.progress.has_hidden_names = True
            if self.setup["keeps_functions"]:
                self.scope[name] = before[name]
                reason = f"hides what `{name}` meant before"
                self._note(statement.lineno, f"the assignment to `{name}`", reason)

    def _execute(self, statement: _ast.stmt, step: bytes, patience: int) -> None:
        self.progress.enter(step, patience)
        try:
            code = compile(_ast.Module([statement], []), self.label, "exec", self.flags, dont_inherit=True)
            self.flags |= code.co_flags & _FUTURE_ANNOTATIONS
            if code.co_flags & _COROUTINE or self._needs_a_loop({*code.co_names}):
                from .jupyter import run_in_loop

                run_in_loop(code, self.scope)
            else:
                exec(code, self.scope)
        except MemoryError:
            os._exit(MEMORY_EXIT)
        except BaseException as error:
            self._note_failure(statement, error)
        finally:
            self.progress.leave()

    def _needs_a_loop(self, names: set[str]) -> bool:
        """In Jupyter, one is always running."""
        if self.scope["__name__"] != "__main__" or "run_until_complete" in names:
            return False
        return "asyncio" in names and not names.isdisjoint(_TASKS)

    def _note_failure(self, statement: _ast.stmt, error: BaseException) -> None:
        from .jupyter import needs_jupyter

        line, title, names = statement.lineno, statements.title(statement), statements.binds(statement)
        if isinstance(error, NotImplementedError) and isinstance(statement, _ast.Raise):
            return  # a handout's placeholder, left in beside the answer
        if isinstance(error, SyntaxError) and error.filename == self.label:
            self._note_syntax(error, error.lineno or line, title, names)
        elif needs_jupyter(error, self.progress.has_commands):
            reason = "needs a shell or Jupyter's history"
            self._note(line, title, reason, describe(error), self._abandon(statement), LIMIT)
        else:
            if root := self.progress.notes.behind(error):
                earlier_names, cause = root
                earlier_names |= self._abandon(statement) if cause == LIMIT else names
            reason = {EOFError: "waits for input", SystemExit: "exits"}.get(type(error), "fails")
            self._note(line, title, reason, describe(error), set() if root else names)

    def _note_broken(self, block: Broken) -> None:
        if isinstance(block.error, SyntaxError):
            self._note_syntax(block.error, block.line, block.title, block.names)
        else:
            names = self._forget(block.names) | block.names
            self._note(block.line, block.title, "is too long or too deeply nested", names=names, cause=LIMIT)

    def _note_syntax(self, error: SyntaxError, line: int, title: str, names: set[str]) -> None:
        text = "".join(self.progress.lines[self.label][line - 1 : line])
        self._note(line, title, "has a syntax error", with_caret(error, text), names, SYNTAX)

    def _note(
        self,
        line: int,
        title: str,
        reason: str,
        detail: str = "",
        names: set[str] | None = None,
        cause: str = OTHER,
    ) -> None:
        if not self.is_quiet or (names and cause == LIMIT):
            text = f"{self.label}, line {line}: skipped {title}, which {reason}."
            self.progress.notes.add(self.scope, text, detail, names or set(), cause)
