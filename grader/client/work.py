"""A student's own files in a handout's folder, and what is amiss with them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.client.manifest import MANIFEST, NEWER, Manifest
from grader.errors import FairmarkError
from grader.intake.entries import TreeEntry, on_disk
from grader.intake.matching import Layout
from grader.intake.reading import collect
from grader.intake.submission import Work


def read_own(folder: Path, manifest: Manifest) -> Work:
    """As grading would read the folder, less what we put there. The notes name what else is left out."""
    if not folder.is_dir():
        raise FairmarkError(f"There is no folder {folder}.")
    notes = []

    def own(parent: TreeEntry, prefix: str) -> list[TreeEntry]:
        entries = []
        for entry in parent.children() if parent.children else ():
            path = prefix + entry.name
            if entry.is_litter or path in (manifest.packed, "junit.xml") or path.endswith(NEWER):
                continue
            if path in manifest.files and path not in manifest.spec.files:
                if manifest.is_untouched(path, entry.read()):
                    continue
                if path in manifest.unused_copies:
                    notes.append(f"You have changed {path}, but grading uses the course's own copy.")
                    continue
            # An earlier zip of the work, or another handout, would be a second answer to every question.
            if entry.is_archive and not prefix:
                notes.append(f"{path} is left out. If it is part of your work, unpack it.")
            elif entry.children and (folder / path / MANIFEST).exists():
                notes.append(f"{path} is left out, as it is another handout.")
            elif entry.children:
                entries.append(replace(entry, children=partial(own, entry, f"{path}/")))
            else:
                entries.append(entry)
        return entries

    root = on_disk(folder.resolve())
    work = collect([], [replace(root, children=partial(own, root, ""))])
    return replace(work, notes=(*notes, *work.notes))


def file_notices(manifest: Manifest, work: Work, layout: Layout) -> Iterator[str]:
    """What is missing, misnamed, refused, left out or not yet begun."""
    yield from (*layout.missing.values(), *layout.doubts.values(), *work.refused, *layout.notes, *work.notes)
    to_write = (path for path in manifest.spec.files if path in work.files and "__init__" not in path)
    if untouched := [path for path in to_write if manifest.is_untouched(path, work.files[path])]:
        yield f"Still as handed out: {', '.join(untouched)}."
