"""Which of a student's files is which. A single likely file is accepted; between two, a person chooses."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.course.assignment import Assignment
from grader.course.test_files import is_test_file
from grader.files import Files
from grader.intake.file_names import LANGUAGES, file_name, find_answers, is_python, module_name
from grader.intake.sources import Cell, is_notebook, read_cells, source_text
from grader.intake.submission import Work
from grader.text import decode, listed

MAX_FILES = 1000  # in the sandbox's working folder; past either limit, the largest are left out
MAX_BYTES = 32 << 20

_TEXT_BOXES = {"onlinetext.html", "text.html", "blackboard-receipt.txt"}  # Moodle, Canvas and Blackboard
_OF_THE_HANDOUT = {"conftest.py", "check.py"}


class ShownCode(NamedTuple):
    path: str  # as handed in
    cells: list[tuple[str, str]]  # (label, code); a plain file is one cell


class Module(NamedTuple):
    path: str  # as handed in
    place: str  # in the working folder
    cells: list[Cell]
    is_notebook: bool


@dataclass
class Layout:
    """`missing`, `doubts` and `rivals` give a sentence for each wanted file that they concern."""

    chosen: dict[str, str] = field(default_factory=dict)  # for each wanted file, its path as handed in
    modules: dict[str, Module] = field(default_factory=dict)  # by dotted name, helpers included
    files: Files = field(default_factory=dict)  # the working folder
    folder: str = ""  # which folder of the submission that is, such as "src"
    outer_files: Files = field(default_factory=dict)  # those outside it, as handed in
    missing: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)  # a person must find the answer
    rivals: dict[str, str] = field(default_factory=dict)  # a person must look before a test counts as failed
    notes: list[str] = field(default_factory=list)

    @property
    def sources(self) -> dict[str, ShownCode]:
        """The code of each module, for showing."""
        return {
            name: ShownCode(module.path, [(cell.label, cell.text) for cell in module.cells if cell.is_code])
            for name, module in self.modules.items()
        }


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _shared_folders(path: str, wanted: str) -> int:
    """How many of the folders around the wanted file are around this one too, counting outwards."""
    count = 0
    for ours, theirs in zip(wanted.split("/")[-2::-1], path.split("/")[-2::-1], strict=False):
        if ours.lower() != theirs.lower():
            break
        count += 1
    return count


def _is_near(path: str, wanted: str) -> bool:
    name, target = file_name(path), file_name(wanted)
    return (name.bare, name.kind) == (target.bare, target.kind)


def _progress(code: bytes) -> tuple[set[bytes], int]:
    """What it defines, and how much of that is left to be written."""
    return set(re.findall(rb"\b(?:def|class) (\w+)", code)), code.count(b"NotImplementedError")


def _is_typed_code(path: str, data: bytes) -> bool:
    """Whether this is what was typed into an LMS's text box, and looks like Python."""
    if _name(path) not in _TEXT_BOXES:
        return False
    text = re.sub(r"<[^<>]*>|&nbsp;|&#160;", " ", decode(data))
    return bool(re.search(r"\b(def\s+\w+\s*\(|class\s+\w+\s*[:(]|import\s+\w|print\s*\()", text))


