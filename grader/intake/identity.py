"""Give each author in a download a course-wide id. In doubt, they get one of their own, and a note."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from grader.intake.lms import Author
from grader.intake.names import safe_id
from grader.intake.people import Clues, Match, Member, Roster

Seen = Mapping[str, Mapping[str, str]]  # a student's LMS ids, as recorded for this assignment


@dataclass
class Identities:
    owners: dict[str, list[Author]] = field(default_factory=dict)  # by Author.key; a group has several
    notes: list[str] = field(default_factory=list)
    absent: list[Member] = field(default_factory=list)


def identify(authors: list[Author], roster: Roster, seen: Seen) -> Identities:
    """`seen` comes first, so that a second download gives everyone the id that the first one did."""
    result = Identities()
    recorded = defaultdict(list)
    for student, ids in seen.items():
        for pair in ids.items():
            recorded[pair].append(student)
    found = roster.match_each([_clues(author) for author in authors])
    matches = {author.key: match for author, match in zip(authors, found, strict=True)}
    claimed = {member.student for match in found for member in match.candidates}

    strangers = []
    present: set[str] = set()
    for author in authors:
        match = matches[author.key]
        member = match.member
        if member and _had_another_id(author, seen.get(member.student, {})):
            member = None
        team = roster.in_group(author.name)
        others = [
            Author(author.key, m.name, m.student, group=author.name) for m in team if m.student not in claimed
        ]
        earlier = [student for pair in author.lms_ids.items() for student in recorded.get(pair, ())]
        if len(earlier) == 1 and not (member and member.student == earlier[0]):
            owners = [replace(author, student=earlier[0])]
            if member:
                result.notes.append(
                    f"{member.name} stays {earlier[0]}, as first recorded, not {member.student}."
                )
        elif member and member in team:  # Canvas names a group's files after it, with one member's number
            owners = [replace(author, student=member.student, name=member.name, group=author.name), *others]
        elif member:
            owners = [replace(author, student=member.student, name=member.name)]
        elif others and not match.candidates:  # the LMS's number is then the group's, or one member's
            owners = others
        else:
            strangers.append(author)
            present.update(candidate.student for candidate in match.candidates)
            continue
        result.owners[author.key] = owners
        if member:
            present.add(member.student)

    taken = {member.student.casefold() for member in roster.members}
    taken |= {owner.student.casefold() for owners in result.owners.values() for owner in owners}
    _name_strangers(strangers, taken, seen, result)
    if roster.members:
        result.notes += _doubts(strangers, matches, result)
    present |= {owner.student for owners in result.owners.values() for owner in owners}
    if not any(author.anonymous for author in authors):
        result.absent = [member for member in roster.members if member.student not in present]
    elif roster.members:
        result.notes.append("The download hides names, so those on the roster will show as not handed in.")
    return result


def _clues(author: Author) -> Clues:
    return Clues() if author.anonymous else Clues(author.name, author.logins, author.lms_ids)


def _had_another_id(author: Author, recorded: Mapping[str, str]) -> bool:
    return any(recorded.get(lms, own) != own for lms, own in author.lms_ids.items())


def _name_strangers(strangers: list[Author], taken: set[str], seen: Seen, result: Identities) -> None:
    """Namesakes are told apart by the LMS's number. Ids differ in more than case, as folders' names must."""
    wishes = Counter(author.student.casefold() for author in strangers)
    tries: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for author in sorted(strangers, key=lambda author: author.student != author.key):
        student = wish = safe_id(author.student)
        number = author.lms_ids.get("moodle")
        if number and (wishes[wish.casefold()] > 1 or wish.casefold() in taken or seen.get(wish)):
            student = f"{wish}-{number[:20]}"
        while student.casefold() in taken or seen.get(student, {}).keys() & author.lms_ids.keys():
            student = f"{wish}-{next(tries[wish.casefold()])}"
        if student != wish:
            result.notes.append(f"{author.name} is {student}, as {wish} could be someone else.")
        taken.add(student.casefold())
        result.owners[author.key] = [replace(author, student=student)]


def _doubts(strangers: list[Author], matches: Mapping[str, Match], result: Identities) -> list[str]:
    notes, unknown = [], []
    for author in strangers:
        student = result.owners[author.key][0].student
        if members := matches[author.key].candidates:
            choices = " or ".join(member.student for member in members[:5])
            notes.append(
                f"{student} may be the roster's {choices}, but that is not certain, so is kept apart."
            )
        elif not author.anonymous:
            unknown.append(student)
    if unknown:
        notes.append(f"Not on the roster, but taken in: {', '.join(unknown)}.")
    return notes
