"""The worker's side of a judge process, which runs pytest. judge/serving.py is the other side."""

import atexit
import os
import pickle
import select
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from grader.judge import spawning
from grader.judge.tasks import Ended, OpenSuite, Task, send
from grader.python.guest.wire import read_frame

MAX_IDLE = 2  # processes kept for other assignments, or for the other way of collecting
SILENCE_SECONDS = 4 * 3600  # the judge keeps its own limits; this is for one that has hung
_idle: list["JudgeProcess"] = []
_lock = threading.Lock()


class Overran(Exception):
    """A job has taken longer than its `stop_after`. It has no results, and can be run again without one."""


class JudgeProcess:
    def __init__(self) -> None:
        self.process = spawning.take()
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin.fileno(), self.process.stdout.fileno()
        self.key: object = None
        self.is_ready, self.is_spare = True, False

    def run(self, task: Task, deadline: float | None = None) -> Iterator[object]:
        """The task's events, up to `Ended`. Raises Overran once the deadline has passed."""
        self.is_ready = False
        send(self.input, task)
        has_overrun = False
        while True:
            if not self._wait(SILENCE_SECONDS if deadline is None else deadline - time.monotonic()):
                if deadline is None:
                    raise TimeoutError("The judge process has hung.")
                send(self.input, None)  # anything that it reads during a task ends the task
                has_overrun, deadline = True, None
                continue
            event = pickle.loads(read_frame(self.output))
            if isinstance(event, Ended):
                break
            if not has_overrun:
                yield event
        self.is_ready = hasattr(os, "fork")  # without that, a process serves one task
        if has_overrun:
            raise Overran
        yield event

    def _wait(self, seconds: float) -> bool:
        if os.name != "posix":
            return True
        poll = select.poll()
        poll.register(self.output, select.POLLIN)
        return seconds > 0 and bool(poll.poll(seconds * 1000))

    def open(self, suite: OpenSuite) -> None:
        key = _key(suite)
        if key != self.key:
            self.key, self.is_ready = key, False
            send(self.input, suite)
            if not self._wait(SILENCE_SECONDS):
                raise TimeoutError("The judge process has hung.")
            if problem := pickle.loads(read_frame(self.output)):
                raise ChildProcessError(f"The judge process did not start. {problem}")
            self.is_ready = True

    def hang_up(self) -> None:
        for stream in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                stream.close()  # type: ignore[union-attr]

    def close(self) -> None:
        self.hang_up()
        try:
            self.process.wait(40)
        except subprocess.TimeoutExpired:
            self.process.kill()


def _key(suite: OpenSuite) -> object:
    return suite.assignment.digest, bool(suite.assignment.solution), suite[1:]


@contextmanager
def judge_process(suite: OpenSuite, is_kept: bool = True) -> Iterator[JudgeProcess]:
    """One that has this suite open. Unless `is_kept`, the next suite may take its place."""
    with _lock:
        _idle[:] = [each for each in _idle if each.process.poll() is None]
        choices = [each for each in _idle if each.key == _key(suite)]
        choices += [each for each in _idle if each.key is None or each.is_spare]
        if len(_idle) >= MAX_IDLE:
            choices.append(_idle[0])
        if choices:
            process = choices[0]
            _idle.remove(process)
        else:
            process = JudgeProcess()
    try:
        process.open(suite)
        process.is_spare = not is_kept
        yield process
    finally:
        if process.is_ready:
            with _lock:
                _idle.append(process)
        else:
            process.close()


def _let_go() -> None:
    """In a forked worker: the parent's judges are not ours, and must see the parent go."""
    global _lock
    _lock = threading.Lock()
    while _idle:
        _idle.pop().hang_up()


@atexit.register
def _close_all() -> None:
    for process in _idle:
        process.hang_up()
    while _idle:
        _idle.pop().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go)
