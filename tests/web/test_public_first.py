"""With one worker: nothing that a student sees waits for a hidden test, or for a classmate's runaway."""

from functools import partial
from io import BytesIO
from zipfile import ZipFile

import pytest

from grader.client.zips import zipped
from tests.support import RIGHT, WRONG
from tests.web.serving import API, SETTINGS, Visitor, text, until

pytestmark = pytest.mark.docker
SLEEPS = "import time\ndef is_latin(square):\n    if {}:\n        time.sleep(3600)\n    return {}\n"
HIDDEN_SLEEPER = SLEEPS.format("len(square) > 2", "square[0][0] != square[0][1]")
SECOND_TEST_SLEEPER = SLEEPS.format("square[0] == [1, 1]", "True")
# With such a limit, a sleeper outlasts these tests.
PATIENT = SETTINGS.replace("cpu_seconds: 1", "cpu_seconds: 300").replace("10}", "10, attempt: best}")


@pytest.fixture(scope="module")
def site(start):
    with start(files={"reference/toy/assignment.yaml": PATIENT}) as server:
        yield server


def test_the_best_attempt_stays_a_secret(site):
    site.dev.submit({"toy.py": RIGHT})
    site.dev.submit({"toy.py": WRONG})
    site.settle()
    page = site.dev.get("/assignments/toy/")
    assert text(page).count("2 of 2 passed") == 2
    assert ">counts<" not in page.text and "You will see which when marks are published" in page.text


def test_results_and_the_next_attempt_do_not_wait_for_hidden_tests(site):
    ada = Visitor(site, token=site.ada.make_token())
    first = ada.post(API, HIDDEN_SLEEPER)
    assert ada.result(first)["passed"]
    until(lambda: site.rows("SELECT id FROM workers_ticket WHERE lane = 'full' AND holder != ''"))
    page = text(site.ada.get(first.json()["url"]))
    assert page.index("2 of 2") < page.index("Received") < page.index(first.json()["hash"])
    assert ada.result(ada.post(API, WRONG))["passed"]
    assert ada.post(API, HIDDEN_SLEEPER).status_code == 201
    assert site.rows("SELECT DISTINCT graded FROM gradebook_attempt WHERE student_id = 'ada01'") == [(None,)]


def test_a_runaway_shows_its_results_so_far_and_delays_nobody(site):
    ben, cho = (Visitor(site, token=student.make_token()) for student in (site.ben, site.cho))
    runaway = ben.post(API, SECOND_TEST_SLEEPER).json()
    assert cho.result(cho.post(API, RIGHT))["passed"]
    so_far = until(lambda: ben.get(f"/api/receipts/{runaway['receipt']}").json()["so_far"])
    assert len(so_far) == 1 and "Accepts a small square: passed" in so_far[0]
    page = until(lambda: "much longer" in (now := text(site.ben.get(runaway["url"]))) and now)
    assert "1 of 2 public tests so far" in page and "Accepts a small square" in page
    assert ben.result(ben.post(API, RIGHT))["passed"]  # nor does it delay its author's mended code


def test_large_work_is_saved_whole_and_skips_the_quick_lane(site):
    files = {"toy.py": SECOND_TEST_SLEEPER.encode()} | {f"{n}.txt": b"%d" % n * (7 << 20) for n in range(3)}
    token = Visitor(site, token=site.cho.make_token())
    send = partial(token.post, "/api/assignments/toy/submit?name=work.zip", zipped(files))
    receipt = send().json()["receipt"]
    lanes = f"SELECT lane FROM workers_ticket WHERE attempt_id = {receipt} AND lane != 'full'"
    assert site.rows(lanes) == [("slow",)]
    assert send().json()["receipt"] == receipt
    with ZipFile(BytesIO(site.cho.get(f"/receipts/{receipt}/files.zip").content)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == files
