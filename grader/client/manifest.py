"""The handout's hidden folder: the release's own copy of all that the pre-check runs."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import msgspec

from grader.course.assignment import Assignment
from grader.course.spec import AssignmentSpec
from grader.errors import FairmarkError
from grader.files import read_folder

KIT = ".precheck"
MANIFEST = f"{KIT}/release.json"
NEWER = ".new"  # ends the name of a corrected file that stands beside one that the student has changed


class Manifest(msgspec.Struct, frozen=True):
    name: str
    spec: AssignmentSpec  # less what only staff may see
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


@dataclass(frozen=True)
class Kit:
    manifest: Manifest
    assignment: Assignment  # with no solution and no hidden test


def read_kit(folder: Path) -> Kit:
    manifest = read_manifest(folder)
    parts = {part: read_folder(folder / KIT / part) for part in ("provided", "public")}
    for part, files in parts.items():
        prefix = f"{KIT}/{part}/"
        wanted = [path.removeprefix(prefix) for path in manifest.files if path.startswith(prefix)]
        for path in wanted:
            if path not in files or not manifest.is_untouched(prefix + path, files[path]):
                raise FairmarkError(
                    f"{prefix}{path} is missing or changed. Copy {KIT} from the handout again."
                )
        parts[part] = {path: files[path] for path in wanted}
    return Kit(manifest, Assignment(manifest.name, manifest.spec, parts["provided"], parts["public"]))
