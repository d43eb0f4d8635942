import shutil
from functools import cache

import pytest
from hypothesis import settings

from grader.gradebook.database import set_up
from grader.sandbox import engine
from grader.sandbox.errors import NoEngine
from tests.support import TOY, missing, write

set_up()  # so that tests can import the gradebook
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@cache
def engine_problem():
    try:
        return engine.check()
    except NoEngine as error:
        return str(error)


def pytest_runtest_setup(item):
    if item.get_closest_marker("docker") and engine_problem():
        missing(engine_problem())
    if item.get_closest_marker("browser") and not shutil.which("chromium"):
        missing("There is no `chromium` on the PATH.")


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A course with one small assignment, `toy`: two public and two hidden tests, of 5 marks each."""
    monkeypatch.setenv("FAIRMARK_HOME", str(tmp_path / "home"))
    return write(tmp_path / "course", TOY)
