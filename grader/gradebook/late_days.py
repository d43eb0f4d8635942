"""A course's late days. Each student's are spent on their assignments in the order of their usual deadlines.

What an assignment spends follows its latest attempt, even where the best one counts. Otherwise the days that
a student has left would tell them how hidden tests had ranked their attempts.
"""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from grader.course.assignment import Course
from grader.course.reading import read_settings
from grader.course.schedule import Schedule
from grader.course.spec import AssignmentSpec
from grader.errors import FairmarkError
from grader.gradebook.class_work import ClassWork, DaysLeft
from grader.gradebook.groups import read_placements
from grader.gradebook.models import StoredAssignment

Turn = tuple[float, str]  # a student's deadline and the assignment's name, which give the order of spending


class LateDayAccount(NamedTuple):
    budget: int
    left: int
    spent: dict[str, int]  # by assignment, where any were
    after: dict[Turn, DaysLeft]  # what they had after each piece of late work, in order


class LateDays:
    """For the whole class, or for these students. Assignments that are not `known` are read on first use."""

    def __init__(
        self, course: Course, students: Collection[str] | None, known: Sequence[ClassWork] = ()
    ) -> None:
        self.course, self.budget = course, course.spec.late_days
        self._students, self._known = students, known
        self._accounts: dict[str, LateDayAccount] = {}

    def before(self, work: ClassWork, student: str) -> DaysLeft:
        """What a student has when they come to this assignment."""
        turn = _turn(work, student)
        earlier = [left for then, left in self.account(student).after.items() if then < turn]
        return earlier[-1] if earlier else DaysLeft(self.budget)

    def account(self, student: str) -> LateDayAccount:
        if not self.budget:
            return LateDayAccount(0, 0, {}, {})
        if student not in self._accounts:
            self._accounts[student] = self._spend(student)
        return self._accounts[student]

    def _spend(self, student: str) -> LateDayAccount:
        late = {}
        for work, overridden in self._assignments:
            latest = work.latest(student)
            is_late = latest and (latest.lateness.late_by or latest.lateness.needs_time)
            if is_late and student not in overridden and not work.entry(student).dropped:
                late[_turn(work, student)] = work
        left, is_sure, spent, after = self.budget, True, {}, {}
        for turn, work in sorted(late.items()):
            [(_, lateness)] = work.candidates(student, partial(DaysLeft, left, is_sure))
            if lateness.needs_time and work.policy.late_days_allowed != 0:
                is_sure = False
            if lateness.late_days:
                spent[work.name] = lateness.late_days
                left -= lateness.late_days
            after[turn] = DaysLeft(left, is_sure)
        return LateDayAccount(self.budget, left, spent, after)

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


def _turn(work: ClassWork, student: str) -> Turn:
    """An extension does not change the order. If it did, it could lower the mark that it was given for."""
    return work.usual_deadline(student), work.name


def late_days_of(course: Course, student: str) -> LateDayAccount:
    return LateDays(course, [student]).account(student)


def schedules(course: Course, skip: Collection[str] = ()) -> list[Schedule]:
    """Of each assignment in the gradebook. If its file is broken or gone, its last policy stands."""
    found = []
    for stored in StoredAssignment.objects.exclude(name__in=list(skip)):
        path = course.root / "reference" / stored.name / "assignment.yaml"
        try:
            found.append(_read_schedule(path, path.read_bytes(), course.spec.timezone))
        except (FairmarkError, OSError):
            found.append(stored.schedule())
    return found


@lru_cache(256)
def _read_schedule(path: Path, _content: bytes, timezone: str | None) -> Schedule:
    return Schedule(path.parent.name, read_settings(path, AssignmentSpec).policy, timezone)
