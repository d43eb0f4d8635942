"""A folder's data files: those that students get, and those that only hidden tests have."""

import re
from pathlib import PurePosixPath

from grader.files import Files
from grader.importing.beside import named_files
from grader.importing.draft import Draft
from grader.importing.layout import ORACLE_WORDS, ImportedFiles
from grader.text import words


def _named_by(layout: ImportedFiles, files: Files) -> tuple[dict[str, str], dict[str, str]]:
    """What the files name, and what else is in the folders that they name: each by its new path."""
    found: tuple[dict[str, str], dict[str, str]] = {}, {}
    for name, data in files.items():
        code = data.decode()
        if not name.endswith(".py"):
            code = "\n".join(re.findall(r"""["'][\w./ -]{1,200}["']""", code))
        beside = PurePosixPath(layout.modules.get(name, name)).parent
        for old, new in ((PurePosixPath(), PurePosixPath()), (beside, PurePosixPath(name).parent)):
            for kept, paths in zip(found, named_files(layout.folder / old, [code], False), strict=True):
                kept |= {str(new / p): str(old / p) for p in paths if not p.endswith(".py")}
    return found


def add_data(layout: ImportedFiles, draft: Draft) -> set[str]:
    """Returns the paths that were taken."""
    taken = set()
    named, in_folders = _named_by(layout, draft.solution | draft.provided)
    public, in_public_folders = _named_by(layout, draft.public)
    secret, in_secret_folders = _named_by(layout, draft.hidden)
    # A folder that tests of both kinds read may hold the hidden tests' answers.
    shared = in_folders.keys() | (in_public_folders.keys() - in_secret_folders.keys())
    every = in_secret_folders | in_public_folders | in_folders | secret | public | named
    for name, path in every.items():
        looks_secret = name in secret or ORACLE_WORDS.intersection(words(path))
        is_released = name in named or name in public or (name in shared and not looks_secret)
        if path not in layout.tests:
            (draft.provided if is_released else draft.unreleased)[name] = (layout.folder / path).read_bytes()
            taken.add(path)
    return taken
