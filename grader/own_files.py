"""Is this file one that Fairmark wrote? Only such a file is ever replaced, or passed over as nobody's work.

Each kind of file that we write bears a sign, and every sign is listed here.
"""

import re
from collections.abc import Collection
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from grader.errors import FairmarkError

_BOM = rb"\A(\xef\xbb\xbf)?"
REPORT = re.compile(rb'"generator"(: | content=| value=)"Fairmark|' + _BOM + rb"student,status,.*,total\r?\n")
EXPORT = re.compile(
    _BOM + rb"student,name,email,status,.*,out_of,comments\r?\n|"
    # Canvas's own export has more than one column after those that say who.
    + _BOM + rb"((Student|\w+Name|[\w ]*ID|Root Account|Section),)+"
    rb'(("[^"]*")+|[^,\n]*)\r?\n +Points Possible,'
    rb'|<div class=""fairmark"">'  # a comment for Moodle
)  # fmt: skip
# Unlike Canvas's own export, ours has no assignment's number in its header.
COURSE_EXPORT = re.compile(
    _BOM + rb"(student,name,email,section,.*,late_days_left\r?\n|"
    rb"Student,ID,SIS User ID,SIS Login ID,Section,(?!.*\(\d+\)).*\n +Points Possible,)"
)
SIMILARITY = re.compile(rb'(?s)\A.{0,200}"generator" content="Fairmark.{0,2000}: look-alike code</title>')
# Every entry in a zip of ours has one of these times.
HANDOUT_TIME = (2020, 1, 1, 0, 0, 0)
FEEDBACK_TIME = (1980, 1, 1, 0, 0, 0)


def is_report(data: bytes | None) -> bool:
    """The first 4,096 bytes are enough."""
    return bool(data and REPORT.search(data[:4096]))


def check_replaceable(path: Path, sign: re.Pattern[bytes], kind: str) -> None:
    """Refuse to write over a file that holds anything, unless it bears this sign."""
    if path.is_file():
        with path.open("rb") as file:
            old = file.read(50 << 20)
        if old and not sign.search(old):
            raise in_the_way(path, kind)


def check_replaceable_zip(path: Path, entries: Collection[str], kind: str) -> None:
    """Refuse to write over a file that holds anything, unless it is a zip of ours with these entries."""
    if path.is_file() and path.stat().st_size and not set(entries) <= set(names_in_our_zip(path) or ()):
        raise in_the_way(path, kind)


def names_in_our_zip(path: Path) -> list[str] | None:
    """What a zip holds, or None if it is not a zip of ours."""
    try:
        with ZipFile(path) as archive:
            if all(entry.date_time in (HANDOUT_TIME, FEEDBACK_TIME) for entry in archive.infolist()):
                return archive.namelist()
    except (OSError, BadZipFile):
        pass
    return None


def in_the_way(path: Path | str, kind: str) -> FairmarkError:
    return FairmarkError(f"{path} exists, and is not an earlier {kind}. Move it, or choose another --out.")
