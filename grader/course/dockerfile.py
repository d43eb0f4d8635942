"""An `image` setting that names a Dockerfile."""

from pathlib import Path, PurePosixPath

from grader.course.settings import FOLDERS
from grader.errors import FairmarkError
from grader.files import Files, read_folder


def read_dockerfile(root: Path, image: str | None) -> Files:
    """The Dockerfile, under that name, and what it may copy. Nothing, if `image` is an image's name.

    Students' code can read the whole image. So only a Dockerfile in a folder of its own gets the files
    beside it: anywhere else, `COPY . .` would put solutions in the sandbox.
    """
    if not image or not any(word in PurePosixPath(image).name for word in ("Dockerfile", "Containerfile")):
        return {}
    root, path = root.resolve(), (root / image).resolve()
    if not (path.is_file() and path.is_relative_to(root)):
        raise FairmarkError(f"image: there is no file {image} in {root}. Give its path from that folder.")
    folders = path.parent.relative_to(root).parts
    beside = read_folder(path.parent) if folders and folders[0] not in FOLDERS else {}
    return beside | {"Dockerfile": path.read_bytes()}
