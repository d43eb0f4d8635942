"""Running a whole program from a test's process, where the supervisor's clock and sweep cover it.

A request is TAG and then a marshalled (operation, arguments). A reply is the fields of `Answer` in
judge/programs.py, which is the other side.
"""

from __future__ import annotations

import marshal
import os
import sys

from . import wire
from .clock import OWN_MEMORY_MB

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TAG = b"program:"
MAX_PRINTED = 4 << 20  # on each of the two streams
MAX_FILES = 16 << 20  # all that a build makes, or one file that a test reads
OK, NOT_STARTED, TOO_MUCH = "ok", "not started", "too much"
KILLED = -9
# One collector thread and one compiler thread, whatever the machine. The same text and numbers everywhere.
_JAVA_OPTIONS = (
    "-XX:+UseSerialGC -XX:ActiveProcessorCount=1 -XX:-UsePerfData -Duser.language=en -Duser.country=US"
    " -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8"
)


def answer(request: bytes, setup: dict[str, Any]) -> bytes:
    operation, arguments = marshal.loads(request[len(TAG) :])
    if operation == "run":
        reply = _run(setup, *arguments)
    elif operation == "build":
        reply = _build(setup, *arguments)
    else:
        reply = _read(*arguments)
    return wire.encode(reply)


def _read(path: str) -> list[Any]:
    if not os.path.isfile(path):
        return [NOT_STARTED]
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILES + 1)
    except OSError:
        return [NOT_STARTED]
    return [OK, data] if len(data) <= MAX_FILES else [TOO_MUCH]


def _survey() -> dict[str, tuple[int, int]]:
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(".") for name in names)
    return {
        path: (os.stat(path).st_mtime_ns, os.path.getsize(path)) for path in paths if os.path.isfile(path)
    }


def _build(setup: dict[str, Any], command: list[str]) -> list[Any]:
    """As `_run`, followed by the files that the command made or changed."""
    before = _survey()
    reply = _run(setup, command, b"", {}, is_build=True)
    made = {path: state for path, state in _survey().items() if before.get(path) != state}
    if sum(size for _, size in made.values()) > MAX_FILES:
        return [TOO_MUCH]
    if reply[0] != OK:
        return reply
    files = {}
    for path in made:
        with open(path, "rb") as file:
            files[path[2:].replace(os.sep, "/")] = file.read()
    return [*reply, files]


def _run(
    setup: dict[str, Any], command: list[str], typed: bytes, files: dict[str, bytes], is_build: bool = False
) -> list[Any]:
    """The status, and then the two streams and the exit code, or why it did not start."""
    java_options = f"{_JAVA_OPTIONS} -Xmx{setup['memory_mb']}m"
    if is_build:
        java_options += " -XX:TieredStopAtLevel=1"  # javac ends before it gains from being optimised
    if command[0] == "python":
        command = [*_python(setup), *command[1:]]
    _lift_memory_limit()
    try:
        _write(files)
        code, printed = _communicate(
            command, _environment(setup) | {"JAVA_TOOL_OPTIONS": java_options}, typed
        )
    except OSError as error:
        return [NOT_STARTED, (error.strerror or "").encode()]
    if _peak_mb() > setup["memory_mb"] + OWN_MEMORY_MB:
        code = KILLED  # as it would have been, had the meter looked at that moment
    notice = f"Picked up JAVA_TOOL_OPTIONS: {java_options}".encode()
    status = TOO_MUCH if max(map(len, printed)) > MAX_PRINTED else OK
    streams = [data.replace(notice + b"\r\n", b"").replace(notice + b"\n", b"") for data in printed]
    return [status, *streams, code]


def _communicate(command: list[str], environment: dict[str, str], typed: bytes) -> tuple[int, list[bytes]]:
    """As `subprocess.run`, but a program that floods its output is ended."""
    import subprocess
    import threading

    printed, has_started = [b"", b""], threading.Event()

    def give_input() -> None:
        has_started.wait()
        assert process.stdin
        try:
            with process.stdin:
                process.stdin.write(typed)
        except OSError:
            pass  # a program need not read all of its input

    def collect(place: int) -> None:
        has_started.wait()
        stream = (process.stdout, process.stderr)[place]
        assert stream
        with stream:
            printed[place] = stream.read(MAX_PRINTED + 1)
            if len(printed[place]) > MAX_PRINTED:
                process.kill()

    # The threads come first, as the program may use up all that the sandbox allows.
    helpers = [threading.Thread(target=collect, args=(place,), daemon=True) for place in (0, 1)]
    helpers.append(threading.Thread(target=give_input, daemon=True))
    for helper in helpers:
        helper.start()
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    has_started.set()
    for helper in helpers:
        helper.join()
    return process.wait(), printed


def _write(files: dict[str, bytes]) -> None:
    for name, data in files.items():
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        with open(name, "wb") as file:
            file.write(data)
        os.chmod(name, 0o755)


def _python(setup: dict[str, Any]) -> list[str]:
    """The command that started this interpreter."""
    if not setup["contained"]:
        return [sys.executable]
    with open("/proc/self/cmdline") as file:
        words = file.read().split("\0")
    return words[: words.index("-S")]


def _environment(setup: dict[str, Any]) -> dict[str, str]:
    """On a student's own machine too, `python` is this one, with the assignment's packages."""
    if setup["contained"]:
        return dict(os.environ)
    folder = os.path.join(setup["scratch"][0], "bin")
    if os.name == "posix" and not os.path.exists(folder):
        os.mkdir(folder)
        for name in ("python", "python3"):
            os.symlink(sys.executable, os.path.join(folder, name))
    path = os.pathsep.join([folder, os.environ.get("PATH", os.defpath)])
    return os.environ | {"PATH": path, "PYTHONPATH": os.pathsep.join(setup["site"])}


def _lift_memory_limit() -> None:
    """The JVM and C's sanitizers reserve far more than they use. The supervisor meters what they do use."""
    if sys.platform == "linux":
        import resource

        most = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _peak_mb() -> int:
    """The most memory that a finished program has held. Elsewhere than Linux, the meter alone tells."""
    if sys.platform != "linux":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
