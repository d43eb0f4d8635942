"""The service under load, on loopback, with invented classes.

    python benchmarks/service.py [idle] [deadline] [pages] [gradebook] [--students N] [--sizes N ...]

idle: from sending a one-function submission to holding its result, as `fairmark submit` does it.
deadline: 500 students a minute submit and wait for their public results. A tenth of them loop, sleep or
send the worst files, and one has just used up all their attempts on a loop. Every receipt must come within
1 s and be correctly timed, and 95% of the others' results within 15 s. The clients share the machine.
pages: each staff page, for the classes of scale.py, with half of the written answers marked.
gradebook: the course's gradebook, for the 12 assignments of scale_course.py.

The exit code is 1 if a target is missed.
"""

import argparse
import io
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import chdir, contextmanager
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar
from urllib.request import ProxyHandler, Request, build_opener
from zipfile import ZIP_DEFLATED, ZipFile

import scale_class
from one_function import CASES, RIGHT, a_class

from grader.client.submit import Client
from grader.commands.options import open_record
from grader.files import write_folder
from grader.web.config import Address, configure

CLI = [sys.executable, str(Path(__file__).resolve().parent.parent / "cli.py")]
TARGET = 1.0  # seconds, for an idle site's result, a receipt and a page
RESULT_TARGET = 15.0  # at a deadline
PER_SECOND = 500 / 60
HOG_ATTEMPTS = 20
TESTS = """import pytest
@pytest.mark.question("q1")
@pytest.mark.parametrize(("square", "expected"), {})
def test_is_latin(student, square, expected):
    assert student.load("toy").is_latin(square) is expected
"""
TOY = {
    "course.yaml": "title: Load",
    "reference/toy/assignment.yaml": "{title: Toy, files: [toy.py], questions: [{id: q1, marks: 20}]}",
    "reference/toy/toy.py": RIGHT,
    "reference/toy/test_public.py": TESTS.format(CASES[:10]),
    "tests_hidden/toy/test_toy.py": TESTS.format(CASES[10:]),
}


T = TypeVar("T")


