import shutil

import pytest

from tests.gradebook.conftest import desk, empty_sqlite, postgres  # noqa: F401  # fixtures
from tests.marking.invented_class import grade_class, serving


@pytest.fixture(scope="session")
def graded(tmp_path_factory):
    """A course whose invented class has been graded. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("graded")
    grade_class(folder)
    return folder


@pytest.fixture(scope="module")
def site(graded, tmp_path_factory):
    with serving(shutil.copytree(graded, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True)) as server:
        yield server
