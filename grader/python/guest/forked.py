"""Where there is `fork`: load once into a template, and fork that for each test."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import _socket as socket
import faulthandler
import gc
import os
import resource
import select
import sys
import time
from _struct import Struct

from . import wire
from .child import Child, Stopped, become_student, ended
from .server import Server

_NUMBER = Struct("i")
_DESCRIPTORS = Struct("ii")


def _kill(pid: int) -> None:
    if pid <= 1:  # the signal would go to a whole group, or to the supervisor
        return
    for kill in (os.kill, os.killpg):
        try:  # noqa: SIM105
            kill(pid, signal.SIGKILL)
        except OSError:
            pass


class _Connected(Child):
    """A process with a socket for messages and a pipe for output. `far` is their other ends."""

    def __init__(self) -> None:
        super().__init__()
        self.channel, far = (end.detach() for end in socket.socketpair())
        self.printed, far_output = os.pipe()
        self.far = (far, far_output)
        self.outbox = memoryview(b"")
        self.poll = select.poll()
        self.poll.register(0, 0)  # a hang-up is always reported
        for descriptor in (self.channel, self.printed):
            os.set_blocking(descriptor, False)
            self.poll.register(descriptor, select.POLLIN)

    def let_go(self) -> None:
        for descriptor in self.far:
            os.close(descriptor)

    def close(self) -> None:
        os.close(self.channel)
        os.close(self.printed)

    def send(self, payload: bytes) -> None:
        self.outbox = memoryview(wire.frame(payload))
        self._write()

    def _write(self) -> None:
        try:
            self.outbox = self.outbox[os.write(self.channel, self.outbox) :]
        except BlockingIOError:
            pass
        except ConnectionError:
            raise self.hung_up() from None
        self.poll.modify(self.channel, select.POLLIN | (select.POLLOUT if self.outbox else 0))

    def pump(self, seconds: float) -> bool:
        ready = dict(self.poll.poll(seconds * 1000))
        if 0 in ready:
            raise EOFError  # the owner has gone
        has_moved = bool(ready)
        if ready.pop(self.printed, 0):
            if data := os.read(self.printed, 1 << 16):
                self.keep_output(data)
            else:
                self.poll.unregister(self.printed)
        if ready.get(self.channel, 0) & ~select.POLLOUT:
            try:
                data = os.read(self.channel, 1 << 18 if self.inbox else 1 << 12)
            except ConnectionError:
                data = b""
            if not data:
                raise self.hung_up()
            self.inbox += data
        elif self.channel in ready:
            self._write()
        elif ready:
            raise self.hung_up()
        return has_moved

    def hung_up(self) -> Stopped:
        raise NotImplementedError


class Template(_Connected):
    """After loading, its channel carries descriptors for each test in, and pids and exit codes out."""

    def __init__(self, server: Server, memory_mb: int) -> None:
        super().__init__()
        self.stacks, far_stacks = os.pipe()
        os.set_blocking(self.stacks, False)
        self.has_threads = False
        gc.freeze()  # a collection would copy every shared page
        self.pid = os.fork()
        if not self.pid:
            try:
                self.close()
                faulthandler.register(signal.SIGUSR2, far_stacks, all_threads=False, chain=True)
                _be_template(server, memory_mb, *self.far)
            except BaseException:
                sys.excepthook(*sys.exc_info())
            finally:
                os._exit(1)
        self.let_go()
        os.close(far_stacks)
        self.code: int | None = None

    def close(self) -> None:
        super().close()
        os.close(self.stacks)

    def has_ended(self) -> bool:
        return self.code is not None

    def read_stacks(self) -> bytes:
        try:
            return b"" if self.has_ended() else os.read(self.stacks, 1 << 20)
        except BlockingIOError:
            return b""

    def hung_up(self) -> Stopped:
        self.kill()
        return ended(self.code or 0)

    def kill(self) -> None:
        if self.code is None:
            _kill(self.pid)
            self.code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            self.close()

    def hand(self, descriptors: tuple[int, int]) -> None:
        channel = socket.socket(fileno=self.channel)
        try:
            channel.sendmsg([b"f"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, _DESCRIPTORS.pack(*descriptors))])
        finally:
            channel.detach()

    def report(self) -> int | None:
        """The next pid or exit code; None from a template that is dead, stopped or hung."""
        try:
            if self.code is None and select.select([self.channel], [], [], 5)[0]:
                data = os.read(self.channel, _NUMBER.size)
                return _NUMBER.unpack(data)[0] if len(data) == _NUMBER.size else None
        except ConnectionError:
            pass
        return None


class Fork(_Connected):
    """One test's process. Raises OSError if the template is no longer of use."""

    def __init__(self, template: Template) -> None:
        super().__init__()
        self.template = template
        template.hand(self.far)
        self.let_go()
        if not (pid := template.report()):
            raise ChildProcessError
        self.pid = pid
        self.alive = True
        self.code: int | None = None
        self.poll.register(template.channel, select.POLLIN)  # a grandchild may hold our own channel open
        if template.has_threads:  # they would run on this test's clock
            os.kill(template.pid, signal.SIGSTOP)

    def has_ended(self) -> bool:
        return not self.alive

    def last_frames(self) -> bytes:
        self.template.read_stacks()
        deadline = time.monotonic() + 1
        try:
            os.kill(self.pid, signal.SIGUSR2)
            while time.monotonic() < deadline:
                self.pump(0.05)
        except (Stopped, ProcessLookupError):
            pass
        return self.template.read_stacks()

    def hung_up(self) -> Stopped:
        self.kill()
        return Stopped("crashed", "ended its parent process") if self.code is None else ended(self.code)

    def kill(self) -> None:
        if self.alive:
            self.alive = False
            _kill(self.pid)
            if self.template.code is None:
                os.kill(self.template.pid, signal.SIGCONT)
            self.code = self.template.report()
            if self.code is None:
                self.template.kill()
            self.close()


