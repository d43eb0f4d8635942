"""The autograder's zip, run as root in a container that is laid out like Gradescope's."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from zipfile import ZipFile

import pytest

from grader.python.runtime import docker_runtime
from grader.release.platforms import for_gradescope
from grader.release.vendor import LIBRARIES
from grader.sandbox import engine
from tests.release import starter
from tests.support import missing

SNOOP = """
import glob, os

def median(numbers):
    seen = [f"uid {os.getuid()}"]
    for pattern in ("/autograder/**", "/tmp/**", "/proc/*/cwd/test_*", "/proc/*/root/autograder/*"):
        seen += [path for path in glob.glob(pattern, recursive=True) if "test_" in path or ".json" in path]
    try:
        open("/autograder/results/results.json", "w").write('{"score": 99}')
    except OSError as error:
        seen.append(type(error).__name__)
    raise LookupError(f"{seen} given {numbers}")
"""


def autograde(course, tmp_path, code):
    """The exit status, and results.json if there is one."""
    for_gradescope(course, "median", tmp_path / "autograder.zip")
    archive = ZipFile(tmp_path / "autograder.zip")
    assert all(archive.getinfo(name).external_attr >> 16 & 1 for name in ("setup.sh", "run_autograder"))
    files = {f"source/{name}": archive.read(name) for name in archive.namelist()}
    files["run_autograder"] = files["source/run_autograder"]
    files["submission/work/Median.py"] = code.encode()
    files["results/stdout"] = b""
    files["submission_metadata.json"] = json.dumps({"users": [{"email": "mira@example.org"}]}).encode()
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"autograder/{name}")
            entry.size, entry.mode = len(data), 0o777
            tar.addfile(entry, io.BytesIO(data))
        # The image stands in for what setup.sh installs.
        link = tarfile.TarInfo("opt/fairmark/bin/python")
        link.type, link.linkname = tarfile.SYMTYPE, "/python/bin/python3"
        tar.addfile(link)
    api = engine.client()
    limits = api.create_host_config(mem_limit="768m", pids_limit=200, tmpfs={"/tmp": "mode=1777"})
    container = api.create_container(
        docker_runtime([each for each in LIBRARIES if "ipython" not in each], None).image,
        ["/autograder/run_autograder"],
        working_dir="/autograder",
        network_disabled=True,
        host_config=limits,
    )["Id"]
    try:
        api.put_archive(container, "/", buffer.getvalue())
        api.start(container)
        status = api.wait(container, timeout=300)["StatusCode"]
        print(api.logs(container).decode())
        stream, _ = api.get_archive(container, "/autograder/results")
        with tarfile.open(fileobj=io.BytesIO(b"".join(stream))) as tar:
            is_there = "results/results.json" in tar.getnames()
            return status, json.load(tar.extractfile("results/results.json")) if is_there else None
    finally:
        api.remove_container(container, force=True)


@pytest.mark.docker
def test_marks_are_those_of_grading(course, tmp_path):
    with (course.root / "reference/median/assignment.yaml").open("a") as settings:
        settings.write("per_student_seeds: true\npolicy: {due: 2026-12-04T23:59Z}\n")
    code = starter.SOLUTION.replace("ordered = sorted(numbers)", "numbers.sort(); ordered = numbers")
    status, results = autograde(course, tmp_path, code)
    assert (status, results["score"]) == (0, 8.75)
    question = results["tests"][0]
    assert (question["score"], question["max_score"], question["visibility"]) == (8.75, 10, "after_published")
    assert "Hint: `list.sort` changes the caller's list" in question["output"]


@pytest.mark.docker
def test_the_students_code_cannot_read_the_tests_or_write_the_results(course, tmp_path):
    status, results = autograde(course, tmp_path, starter.SOLUTION + SNOOP)
    assert (status, results["score"]) == (0, 0)
    assert "['uid 61000', 'PermissionError'] given [9, 1, 4]" in results["tests"][1]["output"]
    assert "given" not in results["tests"][0]["output"]
    assert results["stdout_visibility"] == "hidden"


@pytest.mark.docker
def test_a_fault_in_a_test_gives_no_score(course, tmp_path):
    (course.root / "tests_hidden/median/test_median.py").write_text(starter.HIDDEN.replace("rng.s", "rgn.s"))
    assert autograde(course, tmp_path, starter.SOLUTION) == (1, None)


def test_setup_builds_the_courses_own_python_or_stops(course):
    """The real script, with PyPI, into a folder that the guest's user can reach."""
    if os.getuid() != 0:
        missing("setup.sh runs as root")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for_gradescope(course, "median", folder / "autograder.zip")
        ZipFile(folder / "autograder.zip").extractall(folder / "source")

        def set_up(prefix):
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # a python3 with pip
            settings = {"FAIRMARK_PREFIX": str(folder / prefix), "UV_PYTHON_DOWNLOADS": "never", "PATH": path}
            command = ["bash", folder / "source/setup.sh"]
            return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)

        (folder / "source/python-version").write_text("/usr/bin/python3")  # one that the guest can reach
        done = set_up("right")
        assert (done.returncode, done.stdout) == (0, "The reference passes 9 of 9 tests.\n"), done.stderr
        (folder / "source/python-version").write_text("3.99")
        done = set_up("other")
        assert (done.returncode, "Python 3.99 could not be had" in done.stderr) == (1, True)
