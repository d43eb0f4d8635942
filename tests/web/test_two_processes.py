"""Two real processes serve one course."""

import pytest

from tests.support import RIGHT
from tests.web.serving import API, Server, Visitor, text

pytestmark = pytest.mark.docker


def test_they_share_the_queue_the_limits_and_the_exports(start):
    with start("--attempts-per-hour=4") as one, Server(one.course, "--attempts-per-hour=4") as two:
        token = one.ada.make_token()
        here, there = Visitor(one, token=token), Visitor(two, token=token)
        receipts = [visitor.post(API, f"{RIGHT}# {n}") for n, visitor in enumerate([here, there] * 2)]
        assert "4 attempts an hour" in here.post(API, RIGHT).json()["error"]
        statuses = [visitor.post(API, b"").status_code for visitor in [there, here] * 8]
        assert statuses == [400] * 15 + [429]
        assert all(there.result(receipt)["passed"] for receipt in receipts)

        one.ines.send_form("/class/toy/export/", {"format": "csv"})
        assert "ada01" in Visitor(two, one.ines.cookies).get("/class/toy/export/marks.csv").text

        last = one.ben.submit({"toy.py": RIGHT}).url.removeprefix(one.url)
        one.process.kill()
        two.settle()
        assert "2 of 2" in text(Visitor(two, one.ben.cookies).get(last))
        assert two.rows("SELECT outcomes FROM gradebook_attempt") == [("pppp",)] * 5
