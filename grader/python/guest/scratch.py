"""The places where a test can write, and putting them back as they were."""

from __future__ import annotations

import os

_LONG_AGO = (10**9, 10**9)  # so that any write shows in a file's time, however soon it comes


class Scratch:
    def __init__(self, roots: list[str], files: dict[str, bytes]) -> None:
        self.roots = [root for root in roots if os.path.isdir(root)]
        self.work = os.path.join(roots[0], "work")
        self.files = files
        self.clean: dict[str, tuple[int, ...]] = {}

    def fill(self) -> None:
        """Start again with only the given files."""
        os.chdir(self.roots[0])
        self.clean = {}
        self.restore()
        os.mkdir(self.work)
        for name, data in self.files.items():
            path = os.path.join(self.work, name)
            try:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(path, "xb") as file:
                    file.write(data)
            except (FileExistsError, NotADirectoryError):
                continue  # two names that this file system takes for one; the course's files come first
            os.utime(path, _LONG_AGO)
        os.chdir(self.work)

    def remove(self) -> None:
        os.chdir(os.sep)
        self.clean = {}
        try:
            self.restore()
            os.rmdir(self.roots[0])
        except OSError:
            import shutil  # which takes longer to import than the rest takes to run

            shutil.rmtree(self.roots[0], ignore_errors=True)

    def _survey(self) -> dict[str, tuple[int, ...]]:
        """Everything that is there, each folder before its contents."""
        found: dict[str, tuple[int, ...]] = {}
        folders = list(self.roots)
        while folders:
            for entry in list(os.scandir(folders.pop())):
                status = os.lstat(entry.path)
                found[entry.path] = (status.st_ino, status.st_mode)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    found[entry.path] += (status.st_size, status.st_mtime_ns)
        return found

    def remember(self) -> None:
        self.clean = self._survey()

    def restore(self) -> None:
        """Remove what is new. Raises OSError if that is not enough."""
        found = self._survey()
        if found == self.clean:
            return
        for path in reversed(list(found)):
            if path not in self.clean:
                (os.rmdir if len(found.pop(path)) == 2 else os.unlink)(path)
        if found != self.clean:
            raise OSError("a file was changed")
