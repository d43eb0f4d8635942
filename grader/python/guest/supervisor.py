"""The trusted process in the sandbox: it keeps the clock and cleans up, and runs no student code.

It reads the set-up and answers with the load's result. After that it relays requests to the student's
process, and replies back, under the headers in relay.py.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import marshal
import os
import sys

from . import relay, wire
from .child import Child, Stopped
from .clock import OWN_MEMORY_MB as OWN_MEMORY_MB
from .clock import Clock
from .loader import Loader
from .meter import ContainerMeter, Meter
from .scratch import Scratch
from .server import MAX_OUTPUT, Server

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEMO_SECONDS = 0.25  # for a top-level statement that no definition needs
LATER_DEMO_SECONDS = 0.05  # once demos have had DEMO_TOTAL in all
DEMO_TOTAL = 0.6
MAX_RELOADS = 30


def _patience(cpu_seconds: float) -> float:
    return max(2 * cpu_seconds, 2.0)


class Supervisor:
    def __init__(self, code: bytes, setup: dict[str, Any]) -> None:
        self.code, self.setup = code, setup
        self.meter = ContainerMeter() if setup["contained"] else Meter()
        self.scratch = Scratch(setup["scratch"], setup["files"])
        self.server = Server(Loader(setup))
        self.template: Any = None
        self.child: Child | None = None
        self.finished: set[tuple[str, int] | None] = set()  # statements that an earlier load got past

    def start(self) -> tuple[str, bytes]:
        self.scratch.fill()
        if self.setup["fork"]:
            self.server.loader.install()
        try:
            loaded = self._load()
        except Stopped as stop:
            return stop.outcome, stop.why.encode()
        self.meter.sweep(self.template.pid)
        self.scratch.remember()
        return "ok", wire.encode((loaded, self.setup["stopped"], self.setup["hurry"]), limit=1 << 30)

    def _launch(self) -> Child:
        if self.setup["fork"]:
            from .forked import Template

            return Template(self.server, self.setup["memory_mb"])
        from .spawned import Spawn

        return Spawn(self.code, self.setup)

    def _load(self) -> bytes:
        """Load again and again, leaving out each statement that had to be stopped."""
        full = self.setup["load_seconds"]
        ceiling = 10 + 5 * full
        spent, reloads = 0.0, 0
        while True:
            self.template = self._launch()
            clock = Clock(self.meter, self.template, self.setup["memory_mb"])
            clock.allow(ceiling, ceiling)
            step, essential = None, True
            try:
                while not isinstance(message := wire.decode(clock.wait()), bytes):
                    self.finished.add(step)
                    (module, index), essential = message
                    step = (str(module), int(index))
                    used = spent + clock.cpu + clock.slept
                    if used > ceiling:
                        raise Stopped("timeout", "took too long to load")
                    brief = DEMO_SECONDS if used < DEMO_TOTAL else LATER_DEMO_SECONDS
                    brief = 4 * DEMO_SECONDS if step in self.finished else brief
                    clock.allow(*((full, _patience(full)) if essential else (brief, brief)))
                return message
            except (Stopped, wire.WireError, TypeError, ValueError, OverflowError) as error:
                stop = (
                    error
                    if isinstance(error, Stopped)
                    else Stopped("crashed", "wrote to the grader's channel")
                )
            self.template.kill()
            self.meter.sweep(None)
            spent, reloads = spent + clock.cpu + clock.slept, reloads + 1
            if step is None or reloads > MAX_RELOADS or spent > ceiling:
                if step is None or self.setup["hurry"]:
                    raise stop
                self.setup["hurry"], spent, reloads = True, 0.0, 0  # from now on, skip every top-level call
            is_slow = stop.outcome == "timeout" and not essential
            self.setup["stopped"][step] = "slow" if is_slow else stop.outcome
            self.scratch.fill()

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
        self.clock = Clock(self.meter, self.child, self.setup["memory_mb"])
        self.ending: Stopped | None = None
        if not self.setup["fork"]:
            self.clock.cpu = self.meter.sample()[0]  # what the load cost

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
            clock.cpu = self.meter.sample()[0]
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
            child.kill()
            self.ending = stop
            status, payload = stop.outcome, stop.why.encode()
        _reply(status, payload, child.take_output(), clock.charged(), clock.peak_mb)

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
        _reply(*supervisor.start())
        while True:
            step, cpu_seconds, credit, size = relay.REQUEST.unpack(_read(relay.REQUEST.size))
            supervisor.pass_on(step, cpu_seconds, credit, _read(size))
    except (EOFError, BrokenPipeError):
        pass
    finally:
        if not setup["contained"]:
            supervisor.stop()
    os._exit(0)
