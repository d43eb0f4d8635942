"""Whom a row of a table, or an author in a download, means. Everything that matches people does it here.

An LMS's number counts most, then an id or email address, then a name. In doubt, the answer is nobody.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from enum import IntEnum

from grader.text import clip, listed, words

LOGINS = ("id", "username", "number", "github")
MAX_NAME = 200  # characters that `resembles` compares


@dataclass(frozen=True)
class Member:
    student: str  # the course-wide id
    name: str
    email: str = ""
    ids: dict[str, str] = field(default_factory=dict)  # the LOGINS, LMSs' numbers, "participant" and "group"

    @property
    def logins(self) -> list[str]:
        return [text for text in (self.email, *map(self.ids.get, LOGINS)) if text]


@dataclass(frozen=True)
class Clues:
    """What a row or a download says about a person."""

    name: str = ""
    logins: Sequence[str] = ()  # ids, user names and email addresses
    lms_ids: Mapping[str, str] = field(default_factory=dict)  # such as {"moodle": "417"}


class Basis(IntEnum):
    """What a match rests on. A higher one is surer."""

    NAME = 0
    LOGIN = 1
    STUDENT_ID = 2
    LMS_NUMBER = 3


@dataclass(frozen=True)
class Match:
    candidates: list[Member]  # everyone whom the clues point to
    basis: Basis = Basis.NAME
    doubt: str = ""  # why none of the candidates can be chosen, as a clause

    @property
    def member(self) -> Member | None:
        return self.candidates[0] if self.candidates and not self.doubt else None


def as_typed(cell: str) -> str:
    """An id without what programs add: Brightspace's #, and a spreadsheet's apostrophe, commas and `.0`."""
    text = cell.strip().lstrip("#'")
    if number := re.fullmatch(r"(\d+|\d{1,3}(?:[\s,.']\d{3})+)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", number[1])
    return text


def id_key(cell: str) -> str:
    """The same for every spelling of an id. Spreadsheets also drop the zeros in front of a number."""
    text = as_typed(cell)
    if text.isdigit():
        return text.lstrip("0") or "0"
    return text.casefold()


class Roster:
    """Every look-up gives all who fit, so that a caller never takes one namesake for another."""

    def __init__(self, members: Iterable[Member]) -> None:
        self.members = list(members)
        self._index: dict[tuple[str, object], dict[str, Member]] = defaultdict(dict)
        for member in self.members:
            name = words(member.name)
            keys = [
                ("exact", member.student),
                ("student", id_key(member.student)),
                *(("login", id_key(text)) for text in member.logins),
                ("mailbox", member.email.casefold().partition("@")[0]),
                ("name", tuple(sorted(name))),
                *(("joined", "".join(name[n:] + name[:n])) for n in range(min(len(name), 10))),
                *((f"number in {lms}", id_key(number)) for lms, number in member.ids.items()),
                ("group", "".join(words(member.ids.get("group", "")))),
            ]
            for key in keys:
                self._index[key][member.student] = member

    def match(self, clues: Clues) -> Match:
        by_number = [m for lms, number in clues.lms_ids.items() for m in self.by_number(lms, number)]
        by_login = [member for login in clues.logins for member in self.by_login(login)]
        named = self.by_name(clues.name)
        # Moodle numbers people anew for each assignment, so the roster's number counts only with the name.
        if participant := clues.lms_ids.get("moodle"):
            by_number += [member for member in named if member.ids.get("participant") == participant]
        if by_number:
            candidates, basis = by_number, Basis.LMS_NUMBER
        elif by_login:
            is_own_id = any(member.student in clues.logins for member in by_login)
            candidates, basis = by_login, Basis.STUDENT_ID if is_own_id else Basis.LOGIN
        else:
            candidates, basis = named, Basis.NAME
        candidates = list({member.student: member for member in candidates}.values())
        return Match(candidates, basis, _doubt(clues, candidates, basis, named))

    def match_each(self, everyone: Sequence[Clues]) -> list[Match]:
        """For rows that are all different people. Of two that fit one member, only a surer one keeps them."""
        matches = [self.match(clues) for clues in everyone]
        claims: dict[str, list[int]] = defaultdict(list)
        for place, match in enumerate(matches):
            for member in match.candidates:
                claims[member.student].append(place)
        for student, places in claims.items():
            best = max(matches[place].basis for place in places)
            surest = [place for place in places if matches[place].basis == best]
            for place in places:
                if [place] != surest and not matches[place].doubt:
                    matches[place] = replace(matches[place], doubt=f"another row could also be {student}")
        return matches

    def find(self, text: str) -> list[Member]:
        return self.by_login(text) or self.by_name(text)

    def by_login(self, text: str) -> list[Member]:
        """By id, user name, number or email address, with or without its domain."""
        key = id_key(text)
        by_id = self._look_up("exact", text) or self._look_up("student", key)
        return by_id or self._look_up("login", key) or self._look_up("mailbox", key)

    def by_name(self, name: str) -> list[Member]:
        """In any order, case and accents, or run together as in Canvas. Part of a name fits nobody."""
        parts = words(name)
        return self._look_up("name", tuple(sorted(parts))) or self._look_up("joined", "".join(parts))

    def by_number(self, lms: str, number: str) -> list[Member]:
        return self._look_up(f"number in {lms}", id_key(number))

    def in_group(self, name: str) -> list[Member]:
        return self._look_up("group", "".join(words(name)))

    def _look_up(self, kind: str, key: object) -> list[Member]:
        return list(self._index.get((kind, key), {}).values()) if key else []


def _doubt(clues: Clues, candidates: list[Member], basis: Basis, named: list[Member]) -> str:
    if not candidates:
        return ""
    if len(candidates) > 1:
        return f"it could be any of {listed([member.student for member in candidates], 5)}"
    member = candidates[0]
    if named and member not in named and clues.name not in clues.logins:
        return f"its id is {member.student}'s, but the name {clip(clues.name, 60)!r} is {named[0].student}'s"
    has_other_number = any(number and member.ids.get(lms) for lms, number in clues.lms_ids.items())
    if basis < Basis.LMS_NUMBER and has_other_number:
        return f"it could be {member.student}, but their number in the LMS is another"
    if basis is Basis.NAME and _has_other_login(clues, member):
        return f"its name is {member.student}'s, but its id or email address is not"
    return ""


def _has_other_login(clues: Clues, member: Member) -> bool:
    """Whether both have a login of one kind. It did not match, so this may be a namesake."""
    if "blackboard" in clues.lms_ids and member.ids.get("username"):
        return True
    if "gradescope" in clues.lms_ids and member.email:
        return True
    return bool(_kinds(clues.logins) & _kinds(member.logins))


def _kinds(logins: Iterable[str]) -> set[str]:
    keys = [id_key(login) for login in logins]
    return {"email" for key in keys if "@" in key} | {"number" for key in keys if key.isdigit()}


def resembles(member: Member, clues: Clues, alias: str = "") -> bool:
    """Whether a name or a login bears out a match by number. It is too loose to make a match alone."""
    ours, theirs = words(member.name[:MAX_NAME]), words(clues.name[:MAX_NAME])
    spellings = ["".join(theirs), "".join(words(alias))]  # a folder's name may have lost its accents
    is_part = set(ours) <= set(theirs) or set(theirs) <= set(ours)
    if is_part or get_close_matches("".join(ours), spellings, cutoff=0.85):
        return True
    our_logins = {words(login) for login in (member.student, *member.logins)}
    return any(words(login) in our_logins for login in clues.logins)


def known_as(
    members: list[Member], known: list[Member], numbers: Collection[tuple[str, str | None]]
) -> dict[str, Member]:
    """Who a new roster's people surely are, where an earlier roster gave them another id. By the new id.

    `numbers` pairs a known student with each of Moodle's numbers that their work came under.
    """
    earlier, pairs = Roster(known), []
    for new in members:
        found = [earlier.by_login(key) for key in _keys(new).values()]
        found.append(earlier.by_number("canvas", new.ids.get("canvas", "")))
        near = [*earlier.by_name(new.name), *(fit[0] for fit in found if len(fit) == 1)]
        for old in {old.student: old for old in near}.values():
            if _is_same(new, old, (old.student, new.ids.get("participant")) in numbers):
                pairs.append((new.student, old))
    news, olds = Counter(new for new, _ in pairs), Counter(old.student for _, old in pairs)
    settled = {member.student for member in members} & {member.student for member in known}
    return {
        new: old
        for new, old in pairs
        if news[new] == olds[old.student] == 1 and settled.isdisjoint((new, old.student))
    }


def _keys(member: Member) -> dict[str, str]:
    given = member.ids | {"email": member.email}
    return {kind: id_key(given[kind]) for kind in (*LOGINS, "canvas", "email") if given.get(kind)}


def _is_same(new: Member, old: Member, same_number: bool) -> bool:
    """Under one name, any id in common will do. Under two, every kind of id that both have must agree."""
    ours, theirs = _keys(new), _keys(old)
    if sorted(words(new.name)) != sorted(words(old.name)):
        return {ours[kind] == theirs[kind] for kind in ours.keys() & theirs.keys()} == {True}
    shared = any(
        a in (b, b.partition("@")[0]) or b == a.partition("@")[0]
        for a in ours.values()
        for b in theirs.values()
    )
    return shared or same_number or not (ours and theirs)
