"""Set Django up, open the gradebook, and write to it.

The gradebook is SQLite in the course's home, or PostgreSQL when FAIRMARK_DATABASE_URL is set. On both,
writers take turns and a commit is on disk before it returns, so no other module thinks of races or crashes.
"""

import atexit
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import django
from django.apps import apps
from django.conf import settings
from django.core.files import locks
from django.db import DatabaseError, IntegrityError, connection, connections, transaction
from django.db.models import Model

from grader import django_settings
from grader.errors import FairmarkError

FILE = "gradebook.sqlite3"
WAIT_SECONDS = 60
EXIT_SECONDS = 0.25  # for other processes, the last of which empties the log in its turn
AnyModel = TypeVar("AnyModel", bound=Model)
_turn = threading.RLock()  # SQLite's own queue polls, which would starve some of a server's threads


class GradebookError(FairmarkError):
    """The database cannot be reached or written. Whatever was saved before is intact."""


def set_up(**site_settings: Any) -> None:
    """Start Django, once. Call it before importing any module that has models."""
    if site_settings or not settings.configured:
        common = {name: value for name, value in vars(django_settings).items() if name.isupper()}
        settings.configure(**common, **site_settings)
        django.setup()


def open_gradebook(home: Path, url: str | None = None) -> None:
    """Make this the process's gradebook, creating or upgrading it. `url` overrides FAIRMARK_DATABASE_URL."""
    set_up()
    url = os.environ.get("FAIRMARK_DATABASE_URL") if url is None else url
    try:
        make_home(home)
        _connect(_postgres(url) if url else _sqlite(home / FILE))
        with locked(home / "gradebook.lock"):  # two first runs must not both switch on the write-ahead log
            _migrate()
    except (OSError, DatabaseError) as error:
        where = "at FAIRMARK_DATABASE_URL" if url else f"in {home}"
        raise GradebookError(f"The gradebook {where} cannot be opened: {error}") from None


@atexit.register
def _close() -> None:
    """Leave everything in SQLite's main file, so that a copy of that file alone is the whole gradebook."""
    if not settings.configured or connection.vendor != "sqlite":
        return
    _turn.acquire(timeout=5)  # for good: a server's threads are still running, and must write no more
    path = connection.settings_dict["NAME"]
    with suppress(DatabaseError, sqlite3.Error):  # what stays in the log is safe there
        connection.close()
        if os.path.exists(f"{path}-wal"):  # another thread or process has it open
            with closing(sqlite3.connect(path, timeout=EXIT_SECONDS)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def damage(path: Path) -> str:
    """The first fault that SQLite finds on reading the whole of a file, if any."""
    try:
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS)) as database:
            found: str = database.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except sqlite3.OperationalError as error:  # such as a lack of permission, which is no damage
        raise GradebookError(f"{path} cannot be checked: {error}.") from None
    except sqlite3.DatabaseError as error:
        return str(error)
    return "" if found == "ok" else found.splitlines()[-1]


def make_home(home: Path) -> None:
    """It will hold marks and the secret seed, so keep it from other users and from git."""
    if not home.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / ".gitignore").write_text("*\n")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Take turns with the other processes on this machine."""
    with path.open("ab") as lock:
        locks.lock(lock, locks.LOCK_EX)
        yield


@contextmanager
def writing() -> Iterator[None]:
    """One transaction, with no other writer in any thread or process. It may be nested."""
    try:
        with _turn, transaction.atomic():
            if connection.vendor == "postgresql":
                connection.cursor().execute("SELECT pg_advisory_xact_lock(hashtext('fairmark'))")
            yield
    except IntegrityError:
        raise
    except DatabaseError as error:
        raise GradebookError(
            f"The gradebook cannot be written: {error}. All that was saved before is safe: "
            "put this right, and try again."
        ) from error


def upsert(
    table: type[AnyModel], rows: Iterable[AnyModel], key: Sequence[str], fields: Sequence[str]
) -> None:
    """Add rows or, where one with the same key exists, change these fields of it."""
    table._default_manager.bulk_create(rows, update_conflicts=True, unique_fields=key, update_fields=fields)


def _sqlite(path: Path) -> dict[str, Any]:
    if not path.exists():  # closing a descriptor of an open database would drop SQLite's locks on it
        path.touch(mode=0o600)  # the log files take the same mode
    options = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": WAIT_SECONDS,
    }
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path), "OPTIONS": options}


def _postgres(url: str) -> dict[str, Any]:
    try:
        from psycopg import Error, conninfo
    except ImportError:
        raise GradebookError(
            "FAIRMARK_DATABASE_URL needs the `postgres` extra: install fairmark[postgres]."
        ) from None
    try:
        options = conninfo.conninfo_to_dict(url)
    except Error:  # its text can quote the password
        options = {}
    if not (name := options.pop("dbname", None)):
        raise GradebookError("FAIRMARK_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    parts = {part.upper(): options.pop(part, "") for part in ("user", "password", "host", "port")}
    options = {"connect_timeout": 10} | options
    return {"ENGINE": "django.db.backends.postgresql", "NAME": name, "OPTIONS": options} | parts


def _connect(database: dict[str, Any]) -> None:
    database |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}  # the site's threads keep theirs
    wanted = connections.configure_settings({"default": database})["default"]
    if any(connections.settings["default"].get(key) != value for key, value in database.items()):
        connections["default"].close()
        del connections["default"]
        connections.settings["default"] = wanted


def _migrate() -> None:
    from django.db.migrations.loader import MigrationLoader

    loader = MigrationLoader(connection)
    known, applied = set(loader.disk_migrations), set(loader.applied_migrations)
    if applied - known:
        raise GradebookError("This gradebook was written by a newer Fairmark. Upgrade Fairmark to open it.")
    if known - applied:
        from django.core.management import call_command

        # Alone, Django records a migration after committing it, and a crash in between would be for good.
        with connection.constraint_checks_disabled(), writing():
            is_new = not connection.introspection.table_names()
            if is_new:  # replaying every migration takes ten times as long
                with connection.schema_editor() as editor:
                    for model in apps.get_models():
                        editor.create_model(model)
            call_command("migrate", fake=is_new, verbosity=0, skip_checks=True)
