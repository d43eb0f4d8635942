"""Zips that are the same byte for byte whenever their contents are."""

from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.own_files import HANDOUT_TIME


def zipped(files: Mapping[str, bytes], folder: str = "") -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for path in sorted(files):
            entry = ZipInfo(folder + path, HANDOUT_TIME)
            entry.create_system = 3  # Unix, so that the mode counts
            entry.external_attr = (0o100755 if files[path].startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, files[path], ZIP_DEFLATED)
    return buffer.getvalue()
