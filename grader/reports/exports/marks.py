"""What the exports share: a student's mark, an LMS's scale, and which row of its sheet is whose."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from grader.errors import FairmarkError
from grader.gradebook.grades import Grade
from grader.intake.people import LOGINS, Basis, Clues, Member, Roster, id_key
from grader.judge.scoring import rounded
from grader.reports.wording import shown
from grader.text import listed, words

THIS_LMS = "lms"  # the key of a number in whichever LMS is being exported to


class FinalMark(NamedTuple):
    """The little of a grade that is kept while the class streams through."""

    member: Member
    number: str  # in the LMS that is being exported to
    group: str
    handed_in: bool
    total: Fraction | None
    out_of: Fraction
    state: str

    @classmethod
    def of(cls, grade: Grade, lms: str = "") -> "FinalMark":
        number = grade.lms_ids.get(lms, "")
        ids = {key: grade.lms_ids.get(key, "") for key in LOGINS} | {THIS_LMS: number}
        member = Member(grade.student, grade.name, grade.email, ids)
        if grade.held:
            return cls(member, number, grade.group, grade.handed_in, None, grade.out_of, "held back")
        return cls(member, number, grade.group, grade.handed_in, grade.total, grade.out_of, grade.state)

    @property
    def student(self) -> str:
        return self.member.student

    @property
    def is_wanted(self) -> bool:
        """Whether an LMS's sheet should have a row for them."""
        return self.handed_in or self.total is not None


class LmsRow(NamedTuple):
    """Whom a row of an LMS's sheet is about."""

    number: str
    name: str
    logins: Sequence[str]  # email address, user name and the like
    group: str = ""
    alias: str = ""  # their name under blind marking


@dataclass
class Export:
    table: bytes = b""
    feedback: bytes | None = None  # a zip
    marks: int = 0  # how many were exported
    # Each maps a remark to the students that it is about. A routine remark names only the first few.
    routine: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    to_check: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def count(self, result: FinalMark) -> None:
        """Count a mark as exported, or note why there is none."""
        if result.total is None:
            self.routine[f"No mark ({result.state})"].append(result.student)
        else:
            self.marks += 1

    def notes(self) -> list[str]:
        routine = [f"{remark}: {listed(who)}." for remark, who in self.routine.items()]
        return routine + [f"{remark}: {', '.join(who)}." for remark, who in self.to_check.items()]


def amount(cell: str) -> Decimal | None:
    """A mark as an LMS writes it: with a point or a comma, and never three decimals: 1,000 is ambiguous."""
    found = re.fullmatch(r"'?(\d{1,9}(?:[.,](?:\d{1,2}|\d{4,20}|\d{1,20}[Ee][+-]?0?\d))?)", cell.strip())
    return Decimal(found[1].replace(",", ".")) if found else None


def on_scale(total: Fraction, out_of: Fraction, most: Decimal, scale: bool) -> Decimal:
    """The total out of the LMS's maximum. When the two differ, which is meant is not ours to guess."""
    if Fraction(most) == out_of:
        return rounded(total, out_of)
    if not (scale and out_of and most):
        raise FairmarkError(
            f"The worksheet's maximum is {shown(most)}, but the assignment is out of {shown(out_of)}. Set the"
            f" maximum to {shown(out_of)} and download it again, or pass --scale to convert the marks."
        )
    return rounded(total * Fraction(most) / out_of, most)


def teams_among(results: Sequence[FinalMark], people: Sequence[LmsRow]) -> dict[tuple[str, ...], FinalMark]:
    """The work that is filed under the name of one of the sheet's groups, by the words of that name.

    Moodle names a group's folder as it does a person's, but the number in it is then the group's.
    """
    groups = {words(person.group) for person in people if person.group}
    persons = {(person.number, words(person.name)) for person in people}
    namesakes = Counter(words(result.member.name) for result in results)
    teams = {}
    for result in results:
        name = words(result.member.name)
        if name not in groups or namesakes[name] > 1 or (id_key(result.number), name) in persons:
            continue
        if result.number or words(result.group) == name:
            teams[name] = result
    return teams


def match(
    results: Sequence[FinalMark],
    people: Sequence[LmsRow],
    export: Export,
    agree: Callable[[FinalMark, LmsRow], bool] = lambda result, person: True,
) -> dict[int, FinalMark]:
    """Whose each row is. One that is not surely one student's is left alone, and reported.

    A match by the LMS's number counts only if `agree` confirms it.
    """
    concerned = [result for result in results if result.is_wanted]
    teams = teams_among(concerned, people)
    by_id = {result.student: result for result in results if words(result.member.name) not in teams}
    roster = Roster(result.member for result in by_id.values())
    matches = roster.match_each([Clues(row.name, row.logins, {THIS_LMS: row.number}) for row in people])
    found = {}
    for row, (person, matched) in enumerate(zip(people, matches, strict=True)):
        result = by_id[matched.member.student] if matched.member else None
        if result and matched.basis is Basis.LMS_NUMBER and not agree(result, person):
            result = None
        if result and result.is_wanted:
            found[row] = result
        elif words(person.group) in teams:
            found[row] = teams[words(person.group)]
    if not found:
        raise FairmarkError(
            "No row of the worksheet matches a student with work for this assignment. Is it another's?"
        )
    placed = {result.student for result in found.values()}
    for result in concerned:
        if result.student not in placed:
            export.to_check["NOT EXPORTED, as no one row is surely theirs"].append(result.student)
    for row, person in enumerate(people):
        if row not in found:
            export.routine["Rows left as they were, with no graded work"].append(person.name or person.number)
    return found
