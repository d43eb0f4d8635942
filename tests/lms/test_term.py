import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.docker
def test_a_small_invented_term_runs_from_launch_to_marks():
    command = [sys.executable, ROOT / "benchmarks/term.py", "--students=6", "--lms=canvas", "--jobs=1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "marks are right" in done.stdout
