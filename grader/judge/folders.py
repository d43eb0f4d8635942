"""The tests' working folder and temporary folder, which the student's code sees as its own."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path, PurePath, PurePosixPath
from typing import Any, NamedTuple

from grader.files import Files
from grader.judge.suite import HIDDEN, Suite
from grader.python.guest.shared_folder import MAX_BYTES, MAX_ENTRIES, SharedFolder
from grader.python.guest.wire import Unsendable


class DataFiles(NamedTuple):
    named: Files  # those that the tests name, by the paths that they use: copied into the working folder
    offered: dict[str, Files]  # for a path that a test may pass to the code, the files to send with it


def _data_files(suite: Suite, is_hidden: bool) -> DataFiles:
    files = {
        path: data
        for path, data in suite.files.items()
        if not path.endswith(".py") and (is_hidden or not path.startswith(HIDDEN))
    }
    quoted = set(re.findall(r"""["'](?:\./)?([\w.-]+)""", suite.text))
    beside = {path.removeprefix(HIDDEN): data for path, data in files.items()}
    named = {path: data for path, data in beside.items() if path.partition("/")[0] in quoted}
    offered = {path: {path: data} for path, data in named.items()}
    for path, data in files.items():
        for place in (PurePosixPath(path), *PurePosixPath(path).parents):
            if str(place) not in (".", HIDDEN[:-1]):
                offered.setdefault(str(suite.folder / place), {})[str(suite.folder / path)] = data
    return DataFiles(named, offered)


class Folders:
    def __init__(self, suite: Suite) -> None:
        self.data = {is_hidden: _data_files(suite, is_hidden) for is_hidden in (False, True)}
        self.uses_paths = bool(re.search("temp|tmp|Temp|cwd|abspath|resolve|absolute", suite.text))
        self.uses_chdir = "chdir" in suite.words
        self.root = self.directory = ""
        self.is_contained = True
        self.is_partial = False  # the code has written more than could be copied here
        self.user: int | None = None
        self.shared: dict[str, SharedFolder] = {}
        self.offered: dict[str, Files] = {}
        self.kept: set[str] = set()
        self.pending: list[tuple[str, Any]] = []

    def move_in(self, root: str, is_contained: bool, user: int | None) -> None:
        """`root` is empty, and this submission's alone. `user` is who a local guest runs as."""
        self.root, self.is_contained, self.user = root, is_contained, user
        for name in ("work", "tmp"):
            os.mkdir(f"{root}/{name}")
        if user is not None:
            for path in (root, f"{root}/work", f"{root}/tmp"):
                os.chown(path, user, user)
        tempfile.tempdir = f"{root}/tmp"
        os.chdir(f"{root}/work")

    def keep(self) -> set[str]:
        """What is here now belongs to more than one test. Returns those paths that the tests have made."""
        self.kept = {str(path) for name in ("work", "tmp") for path in Path(self.root, name).rglob("*")}
        copies = {f"{self.root}/work/{path}" for data in self.data.values() for path in data.named}
        return {path for path in self.kept if not any(copy.startswith(path) for copy in copies)}

    def _clear(self, folder: str) -> None:
        for entry in list(os.scandir(folder)):
            is_folder = entry.is_dir(follow_symlinks=False)
            if entry.path in self.kept:
                if is_folder:
                    self._clear(entry.path)
            elif is_folder:
                shutil.rmtree(entry.path, ignore_errors=True)
            else:
                os.unlink(entry.path)

    def start_again(self, is_hidden: bool) -> None:
        """For a new process of the student's: remove what the last test left."""
        if not self.root:  # the paths below would then be the machine's own
            raise RuntimeError("The tests have no folders yet.")
        work = f"{self.root}/work"
        if self.uses_chdir and not self.kept:
            os.chdir(work)
        self._clear(work)
        self._clear(f"{self.root}/tmp")
        named, offered = self.data[is_hidden]
        for path, data in named.items():
            if not (place := Path(work, path)).exists():
                place.parent.mkdir(parents=True, exist_ok=True)
                place.write_bytes(data)
        self.offered, self.directory, self.pending = dict(offered), ".", []
        self.is_partial = False
        self.shared = {"work": SharedFolder(work)}
        self.shared["work"].start(named)  # so a file that was not released is sent only as an argument
        if self.uses_paths and (self.is_contained or self.user is not None):
            self.shared["tmp"] = SharedFolder(f"{self.root}/tmp")
            if self.is_contained:
                self.pending.append(("root", self.root))

    def offer(self, arguments: Iterable[object]) -> None:
        """A data file goes to the sandbox when a test passes its path."""
        for argument in arguments:
            if type(argument) is str or type.__subclasscheck__(PurePath, type(argument)):
                self.pending += [("file", file) for file in self.offered.pop(str(argument), {}).items()]

    def news(self) -> list[tuple[str, Any]]:
        found, self.pending = self.pending, []
        for name, folder in self.shared.items():
            changes = folder.changes()
            if folder.is_partial:
                raise Unsendable(f"a link, more than {MAX_ENTRIES:,} files, or {MAX_BYTES >> 20} MB of them")
            if changes and (name == "work" or self.is_contained):
                found.append(("files", (name, changes)))
            elif self.user is not None:  # the code sees this very folder, but as another user
                for path in (path for path, content in changes if content is not False):
                    os.chown(f"{folder.root}/{path}", self.user, self.user, follow_symlinks=False)
        if self.uses_chdir and (directory := self._directory()) != self.directory:
            self.directory = directory
            found.append(("directory", directory))
        return found

    def take(self, name: str, changes: Any, is_partial: object) -> None:
        if name in self.shared:
            self.shared[name].take(changes)
            self.is_partial = self.is_partial or is_partial is True

    def _directory(self) -> str:
        here, work = os.getcwd(), f"{self.root}/work"
        return os.path.relpath(here, work) if here.startswith(work) else here
