"""The trusted process in the sandbox: it keeps the clock and cleans up, and runs no student code.

It reads the set-up and answers with the load's result. After that it relays requests to the student's
process, and replies back, under the headers in relay.py.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import marshal
import os
import sys

from . import attempts, relay
from .child import Child, Stopped
from .clock import Clock
from .loader import Loader
from .meter import ContainerMeter, Meter
from .scratch import Scratch
from .server import Server
from .streams import MAX_OUTPUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _patience(cpu_seconds: float) -> float:
    return max(2 * cpu_seconds, 2.0)


class Supervisor:
    def __init__(self, code: bytes, setup: dict[str, Any]) -> None:
        self.code, self.setup = code, setup
        self.meter = ContainerMeter() if setup["contained"] else Meter()
        self.scratch = Scratch(setup["scratch"], setup["files"], setup["folder"], setup["outer_files"])
        self.template: Any = None
        self.child: Child | None = None

    def start(self) -> None:
        try:
            result = self._load()
        except Stopped as stop:
            _reply(stop.outcome, stop.why.encode())
            return
        self.meter.sweep(self.template.pid)
        self.scratch.remember()
        if self.setup["contained"]:
            self.template.has_threads = len(os.listdir(f"/proc/{self.template.pid}/task")) > 1
        _reply("ok", result, self.setup["history"])

    def _load(self) -> bytes:
        result, libraries_mb = attempts.load(self.meter, self.setup, self._launch)
        self.memory_mb = self.setup["memory_mb"] + libraries_mb
        return result

    def _launch(self) -> Child:
        if self.template:
            self.meter.sweep(None)
        self.scratch.fill()
        if self.setup["fork"]:
            from .forked import Template

            self.template = Template(Server(Loader(self.setup)), self.setup["memory_mb"])
        else:
            from .spawned import Spawn

            self.template = Spawn(self.code, self.setup)
        child: Child = self.template
        return child

    def begin(self) -> None:
        """Clear up after the last test, and start the next. Raises OSError if only a new sandbox will do."""
        if self.child:
            self.child.kill()
            self.meter.sweep(self.template.pid if self.setup["fork"] and self.template.code is None else None)
            self.scratch.restore()
        if self.setup["fork"]:
            from .forked import Fork

            if self.template.code is not None:
                raise ChildProcessError
            self.child = Fork(self.template)
        else:
            if self.child:
                self._load()
            self.child = self.template
            self.template.take_output()
            self.template.output_room = MAX_OUTPUT + 1
        assert self.child
        self.clock = Clock(self.meter, self.child, self.memory_mb)
        self.ending: Stopped | None = None
        if not self.setup["fork"]:
            self.clock.cpu = self.meter.cpu()  # what the load cost

    def pass_on(self, step: int, cpu_seconds: float, credit: float, request: bytes) -> None:
        """Give one request to the student's process, and its reply to the worker."""
        if step == relay.NEW_PROCESS:
            try:
                self.begin()
            except (OSError, Stopped):
                _reply("spoilt", b"")
                return
        child, clock = self.child, self.clock
        assert child
        if step == relay.NEW_LIMIT:
            clock.cpu, clock.peak_mb = self.meter.cpu(), 0
            child.output_room = MAX_OUTPUT + 1
        if step != relay.CONTINUE:
            clock.allow(cpu_seconds, _patience(cpu_seconds))
        clock.credit(credit)
        try:
            if self.ending:
                raise self.ending
            child.send(request)
            status, payload = "ok", clock.wait()
        except Stopped as stop:
            if stop.outcome == "timeout" and not self.ending:
                stop.why += self._running_line(child.last_frames())
            child.kill()
            self.ending = stop
            status, payload = stop.outcome, stop.why.encode(errors="replace")
        _reply(status, payload, child.take_output(), clock.charged(), clock.peak_mb)

    def _running_line(self, stack: bytes) -> str:
        """The innermost line of the student's own. The stack is not trusted, so it only picks the line."""
        cells = {
            label.encode("ascii", "backslashreplace"): (label, text)
            for _, module_cells, _ in self.setup["sources"].values()
            for label, text, _ in module_cells
        }
        for frame in stack.split(b"\n")[:200]:
            file, _, rest = frame.removeprefix(b'  File "').rpartition(b'", line ')
            if file in cells and (digits := rest.partition(b" ")[0][:9]).isdigit():
                label, text = cells[file]
                if line := "".join(text.split("\n")[int(digits) - 1 : int(digits)]).strip():
                    return f", and was stopped in {label}, line {int(digits)}: `{line[:120]}`"
        return ""

    def stop(self) -> None:
        """The local runner has no container to take its processes and files away with it."""
        for child in (self.child, self.template):
            if child:
                child.kill()
        self.scratch.remove()


def _reply(status: str, payload: bytes, output: bytes = b"", cpu_seconds: float = 0.0, mb: int = 0) -> None:
    header = relay.REPLY.pack(relay.STATUSES.index(status), cpu_seconds, mb, len(output), len(payload))
    sys.stdout.buffer.writelines((header, output, payload))
    sys.stdout.buffer.flush()


def _read(size: int) -> bytes:
    """Through a buffer, so that a request's header and payload cost one system call."""
    if len(data := sys.stdin.buffer.read(size)) < size:
        raise EOFError
    return data


def _harden() -> None:
    """Keep processes of the same user out of our memory and descriptors."""
    import _ctypes

    class Function(_ctypes.CFuncPtr):  # importing ctypes itself would take ten times as long
        _flags_ = _ctypes.FUNCFLAG_CDECL

    set_dumpable = 4
    if Function(_ctypes.dlsym(_ctypes.dlopen(None), "prctl"))(set_dumpable, 0, 0, 0, 0):  # type: ignore[arg-type]
        raise OSError("prctl failed")


def main(code: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # PID 1 gets only the signals that it has a handler for
    setup = marshal.loads(_read(int.from_bytes(_read(4), "little")))
    sys.path += setup["site"]
    if setup["contained"]:
        _harden()
    else:
        os.mkdir(setup["scratch"][0], 0o700)
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), setup["scratch"][0]))
    supervisor = Supervisor(code, setup)
    try:
        supervisor.start()
        while True:
            step, cpu_seconds, credit, size = relay.REQUEST.unpack(_read(relay.REQUEST.size))
            supervisor.pass_on(step, cpu_seconds, credit, _read(size))
    except (EOFError, BrokenPipeError):
        pass
    finally:
        if not setup["contained"]:
            supervisor.stop()
    os._exit(0)
