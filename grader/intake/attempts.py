"""The parts of a download that are one student's, as the Work of each attempt."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath

from grader.intake.entries import PYTHON
from grader.intake.file_names import OTHER_CODE
from grader.intake.lms import Part
from grader.intake.reading import collect
from grader.intake.submission import Work
from grader.text import decode, listed

# Canvas puts this before the last extension of a name that it has had before: `work.tar-1.gz`.
_CANVAS_COPY = re.compile(r"(?i)(?<=.)-(\d{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w{1,10})?$)")


def read_attempt(attempts: list[list[Part]], stems: Collection[str]) -> Work:
    """The last of these attempts. Students send a forgotten file alone, so it adds to those before it."""
    work = _read(attempts[0], stems)
    for parts in attempts[1:]:
        work = _on_top_of(work, _read(parts, stems), stems)
    return work


def _read(parts: list[Part], stems: Collection[str]) -> Work:
    names = [_before_canvas(part, stems) for part in parts]
    uses, entries, renamed = Counter(names), [], {}
    for part, name in zip(parts, names, strict=True):
        if name != part.file and uses[name] == 1:
            renamed[part.file] = name
        if part.file:
            entries.append(replace(part.entry, name=renamed.get(part.file, part.file)))
    work = collect(entries, [part.entry for part in parts if not part.file])
    if not renamed:
        return work
    # The number may be the student's own. If their files mention that name, the file is there under both.
    mentioned = {word for data in work.files.values() for word in re.findall(rb"[\w.-]+", data[: 1 << 20])}
    both = {
        sent: work.files[name]
        for sent, name in renamed.items()
        if name in work.files and mentioned.issuperset(re.findall(rb"[\w.-]+", sent.encode()))
    }
    notes = [
        f"{sent} is read as {name}: Canvas numbers a file that is sent again."
        for sent, name in renamed.items()
    ]
    return Work(dict(sorted((both | work.files).items())), work.refused, (*work.notes, *notes))


def _before_canvas(part: Part, stems: Collection[str]) -> str:
    """A module called utils-1 could not be imported, nor words-1.txt opened as words.txt."""
    from_canvas = any(lms.startswith("canvas") for lms in part.author.lms_ids)
    if from_canvas and _stem(part.file) not in stems:
        return _CANVAS_COPY.sub("", part.file, count=1)
    return part.file


def _stem(path: str) -> str:
    return PurePosixPath(path).stem.casefold()


def _defined(code: bytes) -> set[str]:
    return set(re.findall(r"\b(?:def|class) (?!main\b|__)(\w+)", decode(code)))


def _on_top_of(earlier: Work, work: Work, stems: Collection[str]) -> Work:
    """Old code is never kept beside something that may be its replacement: renamed, refused or converted."""

    def is_python(path: str) -> bool:
        return path.lower().endswith(PYTHON)

    def key(path: str) -> tuple[str, bool]:
        """A new report.pdf replaces report.docx, but list.h does not replace list.c."""
        if path.lower().endswith(OTHER_CODE):
            return PurePosixPath(path).name.casefold(), False
        return _stem(path), is_python(path)

    def is_replaced(old: bytes) -> bool:
        """A forgotten helper defines other names than the code that it helps."""
        if work.refused:
            return True
        if not renamed:
            return False
        names = _defined(old)
        return not names or not names.isdisjoint(renamed_names)

    def is_kept(path: str, data: bytes) -> bool:
        if key(path) in keys or (is_python(path) and is_replaced(data)):
            return False
        # One path cannot be both a file and a folder.
        return path not in folders and work.files.keys().isdisjoint(map(str, PurePosixPath(path).parents))

    code = [path for path in work.files if any(ending in path.lower() for ending in PYTHON)]
    renamed = [_defined(work.files[path]) for path in code if _stem(path) not in stems]
    renamed_names = set[str]().union(*renamed)
    keys = set(map(key, work.files))
    folders = {str(folder) for path in work.files for folder in PurePosixPath(path).parents}
    kept = {path: data for path, data in earlier.files.items() if is_kept(path, data)}
    notes = [f"Kept from an earlier attempt: {listed(list(kept))}."] if kept else []
    refused = work.refused if code else (*earlier.refused, *work.refused)
    return Work(dict(sorted((kept | work.files).items())), refused, (*work.notes, *notes))
