"""Write a file so that it appears whole or not at all."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from grader.errors import FairmarkError


def save(path: str | Path, data: bytes, *, private: bool = False) -> None:
    """A private file can be read by its owner alone, from the moment that it exists."""
    if os.path.isdir(path):
        raise FairmarkError(f"{path} is a folder. Give the name of a file to write.")
    folder = os.path.dirname(path) or "."
    unfinished = f"{folder}/.fairmark-{os.urandom(6).hex()}.partial"
    opener = partial(os.open, mode=0o600 if private else 0o666)
    try:
        if not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
        with open(unfinished, "xb", opener=opener) as file:
            file.write(data)
        os.replace(unfinished, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(unfinished)
        if isinstance(error, OSError):
            raise FairmarkError(f"Cannot write {path}: {error.strerror}.") from None
        raise
