"""Fairmark beside its peers, on one invented assignment: speed, reruns, and misbehaving submissions.

    python benchmarks/peers.py [speed] [rerun] [misbehaving] [--peers FOLDER]

The peers are installed from PyPI into a scratch environment, or into FOLDER, which is kept. Every grader gets
all the cores, and a timing counts only if its marks are right.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import graders
from one_function import MISBEHAVING, a_class

from grader.sandbox import engine

PEERS = ("otter-grader==7.0.0", "nbgrader==0.9.6", "gradescope-utils==0.5.0", "ipykernel")
ROUNDS = 3
FIELD = {  # its class size, and the least that its time over Fairmark's should be
    "Fairmark": (graders.Fairmark, 200, None),
    "pytest in `docker run --network none`": (graders.Pytest, 40, 2.5),
    "pytest with Fairmark's container settings": (graders.ConfinedPytest, 40, None),
    "gradescope-utils in `docker run --network none`": (graders.GradescopeUtils, 60, 1),
    "Otter, no sandbox": (graders.Otter, 6, 10),
    "nbgrader, no sandbox": (graders.Nbgrader, 30, 5),
    "An empty container with Fairmark's settings": (graders.EmptyContainer, 100, 1 / 1.75),
}


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def per_submission(grader: graders.Grader, size: int) -> float:
    codes, deserved = a_class(size)
    marks: graders.Marks = []
    seconds = timed(lambda: marks.extend(grader.grade(codes)))
    if marks != deserved and not isinstance(grader, graders.EmptyContainer):
        logs = "".join(path.read_text() for path in grader.home.rglob("log.txt"))
        sys.exit(f"{type(grader).__name__} gave the wrong marks: {marks}\n{logs[-3000:]}")
    return seconds / size


def speed(scratch: Path, peers: Path) -> None:
    times: dict[str, list[float]] = {name: [] for name in FIELD}
    for _ in range(ROUNDS):  # in turn, so that a slow minute falls on all alike
        for name, (kind, size, _) in FIELD.items():
            times[name].append(per_submission(kind(scratch, peers), size))
    header("Grader", "Class", "ms a submission", "Over Fairmark's", "Target")
    for name, (_, size, target) in FIELD.items():
        ratio = median(times[name]) / median(times["Fairmark"])
        verdict = f"{target:.2g} or more: {'met' if ratio >= target else 'missed'}" if target else ""
        row(name, size, f"{1000 * median(times[name]):.0f}", f"{ratio:.2f}", verdict)


def rerun(scratch: Path, peers: Path) -> None:
    header("Students", "First run, s", "Nothing changed, s", "Times faster", "Target", "Containers started")
    for size, target in ((100, 8), (1000, 20)):
        grader = graders.Fairmark(scratch, peers)
        first = per_submission(grader, size) * size
        time.sleep(1)  # the engine's events have whole seconds
        since = int(time.time())
        again = median(timed(grader.again) for _ in range(ROUNDS))
        events = engine.client().events(since, int(time.time()) + 1, {"event": "create"}, decode=True)
        row(size, f"{first:.1f}", f"{again:.2f}", f"{first / again:.1f}", target, len(list(events)))


def misbehaving(scratch: Path, peers: Path) -> None:
    kinds = (graders.Fairmark, graders.Pytest, graders.GradescopeUtils, graders.Otter, graders.Nbgrader)
    columns = [kind(scratch, peers).grade([code for code, _ in MISBEHAVING.values()]) for kind in kinds]
    header("Submission", "Deserves", "Fairmark", "pytest", "gradescope-utils", "Otter", "nbgrader")
    for (name, (_, deserved)), *marks in zip(MISBEHAVING.items(), *columns, strict=True):
        row(name, deserved, *("no mark" if mark is None else f"{mark:g}" for mark in marks))


def main() -> None:
    parts = {part.__name__: part for part in (speed, rerun, misbehaving)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--peers", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        peers = (options.peers or Path(scratch, "peers")).resolve()
        if not peers.exists():
            subprocess.run([sys.executable, "-m", "venv", peers], check=True)
            subprocess.run([peers / "bin/pip", "install", "--quiet", *PEERS], check=True)
        for name in options.parts:
            parts[name](Path(scratch), peers)


if __name__ == "__main__":
    main()
