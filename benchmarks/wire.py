"""What the wire costs: a call, a callback, and a million numbers. Each is the best of several tries.

python benchmarks/wire.py [docker|local]

The last two rows use nothing of the wire. They are what the engine and Python cost on this machine.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

from grader.course.assignment import Course
from grader.files import write_folder
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, runtime_for
from grader.python.boot import ENVIRONMENT
from grader.python.runtime import Runtime
from grader.sandbox.container import Container, Sizes

ECHO = "import os\nwhile data := os.read(0, 4096): os.write(1, data)"
CODE = b"""
NUMBERS = list(range(1_000_000))
def same(value): return value
def size(items): return len(items)
def numbers(): return NUMBERS[:]
def repeat(function, times):
    for _ in range(times): function(1)
"""
TESTS = b"""
from timeit import repeat
import m

def best(action, number=1): return min(repeat(action, number=number, repeat=7)) / number

def test_costs(student):
    student.remark(f"| A call | {best(lambda: m.same(1), 1000) * 1e6:.0f} microseconds |")
    student.remark(f"| A callback | {best(lambda: m.repeat(lambda x: x, 1000)) * 1e3:.0f} microseconds |")
    student.remark(f"| A million numbers, out | {best(m.numbers) * 1e3:.0f} ms |")
    numbers = list(range(1_000_000))
    student.remark(f"| A million numbers, in | {best(lambda: m.size(numbers)) * 1e3:.0f} ms |")
"""
SETTINGS = b"title: Wire\nfiles: [m.py]\nlimits: {cpu_seconds: 60}\nquestions: [{id: q1, marks: 1}]"


def bare_echo_seconds(runtime: Runtime) -> float:
    echo = Container(runtime.image, ["python3", "-c", ECHO], ENVIRONMENT, Sizes(640, 64))
    tries = repeat(lambda: (echo.write(b"x"), echo.read(1, 10)), number=1000, repeat=7)
    echo.close()
    return min(tries) / 1000


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        files = {"reference/a/assignment.yaml": SETTINGS, "reference/a/m.py": CODE}
        write_folder(Path(folder), {"course.yaml": b"title: A", "tests_hidden/a/test_a.py": TESTS, **files})
        assignment = Course(Path(folder)).assignment("a")
        runtime = runtime_for(assignment, "local" if sys.argv[1:] == ["local"] else "docker")
        [result] = judge(Job(assignment, Work({"m.py": CODE}), 1, runtime))
    print("\n".join(result.remarks) or result.message)
    if runtime.kind == "docker":
        print(f"| One byte to a container and back | {bare_echo_seconds(runtime) * 1e6:.0f} microseconds |")
    making = min(repeat("list(range(1_000_000))", number=1, repeat=7))
    print(f"| `list(range(1_000_000))` | {making * 1e3:.0f} ms |")
