"""A receipt is a promise: it outlives the server, the engine and the disk."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psycopg
import pytest
import requests

from tests.support import RIGHT, fairmark, write
from tests.web.serving import API, COURSE, PASSWORD, ROSTER, Server, Visitor, text, until

pytestmark = pytest.mark.docker


def test_every_receipt_is_graded_after_a_kill_in_a_burst(start):
    receipts = []

    def burst(token):
        with suppress(requests.RequestException):
            for n in range(20):
                receipts.append((token, Visitor(first, token=token).post(API, f"{RIGHT}# {n}").json()))
                if len(receipts) >= 14:
                    first.process.kill()

    with start() as first, ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                burst, [student.make_token() for student in (first.ada, first.ben, first.cho, first.dev)]
            )
        )
    assert first.process.returncode == -9 and 14 <= len(receipts) < 80
    assert first.rows("SELECT id FROM gradebook_attempt WHERE pending")

    with Server(first.course) as second:
        second.settle()
        for token, receipt in receipts:
            now = Visitor(second, token=token).get(f"/api/receipts/{receipt['receipt']}").json()
            assert (now["state"], now["passed"]) == ("graded", True)
            assert (now["hash"], now["received"]) == (receipt["hash"], receipt["received"])
        assert second.rows("SELECT DISTINCT outcomes FROM gradebook_attempt") == [("pppp",)]


def test_work_waits_without_docker_and_a_backup_brings_it_all_back(start, tmp_path):
    ran, saved = tmp_path / "ran", tmp_path / "backup.zip"
    with start(env={"DOCKER_HOST": f"unix://{tmp_path}/no-engine"}) as first:
        receipt = first.ada.submit({"toy.py": f"open({str(ran)!r}, 'w')\n{RIGHT}"}).url.removeprefix(
            first.url
        )
        until(lambda: "Grading is held up" in first.ada.get(receipt).text)
        assert "No Docker engine answers" in first.ines.get("/class/toy/").text
        assert fairmark("backup", saved, cwd=first.course, env=first.env).returncode == 0
    assert saved.stat().st_mode & 0o077 == 0

    for arguments, message in [(("backup", saved), "overwrites nothing"), (("restore", saved), "newer work")]:
        refused = fairmark(*arguments, cwd=first.course, env=first.env)
        assert refused.returncode == 2 and message in refused.stderr
    shutil.rmtree(first.home)
    (cut := tmp_path / "cut.zip").write_bytes(saved.read_bytes()[:-100])
    assert "Nothing was restored" in fairmark("restore", cut, cwd=first.course, env=first.env).stderr
    assert fairmark("restore", saved, cwd=first.course, env=first.env).returncode == 0

    with Server(first.course) as second:
        (ada := Visitor(second)).send_form("/sign-in/", {"username": "ada01", "password": PASSWORD})
        until(lambda: "2 of 2" in text(ada.get(receipt)))
    assert not ran.exists()


def test_there_is_no_backup_of_nothing(tmp_path):
    env = {"FAIRMARK_HOME": str(tmp_path / "home"), "FAIRMARK_DATABASE_URL": ""}
    refused = fairmark("backup", tmp_path / "b.zip", cwd=write(tmp_path / "course", COURSE), env=env)
    assert refused.returncode == 2 and "no gradebook" in refused.stderr
    assert os.listdir(tmp_path) == ["course"]


def test_the_site_runs_on_postgresql_and_is_restored_there(postgres, tmp_path):
    course, saved, used = write(tmp_path / "course", COURSE), tmp_path / "backup.zip", postgres()
    with Server(course, env={"FAIRMARK_DATABASE_URL": used}) as first:
        ines = Visitor(first).join(first.link, name="Ines Duarte", username="ines")
        ines.send_form("/people/roster/", files={"file": ("roster.csv", ROSTER)})
        assert fairmark("backup", saved, cwd=course, env=first.env).returncode == 0
    assert "already exists" in fairmark("restore", saved, cwd=course, env=first.env).stderr

    with psycopg.connect(used, autocommit=True) as database:
        database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    assert fairmark("restore", saved, cwd=course, env=first.env).returncode == 0
    with Server(course, env=first.env) as second:
        ines = Visitor(second, ines.cookies)
        assert "Eva Novak" in ines.get("/class/toy/").text
        for path in ("/class/toy%00/", "/class/toy/students/a%00/", "/join/%00/", "/people/?q=%00"):
            assert ines.get(path).status_code == 400
        assert "/join/" in ines.add_staff("mara")


@pytest.mark.parametrize("broken", ["reference/toy/assignment.yaml", "course.yaml"])
def test_the_last_good_version_of_a_broken_file_survives_a_restart_and_a_restore(start, broken, tmp_path):
    with start(files={broken: "title: [Toy\n"}) as first:
        token = first.ada.make_token()
        assert broken in first.ines.get("/class/toy/").text
        assert broken not in first.ada.get("/assignments/toy/").text
    saved = tmp_path / "backup.zip"
    assert fairmark("backup", saved, cwd=first.course, env=first.env).returncode == 0
    shutil.rmtree(first.home)
    assert fairmark("restore", saved, cwd=first.course, env=first.env).returncode == 0
    with Server(first.course) as second:
        ada = Visitor(second, token=token)
        assert ada.result(ada.post(API, RIGHT))["passed"]
