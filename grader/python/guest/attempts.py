"""The supervisor's side of loading: try again, leaving out each statement that had to be stopped."""

from __future__ import annotations

import marshal

from .child import LOADED, READY, STEP, Child, Stopped
from .clock import Clock
from .meter import Meter
from .relay import GAVE_UP, NONSENSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

LIBRARY_SECONDS = 300  # for importing the assignment's packages
# After this many statements have overrun, or been stopped at all, the demos that are yet to run are left out.
MAX_OVERRUNS, MAX_STOPS = 3, 20
LAST_TRIES = 3


class LoadWatcher:
    """Watches one process load."""

    def __init__(self, meter: Meter, child: Child, setup: dict[str, Any]) -> None:
        self.child, self.setup = child, setup
        self.clock = Clock(meter, child, 1 << 20)
        self.seconds: dict[bytes, float] = {}  # what each statement took
        self.waited: dict[int, float] = {}  # what the demos of each patience took
        self.step, self.patience, self.total = b"", 0, 0.0

    def prepare(self) -> int:
        """Wait for the libraries, which count against no limit of the student's. Returns their MB."""
        clock = self.clock
        clock.allow(LIBRARY_SECONDS, LIBRARY_SECONDS)
        try:
            if clock.wait() != READY:
                raise Stopped("crashed", NONSENSE)
        except Stopped as stop:
            output = self.child.take_output().decode(errors="replace")[-2000:]
            raise RuntimeError(f"Importing the assignment's packages {stop.why}.\n{output}") from None
        libraries_mb = 0
        if clock.peak_mb:  # otherwise it took less than a tick, and there is nothing to measure
            clock.cpu, _, size = clock.meter.sample()
            libraries_mb = size >> 20
        clock.memory_mb = self.setup["memory_mb"] + libraries_mb
        self.start = clock.cpu + clock.slept
        return libraries_mb

    def run(self, limit: float) -> bytes:
        """The load's result. Raises Stopped, and `step` is then the statement that was running."""
        try:
            while True:
                left = limit - self.total
                if self.is_impatient():
                    left = min(left, self.patience - self.waited.get(self.patience, 0))
                self.clock.allow(left, left)
                if (message := self.clock.wait()).startswith(LOADED):
                    return message[1:]
                self._charge()
                self._move_on(message)
        except Stopped:
            self._catch_up()
            self._charge()
            raise

    def is_impatient(self) -> bool:
        return bool(self.setup["is_impatient"] and self.patience)

    def _charge(self) -> None:
        seconds = self.clock.cpu + self.clock.slept - self.start - self.total
        self.total += seconds
        self.seconds[self.step] = self.seconds.get(self.step, 0) + seconds
        self.waited[self.patience] = self.waited.get(self.patience, 0) + seconds

    def _move_on(self, message: bytes) -> None:
        if not message.startswith(STEP) or not 2 < len(message) < 5000:
            raise Stopped("crashed", NONSENSE)
        self.patience, self.step = message[1], message[2:]

    def _catch_up(self) -> None:
        """On a busy machine, the process may be some statements ahead of what we have read."""
        try:
            for _ in range(10_000):
                if (message := self.child.take_frame()) is not None:
                    self._move_on(message)
                elif self.child.has_ended() or not self.child.pump(0):
                    break
        except Stopped:
            pass


def load(meter: Meter, setup: dict[str, Any], launch: Callable[[], Child]) -> tuple[bytes, int]:
    """The load's result and the libraries' MB. It keeps `setup["history"]` up to date. Raises Stopped."""
    stopped, only = marshal.loads(setup["history"])
    limit, overruns, tries_left = setup["load_seconds"], 0, LAST_TRIES
    while True:
        attempt = LoadWatcher(meter, launch(), setup)
        libraries_mb = attempt.prepare()
        try:
            result = attempt.run(limit)
        except Stopped as error:
            stop = error
        else:
            setup["is_impatient"] = False
            return result, libraries_mb
        attempt.child.kill()
        culprit = attempt.step
        if stop.outcome == "timeout":
            if attempt.is_impatient():
                raise Stopped("timeout", GAVE_UP)
            overruns += 1
            culprit = max(attempt.seconds, key=attempt.seconds.__getitem__)
            others = attempt.total - attempt.seconds[culprit]
            limit = min(setup["load_seconds"], 1 + 2 * others + setup["load_seconds"] / 4**overruns)
        if not culprit:
            raise stop
        if not tries_left:
            raise Stopped("timeout", "could not be loaded within the limits")
        stopped[culprit] = stop.cause
        if only is not None:
            tries_left -= 1
        elif overruns >= MAX_OVERRUNS or len(stopped) >= MAX_STOPS:
            only = set(attempt.seconds)
        setup["history"] = marshal.dumps((stopped, only))
