"""One submission's sandbox, from the trusted side."""

import marshal
import os
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from grader.files import Files
from grader.python.boot import guest_code
from grader.python.guest import relay, wire
from grader.python.launch import launch
from grader.python.runtime import Runtime
from grader.sandbox.channel import Channel
from grader.sandbox.errors import SandboxError

NO_HISTORY = marshal.dumps(({}, None), 4)
LIBRARIES_MB = 768  # room for the assignment's packages, which are not the student's doing


@dataclass
class Setup:
    """All that the guest is told."""

    files: Files  # the working folder
    folder: str  # which folder of the submission that is
    outer_files: Files  # what lies around it
    # The student's modules: the path, each cell's (label, code, is quiet), and whether it is a notebook.
    sources: dict[str, tuple[str, list[tuple[str, str, bool]], bool]]
    provided: dict[str, tuple[str, str]]  # course's module: path, text
    aliases: dict[str, str]  # another name, in lower case, for a module
    entries: list[str]  # the student's modules to load
    shortcuts: list[str]  # provided modules to make handles for in advance
    preload: list[str]
    stubs: list[str]
    installed: list[str] | None  # if not None, the only third-party modules that the student may import
    load_seconds: float
    memory_mb: int
    libraries: list[str] = field(default_factory=list)  # the tests may send their values, if they are there
    # By a cell's label: whether it is a test cell, and the checks that stand at it. See guest/rewinding.py.
    checks: dict[str, tuple[bool, tuple[str, ...]]] | None = None
    is_impatient: bool = False  # give up on the load if a demo is slow
    keeps_functions: bool = False
    skips_demos: bool = False
    history: bytes = NO_HISTORY  # what an earlier load had to stop; only the guest reads it


class Reply(NamedTuple):
    status: str  # "ok", "timeout", "memory" or "crashed"
    payload: bytes  # the student's process's message, or why it was stopped
    output: bytes = b""
    cpu_seconds: float = 0.0
    memory_mb: int = 0


class Lost(SandboxError):
    """The sandbox went away. `cause` is "memory", "itself" or "unknown"."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


@cache
def ipython_sources() -> dict[str, str]:
    """The files in which IPython turns its syntax into Python. They are read, and not imported."""
    if not (spec := find_spec("IPython")) or not spec.origin:
        return {}
    paths = (Path(spec.origin).parent / name for name in ("utils/tokenutil.py", "core/inputtransformer2.py"))
    return {path.stem: path.read_text("utf-8") for path in paths}


class Session:
    """Starts on first use, and again whenever a test has spoilt or lost the sandbox."""

    def __init__(self, runtime: Runtime, setup: Setup, user: int | None = None) -> None:
        self.runtime, self.setup, self.user = runtime, setup, user
        self.channel: Channel | None = None
        self.received = bytearray()  # from the channel, and not yet used
        self.loaded: Reply | None = None
        self.limit = setup.load_seconds
        self.step = relay.NEW_PROCESS

    def load(self) -> Reply:
        """The first load's result: it alone is sure to hold nothing of a hidden test's inputs."""
        self.loaded = self.loaded or self._start()
        return self.loaded

    def begin(self, cpu_seconds: float) -> None:
        """The next request goes to a fresh process with this limit."""
        self.limit, self.step = cpu_seconds, relay.NEW_PROCESS

    def allow(self, cpu_seconds: float) -> None:
        """The next request goes to the same process, with a new limit and new room for output."""
        self.limit = cpu_seconds
        if self.step == relay.CONTINUE:
            self.step = relay.NEW_LIMIT

    def request(self, payload: bytes, credit: float = 0.0) -> Reply:
        """`credit` is CPU time that the student is not charged for: the wire's own work."""
        step, self.step = self.step, relay.CONTINUE
        if step != relay.NEW_PROCESS and not self.channel:
            raise Lost("unknown", "The sandbox was lost.")
        for _ in range(2):
            if (loaded := self.load()).status != "ok":
                return loaded
            if not self.channel and (loaded := self._start()).status != "ok":
                return loaded
            reply = self._exchange(relay.REQUEST.pack(step, self.limit, credit, len(payload)) + payload)
            if reply.status != "spoilt":
                return reply
            self.close()
        return Reply("crashed", b"broke the process that starts each test")

    def close(self) -> None:
        if self.channel:
            self.channel.close()
            self.channel = None

    def _start(self) -> Reply:
        contained = self.runtime.kind == "docker"
        memory_mb = self.setup.memory_mb + (LIBRARIES_MB if self.runtime.packages else 0)
        outer_files = {f"../{path}": data for path, data in self.setup.outer_files.items()}
        self.channel = launch(self.runtime, memory_mb, self.setup.files | outer_files, self.user)
        self.received.clear()
        setup = vars(self.setup) | {
            "contained": contained,
            "fork": contained or (hasattr(os, "fork") and not os.environ.get("FAIRMARK_NO_FORK")),
            "scratch": self.channel.scratch,
            "site": self.runtime.site,
            "ipython": ipython_sources() if self.setup.sources else {},
        }
        reply = self._exchange(
            wire.frame(guest_code(self.runtime.python)) + wire.frame(marshal.dumps(setup, 4))
        )
        if reply.status != "ok":
            self.close()
            return reply
        self.setup.history, self.setup.is_impatient = reply.output, False
        return Reply("ok", reply.payload)

    def _read(self, size: int) -> bytes:
        assert self.channel
        # The guest enforces the limits. This is for a guest that has hung.
        patience = 600 + 100 * self.limit + 20 * self.setup.load_seconds
        received = self.received
        while len(received) < size:
            if not (chunk := self.channel.read(1 << 16, patience)):
                raise EOFError
            received += chunk
        data = bytes(received[:size])
        del received[:size]
        return data

    def _exchange(self, message: bytes) -> Reply:
        channel = self.channel
        assert channel
        try:
            channel.write(message)
            status, cpu_seconds, mb, printed, size = relay.REPLY.unpack(self._read(relay.REPLY.size))
            if status >= len(relay.STATUSES) or printed + size > 2 * wire.MAX_BYTES:
                raise ConnectionError("not a reply")
            output = self._read(printed) if printed else b""
            return Reply(relay.STATUSES[status], self._read(size), output, cpu_seconds, mb)
        except (OSError, EOFError) as error:
            cause, last_words = channel.post_mortem()
            self.close()
            raise Lost(
                cause, f"The sandbox was lost ({type(error).__name__}). {last_words}".strip()
            ) from None
