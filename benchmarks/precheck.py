"""The pre-check against plain pytest, which runs the same public tests on the same code in one process.

    [ROUNDS=15] python benchmarks/precheck.py [ASSIGNMENT ...]

Both are whole commands, run in turn on the reference solution. The target is a ratio of at most 1.5.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from grader.commands import starter
from grader.course.assignment import Assignment, Course
from grader.course.sources import sources
from grader.files import write_folder
from grader.release.publish import prepare

ROUNDS = int(os.environ.get("ROUNDS", 15))
ROOT = Path(__file__).resolve().parents[1]

# The least that lets the same tests run: `student` imports the code, with no loader, wire or limits.
PLUGIN = """
import importlib, importlib.machinery, pathlib, random, sys, types, pytest

class Student:
    notes, output = (), ""
    load = staticmethod(importlib.import_module)
    probes = property(lambda self: self.load("probes"))
    show = remark = staticmethod(lambda *args, **kwargs: None)

@pytest.fixture
def student(): return Student()
@pytest.fixture
def seed(): return 0
@pytest.fixture
def rng(): return random.Random(0)
@pytest.fixture
def data_dir(): return pathlib.Path("data")

class Stub(types.ModuleType):
    __path__ = []
    def __getattr__(self, name):
        if name.startswith("__"): raise AttributeError(name)
        return self
    def __call__(self, *args, **kwargs): return self
    def find_spec(self, name, *rest):
        return importlib.machinery.ModuleSpec(name, self) if name.partition(".")[0] in STUBS else None
    def create_module(self, spec): return Stub(spec.name)
    def exec_module(self, module): pass

sys.meta_path.insert(0, Stub("stubs"))
"""
SETTINGS = b"[pytest]\naddopts = -p plain_student\nmarkers =\n question\n hint\n needs\n limits\n"


def plain_copy(assignment: Assignment) -> dict[str, bytes]:
    """A notebook becomes a module. Stubbed libraries are spared here too, so that neither side draws."""
    stubs = {*assignment.spec.stubs, "IPython", "matplotlib"} - {*assignment.spec.packages}
    plugin = f"STUBS = {sorted(stubs)}\n{PLUGIN}".encode()
    files = {**assignment.provided, **assignment.public, "pytest.ini": SETTINGS, "plain_student.py": plugin}
    for name in assignment.spec.files:
        cells = (source.text for source in sources(name, assignment.solution[name]) if source.is_code)
        lines = [line for line in "\n".join(cells).split("\n") if not line.startswith(("%", "!"))]
        files[f"{Path(name).stem}.py"] = "\n".join(lines).encode()
    return files


def timed(folder: Path, *arguments: str) -> tuple[float, float]:
    """Wall and CPU seconds. Plug-ins that happen to be installed would only slow pytest down."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    start, used = time.perf_counter(), cpu()
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(arguments)} failed:\n{(done.stdout + done.stderr).decode()}")
    return time.perf_counter() - start, cpu() - used


def compare(course: Course, name: str, folder: Path) -> str:
    assignment = course.assignment(name)
    write_folder(
        folder / "ours", prepare(course, name) | {f: assignment.solution[f] for f in assignment.spec.files}
    )
    write_folder(folder / "plain", plain_copy(assignment))
    rounds = [
        (*timed(folder / "ours", "check.py"), *timed(folder / "plain", "-m", "pytest", "-q"))
        for _ in range(ROUNDS + 1)
    ]
    ours, our_cpu, plain, plain_cpu = map(median, zip(*rounds[1:], strict=True))  # the first fills caches
    return f"{name:16}{ours:9.2f} s{plain:9.2f} s{ours / plain:8.2f}{our_cpu / plain_cpu:11.2f}"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for example in ("function", "notebook"):
            starter.create(Path(scratch, "course"), example)
        courses = Course(Path(scratch, "course")), Course(ROOT)
        print(f"{'':16}{'pre-check':>11}{'pytest':>11}{'ratio':>8}{'CPU ratio':>11}")
        for course in courses:
            for name in course.names:
                if name in sys.argv or len(sys.argv) == 1:
                    print(compare(course, name, Path(scratch, name)), flush=True)


if __name__ == "__main__":
    main()
