"""The sandbox's image, built on first use and named by its content."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Sequence
from importlib.metadata import Distribution
from pathlib import Path
from typing import IO

import msgspec
from docker.errors import NotFound

from grader.files import digest
from grader.python.runtime import Runtime, distributions
from grader.sandbox import engine
from grader.sandbox.errors import SandboxError

REPOSITORY = "fairmark-sandbox"
_LABEL = "fairmark.runtime"
_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
_STDLIB = f"python/{sys.platlibdir}/python{_VERSION}"
_SITE = f"python/lib/python{_VERSION}/site-packages"
_UNWANTED = ("site-packages", "dist-packages", "test", "idlelib", "ensurepip", "config-*", "*.opt-?.pyc")
IMAGE_ENVIRONMENT = (
    "PATH=/python/bin:/usr/bin:/bin",
    "PYTHONHOME=/python",
    "PYTHONPATH=/python/boot",
    "LD_LIBRARY_PATH=/python/shared",
)
# What the guest imports as it starts. With copies in a small folder, it lists none of the large ones.
_BOOT = (
    *("__future__.py", "encodings/__init__.py", "encodings/aliases.py", "encodings/utf_8.py"),
    *(f"lib-dynload/{name}.*" for name in ("_ctypes", "_socket", "_struct", "resource", "select")),
)

_COMPLETE_BASE = """
import json, platform, subprocess, sys
from importlib import invalidate_caches, metadata
assert sys.version_info >= (3, 11), "the image needs Python 3.11 or later"
wanted = dict(pin.split("==") for pin in sys.argv[1:])
absent = [f"{name}=={wanted[name]}" for name in wanted if not any(metadata.distributions(name=name))]
if absent:
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-cache-dir", *absent], check=True)
    invalidate_caches()
versions = {name: metadata.version(name) for name in wanted}
print(json.dumps([platform.python_version(), versions, sys.path[1:]]))
"""


def docker_runtime(packages: Sequence[str], base: str | None) -> Runtime:
    engine.check()
    engine.sweep()
    found = distributions(packages)
    try:
        if base or sys.platform != "linux":
            return _from_base(base, found)
        return _from_this_interpreter(found)
    except (*engine.FAULTS, subprocess.CalledProcessError) as error:
        raise SandboxError(f"The sandbox image could not be built: {error}") from None


def _cached(tag: str) -> Runtime | None:
    try:
        labels = engine.client().inspect_image(f"{REPOSITORY}:{tag}")["Config"]["Labels"]  # type: ignore[no-untyped-call]
    except NotFound:
        return None
    return msgspec.json.decode(bytes.fromhex(labels[_LABEL]), type=Runtime)


def _label(runtime: Runtime) -> str:
    return f"LABEL {_LABEL}={msgspec.json.encode(runtime).hex()}"


def _from_this_interpreter(found: dict[str, Distribution]) -> Runtime:
    # A virtual environment's path shows in the hashes of its scripts, whose lines start with "..".
    contents = [re.findall(r"(?m)^\w.*sha256.*", d.read_text("RECORD") or "") for d in found.values()]
    versions = {name: distribution.version for name, distribution in found.items()}
    tag = digest(sys.version, platform.libc_ver(), versions, contents, Path(__file__).read_bytes())[:16]
    if runtime := _cached(tag):
        return runtime
    runtime = Runtime("docker", f"{REPOSITORY}:{tag}", platform.python_version(), versions, (f"/{_SITE}",))
    print("Building the sandbox image. This happens once.", file=sys.stderr)
    with tempfile.TemporaryFile() as archive:
        write_root(archive, found)
        archive.seek(0)
        changes = [*(f"ENV {setting}" for setting in IMAGE_ENVIRONMENT), _label(runtime)]
        answer = engine.client().import_image_from_data(archive, REPOSITORY, tag, changes)
    if not _cached(tag):
        raise SandboxError(f"The engine did not take the sandbox image: {answer}")
    return runtime


def write_root(archive: IO[bytes], found: dict[str, Distribution]) -> None:
    """A tar of this interpreter, its standard library, these packages and the libraries that they link to."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)

        def copy(source: Path, target: str) -> Path:
            (root / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, root / target)
            return source

        stdlib = Path(sysconfig.get_path("stdlib"))
        ignore = shutil.ignore_patterns(*_UNWANTED)
        shutil.copytree(stdlib, root / _STDLIB, ignore=ignore, ignore_dangling_symlinks=True)
        binaries = [
            copy(Path(sys.executable).resolve(), "python/bin/python3"),
            *stdlib.glob("lib-dynload/*.so"),
        ]
        for source in (path for pattern in _BOOT for path in stdlib.glob(pattern)):
            copy(source, "python/boot/" + str(source.relative_to(stdlib)).removeprefix("lib-dynload/"))
        with (root / "python/boot/encodings/__init__.py").open("a") as package:
            package.write(f"__path__.append('/{_STDLIB}/encodings')\n")
        packaged = set()
        for distribution in found.values():
            for path in distribution.files or ():
                source = Path(str(distribution.locate_file(path)))
                if not {"..", "tests"} & set(path.parts) and source.is_file():
                    packaged.add(copy(source, f"{_SITE}/{path}").resolve())
        binaries += [path for path in packaged if ".so" in path.suffixes]
        linked = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
        for name, library in set(re.findall(r"(?m)^\t(?:(\S+) => )?(/.+) \(0x", linked)):
            if Path(library).resolve() not in packaged:
                place = name or library  # the dynamic linker must be at its own path
                copy(Path(library), place[1:] if place.startswith("/") else f"python/shared/{name}")
        (root / "tmp").mkdir(exist_ok=True)
        # The root is read-only, so whatever is not compiled now is compiled for every submission.
        command = [sys.executable, "-m", "compileall", "-qq", "-j0", "-s", folder, "-p", "/", folder]
        subprocess.run(command, capture_output=True, check=False)
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for entry in root.iterdir():
                tar.add(entry, entry.name, filter=_readable)


