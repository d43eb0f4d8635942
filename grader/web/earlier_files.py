"""Which files of the last attempt an upload lacks, going by their names alone."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath

from grader.course.spec import AssignmentSpec
from grader.intake.file_names import find_answers
from grader.intake.reading import read_uploads
from grader.intake.submission import Work

PYTHON = {".py", ".ipynb"}
DOCUMENTS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".txt", ".md", ".html", ".png", ".jpg", ".jpeg"}
SECOND_DOWNLOAD = re.compile(r" ?\(\d{1,3}\)$")


def _role(path: str) -> tuple[str, str]:
    """It is the same for a file and its newer version: `Why.txt` and `why (1).pdf`, but not `why.py`."""
    name = PurePosixPath(path.casefold())
    stem = SECOND_DOWNLOAD.sub("", name.stem)
    if name.suffix in PYTHON:
        return stem, ".py"
    if name.suffix in DOCUMENTS:
        return stem, ".pdf"
    return stem, name.suffix


def lacking(earlier: Collection[str], now: Collection[str]) -> list[str]:
    replaced = {_role(path) for path in now if path not in earlier}
    return sorted(path for path in earlier if path not in now and _role(path) not in replaced)


def surely_wanted(spec: AssignmentSpec, earlier: Collection[str], now: Collection[str]) -> list[str]:
    """The lacking files that can be kept without asking: the assignment wants them, and nothing new may be
    meant to take their place."""
    gone, wanted = lacking(earlier, now), {_role(name) for name in spec.files}
    answers = [name for question in spec.questions for name in question.answers]
    kept = find_answers([name for name in answers if not find_answers([name], now)], gone)
    unknown = {_role(path) for path in now} - wanted - {_role(path) for path in earlier}
    kinds_in_doubt = {kind for _, kind in unknown}
    kept += [path for path in gone if _role(path) in wanted and _role(path)[1] not in kinds_in_doubt]
    return sorted(set(kept))


def with_kept(work: Work, earlier: Work, paths: Collection[str]) -> Work:
    """Both are read again as one upload, so that the limits on one hold for the two together."""
    both = read_uploads([*work.files.items(), *((path, earlier.files[path]) for path in paths)])
    return replace(both, refused=(*work.refused, *both.refused), notes=(*work.notes, *both.notes))
