"""Folders and archives as one kind of tree. Files are read on demand, and never extracted."""

import os
import re
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from grader.text import printable

MAX_DEPTH = 30  # folders within folders
LONGEST_NAME = 1000  # a longer name is cut to this before any pattern sees it, and is then refused
PYTHON = (".py", ".ipynb")
ARCHIVE = re.compile(r"\.(zip|7z|rar|tar|tgz|tbz2?|txz|(tar\.)?(gz|bz2|xz))$", re.IGNORECASE)
ESCAPES = "its path leads out of the folder"
LINK = "it is a link, not a file"
SPECIAL = "it is not an ordinary file"
_LITTER = re.compile(
    r"\..*|~\$.*|.*~|#.*#|.*\.(py[co]|sw[op]|egg-info)|.*:zone\.identifier"
    r"|__macosx|__pycache__|thumbs\.db|desktop\.ini|site-packages|node_modules",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class TreeEntry:
    """A file, a folder (with `children`), or something that must not be opened (with a `problem`)."""

    name: str
    size: int = 0
    read: Callable[[], bytes] = bytes
    children: "Callable[[], list[TreeEntry]] | None" = None
    problem: str = ""

    @property
    def is_litter(self) -> bool:
        return self.problem != ESCAPES and bool(_LITTER.fullmatch(self.name))

    @property
    def is_archive(self) -> bool:
        return not self.children and bool(ARCHIVE.search(self.name))

    def peek(self) -> "list[TreeEntry]":
        """What a folder holds. Any fault is left for whoever reads the folder to report."""
        with suppress(OSError):
            return self.children() if self.children else []
        return []


def _tidy(name: str) -> str:
    return re.sub(r"[\t\n\\]", "_", unicodedata.normalize("NFC", printable(name[:LONGEST_NAME])))


def on_disk(path: Path) -> TreeEntry:
    """A link is never followed."""
    name = _tidy(path.name)
    try:
        status = path.lstat()
    except OSError as error:
        return TreeEntry(name, problem=f"it cannot be read ({error.strerror})")
    if stat.S_ISDIR(status.st_mode):
        return TreeEntry(name, children=lambda: [on_disk(path / child) for child in sorted(os.listdir(path))])
    if stat.S_ISREG(status.st_mode):
        return TreeEntry(name, status.st_size, path.read_bytes)
    return TreeEntry(name, problem=LINK if stat.S_ISLNK(status.st_mode) else SPECIAL)


def tree(entries: Iterable[TreeEntry]) -> list[TreeEntry]:
    """Sort entries that are named by whole paths into folders. A path that escapes ends where it does so."""
    found, folders = [], defaultdict(list)
    for entry in entries:
        path = re.sub(r"^(\./+)+", "", entry.name.replace("\\", "/"))
        first, _, rest = path.partition("/")
        if first in ("", "..") or re.fullmatch("[A-Za-z]:", first):
            if path or not entry.children:
                found.append(TreeEntry(_tidy(path), problem=ESCAPES))
        elif rest := rest.lstrip("/"):
            folders[_tidy(first)].append(replace(entry, name=rest))
        elif entry.children:
            folders.setdefault(_tidy(first), [])
        else:
            found.append(replace(entry, name=_tidy(first)))
    found += [TreeEntry(name, children=partial(tree, inside)) for name, inside in folders.items()]
    return sorted((entry for entry in found if entry.name != "." or entry.size), key=lambda entry: entry.name)
