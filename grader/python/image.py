"""The image that students' code runs in. It is built on first use, tried, and named by its content.

With no base image, it holds only this machine's Python. A base image that has Python 3.11 or later gets
the missing packages from pip. Over any other base, this machine's Python is laid.
"""

import json
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import Distribution
from typing import Any

import msgspec
from docker.errors import APIError

from grader.files import digest
from grader.python import image_root
from grader.python.boot import ENVIRONMENT
from grader.sandbox import engine, images
from grader.sandbox.container import Container, Sizes
from grader.sandbox.errors import SandboxError

_LABEL = "fairmark.python"
_UNFIT = 3  # the exit status of _COMPLETE_BASE where the base's own Python will not do
_COMPLETE_BASE = f"""
import sys
if sys.version_info < (3, 11): sys.exit({_UNFIT})
try:
    import compileall, ctypes, json, platform, re, subprocess, sysconfig
    from importlib import invalidate_caches, metadata, util
except ImportError:  # Debian's python3-minimal
    sys.exit({_UNFIT})
wanted = dict(pin.split("==") for pin in sys.argv[1:])
absent = [name + "==" + wanted[name] for name in wanted if not any(metadata.distributions(name=name))]
if absent:
    if not util.find_spec("pip"): sys.exit({_UNFIT})
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-cache-dir", *absent], check=True)
    invalidate_caches()
# The official slim images come with no bytecode, and a sandbox cannot save any.
for folder in set(map(sysconfig.get_path, ["stdlib", "purelib"])):
    compileall.compile_dir(folder, quiet=2, rx=re.compile("/(tests?|idlelib)/"))
versions = dict((name, metadata.version(name)) for name in wanted)
print(json.dumps([platform.python_version(), versions, sys.path[1:]]))
"""
# Prints why each module cannot be imported. numpy loads the rest of its BLAS only on first use.
_TRIAL = """
import json, sys
faults = {}
for name in sys.argv[1:]:
    try:
        module = __import__(name)
        if name == "numpy": module.linalg.inv(module.eye(40) @ module.eye(40))
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name != name: continue  # an optional package
        faults[name] = f"{type(error).__name__}: {error}"
print("\\nFAULTS", json.dumps(faults))
"""
_STANDARD_MODULES = ("bz2", "ctypes", "decimal", "hashlib", "lzma", "pyexpat", "sqlite3", "ssl", "zlib")


class PythonInImage(msgspec.Struct, frozen=True):
    version: str
    packages: dict[str, str]
    site: tuple[str, ...]
    command: tuple[str, ...] = ("python3",)


def python_image(
    packages: dict[str, Distribution], base: str | None, modules: Callable[[], list[str]]
) -> tuple[str, PythonInImage]:
    """The image's name, and what it holds. A new one must import `modules()` as well as this machine does."""
    with images.building():
        if not base and sys.platform != "linux":
            base = f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
            if not images.inspect(base):
                engine.client().pull(base)
        details = _inspect_base(base) if base else {}
        # Our own images are named by content, so their names are the same on every machine.
        base_id = base if base and base.startswith(f"{images.REPOSITORY}:") else details.get("Id")
        content = image_root.content_digest(packages)
        name = images.name_for(digest(base_id, content, _COMPLETE_BASE))
        if existing := images.inspect(name):
            label = bytes.fromhex(existing["Config"]["Labels"][_LABEL])
            return name, msgspec.json.decode(label, type=PythonInImage)
        print("Building the sandbox image. This happens once.", file=sys.stderr)
        made = _complete_base(base, packages) if base else None
        image, inside = made or _add_our_python(details, packages)
        try:
            _try_out(image, inside, modules() if made else [*_STANDARD_MODULES, *modules()])
        except BaseException:
            images.discard(image)
            raise
        images.keep(image, name)
        return name, inside