def in_a_process(measure: Callable[..., T], *arguments: object) -> T:
    """Django can be set up only once in a process, so each scratch course needs one of its own."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(measure, *arguments).result()


@contextmanager
def scratch_course() -> Iterator[None]:
    with TemporaryDirectory() as folder, chdir(folder):
        configure(Path(folder, ".fairmark"), Address())
        yield


@contextmanager
def serving() -> Iterator[str]:
    with subprocess.Popen([*CLI, "serve", "--port=0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[1] for line in server.stdout or () if (found := re.search(r" at (\S+)/ ", line)))
        finally:
            server.terminate()


@contextmanager
def toy_service(students: int) -> Iterator[list[Client]]:
    """A client for each student, on a server that has graded something already."""
    with scratch_course():
        from django.utils import timezone

        from grader.gradebook.audit_log import Actor
        from grader.gradebook.models import StoredStudent
        from grader.gradebook.students import enrol
        from grader.intake.people import Member
        from grader.web import accounts, offerings

        write_folder(Path(), {path: text.encode() for path, text in TOY.items()})
        enrol([Member(f"s{n}", f"Student {n}") for n in range(students + 1)], Actor(*scale_class.ACTOR))
        offerings.update(open_record(Path(), "toy"), Actor(*scale_class.ACTOR), released=timezone.now())
        tokens = [
            accounts.make_token(each, "load")
            for each in accounts.student_accounts(StoredStudent.objects.all())
        ]
        with serving() as url:
            first, *clients = (Client(url, token) for token in tokens)
            hand_in(first, RIGHT.encode())
            time.sleep(3)  # for the other workers to start
            yield clients


class Timing(NamedTuple):
    receipt: float  # seconds from sending
    is_rightly_timed: bool
    result: float = 0
    passed: bool | None = None


def hand_in(client: Client, data: bytes, name: str = "toy.py", waits: bool = True) -> Timing:
    start = time.time()
    receipt = client.send("toy", name, data)
    acknowledged, received = time.time(), datetime.fromisoformat(receipt["received"]).timestamp()
    timing = Timing(acknowledged - start, start <= received <= min(acknowledged, start + TARGET))
    if waits and (result := client.result(receipt, 600)):
        return timing._replace(result=time.time() - start, passed=result["passed"])
    return timing


def worst_upload(number: int) -> tuple[bytes, str]:
    """Each kind in turn, and never the same bytes twice."""
    function, note = "def is_latin(square):\n    {}\n", f"# {number}\n"
    scribble = (
        "import os, time\nfor fd in range(3, 50):\n    try: os.write(fd, b'x')\n    except OSError: pass"
    )
    cell = {"cell_type": "code", "source": ["\n"] * 500_000 + [note], "metadata": {}, "outputs": []}
    kinds: list[Callable[[], dict[str, str]]] = [
        lambda: {"toy.py": function.format("while True: pass")},
        lambda: {"toy.py": function.format("__import__('time').sleep(3600)")},
        lambda: (
            {"toy.py": RIGHT} | {f"data{n}.txt": f"{n:3}{number:5}" * (3 << 20) for n in range(4)}
        ),  # 96 MB
        lambda: {"toy.py": f"{RIGHT}while True: pass\n"},
        lambda: {"toy.py": function.format("return [bytearray(1 << 20) for _ in iter(int, 1)]")},
        lambda: {"toy.py": f"{scribble}\ntime.sleep(3600)\n"},
        lambda: {
            "toy.ipynb": json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
        },
        lambda: {f"notes{' copy 1' * 34}x.txt": "x", "a.py": "\n" * 120_000, "b.py": RIGHT},
        lambda: {"toy.py": function.format("while True: print('x' * 10_000)")},
        lambda: {"toy.py": RIGHT} | {f"{n}/{n}.py": f"x = {n}, {number}" for n in range(1_990)},
    ]
    files = kinds[number % len(kinds)]() | {"number.txt": note}
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue(), "work.zip"


def row(title: str, seconds: list[float]) -> float:
    """Prints the figures, and returns the 95th percentile."""
    most = sorted(seconds)[-1 - len(seconds) // 20]
    print(f"{title:36}median {median(seconds):6.3f} s   95% {most:6.3f} s   worst {max(seconds):6.3f} s")
    return most


def idle() -> bool:
    with toy_service(20) as clients:
        runs = list(map(hand_in, clients, a_class(20)[0]))
    return row("Idle: result", [run.result for run in runs]) <= TARGET


def deadline(students: int) -> bool:
    codes, marks = a_class(students)
    worst = {n: worst_upload(n // 10) for n in range(0, students, 10)}
    with toy_service(students + 1) as (hog, *clients), ThreadPoolExecutor(students) as pool:
        for n in range(HOG_ATTEMPTS):
            hog.send("toy", "toy.py", f"def is_latin(square):\n    while {n + 1}: pass\n".encode())
        start, futures = time.perf_counter(), []
        for n, (client, code) in enumerate(zip(clients, codes, strict=True)):
            time.sleep(max(0, start + n / PER_SECOND - time.perf_counter()))
            data, name = worst.get(n, (code, "toy.py"))
            futures.append(pool.submit(hand_in, client, data, name, waits=n not in worst))
        sent = time.perf_counter() - start
        runs = [future.result() for future in futures]
    others = {n: run for n, run in enumerate(runs) if n not in worst}
    lost = sum(run.passed is not (marks[n] == 20) for n, run in others.items())
    mistimed = sum(not run.is_rightly_timed for run in runs)
    print(f"Deadline: {students} sent in {sent:.0f} s, {mistimed} wrongly timed, {lost} lost or misjudged")
    row("Deadline: every receipt", [run.receipt for run in runs])
    row("Deadline: the others' receipts", [run.receipt for run in others.values()])
    most = row("Deadline: the others' results", [run.result for run in others.values()])
    is_prompt = max(run.receipt for run in runs) <= TARGET and most <= RESULT_TARGET
    return is_prompt and not lost and not mistimed


def staffed_class(size: int) -> str:
    """Returns an instructor's cookie."""
    scale_class.make(size)
    header, *rows = Path("marks.csv").read_text().splitlines(keepends=True)
    Path("marks.csv").write_text("".join([header, *rows[: len(rows) // 2]]))
    subprocess.run([*CLI, "roster", "roster.csv"], check=True, capture_output=True)
    scale_class.intake()
    scale_class.judge()
    subprocess.run([*CLI, "marks", "squares", "marks.csv"], check=True, capture_output=True)
    return instructors_cookie()


def instructors_cookie() -> str:
    from django.conf import settings
    from django.test import Client as Browser

    from grader.web.accounts import new_account

    (account := new_account("staff", "Staff", "instructor")).save()
    (browser := Browser()).force_login(account)
    return f"{settings.SESSION_COOKIE_NAME}={browser.cookies[settings.SESSION_COOKIE_NAME].value}"


PAGES = {
    "Home": "/",
    "Dashboard": "/class/squares/",
    "Dashboard, searched": "/class/squares/?q=student+2",
    "Review queue": "/class/squares/review/",
    "Manage": "/class/squares/manage/",
    "Log": "/class/squares/log/",
    "One student": "/class/squares/students/s1001/",
    "People": "/people/",
    "Gradebook": "/gradebook/",
    "Regrade requests": "/requests/squares/",
    "Questions to mark": "/marking/squares/",
    "One question's students": "/marking/squares/q1/",
    "Next unmarked, and its page": "/marking/squares/q1/next/",
}


def load_time(url: str, cookie: str) -> float:
    start = time.perf_counter()
    with build_opener(ProxyHandler({})).open(Request(url, headers={"Cookie": cookie})) as page:
        if b"Sign out" not in page.read():
            sys.exit(f"{url} was not shown.")
    return time.perf_counter() - start


def page_times(size: int) -> dict[str, float]:
    with scratch_course():
        cookie = staffed_class(size)
        with serving() as url:
            return {
                title: median(load_time(url + path, cookie) for _ in range(3))
                for title, path in PAGES.items()
            }


def pages(sizes: list[int]) -> bool:
    times: dict[str, list[float]] = {title: [] for title in PAGES}
    for size in sizes:
        for title, taken in in_a_process(page_times, size).items():
            times[title].append(taken)
    print(f"{'Page, in seconds, by students':36}" + "".join(f"{size:8,}" for size in sizes))
    for title, seconds in times.items():
        print(f"{title:36}" + "".join(f"{each:8.3f}" for each in seconds))
    return max(map(max, times.values())) <= TARGET


def gradebook(size: int) -> bool:
    script = Path(__file__).resolve().with_name("scale_course.py")
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, script, "make", str(size)], cwd=folder, check=True)
        with chdir(Path(folder, "term")):
            configure(Path(".fairmark").resolve(), Address())
            cookie = instructors_cookie()
            with serving() as url:
                seconds = [load_time(f"{url}/gradebook/?page={page}", cookie) for page in range(1, 6)]
    return row(f"The gradebook of {size:,} students", seconds) <= TARGET


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["idle", "deadline", "pages", "gradebook"])
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 300, 3000])
    given = parser.parse_args()
    for name in ("FAIRMARK_HOME", "FAIRMARK_DATABASE_URL"):
        os.environ.pop(name, None)
    parts: dict[str, Callable[[], bool]] = {
        "idle": lambda: in_a_process(idle),
        "deadline": lambda: in_a_process(deadline, given.students),
        "pages": lambda: pages(given.sizes),
        "gradebook": lambda: in_a_process(gradebook, max(given.sizes)),
    }
    if unknown := set(given.parts) - parts.keys():
        parser.error(f"choose among {', '.join(parts)}, not {', '.join(unknown)}")
    missed = [part for part in given.parts if not parts[part]()]
    print(f"Missed: {', '.join(missed)}." if missed else "Every target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
