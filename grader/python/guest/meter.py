"""What the student's processes use, measured from outside them."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# A process that waits for a disk is mostly not at fault, but it must not be able to wait for ever.
_IDLENESS = {b"R": 0.0, b"D": 0.05}


class Meter:
    """For the local runner: one process and its descendants, through psutil."""

    tick = 0.05

    def __init__(self) -> None:
        self.descendants: set[Any] = set()

    def restart(self, pid: int) -> None:
        """Count from zero, for this new process."""
        self.pid = pid
        self.seen: dict[int, float] = {}

    def cpu(self) -> float:
        return self.sample()[0]

    def sample(self) -> tuple[float, float, int]:
        """CPU seconds; from 0 to 1, how idle it is by its own choice; and the largest process's bytes."""
        import psutil

        before, memory, waiting = sum(self.seen.values()), 0, False
        try:
            root = psutil.Process(self.pid)
            self.descendants.update(children := root.children(recursive=True))
            for process in (root, *children):
                self.seen[process.pid] = sum(process.cpu_times()[:2])
                memory = max(memory, process.memory_info().rss)
                # Only Linux tells a process that is waiting for a core from one that sleeps.
                waiting |= sys.platform == "linux" and process.status() in ("running", "disk-sleep")
        except psutil.Error:
            pass
        cpu = sum(self.seen.values())
        return cpu, float(cpu == before and not waiting), memory

    def sweep(self, keep: int | None) -> None:
        """End what was seen running. Windows has no process groups, so a looping program would go on."""
        while self.descendants:
            import psutil

            try:  # noqa: SIM105
                self.descendants.pop().kill()
            except psutil.Error:
                pass


def _stats(folder: str) -> Iterator[tuple[str, list[bytes]]]:
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, ProcessLookupError):
        return
    for name in names:
        if name.isdigit() and name != "1":
            try:
                with open(f"{folder}/{name}/stat", "rb", buffering=0) as file:
                    fields = file.read().rpartition(b")")[2].split()
            except (FileNotFoundError, ProcessLookupError):
                continue
            if fields:
                yield name, fields


class ContainerMeter(Meter):
    """For PID 1: everything else in the container, however it was started."""

    tick = 0.02

    def __init__(self) -> None:
        # The cgroup also counts processes that nobody waited for, which /proc forgets.
        # It is this container's own: version 1 mounts nothing else, and version 2 gets a private namespace.
        if os.path.exists("/sys/fs/cgroup/cpu.stat"):
            path, self.word, self.unit = "/sys/fs/cgroup/cpu.stat", 1, 1e6
        else:
            path, self.word, self.unit = "/sys/fs/cgroup/cpuacct/cpuacct.usage", 0, 1e9
        self.usage = os.open(path, os.O_RDONLY)
        self.page = os.sysconf("SC_PAGE_SIZE")
        self.zombies: set[int] = set()

    def _used(self) -> float:
        ours = time.process_time()  # first, since asking brings the cgroup's figure up to date
        return int(os.pread(self.usage, 100, 0).split()[self.word]) / self.unit - ours

    def restart(self, pid: int) -> None:
        self.start = self._used()

    def cpu(self) -> float:
        return self._used() - self.start

    def sample(self) -> tuple[float, float, int]:
        idle, pages = 1.0, 0
        for pid, fields in _stats("/proc"):
            pages = max(pages, int(fields[21]))
            threads = [fields] if fields[17] == b"1" else [f for _, f in _stats(f"/proc/{pid}/task")]
            idle = min([idle, *(_IDLENESS.get(thread[0], 1.0) for thread in threads)])
        return self.cpu(), idle, pages * self.page

    def _others(self, keep: int | None) -> set[int]:
        return {int(name) for name in os.listdir("/proc") if name.isdigit()} - {1, keep}

    def sweep(self, keep: int | None) -> None:
        if not self._others(keep) - self.zombies:
            return
        os.kill(-1, signal.SIGSTOP)  # all at once, so that a fork bomb cannot outrun us
        while True:
            for pid in self._others(keep):
                try:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, os.WNOHANG)
                except (ProcessLookupError, ChildProcessError):
                    pass
            # Only the template can reap its own dead children.
            self.zombies = {int(p) for p, f in _stats("/proc") if f[0] == b"Z" and int(f[1]) == keep}
            if not self._others(keep) - self.zombies:
                break
            time.sleep(0.001)
        if keep:
            os.kill(keep, signal.SIGCONT)
