"""Which of a student's files is which. A single likely file is accepted; between two, a person chooses."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath as Path
from typing import NamedTuple

from grader.course.assignment import Assignment, is_test_file
from grader.files import Files
from grader.intake.submission import Work
from grader.text import decode

MAX_FILES = 1000  # in the sandbox's working folder; past either limit, the largest are left out
MAX_BYTES = 32 << 20

_CODE = re.compile(r"(?i)(.*?)((?:\.py|\.ipynb)+)(?:[ -]?\(?\d{1,2}\)?)?(?:\.txt|\.json)?")
_COPY = re.compile(r"(?i)^copy of |(?: ?\(\d+\)|[- ]\d{1,2}|[ _-]+copy(?: \d+)?)+$")
_OTHER_LANGUAGE = re.compile(
    r"(?i).*\.(java|c|cc|cpp|cs|js|ts|go|rs|rb|r|m|jl|hs|kt|scala|swift|rkt|lisp|pl|pyc)"
)
_TEXT_BOXES = {"onlinetext.html", "text.html", "blackboard-receipt.txt"}  # Moodle, Canvas and Blackboard
_OF_THE_HANDOUT = {"conftest.py", "check.py"}


class Source(NamedTuple):
    path: str  # as handed in
    cells: list[tuple[str, str]]  # (label, code); a plain file is one cell


@dataclass
class Layout:
    """`missing`, `doubts` and `rivals` give a sentence for each wanted file that they concern."""

    sources: dict[str, Source] = field(default_factory=dict)  # by module name, helpers included
    files: Files = field(default_factory=dict)  # the working folder
    missing: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)  # a person must find the answer
    rivals: dict[str, str] = field(default_factory=dict)  # a person must look before a test counts as failed
    notes: list[str] = field(default_factory=list)


def _bare(stem: str) -> str:
    """A name less case, punctuation, and what browsers add to a second download."""
    return re.sub(r"[\W_]", "", _COPY.sub("", stem)).lower()


def _stem(path: str) -> str:
    return match[1] if (match := _CODE.fullmatch(Path(path).name)) else Path(path).stem


def _is_notebook(path: str) -> bool:
    return ".ipynb" in Path(path).name.lower()


def _holds(path: str, wanted: str) -> bool:
    """`jo_q1.py` holds `q1`; `q10.py` does not."""
    return bool(re.search(re.escape(_bare(_stem(wanted))) + r"(?!\d)", _bare(_stem(path))))


def _is_further_on(other: bytes, code: bytes) -> bool:
    """Whether `other` defines most of what `code` does, and leaves less of it to be written."""
    if other.count(b"NotImplementedError") >= code.count(b"NotImplementedError"):
        return False
    theirs, ours = (set(re.findall(rb"\b(?:def|class) (\w+)", data)) for data in (other, code))
    return 2 * len(theirs & ours) > len(ours)


def _is_typed_code(path: str, data: bytes) -> bool:
    """Whether this is what was typed into an LMS's text box, and looks like Python."""
    if Path(path).name not in _TEXT_BOXES:
        return False
    text = html.unescape(re.sub(r"<[^<>]*>", " ", decode(data)))
    return bool(re.search(r"\b(def\s+\w+\s*\(|class\s+\w+\s*[:(]|import\s+\w|print\s*\()", text))


def _listed(paths: Iterable[str]) -> str:
    names = sorted(paths)
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


def unnamed(wanted: Iterable[str], files: Iterable[str]) -> list[str]:
    """The wanted files that no code file is named like."""
    code = [path for path in files if _CODE.fullmatch(Path(path).name)]
    return [name for name in wanted if not any(_holds(path, name) for path in code)]


def find_answers(wanted: Iterable[str], files: Iterable[str]) -> list[str]:
    """The documents that may hold these written answers, whatever their extensions."""
    documents = [path for path in sorted(files) if not _CODE.fullmatch(Path(path).name)]
    found: list[str] = []
    for name in wanted:
        same = [path for path in files if Path(path).name.lower() == name.lower()]
        same += [path for path in documents if _bare(Path(path).name.split(".")[0]) == _bare(_stem(name))]
        found += same or [path for path in documents if _holds(path, name)]
    return list(dict.fromkeys(found))


def _cells(path: str, data: bytes) -> list[tuple[str, str]]:
    """Raises ValueError for a notebook that cannot be read."""
    name, text = Path(path).name, decode(data)
    cells = [(name, text)]
    if _is_notebook(path):
        import nbformat

        try:
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
            numbered = enumerate(notebook.cells, 1)
            cells = [(f"{name}, cell {n}", "".join(c.source)) for n, c in numbered if c.cell_type == "code"]
        except Exception as error:
            raise ValueError(f"{path} cannot be read as a notebook.") from error
    return [(label, re.sub("\r\n?", "\n", code)) for label, code in cells]


