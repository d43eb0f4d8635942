"""The guest as PID 1 of a locked-down container, spoken to over the attach socket."""

import struct
import threading
import time
from contextlib import suppress
from typing import Any

from docker.errors import NotFound
from docker.types import LogConfig

from grader.python.boot import ARGUMENTS
from grader.python.guest.supervisor import OWN_MEMORY_MB
from grader.python.runtime import ENVIRONMENT
from grader.sandbox import engine
from grader.sandbox.errors import SandboxError

SCRATCH_MB = 64
SHARED_MB = 16
MAX_PROCESSES = 64
NOBODY = "65534:65534"
_HEADER = struct.Struct(">BxxxI")  # stream, length

STARTING = threading.Lock()  # held while a container exists that would not yet end with its owner


def settings(memory_mb: int, files_mb: int = 0) -> dict[str, Any]:
    """Everything that confines a container, as arguments for `create_container`."""
    scratch_mb = SCRATCH_MB + files_mb
    memory = f"{memory_mb + OWN_MEMORY_MB + scratch_mb + SHARED_MB + 3 * files_mb}m"
    return {
        "user": NOBODY,
        "hostname": "sandbox",
        "working_dir": "/",
        "environment": ENVIRONMENT,
        "labels": {engine.LABEL: engine.owner()},
        "network_disabled": True,  # beside network_mode, this halves the time to start
        "use_config_proxy": False,
        "healthcheck": {"test": ["NONE"]},
        "stdin_open": True,  # without `detach`, the engine closes it when we go, and the guest then exits
        "host_config": engine.client().create_host_config(
            auto_remove=True,
            network_mode="none",
            read_only=True,
            tmpfs={"/tmp": f"size={scratch_mb}m,nr_inodes=20000,mode=1777"},
            shm_size=f"{SHARED_MB}m",
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=memory,
            memswap_limit=memory,
            pids_limit=MAX_PROCESSES,
            init=False,
            log_config=LogConfig(type="none"),
        ),
    }


class Container:
    def __init__(self, image: str, memory_mb: int, files_mb: int) -> None:
        self.scratch = ["/tmp", "/dev/shm", "/dev/mqueue"]
        self.id = ""
        self.attachment: Any = None
        self.raw, self.stdout, self.stderr = bytearray(), bytearray(), bytearray()
        self.since = int(time.time()) - 60
        try:
            with STARTING:
                api = engine.client()
                options = settings(memory_mb, files_mb)
                self.id = api.create_container(image, ARGUMENTS, entrypoint=["python3"], **options)["Id"]
                self.attachment = api.attach_socket(
                    self.id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
                )
                self.socket: Any = getattr(self.attachment, "_sock", self.attachment)
                api.start(self.id)
        except BaseException as error:
            self._hang_up()
            self._remove()
            if isinstance(error, engine.FAULTS):
                raise SandboxError(f"The container did not start: {error}") from None
            raise

    def write(self, data: bytes) -> None:
        self.socket.sendall(data)

    def read(self, size: int, seconds: float) -> bytes:
        while not self.stdout:
            self.socket.settimeout(seconds)
            if not (data := self.socket.recv(1 << 16)):
                return b""
            self.raw += data
            while len(self.raw) >= _HEADER.size:
                stream, length = _HEADER.unpack_from(self.raw)
                if len(self.raw) < (end := _HEADER.size + length):
                    break
                (self.stdout if stream == 1 else self.stderr).extend(self.raw[_HEADER.size : end])
                del self.raw[:end], self.stderr[:-4000]
        data = bytes(self.stdout[:size])
        del self.stdout[:size]
        return data

    def post_mortem(self) -> tuple[str, str]:
        """Why it went: "memory", "itself" or "unknown"; and the guest's last words."""
        seen: set[str] = set()
        with suppress(*engine.FAULTS):
            with suppress(NotFound):
                engine.client().wait(self.id, timeout=10, condition="removed")
            events = engine.client().events(
                self.since, int(time.time()) + 1, {"container": self.id}, decode=True
            )
            seen = {event["Action"] for event in events}
        cause = "unknown" if "kill" in seen or "die" not in seen else "memory" if "oom" in seen else "itself"
        return cause, self.stderr.decode(errors="replace")

    def _hang_up(self) -> None:
        if self.attachment:
            with suppress(OSError):
                self.attachment._response.close()
                self.socket.close()

    def _remove(self) -> None:
        if self.id:
            with suppress(*engine.FAULTS):
                engine.client().remove_container(self.id, v=True, force=True)

    def _see_off(self) -> None:
        try:
            engine.client().wait(self.id, timeout=10, condition="removed")
        except NotFound:
            pass
        except engine.FAULTS:
            self._remove()

    def close(self) -> None:
        self._hang_up()
        # The next submission need not wait for the engine to clear up, but the process's exit does.
        threading.Thread(target=self._see_off, daemon=False).start()
