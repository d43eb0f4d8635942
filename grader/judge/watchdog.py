"""Stop a test that runs away on the trusted side, as one may when an answer holds a cycle."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

MAX_GROWTH = 2 << 30  # bytes; a full message of the smallest values takes a tenth of this
_watched: list[tuple[int, float]] = []  # a thread, and the CPU time at which to interrupt it


class Runaway(BaseException):
    pass


@cache
def _start(pid: int) -> None:
    threading.Thread(target=_watch, name="fairmark-watchdog", daemon=True).start()


def _watch() -> None:
    usual = 0
    while True:
        time.sleep(0.5)
        for thread, deadline in _watched[:]:
            import psutil

            memory = psutil.Process().memory_info().rss
            usual = min(usual or memory, memory)
            if time.process_time() > deadline or memory > usual + MAX_GROWTH:
                import ctypes  # a signal would reach only the main thread, and Dask uses others

                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Runaway))


@contextmanager
def watchdog(cpu_seconds: float) -> Iterator[None]:
    _start(os.getpid())
    _watched.append(entry := (threading.get_ident(), time.process_time() + cpu_seconds))
    try:
        yield
    finally:
        _watched.remove(entry)
