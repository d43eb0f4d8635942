"""The files beside a source. Only those that it lists or names are taken: the rest may be anything."""

import ast
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from grader.errors import FairmarkError
from grader.files import Files
from grader.importing.cell_code import trees_of
from grader.importing.draft import Draft
from grader.importing.names import imports_in
from grader.importing.notebook_tests import NotebookTests
from grader.importing.notebooks import SourceCell

MAX_FILES = 5000
_CLUTTER = ("__pycache__", "__MACOSX", "node_modules", "venv", "site-packages")
_WRITES = re.compile(r"to_\w+|save\w*|dump|write\w*")
_LINK = re.compile(r"""(?:\]\(|src=["'])([^()"'\s]{1,200})""")
# An assignment or its handout has files of its own by these names.
RESERVED = ("assignment.yaml", "handout.md", "readme.md", "check.py", "probes.py", "pytest.ini")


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


def _written(tree: ast.AST) -> Iterator[str]:
    """What the code saves. A copy that lies beside it is an answer, and no input."""
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        texts = [text for each in arguments if isinstance(each, ast.Constant) for text in _strings(each)]
        if _WRITES.fullmatch(name) or (name == "open" and {"w", "wb", "wt", "x"} & set(texts)):
            yield from map(os.path.normpath, texts)


def named_files(folder: Path, code: Iterable[str], with_modules: bool = True) -> tuple[set[str], set[str]]:
    """The files that the code names or imports, and the others in the folders that it names."""
    trees = trees_of(code)
    named: set[str] = set()
    in_folders: set[str] = set()
    texts: set[str] = set()
    for tree in trees:
        texts |= {text for text in _strings(tree) if 0 < len(text) < 200}
        modules = {name.replace(".", "/") for name in imports_in(tree)} if with_modules else set()
        for path in (p for m in sorted(modules) for end in (".py", "") for p in _at(folder, m + end)):
            if path.endswith(".py") and path not in named:
                named.add(path)
                trees += trees_of([(folder / path).read_text(errors="replace")])
    for text in texts:
        for path in _at(folder, text):
            is_named = path == Path(text).as_posix() or Path(path).name in texts
            (named if is_named else in_folders).add(path)
    left_out = {name for tree in trees for name in _written(tree)}
    left_out |= {path for path in named | in_folders if path.endswith(".ipynb") or path.lower() in RESERVED}
    return named - left_out, in_folders - named - left_out


def add_named_files(
    draft: Draft, folder: Path, cells: list[SourceCell], tests: NotebookTests, left_out: Collection[str] = ()
) -> None:
    """A file is released if the notebook or a public test uses it."""
    named, in_folders = named_files(folder, tests.cells + [t.code for t in tests.tests if not t.is_hidden])
    secret, in_secret_folders = named_files(folder, [t.code for t in tests.tests if t.is_hidden])
    for cell in (cell for cell in cells if not cell.is_code):
        shown = re.sub("(?s)<!-- BEGIN SOLUTION.*END SOLUTION -->", "", cell.text)
        links = (path for link in _LINK.findall(shown) for path in _at(folder, unquote(link))[:1])
        named |= {path for path in links if not path.endswith(".ipynb") and path.lower() not in RESERVED}
    for path in sorted((named | (in_folders - secret)).difference(left_out)):
        draft.provided[path] = (folder / path).read_bytes()
    for path in sorted((secret | in_secret_folders) - draft.provided.keys()):
        draft.unreleased[path] = (folder / path).read_bytes()
