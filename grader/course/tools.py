"""Which programs, besides Python, an assignment needs."""

from pathlib import PurePosixPath

from grader.course.spec import AssignmentSpec

PYTHON_NAMES = ("python", "python3")
# For each kind of file, the programs that can compile it. Any one will do.
_COMPILERS = {
    ".java": ("javac",),
    ".c": ("gcc", "cc", "clang"),
    ".cc": ("g++", "c++", "clang++"),
    ".cpp": ("g++", "c++", "clang++"),
    ".sh": ("bash", "sh"),
}
_DRIVERS = ("make", "sh", "bash", *PYTHON_NAMES)  # these run a compiler that the settings do not name


def needed_tools(spec: AssignmentSpec) -> list[tuple[str, ...]]:
    """Each need, as the programs that can meet it."""
    command = spec.build[0] if spec.build and not is_own_file(spec.build[0]) else ""
    named = [name for name in (command, *spec.tools) if name and name not in PYTHON_NAMES]
    needs: list[tuple[str, ...]] = [(name,) for name in named]
    if not command or PurePosixPath(command).name in _DRIVERS:
        suffixes = [PurePosixPath(name).suffix for name in (*spec.files, *spec.build[:1])]
        needs += [_COMPILERS[suffix] for suffix in suffixes if suffix in _COMPILERS]
    return list(dict.fromkeys(needs))


def is_own_file(command: str) -> bool:
    """Whether it is a file in the working folder, as `./prog` is, and not an installed program."""
    return "/" in command and not command.startswith("/")
