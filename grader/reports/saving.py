"""Write a file so that it appears whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from grader.errors import FairmarkError


def save(path: str | Path, data: bytes) -> None:
    if os.path.isdir(path):
        raise FairmarkError(f"{path} is a folder. Give the name of a file to write.")
    folder = os.path.dirname(path) or "."
    partial = f"{folder}/.fairmark-{os.getpid()}.partial"
    try:
        if not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
        with open(partial, "wb") as file:
            file.write(data)
        os.replace(partial, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(partial)
        if isinstance(error, OSError):
            raise FairmarkError(f"Cannot write {path}: {error.strerror}.") from None
        raise
