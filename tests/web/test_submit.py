import hashlib
import io
import subprocess
import sys
from datetime import UTC, datetime
from zipfile import ZipFile

import pytest
from junitparser import JUnitXml

from grader.client.submit import Client, submit
from grader.errors import FairmarkError
from tests.support import RIGHT, WRONG, fairmark, write
from tests.web.serving import API, HIDDEN_TITLE, Visitor, find, text, until

pytestmark = pytest.mark.docker


@pytest.fixture(scope="module")
def site(start):
    with start("--attempts-per-hour=3") as server:
        yield server


def test_a_handout_submits_waits_and_writes_junit(site, tmp_path):
    ZipFile(io.BytesIO(site.ada.get("/assignments/toy/handout.zip").content)).extractall(tmp_path)
    folder, env = tmp_path / "toy", {"FAIRMARK_TOKEN": site.ada.make_token(), "FAIRMARK_SERVER": site.url}

    command = [sys.executable, "check.py", "submit", "--junit", "junit.xml"]  # as the CI templates have it
    skeleton = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert skeleton.returncode == 1, skeleton.stderr
    assert "NotImplementedError" in skeleton.stdout and "not found: why.txt" in skeleton.stdout
    assert JUnitXml.fromfile(str(folder / "junit.xml")).failures == 2

    (folder / "toy.py").write_text(WRONG)
    done = fairmark("submit", "--junit", "junit.xml", cwd=folder, env=env)
    assert done.returncode == 0, done.stderr
    assert "2 of 2 public tests passed" in done.stdout
    [suite] = JUnitXml.fromfile(str(folder / "junit.xml"))
    assert [case.is_passed for case in suite] == [True, True]


def test_the_receipt_has_the_servers_time_and_the_same_work_keeps_it(site):
    ben, before = Visitor(site, token=site.ben.make_token()), datetime.now(UTC)
    first = ben.post(API, RIGHT, headers={"Date": "Mon, 01 Jan 2001 00:00:00 GMT"})
    assert first.status_code == 201
    assert before <= datetime.fromisoformat(first.json()["received"]) <= datetime.now(UTC)
    assert first.json()["files"] == {"toy.py": hashlib.sha256(RIGHT.encode()).hexdigest()}
    again = ben.post(API, RIGHT)
    assert again.status_code == 200
    assert all(again.json()[key] == first.json()[key] for key in ("receipt", "received", "hash"))

    assert [ben.post(API, f"{RIGHT}# {n}").status_code for n in range(3)] == [201, 201, 429]
    assert "3 attempts an hour. Try again in 60 minutes" in text(site.ben.submit({"toy.py": WRONG}))
    assert site.rows("SELECT count(*) FROM gradebook_attempt WHERE student_id = 'ben02'") == [(3,)]


def test_what_cannot_be_taken_is_refused_and_costs_no_attempt(site):
    assert "holds no work" in site.cho.submit({"toy.py": ""}).text
    assert "holds no work" in site.cho.submit({}).text
    assert site.cho.submit({"toy.py": bytes(27 << 20)}).status_code == 413
    cho = Visitor(site, token=site.cho.make_token())
    assert cho.post(API.replace("toy/", "tyo/"), RIGHT).json() == {
        "error": "There is no such assignment or receipt."
    }
    assert 429 in [cho.post(API, b"").status_code for _ in range(20)]
    assert not site.rows("SELECT id FROM gradebook_attempt WHERE student_id = 'cho03'")


def test_markup_in_an_upload_stays_text_or_is_a_download(site):
    markup = "<svg/onload=alert(1)>"
    code = f"# {markup}\ndef is_latin(square):\n    print({markup!r})\n    raise ValueError({markup!r})\n"
    receipt = site.dev.submit(
        {"toy.py": code, "why.html": markup, "<img src=x onerror=alert(1)>.svg": markup}
    )
    until(lambda: "Public tests passed" in site.dev.get(receipt.url).text)
    site.settle()
    marking = site.mara.get(site.mara.marking_page("Dev Raman"))
    for page in (site.dev.get(receipt.url), marking, site.ines.get("/class/toy/students/dev04/")):
        assert "&lt;svg/onload" in page.text and markup not in page.text and "<img src=x" not in page.text
        assert "script-src 'self';" in page.headers["Content-Security-Policy"]
    file = site.mara.get(find(r'href="([^"]*)"[^>]*"Download why\.html"', marking))
    assert file.text == markup
    assert file.headers["Content-Type"] == "application/octet-stream"
    assert file.headers["Content-Disposition"].startswith("attachment;")
    assert file.headers["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in file.headers["Content-Security-Policy"]
    assert HIDDEN_TITLE not in site.dev.get(receipt.url).text


@pytest.mark.parametrize(
    ("server", "token", "message"),
    [
        ("http://grading.example.invalid", "t", "unencrypted"),
        ("ftp://localhost", "t", "not a server's address"),
        ("https://localhost:port", "t", "not a server's address"),
        ("https://localhost", "", "FAIRMARK_TOKEN"),
        ("https://localhost", "t\r\nHost: other", "FAIRMARK_TOKEN"),
    ],
)
def test_the_client_refuses_before_it_connects(server, token, message):
    with pytest.raises(FairmarkError, match=message):
        Client(server, token)


def test_the_client_passes_on_the_servers_refusal(site, tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRMARK_TOKEN", "fairmark_made_up")
    (tmp_path / "toy.py").write_text(RIGHT)
    with pytest.raises(FairmarkError, match="unknown or revoked"):
        submit(tmp_path / "toy.py", site.url, "toy", None)


def test_the_receipt_counts_only_the_option_that_was_solved(site):
    options = """
        import pytest

        @pytest.mark.question("q1", option="rows")
        def test_rows(student):
            assert student.load("toy").is_latin([[2, 2], [1, 1]]) is False

        @pytest.mark.question("q1", option="columns")
        def test_columns(student):
            assert student.load("toy").is_latin([[1, 2], [1, 2]]) is False
        """
    write(site.course, {"reference/toy/test_options.py": options})
    until(lambda: "out of date" in site.dev.get("/assignments/toy/").text)
    dev = Visitor(site, token=site.dev.make_token())
    result = dev.result(dev.post(API, WRONG))
    assert result["passed"] and "3 of 3 public tests passed" in result["report"]
