"""Files as values: relative POSIX paths mapped to their bytes."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

Files = dict[str, bytes]


def read_folder(folder: Path) -> Files:
    """Every file below a trusted folder, less hidden files and bytecode. A missing folder is empty."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    }


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def digest(*parts: object) -> str:
    """SHA-256 of values whose repr is stable."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def digest_files(files: Mapping[str, bytes]) -> str:
    return digest(*((name, hashlib.sha256(files[name]).hexdigest()) for name in sorted(files)))
