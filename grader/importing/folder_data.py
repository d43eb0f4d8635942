"""A folder's data files: those that students get, and those that only hidden tests have."""

import re
from pathlib import PurePosixPath

from grader.files import Files
from grader.importing.beside import Named, named_files, share_out
from grader.importing.draft import Draft
from grader.importing.layout import ImportedFiles


def _named_by(layout: ImportedFiles, files: Files, origins: dict[str, str]) -> Named:
    """What these files name, by its paths in the assignment. `origins` gains where each is in the folder."""
    found = Named(set(), set(), set())
    for name, data in files.items():
        code = data.decode()
        if not name.endswith(".py"):
            code = "\n".join(re.findall(r"""["'][\w./ -]{1,200}["']""", code))
        beside = PurePosixPath(layout.modules.get(name, name)).parent
        for old, new in ((PurePosixPath(), PurePosixPath()), (beside, PurePosixPath(name).parent)):
            for kept, paths in zip(found, named_files(layout.folder / old, [code], False), strict=True):
                data_files = {str(new / p): str(old / p) for p in paths if not p.endswith(".py")}
                kept.update(data_files)
                origins |= {key: path for key, path in data_files.items() if (layout.folder / path).is_file()}
    return found


def add_data(layout: ImportedFiles, draft: Draft) -> set[str]:
    """Returns the paths that were taken."""
    origins: dict[str, str] = {}
    hidden = _named_by(layout, draft.hidden, origins)
    public = _named_by(layout, draft.public, origins)
    own = _named_by(layout, draft.solution | draft.provided, origins)
    for files, names in zip((draft.provided, draft.unreleased), share_out(own, public, hidden), strict=True):
        for name in sorted(name for name in names if origins[name] not in layout.tests):
            files[name] = (layout.folder / origins[name]).read_bytes()
    return set(origins.values())
