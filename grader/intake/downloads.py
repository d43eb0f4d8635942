"""From an LMS's download, or a folder of work, to submissions. Every entry is someone's, or is listed."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from io import BytesIO, FileIO
from pathlib import Path, PurePosixPath

from grader.errors import FairmarkError
from grader.intake import folders, lms
from grader.intake.archives import DAMAGE, Allowance, Unreadable, reason, unpack
from grader.intake.attempts import read_attempt
from grader.intake.entries import TreeEntry, on_disk
from grader.intake.file_names import find_answers
from grader.intake.gradescope import METADATA, gradescope
from grader.intake.identity import Seen, identify
from grader.intake.lms import Part
from grader.intake.people import Member, Roster
from grader.intake.reading import MAX_ENTRIES, MAX_WORK_BYTES
from grader.intake.submission import Submission
from grader.own_files import is_report
from grader.text import listed

MAX_DOWNLOAD_ENTRIES = 500_000
MAX_TAR_BYTES = 4 << 30  # a compressed tar has to be unpacked to a temporary file; a zip does not
MAX_WRAPPERS = 4  # folders or archives that hold nothing but the download
CLASS = "folder of submissions"
ONE_STUDENT = "one student's work"
GRADESCOPE = "Gradescope export"
_FORMATS = {
    GRADESCOPE: gradescope,
    "Moodle download": lms.moodle,
    "Blackboard download": lms.blackboard,
    "Brightspace download": lms.brightspace,
    "Canvas download": lms.canvas,
}
_INDEXES = {GRADESCOPE: METADATA, "Brightspace download": "index.html"}
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@dataclass
class Download:
    format: str
    submissions: list[Submission] = field(default_factory=list)  # a student's attempts come oldest first
    unclaimed: list[str] = field(default_factory=list)  # a sentence for each entry that is nobody's
    notes: list[str] = field(default_factory=list)
    absent: list[Member] = field(default_factory=list)  # on the roster, and surely not in the download


class _OpenDownload(FileIO):
    """Stays open for as long as a submission may be read from it."""

    def __del__(self) -> None:
        self.close()


def read_download(
    path: Path,
    wanted: Iterable[str],
    roster: Iterable[Member] = (),
    seen: Seen | None = None,
    student: str | None = None,
) -> Download:
    """`wanted` names the assignment's files. With `student`, all of the path is that student's."""
    if not path.exists():
        raise FairmarkError(f"There is no file or folder {path}.")
    stems, members = _stems(wanted), Roster(roster)
    top = on_disk(path.resolve())
    if student or not (top.children or top.is_archive):
        download, parts = _one_student(top, student)
    else:
        download, parts = _sort_out(top, _open(path, top), stems, members)
    if not parts:
        raise FairmarkError(
            f"{path} holds no submissions. Give an LMS's download, a folder with a folder or archive for each"
            f" student, or one student's work with --student ID. {' '.join(download.unclaimed[:5])}".strip()
        )
    _submit(download, parts, stems, members, seen or {})
    return download


def _stems(wanted: Iterable[str]) -> set[str]:
    """The names that are the assignment's and no student's: `geo` and `area`, for geo/area.py."""
    paths = [PurePosixPath(name.casefold()) for name in wanted]
    return {part for path in paths for part in (*path.parent.parts, path.stem)}


def check_download(path: Path, answers: Iterable[str], student: str | None = None) -> None:
    """Refuse what lies beside a download and is given by mistake: a table, or a folder or zip of reports."""
    if student:
        return
    top, suffix = on_disk(path.resolve()), path.suffix.lower()
    if not top.children and suffix in _TABLES and not find_answers(answers, [top.name]):
        raise FairmarkError(
            f"{path} is a table, not a download of submissions. If it is one student's work, say whose with"
            " `fairmark grade --student ID`."
        )
    if top.children or suffix == ".zip":
        work = _possible_work(_open(path, top))
        if work and all(map(_is_reports, work)):
            raise FairmarkError(
                f"{path} holds Fairmark's reports, not submissions. Give the download itself."
            )


def _is_reports(entry: TreeEntry, depth: int = 3) -> bool:
    """Whether it holds only what Fairmark wrote. A student may well hand in a report beside their work."""
    if entry.children:
        inside = [e for e in entry.peek() if not e.is_litter and e.name != "marks.csv"]
        return bool(depth and inside) and all(_is_reports(e, depth - 1) for e in inside)
    try:
        readable = entry.name.endswith((".html", ".json", ".xml")) and entry.size <= MAX_WORK_BYTES
        return readable and is_report(entry.read())
    except (Unreadable, *DAMAGE):
        return False


def _open(path: Path, top: TreeEntry) -> list[TreeEntry]:
    try:
        if top.children:
            return top.children()
        return unpack(top.name, _OpenDownload(path), Allowance(MAX_TAR_BYTES, MAX_DOWNLOAD_ENTRIES))
    except (Unreadable, *DAMAGE) as error:
        raise FairmarkError(f"{path} cannot be opened: {reason(error)}.") from None


def _one_student(top: TreeEntry, student: str | None = None) -> tuple[Download, list[Part]]:
    author = folders.author(student or folders.stem(top))
    return Download(ONE_STUDENT), [Part(top, author, "" if top.children else top.name)]


def _sort_out(
    top: TreeEntry, entries: list[TreeEntry], stems: Collection[str], roster: Roster
) -> tuple[Download, list[Part]]:
    """Look for an LMS's names, inside any wrappers; failing that, go by the entries' own."""
    levels = [entries]
    while len(levels) <= MAX_WRAPPERS and (inner := _unwrap(levels[-1])):
        levels.append(inner)
    for depth, level in enumerate(levels, 1):
        if found := _labelled(level, stems):
            return _account(*found, levels[:depth])
    tidy = [[entry for entry in level if not entry.is_litter] for level in levels]
    # A folder that holds only `ana/first` and `ana/second` is a class of one. An archive is often wrapped.
    wrapped = len(levels) > 1 and folders.holds_several(tidy[-1], stems)
    if wrapped and (top.is_archive or any(folders.is_named_as_class(_wrapper(level)) for level in tidy)):
        return _account(CLASS, list(folders.by_entry(tidy[-1], stems, roster)), levels)
    if folders.is_one_student(top, tidy[0], stems):
        return _one_student(top)
    download, parts = _account(CLASS, list(folders.by_entry(tidy[0], stems, roster)), levels[:1])
    if wrapped:
        download.notes.append(
            "This is read as a class of one. If the class is in a folder inside, grade that."
        )
    return download, parts


def _possible_work(entries: list[TreeEntry]) -> list[TreeEntry]:
    return [entry for entry in entries if not entry.is_litter and folders.could_be_work(entry)]


def _wrapper(entries: list[TreeEntry]) -> TreeEntry | None:
    work = _possible_work(entries)
    return work[0] if len(work) == 1 else None


def _unwrap(entries: list[TreeEntry]) -> list[TreeEntry]:
    if (only := _wrapper(entries)) is None:
        return []
    try:
        if only.is_archive and only.size <= MAX_WORK_BYTES:
            return unpack(only.name, BytesIO(only.read()), Allowance(MAX_WORK_BYTES, MAX_ENTRIES))
        return only.children() if only.children else []
    except (Unreadable, *DAMAGE):  # then it is a student's, and is refused when it is read
        return []


def _labelled(entries: list[TreeEntry], stems: Collection[str]) -> tuple[str, list[Part]] | None:
    """A format is believed if it accounts for at least half of what could be work."""
    for name, read in _FORMATS.items():
        if parts := list(read(entries)):
            claimed = {id(part.entry) for part in parts}
            rest = [entry for entry in _possible_work(entries) if id(entry) not in claimed]
            if read is lms.canvas and rest:  # a student's own results_1_2_a.csv would pass for Canvas's
                has_work = any(folders.could_be_work(part.entry) for part in parts)
                if not has_work or (len(claimed) < 3 and any(folders.is_wanted(e, stems) for e in rest)):
                    continue
            if len(claimed) >= len(rest):
                return name, parts
    return None


def _account(kind: str, parts: list[Part], levels: list[list[TreeEntry]]) -> tuple[Download, list[Part]]:
    download, litter = Download(kind), set()
    claimed = {id(part.entry) for part in parts} | {id(_wrapper(level)) for level in levels[:-1]}
    for entry in (entry for level in levels for entry in level if id(entry) not in claimed):
        if entry.is_litter:
            litter.add(entry.name)
        elif entry.name == _INDEXES.get(kind):
            download.notes.append(f"{entry.name} is the download's own list, and nobody's work.")
        else:
            why = entry.problem or "its name does not say whose work it is"
            download.unclaimed.append(f"{entry.name} was given to nobody: {why}.")
    if litter:
        download.notes.append(f"Left out as litter: {listed(sorted(litter))}.")
    return download, parts


def _submit(
    download: Download, parts: list[Part], stems: Collection[str], roster: Roster, seen: Seen
) -> None:
    authors, remarks = {}, defaultdict[str, dict[str, None]](dict)
    attempts: dict[str, dict[str, list[Part]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        authors[part.author.key] = part.author
        attempts[part.author.key][part.attempt].append(part)
    people = identify(list(authors.values()), roster, seen)
    for key, owners in people.owners.items():
        ordered = sorted(attempts[key].values(), key=lambda parts: _order(parts[0].submitted))
        for owner in owners:
            for place, attempt in enumerate(ordered):
                first = place if download.format == GRADESCOPE else 0  # whose attempts are whole
                read = partial(read_attempt, ordered[first : place + 1], stems)
                time, late = attempt[0].submitted, any(part.late for part in attempt)
                download.submissions.append(
                    Submission(owner.student, owner.name, read, time, owner.lms_ids, owner.group, late)
                )
                for remark in filter(None, (part.remark for part in attempt)):
                    remarks[remark][owner.student] = None
    download.submissions.sort(key=lambda submission: submission.student)
    download.notes += [*people.notes, *(f"{remark}: {', '.join(who)}." for remark, who in remarks.items())]
    download.absent = people.absent if download.format != ONE_STUDENT else []


def _order(time: datetime | None) -> datetime:
    return time.replace(tzinfo=None) - (time.utcoffset() or timedelta()) if time else datetime.min
