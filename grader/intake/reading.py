"""One student's folder, archive or upload as Work. What cannot be taken is named, and the rest is kept."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path

from grader.errors import FairmarkError
from grader.files import Files
from grader.intake.archives import DAMAGE, Allowance, Unreadable, reason, unpack
from grader.intake.entries import MAX_DEPTH, PYTHON, TreeEntry, on_disk, tree
from grader.intake.file_names import OTHER_CODE
from grader.intake.submission import Work
from grader.text import clip, first_few, listed

MAX_WORK_BYTES = 100 << 20  # archives count both packed and unpacked
MAX_FILE_BYTES = 25 << 20
MAX_FILES = 2_000
MAX_ENTRIES = 50_000  # in archives and, again, in folders
MAX_NESTING = 4  # archives within archives
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 1_000
MAX_NAMED = 20
_ENVIRONMENT = {"bin", "etc", "include", "lib", "lib64", "scripts", "share", "pyvenv.cfg"}


def read_work(path: Path) -> Work:
    """A folder, a file or an archive."""
    if not path.exists():
        raise FairmarkError(f"There is no file or folder {path}.")
    entry = on_disk(path.resolve())
    return collect([], [entry]) if entry.children else collect([entry])


def read_uploads(uploads: Iterable[tuple[str, bytes]]) -> Work:
    return collect(tree(TreeEntry(name, len(data), partial(bytes, data)) for name, data in uploads))


def collect(entries: Iterable[TreeEntry], folders: Iterable[TreeEntry] = ()) -> Work:
    """These entries, side by side with what is in these folders."""
    reader = _Collector()
    inner = [entry for folder in folders for entry in reader.inside(folder.name, folder)]
    reader.take([*entries, *inner], "", 0)
    notes = reader.notes
    if reader.litter:
        notes.append(f"Left out as litter: {listed(sorted(reader.litter), MAX_NAMED)}.")
    refused = first_few(reader.refused, MAX_NAMED, "{} more were refused.")
    notes = first_few(notes, MAX_NAMED, "{} more notes.")
    return Work(dict(sorted(reader.files.items())), tuple(refused), tuple(notes))


class _Collector:
    def __init__(self) -> None:
        self.files: Files = {}
        self.refused: list[str] = []
        self.notes: list[str] = []
        self.litter: set[str] = set()
        self.folders: set[str] = set()
        self.copies: Counter[str] = Counter()
        self.allowance = Allowance(MAX_WORK_BYTES, MAX_ENTRIES)
        self.visits = Allowance(0, MAX_ENTRIES)
        self.taken = 0

    def refuse(self, path: str, why: str) -> None:
        self.refused.append(f"{clip(path, 200)} was refused: {why}.")

    def inside(self, path: str, folder: TreeEntry) -> list[TreeEntry]:
        try:
            entries = folder.children() if folder.children else []
            self.visits.spend(entries=len(entries))
        except (Unreadable, OSError) as error:
            self.refuse(path, reason(error))
            return []
        return entries

    def walk(self, entries: list[TreeEntry], prefix: str) -> Iterator[tuple[str, TreeEntry]]:
        # Only Python's part of a virtual environment is litter: beginners save their work in there too.
        environment = prefix.endswith("venv/") or any(entry.name == "pyvenv.cfg" for entry in entries)
        for entry in entries:
            path = prefix + entry.name
            if entry.is_litter or (environment and entry.name.lower() in _ENVIRONMENT):
                self.litter.add(clip(entry.name, 60))
            elif entry.problem:
                self.refuse(path, entry.problem)
            elif len(entry.name.encode()) > MAX_NAME_BYTES or len(path.encode()) > MAX_PATH_BYTES:
                self.refuse(path, "its name is too long")
            elif path.count("/") > MAX_DEPTH:
                self.refuse(path, f"it is more than {MAX_DEPTH} folders deep")
            elif entry.children:
                yield from self.walk(self.inside(path, entry), f"{path}/")
            else:
                yield path, entry

    def take(self, entries: list[TreeEntry], prefix: str, nesting: int) -> None:
        """Code first and small files next, so that a limit falls on what matters least."""
        found = list(self.walk(entries, prefix))
        code = PYTHON + OTHER_CODE
        found.sort(key=lambda pair: (pair[1].is_archive, not pair[0].lower().endswith(code), pair[1].size))
        for path, entry in found:
            try:
                data = self.read(entry)
                if entry.is_archive:
                    alone = len(found) == 1 and path == entry.name
                    self.open(path, data, "" if alone else f"{path}/", nesting + 1)
                else:
                    self.keep(path, data)
            except (Unreadable, *DAMAGE) as error:
                self.refuse(path, reason(error))

    def read(self, entry: TreeEntry) -> bytes:
        if entry.size > MAX_FILE_BYTES and not entry.is_archive:
            raise Unreadable(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB for a file")
        if self.taken >= MAX_FILES:
            raise Unreadable(f"it is past the limit of {MAX_FILES:,} files")
        self.allowance.spend(entry.size)
        self.taken += 1
        return entry.read()

    def open(self, path: str, data: bytes, prefix: str, nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise Unreadable(f"archives may be nested only {MAX_NESTING} deep")
        try:
            entries = unpack(path.rpartition("/")[2], BytesIO(data), self.allowance)
            if not entries:
                raise Unreadable("the archive is empty")
        except (Unreadable, *DAMAGE):
            if len(data) <= MAX_FILE_BYTES:
                self.keep(path, data)  # a person may be able to open it
            raise
        self.take(entries, prefix, nesting)

    def keep(self, path: str, data: bytes) -> None:
        """An archive can hold one path twice, or as both a file and a folder. Neither replaces the other."""
        if self.files.get(path) == data:
            return
        place = path
        while (
            place in self.files or place in self.folders or not self.files.keys().isdisjoint(_parents(place))
        ):
            self.copies[path] += 1
            place = f"copy-{self.copies[path] + 1}/{path}"
        if place != path:
            self.notes.append(f"The name {path} is used twice; one is kept as {place}.")
        self.files[place] = data
        self.folders.update(_parents(place))


def _parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
