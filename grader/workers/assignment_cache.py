"""The course's assignments as the files now have them, read again when they change.

While an edit has broken an assignment, its last good version stands in, so that work still comes in.
That version is kept in the gradebook, and so outlives a restart, and is in a backup.
"""

import logging
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from grader.course.assignment import Assignment, Course
from grader.course.course_spec import CourseSpec
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.database import writing
from grader.workers.last_good import KeptCourse
from grader.workers.models import LastGood

FRESH_SECONDS = 2.0
COURSE = ""  # the name under which the course's own settings are kept
Kept = TypeVar("Kept")
log = logging.getLogger(__name__)


def _keep(name: str, value: object) -> None:
    data = msgspec.msgpack.encode(value)
    if not LastGood.objects.filter(name=name, data=data).exists():
        with writing():
            LastGood(name, data).save()


def _last_good(name: str, kind: type[Kept]) -> Kept | None:
    try:
        return msgspec.msgpack.decode(LastGood.objects.get(name=name).data, type=kind)
    except (LastGood.DoesNotExist, msgspec.DecodeError):  # another version of Fairmark may have written it
        return None


class AssignmentCache:
    def __init__(self, root: Path) -> None:
        try:
            self.course = Course(root)
        except FairmarkError:
            if not (spec := _last_good(COURSE, CourseSpec)):
                raise
            self.course = KeptCourse(root, spec)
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

    def readable(self, names: Iterable[str] | None = None) -> list[AssignmentRecord]:
        """Of these assignments, or of all, those that can be read. `problems` says why the rest cannot."""
        records = []
        for name in self.course.names if names is None else names:
            with suppress(FairmarkError):
                records.append(self.record(name))
        return records

    def _refresh(self, name: str) -> None:
        try:
            course = Course(self.course.root)
            assignment, old = course.assignment(name), self._records.get(name)
            if not old or (old.assignment, old.course.spec) != (assignment, course.spec):
                self._records[name], self.course = AssignmentRecord.load(course, assignment), course
                _keep(COURSE, course.spec)
                _keep(name, (course.spec, assignment))
            self.problems.pop(name, None)
        except (FairmarkError, OSError) as error:
            if self.problems.get(name) != str(error):
                log.warning("%s", error)
            self.problems[name] = str(error)
            if name not in self._records and (kept := _last_good(name, tuple[CourseSpec, Assignment])):
                spec, assignment = kept
                self._records[name] = AssignmentRecord.load(KeptCourse(self.course.root, spec), assignment)
        self._read_at[name] = time.monotonic()
