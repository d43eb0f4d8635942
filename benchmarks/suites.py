"""Real test suites, unedited, with the library as "the student": do Fairmark's verdicts equal plain pytest's?

    python benchmarks/suites.py [NAME ...] [--mutants N] [--keep FOLDER] [--sandbox local] [--why]

The libraries come from their source archives on PyPI, and CPython's tests from this interpreter. Each test
runs outside the sandbox if it passes there on the right code, and `in_sandbox` otherwise. So does one that
makes so many calls that the wire takes over a second of the worker's time. A test "disagrees in silence" if
it gets a final verdict that plain pytest does not give.
"""

import argparse
import ast
import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.course.assignment import Assignment, Course
from grader.files import Files, read_folder, write_folder
from grader.intake.submission import Work
from grader.judge.grading import BrokenTests, Job, judge, plan, runtime_for
from grader.judge.results import SHORTFALLS, Outcome, TestResult

# By name: the requirement, the folder that holds the package, the package, and the tests.
LIBRARIES = {
    "toolz": ("toolz==1.2.0", ".", "toolz", "toolz/tests"),
    "more-itertools": ("more-itertools==11.2.1", ".", "more_itertools", "tests"),
    "semver": ("semver==3.2.2", "src", "semver", "tests"),
    "inflection": ("inflection==0.5.1", ".", "inflection", "test_inflection.py"),
    "boltons": ("boltons==26.2.0", ".", "boltons", "tests"),
}
STANDARD = ("textwrap", "graphlib", "fractions")
# A plugin for the plain run. It writes whether each test passed, and ends one that loops.
RECORDER = """
import json, signal, pytest
found = {}
def stop(*_): raise TimeoutError
signal.signal(signal.SIGPROF, stop)
def pytest_runtest_logstart(): signal.setitimer(signal.ITIMER_PROF, 10, 1)
def pytest_runtest_logfinish(): signal.setitimer(signal.ITIMER_PROF, 0)
def pytest_runtest_logreport(report):
    is_fine = report.passed or (isinstance(report, pytest.SubtestReport) and report.skipped)
    found[report.nodeid] = found.get(report.nodeid, True) and is_fine
def pytest_unconfigure(): json.dump(found, open("verdicts.json", "w"))
"""
# A conftest.py for the first run alone. Some tests make millions of calls, and would take an hour each.
TOO_MANY_CALLS = "too many calls"
IMPATIENCE = f"""
import signal, pytest
@pytest.fixture(autouse=True)
def impatience(student):
    signal.signal(signal.SIGVTALRM, lambda *_: student.review("{TOO_MANY_CALLS}"))
    signal.setitimer(signal.ITIMER_VIRTUAL, 1)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
"""


def fetch(name: str, folder: Path) -> tuple[Files, Files]:
    """The library's code, and its tests."""
    if name in STANDARD:
        stdlib = Path(sysconfig.get_path("stdlib"))
        code, test = f"{name}.py", f"test_{name}.py"
        return {code: (stdlib / code).read_bytes()}, {test: (stdlib / "test" / test).read_bytes()}
    requirement, parent, package, tests = LIBRARIES[name]
    if not (folder / name).exists():
        options = ["--quiet", "--no-deps", "--no-binary", name, "--dest", str(folder / name)]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, requirement], check=True)
    with tarfile.open(next((folder / name).glob("*.tar.gz"))) as archive:
        archive.extractall(folder / name, filter="data")
    root = next(path for path in (folder / name).iterdir() if path.is_dir())
    inside = {
        path: data for path, data in read_folder(root / parent).items() if path.startswith(f"{package}/")
    }
    code = {path: data for path, data in inside.items() if path.endswith(".py") and "/tests/" not in path}
    return code, {
        path: data for path, data in read_folder(root).items() if f"{path}/".startswith(f"{tests}/")
    }


def plain_pytest(code: Files, tests: Files, scratch: Path) -> dict[str, bool]:
    folder = scratch / "plain"
    shutil.rmtree(folder, ignore_errors=True)
    write_folder(folder, {**code, **tests, "recorder.py": RECORDER.encode(), "pytest.ini": b"[pytest]\n"})
    shadowed = [path.removesuffix(".py") for path in code if path.removesuffix(".py") in STANDARD]
    # pytest itself imports textwrap, and should not use a mutant of it.
    start = f"import sys, pytest; [sys.modules.pop(n, 0) for n in {shadowed}]; sys.path.insert(0, '.')"
    options = ["-p", "recorder", "--disable-plugin-autoload", "--continue-on-collection-errors", "--tb=no"]
    command = [sys.executable, "-Pc", f"{start}; pytest.main({[*options, *filter(_is_test, tests)]})"]
    environment = os.environ | {"PYTHONHASHSEED": "0", "PYTHONPATH": ""}
    subprocess.run(
        ["prlimit", f"--data={2 << 30}", *command], cwd=folder, capture_output=True, env=environment
    )
    verdicts = folder / "verdicts.json"
    return json.loads(verdicts.read_text()) if verdicts.exists() else {}


