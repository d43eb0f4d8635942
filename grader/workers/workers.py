"""Where jobs run: processes on this machine, or a Dask cluster. Nothing starts until there is a job."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from typing import TYPE_CHECKING, Literal, TypeVar

from grader.course.assignment import Assignment
from grader.judge.results import TestResult
from grader.python.runtime import Runtime, runtime_for
from grader.workers.pool import LocalPool, Tag, run_jobs

if TYPE_CHECKING:
    from grader.judge.grading import Job
    from grader.workers.cluster import Cluster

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
        self.sandbox, self._jobs = sandbox, jobs
        self._pool: LocalPool | Cluster
        if scheduler:
            from grader.workers import cluster

            self._pool = self.enter_context(cluster.Cluster(scheduler))
        else:
            self._pool = self.enter_context(LocalPool(jobs, niceness))

    @property
    def jobs(self) -> int:
        """How many can run at once."""
        return self._jobs or self._pool.size()

    def runtime(self, assignment: Assignment) -> Runtime:
        if isinstance(self._pool, LocalPool):
            return runtime_for(assignment, self.sandbox)
        return self._pool.runtime(assignment, self.sandbox)

    def submit(self, function: Callable[["Job"], Value], job: "Job") -> Future[Value]:
        """Call `function(job)` on a worker."""
        return self._pool.submit(function, job)

    def run(self, jobs: Iterable[tuple[Tag, "Job"]]) -> Iterator[tuple[Tag, list[TestResult]]]:
        """Results as they finish. Only a few jobs are drawn ahead."""
        return run_jobs(self._pool, jobs, 2 * self.jobs)
