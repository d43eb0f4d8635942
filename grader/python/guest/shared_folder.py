"""Making a folder of the test's and one of the student's behave as one.

Each side looks for changes before it sends a message. Usually that is one `stat` for each folder, and one for
each file that has been shared.
"""

from __future__ import annotations

import os
import time
from stat import S_ISDIR, S_ISLNK, S_ISREG

from .wire import WireError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable

    Content = tuple[bytes, int, int] | bool  # a file's bytes, mode and time; True for a folder; False if gone
    Change = tuple[str, Content]
    Stamp = tuple[int, ...]

MAX_BYTES = 16 << 20  # in one message
MAX_ENTRIES = 2000
_TICK_NS = 20_000_000  # a file's time is coarse, so a recent one may hide a second write
_UNSURE = (-1, -1, -1)
_lstat = os.lstat


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode


class SharedFolder:
    def __init__(self, root: str) -> None:
        self.root = root
        self.is_partial = False  # there has been too much to send, or a link
        self.stamps: dict[str, Stamp] = {}  # of everything in it, by its path from the root
        self.shared: dict[str, int | bool] = {}  # what the other side has: a hash of the bytes, or True
        self.watched: dict[str, Stamp] = {root: _UNSURE}  # by full path

    def start(self, originals: Container[str] | None = None) -> None:
        """Take what is here, or these files of it, as needing no sending unless they change."""
        found = self._survey()
        self.stamps = {
            path: _stamp(status)
            for path, status in found.items()
            if S_ISREG(status.st_mode) and (originals is None or path in originals)
        }
        folders = {path[:end] for path in self.stamps for end, letter in enumerate(path) if letter == "/"}
        self.shared = dict.fromkeys(folders, True)
        self.watched = {self.root: _UNSURE}
        if len(found) == len(self.stamps):  # nothing needs sending, so make sure that any change will show
            os.utime(self.root, ns=(0, 0))
            self.watched = {self.root: _stamp(_lstat(self.root))}

    def _survey(self) -> dict[str, os.stat_result]:
        found: dict[str, os.stat_result] = {}
        folders = [""]
        for folder in folders:
            try:
                for name in sorted(os.listdir(f"{self.root}/{folder}")):
                    status = found[folder + name] = _lstat(f"{self.root}/{folder}{name}")
                    if S_ISDIR(status.st_mode) and name != "__pycache__":
                        folders.append(f"{folder}{name}/")
            except OSError:
                pass  # it has gone, or may not be read
            if len(found) > MAX_ENTRIES:
                self.is_partial = True
                return dict(list(found.items())[:MAX_ENTRIES])
        return found

    def _is_quiet(self) -> bool:
        try:
            for path, stamp in self.watched.items():
                if _stamp(_lstat(path)) != stamp:
                    return False
        except OSError:
            return False
        return True

    def changes(self) -> tuple[Change, ...]:
        if self._is_quiet():
            return ()
        found, recent = self._survey(), time.time_ns() - _TICK_NS
        changes: list[Change] = [(path, False) for path in {*self.shared, *self.stamps} - found.keys()]
        changes.sort(reverse=True)
        for path, _ in changes:
            self.shared.pop(path, None)
            self.stamps.pop(path, None)
        room = MAX_BYTES
        for path, status in found.items():
            content: Content = True
            if S_ISLNK(status.st_mode) or (S_ISREG(status.st_mode) and status.st_nlink > 1):
                self.is_partial = True
            if S_ISREG(status.st_mode) and self.stamps.get(path) != _stamp(status):
                self.is_partial = self.is_partial or status.st_size > room
                data = b"" if status.st_size > room else self._read(path)
                content, room = (data, status.st_mode & 0o777, status.st_mtime_ns), room - len(data)
                self.stamps[path] = _UNSURE if status.st_mtime_ns > recent else _stamp(status)
            elif not S_ISDIR(status.st_mode):
                continue
            if self.shared.get(path) != hash(content):
                self.shared[path] = hash(content)
                changes.append((path, content))
        self.watched = {}
        for path, status in {**found, ".": _lstat(self.root)}.items():
            if path in self.shared or path == ".":
                is_recent = status.st_mtime_ns > recent
                self.watched[f"{self.root}/{path}"] = _UNSURE if is_recent else _stamp(status)
        return tuple(changes)

    def _read(self, path: str) -> bytes:
        try:
            with open(f"{self.root}/{path}", "rb") as file:
                return file.read()
        except OSError:
            return b""

    def take(self, changes: Iterable[Change]) -> None:
        """Make the other side's changes here: only plain files and folders, and only below the root."""
        self.watched = {self.root: _UNSURE}
        for path, content in changes:
            place = os.path.join(self.root, path)
            parts = path.split("/")
            is_inside = os.path.realpath(place) == os.path.join(os.path.realpath(self.root), *parts)
            if {"", ".", ".."} & set(parts) or not is_inside or len(self.shared) > 2 * MAX_ENTRIES:
                raise WireError("a file outside the folder, or too many files")
            self.stamps.pop(path, None)
            self.shared.pop(path, None)
            try:
                self._write(place, content)
            except OSError:
                continue
            if content is not False:
                self.shared[path] = hash(content)

    @staticmethod
    def _write(place: str, content: Content) -> None:
        if content is True:
            os.makedirs(place, exist_ok=True)
        elif content is False:
            (os.rmdir if os.path.isdir(place) else os.unlink)(place)
        else:
            os.makedirs(os.path.dirname(place), exist_ok=True)
            data, mode, changed = content
            if os.path.exists(place):
                os.chmod(place, 0o600)
            with open(place, "wb") as file:
                file.write(data)
            os.chmod(place, mode & 0o777)
            os.utime(place, ns=(changed, changed))