def _is_test(path: str) -> bool:
    return Path(path).name.startswith("test_") and path.endswith(".py")


def assignment(code: Files, tests: Files, inside: list[str], scratch: Path) -> Assignment:
    settings = {"title": "A", "files": list(code), "in_sandbox": inside, "limits": {"cpu_seconds": 10}}
    settings["questions"] = [{"id": "q1", "marks": 1}]
    files = {"course.yaml": b"title: Suites", "reference/a/assignment.yaml": json.dumps(settings).encode()}
    files |= {f"reference/a/{path}": data for path, data in code.items()}
    files |= {f"tests_hidden/a/{path}": data for path, data in tests.items() if path not in code}
    shutil.rmtree(scratch / "course", ignore_errors=True)
    write_folder(scratch / "course", files)
    return Course(scratch / "course").assignment("a")


def verdicts(course: Assignment, code: Files, sandbox: str) -> dict[str, TestResult]:
    runtime = runtime_for(course, sandbox)  # type: ignore[arg-type]
    results = judge(Job(course, Work(code), 1, runtime, doubts_tests=False))
    return {result.id.removeprefix("hidden/"): result for result in results}


def mutant(code: Files, rng: random.Random) -> Files:
    """The code with a few operators or constants changed, each inside a function."""
    swaps = {ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Is: ast.IsNot}
    trees = {path: ast.parse(data) for path, data in code.items()}
    functions = [n for tree in trees.values() for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)]
    nodes = [node for function in functions for node in ast.walk(function)]
    places = [node for node in nodes if isinstance(node, ast.Compare) and type(node.ops[0]) in swaps]
    places += [node for node in nodes if isinstance(node, ast.Return) and node.value]
    for node in rng.sample(places, 1 + len(places) // 150):
        if isinstance(node, ast.Compare):
            node.ops[0] = swaps.get(type(node.ops[0]), ast.Eq)()
        else:
            node.value = ast.Constant(None)
    return {path: ast.unparse(tree).encode() for path, tree in trees.items()}


def measure(name: str, options: argparse.Namespace, scratch: Path) -> None:
    code, tests = fetch(name, options.keep or scratch)
    right = plain_pytest(code, tests, scratch)
    inside: list[str] = []
    impatient = tests | {"conftest.py": IMPATIENCE.encode()}
    try:
        plan(course := assignment(code, impatient, inside, scratch))
    except BrokenTests as error:  # these files cannot be imported outside
        print(error if options.why else "", file=sys.stderr)
        inside += [line.partition(": ")[0].removeprefix("tests_hidden/a/") for line in str(error).split("\n")]
        course = assignment(code, impatient, inside, scratch)
    first = verdicts(course, code, options.sandbox)
    counts: Counter[str] = Counter()
    for id, result in first.items():
        if result.outcome is not Outcome.PASSED and right.get(id):
            if options.why:
                print(f"{id}: {result.message[:200]!r}", file=sys.stderr)
            inside.append(id)
            counts["slow"] += TOO_MANY_CALLS in result.message
    course = assignment(code, tests, inside, scratch)
    is_inside = {test.id.removeprefix("hidden/"): test.in_sandbox for test in plan(course)}
    final = verdicts(course, code, options.sandbox)
    for id in (id for id, has_passed in right.items() if has_passed):
        if id in final and final[id].outcome is Outcome.PASSED:
            counts["inside" if is_inside[id] else "outside"] += 1
        else:
            counts["refused"] += 1
            print(f"REFUSED {id}: {final[id].message[:200] if id in final else 'absent'!r}", file=sys.stderr)
    rng = random.Random(name)
    for _ in range(options.mutants):
        changed = mutant(code, rng)
        plain = plain_pytest(changed, tests, scratch)
        for id, result in verdicts(course, changed, options.sandbox).items():
            if id not in right or not right[id] or final[id].outcome is not Outcome.PASSED:
                continue
            if result.outcome not in (Outcome.PASSED, *SHORTFALLS):
                counts["aloud"] += 1
            elif plain.get(id, False) == (result.outcome is Outcome.PASSED):
                counts["agree"] += 1
                counts["caught"] += not plain.get(id, False)
            else:
                counts["silent"] += 1
                print(f"SILENT {id}: {result.outcome} {result.message[:200]!r}", file=sys.stderr)
    keys = ("outside", "inside", "slow", "refused", "agree", "caught", "aloud", "silent")
    print(
        "|",
        " | ".join(map(str, (name, sum(right.values()), *(counts[key] for key in keys)))),
        "|",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=[*LIBRARIES, *STANDARD])
    parser.add_argument("--mutants", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="keep the downloads here")
    parser.add_argument("--sandbox", default="docker")
    parser.add_argument("--why", action="store_true", help="say why each test must run inside")
    options = parser.parse_args()
    print(
        "| Suite | Tests | Agree outside | Agree inside | of which for speed | Refused "
        "| Mutants: agree | of which fail | To a person | Silent |"
    )
    print("|---" * 10 + "|")
    with TemporaryDirectory() as scratch:
        for name in options.names:
            measure(name, options, Path(scratch))


if __name__ == "__main__":
    main()
