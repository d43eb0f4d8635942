"""Lets plain `pytest`, an editor's test buttons and a debugger run the public tests."""

import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ADVICE = (
    "Run `python check.py` once, and then use the Python in .venv (in an editor, as the interpreter). "
    "Or install into this one: python -m pip install -r .precheck/requirements.txt"
)


def pytest_configure(config: pytest.Config) -> None:
    if sys.version_info < (3, 11) or int(pytest.__version__.split(".")[0]) < 9:
        raise pytest.UsageError(f"These tests need Python 3.11 and pytest 9, or later. {ADVICE}")
    sys.path.insert(0, str(HERE / ".precheck"))
    try:
        from grader.client.main import configure_pytest

        configure_pytest(config, HERE)
    except ImportError as error:
        raise pytest.UsageError(f"This Python lacks {error.name}. {ADVICE}") from None
