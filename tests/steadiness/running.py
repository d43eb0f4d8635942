"""A real `fairmark grade` on an invented class whose marks are known, to be disturbed while it works."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress

import psutil

from grader.sandbox import engine
from tests.gradebook.desk import read_csv
from tests.support import RIGHT, ROOT, WRONG, write

ROUNDS = range(int(os.environ.get("STEADINESS_ROUNDS", "1")))
PAUSE = """
_check = is_latin
def is_latin(square):
    __import__("time").sleep(0.04)
    return _check(square)
"""
KINDS = [(RIGHT, "pppp"), (WRONG, "pppf"), ("def is_latin(square):\n    return False\n", "fpfp")]


def until(condition, seconds=180):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it did not happen in time"
        time.sleep(0.05)
    return found


class Class:
    def __init__(self, course, size=9):
        self.course, self.folder = course, course.parent
        self.home, self.out = self.folder / "home", self.folder / "out"
        self.outcomes, self.runs = {}, []
        for number in range(size):
            code, outcomes = KINDS[number % len(KINDS)]
            self.add(f"s{number:02}", code + PAUSE, outcomes)

    def add(self, student, code, outcomes):
        write(self.folder / "class", {f"{student}/toy.py": f"{code}# {student}\n"})
        self.outcomes[student] = outcomes

    def start(self, *options, prefix=(), **env):
        arguments = ["grade", "toy", self.folder / "class", "--out", self.out, "--course", self.course]
        command = [*prefix, sys.executable, ROOT / "cli.py", *arguments, *(options or ("--jobs", 2))]
        self.runs.append(Running(command, {"FAIRMARK_HOME": str(self.home), **env}))
        return self.runs[-1]

    def saved(self):
        """Who has a full set of verdicts in the gradebook, and since when. No verdict there may be wrong."""
        rows = []
        path = f"file:{self.home}/gradebook.sqlite3?mode=ro"
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, uri=True)) as database:
            rows = database.execute(
                "SELECT student_id, outcomes, graded, pending FROM gradebook_attempt"
            ).fetchall()
        for student, outcomes, *_ in rows:
            assert all(got in (due, "-") for got, due in zip(outcomes, self.outcomes[student], strict=False))
        return {student: graded for student, _, graded, pending in rows if not pending}

    def check_finished(self):
        rows = {
            row["student"]: (row["status"], int(row["total"])) for row in read_csv(self.out / "marks.csv")
        }
        assert rows == {student: ("graded", 5 * due.count("p")) for student, due in self.outcomes.items()}
        for student, (_, total) in rows.items():
            assert (
                json.loads((self.out / "staff" / student / "result.json").read_text())["auto_marks"] == total
            )
        assert self.saved().keys() == self.outcomes.keys()
        self.check_nothing_left()

    def check_nothing_left(self):
        with suppress(AssertionError):
            until(lambda: not any(run.containers() or run.alive() for run in self.runs), 60)
        assert [left for run in self.runs for left in (*run.containers(), *run.alive())] == []

    def finish(self):
        """The next run completes the class, and leaves what was saved as it was."""
        before = self.saved()
        run = self.start()
        assert run.wait() == 0, run.said
        assert before.items() <= self.saved().items()
        self.check_finished()

    def close(self):
        for run in self.runs:
            run.kill(workers_too=True)
            run.log.close()


class Running:
    """A command in a session of its own. It knows its processes, and so which containers are its own."""

    def __init__(self, command, env):
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = psutil.Popen(
            list(map(str, command)),
            env=os.environ | env,
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        )
        self.family, self.looked = {self.process}, 0

    @property
    def said(self):
        return os.pread(self.log.fileno(), 100_000, 0).decode()

    def look(self, always=False):
        if always or time.monotonic() > self.looked + 0.2:
            self.looked = time.monotonic()
            with suppress(psutil.NoSuchProcess):
                self.family.update(self.process.children(recursive=True))

    def alive(self):
        def lives(process):
            with suppress(psutil.NoSuchProcess):
                return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

        return list(filter(lives, self.family))

    def containers(self, **filters):
        self.look(always=True)  # a container's owner is a fork that lasts for one submission
        owners = {f"{socket.gethostname()}:{process.pid}" for process in self.family}
        found = engine.client().containers(all=True, filters={"label": engine.LABEL, **filters})
        return [container["Id"] for container in found if container["Labels"][engine.LABEL] in owners]

    def until(self, condition):
        def reached():
            self.look()
            ended = self.process.poll() is not None
            found = condition()
            assert found or not ended, f"it ended too soon:\n{self.said}"
            return found

        return until(reached)

    def wait(self):
        self.until(lambda: self.process.poll() is not None)
        assert "Traceback" not in self.said, self.said
        return self.process.poll()

    def kill(self, workers_too=False):
        with suppress(psutil.NoSuchProcess):
            self.process.suspend()  # so that it starts no process that we do not know of
        self.look(always=True)
        for process in self.alive() if workers_too else [self.process]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
