"""One assignment's current files together with its record: what every other function here starts from."""

import secrets
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path

import msgspec

from grader.course.assignment import Assignment, Course
from grader.course.policy import Policy
from grader.course.schedule import Schedule
from grader.course.spec import Experiment
from grader.files import digest, digest_files
from grader.gradebook import models
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.database import open_gradebook, writing
from grader.gradebook.finding import find_student
from grader.gradebook.snapshots import Snapshot, experiment_source, file_digests, student_seed, to_json
from grader.gradebook.upgrading import finish_upgrade
from grader.judge.digests import grader_digest
from grader.judge.results import TestInfo
from grader.python.runtime import Runtime


def _policy_terms(policy: Policy) -> dict[str, str]:
    return {f"policy.{key}": str(value) for key, value in msgspec.structs.asdict(policy).items()}


_DEFAULT_TERMS = _policy_terms(Policy()) | {"late_days": "0"}


class AssignmentRecord:
    """It does not watch the course's files: make another to see a change."""

    class_seed: int

    def __init__(self, course: Course, assignment: Assignment) -> None:
        """Use `load` or `open`."""
        self.course, self.assignment = course, assignment
        self.name, self.spec = assignment.name, assignment.spec
        self.source = digest(assignment.digest, grader_digest())
        self.schedule = Schedule(self.name, self.spec.policy, course.spec.timezone)
        self.zone, self.due, self.opens = self.schedule.zone, self.schedule.due, self.schedule.opens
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

    def _terms(self) -> dict[str, str]:
        """What in the files can move a total."""
        terms = _policy_terms(self.spec.policy)
        terms |= {f"{part} out of": str(most) for part, (_, most) in self.parts.items()}
        terms |= {f"{q.id} bonus": str(q.bonus) for q in self.spec.questions}
        return terms | {
            "timezone": str(self.zone),
            "late_days": str(self.course.spec.late_days),
            "tests": digest_files(self.assignment.public | self.assignment.hidden)[:8],
        }

    def _register(self) -> int:
        """The assignment's seed, made on first sight. Totals follow the files, so an edit is logged here."""
        terms, rows = self._terms(), models.StoredAssignment.objects.filter(name=self.name)
        row = rows.first()
        if row and row.terms == terms:
            return row.seed
        with writing():
            row, _ = rows.get_or_create({"seed": secrets.randbits(63), "terms": terms}, name=self.name)
            if not row.policy:
                finish_upgrade(self.assignment)
            actor = Actor.local(None, "an edit to the course's files, first seen now")
            before = _DEFAULT_TERMS | row.terms
            for key in sorted(before | terms):
                if before.get(key) != terms.get(key):
                    change(self.name, actor, None, key, before.get(key, ""), terms.get(key, "")).save()
            rows.update(terms=terms, policy=msgspec.to_builtins(self.spec.policy))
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
    def files(self) -> dict[str, str]:
        """A digest of each file that a test's outcome can depend on."""
        return file_digests(self.assignment)

    @cached_property
    def experiment_sources(self) -> dict[Experiment, str]:
        return {each: experiment_source(self.assignment, each) for each in self.spec.experiments}

    def seed(self, student: str, attempt: int | None = None) -> int:
        """For an attempt that this student handed in."""
        if attempt:
            own: int | None = models.Attempt.objects.values_list("seed", flat=True).get(id=attempt)
            if own is not None:
                return own
        if self.spec.per_student_seeds:
            return student_seed(self.class_seed, student)
        return self.class_seed

    def snapshot(self, number: int) -> Snapshot:
        if number not in self._snapshots:
            row = models.StoredSnapshot.objects.get(id=number)
            self._snapshots[number] = Snapshot.read(row, self.assignment)
        return self._snapshots[number]

    def last_snapshot(self) -> int | None:
        """The one that work was last graded by."""
        return models.StoredAssignment.objects.only("snapshot").get(name=self.name).snapshot_id

    def take_snapshot(self, runtime: Runtime) -> int:
        """Store the assignment as it now is, unless that has been done, and grade by it from now on."""
        contents = {"spec": to_json(self.spec), "plan": to_json(self.plan), "files": self.files}
        which = {"assignment_id": self.name, "source": self.source, "runtime": to_json(runtime)}
        with writing():
            number = models.StoredSnapshot.objects.filter(**which).values_list("id", flat=True).first()
            number = number or models.StoredSnapshot.objects.create(**which, **contents).id
            models.StoredAssignment.objects.filter(name=self.name).update(snapshot=number)
        return number

    def losses(self) -> str:
        """A sentence on the tests or files that have gone since work was last graded, if any have."""
        last = self.last_snapshot()
        graded = models.Attempt.objects.filter(assignment=self.name).exclude(snapshot=None)
        if not (last and graded.exists()):
            return ""
        return self.snapshot(last).losses(self.spec, self.files, self.plan)

    @cached_property
    def _collected(self) -> tuple[list[TestInfo], str]:
        """Collecting the tests runs the reference, so a stored plan of the same files is used first."""
        same = models.StoredSnapshot.objects.filter(assignment=self.name, source=self.source)
        if number := same.values_list("id", flat=True).last():
            return self.snapshot(number).plan, ""
        from grader.judge.grading import BrokenTests, plan  # importing pytest is most of a rerun's time

        try:
            return plan(self.assignment), ""
        except BrokenTests as error:
            last = self.last_snapshot()
            last_plan = self.snapshot(last).plan if last else []
            return last_plan, str(error)

    @property
    def plan(self) -> list[TestInfo]:
        """The current tests or, while they are broken, the last that worked."""
        return self._collected[0]

    @cached_property
    def planned(self) -> Assignment:
        """The assignment for a Job: with its plan inside, so that no worker need run the reference."""
        return replace(self.assignment, planned=msgspec.json.encode(self.plan))

    @property
    def fault(self) -> str:
        """Why the tests cannot be collected, if so."""
        return self._collected[1]

    def student(self, who: str) -> str:
        """The id of the one student with this id, name or email address."""
        return find_student(who)
