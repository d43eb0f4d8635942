"""This machine's Python as a tar for an image: all of it lies under /python."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zoneinfo
from collections.abc import Iterator
from importlib.metadata import Distribution
from pathlib import Path
from typing import IO

from grader.files import digest
from grader.sandbox.host_files import linked_libraries, readable

_OWN_STDLIB = Path(sysconfig.get_path("stdlib"))
_STDLIB = f"/python/{sys.platlibdir}/{_OWN_STDLIB.name}"
_LIBRARIES = "/python/lib"  # where `$ORIGIN/../lib` leads, from the interpreter
SITE = f"/python/lib/{_OWN_STDLIB.name}/site-packages"
_UNWANTED = ("site-packages", "dist-packages", "test", "idlelib", "ensurepip", "config-*", "*.opt-?.pyc")
# What the guest imports as it starts. With copies in a small folder, it lists none of the large ones.
_BOOT = (
    *("__future__.py", "opcode.py", "encodings/__init__.py", "encodings/aliases.py", "encodings/utf_8.py"),
    *(f"lib-dynload/{name}.*" for name in ("_ctypes", "_opcode", "_socket", "_struct", "resource", "select")),
)
_CONDA_RECORDS = Path(sys.base_prefix, "conda-meta")

# Over another image, Python brings its own linker and C library, and the image's programs keep theirs.
LAID_OVER_COMMAND = (f"{_LIBRARIES}/ld.so", "--library-path", _LIBRARIES, "/python/bin/interpreter")


def environment(is_laid_over: bool) -> dict[str, str]:
    common = {"PYTHONHOME": "/python", "PYTHONPATH": "/python/boot", "PYTHONTZPATH": "/python/zoneinfo"}
    if is_laid_over:
        return common | {"PYTHONEXECUTABLE": "/python/bin/python3"}
    return common | {"LD_LIBRARY_PATH": _LIBRARIES}


def content_digest(packages: dict[str, Distribution]) -> str:
    # A virtual environment's path shows in the hashes of its scripts, whose lines start with "..".
    contents = [re.findall(r"(?m)^\w.*sha256.*", d.read_text("RECORD") or "") for d in packages.values()]
    versions = {name: distribution.version for name, distribution in packages.items()}
    conda = sorted(path.name for path in _CONDA_RECORDS.glob("*.json"))
    return digest(sys.version, platform.libc_ver(), versions, contents, conda, Path(__file__).read_bytes())


def write_root(archive: IO[bytes], packages: dict[str, Distribution], is_laid_over: bool) -> None:
    """A tar of this interpreter, its standard library, these packages and the libraries that they need."""
    with tempfile.TemporaryDirectory() as folder:
        root = _Root(Path(folder))
        root.add_interpreter(is_laid_over)
        for distribution in packages.values():
            root.add_package(distribution)
        root.add_libraries(is_laid_over)
        (root.folder / "tmp").mkdir(exist_ok=True)
        # The root is read-only, so whatever is not compiled now is compiled for every submission.
        options = ["-qq", "-j0", "-x", "/site-packages/.*/tests/", "-s", folder, "-p", "/"]
        subprocess.run([sys.executable, "-m", "compileall", *options, folder], capture_output=True)
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for entry in root.folder.iterdir():
                tar.add(entry, entry.name, filter=readable)


class _Root:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.binaries: set[Path] = set()  # on this machine, of those that are copied
        self.libraries: dict[Path, str] = {}  # the name under which each was first copied

    def place(self, target: str) -> Path:
        path = self.folder / target.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def add_interpreter(self, is_laid_over: bool) -> None:
        ignore = shutil.ignore_patterns(*_UNWANTED)
        shutil.copytree(_OWN_STDLIB, self.place(_STDLIB), ignore=ignore, ignore_dangling_symlinks=True)
        interpreter = Path(sys.executable).resolve()
        self.binaries |= {interpreter, *_OWN_STDLIB.glob("lib-dynload/*.so")}
        if is_laid_over:
            shutil.copy2(interpreter, self.place(LAID_OVER_COMMAND[-1]))
            script = f'#!/bin/sh\nexec {" ".join(LAID_OVER_COMMAND)} "$@"\n'
            self.place("/python/bin/python3").write_text(script)
        else:
            shutil.copy2(interpreter, self.place("/python/bin/python3"))
        self.place("/python/bin/python").symlink_to("python3")
        for source in (path for pattern in _BOOT for path in _OWN_STDLIB.glob(pattern)):
            name = str(source.relative_to(_OWN_STDLIB)).removeprefix("lib-dynload/")
            shutil.copy2(source, self.place(f"/python/boot/{name}"))
        with self.place("/python/boot/encodings/__init__.py").open("a") as package:
            package.write(f"__path__.append('{_STDLIB}/encodings')\n")
        if zones := next((path for path in map(Path, zoneinfo.TZPATH) if path.is_dir()), None):
            ignore = shutil.ignore_patterns("posix", "right", "localtime")
            shutil.copytree(zones, self.place("/python/zoneinfo"), ignore=ignore)

    def add_package(self, distribution: Distribution) -> None:
        for path in distribution.files or ():
            source = Path(str(distribution.locate_file(path)))
            is_library = ".so" in source.suffixes
            if not source.is_file():
                continue
            if ".." in path.parts:  # outside site-packages, only libraries matter, such as MKL's
                if is_library:
                    self.add_library(source.name, source)
            elif "tests" not in path.parts or path.suffix in (".py", ".so"):  # some import from their tests
                shutil.copy2(source, self.place(f"{SITE}/{path}"))
                if is_library:
                    self.binaries.add(source.resolve())

    def add_library(self, name: str, source: Path) -> None:
        target, source = self.place(f"{_LIBRARIES}/{name}"), source.resolve()
        if target.exists():
            return
        if source in self.libraries:
            target.symlink_to(self.libraries[source])
        else:
            shutil.copy2(source, target)
            self.libraries[source] = name

    def add_libraries(self, is_laid_over: bool) -> None:
        linked = {place.resolve() for _, place in linked_libraries(self.binaries)}
        for library in _conda_libraries(linked):
            self.add_library(library.name, library)
        for name, place in sorted(linked_libraries(self.binaries | self.libraries.keys())):
            if place.resolve() in self.binaries:
                continue
            self.add_library(Path(name).name, place)
            if Path(name).name.startswith(("ld-", "ld64")):
                self.add_library("ld.so", place)
            if name.startswith("/") and ".." not in name and not is_laid_over:
                shutil.copy2(place, self.place(name))  # the linker is asked for by its whole path


def _conda_libraries(linked: set[Path]) -> Iterator[Path]:
    """The libraries of each conda package that these come from, and of the packages that it depends on.

    `ldd` cannot see a library that is opened while the program runs, as MKL opens its kernels.
    """
    prefix = _CONDA_RECORDS.parent.resolve()
    libraries, depends = {}, {}
    for path in _CONDA_RECORDS.glob("*.json"):
        record = json.loads(path.read_bytes())
        names = [name for name in record.get("files", ()) if re.fullmatch(r"lib/[^/]+\.so[.\d]*", name)]
        libraries[record["name"]] = [prefix / name for name in names if (prefix / name).is_file()]
        depends[record["name"]] = [text.split()[0] for text in record.get("depends", ())]
    todo = [name for name, own in libraries.items() if name != "python" and linked.intersection(own)]
    while todo:
        name = todo.pop()
        if name in libraries:
            yield from libraries.pop(name)
            todo += depends[name]
