"""The gradebook in one file: submitted work, marks, seeds and accounts."""

import os
import shutil
import sqlite3
import subprocess
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from grader.errors import FairmarkError
from grader.gradebook.database import FILE, damage, make_home

DUMP = "gradebook.pgdump"


@contextmanager
def _scratch(beside: Path, doing: str) -> Iterator[Path]:
    """A private folder on the same disk, from which a finished file can be moved into place."""
    try:
        with TemporaryDirectory(dir=beside, prefix=".fairmark-") as folder:
            yield Path(folder)
    except (OSError, sqlite3.Error, BadZipFile, zlib.error, EOFError) as error:
        raise FairmarkError(f"{doing}: {getattr(error, 'strerror', None) or error}.") from None


def _settle(finished: Path, place: Path) -> None:
    finished.chmod(0o600)
    with finished.open("r+b") as file:
        os.fsync(file.fileno())
    finished.replace(place)


def _postgres(url: str, program: str, *arguments: str) -> None:
    from psycopg import Error, conninfo

    try:
        options = {key: str(value) for key, value in conninfo.conninfo_to_dict(url).items()}
    except Error:  # its text can quote the password
        raise FairmarkError("FAIRMARK_DATABASE_URL is not a PostgreSQL URL.") from None
    if not shutil.which(program):
        raise FairmarkError(f"This needs {program}, from PostgreSQL's client programs.")
    secret = {"PGPASSWORD": options.pop("password")} if "password" in options else {}  # `ps` shows arguments
    command = [
        program,
        "--no-owner",
        "--no-privileges",
        f"--dbname={conninfo.make_conninfo(**options)}",
        *arguments,
    ]
    done = subprocess.run(command, env=os.environ | secret, capture_output=True, text=True, check=False)
    if done.returncode:
        raise FairmarkError(f"{program} changed nothing. It said: {done.stderr.strip()}")


def backup(home: Path, url: str | None, out: Path) -> None:
    """One moment's state, even while the service is writing."""
    if out.exists():
        raise FairmarkError(f"{out} exists, and a backup overwrites nothing. Choose a new file's name.")
    if not url and not (home / FILE).exists():
        raise FairmarkError(f"There is no gradebook in {home} to back up.")
    with _scratch(out.parent, f"{out} was not written") as scratch:
        copy = scratch / (DUMP if url else FILE)
        if url:
            _postgres(url, "pg_dump", "--format=custom", f"--file={copy}")
        elif fault := damage(home / FILE):
            raise FairmarkError(
                f"The gradebook in {home} is damaged ({fault}), so {out} was not written. "
                "Move that folder away, keep it, and restore an earlier backup."
            )
        else:
            with closing(sqlite3.connect(home / FILE)) as source, closing(sqlite3.connect(copy)) as target:
                source.backup(target)
        with ZipFile(scratch / "backup", "w", ZIP_DEFLATED) as archive:
            archive.write(copy, copy.name)
        _settle(scratch / "backup", out)


def restore(home: Path, url: str | None, source: Path) -> None:
    """Only where there is no gradebook yet: one that is there may hold work that the backup lacks."""
    if not url and any(home.glob(f"{FILE}*")):
        raise FairmarkError(
            f"{home} has a gradebook, which may hold newer work. Stop the service, move that folder away, "
            "and restore again."
        )
    make_home(home)
    with _scratch(home, f"Nothing was restored from {source}") as scratch, ZipFile(source) as archive:
        wanted, other = (DUMP, FILE) if url else (FILE, DUMP)
        if other in archive.namelist():
            fix = "SQLite: unset FAIRMARK_DATABASE_URL" if url else "PostgreSQL: set FAIRMARK_DATABASE_URL"
            raise FairmarkError(f"{source} is a backup of {fix}.")
        if wanted not in archive.namelist():
            raise FairmarkError(f"{source} was not made by `fairmark backup`.")
        copy = Path(archive.extract(wanted, scratch))
        if url:  # it fails as a whole on the first table that exists
            _postgres(url, "pg_restore", "--single-transaction", str(copy))
        elif fault := damage(copy):
            raise FairmarkError(
                f"The gradebook in {source} is damaged ({fault}), so nothing was restored. "
                "Try an earlier backup."
            )
        else:
            _settle(copy, home / FILE)
