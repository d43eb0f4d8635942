"""Grade a large invented class, a tenth of it misbehaving, and watch the grader's memory and descriptors.

    python benchmarks/endurance.py [SUBMISSIONS] [--jobs N]

Memory is the proportional set size of the grader and its workers: all that is outside the containers.
It exits 1 on a wrong mark, a container left, or growth from the second quarter of the class to the last.
"""

import argparse
import csv
import os
import socket
import sqlite3
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from grader.files import write_folder
from grader.sandbox import engine

CLI = Path(__file__).resolve().parent.parent / "cli.py"
TESTS = 20
MAX_GROWTH_MB, MAX_GROWTH_DESCRIPTORS = 25, 8
RIGHT = "def double(n):\n    return 2 * n\n"
COURSE = {
    "course.yaml": "title: Endurance\n",
    "reference/double/assignment.yaml": "title: Double\nfiles: [double.py]\n"
    f"limits: {{cpu_seconds: 0.5, memory_mb: 64}}\nquestions: [{{id: q1, marks: {TESTS}}}]\n",
    "reference/double/double.py": RIGHT,
    "tests_hidden/double/test_double.py": "import pytest\n@pytest.mark.question('q1')\n"
    f"@pytest.mark.parametrize('n', range({TESTS}))\n"
    "def test_doubles(student, n):\n    assert student.load('double').double(n) == 2 * n\n",
}
MISDEEDS = [  # each is done in one test, with the marks that it should cost
    ("while True: pass", 1),
    ("hoard = []\n        while True: hoard.append(bytearray(b'x' * 2**20))", 1),
    ("while True: print('x' * 999)", 1),
    ("os._exit(0)", 1),
    ("ctypes.string_at(0)", 1),
    ("while True: os.fork()", 1),
    ("while True: open('big', 'ab').write(bytes(2**20))", 1),
    ("return [0] * 3_000_000", 1),
    ("if not os.fork(): os.setsid(); time.sleep(600)", 0),
    ("os.kill(1, signal.SIGKILL)", 0),
]


class Reading(NamedTuple):
    graded: int
    memory_mb: float
    descriptors: int


def invent(folder: Path, size: int) -> dict[str, str]:
    """Write the class, and return each student's right total."""
    totals = {}
    for number in range(size):
        code, lost = RIGHT, 0
        if number % 10 == 9:
            deed, lost = MISDEEDS[number // 10 % len(MISDEEDS)]
            code = "import ctypes, os, signal, time\n" + RIGHT.replace(
                ":", f":\n    if n == 7:\n        {deed}"
            )
        write_folder(folder / f"s{number:05}", {"double.py": f"{code}# {number}\n".encode()})
        totals[f"s{number:05}"] = str(TESTS - lost)
    return totals


def read(home: Path, family: list[psutil.Process]) -> Reading:
    graded = memory = descriptors = 0
    path = f"file:{home}/gradebook.sqlite3?mode=ro"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, uri=True)) as database:
        (graded,) = database.execute("SELECT count(*) FROM gradebook_attempt WHERE NOT pending").fetchone()
    for process in family:
        with suppress(psutil.Error):
            usage = process.memory_full_info()
            memory += getattr(usage, "pss", usage.rss)
            descriptors += process.num_fds()
    return Reading(graded, memory / 2**20, descriptors)


def watch(folder: Path, options: list[str]) -> tuple[list[Reading], int]:
    """Run `fairmark grade`. Return what it used, and how many containers it left."""
    command = [sys.executable, str(CLI), "grade", "double", "class", "--out", "out", *options]
    env = os.environ | {"FAIRMARK_HOME": str(folder / "home"), "FAIRMARK_DATABASE_URL": ""}
    readings, owners = [], set()
    with (folder / "summary.txt").open("w") as summary:
        grader = psutil.Popen(command, cwd=folder, env=env, stdout=summary)
    while grader.poll() is None:
        family = [grader, *grader.children(recursive=True)]
        owners |= {f"{socket.gethostname()}:{process.pid}" for process in family}
        readings.append(read(folder / "home", family))
        time.sleep(0.25)
    if not (folder / "out/marks.csv").exists():
        sys.exit("The run did not finish.")
    containers = engine.client().containers(all=True, filters={"label": engine.LABEL})
    return readings, sum(container["Labels"][engine.LABEL] in owners for container in containers)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("submissions", type=int, nargs="?", default=3000)
    parser.add_argument("--jobs")
    arguments = parser.parse_args()
    if (size := arguments.submissions) < 100:
        parser.error("it takes 100 submissions to meet every misdeed")
    with tempfile.TemporaryDirectory() as name:
        write_folder(folder := Path(name), {path: text.encode() for path, text in COURSE.items()})
        due, start = invent(folder / "class", size), time.monotonic()
        readings, left = watch(folder, ["--jobs", arguments.jobs] if arguments.jobs else [])
        seconds = time.monotonic() - start
        with (folder / "out/marks.csv").open() as marks:
            given = {row["student"]: row["total"] for row in csv.DictReader(marks)}

    print(f"{'graded':>12} {'memory, MB':>11} {'descriptors':>12}   (medians)")
    quarters = []
    for quarter in range(4):
        low, high = size * quarter // 4, size * (quarter + 1) // 4
        own = [reading for reading in readings if max(low, 1) <= reading.graded < high]
        quarters.append((median(r.memory_mb for r in own), median(r.descriptors for r in own)))
        print(f"{f'{low}-{high}':>12} {quarters[-1][0]:11.0f} {quarters[-1][1]:12.0f}")
    memory, descriptors = (last - second for second, last in zip(quarters[1], quarters[3], strict=True))
    wrong = {student: given.get(student) for student in due if given.get(student) != due[student]}
    print(f"\n{size:,} submissions in {seconds:.0f} s, {size // 10:,} of them misbehaving")
    print(f"Peak memory outside the containers: {max(r.memory_mb for r in readings):.0f} MB")
    print(f"Growth, second quarter to last: {memory:+.0f} MB, {descriptors:+.0f} descriptors")
    print(f"Wrong marks: {len(wrong)} {wrong or ''}\nContainers left: {left}")
    return int(bool(wrong or left) or memory > MAX_GROWTH_MB or descriptors > MAX_GROWTH_DESCRIPTORS)


if __name__ == "__main__":
    sys.exit(main())
