"""Work that no LMS has labelled: a class with an entry for each student, or one student's own folder."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from grader.intake.entries import ARCHIVE, ESCAPES, PYTHON, TreeEntry
from grader.intake.file_names import OTHER_CODE
from grader.intake.lms import Author, Part
from grader.intake.names import safe_id, shared_start
from grader.intake.people import Roster

_CODE = re.compile(rf"({'|'.join(map(re.escape, PYTHON + OTHER_CODE))}){{1,3}}(\.txt)?$", re.IGNORECASE)
# Names that are not people's.
_PIECE = re.compile(
    r"(?i)src|source|code|lib|include|bin|out|build|data|docs?|tests?|old|backup|(main|solution|utils?|helpers?)\.\w+"
)
_CLASS = re.compile(r"(?i).*submissions.*|subs|students|class|downloads?|export|inbox|clones|repos")


def stem(entry: TreeEntry) -> str:
    """A folder's name, or a file's without its extension."""
    if entry.children or entry.problem:
        return entry.name
    ending = ARCHIVE.search(entry.name) or _CODE.search(entry.name) or re.search(r"\.\w+$", entry.name)
    if ending and ending.start():
        return entry.name[: ending.start()]
    return entry.name


def could_be_work(entry: TreeEntry) -> bool:
    if entry.problem:
        return entry.problem != ESCAPES
    return bool(entry.children or entry.is_archive or _CODE.search(entry.name))


def is_wanted(entry: TreeEntry, stems: Collection[str]) -> bool:
    name = re.sub(r" ?\(\d+\)$", "", stem(entry)).casefold()
    return not entry.children and name in stems and bool(_CODE.search(entry.name))


def _holds(entry: TreeEntry, stems: Collection[str], depth: int = 6) -> bool:
    return is_wanted(entry, stems) or (
        depth > 0 and any(_holds(e, stems, depth - 1) for e in entry.peek() if not e.is_litter)
    )


def holds_several(entries: list[TreeEntry], stems: Collection[str]) -> bool:
    """Whether two or more of these look like whole submissions."""
    others = (
        entry for entry in entries if not _PIECE.fullmatch(entry.name) and entry.name.casefold() not in stems
    )
    found = (entry for entry in others if entry.is_archive or (entry.children and _holds(entry, stems)))
    return len(list(islice(found, 2))) == 2


def is_named_as_class(entry: TreeEntry | None) -> bool:
    return bool(entry and _CLASS.fullmatch(stem(entry)))


def is_one_student(top: TreeEntry, entries: list[TreeEntry], stems: Collection[str]) -> bool:
    if holds_several(entries, stems):
        return False
    work = [entry for entry in entries if could_be_work(entry)]
    if any(is_wanted(entry, stems) for entry in entries):  # in a class's folder, it is a stray skeleton
        are_pieces = all(is_wanted(e, stems) or _PIECE.fullmatch(e.name) for e in work)
        return are_pieces or not is_named_as_class(top)
    if is_named_as_class(top):
        return False
    if len(work) == 1 and (top.is_archive or _CODE.search(work[0].name)):
        return True
    return bool(work) and all(_PIECE.fullmatch(e.name) or e.name.casefold() in stems for e in work)


def author(name: str, *logins: str) -> Author:
    return Author(name, name, safe_id(name), logins=(name, *logins))


def by_entry(entries: list[TreeEntry], stems: Collection[str], roster: Roster) -> Iterator[Part]:
    """`ana/`, `ana.zip`, `ana.py` and `ana_toy.py` are all Ana's, and then so is `ana.pdf`."""
    ending = re.compile(rf"(?<=.)[ _-]{{1,5}}({'|'.join(map(re.escape, stems))})$", re.IGNORECASE)

    def owner(entry: TreeEntry) -> str:
        return stem(entry) if entry.children or entry.is_archive else ending.sub("", stem(entry))

    entries = [entry for entry in entries if not is_wanted(entry, stems)]
    names = {owner(entry) for entry in entries if could_be_work(entry)}
    clones = any(inner.name == ".git" for entry in entries for inner in entry.peek())
    shared = shared_start(names, "_-") if clones and len(names) > 1 else ""  # as in assignment-login
    for entry in entries:
        name = owner(entry)
        if name in names or (not entry.problem and roster.find(name)):
            login = name.removeprefix(shared)
            logins = [] if login.isdigit() else [login]
            yield Part(entry, author(name, *logins), "" if entry.children else entry.name)
