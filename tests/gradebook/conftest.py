"""Every test that uses `desk` runs twice: on SQLite, and on a PostgreSQL server of its own."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import pytest
from django.db import connections

from grader.gradebook.database import FILE, open_gradebook
from tests.gradebook.desk import Desk
from tests.gradebook.term import Term
from tests.support import missing

DATABASES = count()


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """Gives a function that makes an empty gradebook, and returns its URL. The server has no TCP port."""
    places = [*sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin"))), os.environ["PATH"]]
    if not (initdb := shutil.which("initdb", path=os.pathsep.join(places))):
        missing("PostgreSQL's server is not installed.")
    import psycopg

    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, user or os.geteuid())

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def create(template="template"):
            name = f"book{next(DATABASES)}" if template == "template" else "template"
            with psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True) as server:
                server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
            return f"postgresql://test@/{name}?host={folder}"

        run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-o", f"-F -h '' -k {folder}")
        try:
            open_gradebook(tmp_path_factory.mktemp("template"), create("template1"))
            connections.close_all()
            yield create
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(scope="session")
def empty_sqlite(tmp_path_factory):
    home = tmp_path_factory.mktemp("template")
    open_gradebook(home, "")
    connections.close_all()
    return home / FILE


@pytest.fixture(params=["sqlite", "postgres"])
def desk(request, toy, tmp_path, monkeypatch, capfd):
    """An instructor's desk: the toy course with written marks and a deadline, and an empty gradebook."""
    (tmp_path / "home").mkdir()
    if request.param == "postgres":
        monkeypatch.setenv("FAIRMARK_DATABASE_URL", request.getfixturevalue("postgres")())
    else:
        monkeypatch.delenv("FAIRMARK_DATABASE_URL", raising=False)
        shutil.copy(request.getfixturevalue("empty_sqlite"), tmp_path / "home")
    monkeypatch.chdir(tmp_path)
    yield Desk(toy, monkeypatch, capfd)
    connections.close_all()


@pytest.fixture
def term(desk, tmp_path):
    """An empty course in place of the toy one, which the desk's commands work on too."""
    open_gradebook(tmp_path / "home")
    desk.course = tmp_path / "term"
    return Term(desk.course)