def _limit_memory(memory_mb: int) -> None:
    try:
        with open("/proc/self/statm", "rb") as file:
            ours = int(file.read().split()[5]) * resource.getpagesize()
        # The soft limit alone, as some programs must lift it. The meter still holds them.
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (ours + (memory_mb << 20), hard))
    except (OSError, ValueError):
        pass  # not Linux: the meter watches memory by itself


def _redirect(output: int) -> None:
    os.setpgid(0, 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)


def _file_positions() -> list[tuple[int, int]]:
    """Of the files that the top level left open. Forks share them, so each test must put them back."""
    found = []
    for descriptor in range(3, 32):
        try:  # noqa: SIM105
            found.append((descriptor, os.lseek(descriptor, 0, os.SEEK_CUR)))
        except OSError:
            pass
    return found


def _be_template(server: Server, memory_mb: int, descriptor: int, output: int) -> None:
    _redirect(output)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    channel = socket.socket(fileno=descriptor)
    become_student(server, descriptor, lambda: _limit_memory(memory_mb))
    signal.alarm(0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    channel.settimeout(None)
    positions = _file_positions()
    generator = getattr(sys.modules.get("random"), "_inst", None)  # it seeds itself anew in a fork
    random_state = generator.getstate() if generator else None
    gc.freeze()
    while ancillary := channel.recvmsg(1, socket.CMSG_SPACE(_DESCRIPTORS.size))[1]:
        own_channel, own_output = _DESCRIPTORS.unpack(ancillary[0][2])
        if not (pid := os.fork()):
            channel.close()
            _redirect(own_output)
            for file, position in positions:
                os.lseek(file, position, os.SEEK_SET)
            if generator:
                generator.setstate(random_state)
            server.serve(own_channel, own_channel)
        channel.send(_NUMBER.pack(pid))
        os.close(own_channel)
        os.close(own_output)
        channel.send(_NUMBER.pack(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])))
