"""Zips that are the same byte for byte whenever their contents are."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from grader.errors import FairmarkError

_TIME = (2020, 1, 1, 0, 0, 0)


def zipped(files: Mapping[str, bytes], folder: str = "") -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for path in sorted(files):
            entry = ZipInfo(folder + path, _TIME)
            entry.create_system = 3  # Unix, so that the mode counts
            entry.external_attr = (0o100755 if files[path].startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, files[path], ZIP_DEFLATED)
    return buffer.getvalue()


def check_replaceable(out: Path, kind: str, *signs: str) -> None:
    """Refuse any file but a zip from `zipped` that has these entries."""
    if not out.is_file() or not out.stat().st_size:
        return
    try:
        with ZipFile(out) as archive:
            times = {entry.filename: entry.date_time for entry in archive.infolist()}
    except BadZipFile:
        times = {}
    if set(times.values()) != {_TIME} or not times.keys() >= set(signs):
        raise FairmarkError(f"{out} exists, and is not an earlier {kind}. Move it, or choose another --out.")
