"""What many tests share: a toy course, and a way to call the command as a user would."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).resolve().parent.parent

RIGHT = """\
def is_latin(square):
    wanted = list(range(1, len(square) + 1))
    return all(sorted(line) == wanted for line in [*square, *zip(*square)])
"""
WRONG = RIGHT.replace("[*square, *zip(*square)]", "square")  # checks rows only: 15 of 20

TOY = {
    "course.yaml": "title: Toy course\ntimezone: Europe/London\n",
    "reference/toy/assignment.yaml": """
        title: Toy
        files: [toy.py]
        limits: {cpu_seconds: 1, memory_mb: 128}
        questions:
          - {id: q1, title: The checker, marks: 20}
        """,
    "reference/toy/handout.md": "# Toy\n\nWrite `is_latin(square)` in toy.py.\n",
    "reference/toy/toy.py": '''
        def is_latin(square):
            """Does each row and column hold 1..N once?"""
            # BEGIN SOLUTION
            numbers = set(range(1, len(square) + 1))
            columns = zip(*square, strict=True)
            return all(set(line) == numbers for line in (*square, *columns))
            # END SOLUTION
        ''',
    "reference/toy/test_public.py": '''
        import pytest

        @pytest.mark.question("q1")
        def test_accepts_a_small_square(student):
            """Accepts a small square."""
            assert student.load("toy").is_latin([[1, 2], [2, 1]]) is True

        @pytest.mark.question("q1")
        def test_rejects_a_bad_row(student):
            """Rejects a repeat in a row."""
            assert student.load("toy").is_latin([[1, 1], [2, 2]]) is False
        ''',
    "tests_hidden/toy/test_toy.py": '''
        import pytest

        @pytest.mark.question("q1")
        def test_accepts_a_larger_square(student, rng):
            """Accepts a larger square."""
            row = rng.sample(range(1, 6), 5)
            assert student.load("toy").is_latin([row[i:] + row[:i] for i in range(5)]) is True

        @pytest.mark.question("q1")
        @pytest.mark.hint("Check the columns too.")
        def test_rejects_a_bad_column(student):
            """Rejects a repeat in a column."""
            assert student.load("toy").is_latin([[3, 1, 2], [3, 1, 2], [1, 2, 3]]) is False
        ''',
}


def write(folder, files):
    """Write text (dedented) or bytes below a folder, and return the folder."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return Path(folder)


def fairmark(*args, cwd=None, env=None):
    command = [sys.executable, str(ROOT / "cli.py"), *map(str, args)]
    return subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True)


def course_module(assignment, file):
    """Import a file of the course, which may import its neighbours, leaving none of them in sys.modules."""
    folders = [ROOT / "reference" / assignment, ROOT / "tests_hidden" / assignment]
    path = next(folder / file for folder in folders if (folder / file).exists())
    spec = importlib.util.spec_from_file_location(path.stem, path)
    before = sys.path[:]
    sys.path[:0] = map(str, folders)
    try:
        module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    finally:
        sys.path[:] = before
        for neighbour in (file for folder in folders for file in folder.glob("*.py")):
            sys.modules.pop(neighbour.stem, None)


def missing(what):
    """Skip a test for want of something, except in CI, where nothing may be lacking."""
    import pytest

    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)
