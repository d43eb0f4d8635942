"""The course's assignments as the files now have them, read again when they change."""

import logging
import threading
import time
from pathlib import Path

from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord

FRESH_SECONDS = 2.0
log = logging.getLogger(__name__)


class AssignmentCache:
    """While an edit has broken an assignment, its last good files stand in, so that work still comes in."""

    def __init__(self, root: Path) -> None:
        self.course = Course(root)
        self.problems: dict[str, str] = {}  # for staff
        self._books: dict[str, AssignmentRecord] = {}
        self._read: dict[str, float] = {}
        self._lock = threading.Lock()

    def record(self, name: str, fresh: bool = False) -> AssignmentRecord:
        with self._lock:
            if fresh or name not in self._books or time.monotonic() - self._read[name] > FRESH_SECONDS:
                self._refresh(name)
            if name in self.problems and (fresh or name not in self._books):
                raise FairmarkError(self.problems[name])
            return self._books[name]

    def _refresh(self, name: str) -> None:
        try:
            course = Course(self.course.root)
            assignment, old = course.assignment(name), self._books.get(name)
            if not old or (old.assignment, old.course.spec) != (assignment, course.spec):
                self._books[name], self.course = AssignmentRecord.load(course, assignment), course
            self.problems.pop(name, None)
        except (FairmarkError, OSError) as error:
            if self.problems.get(name) != str(error):
                log.warning("%s", error)
            self.problems[name] = str(error)
        self._read[name] = time.monotonic()
