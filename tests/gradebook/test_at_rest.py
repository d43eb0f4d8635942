"""What is on disk once a command has ended, and what is said of a damaged gradebook."""

import shutil
import sqlite3
import time
from contextlib import closing
from zipfile import ZipFile

import pytest

from grader.gradebook.database import FILE, WAIT_SECONDS
from tests.support import fairmark, write
from tests.web.serving import Server, Visitor


@pytest.fixture
def gradebook(toy, tmp_path, monkeypatch):
    monkeypatch.delenv("FAIRMARK_DATABASE_URL", raising=False)
    enrol(toy, "ann")
    return tmp_path / "home" / FILE


def enrol(course, student):
    write(course, {"roster.csv": f"id,name\n{student},{student.title()} Lee\n"})
    done = fairmark("roster", "roster.csv", cwd=course)
    assert (done.returncode, done.stderr) == (0, "")


def in_a_copy(gradebook, query="SELECT id FROM gradebook_student ORDER BY id"):
    with closing(sqlite3.connect(shutil.copy(gradebook, gradebook.with_name("copy")))) as database:
        return [row[0] for row in database.execute(query)]


def test_the_main_file_holds_everything_after_a_command(gradebook):
    assert in_a_copy(gradebook) == ["ann"]
    assert not gradebook.with_name(f"{FILE}-wal").exists()


def test_a_command_does_not_wait_for_a_reader(toy, gradebook):
    with closing(sqlite3.connect(gradebook)) as reader:
        reader.executescript("BEGIN; SELECT * FROM gradebook_student")
        start = time.monotonic()
        enrol(toy, "bob")
        assert time.monotonic() - start < WAIT_SECONDS / 2


def test_the_main_file_holds_everything_beside_and_after_the_service(toy, gradebook):
    with Server(toy, env={"FAIRMARK_HOME": str(gradebook.parent)}) as server:
        enrol(toy, "bob")
        assert in_a_copy(gradebook) == ["ann", "bob"]
        Visitor(server).join(server.link, name="Ines Duarte", username="ines")
    assert in_a_copy(gradebook, "SELECT username FROM web_account") == ["ines"]


def test_doctor_backup_and_restore_name_damage(toy, gradebook, tmp_path):
    query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'gradebook_blob'"
    with closing(sqlite3.connect(gradebook)) as database:
        page, size = database.execute(query).fetchone()
    with gradebook.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    done = fairmark("doctor", cwd=toy, env={"DOCKER_HOST": f"unix://{tmp_path}/none.sock"})
    assert f"PROBLEM Gradebook: {gradebook} is damaged" in done.stdout

    done = fairmark("backup", "b.zip", cwd=toy)
    assert done.returncode == 2 and "is damaged" in done.stderr
    assert not (toy / "b.zip").exists()

    with ZipFile(toy / "b.zip", "w") as archive:
        archive.write(gradebook, FILE)
    gradebook.unlink()
    done = fairmark("restore", "b.zip", cwd=toy)
    assert done.returncode == 2 and "is damaged" in done.stderr
    assert not list(gradebook.parent.glob(f"{FILE}*"))
