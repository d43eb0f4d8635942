"""What each LMS's names say about whose an entry is."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from dateutil import parser

from grader.intake.archives import DAMAGE
from grader.intake.entries import LONGEST_NAME, TreeEntry
from grader.intake.names import safe_id, shared_start, slug
from grader.text import decode, printable


@dataclass(frozen=True)
class Author:
    """Someone, as a download knows them."""

    key: str  # tells them from the others in this download
    name: str
    student: str  # their id, unless the roster or the gradebook has one
    lms_ids: dict[str, str] = field(default_factory=dict)
    logins: tuple[str, ...] = ()
    group: str = ""
    anonymous: bool = False


@dataclass(frozen=True)
class Part:
    """An entry at the top of a download, and what its name says."""

    entry: TreeEntry
    author: Author
    file: str = ""  # the name that the student gave it; none for the student's own folder
    attempt: str = ""
    submitted: datetime | None = None
    remark: str = ""  # for the instructor
    late: bool = False  # the LMS says so, and gives no time


_MOODLE = re.compile(r"(.*?)(?:_(\d*))?_assignsubmission_[a-z0-9]+(?:_(.*))?")
# Such as vossmira_LATE_417_90210_median.py or, when it is anonymous, LATE_anon_x7Kq2_90210_median.py.
_CANVAS = re.compile(
    # A group may be called team_1, and a file 1_main.py. Canvas's own numbers are the longer ones.
    r"(?:(?P<late_anonymous>LATE_)?anon_(?P<anonymous>[^\W_]+)"
    r"|(?P<name>\w*?(?:_\d\d?(?=_\d{3,}_\d{3,}_))?)(?P<late>_LATE|_late)?_(?P<user>\d+))"
    r"_(?:\d+_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_BLACKBOARD = re.compile(r"(.[^_]*_.+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
_BRIGHTSPACE = re.compile(r"((\d+)-\d+) ?- (.+?) - ((?:(?! - ).)*?\d{4},? \d\d?[_:.]?\d\d.*?)(?: - (.+))?")
_NO_TIME = "Handed in at a time that cannot be read, so not counted as late"


def _matches(pattern: re.Pattern[str], entries: list[TreeEntry]) -> list[tuple[TreeEntry, re.Match[str]]]:
    usable = [e for e in entries if len(e.name) < LONGEST_NAME and e.name[:2] != "._" and "/" not in e.name]
    return [(entry, found) for entry in usable if (found := pattern.fullmatch(entry.name))]


def moodle(entries: list[TreeEntry]) -> Iterator[Part]:
    matches = _matches(_MOODLE, entries)
    people = {(found[1], found[2]) for _, found in matches}
    names = {name for name, _ in people}
    # Blind marking calls everyone by one word, which is translated.
    blind = len(people) > 1 and len(names) == 1 and " " not in min(names)
    groups = _moodle_groups(matches)
    for entry, found in matches:
        name, number, group = found[1], found[2] or "", groups.get(found[1], "")
        name = name.removeprefix(f"{group}-") if group else name
        if anonymous := blind or name == "Participant":
            name = f"{name} {number}"
        ids = {"moodle": number} if number else {}
        if not number:  # only a group's folder has none
            group = name
        author = Author(f"{found[1]}_{number}", name, slug(name), ids, group=group, anonymous=anonymous)
        yield Part(entry, author, found[3] or ("" if entry.children else entry.name))


def _moodle_groups(matches: list[tuple[TreeEntry, re.Match[str]]]) -> dict[str, str]:
    """Older versions repeat a group's files for each `Group-Member`. A hyphen alone proves nothing."""
    if not all("-" in found[1] for _, found in matches):
        return {}
    copies: dict[object, set[str]] = {}
    for entry, found in matches:
        files = tuple((inner.name, inner.size) for inner in entry.peek()) or (found[3], entry.size)
        copies.setdefault((found[1].partition("-")[0], files), set()).add(found[1])
    shared = {
        name: shared_start(names, "-")[:-1] for names in copies.values() if len(names) > 1 for name in names
    }
    if not shared:
        return {}
    return {found[1]: found[1].partition("-")[0] for _, found in matches} | shared


def canvas(entries: list[TreeEntry]) -> Iterator[Part]:
    for entry, found in _matches(_CANVAS, [entry for entry in entries if not entry.children]):
        if code := found["anonymous"]:
            ids = {"canvas_anonymous": code}
            author = Author(code, f"Anonymous {code}", safe_id(f"anon-{code}"), ids, anonymous=True)
        else:
            name, user = found["name"], found["user"]
            author = Author(f"{name}_{user}", name or user, f"{slug(name)}-{user}", {"canvas": user})
        is_late = bool(found["late"] or found["late_anonymous"])
        yield Part(entry, author, found["file"] or found["page"], late=is_late)


def blackboard(entries: list[TreeEntry]) -> Iterator[Part]:
    matches = _matches(_BLACKBOARD, entries)
    # Both the title and the user name may hold underscores. A receipt settles it; else all share the title.
    receipts = {
        found[1]: who for entry, found in matches if not found[3] and (who := _receipt(entry, found[1]))
    }
    titles = Counter(head.removesuffix(user) for head, (_, user) in receipts.items())
    shared = shared_start((found[1] for _, found in matches), "_")
    title = titles.most_common(1)[0][0] if titles else shared
    for entry, found in matches:
        login = found[1].removeprefix(title)
        name, user = receipts.get(found[1], (login, login))
        author = Author(user, name, safe_id(user), {"blackboard": user}, (user,))
        part = Part(entry, author, found[3] or "blackboard-receipt.txt", found[2])
        try:
            yield replace(part, submitted=datetime.strptime(found[2], "%Y-%m-%d-%H-%M-%S"))
        except ValueError:
            yield replace(part, remark=_NO_TIME)


def _receipt(entry: TreeEntry, head: str) -> tuple[str, str] | None:
    """Its first line is `Name: Mira Voss (mvoss)`."""
    try:
        line = decode(entry.read())[:300] if entry.size < 1 << 20 else ""
    except DAMAGE:
        return None
    found = re.match(r"[^:\n]+: *+(.+) \(([^()\n]+)\)", printable(line))
    return (found[1], found[2]) if found and head.endswith(f"_{found[2]}") else None


def brightspace(entries: list[TreeEntry]) -> Iterator[Part]:
    for entry, found in _matches(_BRIGHTSPACE, entries):
        author = Author(found[1], found[3], f"{slug(found[3])}-{found[2]}", {"brightspace": found[2]})
        file = found[5] or ("" if entry.children else entry.name)
        if submitted := _brightspace_time(found[4]):
            yield Part(entry, author, file, found[4], submitted)
        else:  # attempts that cannot be put in order lie side by side, for a person to choose from
            yield Part(entry, author, file or found[4], remark=_NO_TIME)


def _brightspace_time(text: str) -> datetime | None:
    """`Dec 4, 2026 307 PM`. A date in figures alone is left unread, as day and month could be swapped."""
    found = re.match(r"(.*\d{4}),? (\d\d?)[_:.]?(\d\d)(?!\d)\s*([AP]M)?", text, re.IGNORECASE)
    if not found or not re.search("[A-Za-z]{3}", found[1]):
        return None
    try:
        return parser.parse(f"{found[1]} {found[2]}:{found[3]} {found[4] or ''}")
    except (ValueError, OverflowError):
        return None
