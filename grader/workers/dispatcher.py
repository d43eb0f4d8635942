"""Keep one process's workers busy with the queue. Every process that serves the course has a dispatcher."""

import logging
import threading
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from uuid import uuid4

from django.db import connection

from grader.errors import FairmarkError
from grader.gradebook.audit_log import Actor
from grader.text import printable
from grader.workers import public_runs, queue
from grader.workers.assignment_cache import AssignmentCache
from grader.workers.lanes import Lanes
from grader.workers.models import Lane, Ticket
from grader.workers.repeating import repeat
from grader.workers.runs import Run

POLL_SECONDS = 0.5  # for what other processes add to the queue
UPKEEP_SECONDS = 2.0
SERVICE = Actor("the service", "graded again")
log = logging.getLogger(__name__)


class Dispatcher:
    """One thread takes tickets while a lane has room. Other threads each see one ticket's run through."""

    def __init__(self, assignment_cache: AssignmentCache, lanes: Lanes) -> None:
        self.assignment_cache, self.lanes = assignment_cache, lanes
        self._holder = uuid4().hex
        self._running: list[Ticket] = []
        self._taken: SimpleQueue[Ticket] = SimpleQueue()
        self._threads = 0
        self._runs: dict[str, Run] = {}
        self._quick_seconds: dict[str, float] = {}  # by the digest of an assignment's files
        self._reported: dict[str, str] = {}
        self._making = threading.Lock()
        self._timing = threading.Lock()
        self._woken = threading.Event()
        self._stopped = threading.Event()

    def start(self) -> None:
        repeat(self._upkeep, UPKEEP_SECONDS)
        repeat(self._fill_lanes, POLL_SECONDS, self._woken)

    def stop(self) -> None:
        self._stopped.set()
        with suppress(FairmarkError):  # the leases run out by themselves
            queue.give_back(self._holder)

    def wake(self) -> None:
        """Look at the queue now, as something has been added."""
        self._woken.set()

    def regrade(self, name: str, actor: Actor) -> int:
        """Put every attempt that is out of date in the queue, and return how many there are."""
        record = self.assignment_cache.record(name, fresh=True)
        run = Run.start(record, self.lanes.workers[Lane.FULL], actor, regrade=True)
        if run.fault:
            raise FairmarkError(f"Nothing was regraded. {run.fault}")
        queue.add_regrade(out_of_date := run.pending(), actor)
        self.wake()
        return len(out_of_date)

    def warm_up(self, name: str) -> None:
        """Build the image and start the workers, before anyone is waiting."""
        try:
            self._quick_limit(self._run(name))
        except FairmarkError as error:
            self._report(name, str(error))
        except Exception:
            if not self._stopped.is_set():  # otherwise the workers were shut down meanwhile
                log.exception("The workers for %s could not be started.", name)

    def _quick_limit(self, run: Run) -> float:
        source, workers = run.record.source, self.lanes.workers[Lane.QUICK]
        if source not in self._quick_seconds:
            with self._timing:
                if source not in self._quick_seconds:  # another thread may have been first
                    self._quick_seconds[source] = public_runs.quick_seconds(run, workers)
        return self._quick_seconds[source]

    def _run(self, name: str) -> Run:
        record, run = self.assignment_cache.record(name), self._runs.get(name)
        if not run or run.record is not record or run.fault:
            with self._making:
                run = self._runs[name] = Run.start(record, self.lanes.workers[Lane.FULL], SERVICE)
        return run

    def _report(self, name: str, trouble: str) -> None:
        if trouble and trouble != self._reported.get(name):
            log.warning("Work for %s is kept, but waits to be graded. %s", name, trouble)
            self._reported[name] = trouble

    def _fill_lanes(self) -> None:
        self._fill(Lane.QUICK)
        if not queue.is_rush():  # a long run that began now would take a processor from the rest
            self._fill(Lane.SLOW)
            self._fill(Lane.FULL)

    def _upkeep(self) -> None:
        if running := [ticket.pk for ticket in list(self._running)]:
            queue.renew(running, self._holder)
        queue.add_pending()

    def _fill(self, lane: Lane) -> None:
        room = self.lanes.size(lane) - sum(ticket.lane == lane for ticket in list(self._running))
        while room > 0 and not self._stopped.is_set() and (ticket := queue.take(lane, self._holder)):
            room -= 1
            self._running.append(ticket)
            if self._threads < len(self._running):
                threading.Thread(target=self._work, daemon=True).start()
                self._threads += 1
            self._taken.put(ticket)

    def _work(self) -> None:
        while ticket := self._taken.get():
            try:
                self._see_through(ticket)
            except Exception as error:
                self._fail(ticket, error)
            self._running.remove(ticket)
            self.wake()

    def _see_through(self, ticket: Ticket) -> None:
        run, lane = self._run(ticket.attempt.assignment_id), Lane(ticket.lane)
        if lane is Lane.FULL:
            self._grade(run, ticket)
        else:
            seconds = self._quick_limit(run) if lane is Lane.QUICK else None
            public_runs.run_public(run, self.lanes.workers[lane], ticket, seconds)

    def _grade(self, run: Run, ticket: Ticket) -> None:
        left = queue.pending().filter(id=ticket.attempt_id)
        if left.exists():  # otherwise `fairmark grade` was first
            if ticket.by:
                run = replace(run, actor=Actor(ticket.by, ticket.why))
            run.grade([ticket.attempt_id])
        if left.exists():
            raise FairmarkError(run.fault)
        queue.finish(ticket)

    def _fail(self, ticket: Ticket, error: Exception) -> None:
        """Whatever went wrong, the ticket stays in the queue."""
        if self._stopped.is_set():
            return
        name, trouble = ticket.attempt.assignment_id, printable(str(error))
        if not isinstance(error, FairmarkError):
            log.error("Attempt %d could not be graded.", ticket.attempt_id, exc_info=error)
        self._report(name, trouble)
        self._runs.pop(name, None)  # the fault may be a lost image, which a new run builds again
        connection.close()
        with suppress(FairmarkError):  # the lease runs out by itself
            queue.retry_later(ticket, trouble)
