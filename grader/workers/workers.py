"""Where jobs run: processes on this machine, or a Dask cluster. Nothing starts until there is a job."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from grader.course.assignment import Assignment
from grader.judge.results import TestResult
from grader.python.runtime import Runtime, runtime_for

if TYPE_CHECKING:
    from grader.judge.grading import Job
    from grader.workers.cluster import Cluster

Tag = TypeVar("Tag")
Value = TypeVar("Value")


class Workers(ExitStack):
    """A context manager, which threads may share."""

    def __init__(
        self,
        sandbox: Literal["docker", "local"] = "docker",
        jobs: int | None = None,
        scheduler: str | None = None,
        niceness: int = 0,  # of the processes on this machine, as for os.nice
    ) -> None:
        super().__init__()
        self.sandbox, self._jobs, self._niceness = sandbox, jobs, niceness
        self._lock = threading.Lock()
        self._pool: Executor | None = None
        self._has_ended = False
        self._cluster: Cluster | None = None
        if scheduler:
            from grader.workers import cluster

            self._pool = self._cluster = self.enter_context(cluster.Cluster(scheduler))

    def __exit__(self, *details: Any) -> bool | None:
        with self._lock:  # another thread may be starting the pool, which must then be shut down too
            self._has_ended = True
        return super().__exit__(*details)

    @property
    def jobs(self) -> int:
        """How many can run at once."""
        from grader.workers.pool import default_jobs

        return self._jobs or (self._cluster.size() if self._cluster else default_jobs())

    def runtime(self, assignment: Assignment) -> Runtime:
        if self._cluster:
            return self._cluster.runtime(assignment, self.sandbox)
        return runtime_for(assignment, self.sandbox)

    def submit(self, function: Callable[["Job"], Value], job: "Job") -> Future[Value]:
        """Call `function(job)` on a worker."""
        return self._executor().submit(function, job)

    def run(self, jobs: Iterable[tuple[Tag, "Job"]]) -> Iterator[tuple[Tag, list[TestResult]]]:
        """Results as they finish. Only a few jobs are drawn ahead."""
        rest = iter(jobs)
        if first := next(rest, None):
            from grader.workers.pool import run_jobs

            yield from run_jobs(self._executor(), chain([first], rest), 2 * self.jobs)

    def _executor(self) -> Executor:
        from grader.workers.pool import local_pool

        with self._lock:
            if self._has_ended:
                raise RuntimeError("The workers have been shut down.")
            self._pool = self._pool or self.enter_context(local_pool(self.jobs, self._niceness))
            return self._pool
