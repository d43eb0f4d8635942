"""A reader that has gone, as `head` does, stops nothing."""

import os
import subprocess
import sys

from tests.support import RIGHT, ROOT, write


def unread(folder, *arguments, stderr=subprocess.PIPE):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        return subprocess.run([sys.executable, *arguments], cwd=folder, stdout=pipe, stderr=stderr, text=True)


def test_the_precheck_still_writes_its_results(solved):
    done = unread(solved, "-u", "check.py", "--junit", "junit.xml")
    assert (done.returncode, done.stderr) == (0, "")
    assert (solved / "junit.xml").exists()


def test_grading_still_writes_its_reports(toy):
    write(toy, {"class/ann/toy.py": RIGHT})
    arguments = ("grade", "toy", "class", "--out", "out", "--sandbox", "local", "-j", "1")
    assert unread(toy, ROOT / "cli.py", *arguments, stderr=subprocess.STDOUT).returncode == 0
    assert "ann,graded,20,20" in (toy / "out/marks.csv").read_text()
