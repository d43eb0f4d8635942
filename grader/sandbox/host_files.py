"""Copying this machine's programs into an image, with the libraries that they link to."""

import os
import re
import subprocess
import tarfile
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import IO


def linked_libraries(binaries: Iterable[Path]) -> set[tuple[str, Path]]:
    """Each library that these need: the name that they ask for, and its place on this machine."""
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
    lines = re.findall(r"(?m)^\t(?:(\S+) => )?(/.+) \(0x", listing)
    return {(name or place, Path(place)) for name, place in lines}


def readable(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """A tar's entry, made root's and open to everyone."""
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o1777 if entry.name == "tmp" else 0o755  # a tmpfs takes its mount point's mode
    entry.mtime = int(entry.mtime)
    return entry


def place_in_image(path: str | Path) -> str:
    """The same path, unless a container's own /tmp would hide it."""
    return re.sub(r"^/tmp(?=/|$)", "/host-tmp", str(path))


class HostFiles:
    """Files at the paths that they have here, since a compiler knows where its parts are."""

    def __init__(self) -> None:
        self.paths: set[Path] = set()

    def add(self, path: Path) -> None:
        """The file, with every folder and link on the way to it. One that is not there is passed over."""
        if not path.exists():
            return
        here = Path("/")
        for part in path.absolute().parts[1:]:
            here = Path(os.path.normpath(here / part))
            self.paths.add(here)
            if here.is_symlink():
                self.add(here.parent / here.readlink())
                here = here.resolve()

    def add_folder(self, folder: Path, unwanted: Iterable[str] = ()) -> None:
        """All that is below it, less the names that fit these patterns."""
        self.add(folder)
        for path in folder.resolve().iterdir() if folder.is_dir() else ():
            if any(fnmatch(path.name, pattern) for pattern in unwanted):
                continue
            if path.is_symlink():
                self.add(path)
            elif path.is_dir():
                self.add_folder(path, unwanted)
            else:
                self.paths.add(path)

    def write(self, archive: IO[bytes]) -> None:
        """A tar of the files, and of the libraries that the programs among them need."""
        files = [path for path in self.paths if path.is_file() and not path.is_symlink()]
        binaries = [path for path in files if ".so" in path.suffixes or os.access(path, os.X_OK)]
        for _, library in linked_libraries(binaries):
            self.add(library)
        self.add(Path("/etc/ld.so.cache"))
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for path in sorted(self.paths - {Path("/")}):
                tar.add(path, place_in_image(path)[1:], recursive=False, filter=_moved)


def _moved(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.linkname = place_in_image(entry.linkname)
    return readable(entry)
