"""Zips that are the same byte for byte whenever their contents are."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.own_files import HANDOUT_TIME, in_the_way, names_in_our_zip


def zipped(files: Mapping[str, bytes], folder: str = "") -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for path in sorted(files):
            entry = ZipInfo(folder + path, HANDOUT_TIME)
            entry.create_system = 3  # Unix, so that the mode counts
            entry.external_attr = (0o100755 if files[path].startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, files[path], ZIP_DEFLATED)
    return buffer.getvalue()


def check_replaceable(out: Path, kind: str, *signs: str) -> None:
    """Refuse any file but a zip from `zipped` that has these entries."""
    if not out.is_file() or not out.stat().st_size:
        return
    if not set(signs) <= set(names_in_our_zip(out) or ()):
        raise in_the_way(out, kind)
