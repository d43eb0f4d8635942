"""The workers of each lane of the queue."""

from contextlib import ExitStack

from grader.workers.models import Lane
from grader.workers.workers import Workers

NICENESS = 5  # so that requests get the processor before grading does


class Lanes(ExitStack):
    """On this machine each lane has processes of its own. A cluster's workers are divided by number."""

    def __init__(self, jobs: int | None, scheduler: str | None) -> None:
        super().__init__()
        quick = self.enter_context(Workers("docker", jobs, scheduler, NICENESS))
        self._is_cluster = bool(scheduler)
        self.workers = dict.fromkeys(Lane, quick)
        if not scheduler:
            half = quick.jobs // 2
            self.workers[Lane.SLOW] = self.enter_context(Workers("docker", max(2, half), niceness=NICENESS))
            self.workers[Lane.FULL] = self.enter_context(Workers("docker", max(1, half), niceness=NICENESS))

    def size(self, lane: Lane) -> int:
        """How many runs the lane may have at once. A cluster can grow, so this can too."""
        jobs = self.workers[lane].jobs
        if not self._is_cluster:
            return jobs
        quarter = max(1, jobs // 4)
        return max(1, jobs - 2 * quarter) if lane is Lane.QUICK else quarter
