"""The image that holds an assignment's compiler: the course's own, or a copy of this machine's."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.spec import AssignmentSpec
from grader.course.tools import PYTHON_NAMES, needed_tools
from grader.errors import FairmarkError
from grader.files import digest
from grader.sandbox import images
from grader.sandbox.host_files import HostFiles, place_in_image

# What scripts and Makefiles take for granted.
_BASICS = (
    *(
        "/bin/sh",
        "/usr/bin/env",
        "sh",
        "basename",
        "cat",
        "chmod",
        "cmp",
        "cp",
        "cut",
        "diff",
        "dirname",
        "echo",
    ),
    *("expr", "false", "find", "grep", "head", "ls", "mkdir", "mv", "printf", "rm", "sed", "seq", "sleep"),
    *("sort", "tail", "tee", "test", "touch", "tr", "true", "uname", "uniq", "wc", "xargs", "awk"),
)
_C_HEADER_FOLDERS = ("arpa", "asm", "asm-generic", "bits", "gnu", "linux", "net", "netinet", "sys")
_C_LIBRARIES = ("c", "c_nonshared", "m", "mvec", "pthread", "dl", "rt", "gcc_s", "stdc++", "asan", "ubsan")
_DEBIAN_PACKAGES = {  # where the package is not named after the program
    **dict.fromkeys(("java", "javac", "jar"), "default-jdk-headless"),
    **dict.fromkeys(("gcc", "cc"), "gcc libc6-dev"),
    "c++": "g++",
    "clang++": "clang",
    "node": "nodejs",
    "sh": "dash",
}


def base_image(assignment: Assignment) -> str | None:
    """The name of the image to put Python in, or None if the assignment needs only Python."""
    needs = needed_tools(assignment.spec)
    with images.building():
        if assignment.dockerfile:
            return images.from_dockerfile(assignment.dockerfile)
        if assignment.image:
            return assignment.image
        if sys.platform != "linux":
            return images.from_dockerfile({"Dockerfile": _on_debian(assignment.spec)}) if needs else None
        needs += [(name,) for name in _run_by_tests(assignment) if shutil.which(name)]
        return _from_this_machine(needs) if needs else None


def _run_by_tests(assignment: Assignment) -> list[str]:
    """The programs that tests name outright, as in `student.run(["sort", ...])`."""
    code = b"\n".join(data for path, data in (assignment.public | assignment.hidden).items() if ".py" in path)
    names = {name.decode() for name in re.findall(rb"""student\.run\(\s*\[\s*["']([\w+.-]+)["']""", code)}
    return sorted(names.difference(PYTHON_NAMES))


def debian_packages(spec: AssignmentSpec) -> list[str]:
    """What apt must install for the assignment's tools."""
    names = (_DEBIAN_PACKAGES.get(need[0], need[0]) for need in needed_tools(spec))
    return sorted(set(" ".join(names).split()))


def _on_debian(spec: AssignmentSpec) -> bytes:
    """A Dockerfile. Programs for macOS or Windows cannot run in a container, so Debian's are installed."""
    install = ["apt-get install --yes --no-install-recommends", *map(shlex.quote, debian_packages(spec))]
    base = f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
    return f"FROM {base}\nRUN apt-get update && {' '.join(install)}\n".encode()


def _installed(names: tuple[str, ...]) -> list[Path]:
    return [Path(place) for place in map(shutil.which, names) if place]


def _from_this_machine(needs: list[tuple[str, ...]]) -> str:
    tools = []
    for need in needs:
        if not (found := _installed(need)):
            raise FairmarkError(
                f"The assignment needs `{need[0]}`, which is not on this machine. Install it, or name an"
                " image that has it with `image:` in course.yaml."
            )
        tools += [found[0], *(other for other in found[1:] if other.samefile(found[0]))]  # as cc is gcc
    if any(tool.name == "javac" for tool in tools):
        tools += _installed(("java", "jar"))
    programs = [*tools, *_installed(_BASICS)]
    versions = {(str(p), str(p.resolve()), p.stat().st_size, p.stat().st_mtime) for p in programs}
    name = images.name_for(digest(sorted(versions), Path(__file__).read_bytes()))
    if images.inspect(name):
        return name
    print(f"Copying {needs[0][0]} into an image. This happens once.", file=sys.stderr)
    files = HostFiles()
    for tool in programs:
        files.add(tool)
        _add_parts(files, tool)
    files.add_folder(Path("/usr/lib/locale/C.utf8"))  # or Java garbles arguments and file names
    folders = dict.fromkeys(place_in_image(tool.parent) for tool in programs)
    with tempfile.TemporaryFile() as root:
        files.write(root)
        images.keep(images.from_root(root, [f'ENV PATH="{":".join(folders)}"', "ENV LANG=C.UTF-8"]), name)
    return name


def _add_parts(files: HostFiles, tool: Path) -> None:
    """What a program needs beyond the libraries that it links to. A new language gets a branch here."""
    if tool.name in ("java", "javac"):
        _add_java(files, tool)
    elif re.search(r"(^|-)(gcc|cc|clang)(-\d+)?$", tool.name):
        _add_c(files, tool, "c")
    elif re.search(r"(^|-)(g|c|clang)\+\+(-\d+)?$", tool.name):
        _add_c(files, tool, "c++")
    elif tool.name == "valgrind":
        files.add(tool.with_name("valgrind.bin"))
        files.add_folder(tool.resolve().parents[1] / "libexec/valgrind")


def _add_java(files: HostFiles, tool: Path) -> None:
    home = tool.resolve().parents[1]
    if not (home / "release").is_file():
        raise FairmarkError(f"{tool} is not a JDK's own program. Put the JDK's bin folder first on the PATH.")
    files.add_folder(home, ("jmods", "src.zip", "man", "docs", "demo", "legal", "include", "*.debuginfo"))


def _add_c(files: HostFiles, compiler: Path, language: str) -> None:
    """The compiler is asked where its parts are."""

    def ask(*options: str) -> str:
        done = subprocess.run(
            [compiler, *options], input="", capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}
        )
        return (done.stdout + done.stderr).strip()

    other_languages = ("cc1*", "lto1", "f951", "gnat1", "go1", "d21", "plugin", "*fortran*", "lib[hlt]*san*")
    files.add_folder(Path(ask("-print-libgcc-file-name")).parent, other_languages)
    for program in ("cc1plus" if language == "c++" else "cc1", "collect2", "lto-wrapper", "as", "ld", "ar"):
        for place in _installed((ask(f"-print-prog-name={program}"),)):
            files.add(place)
            files.add(place.with_name("liblto_plugin.so"))

    libraries = [f"lib{name}.{kind}" for name in _C_LIBRARIES for kind in ("so", "a")]
    for name in (*libraries, "crt1.o", "Scrt1.o", "crti.o", "crtn.o", "libgcc_s.so.1"):
        if (place := Path(ask(f"-print-file-name={name}"))).is_absolute():
            files.add(place)
            if place.stat().st_size < 2000:  # a linker script, which names the real libraries
                for real in re.findall(rb"(?<= )/[\w/.+-]+", place.read_bytes()):
                    files.add(Path(real.decode()))

    search_list = ask("-E", "-v", "-x", language, "-").partition("<...> search starts here:")[2]
    for line in search_list.partition("End of search list")[0].strip().splitlines():
        folder = Path(line.strip())
        if {"c++", "clang"} & set(folder.parts):
            files.add_folder(folder)
        for header in folder.glob("*.h"):
            files.add(header)
        for name in _C_HEADER_FOLDERS:  # the rest of /usr/include belongs to other libraries
            files.add_folder(folder / name)
