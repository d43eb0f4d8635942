"""Apply a corrected release to a student's folder. A file that they have changed is never touched."""

import zlib
from collections.abc import Iterator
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


def apply(files: Files, folder: Path) -> list[str]:
    """Returns a sentence for each change that the student would notice."""
    return list(_apply(files, folder))


def _apply(files: Files, folder: Path) -> Iterator[str]:
    old, new = read_manifest(folder), parse_manifest(files[MANIFEST], folder)
    if old.name != new.name:
        raise FairmarkError(f"{folder} is the handout for {old.name}, and this release is for {new.name}.")
    targets = {path: _inside(folder, path) for path in sorted(old.files | new.files)}
    for path, target in targets.items():
        before, after = old.files.get(path), new.files.get(path)
        now = fingerprint(target.read_bytes()) if target.is_file() else "folder" if target.is_dir() else None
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
            yield f"Kept your {path}. The corrected one is {spare.name}: compare the two."
        elif not is_theirs:
            if after:
                save(target, files[path])
            else:
                target.unlink()
            if not is_kit:
                yield f"{'Removed' if not after else 'Updated' if now else 'Added'} {path}."
    if old != new:
        save(folder / MANIFEST, files[MANIFEST])  # last, so that an interrupted update can be run again
    yield "The pre-check is up to date."
