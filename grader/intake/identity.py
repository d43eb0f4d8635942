"""Give each author in a download a course-wide id. In doubt, they get one of their own, and a note."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count

from grader.intake.lms import Author
from grader.intake.names import safe_id
from grader.intake.roster import Member, Roster

Seen = Mapping[str, Mapping[str, str]]  # a student's LMS ids, as recorded for this assignment


@dataclass
class Identities:
    owners: dict[str, list[Author]] = field(default_factory=dict)  # by Author.key; a group has several
    notes: list[str] = field(default_factory=list)
    absent: list[Member] = field(default_factory=list)


def _candidates(author: Author, roster: Roster) -> tuple[list[Member], bool]:
    """Who it could be, and whether more than a name says so."""
    if author.anonymous:
        return [], False
    ids = author.lms_ids
    by_login = chain([roster.by_canvas_id(ids.get("canvas", ""))], map(roster.by_login, author.logins))
    if found := {member.student: member for members in by_login for member in members}:
        return list(found.values()), True
    named = roster.by_name(author.name)
    if numbered := [m for m in named if "moodle" in ids and m.ids.get("participant") == ids["moodle"]]:
        return numbered, True
    return named, False


def _contradicts(author: Author, member: Member) -> bool:
    """The two have one name, but the same kind of id for both, which did not match."""
    theirs = {"canvas": member.ids.get("canvas"), "blackboard": member.ids.get("username")}
    return any((theirs | {"gradescope": member.email}).get(lms) for lms in author.lms_ids)


def identify(authors: list[Author], roster: Roster, seen: Seen) -> Identities:
    result = Identities()
    recorded = defaultdict(list)
    for student, ids in seen.items():
        for pair in ids.items():
            recorded[pair].append(student)
    candidates = {author.key: _candidates(author, roster) for author in authors}
    claims = Counter((m.student, sure) for members, sure in candidates.values() for m in members)

    def match(author: Author) -> Member | None:
        members, sure = candidates[author.key]
        if len(members) != 1:
            return None
        member = members[0]
        if any(seen.get(member.student, {}).get(lms, own) != own for lms, own in author.lms_ids.items()):
            return None
        if sure:
            return member if claims[member.student, True] == 1 or author.key == member.student else None
        alone = claims[member.student, True] + claims[member.student, False] == 1
        return member if alone and not _contradicts(author, member) else None

    strangers = []
    for author in authors:
        member, team = match(author), roster.in_group(author.name)
        earlier = [student for pair in author.lms_ids.items() for student in recorded.get(pair, ())]
        if len(earlier) == 1 and not (member and member.student == earlier[0]):
            result.owners[author.key] = [replace(author, student=earlier[0])]
            if member:
                result.notes.append(
                    f"{member.name} stays {earlier[0]}, as first recorded, not {member.student}."
                )
        elif member and member in team:  # Canvas names a group's files after it, with one member's number
            others = [
                m for m in team if m != member and not (claims[m.student, True] or claims[m.student, False])
            ]
            result.owners[author.key] = [
                replace(author, student=member.student, name=member.name, group=author.name),
                *(Author(author.key, m.name, m.student, group=author.name) for m in others),
            ]
        elif member:
            result.owners[author.key] = [replace(author, student=member.student, name=member.name)]
        elif team and not candidates[author.key][0]:
            # The LMS's number is then the group's, or one member's.
            members = [m for m in team if not (claims[m.student, True] or claims[m.student, False])]
            result.owners[author.key] = [
                Author(author.key, m.name, m.student, group=author.name) for m in members
            ]
        if not result.owners.get(author.key):
            strangers.append(author)

    taken = {member.student.casefold() for member in roster.members}
    taken |= {owner.student.casefold() for owners in result.owners.values() for owner in owners}
    _name_strangers(strangers, taken, seen, result)
    if roster.members:
        result.notes += _doubts(strangers, candidates, result)
    present = {owner.student for owners in result.owners.values() for owner in owners}
    present |= {member.student for author in strangers for member in candidates[author.key][0]}
    present |= {member.student for author in authors if (member := match(author))}
    if not any(author.anonymous for author in authors):
        result.absent = [member for member in roster.members if member.student not in present]
    elif roster.members:
        result.notes.append("The download hides names, so those on the roster will show as not handed in.")
    return result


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


def _doubts(
    strangers: list[Author], candidates: Mapping[str, tuple[list[Member], bool]], result: Identities
) -> list[str]:
    notes, unknown = [], []
    for author in strangers:
        student = result.owners[author.key][0].student
        if members := candidates[author.key][0]:
            choices = " or ".join(member.student for member in members[:5])
            notes.append(
                f"{student} may be the roster's {choices}, but that is not certain, so is kept apart."
            )
        elif not author.anonymous:
            unknown.append(student)
    if unknown:
        notes.append(f"Not on the roster, but taken in: {', '.join(unknown)}.")
    return notes
