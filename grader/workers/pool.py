"""Judging many submissions at once, on any `concurrent.futures.Executor`."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import suppress
from itertools import islice
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

from grader.judge.results import Outcome, TestResult

if TYPE_CHECKING:
    from grader.judge.grading import Job

Tag = TypeVar("Tag")
TRIES = 3  # for a job whose worker dies


def default_jobs() -> int:
    """More than there are cores, as a container spends part of its start waiting."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(2 * cores, cores + 4)


def _serve(lifeline: Connection, far_end: Connection, niceness: int) -> None:
    """A worker ends when its owner does, and its sandbox then ends too."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        end()

    def end() -> None:
        if starting := getattr(sys.modules.get("grader.sandbox.container"), "STARTING", None):
            starting.acquire(timeout=30)
        os._exit(1)

    far_end.close()
    if sys.platform != "win32":
        os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # When one worker ends, the pool terminates the rest, which may be halfway through starting a container.
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=end).start())
    threading.Thread(target=watch, daemon=True).start()


class LocalPool(Executor):
    """A process pool that outlives a dead worker, and does not wait for its jobs when it is abandoned."""

    def __init__(self, jobs: int, niceness: int) -> None:
        self.jobs, self.niceness = jobs, niceness
        self.lock, self.closed = threading.Lock(), False
        self._start()

    def _start(self) -> None:
        # A forked worker starts with everything imported; with other threads about, maybe a held lock too.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if can_fork else "spawn")
        far_end, self.lifeline = context.Pipe(duplex=False)
        self.pool = ProcessPoolExecutor(self.jobs, context, _serve, (far_end, self.lifeline, self.niceness))
        self.pool.submit(int)  # fork now, while that still holds

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        with self.lock:
            try:
                return self.pool.submit(fn, *args, **kwargs)
            except BrokenExecutor:
                if self.closed:  # we broke it ourselves
                    raise
                self.lifeline.close()
                self._start()
                return self.pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self.lock:
            self.closed = True
        if cancel_futures:
            self.lifeline.close()
        self.pool.shutdown(wait, cancel_futures=cancel_futures)

    def __exit__(self, kind: object, *_: object) -> None:
        self.shutdown(cancel_futures=kind is not None)


def local_pool(jobs: int | None = None, niceness: int = 0) -> Executor:
    return LocalPool(jobs or default_jobs(), niceness)


def run_jobs(
    executor: Executor, jobs: Iterable[tuple[Tag, "Job"]], window: int
) -> Iterator[tuple[Tag, list[TestResult]]]:
    """Results as they finish, with at most `window` jobs in memory."""
    from grader.judge.grading import judge, plan

    finished: SimpleQueue[Future[list[TestResult]]] = SimpleQueue()
    running: dict[Future[list[TestResult]], tuple[Tag, Job, int]] = {}

    def start(tag: Tag, job: "Job", tries: int) -> None:
        job.assignment.digest  # noqa: B018  # worked out once, and then it travels with the job
        running[future := executor.submit(judge, job)] = tag, job, tries
        future.add_done_callback(finished.put)

    waiting = iter(jobs)
    while True:
        for tag, job in islice(waiting, window - len(running)):
            start(tag, job, 1)
        if not running:
            return
        tag, job, tries = running.pop(future := finished.get())
        error = "it was cancelled" if future.cancelled() else future.exception()
        if not error:
            yield tag, future.result()
        elif tries < TRIES:
            start(tag, job, tries + 1)
        else:
            message = f"No worker finished this job: {error!r}"
            ids = [test.id for test in plan(job.assignment) if job.only is None or test.id in job.only]
            yield tag, [TestResult(id, Outcome.NOT_GRADED, message) for id in ids]