class Matcher:
    def __init__(self, assignment: Assignment, work: Work) -> None:
        self.wanted, self.work, self.layout = assignment.spec.files, work, Layout()
        ours = {_name(path).lower() for path in assignment.sandbox_files if file_name(path).kind in LANGUAGES}
        ours = (ours | _OF_THE_HANDOUT) - {"__init__.py", *(_name(path).lower() for path in self.wanted)}
        self.own: dict[str, bytes] = {}
        for path in sorted(work.files, key=lambda path: (path.count("/"), path)):
            is_a_test = is_test_file(path) and not any(_is_near(path, wanted) for wanted in self.wanted)
            if not is_a_test and _name(path).lower() not in ours:
                self.own[path] = work.files[path]
        self.python = [path for path in self.own if is_python(path)]

    @cached_property
    def imported(self) -> set[str]:
        """Every word on an import line, in lower case."""
        texts = (source_text(self.own[path]) for path in self.python) if len(self.python) > 1 else ()
        lines = (line for text in texts for line in re.findall(r"(?m)^[ \t]*(?:import|from) .*", text))
        return {word for line in lines for word in re.findall(r"\w+", line.lower())}

    def unimported(self, paths: list[str]) -> list[str]:
        """Those that are not another file's helper."""
        return [path for path in paths if file_name(path).stem.lower() not in self.imported]

    def could_be(self, path: str, wanted: str) -> bool:
        """Whether it is of the right kind, and fits no other wanted file better."""

        def fit(target: str) -> tuple[int, bool, bool]:
            has_stem = file_name(path).stem.lower() == file_name(target).stem.lower()
            return _shared_folders(path, target), _name(path) == _name(target), has_stem

        fits = [fit(target) for target in self.wanted if _is_near(path, target)]
        if _is_near(path, wanted):
            return fit(wanted) == max(fits)
        return not fits and file_name(path).kind == file_name(wanted).kind

    def likeliest(self, wanted: str) -> list[str]:
        free = [path for path in self.own if self.could_be(path, wanted)]
        if near := [path for path in free if _is_near(path, wanted)]:
            closest = max(_shared_folders(path, wanted) for path in near)
            near = [path for path in near if _shared_folders(path, wanted) == closest]
            exact = [path for path in near if _name(path) == _name(wanted)]
            return [path for path in exact if path.count("/") == exact[0].count("/")] or near
        if _name(wanted) == "__init__.py":
            return []
        alike = [other for other in self.wanted if file_name(other).kind == file_name(wanted).kind]

        def holds_only_that_name(path: str) -> bool:
            return [other for other in alike if file_name(path).holds(file_name(other))] == [wanted]

        if loose := list(filter(holds_only_that_name, free)):
            return loose
        if len(alike) > 1 or file_name(wanted).kind not in LANGUAGES:
            return []
        sole = self.unimported([path for path in free if _name(path) != "__init__.py"])
        same_form = [path for path in sole if is_notebook(path, self.own[path]) == is_notebook(wanted, b"")]
        return same_form or sole

    def choose(self, wanted: str) -> None:
        layout, likeliest = self.layout, self.likeliest(wanted)
        if len({self.own[path] for path in likeliest}) > 1:
            layout.doubts[wanted] = f"More than one file could be {wanted}: {listed(sorted(likeliest))}."
        elif likeliest:
            path = layout.chosen[wanted] = likeliest[0]
            if _name(path) != _name(wanted):
                layout.notes.append(f"{path} was taken to be {wanted}.")
            if wanted.endswith(".java") and not _is_near(path, wanted):  # its class has the other name
                layout.rivals[wanted] = f"{path} was tested as {wanted}."
        else:
            found = f"Found: {listed(sorted(self.work.files))}." if self.work.files else "There are no files."
            layout.missing[wanted] = f"{wanted} is missing. {found}"

    def supply_empty_packages(self) -> None:
        """An LMS drops an empty `__init__.py`, and Python does without one."""
        for wanted in [path for path in self.layout.missing if _name(path) == "__init__.py"]:
            if any(path.startswith(wanted.removesuffix("__init__.py")) for path in self.layout.chosen):
                del self.layout.missing[wanted]
                self.layout.notes.append(f"{wanted} is missing, so it was taken to be empty.")
                self.place(wanted, wanted, b"")

    def look_for_rivals(self) -> None:
        """The real work may be in a second download, or in a copy of the skeleton under any name."""
        taken = set(self.layout.chosen.values())
        spare = {path: _progress(self.own[path]) for path in self.python if path not in taken}
        for wanted, path in self.layout.chosen.items():
            if _name(wanted) == "__init__.py":
                continue
            code = self.own[path]
            near = (other for other in self.own if _is_near(other, wanted) and self.could_be(other, wanted))
            rivals = {other for other in near if self.own[other] != code}
            names, unwritten = _progress(code) if spare else (set(), 0)
            for other, (other_names, other_unwritten) in spare.items():
                if other_unwritten < unwritten and 2 * len(other_names & names) > len(names):
                    rivals.add(other)
            if rivals:
                self.layout.rivals[wanted] = f"{path} was tested, but there is also {listed(sorted(rivals))}."
                self.layout.notes.append(self.layout.rivals[wanted])

    def look_for_missing(self) -> None:
        """A missing answer may be under another name, in another language, or in what was refused."""
        taken = {file_name(path)[1:] for path in (*self.layout.chosen.values(), *self.layout.doubts)}
        spare = [path for path in self.own if file_name(path)[1:] not in taken]
        leads = {path for path in spare if file_name(path).kind in LANGUAGES and not is_python(path)}
        leads.update(path for path in spare if _is_typed_code(path, self.own[path]))
        python = self.unimported([path for path in spare if is_python(path)])
        defining = {path for path in python if re.search(r"\b(def|class) \w", source_text(self.own[path]))}
        for wanted, message in self.layout.missing.items():
            possible = leads | defining if is_python(wanted) else leads.union(python)
            for path in find_answers([wanted], spare):
                is_pasted = re.search(rb"\bdef \w+\(|\bmain ?\(", self.own[path])
                if is_pasted or not file_name(path).kind:
                    possible.add(path)
            if possible:
                places = listed(sorted(possible))
                self.layout.doubts[wanted] = f"{wanted} is missing, but the answer may be in {places}."
            elif self.work.refused:
                self.layout.doubts[wanted] = f"{message} {' '.join(self.work.refused[:3])}"

    def place(self, wanted: str, path: str, data: bytes) -> None:
        """Put a file where the wanted one belongs. Raises ValueError for a notebook that cannot be read."""
        self.layout.files[wanted] = data
        if not is_python(wanted):
            return
        cells = read_cells(self.inside(path), data)
        as_notebook = is_notebook(path, data) or is_notebook(wanted, b"")
        self.layout.modules[module_name(wanted)] = Module(path, wanted, cells, as_notebook)
        if wanted.endswith(".py") and (as_notebook or b"\0" in data):  # so that it also runs as a script
            self.layout.files[wanted] = "\n".join(cell.text for cell in cells if cell.is_code).encode()

    def inside(self, path: str) -> str:
        """Its path from the working folder, if it lies in there."""
        return path.removeprefix(f"{self.layout.folder}/")

    def place_wanted(self) -> None:
        layout, room = self.layout, MAX_BYTES
        if layout.chosen:
            wanted, path = next(iter(layout.chosen.items()))
            folder = PurePosixPath(path).parents[_shared_folders(path, wanted)]
            layout.folder = "/".join(folder.parts)
        for wanted, path in layout.chosen.items():
            try:
                if (room := room - len(self.own[path])) < 0:
                    raise ValueError(f"{path} takes the code past {MAX_BYTES >> 20} MB, which is the limit.")
                self.place(wanted, path, self.own[path])
            except ValueError as error:
                layout.doubts[wanted] = str(error)
                layout.files.pop(wanted, None)

    def place_the_rest(self) -> None:
        layout, taken = self.layout, set(self.layout.chosen.values())
        room = MAX_BYTES - sum(map(len, layout.files.values()))
        runs_notebooks = any(b"%run" in self.own[path] for path in taken)

        def is_needed(path: str) -> bool:
            if is_notebook(path, self.own[path]):
                return runs_notebooks and path not in taken
            if is_python(path):  # under the name that it was given, too, as other files may use that
                return path not in taken or self.inside(path) not in layout.files
            return path not in taken  # a compiler must not find it twice

        rest = sorted(filter(is_needed, self.own), key=lambda p: (not is_python(p), len(self.own[p]), p))
        for count, path in enumerate(rest):
            data, place = self.own[path], self.inside(path)
            if count >= MAX_FILES or (room := room - len(data)) < 0:
                limits = f"{MAX_FILES:,} files and {MAX_BYTES >> 20} MB"
                layout.notes.append(
                    f"The sandbox takes {limits}, so it lacks {listed(sorted(rest[count:]))}."
                )
                break
            if layout.folder and place == path:
                layout.outer_files[path] = data
            if place in self.wanted or place in layout.files:
                continue
            layout.files[place] = data
            if is_python(path) and path not in taken:
                self.add_helper(path, place, data)

    def add_helper(self, path: str, place: str, data: bytes) -> None:
        name = module_name(place)
        if name in self.layout.modules or name in map(module_name, filter(is_python, self.wanted)):
            return
        try:
            self.layout.modules[name] = Module(path, place, read_cells(place, data), is_notebook(path, data))
        except ValueError as error:
            self.layout.notes.append(str(error))


def arrange(assignment: Assignment, work: Work) -> Layout:
    matcher = Matcher(assignment, work)
    for wanted in assignment.spec.files:
        matcher.choose(wanted)
    matcher.look_for_rivals()
    matcher.place_wanted()
    matcher.supply_empty_packages()
    if matcher.layout.missing:
        matcher.look_for_missing()
    matcher.place_the_rest()
    return matcher.layout
