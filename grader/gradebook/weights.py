"""From a student's totals to their share of the course, by the `categories` of course.yaml."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import NamedTuple

from grader.course.assignment import Course
from grader.errors import FairmarkError, suggest
from grader.gradebook.grades import TotalState, sum_of

ZERO = Fraction()


class Column(NamedTuple):
    """An assignment, in the course's gradebook."""

    name: str
    title: str
    out_of: Fraction


class TotalCell(NamedTuple):
    total: Fraction | None
    state: TotalState
    held: bool = False
    counts: bool = True  # not if the student was dropped from it, or has handed in nothing and still has time


class Weighed(NamedTuple):
    left_out: set[str]
    category_percents: dict[str, Fraction | None]
    percent: Fraction | None


def category_members(course: Course) -> dict[str, list[str]]:
    """Each category's assignments. It refuses a name that fits none, or one in two categories."""
    names, owners = course.names, dict[str, str]()
    for category in course.spec.categories:
        for pattern in category.assignments:
            where = f"course.yaml: categories: {category.name}: assignments"
            if not (found := [name for name in names if name == pattern or fnmatchcase(name, pattern)]):
                raise FairmarkError(f"{where}: there is no assignment {pattern!r}. {suggest(pattern, names)}")
            for name in found:
                if owners.setdefault(name, category.name) != category.name:
                    raise FairmarkError(f"{where}: {name} is in {owners[name]} already. Keep it in one.")
    return {c.name: [name for name in owners if owners[name] == c.name] for c in course.spec.categories}


class Weights:
    def __init__(self, course: Course, columns: Sequence[Column]) -> None:
        self.categories = [(c.name, Fraction(c.weight), c.drop_lowest) for c in course.spec.categories]
        self.out_of = {column.name: column.out_of for column in columns if column.out_of}
        self.members = {
            category: [name for name in names if name in self.out_of]
            for category, names in category_members(course).items()
        }
        counted = {name for names in self.members.values() for name in names}
        self.uncounted = [name for name in self.out_of if self.categories and name not in counted]
        self._percents: dict[tuple[str, int, int], tuple[float, Fraction]] = {}

    def weigh(self, cells: dict[str, TotalCell]) -> Weighed:
        """Work that is overdue counts as 0. A category in which nothing counts yet is left out."""
        marks = {
            name: ZERO if cell.state is TotalState.NOT_HANDED_IN else cell.total
            for name, cell in cells.items()
            if cell.counts and name in self.out_of
        }
        if not self.categories:
            earned, out_of = sum_of(marks.values()), sum_of([self.out_of[name] for name in marks])
            return Weighed(set(), {}, 100 * earned / out_of if out_of and earned is not None else None)

        left_out: set[str] = set()
        percents: dict[str, Fraction | None] = {}
        weighted: list[Fraction | None] = []
        weights = []
        for category, weight, drop_lowest in self.categories:
            own = {name: marks[name] for name in self.members[category] if name in marks}
            percent, lowest = self._average(own, drop_lowest)
            percents[category] = percent
            left_out.update(lowest)
            if own and weight:
                weighted.append(None if percent is None else weight * percent)
                weights.append(weight)
        total, weight_so_far = sum_of(weighted), sum_of(weights)
        if total is None or not weight_so_far:
            return Weighed(left_out, percents, None)
        return Weighed(left_out, percents, total / weight_so_far)

    def _average(
        self, marks: dict[str, Fraction | None], drop_lowest: int
    ) -> tuple[Fraction | None, list[str]]:
        """The mean percentage and the assignments that were dropped from it. At least one is always kept."""
        ranked = []
        for name, mark in marks.items():
            if mark is None:
                return None, []
            ranked.append((*self._percent(name, mark), name))
        if not ranked:
            return None, []
        ranked.sort()
        dropped = min(drop_lowest, len(ranked) - 1)
        kept = [percent for _, percent, _ in ranked[dropped:]]
        return (sum_of(kept) or ZERO) / len(kept), [name for _, _, name in ranked[:dropped]]

    def _percent(self, name: str, mark: Fraction) -> tuple[float, Fraction]:
        """First as a float, which is much quicker to sort by."""
        key = (name, *mark.as_integer_ratio())
        if key not in self._percents:
            percent = 100 * mark / self.out_of[name]
            self._percents[key] = float(percent), percent
        return self._percents[key]