class _Matcher:
    def __init__(self, assignment: Assignment, work: Work) -> None:
        self.wanted, self.work, self.layout = assignment.spec.files, work, Layout()
        ours = {Path(path).name.lower() for path in assignment.provided if path.endswith(".py")}
        ours = (ours | _OF_THE_HANDOUT) - {name.lower() for name in self.wanted}
        self.own = {path: data for path, data in work.files.items() if Path(path).name.lower() not in ours}
        self.code = [
            path
            for path in sorted(self.own, key=lambda path: (path.count("/"), path))
            if _CODE.fullmatch(name := Path(path).name) and (name in self.wanted or not is_test_file(name))
        ]
        self.chosen: dict[str, str] = {}
        self.near: dict[str, list[str]] = {}

    def candidates(self, wanted: str) -> tuple[list[str], list[str]]:
        """The likeliest files, and all that have nearly the name."""
        others = {_bare(_stem(name)) for name in self.wanted} - {_bare(_stem(wanted))}
        free = [p for p in self.code if Path(p).name == wanted or _bare(_stem(p)) not in others]
        near = [path for path in free if _bare(_stem(path)) == _bare(_stem(wanted))]
        exact = [path for path in near if Path(path).name == wanted]
        loose = [p for p in free if [name for name in self.wanted if _holds(p, name)] == [wanted]]
        sole = [path for path in free if Path(path).name != "__init__.py"] if len(self.wanted) == 1 else []
        same_kind = [path for path in sole if _is_notebook(path) == _is_notebook(wanted)]
        shallowest = [path for path in exact if path.count("/") == exact[0].count("/")]
        return shallowest or near or loose or self.unimported(same_kind) or self.unimported(sole), near

    def unimported(self, paths: list[str]) -> list[str]:
        """Those that are not another file's helper."""
        if not paths or len(self.code) < 2:
            return paths
        texts = (decode(self.own[path]) for path in self.code)
        imports = " ".join(line for text in texts for line in re.findall(r"(?m)^\s*(?:import|from) .*", text))
        named = set(re.findall(r"\w+", imports.lower()))
        return [path for path in paths if _stem(path).lower() not in named]

    def choose(self, wanted: str) -> None:
        likeliest, near = self.candidates(wanted)
        if len({self.own[path] for path in likeliest}) > 1:
            self.layout.doubts[wanted] = f"More than one file could be {wanted}: {_listed(likeliest)}."
        elif likeliest:
            path = self.chosen[wanted] = likeliest[0]
            if Path(path).name != wanted:
                self.layout.notes.append(f"{path} was taken to be {wanted}.")
            self.near[wanted] = near
        else:
            found = f"Found: {_listed(self.work.files)}." if self.work.files else "There are no files."
            self.layout.missing[wanted] = f"{wanted} is missing. {found}"

    def look_for_rivals(self) -> None:
        """The real work may be in a second download, or in a copy of the skeleton under any name."""
        spare = [path for path in self.code if path not in self.chosen.values()]
        for wanted, path in self.chosen.items() if spare else ():
            rivals = {other for other in self.near[wanted] if self.own[other] != self.own[path]}
            rivals |= {other for other in spare if _is_further_on(self.own[other], self.own[path])}
            if rivals:
                self.layout.rivals[wanted] = f"{path} was tested, but there is also {_listed(rivals)}."
                self.layout.notes.append(self.layout.rivals[wanted])

    def look_for_missing(self) -> None:
        """A missing answer may be under another name, in another language, or in what was refused."""
        taken = {_bare(_stem(path)) for path in (*self.chosen.values(), *self.layout.doubts)}
        spare = self.unimported([path for path in self.code if _bare(_stem(path)) not in taken])
        leads = [path for path in spare if re.search(r"\b(def|class) \w", decode(self.own[path]))]
        leads += [path for path, data in self.own.items() if _is_typed_code(path, data)]
        for wanted, message in self.layout.missing.items():
            named = [p for p in self.own if _bare(_stem(p)) == _bare(_stem(wanted)) and not Path(p).suffix]
            foreign = [path for path in self.own if _OTHER_LANGUAGE.fullmatch(path)]
            pasted = [p for p in find_answers([wanted], self.own) if re.search(rb"\bdef \w+\(", self.own[p])]
            if possible := {*leads, *named, *foreign, *pasted}:
                self.layout.doubts[wanted] = (
                    f"{wanted} is missing, but the answer may be in {_listed(possible)}."
                )
            elif self.work.refused:
                self.layout.doubts[wanted] = f"{message} {' '.join(self.work.refused[:3])}"

    def gather(self) -> None:
        layout, room = self.layout, MAX_BYTES
        for wanted, path in self.chosen.items():
            try:
                if (room := room - len(self.own[path])) < 0:
                    raise ValueError(f"{path} takes the code past {MAX_BYTES >> 20} MB, which is the limit.")
                layout.sources[Path(wanted).stem] = Source(path, _cells(path, self.own[path]))
            except ValueError as error:
                layout.doubts[wanted] = str(error)
        root = Path(next(iter(self.chosen.values()), "")).parent
        usable = [path for path in self.own if not _is_notebook(path) and not is_test_file(path)]
        usable.sort(key=lambda path: (path not in self.code, len(self.own[path]), path))
        for count, path in enumerate(usable):
            if count >= MAX_FILES or (room := room - len(self.own[path])) < 0:
                limits = f"{MAX_FILES:,} files and {MAX_BYTES >> 20} MB"
                layout.notes.append(f"The sandbox takes {limits}, so it lacks {_listed(usable[count:])}.")
                break
            place = Path(path).relative_to(root) if Path(path).is_relative_to(root) else Path(path)
            layout.files[str(place)] = self.own[path]
            if path in self.code and path not in self.chosen.values():
                module = ".".join((*place.parent.parts, _stem(path))).removesuffix(".__init__")
                if module not in layout.sources and f"{module}.py" not in self.wanted:
                    layout.sources[module] = Source(path, _cells(path, self.own[path]))


def arrange(assignment: Assignment, work: Work) -> Layout:
    matcher = _Matcher(assignment, work)
    for wanted in assignment.spec.files:
        matcher.choose(wanted)
    matcher.look_for_rivals()
    if matcher.layout.missing:
        matcher.look_for_missing()
    matcher.gather()
    return matcher.layout
