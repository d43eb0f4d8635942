"""Whose attempt is graded next."""

import threading
import time
from collections.abc import Iterable
from typing import NamedTuple


class Ticket(NamedTuple):
    attempt: int
    assignment: str
    student: str
    awaited: bool  # it has never been graded, so someone may be watching


class Queue:
    """A student has one attempt running at most. The next turn is theirs who has waited longest for one."""

    def __init__(self) -> None:
        self._waiting: dict[int, Ticket] = {}
        self._running: dict[str, int] = {}
        self._since: dict[str, float] = {}  # when each student began to wait
        self._changed = threading.Condition()
        self._closed = False

    def add(self, tickets: Iterable[Ticket]) -> None:
        with self._changed:
            for ticket in tickets:
                if self._running.get(ticket.student) != ticket.attempt:
                    self._waiting.setdefault(ticket.attempt, ticket)
                    self._since.setdefault(ticket.student, time.monotonic())
            self._changed.notify_all()

    def _place(self, ticket: Ticket) -> tuple[bool, float, int]:
        return not ticket.awaited, self._since[ticket.student], -ticket.attempt  # the newest matters most

    def take(self) -> Ticket | None:
        """Waits for one. None means that the queue is closed."""
        with self._changed:
            while not self._closed:
                free = (ticket for ticket in self._waiting.values() if ticket.student not in self._running)
                if ticket := min(free, key=self._place, default=None):
                    self._running[ticket.student] = ticket.attempt
                    return self._waiting.pop(ticket.attempt)
                self._changed.wait()
        return None

    def done(self, ticket: Ticket) -> None:
        with self._changed:
            del self._running[ticket.student], self._since[ticket.student]
            if any(other.student == ticket.student for other in self._waiting.values()):
                self._since[ticket.student] = time.monotonic()
            self._changed.notify_all()

    def ahead_of(self, attempt: int) -> int | None:
        """How many students come first. None if the attempt is not waiting its turn."""
        with self._changed:
            if not (ticket := self._waiting.get(attempt)):
                return None
            place = self._place(ticket)
            return len(
                {t.student for t in self._waiting.values() if self._place(t) < place} - {ticket.student}
            )

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
