"""Fairmark beside Otter, on an invented class of pandas notebooks that were made from Otter's handout.

    python benchmarks/notebooks.py PEERS [--size 100]

PEERS is an environment with otter-grader, ipykernel, pandas and matplotlib. Both graders get all the cores,
and Otter runs with no sandbox. A third of the notebooks have a wrong answer, and half draw a chart.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from grader.course.assignment import Course
from grader.files import write_folder
from grader.python.runtime import runtime_for

CLI = Path(__file__).resolve().parents[1] / "cli.py"
SALES = "city,units\n" + "".join(f"{'ABCD'[row % 4]},{row % 7}\n" for row in range(2800))
CHECKS = {
    "total": "total == 8400",
    "by_city": "dict(by_city) == dict.fromkeys('ABCD', 2100)",
    "share": "share('A') == 0.25",
}
SETTINGS = """\
title: Sales
files: [sales.ipynb]
packages: [pandas, matplotlib]
questions: [{id: q1, marks: 3}]
"""


def run(*command: object, cwd: Path) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "FAIRMARK_HOME"}
    environment["PATH"] = f"{Path(str(command[0])).parent}{os.pathsep}{environment['PATH']}"
    subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, check=True)


def is_wrong(student: int) -> bool:
    return student % 3 == 2


def notebook(student: int) -> bytes:
    sources = [
        f"# Student {student}\nimport otter\ngrader = otter.Notebook()",
        "import pandas as pd\nsales = pd.read_csv('data/sales.csv')\nsales.head()",
        "total = int(sales.units.count())" if is_wrong(student) else "total = int(sales.units.sum())",
        "by_city = sales.groupby('city').units.sum().to_dict()",
        "def share(city):\n    return by_city[city] / sum(by_city.values())\nshare('B')",
        "%matplotlib inline\nsales.hist()" if student % 2 else "sales.describe()",
        "grader.check('q1')",
    ]
    document = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    document.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return str(nbformat.writes(document)).encode()


def with_fairmark(home: Path, size: int) -> tuple[float, list[float]]:
    tests = "import pytest\npytestmark = pytest.mark.question('q1')\n" + "".join(
        f"def test_{name}(student):\n    {name} = student.load('sales').{name}\n    assert {check}\n"
        for name, check in CHECKS.items()
    )
    course = {"course.yaml": "title: Data", "reference/sales/assignment.yaml": SETTINGS}
    course |= {"data/sales/sales.csv": SALES, "tests_hidden/sales/test_sales.py": tests}
    write_folder(home, {path: text.encode() for path, text in course.items()})
    write_folder(home, {"reference/sales/sales.ipynb": notebook(0)})
    write_folder(home, {f"class/s{n}/sales.ipynb": notebook(n) for n in range(size)})
    runtime_for(Course(home).assignment("sales"), "docker")  # the image is built once, and is not timed
    start = time.perf_counter()
    run(sys.executable, CLI, "grade", "sales", "class", "--out", "out", cwd=home)
    seconds = time.perf_counter() - start
    results = (home / f"out/staff/s{n}/result.json" for n in range(size))
    return seconds, [json.loads(path.read_bytes())["auto_marks"] for path in results]


def with_otter(home: Path, size: int, otter: Path) -> tuple[float, list[float]]:
    tests = "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q1'\n" + "".join(
        f"@test_case(points=1)\ndef test_{name}({name}):\n    assert {check}\n"
        for name, check in CHECKS.items()
    )
    write_folder(home, {"tests/q1.py": tests.encode(), "data/sales.csv": SALES.encode()})
    write_folder(home, {f"s{n}/sales.ipynb": notebook(n) for n in range(size)})
    run(otter, "generate", "--no-requirements", "--no-environment", "data", cwd=home)

    def grade(student: int) -> float:
        folder = home / f"s{student}"
        run(otter, "run", "-a", home / "autograder.zip", "sales.ipynb", cwd=folder)
        report = json.loads((folder / "results.json").read_bytes())
        return float(sum(test.get("score", 0) for test in report["tests"]))

    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        marks = list(pool.map(grade, range(size)))
    return time.perf_counter() - start, marks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--size", type=int, default=100)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        ours, our_marks = with_fairmark(Path(scratch, "fairmark"), given.size)
        theirs, their_marks = with_otter(Path(scratch, "otter"), given.size, given.peers / "bin/otter")
    expected = [2 if is_wrong(student) else 3 for student in range(given.size)]
    if not our_marks == their_marks == expected:
        print(f"The marks are wrong.\nFairmark: {our_marks}\nOtter: {their_marks}")
        return 1
    print(f"{given.size} notebooks: Fairmark {ours:.1f} s, Otter {theirs:.1f} s ({theirs / ours:.1f} times).")
    return 0


if __name__ == "__main__":
    sys.exit(main())