def _readable(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.mode = 0o1777 if entry.name == "tmp" else 0o755  # a tmpfs takes its mount point's mode
    entry.mtime = int(entry.mtime)
    return entry


def _from_base(base: str | None, found: dict[str, Distribution]) -> Runtime:
    api = engine.client()
    name = base or f"python:{_VERSION}-slim"
    if not base and not api.images(name):
        api.pull(name)
    try:
        details = api.inspect_image(name)  # type: ignore[no-untyped-call]
    except NotFound:
        raise SandboxError(f"The image {name} is not on this engine. Run: docker pull {name}") from None
    if details["Config"].get("Volumes"):
        raise SandboxError(f"The image {name} declares volumes, which would give code a disk with no limit.")
    pins = [f"{package}=={distribution.version}" for package, distribution in found.items()]
    tag = digest(details["Id"], pins, _COMPLETE_BASE)[:16]
    if runtime := _cached(tag):
        return runtime
    container = api.create_container(
        details["Id"],
        ["-c", _COMPLETE_BASE, *pins],
        entrypoint=["python3"],
        user="0",
        network_disabled=not pins,
        labels={engine.LABEL: engine.owner()},
    )["Id"]
    try:
        api.start(container)
        if api.wait(container, timeout=1800)["StatusCode"]:
            log = api.logs(container, tail=10).decode(errors="replace")
            raise SandboxError(f"The image {name} could not be prepared:\n{log}")
        python, versions, site = json.loads(api.logs(container, stderr=False).splitlines()[-1])
        runtime = Runtime("docker", f"{REPOSITORY}:{tag}", python, versions, tuple(site))
        api.commit(container, REPOSITORY, tag, changes=[_label(runtime)])
    finally:
        api.remove_container(container, force=True)
    return runtime
