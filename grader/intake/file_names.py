"""What a file's name says about it, once browsers and LMSs have had their way with the name."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

PYTHON = ".py"  # the kind of notebooks too
OTHER_CODE = (
    *(".c", ".cc", ".cpp", ".cs", ".go", ".h", ".hpp", ".hs", ".java", ".jl", ".js", ".kt", ".lisp", ".m"),
    *(".ml", ".pl", ".r", ".rb", ".rkt", ".rs", ".scala", ".scm", ".sh", ".sql", ".swift", ".ts"),
)
LANGUAGES = (PYTHON, ".pyc", *OTHER_CODE)

# Each is looked for in a name's last few characters, so that no name can make it slow.
_LONGEST_ENDING = 24
_EXTENSION = re.compile(
    rf"(?i)(\.ipynb|{'|'.join(map(re.escape, LANGUAGES))})(?:[ -]?\(?\d{{1,2}}\)?)?(?:\.txt|\.json)?\Z"
)
_PYTHON_EXTENSION = re.compile(r"(?i)(?:\.py|\.ipynb)\Z")
_COPY_MARK = re.compile(r"(?i)(?: ?\(\d{1,4}\)|[- ]\d{1,2}|[ _-]{1,3}copy(?: ?\d{1,3})?)\Z")


class FileName(NamedTuple):
    stem: str
    kind: str  # the extension, in lower case
    bare: str  # the stem less case, punctuation, and what browsers add to a second download

    def holds(self, wanted: "FileName") -> bool:
        """`jo_q1.py` holds `q1`; `q10.py` does not."""
        return bool(re.search(re.escape(wanted.bare) + r"(?!\d)", self.bare))


def _without_endings(ending: re.Pattern[str], text: str) -> str:
    end = len(text)
    while found := ending.search(text, max(end - _LONGEST_ENDING, 0), end):
        end = found.start()
    return text[:end]


def _bare(stem: str) -> str:
    return re.sub(r"[\W_]", "", _without_endings(_COPY_MARK, stem.lower().removeprefix("copy of ")))


@lru_cache(maxsize=4096)
def file_name(path: str) -> FileName:
    """`a/Toy (1).py.txt` has the stem `Toy (1)`, the kind `.py`, and the bare name `toy`."""
    name = path.rpartition("/")[2]
    stem, kind = PurePosixPath(name).stem, PurePosixPath(name).suffix.lower()
    if found := _EXTENSION.search(name, max(len(name) - _LONGEST_ENDING, 0)):
        stem, kind = name[: found.start()], found[1].lower()
    if kind in (".py", ".ipynb"):
        stem, kind = _without_endings(_PYTHON_EXTENSION, stem), PYTHON
    return FileName(stem, kind, _bare(stem))


def is_python(path: str) -> bool:
    return file_name(path).kind == PYTHON


def module_name(path: str) -> str:
    """`geo/area.py` is `geo.area`, and `geo/__init__.py` is `geo`."""
    return ".".join((*path.split("/")[:-1], file_name(path).stem)).removesuffix(".__init__")


def unnamed(wanted: Iterable[str], files: Iterable[str]) -> list[str]:
    """The wanted files that no file of their kind is named like."""
    names = [file_name(path) for path in files]

    def is_named(target: FileName) -> bool:
        return any(name.kind == target.kind and name.holds(target) for name in names)

    return [path for path in wanted if not is_named(file_name(path))]


def find_answers(wanted: Iterable[str], files: Iterable[str]) -> list[str]:
    """The documents that may hold these written answers, whatever their extensions."""
    names = {path: path.rpartition("/")[2] for path in sorted(files)}
    documents = [path for path in names if not is_python(path)]
    found: list[str] = []
    for answer in wanted:
        target = file_name(answer)
        same = [path for path, name in names.items() if name.lower() == answer.lower()]
        same += [path for path in documents if _bare(names[path].partition(".")[0]) == target.bare]
        found += same or [path for path in documents if file_name(path).holds(target)]
    return list(dict.fromkeys(found))
