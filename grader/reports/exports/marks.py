"""What the exports share: a student's mark, an LMS's scale, and which row of its sheet is whose."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from grader.errors import FairmarkError
from grader.gradebook.grades import Grade
from grader.intake.roster import LOGINS
from grader.judge.scoring import rounded
from grader.reports.wording import shown, some, state
from grader.text import words


class Result(NamedTuple):
    """The little of a grade that is kept while the class streams through."""

    student: str
    name: str
    email: str
    logins: set[str]  # their id, email address, user name and the like
    number: str  # in the LMS that is being exported to
    group: str
    handed_in: bool
    total: Fraction | None
    out_of: Fraction
    state: str

    @classmethod
    def of(cls, s: Grade, lms: str = "") -> "Result":
        number = s.lms_ids.get(lms, "")
        logins = {s.student, s.email, *(s.lms_ids.get(key, "") for key in LOGINS)} - {""}
        return cls(
            s.student, s.name, s.email, logins, number, s.group, s.handed_in, s.total, s.out_of, state(s)
        )


class Person(NamedTuple):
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
    # A remark, and on whom. Of `usual`, a few are named; `noted` may need a person, so all are.
    usual: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    noted: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def withhold(self, result: Result) -> None:
        self.usual[f"No mark ({result.state})"].append(result.student)

    def notes(self) -> list[str]:
        usual = [f"{remark}: {some(who)}." for remark, who in self.usual.items()]
        return usual + [f"{remark}: {', '.join(who)}." for remark, who in self.noted.items()]


def whole(cell: str) -> str:
    """An id as a spreadsheet may have respelt it."""
    return re.sub(r"[.,]0{1,2}$|[\s,'.]", "", cell.strip()).lstrip("0")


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


def _login(text: str) -> str:
    return text.strip().casefold()


def _name(text: str) -> tuple[str, ...]:
    return tuple(sorted(words(text)))


def _index(keys: Iterable[Iterable[object]]) -> dict[object, set[int]]:
    places: dict[object, set[int]] = defaultdict(set)
    for place, own in enumerate(keys):
        for key in filter(None, own):
            places[key].add(place)
    return places


def match(
    results: Sequence[Result],
    people: Sequence[Person],
    export: Export,
    agree: Callable[[Result, Person], bool] = lambda result, person: True,
) -> dict[int, Result]:
    """Whose each row is, by the LMS's number or, for work that came another way, by login, name or group.

    A row that could be two students', or a student who could be in two rows, is left alone and reported.
    """
    numbers = _index([person.number] for person in people)
    logins = _index(map(_login, person.logins) for person in people)
    names = _index([_name(person.name)] for person in people)
    groups = _index([words(person.group)] for person in people)
    namesakes = Counter(_name(result.name) for result in results)

    def claim(result: Result) -> tuple[int, set[int]]:
        """How sure the claim is, from 0 down, and the rows."""
        name, members = _name(result.name), groups[words(result.name)]
        if result.number:
            rows = {row for row in numbers[whole(result.number)] if agree(result, people[row])}
            # Moodle names a group's folder as it does a person's, but the number is then nobody's.
            return (3, members) if members and not rows & names[name] else (0, rows)
        if members and words(result.group) == words(result.name):
            return 3, members
        if rows := {row for login in result.logins for row in logins[_login(login)]}:
            return 1, rows if len(rows) == 1 else set()
        if len(names[name]) != 1 or namesakes[name] > 1:
            return 2, set()
        stranger = result.email and any("@" in text for row in names[name] for text in people[row].logins)
        return 2, set() if stranger else names[name]

    claims: dict[int, list[tuple[int, Result]]] = defaultdict(list)
    concerned = [result for result in results if result.handed_in or result.total is not None]
    for result in concerned:
        rank, rows = claim(result)
        for row in rows:
            claims[row].append((rank, result))
    found = {}
    for row, rivals in claims.items():
        best = min(rank for rank, _ in rivals)
        if len(winners := [result for rank, result in rivals if rank == best]) == 1:
            found[row] = winners[0]
    if not found:
        raise FairmarkError(
            "No row of the worksheet matches a student with work for this assignment. Is it another's?"
        )
    placed = {result.student for result in found.values()}
    for result in concerned:
        if result.student not in placed:
            export.noted["NOT EXPORTED, as no one row is surely theirs"].append(result.student)
    for row, person in enumerate(people):
        if row not in found:
            export.usual["Rows left as they were, with no graded work"].append(person.name or person.number)
    return found
