"""A course's late days. Each student's are spent on their assignments in the order of their own deadlines.

What an assignment spends follows its latest attempt, even where the best one counts. Otherwise the days that
a student has left would tell them how hidden tests had ranked their attempts.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.course.assignment import Course
from grader.course.policy import Policy
from grader.course.reading import read_settings
from grader.course.schedule import Schedule
from grader.course.spec import AssignmentSpec
from grader.errors import FairmarkError
from grader.gradebook.class_work import ClassWork, DaysLeft
from grader.gradebook.groups import read_placements
from grader.gradebook.models import StoredAssignment


class LateDayAccount(NamedTuple):
    budget: int
    left: int
    spent: dict[str, int]  # by assignment, where any were
    before: dict[str, DaysLeft]  # what they had on coming to each assignment


class LateDays:
    """For the whole class, or for these students. Assignments that are not `known` are read on first use."""

    def __init__(
        self, course: Course, students: Collection[str] | None, known: Sequence[ClassWork] = ()
    ) -> None:
        self.course, self.budget = course, course.spec.late_days
        self._students, self._known = students, known
        self._accounts: dict[str, LateDayAccount] = {}

    def before(self, assignment: str, student: str) -> DaysLeft:
        return self.account(student).before.get(assignment, DaysLeft())

    def account(self, student: str) -> LateDayAccount:
        if not self.budget:
            return LateDayAccount(0, 0, {}, {})
        if student not in self._accounts:
            self._accounts[student] = self._spend(student)
        return self._accounts[student]

    def _spend(self, student: str) -> LateDayAccount:
        left, is_sure, spent, before = self.budget, True, {}, {}
        in_order = sorted(
            (due.timestamp(), work.name, work, overridden)
            for work, overridden in self._assignments
            if (due := work.deadline(student).due)
        )
        for _, name, work, overridden in in_order:
            if student in overridden or work.entry(student).dropped:
                continue
            before[name] = DaysLeft(left, is_sure)
            for _, lateness in work.candidates(student, partial(DaysLeft, left, is_sure)):
                if lateness.needs_time and work.policy.late_days_allowed != 0:
                    is_sure = False
                if lateness.late_days:
                    spent[name] = lateness.late_days
                    left -= lateness.late_days
        return LateDayAccount(self.budget, left, spent, before)

    @cached_property
    def _assignments(self) -> list[tuple[ClassWork, set[str]]]:
        """Those where lateness costs something, each with its students whose totals are overridden."""
        works = {work.name: work for work in self._known}
        others = [each for each in schedules(self.course, skip=works) if each.policy.has_penalty]
        if others:
            has_groups = any(schedule.policy.group_size > 1 for schedule in others)
            roster = read_placements(None if has_groups else self._students)
            works |= {each.assignment: ClassWork(each, self._students, roster) for each in others}
        return [(work, work.overridden()) for work in works.values() if work.policy.has_penalty]


def late_days_of(course: Course, student: str) -> LateDayAccount:
    return LateDays(course, [student]).account(student)


def schedules(course: Course, skip: Collection[str] = ()) -> list[Schedule]:
    """Of each assignment in the gradebook. If its file is broken or gone, its last policy stands."""
    found = []
    for name, stored in StoredAssignment.objects.exclude(name__in=list(skip)).values_list("name", "policy"):
        path, timezone = course.root / "reference" / name / "assignment.yaml", course.spec.timezone
        schedule = None
        with suppress(FairmarkError, OSError):
            schedule = _read_schedule(path, path.read_bytes(), timezone)
        found.append(schedule or Schedule(name, msgspec.convert(stored, Policy), timezone or "UTC"))
    return found


@lru_cache(256)
def _read_schedule(path: Path, _content: bytes, timezone: str | None) -> Schedule:
    return Schedule(path.parent.name, read_settings(path, AssignmentSpec).policy, timezone)
