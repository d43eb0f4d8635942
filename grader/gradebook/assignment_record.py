"""One assignment's current files together with its record: what every other function here starts from."""

import secrets
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from grader.course.assignment import Assignment, Course
from grader.course.policy import instants, read_deadline
from grader.errors import FairmarkError
from grader.files import digest, digest_files
from grader.gradebook import models
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.database import open_gradebook, writing
from grader.gradebook.finding import find_student
from grader.gradebook.snapshots import Snapshot
from grader.judge.digests import grader_digest
from grader.judge.results import TestInfo


class AssignmentRecord:
    """It does not watch the course's files: make another to see a change."""

    class_seed: int

    def __init__(self, course: Course, assignment: Assignment) -> None:
        """Use `load` or `open`."""
        self.course, self.assignment = course, assignment
        self.name, self.spec = assignment.name, assignment.spec
        self.source = digest(assignment.digest, grader_digest())
        self.zone: tzinfo = ZoneInfo(course.spec.timezone) if course.spec.timezone else UTC
        self.due = self.deadline(read_deadline(due)) if (due := self.spec.policy.due) else None
        self._snapshots: dict[int, Snapshot] = {}

    @classmethod
    def load(cls, course: Course, assignment: Assignment) -> "AssignmentRecord":
        """Enter the assignment in the gradebook, which must be open already."""
        record = cls(course, assignment)
        record.class_seed = record._register()
        return record

    @classmethod
    def open(cls, course: Course, name: str, home: Path | None = None) -> "AssignmentRecord":
        """Open the course's gradebook, or a separate one in `home`."""
        assignment = course.assignment(name)
        open_gradebook(home or course.home, "" if home else None)
        return cls.load(course, assignment)

    def deadline(self, time: datetime) -> datetime:
        if not time.tzinfo and not self.course.spec.timezone:
            raise FairmarkError(
                "A deadline needs a time zone. Add a line like `timezone: Europe/London` to course.yaml."
            )
        return instants(time, self.zone)[-1].astimezone(self.zone)

    def _register(self) -> int:
        """The assignment's seed, made on first sight. Totals follow the files, so an edit is logged here."""
        terms = {
            f"policy.{key}": str(value) for key, value in msgspec.structs.asdict(self.spec.policy).items()
        }
        terms |= {f"{part} out of": str(most) for part, (_, most) in self.parts.items()}
        terms |= {f"{q.id} bonus": str(q.bonus) for q in self.spec.questions}
        terms |= {
            "timezone": str(self.zone),
            "tests": digest_files(self.assignment.public | self.assignment.hidden)[:8],
        }
        rows = models.StoredAssignment.objects.filter(name=self.name)
        row = rows.first()
        if row is None or row.terms != terms:
            with writing():
                row, _ = rows.get_or_create({"seed": secrets.randbits(63), "terms": terms}, name=self.name)
                actor = Actor.local(None, "an edit to the course's files, first seen now")
                for key in sorted(row.terms | terms):
                    if row.terms.get(key) != terms.get(key):
                        change(self.name, actor, None, key, row.terms.get(key, ""), terms.get(key, "")).save()
                rows.update(terms=terms)
        return row.seed

    @cached_property
    def parts(self) -> dict[str, tuple[str, Decimal]]:
        """What a person can mark, with its title and maximum: "q1" is q1's code, "q1.cost" a rubric item."""
        parts = {}
        for question in self.spec.questions:
            if question.marks:
                parts[question.id] = (question.title, question.marks)
            parts |= {f"{question.id}.{item.id}": (item.title, item.marks) for item in question.written}
        return parts

    @cached_property
    def machinery(self) -> str:
        """A digest of all in the course that can change what code does, and so not marks or deadlines."""
        spec = msgspec.structs.asdict(self.spec)
        settings = [spec[key] for key in spec if key not in ("title", "questions", "policy", "experiments")]
        files = (self.assignment.provided, self.assignment.public, self.assignment.hidden)
        return digest(settings, self.assignment.image, *map(digest_files, files))

    def seed(self, student: str) -> int:
        if self.spec.per_student_seeds:
            return int(digest(self.class_seed, student)[:15], 16)
        return self.class_seed

    def snapshot(self, number: int) -> Snapshot:
        if number not in self._snapshots:
            self._snapshots[number] = Snapshot.read(models.StoredSnapshot.objects.get(id=number))
        return self._snapshots[number]

    @cached_property
    def _collected(self) -> tuple[list[TestInfo], str]:
        plans = (
            models.StoredSnapshot.objects.filter(assignment=self.name)
            .order_by("id")
            .values_list("plan", flat=True)
        )
        stored, fault = plans.filter(source=self.source).last(), ""
        if stored is None:
            from grader.judge.grading import BrokenTests, plan  # importing pytest is most of a rerun's time

            try:
                return plan(self.assignment), ""
            except BrokenTests as error:
                stored, fault = plans.last() or "[]", str(error)
        return msgspec.json.decode(stored, type=list[TestInfo]), fault

    @property
    def plan(self) -> list[TestInfo]:
        """The current tests or, while they are broken, the last that worked."""
        return self._collected[0]

    @property
    def fault(self) -> str:
        """Why the tests cannot be collected, if so."""
        return self._collected[1]

    def student(self, who: str) -> str:
        """The id of the one student with this id, name or email address."""
        return find_student(who)
