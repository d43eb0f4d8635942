"""Judge on a Dask cluster.

A job carries all that it needs, so workers share no disk, and each builds its image on its own engine.
Nothing here is a record: a job that is lost comes back not graded, and stays pending in the gradebook.
"""

import multiprocessing
import sys
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar
from urllib.parse import urlsplit
from uuid import uuid4

from grader.course.assignment import Assignment
from grader.course.settings import is_loopback
from grader.errors import FairmarkError
from grader.judge.digests import grader_digest
from grader.judge.grading import Job
from grader.python.runtime import Runtime, runtime_for
from grader.sandbox.errors import SandboxError
from grader.text import printable
from grader.workers.pool import LocalPool

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
PATIENCE_SECONDS = 20  # for a scheduler to answer, and for it to have a worker
MAX_IN_FLIGHT = 512


class Unfit(Exception):
    """Raised on a worker that may not judge a job, with its address and the cause."""


def check_address(address: str) -> None:
    """Whoever can reach a plain-TCP cluster can read the hidden tests, and run code on its machines."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host, port = None, None
    if not host or not port or parts.scheme not in ("tcp", "tls") or "@" in address:
        raise FairmarkError(f"{address!r} is not an address like tls://HOST:8786 or tcp://127.0.0.1:8786.")
    if parts.scheme != "tls" and not is_loopback(host):
        raise FairmarkError(
            f"{address} is not a loopback address, so the cluster must use tls:// throughout."
        )


class Cluster(Executor):
    """An executor of `judge`, which outlives its workers and its scheduler."""

    def __init__(self, address: str) -> None:
        check_address(address)
        self.address = address
        self._client: Client | None = None
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(MAX_IN_FLIGHT, "fairmark-cluster")
        self._refused: set[str] = set()
        self._trouble, self._retry_at = "", 0.0
        self._size = 1

    def size(self) -> int:
        """How many jobs the workers could run at once, when last seen."""
        return self._size

    def runtime(self, assignment: Assignment, kind: Literal["docker", "local"]) -> Runtime:
        """The one runtime that all of the workers have."""
        self._refused.clear()
        ask = partial(_own_runtime, grader_digest(), assignment, kind)
        asked = {worker: self._threads.submit(self._call, ask, [worker]) for worker in self._workers()}
        found = {}
        for worker, answer in sorted(asked.items()):
            try:
                found[worker] = answer.result()
            except Exception as error:
                cause = error.args[1] if isinstance(error, Unfit) else repr(error)
                raise FairmarkError(f"The worker {worker} is refused: {cause}") from None
        first, *others = found.values()
        if any(other != first for other in others):
            lines = (f"  {worker}: {_describe(runtime)}" for worker, runtime in found.items())
            raise FairmarkError(
                "\n".join(["The workers differ, so marks could too. Make them alike:", *lines])
            )
        return first

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._threads.submit(self._judge, partial(_on_worker, grader_digest(), fn, *args))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._trouble, self._retry_at = "The run has ended.", float("inf")
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._client:
            self._client.close()

    def _judge(self, task: Callable[[], T]) -> T:
        while True:
            try:
                return self._call(task, self._workers())
            except Unfit as error:  # it joined, or changed, after the run began
                worker, cause = error.args
                self._refused.add(worker)
                print(printable(f"The worker {worker} is refused: {cause}"), file=sys.stderr)

    def _call(self, task: Callable[[], T], workers: Collection[str]) -> T:
        """Dask moves the task on if a worker dies, but would wait for ever once all of them have."""
        client = self._client
        assert client
        future = client.submit(task, key=f"fairmark-{uuid4()}", workers=list(workers))
        while not future.done():
            with suppress(TimeoutError):
                future.exception(timeout=2)
            if not future.done() and client.nthreads().keys().isdisjoint(workers):
                raise CancelledError("it went away")
        result: T = future.result()
        return result

    def _workers(self) -> list[str]:
        """Connects if need be. After a failure, calls fail at once for a while, so that a run can end."""
        with self._lock:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while time.monotonic() >= self._retry_at:
                try:
                    threads = self._connect().nthreads()
                except OSError as error:
                    threads, self._trouble = {}, f"The scheduler at {self.address} does not answer: {error}"
                else:
                    self._trouble = f"The scheduler at {self.address} has no worker that can be used."
                if workers := sorted(threads.keys() - self._refused):
                    for worker in workers:
                        check_address(worker)
                    self._size = sum(threads[worker] for worker in workers)
                    return workers
                time.sleep(0.2)
                if time.monotonic() > deadline:
                    self._retry_at = max(self._retry_at, time.monotonic() + PATIENCE_SECONDS)
            raise FairmarkError(self._trouble)

    def _connect(self) -> "Client":
        try:
            from distributed import Client
        except ImportError:
            raise FairmarkError("--scheduler needs the `cluster` extra: install fairmark[cluster].") from None
        if self._client and self._client.status != "running":
            self._client.close()
            self._client = None
        try:
            self._client = self._client or Client(
                self.address, timeout=PATIENCE_SECONDS, set_as_default=False
            )
        except (TypeError, RuntimeError, FileNotFoundError) as error:
            raise FairmarkError(
                f"{self.address} cannot be used: {error}. For TLS, set ca-file and the client's cert and key "
                "under distributed.comm.tls in Dask's configuration."
            ) from None
        check_address(self._client.scheduler_info()["address"])  # it may listen on more than loopback
        return self._client


def _describe(runtime: Runtime) -> str:
    packages = (f"{name} {version}" for name, version in runtime.packages.items())
    return ", ".join(filter(None, (f"Python {runtime.python}", *packages, runtime.image, *runtime.site)))


# The rest runs on the workers.
_setting_up = threading.Lock()
_runtimes: dict[object, Runtime] = {}


def _unfit(cause: str) -> Unfit:
    from distributed import get_worker

    return Unfit(get_worker().address, cause)


def _own_runtime(
    grader: str, assignment: Assignment, kind: Literal["docker", "local"], cached: bool = False
) -> Runtime:
    if grader != grader_digest():
        raise _unfit("it has another version of Fairmark.")
    key = (kind, assignment.digest)
    with _setting_up:
        try:
            if not (cached and key in _runtimes):
                _runtimes[key] = runtime_for(assignment, kind)
        except (FairmarkError, SandboxError) as error:
            raise _unfit(str(error)) from None
        return _runtimes[key]


@cache
def _pool() -> Executor:
    """Dask runs tasks in threads, and pytest needs a process to itself."""
    from distributed import get_worker

    multiprocessing.current_process().daemon = False  # or it may have no children; these end when it does
    return LocalPool(get_worker().state.nthreads)


def _on_worker(grader: str, judge: Callable[[Job], T], job: Job) -> T:
    if (own := _own_runtime(grader, job.assignment, job.runtime.kind, cached=True)) != job.runtime:
        raise _unfit(f"it has {_describe(own)}, where the run has {_describe(job.runtime)}.")
    with _setting_up:
        pool = _pool()
    return pool.submit(judge, job).result()
