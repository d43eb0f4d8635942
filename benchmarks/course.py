"""What the course's own assignments cost to grade in Docker, through the command.

    python benchmarks/course.py [ASSIGNMENT ...] [--size N]

Right: a class of distinct copies of the reference. Its CPU time is the whole machine's, so it includes the
containers and the engine. Mixed: every sample once, and one student whose first function loops.
"""

import argparse
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from grader.course.assignment import Course
from grader.files import Files, write_folder
from grader.python.runtime import runtime_for
from grader.validate.samples import load_samples

ROOT = Path(__file__).resolve().parents[1]
FAIRMARK = Path(sys.executable).with_name("fairmark")


def busy() -> float:
    times = psutil.cpu_times()
    return float(sum(times) - times.idle - times.iowait - times.steal)


def grade(name: str, works: list[Files]) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the peak MB outside the containers."""
    with TemporaryDirectory() as folder:
        for number, files in enumerate(works):
            write_folder(Path(folder, "class", f"s{number}"), files | {"number.txt": b"%d" % number})
        command = [FAIRMARK, "grade", name, f"{folder}/class", "--out", f"{folder}/out", "--course", ROOT]
        start, cpu, peak = time.perf_counter(), busy(), 0
        environment = psutil.Process().environ() | {"FAIRMARK_HOME": f"{folder}/home"}
        grader = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while grader.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_full_info().pss for p in (grader, *grader.children())))
            time.sleep(0.5)
        if grader.returncode:
            sys.exit(f"Grading {name} ended with status {grader.returncode}.")
        return time.perf_counter() - start, busy() - cpu, peak / 1e6


def help_ms() -> float:
    start = time.perf_counter()
    subprocess.run([FAIRMARK, "--help"], check=True, capture_output=True)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    course = Course(ROOT)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=course.names)
    parser.add_argument("--size", type=int, default=30)
    options = parser.parse_args()
    print(f"fairmark --help: {median(help_ms() for _ in range(11)):.0f} ms\n")
    print(
        "| Assignment | Right: CPU-s each | s each | Peak MB | Mixed: students | s in all |\n"
        + "|---" * 6
        + "|"
    )
    for assignment in map(course.assignment, options.names):
        runtime_for(assignment, "docker")
        seconds, cpu, memory = grade(assignment.name, [assignment.solution] * options.size)
        first = assignment.spec.files[0]
        loop = assignment.solution[first].replace(b"    # BEGIN SOLUTION", b"    while True: pass", 1)
        mixed = [
            assignment.solution | {first: loop},
            *(sample.work.files for sample in load_samples(course, assignment)),
        ]
        right = f"{cpu / options.size:.2f} | {seconds / options.size:.2f} | {memory:.0f}"
        print(
            f"| {assignment.name} | {right} | {len(mixed)} | {grade(assignment.name, mixed)[0]:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
