"""Provided modules that keep a record, such as a count of comparisons.

A test normally imports its own copy of a provided module, which the student's code cannot tamper with. But a
count in that copy would stay at 0 whatever the code did. So if the reference or a test changes what the
module keeps, the tests get the sandbox's copy. If only a student's code does, a person looks.
"""

import sys

from grader.judge.connection import Connection
from grader.python.guest.module_state import summary


class ProvidedState:
    """Watches one test."""

    def __init__(self, connection: Connection, is_reference: bool) -> None:
        self.connection = connection
        self.changed: set[str] = set()
        self.before = self._summaries() if is_reference else {}
        connection.before_request = self._look_here if self.before else None

    def _imported(self) -> list[str]:
        return [name for name in self.connection.suite.provided if name in sys.modules]

    def _summaries(self) -> dict[str, object]:
        return {name: summary(sys.modules[name]) for name in self._imported()}

    def _look_here(self) -> None:
        if self.connection.talk.requests < 20:  # a test sets its scene early
            self.changed |= {
                name for name, now in self._summaries().items() if now != self.before.get(name, now)
            }

    def changed_modules(self) -> tuple[str, ...]:
        """Call it once the test has run. It may raise Stop."""
        talk, imported = self.connection.talk, self._imported()
        self.connection.before_request = None
        if imported and talk.requests and not talk.stopped:
            there = self.connection.ask("changed_modules")
            self.changed |= {name for name in there if type(name) is str and name in imported}
        return tuple(sorted(self.changed))
