"""Time and peak memory of each staff command that needs no container, on invented classes.

    python benchmarks/scale.py [SIZE ...]

Each command is a process of its own, so its figures include starting up. Growth is the cost of the largest
class over that of the one before, divided by the ratio of their sizes: 1 or less is linear. The exit code
is 1 if a target is missed.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
MAX_SECONDS, MAX_MB, MAX_GROWTH = 30, 500, 1.25
CLI, CLASS = "cli.py", "benchmarks/scale_class.py"
STEPS = [  # those with no title only prepare for the next
    ("", CLASS, "make {size}"),
    ("roster", CLI, "roster roster.csv"),
    ("intake", CLASS, "intake"),
    ("", CLASS, "judge"),
    ("sheet", CLI, "sheet squares --out sheet.xlsx"),
    ("marks", CLI, "marks squares marks.csv"),
    ("extend", CLI, "extend squares s1000 2026-12-07 --reason ill"),
    ("reports", CLI, "reports squares --out out"),
    ("reports, unchanged", CLI, "reports squares --out out"),
    ("grade, unchanged", CLI, "grade squares download.zip --out out --sandbox local"),
    ("export moodle", CLI, "export squares --format moodle --worksheet moodle.csv --out up.csv"),
    ("export canvas", CLI, "export squares --format canvas --worksheet canvas.csv --out up.csv"),
    ("export csv", CLI, "export squares --format csv --out up.csv"),
    ("similarity", CLI, "similarity squares"),
    ("policy", CLI, "policy squares"),
    ("log", CLI, "log squares"),
    ("backup", CLI, "backup backup.zip"),
]


class Cost(NamedTuple):
    wall: float
    cpu: float
    mb: float  # of its largest process


def measure(script: str, arguments: str, folder: Path) -> Cost:
    """Without settings that would move the gradebook or keep Python from caching bytecode."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("FAIRMARK", "PYTHON"))}
    env["PYTHONPATH"] = str(ROOT)
    command = [sys.executable, str(ROOT / script), *arguments.split()]
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`{arguments}` failed.")
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def main(sizes: list[int]) -> int:
    costs: dict[str, list[Cost]] = {title: [] for title, _, _ in STEPS if title}
    with TemporaryDirectory() as scratch:
        for size in sizes:
            (folder := Path(scratch, str(size))).mkdir()
            for title, script, arguments in STEPS:
                cost = measure(script, arguments.format(size=size), folder)
                if title:
                    costs[title].append(cost)
    print(f"{'students':18}" + "".join(f"{size:>20,}" for size in sizes))
    print(" " * 18 + f"{'wall s':>9}{'CPU s':>6}{'MB':>5}" * len(sizes) + "  growth")
    missed = False
    for title, row in costs.items():
        growth = row[-1].cpu / row[-2].cpu * sizes[-2] / sizes[-1] if len(row) > 1 else 0
        misses = row[-1].wall > MAX_SECONDS or row[-1].mb > MAX_MB or growth > MAX_GROWTH
        missed |= misses
        figures = "".join(f"{cost.wall:9.1f}{cost.cpu:6.1f}{cost.mb:5.0f}" for cost in row)
        print(f"{title:18}{figures}{f'{growth:8.2f}' if growth else ''}{'  MISSED' if misses else ''}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sorted({*map(int, sys.argv[1:])}) or [30, 300, 3000]))
