"""The course's assignments as the files now have them, read again when they change.

While an edit has broken an assignment, its last good version stands in, so that work still comes in.
That version is kept beside the gradebook, and so outlives a restart.
"""

import logging
import threading
import time
from pathlib import Path

from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.workers.last_good import keep, last_good_assignment, open_course

FRESH_SECONDS = 2.0
log = logging.getLogger(__name__)


class AssignmentCache:
    def __init__(self, root: Path) -> None:
        self.course = open_course(root)
        self.problems: dict[str, str] = {}  # by assignment, for staff
        self._records: dict[str, AssignmentRecord] = {}
        self._read_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def record(self, name: str, fresh: bool = False) -> AssignmentRecord:
        """With `fresh`, the files are read now, and a broken one is an error."""
        with self._lock:
            if fresh or name not in self._records or time.monotonic() - self._read_at[name] > FRESH_SECONDS:
                self._refresh(name)
            if name in self.problems and (fresh or name not in self._records):
                raise FairmarkError(self.problems[name])
            return self._records[name]

    def _refresh(self, name: str) -> None:
        try:
            course = Course(self.course.root)
            assignment, old = course.assignment(name), self._records.get(name)
            if not old or (old.assignment, old.course.spec) != (assignment, course.spec):
                self._records[name], self.course = AssignmentRecord.load(course, assignment), course
                keep(course, assignment)
            self.problems.pop(name, None)
        except (FairmarkError, OSError) as error:
            if self.problems.get(name) != str(error):
                log.warning("%s", error)
            self.problems[name] = str(error)
            if name not in self._records and (kept := last_good_assignment(self.course, name)):
                self._records[name] = AssignmentRecord.load(*kept)
        self._read_at[name] = time.monotonic()
