import pytest

from tests.steadiness.running import Class


@pytest.fixture
def invented(toy, monkeypatch):
    monkeypatch.delenv("FAIRMARK_DATABASE_URL", raising=False)
    students = Class(toy)
    yield students
    students.close()
