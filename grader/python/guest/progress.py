"""What one load has done and learnt so far, across all of the student's modules."""

from __future__ import annotations

import _ast
import _thread
import marshal
import os

from .notes import Notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Progress:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.announce: Callable[[bytes, int], None] | None = None  # tells the supervisor, while it watches
        self.running: list[tuple[bytes, int, int]] = []  # each statement's name, patience and process
        # Why each statement was stopped; and, once many have been, the only demos that may still run.
        self.stopped, self.only = marshal.loads(setup["history"])
        self.lines: dict[str, list[str]] = {}  # the student's own code, by the name in its frames
        self.notes = Notes()
        self.definitions: dict[str, _ast.stmt] = {}
        self.own = {name.rpartition(".")[2] for name in setup["sources"]}  # modules, functions and classes
        texts = (text for _, cells, _ in setup["sources"].values() for _, text, _ in cells)
        self.has_functions = any("def " in text or "class " in text for text in texts)
        self.has_demos = self.has_hidden_names = self.has_commands = False

    def enter(self, step: bytes, patience: int) -> None:
        self.running.append((step, patience, os.getpid()))
        if self.announce:
            self.announce(step, patience)

    def leave(self) -> None:
        if os.getpid() != self.running.pop()[2]:
            os._exit(0)  # the statement forked, and this is the copy
        if self.announce and self.running:
            self.announce(*self.running[-1][:2])

    def report(self) -> tuple[Any, ...]:
        """What `LoadReport` in judge/loaded_work.py holds."""
        has_demos, has_threads = self.has_demos and self.has_functions, _thread._count() > 0
        return self.notes.plain(), has_demos, self.has_hidden_names, has_threads, self.has_commands
