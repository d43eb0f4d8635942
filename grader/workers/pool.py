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
from grader.sandbox.channel import exit_with_sandboxes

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
        exit_with_sandboxes()

    far_end.close()
    if sys.platform != "win32":
        os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # When one worker ends, the pool terminates the rest, which may be halfway through starting a container.
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=exit_with_sandboxes).start())
    threading.Thread(target=watch, daemon=True).start()


class LocalPool(Executor):
    """Processes on this machine, which start with the first job.

    The pool outlives a dead worker, and does not wait for its jobs when it is abandoned.
    """

    def __init__(self, jobs: int | None = None, niceness: int = 0) -> None:
        self._jobs, self._niceness = jobs or default_jobs(), niceness
        self._pool: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()
        self._is_closed = False

    def size(self) -> int:
        return self._jobs

    def _start(self) -> ProcessPoolExecutor:
        # A forked worker starts with everything imported; with other threads about, maybe a held lock too.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if can_fork else "spawn")
        far_end, self._lifeline = context.Pipe(duplex=False)
        return ProcessPoolExecutor(self._jobs, context, _serve, (far_end, self._lifeline, self._niceness))

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        with self._lock:
            if self._is_closed:
                raise RuntimeError("The workers have been shut down.")
            if self._pool:
                try:
                    return self._pool.submit(fn, *args, **kwargs)
                except BrokenExecutor:
                    self._lifeline.close()
            self._pool = self._start()
            return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._lock:
            self._is_closed = True
        if self._pool:
            if cancel_futures:
                self._lifeline.close()
            self._pool.shutdown(wait, cancel_futures=cancel_futures)

    def __exit__(self, kind: object, *_: object) -> None:
        self.shutdown(cancel_futures=kind is not None)


def run_jobs(
    executor: Executor, jobs: Iterable[tuple[Tag, "Job"]], window: int
) -> Iterator[tuple[Tag, list[TestResult]]]:
    """Results as they finish, with at most `window` jobs in memory."""
    finished: SimpleQueue[Future[list[TestResult]]] = SimpleQueue()
    running: dict[Future[list[TestResult]], tuple[Tag, Job, int]] = {}

    def start(tag: Tag, job: "Job", tries: int) -> None:
        from grader.judge.grading import judge  # importing pytest is slow, and there may be no job

        job.assignment.digest  # noqa: B018  # worked out once, and then it travels with the job
        future = executor.submit(judge, job)
        running[future] = tag, job, tries
        future.add_done_callback(finished.put)

    waiting = iter(jobs)
    while True:
        for tag, job in islice(waiting, window - len(running)):
            start(tag, job, 1)
        if not running:
            return
        future = finished.get()
        tag, job, tries = running.pop(future)
        error = "it was cancelled" if future.cancelled() else future.exception()
        if not error:
            yield tag, future.result()
        elif tries < TRIES:
            start(tag, job, tries + 1)
        else:
            yield tag, _not_graded(job, f"No worker finished this job: {error!r}")


def _not_graded(job: "Job", message: str) -> list[TestResult]:
    from grader.judge.grading import plan

    tests = [test for test in plan(job.assignment) if job.only is None or test.id in job.only]
    return [TestResult(test.id, Outcome.NOT_GRADED, message) for test in tests]
