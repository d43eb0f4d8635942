"""Files that an upload lacks, the quota, and the time of hand-in."""

import io
import json
import os
import socket
import sqlite3
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from http.client import HTTPResponse
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from grader.web.earlier_files import lacking
from grader.web.server import THREADS
from tests.support import RIGHT, WRONG
from tests.web.serving import API, Visitor, text


@pytest.fixture(scope="module")
def site(start):
    with start("--quota-mb=5") as server:
        yield server


def attempts(site, student):
    rows = site.rows(f"SELECT files FROM gradebook_attempt WHERE student_id = '{student}' ORDER BY id")
    return [sorted(json.loads(files)) for (files,) in rows]


@pytest.mark.parametrize(
    ("earlier", "now", "expected"),
    [
        (["toy.py"], ["toy.pdf"], ["toy.py"]),
        (["toy.py", "helper.py"], ["toy.py"], ["helper.py"]),
        (["toy.py"], ["toy_helper.py"], ["toy.py"]),
        (["why.txt", "why.png"], ["why.txt"], ["why.png"]),
        (["part-1.pdf"], ["part-2.pdf"], ["part-1.pdf"]),
        (["toy.py", "why.txt"], ["work/Toy (1).ipynb", "why.pdf"], []),
    ],
)
def test_a_newer_version_of_a_file_is_no_lack(earlier, now, expected):
    assert lacking(earlier, now) == expected


@pytest.mark.docker
def test_the_page_asks_and_keeps_the_earlier_files_and_the_time(site):
    site.ada.submit({"toy.py": RIGHT})
    asked = site.ada.submit({"why.txt": "Because."})
    answered = datetime.now(UTC)
    assert "Your last attempt also had toy.py" in text(asked)
    assert "not handed in yet" in site.ada.get("/assignments/toy/").text
    assert "no longer waiting" in site.ben.confirm(asked, earlier="keep").text
    assert Visitor(site, token=site.ada.make_token()).post(API, RIGHT).status_code == 200  # a rerun in CI
    assert attempts(site, "ada01") == [["toy.py"]]
    assert "Kept from your last attempt: toy.py" in site.ada.confirm(asked, earlier="keep").text
    assert attempts(site, "ada01")[-1] == ["toy.py", "why.txt"]
    [(submitted,)] = site.rows("SELECT max(submitted) FROM gradebook_attempt WHERE student_id = 'ada01'")
    assert datetime.fromisoformat(submitted) < answered

    site.ada.confirm(site.ada.submit({"toy.py": WRONG}), earlier="cancel")
    assert len(attempts(site, "ada01")) == 2
    site.ada.confirm(site.ada.submit({"toy.py": WRONG}), earlier="drop")
    assert attempts(site, "ada01")[2:] == [["toy.py"]]


@pytest.mark.docker
def test_a_program_is_asked_too_and_one_that_cannot_be_loses_no_answer(site):
    ben = Visitor(site, token=site.ben.make_token())
    site.ben.submit({"toy.py": WRONG, "why.pdf": "Because.", "scratch.py": "1"})
    asked = ben.post(f"{API}&earlier=ask", RIGHT)
    assert (asked.status_code, asked.json()["lacking"]) == (409, ["scratch.py", "why.pdf"])
    assert ben.post(f"{API}&earlier=yes", RIGHT).status_code == 400
    unasked = ben.post(API, RIGHT).json()
    assert sorted(unasked["files"]) == ["toy.py", "why.pdf"]
    assert "Kept      why.pdf" in unasked["text"] and "Left out  scratch.py" in unasked["text"]
    renamed = ben.post(API.replace("toy.py", "answer.py"), WRONG).json()
    assert sorted(renamed["files"]) == ["answer.py", "why.pdf"]  # the old toy.py would be graded in its place
    assert sorted(ben.post(f"{API}&earlier=keep", RIGHT).json()["files"]) == [
        "answer.py",
        "toy.py",
        "why.pdf",
    ]
    assert sorted(ben.post(f"{API}&earlier=drop", RIGHT).json()["files"]) == ["toy.py"]


@pytest.mark.docker
def test_the_quota_goes_by_unpacked_size_and_never_keeps_out_mended_code(site):
    def send(code, filler):
        with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            archive.writestr("toy.py", code)
            archive.writestr("data.txt", filler * (5 << 20))
        return text(site.cho.submit({"work.zip": packed.getvalue()}))

    assert "5 MB over all your attempts" in text(site.cho.get("/assignments/toy/"))
    assert "may hold 5 MB" in send(WRONG, "a")
    site.cho.submit({"toy.py": WRONG, "data.txt": os.urandom(3 << 20)})
    assert "They hold 3 MB, and this would add 3 MB" in text(
        site.cho.submit({"toy.py": WRONG, "data.txt": os.urandom(3 << 20)})
    )
    site.cho.confirm(site.cho.submit({"toy.py": RIGHT}), earlier="keep")
    assert attempts(site, "cho03") == [["data.txt", "toy.py"]] * 2


@pytest.mark.docker
def test_work_that_waits_for_a_thread_keeps_the_time_of_its_arrival(site):
    def send(token, code):
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", int(site.url.split(":")[2]))))
        headers = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nFairmark-Arrived: 0"
        connection.sendall(
            f"POST {API} HTTP/1.1\r\n{headers}\r\nContent-Length: {len(code)}\r\n\r\n{code}".encode()
        )
        return connection

    busy, token, before = site.ada.make_token(), site.dev.make_token(), datetime.now(UTC)
    with ExitStack() as stack, closing(sqlite3.connect(site.home / "gradebook.sqlite3", 60)) as database:
        database.execute("BEGIN IMMEDIATE")  # every thread is now stuck on its first write
        for _ in range(THREADS):
            send(busy, "")
        waiting = send(token, RIGHT)
        for _ in range(THREADS + 2):  # the sockets' thread answers these itself, and so has caught up
            probe = stack.enter_context(socket.create_connection(waiting.getpeername()))
            probe.sendall(b"POST / HTTP/1.1\r\nContent-Length: 1\r\nExpect: 100-continue\r\n\r\n")
            assert probe.recv(100).startswith(b"HTTP/1.1 100")
        freed = datetime.now(UTC)
        database.rollback()
        (response := HTTPResponse(waiting)).begin()
        assert before < datetime.fromisoformat(json.load(response)["received"]) < freed


@pytest.mark.docker
def test_an_upload_that_came_before_closing_can_still_be_answered_for(site):
    asked = site.dev.submit({"why.txt": "Just in time."})
    assert "an upload from dev04" in site.ines.get("/class/toy/manage/").text
    site.ines.confirm(site.ines.send_form("/class/toy/set/closed/", {"on": "on"}))
    assert "takes no more work" in site.dev.submit({"toy.py": WRONG}).text
    assert "/receipts/" in site.dev.confirm(asked, earlier="keep").url
    assert attempts(site, "dev04") == [["toy.py"], ["toy.py", "why.txt"]]
