"""Limits on the trusted side, where a test may run away on an answer that holds a cycle, or wait for ever.

The judge is a fork that serves one submission, so every limit here simply ends it.
"""

import os
import select
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from grader.python import session
from grader.sandbox.channel import exit_with_sandboxes

TICK_SECONDS = 0.25
MAX_IDLE_SECONDS = 120
GRACE_SECONDS = 3  # for a test to unwind, once it has been stopped
OWN_MEMORY_MB = 3072  # a full message of the smallest values takes a tenth of this
_cpu_time, _sleep, _select = time.process_time, time.sleep, select.select  # a test may patch any of them


class Watchdog:
    def __init__(self, inbox: int, prefix: str, report: Callable[[str], None]) -> None:
        """Anything to read in `inbox` means that the worker has gone, or has given up on this task."""
        self.inbox, self.prefix, self.report = inbox, prefix, report
        self.deadline = self.idle_left = float("inf")

    def start(self, memory_mb: int) -> None:
        with suppress(ImportError, ValueError, OSError):  # not every system has it
            import resource

            limit = (OWN_MEMORY_MB + 2 * memory_mb) << 20
            resource.setrlimit(resource.RLIMIT_DATA, (limit, resource.getrlimit(resource.RLIMIT_DATA)[1]))
        threading.Thread(target=self._watch, args=[threading.get_ident()], daemon=True).start()

    def allow(self, seconds: float) -> None:
        """From now, this much CPU time, and this long waiting for anything but the sandbox."""
        self.deadline, self.idle_left = _cpu_time() + seconds, min(seconds, MAX_IDLE_SECONDS)
        if hasattr(signal, "setitimer"):  # our thread cannot run while C code holds the interpreter
            signal.setitimer(signal.ITIMER_PROF, seconds + 2)

    def _watch(self, thread: int) -> None:
        used = 0.0
        while True:
            if os.name != "posix":
                _sleep(TICK_SECONDS)
            elif _select([self.inbox], [], [], TICK_SECONDS)[0]:
                exit_with_sandboxes()
            before, used = used, _cpu_time()
            stack = _stack_of(thread)
            if used - before < 0.002 and all(name != session.__file__ for name, _ in stack):
                self.idle_left -= TICK_SECONDS
            if used > self.deadline or self.idle_left < 0:
                places = [f"{Path(name).name}, line {n}" for name, n in stack if name.startswith(self.prefix)]
                self.report(places[0] if places else "")
                exit_with_sandboxes()


def _stack_of(thread: int) -> list[tuple[str, int]]:
    """Files and lines. The frames themselves would keep alive a generator that should close."""
    frames = traceback.walk_stack(sys._current_frames()[thread])
    return [(frame.f_code.co_filename, line) for frame, line in frames]
