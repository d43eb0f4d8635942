"""The trusted process in the sandbox: it keeps the clock and cleans up, and runs no student code.

It reads the set-up and answers with the load's result. After that, each message is a request for the
student's process, with a time limit if it is the first of a new test. Each answer is
(status, payload, new output, CPU seconds, MB).
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import os
import sys
import time

from . import wire
from .child import Child, Stopped
from .loader import Loader
from .meter import ContainerMeter, Meter
from .scratch import Scratch
from .server import Server, send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OWN_MEMORY_MB = 128  # room for the interpreter and preloaded modules, on top of the student's limit
DEMO_SECONDS = 0.25  # for a top-level statement that no definition needs
LATER_DEMO_SECONDS = 0.05  # once demos have had DEMO_TOTAL in all
DEMO_TOTAL = 0.6
MAX_RELOADS = 30


class Clock:
    """Holds a process to its limits. Time spent waiting for a core is not counted; sleeping is."""

    def __init__(self, meter: Meter, child: Child, memory_mb: int) -> None:
        self.meter, self.child, self.memory_mb = meter, child, memory_mb
        self.cpu = self.slept = 0.0
        self.peak_mb = 0
        self.sampled = time.monotonic()
        meter.restart(child.pid)

    def allow(self, cpu_seconds: float, sleep_seconds: float) -> None:
        self.cpu_seconds, self.sleep_seconds = cpu_seconds, sleep_seconds
        self.cpu_limit, self.sleep_limit = self.cpu + cpu_seconds, self.slept + sleep_seconds

    def wait(self) -> bytes:
        """The process's next message."""
        while (message := self.child.take_frame()) is None:
            self.child.pump(self.meter.tick)
            self._check()
        return message

    def _check(self) -> None:
        now = time.monotonic()
        if now - self.sampled < self.meter.tick:
            return
        self.cpu, idle, memory = self.meter.sample()
        if not self.child.inbox:  # otherwise it is waiting for us
            self.slept += idle * min(now - self.sampled, 2 * self.meter.tick)
        self.sampled, self.peak_mb = now, max(self.peak_mb, memory >> 20)
        if self.peak_mb > self.memory_mb + OWN_MEMORY_MB:
            raise Stopped("memory", "ran out of memory")
        if self.cpu > self.cpu_limit:
            raise Stopped("timeout", f"used more than {self.cpu_seconds:g} s of CPU time")
        if self.slept > self.sleep_limit:
            raise Stopped("timeout", f"slept or waited for more than {self.sleep_seconds:g} s")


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

    def start(self) -> tuple[str, Any]:
        self.scratch.fill()
        if self.setup["fork"]:
            self.server.loader.install()
        try:
            loaded = self._load()
        except Stopped as stop:
            return stop.outcome, stop.why
        self.meter.sweep(self.template.pid)
        self.scratch.remember()
        return "ok", (loaded, self.setup["stopped"], self.setup["hurry"])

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

    def begin(self, cpu_seconds: float) -> None:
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
            self.template.output.clear()
        assert self.child
        self.clock = Clock(self.meter, self.child, self.setup["memory_mb"])
        if not self.setup["fork"]:
            self.clock.cpu = self.meter.sample()[0]  # what the load cost
        self.clock.allow(cpu_seconds, _patience(cpu_seconds))
        self.cpu_before, self.printed = self.clock.cpu, 0

    def relay(self, cpu_seconds: float | None, request: bytes) -> tuple[str, Any, bytes, float, int]:
        try:
            if cpu_seconds is not None:
                self.begin(cpu_seconds)
        except (OSError, Stopped):
            return "spoilt", "", b"", 0.0, 0
        assert self.child
        try:
            self.child.send(request)
            status, payload = "ok", self.clock.wait()
        except Stopped as stop:
            self.child.kill()
            status, payload = stop.outcome, stop.why.encode()
        output, self.printed = bytes(self.child.output[self.printed :]), len(self.child.output)
        return status, payload, output, self.clock.cpu - self.cpu_before, self.clock.peak_mb

    def stop(self) -> None:
        """The local runner has no container to take its processes and files away with it."""
        for child in (self.child, self.template):
            if child:
                child.kill()
        self.scratch.remove()


def _harden() -> None:
    """Keep processes of the same user out of our memory and descriptors."""
    import _ctypes

    class Function(_ctypes.CFuncPtr):  # importing ctypes itself would take ten times as long
        _flags_ = _ctypes.FUNCFLAG_CDECL

    set_dumpable = 4
    if Function(_ctypes.dlsym(_ctypes.dlopen(None), "prctl"))(set_dumpable, 0, 0, 0, 0):  # type: ignore[arg-type]
        raise OSError("prctl failed")


def main(code: bytes) -> None:
    def receive() -> Any:
        return wire.decode(wire.read_frame(lambda size: os.read(0, size)))

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # PID 1 gets only the signals that it has a handler for
    setup = receive()
    sys.path += setup["site"]
    if setup["contained"]:
        _harden()
    else:
        os.mkdir(setup["scratch"][0], 0o700)
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), setup["scratch"][0]))
    supervisor = Supervisor(code, setup)
    try:
        send(1, wire.encode(supervisor.start(), limit=1 << 30))
        while True:
            send(1, wire.encode(supervisor.relay(*receive()), limit=1 << 30))
    except (EOFError, BrokenPipeError):
        pass
    finally:
        if not setup["contained"]:
            supervisor.stop()
    os._exit(0)
