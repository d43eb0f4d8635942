"""The fixtures and markers that tests may use, the same in grading and under plain pytest."""

import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from grader.files import digest
from grader.judge.results import TestInfo
from grader.judge.student import Student

MARKERS = {
    "question": "question(id, weight=1, option=''): the question that this test earns marks for",
    "hint": "hint(text): shown when the test does not pass",
    "needs": "needs(name, ...): run only if these earlier tests passed",
    "limits": "limits(cpu_seconds=N): this test's time limit",
}


class Fixtures:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.current: tuple[Student, int] | None = None

    def begin(self, student: Student, test: TestInfo, secret: int) -> None:
        seed = int(digest(secret if test.hidden else 0, test.id)[:8], 16)
        random.seed(seed)
        self.current = student, seed

    def pytest_configure(self, config: pytest.Config) -> None:
        for line in MARKERS.values():
            config.addinivalue_line("markers", line)

    @pytest.fixture
    def student(self) -> Student:
        assert self.current
        return self.current[0]

    @pytest.fixture
    def seed(self) -> int:
        assert self.current
        return self.current[1]

    @pytest.fixture
    def rng(self) -> random.Random:
        assert self.current
        return random.Random(self.current[1])

    @pytest.fixture(scope="session")
    def data_dir(self) -> Path:
        return self.data

    @pytest.fixture
    def tmp_path(self) -> Iterator[Path]:
        """In place of pytest's, which keeps every folder until the session ends."""
        with TemporaryDirectory() as folder:
            yield Path(folder)
