"""The one-function assignment in each grader's own way. Only `grade` is timed."""

import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple
from xml.etree import ElementTree

import psutil
from one_function import CASES, RIGHT

from grader.files import write_folder
from grader.python import boot
from grader.python.runtime import docker_runtime
from grader.sandbox import container, engine
from grader.workers.pool import default_jobs

Marks = list[float | None]  # None where the grader gave no mark
PATIENCE = 60  # seconds, for one submission


def tests(header: str, template: str) -> bytes:
    cases = (template.format(n=n, square=square, expected=ok) for n, (square, ok) in enumerate(CASES))
    return (header + "".join(cases)).encode()


_PLAIN_TEST = "\ndef test_{n}():\n    expected = {expected}\n    assert is_latin({square}) == expected\n"
PLAIN_TESTS = tests("from toy import is_latin\n", _PLAIN_TEST)  # Fairmark and pytest get the same file


class Toy(NamedTuple):
    """An assignment for Fairmark and pytest. Each test is worth a mark."""

    solution: bytes = RIGHT.encode()
    tests: bytes = PLAIN_TESTS
    marks: int = len(CASES)


def run(*command: object, cwd: Path, seconds: float = 3600) -> bool:
    """Whether the command ended in time. If not, it is killed with all that it started."""
    environment = {
        k: v for k, v in os.environ.items() if k not in ("FAIRMARK_HOME", "PYTHONDONTWRITEBYTECODE")
    }
    environment["PATH"] = f"{Path(str(command[0])).parent}{os.pathsep}{environment['PATH']}"
    with (cwd / "log.txt").open("a") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        for child in psutil.Process(process.pid).children(recursive=True):
            child.kill()
        process.kill()
        process.wait()
        return False
    return True


class Grader:
    """By default, one submission at a time in each of several threads."""

    def __init__(self, scratch: Path, peers: Path, toy: Toy | None = None) -> None:
        self.toy = toy or Toy()
        self.home, self.peers, self.jobs = Path(mkdtemp(dir=scratch)), peers, default_jobs()
        self.prepare()

    def prepare(self) -> None:
        pass

    def folder(self, files: dict[str, bytes]) -> Path:
        folder = Path(mkdtemp(dir=self.home))
        folder.chmod(0o777)
        write_folder(folder, files)
        return folder

    def grade_one(self, code: bytes) -> float | None:
        raise NotImplementedError

    def grade(self, codes: list[bytes]) -> Marks:
        def attempt(code: bytes) -> float | None:
            with suppress(OSError, ValueError, ElementTree.ParseError):
                return self.grade_one(code)
            return None

        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(attempt, codes))


class Fairmark(Grader):
    def prepare(self) -> None:
        docker_runtime([], None)

    def grade(self, codes: list[bytes]) -> Marks:
        settings = f"title: Toy\nfiles: [toy.py]\nquestions: [{{id: q1, marks: {self.toy.marks}}}]"
        course = {
            "course.yaml": b"title: Toy",
            "reference/toy/assignment.yaml": settings.encode(),
            "reference/toy/toy.py": self.toy.solution,
            "tests_hidden/toy/test_toy.py": self.toy.tests,
        }
        self.course = self.folder(course | {f"class/s{n}/toy.py": code for n, code in enumerate(codes)})
        self.again()
        results = (self.course / f"out/staff/s{n}/result.json" for n in range(len(codes)))
        return [json.loads(path.read_bytes())["auto_marks"] for path in results]

    def again(self) -> None:
        run(
            sys.executable,
            Path(__file__).parents[1] / "cli.py",
            "grade",
            "toy",
            "class",
            "--out",
            "out",
            cwd=self.course,
        )


def _confined(image: str, arguments: list[str], binds: list[str]) -> None:
    """Run a container with Fairmark's settings."""
    api = engine.client()
    options = container.settings(image, ["python3", *arguments], boot.ENVIRONMENT, container.Sizes(640, 64))
    options["HostConfig"] |= {"Binds": binds, "AutoRemove": False}
    options |= {"OpenStdin": False, "WorkingDir": "/work" if binds else "/"}
    created = api.create_container_from_config(options)["Id"]
    try:
        api.start(created)
        api.wait(created, timeout=PATIENCE)
    finally:
        api.remove_container(created, force=True)


class EmptyContainer(Grader):
    def prepare(self) -> None:
        self.image = docker_runtime([], None).image

    def grade_one(self, code: bytes) -> None:
        _confined(self.image, ["--version"], [])


class Pytest(Grader):
    """In `docker run --network none`."""

    def prepare(self) -> None:
        self.image = docker_runtime(["pytest"], None).image

    def contain(self, folder: Path, arguments: list[str], binds: list[str]) -> None:
        mounts = [part for bind in binds for part in ("--volume", bind)]
        options = ["--rm", "--network=none", "--cidfile=id", "--workdir=/work", *mounts]
        if not run(
            "docker", "run", *options, self.image, "python3", *arguments, cwd=folder, seconds=PATIENCE
        ):
            run("docker", "rm", "--force", (folder / "id").read_text(), cwd=folder)

    def grade_one(self, code: bytes) -> float:
        folder = self.folder({"toy.py": code, "test_toy.py": self.toy.tests})
        arguments = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "--junitxml=result.xml"]
        self.contain(folder, arguments, [f"{folder}:/work"])
        return sum(len(case) == 0 for case in ElementTree.parse(folder / "result.xml").iter("testcase"))


