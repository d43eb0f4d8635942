"""A student's own files in a handout's folder, and what is amiss with them."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from grader.client.manifest import MANIFEST, NEWER, Manifest
from grader.course.assignment import Assignment
from grader.course.spec import AssignmentSpec
from grader.errors import FairmarkError
from grader.intake.entries import TreeEntry, on_disk
from grader.intake.matching import Layout, find_answers
from grader.intake.reading import collect
from grader.intake.submission import Work
from grader.python.guest.parsing import parse
from grader.python.runtime import importable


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
            else:
                entries.append(replace(entry, children=entry.children and partial(own, entry, f"{path}/")))
        return entries

    root = on_disk(folder.resolve())
    work = collect([], [replace(root, children=partial(own, root, ""))])
    return replace(work, notes=(*notes, *work.notes))


def file_notices(manifest: Manifest, work: Work, layout: Layout) -> Iterator[str]:
    """What is missing, misnamed, refused, left out or not yet begun."""
    yield from (*layout.missing.values(), *layout.doubts.values(), *work.refused, *layout.notes, *work.notes)
    if untouched := [
        f for f in manifest.spec.files if f in work.files and manifest.is_untouched(f, work.files[f])
    ]:
        yield f"Still as handed out: {', '.join(untouched)}."


def missing_answers(spec: AssignmentSpec, work: Work, question: str | None = None) -> dict[str, bool]:
    """Each file for a written answer that is not there, and whether only a bonus question wants it."""
    written = [path for path, data in work.files.items() if data.strip()]
    questions = sorted(spec.questions, key=lambda each: not each.bonus)
    return {
        name: each.bonus
        for each in questions
        for name in each.answers
        if question in (None, each.id) and not find_answers([name], written)
    }


def answer_notices(missing: dict[str, bool]) -> Iterator[str]:
    if missing:
        names = (f"{name} (bonus)" if missing[name] else name for name in sorted(missing))
        yield f"Written answers not found: {', '.join(names)}."


def _inner_imports(label: str, text: str) -> Iterator[tuple[int, str, list[str]]]:
    """The line, the module and what is taken from it. The loader speaks for those at the top level."""
    if not re.search(r"(?m)(^[ \t]+|[:;]\s*)(import|from)\b", text):
        return
    for statement in parse(text, label, lambda line, error: None):
        for node in ast.walk(statement):
            if isinstance(node, ast.Import) and node is not statement:
                yield from ((node.lineno, alias.name, []) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node is not statement and node.module:
                yield node.lineno, node.module, [alias.name for alias in node.names]


def absent_imports(assignment: Assignment, layout: Layout) -> Iterator[str]:
    """Imports that grading will refuse, even if no public test gets as far as them."""
    known = {*sys.stdlib_module_names, *assignment.spec.stubs}
    ours = {PurePosixPath(path).stem.lower() for path in assignment.provided}
    ours |= {module.rpartition(".")[2].lower() for module in layout.sources}
    for label, text in (cell for source in layout.sources.values() for cell in source.cells):
        for line, module, names in _inner_imports(label, text):
            top, last = module.partition(".")[0], module.rpartition(".")[2]
            is_found = top in known or not ours.isdisjoint(name.lower() for name in (last, *names))
            if not is_found and top not in importable(assignment.spec.packages):
                yield f"{label}, line {line}: {top} is not available in grading."
