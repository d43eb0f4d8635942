"""What counts against a student's time, and what does not."""

import pytest

from tests.judge.judging import outcomes, rewrite
from tests.support import RIGHT


@pytest.mark.docker
def test_half_a_message_does_not_stop_the_clock(toy):
    code = """
        import os, time
        def is_latin(square):
            for descriptor in range(3, 20):
                try: os.write(descriptor, b"x")
                except OSError: pass
            time.sleep(1000)
    """
    tests = "def test_one(student):\n    assert student.load('toy').is_latin([[1]])"
    assert outcomes(rewrite(toy, tests), code) == ["timeout"]


def test_waiting_for_the_test_is_not_sleep(toy):
    tests = """
        import time
        def test_slowly(student):
            for _ in range(45):
                assert student.load("toy").is_latin([[1]])
                time.sleep(0.06)
    """
    assert outcomes(rewrite(toy, tests), RIGHT, "local") == ["passed"]
