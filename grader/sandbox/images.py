"""Making images, and keeping each under a tag that is the digest of what went into it."""

import re
import tarfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import IO, Any

from docker.errors import NotFound

from grader.files import Files, digest_files
from grader.sandbox import engine
from grader.sandbox.errors import SandboxError

REPOSITORY = "fairmark-sandbox"
BUILD_SECONDS = 1800


@contextmanager
def building() -> Iterator[None]:
    """Turns the engine's errors into a SandboxError."""
    try:
        yield
    except engine.FAULTS as error:
        raise SandboxError(f"The sandbox image could not be built: {error}") from None


def name_for(content_digest: str) -> str:
    return f"{REPOSITORY}:{content_digest[:16]}"


def inspect(name: str) -> dict[str, Any] | None:
    """The engine's description of an image, if it has that image."""
    try:
        return dict(engine.client().inspect_image(name))  # type: ignore[no-untyped-call]
    except NotFound:
        return None


def keep(image: str, name: str) -> None:
    """An image gets its name last of all, so that one that is half made is never used."""
    repository, tag = name.split(":")
    engine.client().tag(image, repository, tag)


def discard(image: str) -> None:
    with suppress(*engine.FAULTS):
        engine.client().remove_image(image)


def from_root(root: IO[bytes], changes: Sequence[str]) -> str:
    """The id of a new image that holds this tar. `changes` are a Dockerfile's ENV and LABEL lines."""
    root.seek(0)
    answer = engine.client().import_image_from_data(root, changes=list(changes))
    if '"error"' in answer or not (found := re.search(r"[0-9a-f]{64}", answer)):
        raise SandboxError(f"The engine did not take the sandbox image: {answer}")
    return found[0]


def laid_over(base: str, root: IO[bytes], changes: Sequence[str]) -> str:
    """The id of a new image: `base`, with this tar unpacked over it."""
    with workshop(base, ["none"]) as container:
        root.seek(0)
        engine.client().put_archive(container, "/", root)
        return commit(container, changes)


@contextmanager
def workshop(
    base: str, command: Sequence[str], environment: Mapping[str, str] | None = None, network: bool = False
) -> Iterator[str]:
    """A container to make an image from. It is not confined, so no student's code may enter it."""
    container = engine.client().create_container(
        base,
        list(command[1:]),
        entrypoint=list(command[:1]),
        environment=dict(environment or {}),
        user="0",
        network_disabled=not network,
        labels={engine.LABEL: engine.owner()},
    )["Id"]
    try:
        yield container
    finally:
        engine.client().remove_container(container, force=True)


def commit(container: str, changes: Sequence[str]) -> str:
    return str(engine.client().commit(container, changes=list(changes))["Id"])


def from_dockerfile(files: Files) -> str:
    """The name of the image that `Dockerfile` makes. The other files are its context."""
    name = name_for(digest_files(files))
    if inspect(name):
        return name
    with tarfile.open(fileobj=(context := BytesIO()), mode="w") as tar:
        for path, data in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(data), 0o755
            tar.addfile(entry, BytesIO(data))
    context.seek(0)
    steps = engine.client().build(
        fileobj=context, custom_context=True, tag=name, forcerm=True, decode=True, timeout=BUILD_SECONDS
    )
    log = "".join(step.get("stream") or step.get("error") or "" for step in steps)
    if not inspect(name):
        raise SandboxError("\n".join(["The Dockerfile could not be built:", *log.splitlines()[-15:]]))
    return name
