"""An export replaces only an earlier export, or the worksheet that it fills in."""

import re
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from grader.errors import FairmarkError
from grader.tables import read_file

_EXPORTED = (
    rb"\A(\xef\xbb\xbf)?student,name,email,status,.*,out_of,comments\r?\n"
    # Canvas's own export has more than one column after those that say who.
    rb"|\A(\xef\xbb\xbf)?((Student|\w+Name|[\w ]*ID|Root Account|Section),)+"
    rb'(("[^"]*")+|[^,\n]*)\r?\n +Points Possible,'
    rb'|<div class=""fairmark"">'  # a comment for Moodle
)


def check_free(out: Path, feedback: Path, *, writes_feedback: bool, fills: Path | None) -> None:
    if writes_feedback and feedback.exists() and not _is_feedback(feedback):
        raise _in_the_way(feedback)
    if out.is_file() and (old := read_file(out)):
        in_place = fills and out.samefile(fills)
        # A worksheet with no comments bears no sign of us but the zip beside it.
        if not (in_place or re.search(_EXPORTED, old) or _is_feedback(feedback)):
            raise _in_the_way(out)


def _is_feedback(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return all(name.endswith("_assignsubmission_file_/report.html") for name in archive.namelist())
    except (OSError, BadZipFile):
        return False


def _in_the_way(path: Path) -> FairmarkError:
    return FairmarkError(f"{path} exists, and is not an earlier export. Move it, or choose another --out.")
