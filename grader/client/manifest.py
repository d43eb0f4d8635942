"""The handout's hidden folder: the release's own copy of all that the pre-check runs."""

import hashlib
import os
from pathlib import Path
from typing import Any

import msgspec

from grader.course.assignment import Assignment
from grader.course.spec import AssignmentSpec
from grader.errors import FairmarkError
from grader.files import Files

KIT = ".precheck"
MANIFEST = f"{KIT}/release.json"
SETTINGS = f"{KIT}/assignment.json"
NEWER = ".new"  # ends the name of a corrected file that stands beside one that the student has changed


class Outline(msgspec.Struct, frozen=True):
    title: str
    files: tuple[str, ...]
    questions: tuple[dict[str, Any], ...]  # each with its id


class Manifest(msgspec.Struct, frozen=True):
    """Every handout's `update` must be able to read every later one, so none of this may ever change."""

    name: str
    spec: Outline
    python: str
    packages: dict[str, str]
    has_hidden_tests: bool
    files: dict[str, str]  # each released file's fingerprint

    @property
    def packed(self) -> str:
        return f"{self.name}-submission.zip"

    @property
    def unused_copies(self) -> set[str]:
        """Provided code and data: students can read and run them, but grading has its own copies."""
        prefix = f"{KIT}/provided/"
        return {path.removeprefix(prefix) for path in self.files if path.startswith(prefix)}

    def is_untouched(self, path: str, data: bytes) -> bool:
        return self.files.get(path) == fingerprint(data)


def fingerprint(data: bytes) -> str:
    """The same for a file whose line ends git or an editor has changed."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:32]


def parse_manifest(data: bytes, where: Path) -> Manifest:
    try:
        return msgspec.json.decode(data, type=Manifest)
    except msgspec.DecodeError as error:
        raise FairmarkError(
            f"{where}: {MANIFEST} is damaged ({error}). Copy {KIT} from the handout."
        ) from None


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        for near in (*folder.resolve().parents, *sorted(folder.glob("*/"))):
            if os.path.isfile(near / MANIFEST):
                raise FairmarkError(f"{folder} is not a handout. Did you mean {near}?")
        raise FairmarkError(
            f"{folder} is not a handout: it has no {MANIFEST}. Copy {KIT} there from the handout."
        )
    return parse_manifest((folder / MANIFEST).read_bytes(), folder)


class PublicSettings(msgspec.Struct, frozen=True):
    spec: AssignmentSpec  # less what only staff may see
    planned: str = ""


def read_kit(folder: Path) -> tuple[Manifest, Assignment]:
    """The assignment has no solution and no hidden test."""
    manifest = read_manifest(folder)

    def released(path: str) -> bytes:
        if not (folder / path).is_file() or not manifest.is_untouched(path, (folder / path).read_bytes()):
            raise FairmarkError(f"{path} is missing or changed. Copy {KIT} from the handout again.")
        return (folder / path).read_bytes()

    def part(name: str) -> Files:
        prefix = f"{KIT}/{name}/"
        return {
            path.removeprefix(prefix): released(path) for path in manifest.files if path.startswith(prefix)
        }

    # The first handouts have their settings in the manifest itself.
    data = released(SETTINGS) if SETTINGS in manifest.files else (folder / MANIFEST).read_bytes()
    try:
        settings = msgspec.json.decode(data, type=PublicSettings)
    except msgspec.DecodeError as error:
        raise FairmarkError(
            f"This Fairmark cannot read the handout in {folder} ({error}). Run `python check.py` there."
        ) from None
    provided, public, planned = part("provided"), part("public"), settings.planned.encode()
    return manifest, Assignment(manifest.name, settings.spec, provided, public, planned=planned)