class ConfinedPytest(Pytest):
    """Through the engine's API, with Fairmark's settings."""

    def contain(self, folder: Path, arguments: list[str], binds: list[str]) -> None:
        _confined(self.image, arguments, binds)


class GradescopeUtils(Pytest):
    """Its JSON runner, in `docker run --network none`."""

    RUNNER = b"""
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
with open("result.json", "w") as stream:
    JSONTestRunner(visibility="visible", stream=stream).run(unittest.defaultTestLoader.discover("."))
"""

    def grade_one(self, code: bytes) -> float:
        header = "import unittest\nfrom gradescope_utils.autograder_utils.decorators import weight\n"
        header += "from toy import is_latin\n\nclass TestToy(unittest.TestCase):"
        test = "\n    @weight(1)\n    def test_{n}(self):\n        expected = {expected}\n"
        test += "        self.assertEqual(is_latin({square}), expected)\n"
        folder = self.folder({"toy.py": code, "test_toy.py": tests(header, test), "run.py": self.RUNNER})
        package = next(self.peers.glob("lib/*/site-packages/gradescope_utils"))
        self.contain(folder, ["run.py"], [f"{folder}:/work", f"{package}:/work/gradescope_utils:ro"])
        return float(json.loads((folder / "result.json").read_bytes())["score"])


class Otter(Grader):
    """`otter run`, which has no sandbox, once on each core."""

    def prepare(self) -> None:
        self.jobs = os.cpu_count() or 1
        header = "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q1'\n"
        test = "\n@test_case(points=1, hidden=True)\ndef test_{n}(is_latin):\n    expected = {expected}\n"
        test += "    assert is_latin({square}) == expected\n"
        write_folder(self.home, {"tests/q1.py": tests(header, test)})
        run(self.peers / "bin/otter", "generate", "--no-requirements", "--no-environment", cwd=self.home)

    def grade_one(self, code: bytes) -> float:
        folder, zipped = self.folder({"toy.py": code}), self.home / "autograder.zip"
        run(self.peers / "bin/otter", "run", "-a", zipped, "toy.py", cwd=folder, seconds=PATIENCE)
        report = json.loads((folder / "results.json").read_bytes())
        return float(report.get("score") or sum(test.get("score", 0) for test in report["tests"]))


class Nbgrader(Grader):
    """`nbgrader autograde`, which has no sandbox, on one batch for each core."""

    def prepare(self) -> None:
        def cell(id: str, source: str, is_test: bool) -> dict[str, Any]:
            kind = {"grade": is_test, "locked": is_test, "solution": not is_test, "task": False}
            label = kind | {"grade_id": id, "schema_version": 3} | ({"points": 1} if is_test else {})
            blank = {"cell_type": "code", "execution_count": None, "outputs": []}
            return blank | {"source": source, "metadata": {"nbgrader": label}}

        cells = [cell("answer", RIGHT, False)] + [
            cell(f"test{n}", f"expected = {ok}\nassert is_latin({square}) == expected", True)
            for n, (square, ok) in enumerate(CASES)
        ]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": kernel, "cells": cells}
        source = {"source/toy/toy.ipynb": json.dumps(notebook).encode()}
        self.courses = [self.folder(source) for _ in range(os.cpu_count() or 1)]
        for course in self.courses:
            run(self.peers / "bin/nbgrader", "generate_assignment", "toy", cwd=course)
        self.graded = 0

    def grade(self, codes: list[bytes]) -> Marks:
        names = [f"s{self.graded + n}" for n in range(len(codes))]
        self.graded += len(codes)
        places = [self.courses[n % len(self.courses)] for n in range(len(codes))]
        for name, course, code in zip(names, places, codes, strict=True):
            notebook = json.loads((course / "release/toy/toy.ipynb").read_bytes())
            notebook["cells"][0]["source"] = code.decode("utf-8-sig")
            write_folder(course, {f"submitted/{name}/toy/toy.ipynb": json.dumps(notebook).encode()})
        with ThreadPoolExecutor() as pool:
            for course in self.courses:
                pool.submit(run, self.peers / "bin/nbgrader", "autograde", "toy", cwd=course)
        return [self._marks(course, name) for name, course in zip(names, places, strict=True)]

    @staticmethod
    def _marks(course: Path, name: str) -> float | None:
        """Straight from its gradebook, so that `nbgrader export` does not count against it."""
        query = """SELECT sum(auto_score) FROM grade JOIN submitted_notebook n ON n.id = grade.notebook_id
            JOIN submitted_assignment a ON a.id = n.assignment_id WHERE student_id = ?"""
        with closing(sqlite3.connect(course / "gradebook.db")) as database:
            marks: float | None = database.execute(query, [name]).fetchone()[0]
        return marks
