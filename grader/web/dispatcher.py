"""Keep the workers busy with whatever the gradebook says is pending, taking students in turn.

The queue is only a view of the gradebook: it is filled again from there at the start and every few seconds,
so nothing is lost with it.
"""

import copy
import logging
import threading
import time
from collections import Counter

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from grader.errors import FairmarkError
from grader.gradebook.audit_log import Actor
from grader.gradebook.database import writing
from grader.gradebook.models import Attempt, Entry
from grader.gradebook.moves import last_change
from grader.intake.submission import Work
from grader.judge.grading import Job
from grader.web.models import Regrade
from grader.workers.assignment_cache import AssignmentCache
from grader.workers.queue import Queue, Ticket
from grader.workers.runs import Run
from grader.workers.workers import Workers

SCAN_SECONDS = 5.0
RETRY_SECONDS = (5, 15, 60, 300, 900)  # after each fault of ours
SERVICE = Actor("the service", "graded again")
log = logging.getLogger(__name__)


def pending() -> QuerySet[Attempt]:
    dropped = Entry.objects.filter(
        assignment=OuterRef("assignment"), student=OuterRef("student"), dropped=True
    )
    return Attempt.objects.filter(~Exists(dropped), pending=True)


class Dispatcher:
    def __init__(self, assignment_cache: AssignmentCache, workers: Workers) -> None:
        self.assignment_cache, self.workers, self.queue = assignment_cache, workers, Queue()
        self.trouble: dict[str, str] = {}  # by assignment: why nothing of it can be graded, for staff
        self._runs: dict[str, Run] = {}
        self._making = threading.Lock()
        self._faults: Counter[int] = Counter()
        self._not_before: dict[int, float] = {}
        self._stopped = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self.queue.close()

    def scan(self) -> None:
        now = time.monotonic()
        rows = pending().values_list("id", "assignment", "student", "graded")
        self.queue.add(
            [
                Ticket(attempt, assignment, student, graded is None)
                for attempt, assignment, student, graded in rows
                if self._not_before.get(attempt, 0) <= now
            ]
        )

    def regrade(self, name: str, author: Actor) -> int:
        """Put every attempt that is out of date in the queue, and return how many there are."""
        record = self.assignment_cache.record(name, fresh=True)
        run = self._run(name)
        if run.fault:
            raise FairmarkError(f"Nothing was regraded. {run.fault}")
        with writing():
            Regrade(assignment_id=name, by=author.by, why=author.why, since=last_change(record)).save()
            stale = run.pending()
            for start in range(0, len(stale), 500):
                Attempt.objects.filter(id__in=stale[start : start + 500]).update(pending=True)
        self._not_before.clear()
        self.scan()
        return len(stale)

    def is_delayed(self, attempt: int) -> bool:
        return attempt in self._faults

    def warm_up(self, name: str) -> None:
        """Build the image, start the workers and have them collect the tests, before anyone is waiting."""
        try:
            run = self._run(name)
            if run.runtime:
                idle = Job(run.record.assignment, Work({}), 0, run.runtime, only=frozenset())
                list(self.workers.run([(None, idle)] * self.workers.jobs))
        except FairmarkError as error:
            self._report(name, str(error))
        except RuntimeError:
            pass  # the workers were shut down meanwhile, as the service is stopping

    def _run(self, name: str) -> Run:
        record, run = self.assignment_cache.record(name), self._runs.get(name)
        if not run or run.record is not record or run.fault:
            with self._making:
                run = self._runs[name] = Run.start(record, self.workers, SERVICE)
            self._report(name, run.fault)
        return run

    def _report(self, name: str, trouble: str) -> None:
        if trouble and trouble != self.trouble.get(name):
            log.warning("Work for %s is kept, but waits to be graded. %s", name, trouble)
        self.trouble[name] = trouble

    def _watch(self) -> None:
        threads = 0
        while not self._stopped.is_set():
            while threads < self.workers.jobs:  # a cluster can grow
                threading.Thread(target=self._work, daemon=True).start()
                threads += 1
            try:
                self.scan()
            except Exception:
                log.exception("The gradebook cannot be read.")
                connection.close()
            self._stopped.wait(SCAN_SECONDS)

    def _work(self) -> None:
        while ticket := self.queue.take():
            finished = False
            try:
                finished = self._grade(ticket)
            except Exception as error:  # whatever it was, the attempt is still pending
                if not self._stopped.is_set():
                    self._report(ticket.assignment, str(error))
                    if not isinstance(error, FairmarkError):
                        log.exception("Attempt %d could not be graded.", ticket.attempt)
                connection.close()
            self._settle(ticket, finished)
            self.queue.done(ticket)

    def _grade(self, ticket: Ticket) -> bool:
        """Whether it is done with."""
        run, left = copy.copy(self._run(ticket.assignment)), pending().filter(id=ticket.attempt)
        if not left.exists():  # `fairmark grade` was first
            return True
        asked = Regrade.objects.filter(assignment=ticket.assignment)
        if not ticket.awaited and not self.is_delayed(ticket.attempt) and (last := asked.first()):
            run.actor = Actor(last.by, last.why)
        run.grade([ticket.attempt])
        return not left.exists()

    def _settle(self, ticket: Ticket, finished: bool) -> None:
        if finished:
            self._faults.pop(ticket.attempt, None)
            self._not_before.pop(ticket.attempt, None)
            return
        self._runs.pop(ticket.assignment, None)  # the fault may be a lost image, which a new run builds again
        pause = RETRY_SECONDS[min(self._faults[ticket.attempt], len(RETRY_SECONDS) - 1)]
        self._not_before[ticket.attempt] = time.monotonic() + pause
        self._faults[ticket.attempt] += 1
