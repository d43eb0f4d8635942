"""Time and peak memory of each staff command, on invented classes.

    python benchmarks/scale.py [--no-code] [SIZE ...]

The last steps run the students' code in Docker. They take most of the time, and --no-code leaves them out.
There, one submission in ten is distinct, and the rest are copies. Identical work is graded once, so 3,000
students start 300 containers in each step, and all 3,000 are stored and reported. `evidence` would run each
copy too, so it is given only the 300. `release` and `validate` run beside the class's gradebook.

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
COPIES = 10  # of each distinct submission whose code is run
CLI, CLASS, COURSE = "cli.py", "benchmarks/scale_class.py", "benchmarks/scale_course.py"
STEPS = [  # those with no title only prepare for the next
    ("", CLASS, f"make {{size}} {COPIES}"),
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
    ("regrade, unchanged", CLI, "regrade squares --sandbox local"),
    ("explain", CLI, "explain squares s1000 q1.1 --sandbox local"),
    ("release", CLI, "release squares --out handout.zip"),
    ("validate", CLI, "validate squares --sandbox local"),
    ("backup", CLI, "backup backup.zip"),
    ("", COURSE, "make {size}"),
    ("course totals", COURSE, "totals"),
    ("export --all csv", CLI, "export --all --format csv --out all.csv --course term"),
    ("export --all canvas", CLI, "export --all --format canvas --out all.csv --course term"),
    ("policy, late days", CLI, "policy lab11 --course term"),
    ("policy, one student", CLI, "policy lab11 s1 --course term"),
    ("group", CLI, "group lab03 --course term"),
    ("group, set one", CLI, "group lab03 s1 s2 --reason swap --course term"),
    ("adjust", CLI, "override lab03 s1 --adjust -1 --reason absent --course term"),
    ("merge", CLI, "roster --merge s5 s6 --reason twice --yes --course term"),
    ("roster, new groups", CLI, "roster term/pairs.csv --yes --course term"),
]
RUNNING_CODE = [  # only their growth and memory have targets
    ("grade", CLI, "grade double doubles --out doubled"),
    ("", CLASS, "edit"),
    ("regrade", CLI, "regrade double"),
    ("explain, in Docker", CLI, "explain double s1000"),
    ("evidence", CLI, "evidence double {distinct}"),
    ("validate, in Docker", CLI, "validate squares"),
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


def main(sizes: list[int], run_code: bool) -> int:
    steps = STEPS + RUNNING_CODE if run_code else STEPS
    untimed = {title for title, _, _ in RUNNING_CODE}
    costs: dict[str, list[Cost]] = {title: [] for title, _, _ in steps if title}
    with TemporaryDirectory() as scratch:
        for size in sizes:
            (folder := Path(scratch, str(size))).mkdir()
            distinct = " ".join(f"s{1000 + number}" for number in range(0, size, COPIES))
            for title, script, arguments in steps:
                cost = measure(script, arguments.format(size=size, distinct=distinct), folder)
                if title:
                    costs[title].append(cost)
    print(f"{'students':20}" + "".join(f"{size:>20,}" for size in sizes))
    print(" " * 20 + f"{'wall s':>9}{'CPU s':>6}{'MB':>5}" * len(sizes) + "  growth")
    missed = False
    for title, row in costs.items():
        growth = row[-1].cpu / row[-2].cpu * sizes[-2] / sizes[-1] if len(row) > 1 else 0
        is_slow = row[-1].wall > MAX_SECONDS and title not in untimed
        misses = is_slow or row[-1].mb > MAX_MB or growth > MAX_GROWTH
        missed |= misses
        figures = "".join(f"{cost.wall:9.1f}{cost.cpu:6.1f}{cost.mb:5.0f}" for cost in row)
        print(f"{title:20}{figures}{f'{growth:8.2f}' if growth else ''}{'  MISSED' if misses else ''}")
    return int(missed)


if __name__ == "__main__":
    wanted = sorted({int(word) for word in sys.argv[1:] if word != "--no-code"})
    sys.exit(main(wanted or [30, 300, 3000], "--no-code" not in sys.argv))
