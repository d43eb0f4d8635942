"""Apply a corrected release to a student's folder. A file that they have changed is never touched."""

import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from grader.client.manifest import KIT, MANIFEST, NEWER, fingerprint, parse_manifest, read_manifest
from grader.errors import FairmarkError
from grader.files import Files
from grader.reports.saving import save

MAX_BYTES = 1 << 30


def read_release(source: Path) -> Files:
    """A handout, from its zip or its folder, as it was released."""
    try:
        if source.is_dir():
            manifest = read_manifest(source)
            files = {path: _inside(source, path).read_bytes() for path in (*manifest.files, MANIFEST)}
        else:
            with ZipFile(source) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                    raise FairmarkError(f"{source} unpacks to more than {MAX_BYTES >> 30} GB, the limit.")
                found = (
                    name.removesuffix(MANIFEST) for name in archive.namelist() if name.endswith(MANIFEST)
                )
                top = min(found, key=len, default="")
                manifest = parse_manifest(archive.read(top + MANIFEST), source)
                files = {path: archive.read(top + path) for path in (*manifest.files, MANIFEST)}
    except (OSError, BadZipFile, KeyError, RuntimeError, EOFError, zlib.error) as error:
        raise FairmarkError(f"{source} is not a whole handout, as a zip or a folder ({error}).") from None
    for path in manifest.files:
        if not manifest.is_untouched(path, files[path]):
            raise FairmarkError(f"{source}: {path} has changed since it was released. Use a fresh copy.")
    return files


def _inside(folder: Path, path: str) -> Path:
    if not (folder / path).parent.resolve().is_relative_to(folder.resolve()) or Path(path).name in ("", ".."):
        raise FairmarkError(f"{path} leads out of {folder}, so nothing was changed.")
    return folder / path


def _fingerprint_at(path: Path) -> str | None:
    if path.is_dir():
        return "a folder"
    return fingerprint(path.read_bytes()) if path.is_file() else None


def apply(files: Files, folder: Path) -> list[str]:
    """Returns a sentence for each change that the student would notice."""
    old, new = read_manifest(folder), parse_manifest(files[MANIFEST], folder)
    if old.name != new.name:
        raise FairmarkError(f"{folder} is the handout for {old.name}, and this release is for {new.name}.")
    targets = {path: _inside(folder, path) for path in sorted(old.files | new.files)}
    changes = []
    for path, target in targets.items():
        before, after = old.files.get(path), new.files.get(path)
        now = _fingerprint_at(target)
        is_kit = path.startswith(f"{KIT}/")
        if now == after or (before == after and not is_kit):
            continue
        # A skeleton that is gone has been renamed, and a new one would be graded in its place.
        is_theirs = now != before and not is_kit and (now is not None or path in new.spec.files)
        if is_theirs and after:
            spare = target.with_name(target.name + NEWER)
            if spare.is_file() and fingerprint(spare.read_bytes()) not in (before, after):
                spare = target.with_name(f"{target.name}.{after[:8]}{NEWER}")
            save(spare, files[path])
            changes.append(f"Kept your {path}. The corrected one is {spare.name}: compare the two.")
        elif not is_theirs:
            if after:
                save(target, files[path])
                done = "Updated" if now else "Added"
            else:
                target.unlink()
                done = "Removed"
            if not is_kit:
                changes.append(f"{done} {path}.")
    if old != new:
        save(folder / MANIFEST, files[MANIFEST])  # last, so that an interrupted update can be run again
    return [*changes, "The pre-check is up to date."]
