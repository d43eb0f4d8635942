"""Who works with whom. Groups are derived for each assignment whose `group_size` is above 1.

A student's group is the one that they were placed in for the assignment. Failing that, it is the one that a
download named, and failing that, the roster's. A group with too many members does not count.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from grader.course.policy import label_key
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.models import Attempt, Entry, StoredStudent

# What people and LMSs write for a student who has none. Two such students are not a pair.
NO_GROUP = {"", "0", "?", "\u2013", "\u2014", "none", "n/a", "#n/a", "na", "tbd", "tba", "unassigned"}
NO_GROUP |= {"no group", "no groups", "default group", "alone", "solo", "individual"}
NO_GROUP |= {
    "no",
    "nan",
    "null",
    "n.a.",
    "not assigned",
    "not in a group",
    "ungrouped",
    "no team",
    "no partner",
}


class Placement(NamedTuple):
    """What the roster says of a student."""

    group: str = ""
    section: str = ""
    has_left: bool = False


class Group(NamedTuple):
    members: tuple[str, ...]
    name: str = ""
    chosen_by_students: bool = False


Placements = dict[str, Placement]


def read_placements(students: Collection[str] | None = None) -> Placements:
    rows = StoredStudent.objects.all() if students is None else StoredStudent.objects.filter(id__in=students)
    return {
        student: Placement(ids.get("group", ""), ids.get("section", ""), listed and not enrolled)
        for student, ids, listed, enrolled in rows.values_list("id", "ids", "listed", "enrolled")
    }


class Grouping:
    """One assignment's groups of two or more."""

    def __init__(self, assignment: str, size: int, roster: Placements) -> None:
        self.groups: list[Group] = []
        self.too_large: list[Group] = []
        if size > 1:
            self._derive(assignment, size, roster)
        self._by_student = {student: group for group in self.groups for student in group.members}

    def of(self, student: str) -> Group:
        return self._by_student.get(student) or Group((student,))

    def _derive(self, assignment: str, size: int, roster: Placements) -> None:
        # For each student: what tells their group from the others, its name, and whether students chose it.
        labels: dict[str, tuple[int | str, str, bool]] = {
            student: (label_key(place.group), place.group, False) for student, place in roster.items()
        }
        gone = {student for student, place in roster.items() if place.has_left}
        entries = Entry.objects.filter(assignment=assignment).exclude(group="", placed_in=None, dropped=False)
        placed = ("placed_in", "placed_in__name", "placed_in__chosen_by_students")
        rows = entries.values_list("student", "dropped", "group", *placed)
        for student, dropped, downloaded, number, name, by_students in rows:
            if number:
                labels[student] = (number, name, by_students)
            elif downloaded:
                labels[student] = (label_key(downloaded), downloaded, False)
            if dropped:
                gone.add(student)

        # Someone who has gone takes up no place, but work that they handed in still counts for the others.
        theirs = Attempt.objects.filter(assignment=assignment, student__in=gone)
        left_no_work = gone.difference(theirs.values_list("student", flat=True))
        found = defaultdict(list)
        for student in sorted(labels.keys() - left_no_work):
            if (key := labels[student][0]) not in NO_GROUP:
                found[key].append(student)
        for members in found.values():
            group = Group(tuple(members), *labels[members[0]][1:])
            if len(members) > size and len(set(members) - gone) > size:
                self.too_large.append(group)
            elif len(members) > 1:
                self.groups.append(group)


def group_of(record: AssignmentRecord, student: str) -> Group:
    """Someone who works alone is a group of one."""
    size = record.spec.policy.group_size
    return Grouping(record.name, size, read_placements() if size > 1 else {}).of(student)
