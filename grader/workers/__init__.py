"""Everything that schedules grading: the process pool, Dask, and the queue of the service."""
