"""The files beside a source. Only those that it lists or names are taken: the rest may be anything."""

import ast
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from grader.course.python_code import imports_in
from grader.course.sources import Source
from grader.errors import FairmarkError
from grader.files import Files
from grader.importing.cell_code import trees_of
from grader.importing.draft import Draft
from grader.importing.notebook_tests import NotebookTests
from grader.release.pictures import links_in
from grader.text import words

MAX_FILES = 5000
_CLUTTER = ("__pycache__", "__MACOSX", "node_modules", "venv", "site-packages")
_WRITES = re.compile(r"to_\w+|save\w*|dump|write\w*")
# An assignment or its handout has files of its own by these names.
RESERVED = ("assignment.yaml", "handout.md", "readme.md", "check.py", "probes.py", "pytest.ini")
# What a path may say of its file.
SECRET_WORDS = {"hidden", "private", "secret", "staff"}
PUBLIC_WORDS = {"public", "visible"}
ORACLE_WORDS = {"solution", "solutions", "sol", "soln", "reference", "ref", "oracle", "answers"}
ORACLE_WORDS |= SECRET_WORDS


class Named(NamedTuple):
    files: set[str]  # that some code names or imports
    in_folders: set[str]  # the others in the folders that it names
    saved: set[str]  # those that it writes, which are in neither of the above


def paths_in(folder: Path) -> list[str]:
    """Every file below it, less hidden files and clutter."""
    paths: list[str] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _CLUTTER)
        paths += (
            Path(parent, name).relative_to(folder).as_posix() for name in sorted(names) if name[0] != "."
        )
        if len(paths) > MAX_FILES:
            raise FairmarkError(
                f"{folder} has more than {MAX_FILES:,} files. Give one assignment's own folder."
            )
    return [path for path in paths if (folder / path).is_file()]


def _at(folder: Path, name: str) -> list[str]:
    """The file of this name, the files in the folder of this name, or those that fit this pattern."""
    path = Path(os.path.normpath(name))
    if path.is_absolute() or not path.parts or any(part.startswith(".") for part in path.parts):
        return []
    with suppress(OSError, ValueError):  # any string may be tried as a name
        if (folder / path).is_dir():
            return [(path / each).as_posix() for each in paths_in(folder / path)]
        if (folder / path).is_file():
            return [path.as_posix()]
        if "*" in path.name and "**" not in name and re.fullmatch(r"\.\w+", path.suffix):
            return [each.relative_to(folder).as_posix() for each in folder.glob(str(path)) if each.is_file()]
    return []


def listed_files(folder: Path, names: Iterable[str], where: str) -> Files:
    files: Files = {}
    for name in names:
        if not (paths := _at(folder, name)):
            raise FairmarkError(f"{where}: {name} is not in {folder}. Put it there, beside the notebook.")
        files |= {path: (folder / path).read_bytes() for path in paths}
    return files


def _strings(tree: ast.AST) -> Iterator[str]:
    return (n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and isinstance(n.value, str))


def _as_path(node: ast.AST, variables: Mapping[str, str]) -> str:
    """The text of `"a.csv"`, of `Path("a.csv")`, or of a variable that is set to either."""
    match node:
        case ast.Constant(str(text)) | ast.Call(ast.Name("Path"), [ast.Constant(str(text))]):
            return text
    return variables.get(getattr(node, "id", ""), "")


def _written(trees: list[ast.Module]) -> Iterator[str]:
    """What the code saves. A copy that lies beside it is an answer, and no input."""
    variables: dict[str, str] = {}
    in_order = (sorted(ast.walk(tree), key=lambda node: getattr(node, "lineno", 0)) for tree in trees)
    for node in chain.from_iterable(in_order):
        if isinstance(node, ast.Assign):
            variables[ast.unparse(node.targets[0])] = _as_path(node.value, variables)
        elif isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
            parts = [getattr(node.func, "value", node), *node.args, *(each.value for each in node.keywords)]
            texts = [_as_path(part, variables) for part in parts]
            if _WRITES.fullmatch(name) or (name == "open" and {"w", "wb", "wt", "x"} & set(texts)):
                yield from map(os.path.normpath, texts)


def _may_take(path: str) -> bool:
    return not path.endswith(".ipynb") and path.lower() not in RESERVED


def named_files(folder: Path, code: Iterable[str], with_modules: bool = True) -> Named:
    """What the code may read, of the files in this folder."""
    trees = trees_of(code)
    named: set[str] = set()
    in_folders: set[str] = set()
    texts: set[str] = set()
    for tree in trees:
        texts |= {text for text in _strings(tree) if 0 < len(text) < 200}
        modules = {name.replace(".", "/") for name in imports_in(tree)} if with_modules else set()
        for module in sorted(modules):
            for path in _at(folder, f"{module}.py") + _at(folder, module):
                if path.endswith(".py") and path not in named:
                    named.add(path)
                    trees += trees_of([(folder / path).read_text(errors="replace")])
    for text in texts:
        for path in _at(folder, text):
            is_named = path == Path(text).as_posix() or Path(path).name in texts
            (named if is_named else in_folders).add(path)
    saved = set(_written(trees))
    inputs = set(filter(_may_take, named | in_folders)) - saved
    return Named(inputs & named, inputs - named, saved)


def share_out(own: Named, public: Named, hidden: Named) -> tuple[set[str], set[str]]:
    """The files that students get, and those that only hidden tests have. `own` is what the work names.

    What the solution saves is in neither. A test that reads it must find the student's.
    """
    # A folder that tests of both kinds read may hold the hidden tests' answers.
    in_folders = own.in_folders | (public.in_folders - hidden.in_folders)
    harmless = {path for path in in_folders - hidden.files if ORACLE_WORDS.isdisjoint(words(path))}
    released = own.files | public.files | harmless
    every = {path for each in (own, public, hidden) for path in each.files | each.in_folders}
    return released - own.saved, every - released - own.saved


def add_named_files(
    draft: Draft, folder: Path, cells: list[Source], tests: NotebookTests, left_out: Collection[str] = ()
) -> None:
    """A file is released if the notebook or a public test uses it."""
    own = named_files(folder, tests.cells)
    public = named_files(folder, [test.code for test in tests.tests if not test.is_hidden])
    hidden = named_files(folder, [test.code for test in tests.tests if test.is_hidden])
    for cell in (cell for cell in cells if not cell.is_code):
        shown = re.sub("(?s)<!-- BEGIN SOLUTION.*?END SOLUTION -->", "", cell.text)
        own.files.update(path for path in links_in(shown) if path in _at(folder, path) and _may_take(path))
    released, unreleased = share_out(own, public, hidden)
    for path in sorted(released.difference(left_out)):
        draft.provided[path] = (folder / path).read_bytes()
    for path in sorted(unreleased.difference(left_out, draft.provided)):
        draft.unreleased[path] = (folder / path).read_bytes()
