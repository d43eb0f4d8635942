"""A command as PID 1 of a locked-down container, spoken to over the attach socket."""

import struct
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from docker.errors import NotFound

from grader.sandbox import direct, engine
from grader.sandbox.channel import STARTING, WRITE_SECONDS
from grader.sandbox.errors import SandboxError

SHARED_MB = 16  # for /dev/shm
MAX_PROCESSES = 64  # threads count too
NOBODY = "65534:65534"
_HEADER = struct.Struct(">BxxxI")  # before each piece of output: its stream, and its length
_STDOUT = 1


class Sizes(NamedTuple):
    memory_mb: int  # for all of its processes together
    scratch_mb: int  # for /tmp


def prepare() -> None:
    """Ask the engine what every container needs to know. A fault is left for the first one to report."""
    with suppress(*engine.FAULTS):
        engine.facts()


def settings(
    image: str, command: Sequence[str], environment: Mapping[str, str], sizes: Sizes
) -> dict[str, Any]:
    """Everything that confines a container, as the engine's API takes it."""
    facts = engine.facts()
    memory = (sizes.memory_mb + sizes.scratch_mb + SHARED_MB) << 20  # files in /tmp lie in memory
    tmpfs = {"/tmp": f"size={sizes.scratch_mb}m,mode=1777,exec"}  # compiled programs run from there
    if facts.is_podman:  # it would make these writable, and it refuses nr_inodes
        tmpfs |= {"/run": "ro", "/var/tmp": "ro"}
    else:
        tmpfs["/tmp"] += ",nr_inodes=20000"
    return {
        "Image": image,
        "Entrypoint": list(command[:1]),
        "Cmd": list(command[1:]),
        "Env": [f"{name}={value}" for name, value in environment.items()],
        "User": NOBODY,
        "Hostname": "sandbox",
        "WorkingDir": "/",
        "Labels": {engine.LABEL: engine.owner()},
        "NetworkDisabled": True,  # beside NetworkMode, this halves the time to start
        "Healthcheck": {"Test": ["NONE"]},
        "OpenStdin": True,
        "StdinOnce": True,  # the engine closes its input when we go, and the command then exits
        "HostConfig": {
            "AutoRemove": True,
            "NetworkMode": "none",
            "CgroupnsMode": "private" if facts.has_cgroup_v2 else "",
            "ReadonlyRootfs": True,
            "Tmpfs": tmpfs,
            "ShmSize": SHARED_MB << 20,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges"],
            "Memory": memory,
            "MemorySwap": memory,
            "PidsLimit": MAX_PROCESSES,
            "Init": False,
            "LogConfig": {"Type": "none"},
        },
    }


class Container:
    """A Channel. Raises SandboxError if it does not start."""

    def __init__(
        self, image: str, command: Sequence[str], environment: Mapping[str, str], sizes: Sizes
    ) -> None:
        self.scratch = ["/tmp", "/dev/shm", "/dev/mqueue"]
        self.id = ""
        self.attachment: Any = None
        self.received, self.position = b"", 0
        self.stream, self.left = _STDOUT, 0  # of the piece of output that is being read
        self.stderr = b""
        self.since = int(time.time()) - 60
        try:
            with STARTING:
                api = direct.client()
                self.id = api.create_container_from_config(settings(image, command, environment, sizes))["Id"]
                self.attachment = api.attach_socket(self.id, dict(direct.STREAMS))
                self.socket: Any = getattr(self.attachment, "_sock", self.attachment)
                api.start(self.id)
        except BaseException as error:
            self.close()
            self._remove()
            if isinstance(error, engine.FAULTS):
                raise SandboxError(f"The container did not start: {error}") from None
            raise

    def write(self, data: bytes) -> None:
        try:
            if self.socket.gettimeout() is None:  # after that, the last read's limit serves
                self.socket.settimeout(WRITE_SECONDS)
            self.socket.sendall(data)
        except Exception as error:
            raise _as_os_error(error) from None

    def read(self, size: int, seconds: float) -> bytes:
        while True:
            waiting = len(self.received) - self.position
            if self.left and waiting:
                data = self._take(min(size, self.left, waiting))
                self.left -= len(data)
                if self.stream == _STDOUT:
                    return data
                self.stderr = (self.stderr + data)[-4000:]
            elif not self.left and waiting >= _HEADER.size:
                self.stream, self.left = _HEADER.unpack(self._take(_HEADER.size))
            elif not self._receive(seconds):
                return b""

    def _take(self, size: int) -> bytes:
        self.position += size
        return self.received[self.position - size : self.position]

    def _receive(self, seconds: float) -> bool:
        try:
            if self.socket.gettimeout() != seconds:
                self.socket.settimeout(seconds)
            data = self.socket.recv(1 << 16)  # the engine sends no more than this at once
        except Exception as error:
            raise _as_os_error(error) from None
        self.received, self.position = self.received[self.position :] + data, 0
        return bool(data)

    def post_mortem(self) -> tuple[str, str]:
        actions: set[str] = set()
        with suppress(*engine.FAULTS):
            with suppress(NotFound):
                engine.client().wait(self.id, timeout=10, condition="removed")
            now = int(time.time())
            events = engine.client().events(self.since, now + 1, {"container": self.id}, decode=True)
            actions = {event["Action"] for event in events}
        if not actions & {"die", "died"}:
            self._remove()  # it may have hung
            cause = "unknown"
        elif "kill" in actions:
            cause = "unknown"
        elif "oom" in actions:
            cause = "memory"
        else:
            cause = "itself"  # Podman reports no "oom", so there a person decides
        return cause, self.stderr.decode(errors="replace")

    def close(self) -> None:
        """The engine removes the container once the command has exited. Nobody need wait for that."""
        if self.attachment:
            with suppress(Exception):  # each kind of connection has errors of its own
                self.attachment._response.close()
            with suppress(Exception):
                self.socket.close()

    def _remove(self) -> None:
        if self.id:
            with suppress(*engine.FAULTS):
                engine.client().remove_container(self.id, v=True, force=True)


def _as_os_error(error: Exception) -> OSError:
    """Windows' pipes and SSH raise errors of their own. A lost connection must never look like a test's."""
    return error if isinstance(error, OSError) else ConnectionError(str(error))
