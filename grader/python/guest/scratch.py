"""The places where a test can write, and putting them back as they were."""

from __future__ import annotations

import os

_LONG_AGO = 10**9  # so that any write shows in a file's time, however soon it comes


class Scratch:
    def __init__(
        self, roots: list[str], files: dict[str, bytes], folder: str, outer_files: dict[str, bytes]
    ) -> None:
        """`files` go in the working folder. That is `folder` of the submission, amid `outer_files`."""
        self.roots = [root for root in roots if os.path.isdir(root)]
        top = os.path.join(roots[0], "work")
        self.work = os.path.normpath(os.path.join(top, folder))
        self.files = {
            os.path.normpath(os.path.join(base, name)): data
            for base, group in ((self.work, files), (top, outer_files))
            for name, data in group.items()
        }
        self.clean: dict[str, tuple[int, ...]] = {}

    def fill(self) -> None:
        """Start again with only the given files."""
        os.chdir(self.roots[0])
        self.clean = {}
        self.restore()
        os.makedirs(self.work)
        for path in self.files:
            try:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                self._write(path, "xb")
            except (FileExistsError, NotADirectoryError):
                continue  # two names that this file system takes for one; the course's files come first
        os.chdir(self.work)

    def _write(self, path: str, mode: str) -> None:
        with open(path, mode) as file:
            file.write(self.files[path])
        os.chmod(path, 0o755)
        os.utime(path, (_LONG_AGO, _LONG_AGO))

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
        """Remove what is new, and rewrite given files. Raises OSError if that is not enough."""
        found = self._survey()
        if found == self.clean:
            return
        for path, now in reversed(found.items()):
            before = self.clean.get(path)
            if not before:
                (os.rmdir if len(now) == 2 else os.unlink)(path)
            elif now != before and now[:2] == before[:2] and self._is_as_given(path):
                self._write(path, "wb")  # in place, since the top level may hold it open
        if self._survey() != self.clean:
            raise OSError("a file was changed")

    def _is_as_given(self, path: str) -> bool:
        return path in self.files and self.clean[path][-1] == _LONG_AGO * 10**9
