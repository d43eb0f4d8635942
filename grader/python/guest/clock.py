"""Holding a student's process to its limits."""

from __future__ import annotations

import time

from .child import Child, Stopped
from .meter import Meter

OWN_MEMORY_MB = 128  # room for the interpreter, on top of the student's limit


class Clock:
    """Counts CPU time and sleep. Waiting for a core, or for the worker, is neither."""

    def __init__(self, meter: Meter, child: Child, memory_mb: int) -> None:
        self.meter, self.child, self.memory_mb = meter, child, memory_mb
        self.cpu = self.slept = 0.0
        self.peak_mb = 0
        self.unsampled = 0.0  # how long we have waited for the process since the last sample
        meter.restart(child.pid)

    def allow(self, cpu_seconds: float, sleep_seconds: float) -> None:
        """Count from zero again, with these limits."""
        self.cpu_seconds, self.sleep_seconds = cpu_seconds, sleep_seconds
        self.uncharged, self.sleep_limit = self.cpu, self.slept + sleep_seconds

    def credit(self, cpu_seconds: float) -> None:
        self.uncharged += cpu_seconds

    def charged(self) -> float:
        return max(self.cpu - self.uncharged, 0.0)

    def wait(self) -> bytes:
        """The process's next message. Raises Stopped."""
        while (message := self.child.take_frame()) is None:
            before = time.monotonic()
            self.child.pump(self.meter.tick - self.unsampled)
            self.unsampled += time.monotonic() - before
            if self.unsampled >= self.meter.tick:
                self._check()
        return message

    def _check(self) -> None:
        self.cpu, idle, memory = self.meter.sample()
        # A process that has answered, or whose bytes can move, was idle because of us.
        if idle and not self.child.has_frame() and not self.child.pump(0):
            self.slept += idle * min(self.unsampled, 2 * self.meter.tick)
        self.unsampled, self.peak_mb = 0.0, max(self.peak_mb, memory >> 20)
        if self.peak_mb > self.memory_mb + OWN_MEMORY_MB:
            raise Stopped("memory", "ran out of memory")
        if self.charged() > self.cpu_seconds:
            raise Stopped("timeout", f"used more than {self.cpu_seconds:g} s of CPU time")
        if self.slept > self.sleep_limit:
            raise Stopped("timeout", f"slept or waited for more than {self.sleep_seconds:g} s")