def _inspect_base(base: str) -> dict[str, Any]:
    if not (details := images.inspect(base)):
        raise SandboxError(f"The image {base} is not on this engine. Run: docker pull {base}")
    details["Config"] = details.get("Config") or {}
    if details["Config"].get("Volumes"):
        raise SandboxError(f"The image {base} declares volumes, which would give code a disk with no limit.")
    return details


def _label(inside: PythonInImage) -> str:
    return f"LABEL {_LABEL}={msgspec.json.encode(inside).hex()}"


def _add_our_python(base: dict[str, Any], packages: dict[str, Distribution]) -> tuple[str, PythonInImage]:
    if sys.platform != "linux":
        raise SandboxError("The course's image needs Python 3.11 or later, with pip. Add it in a Dockerfile.")
    versions = {name: distribution.version for name, distribution in packages.items()}
    command = image_root.LAID_OVER_COMMAND if base else ("python3",)
    inside = PythonInImage(platform.python_version(), versions, (image_root.SITE,), command)
    theirs = dict(setting.split("=", 1) for setting in base.get("Config", {}).get("Env") or ())
    path = theirs.get("PATH", "/usr/local/bin:/usr/bin:/bin")
    environment = image_root.environment(bool(base)) | {"PATH": f"/python/bin:{path}"}
    changes = [*(f'ENV {name}="{value}"' for name, value in environment.items()), _label(inside)]
    with tempfile.TemporaryFile() as root:
        image_root.write_root(root, packages, bool(base))
        image = images.laid_over(base["Id"], root, changes) if base else images.from_root(root, changes)
    return image, inside


def _complete_base(base: str, packages: dict[str, Distribution]) -> tuple[str, PythonInImage] | None:
    """None if the base has no Python that will do."""
    api = engine.client()
    pins = [f"{name}=={distribution.version}" for name, distribution in packages.items()]
    command, environment = ["python3", "-c", _COMPLETE_BASE, *pins], {"PIP_BREAK_SYSTEM_PACKAGES": "1"}
    with images.workshop(base, command, environment, network=bool(pins)) as container:
        try:
            api.start(container)
        except APIError as error:
            if "python3" in str(error):
                return None
            raise
        status = api.wait(container, timeout=images.BUILD_SECONDS)["StatusCode"]
        if status == _UNFIT:
            return None
        if status:
            log = api.logs(container, tail=10).decode(errors="replace")
            raise SandboxError(f"The image {base} could not be prepared:\n{log}")
        version, versions, site = json.loads(api.logs(container, stderr=False).splitlines()[-1])
        inside = PythonInImage(version, versions, tuple(site))
        return images.commit(container, [_label(inside)]), inside


def _try_out(image: str, inside: PythonInImage, modules: list[str]) -> None:
    """A broken image would look like a class of broken submissions."""
    advice = "Name an image that works with `image:` in course.yaml, or run Fairmark with another Python."
    environment = ENVIRONMENT | {"HOME": "/tmp"}
    container = Container(image, [*inside.command, "-c", _TRIAL, *modules], environment, Sizes(4096, 64))
    try:
        output = b"".join(iter(lambda: container.read(1 << 16, 600), b""))
    finally:
        container.close()
    if (faults := _faults(output)) is None:
        said = (output + container.stderr).decode(errors="replace").strip()[-1000:]
        raise SandboxError(f"Python does not work in the sandbox image: {said}\n{advice}")
    if faults:  # a module that cannot be imported here either is not the image's fault
        here = subprocess.run([sys.executable, "-P", "-c", _TRIAL, *faults], capture_output=True).stdout
        if broken := faults.keys() - (_faults(here) or {}).keys():
            name = min(broken)
            raise SandboxError(f"The sandbox image cannot import {name}: {faults[name][-1000:]}\n{advice}")


def _faults(output: bytes) -> dict[str, str] | None:
    _, found, text = output.rpartition(b"\nFAULTS")
    return json.loads(text.splitlines()[0]) if found else None
