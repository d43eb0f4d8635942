"""An invented term that needs no sandbox: each attempt's outcomes are stored as a run would store them."""

from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import yaml

from grader.course.assignment import Course
from grader.gradebook import models
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import record_upload
from grader.gradebook.audit_log import Actor
from grader.gradebook.compute_grades import compute_grades
from grader.gradebook.snapshots import to_json
from grader.gradebook.students import enrol
from grader.intake.people import Member
from grader.intake.submission import Work
from grader.judge.results import TestInfo
from grader.python.runtime import Runtime
from tests.support import write

PROF = Actor("Prof", "a reason")
PLAN = [TestInfo(f"test_it.py::test_{n}", "q1", "A test", n, True, "") for n in range(1, 11)]
WRITTEN = [{"id": "why", "title": "Says why", "marks": 5}]


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


class Term:
    """Each assignment has ten tests, of a mark each. The gradebook must be open."""

    def __init__(self, folder, **settings):
        self.folder, self.numbers, self.snapshots = Path(folder), count(), {}
        self.set_course(**settings)

    def set_course(self, **settings):
        write(self.folder, {"course.yaml": yaml.dump({"title": "Term", "timezone": "UTC"} | settings)})
        self.records = {}

    def set(self, name, written=(), marks=10, **policy):
        question = {"id": "q1", "marks": marks, "written": list(written)}
        spec = {"title": name.title(), "files": ["it.py"], "policy": policy, "questions": [question]}
        write(self.folder / "reference" / name, {"assignment.yaml": yaml.dump(spec), "it.py": ""})
        self.records.pop(name, None)
        return self[name]

    def __getitem__(self, name):
        if name not in self.records:
            course = Course(self.folder)
            self.records[name] = AssignmentRecord.load(course, course.assignment(name))
        return self.records[name]

    def enrol(self, **students):
        """Each student's value is a dict with any of `group` and `section`, or just a group's name."""
        places = {s: {"group": ids} if isinstance(ids, str) else ids for s, ids in students.items()}
        given = {student: {k: v for k, v in ids.items() if v} for student, ids in places.items()}
        return enrol([Member(s, f"{s.title()} Lee", f"{s}@example.org", given[s]) for s in given], PROF)

    def hand_in(self, name, student, time="2026-01-01", passes=10):
        record = self[name]
        if name not in self.snapshots:
            self.snapshots[name] = models.StoredSnapshot.objects.create(
                assignment_id=name,
                spec=to_json(record.spec),
                plan=to_json(PLAN),
                runtime=to_json(Runtime("local", "", "3.11", {})),
                files={},
            )
        work = Work({"it.py": b"# %d" % next(self.numbers)})
        attempt = record_upload(record, student, work, at(time) if isinstance(time, str) else time)
        attempt.snapshot, attempt.pending = self.snapshots[name], False
        attempt.outcomes = ("p" * passes).ljust(10, "f")
        attempt.save()
        return attempt

    def grades(self, name):
        return {grade.student: grade for grade in compute_grades(self[name], detail=False)}

    def totals(self, name):
        return {student: grade.total for student, grade in self.grades(name).items()}
