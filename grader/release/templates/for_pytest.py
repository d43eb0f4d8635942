"""Lets plain `pytest`, an editor's test buttons and a debugger run the public tests. pytest.ini loads it."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parents[1]
ADVICE = (
    "Run `python check.py` once, and then use the Python in .venv (in an editor, as the interpreter). "
    "Or install into this one: python -m pip install -r .precheck/requirements.txt"
)


def pytest_configure(config: pytest.Config) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        raise pytest.UsageError(f"These tests need Python 3.11 or later. {ADVICE}")
    try:
        import msgspec

        from grader.client.manifest import read_kit
        from grader.client.work import read_own
        from grader.course.test_files import is_test_file
        from grader.errors import FairmarkError
        from grader.judge.pytest_plugin import configure
    except ImportError as error:
        raise pytest.UsageError(f"This Python lacks {error.name}. {ADVICE}") from None
    try:
        manifest, assignment = read_kit(HERE)
        # A test file that students hand in is for pytest to collect, as it would any other.
        code = tuple(path for path in assignment.spec.files if not is_test_file(path))
        assignment = replace(assignment, spec=msgspec.structs.replace(assignment.spec, files=code))
        configure(config, assignment, read_own(HERE, manifest), HERE)
    except FairmarkError as error:
        raise pytest.UsageError(str(error)) from None
