"""Publishing and what follows, with a real mail server on loopback. The tests run in order, on one site."""

import email
import email.policy
import re
import socket
import sqlite3
from contextlib import closing

import pytest
from aiosmtpd.controller import Controller

from tests.support import RIGHT, WRONG, fairmark
from tests.web.serving import API, HIDDEN_TITLE, Visitor, find, text, until

pytestmark = pytest.mark.docker
SETTINGS = """
    title: Toy course
    timezone: Europe/London
    email: {{server: 127.0.0.1, port: {port}, security: none, sender: Toy course <toy@example.edu>}}
    """


class Mailbox:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.messages, self.server = [], Controller(self, "127.0.0.1", self.port, ready_timeout=60)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such person"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def sent(self, name, subject):
        to = f"{name}@example.edu"
        return [m.get_content() for m in self.messages if m["To"] == to and subject in m["Subject"]]

    def link(self, name, subject):
        return re.search(r"http\S+", until(lambda: self.sent(name, subject))[0])[0]


@pytest.fixture(scope="module")
def mailbox():
    yield (box := Mailbox())
    box.server.stop(no_assert=True)


@pytest.fixture(scope="module")
def site(start, mailbox):
    with start(files={"course.yaml": SETTINGS.format(port=mailbox.port)}) as server:
        for student in (server.ada, server.ben, server.cho):
            student.submit({"toy.py": WRONG, "why.txt": "Because."})
        server.settle()
        yield server


def test_an_invitation_waits_while_the_mail_server_is_down(site, mailbox):
    assert "Sending 1 invitation" in site.ines.send_form("/people/invite/").text
    until(lambda: "ConnectionRefusedError" in site.ines.get("/people/").text)
    mailbox.server.start()
    Visitor(site).join(mailbox.link("eva", "your invitation"))
    assert mailbox.messages[0]["From"] == "Toy course <toy@example.edu>"


def test_a_forgotten_password_and_an_address_that_is_refused(site, mailbox):
    form = {"name": "Nobody", "username": "nobody", "role": "marker", "email": "nobody@example.edu"}
    site.ines.send_form("/people/staff/", form)
    known, unknown = (
        Visitor(site).send_form("/forgotten/", {"username": name}) for name in ("EVA@example.edu", "zed")
    )
    assert text(known) == text(unknown)
    link = mailbox.link("eva", "a new password")
    stored = b"".join(path.read_bytes() for path in site.home.glob("gradebook.sqlite3*"))
    assert link.split("/")[-2].encode() not in stored
    Visitor(site).join(link)
    until(lambda: "No such person" in site.ines.get("/people/").text)
    tries = [Visitor(site).send_form("/forgotten/", {"username": "zed"}).status_code for _ in range(5)]
    assert tries == [200] * 4 + [429]


def test_closing_and_publishing_early_ask_first(site, mailbox):
    for path in ("set/closed/", "withdraw/", "set/published/"):
        asked = site.ines.send_form(f"/class/toy/{path}", {"on": "on"})
        assert "Nothing has changed yet" in asked.text
    assert "5 students could still hand in on time, 2 for the first time" in text(asked)
    assert "Submit" in site.ada.get("/assignments/toy/").text

    site.ines.send_form("/class/toy/students/ben02/override/", {"total": "17.5", "version": 0, "why": "Fair"})
    site.ines.send_form("/class/toy/export/", {"format": "csv"})
    assert "17.5" in site.ines.get("/class/toy/export/marks.csv").text
    site.ines.send_form("/class/toy/students/ben02/hold/", {"on": "on"})
    site.ines.confirm(asked)
    assert HIDDEN_TITLE in site.ada.get("/assignments/toy/").text
    assert mailbox.link("ada", "marks for Toy") == f"{site.url}/assignments/toy/"
    until(lambda: mailbox.sent("eva", "marks for Toy"))
    assert not mailbox.sent("ben", "marks for Toy")


def test_a_held_students_mark_is_in_no_page_or_export(site, mailbox, tmp_path):
    assert site.ines.get("/class/toy/export/marks.csv").status_code == 409  # it was made before the hold
    site.ines.send_form("/class/toy/export/", {"format": "csv"})
    done = fairmark(
        "export", "toy", "--format", "csv", "--out", tmp_path / "m.csv", cwd=site.course, env=site.env
    )
    assert done.returncode == 0, done.stderr
    exports = [
        site.ines.get("/class/toy/export/marks.csv").text,
        site.ines.send_form("/gradebook/export/", {"format": "csv"}).text,
        (tmp_path / "m.csv").read_text(),
    ]
    assert all("ada01" in export and "17.5" not in export for export in exports)
    assert not any("17.5" in site.ben.get(path).text for path in ("/assignments/toy/", "/marks/", "/"))

    site.ines.send_form("/class/toy/students/ben02/hold/")
    assert "17.5 / 25" in text(site.ben.get("/marks/"))
    mailbox.link("ben", "marks for Toy")
    assert len(mailbox.sent("ada", "marks for Toy")) == 1


def test_a_regrade_request_gets_a_reply_within_its_window(site, mailbox):
    def ask(student, reason="I am Ada Okafor, and <b>columns</b> were not asked for."):
        return text(student.send_form("/assignments/toy/request/", {"question": "q1", "reason": reason}))

    assert "Your request is sent" in ask(site.ada)
    assert "still waiting for a reply" in ask(site.ada)
    assert "You handed nothing in" in ask(site.dev)
    assert "1 regrade request" in text(site.mara.get("/"))
    site.ines.send_form("/class/toy/set/anonymous/", {"on": "on"})
    queue = site.mara.get("/requests/toy/")
    assert "&lt;b&gt;columns" in queue.text and not re.search("Okafor|ada01", queue.text)
    reply = find('action="(/requests/.*?)"', queue)
    site.mara.send_form(reply, {"reply": "The handout asks for them."})
    assert "mara has replied meanwhile" in site.ines.send_form(reply, {"reply": "Fine."}).text
    assert "The handout asks for them." in site.ada.get(mailbox.link("ada", "a reply")).text
    log = text(site.ines.get("/class/toy/log/"))
    assert "q1 regrade request" in log and "q1 regrade reply The handout asks for them. mara" in log

    with closing(sqlite3.connect(site.home / "gradebook.sqlite3", 60)) as database, database:
        database.execute(
            "UPDATE web_disclosure SET at = datetime('now', '-8 days') WHERE student_id = 'ada01'"
        )
    assert "not taking regrade requests now" in ask(site.ada)
    assert "Your request is sent" in ask(site.ben)  # whose marks came later
    site.ines.send_form("/class/toy/request-days/", {"days": "9"})
    assert "Your request is sent" in ask(site.ada)


def test_nobody_who_could_see_hidden_results_hands_in_again_unless_an_instructor_says_so(site):
    ada, cho = (Visitor(site, token=student.make_token()) for student in (site.ada, site.cho))
    said = site.ines.send_form("/class/toy/students/ada01/extend/", {"until": "2099-02-01", "why": "Ill"})
    assert "They cannot hand in yet" in said.text
    assert "hidden results have been published" in ada.post(API, RIGHT).json()["error"]
    asked = site.ines.send_form("/class/toy/students/ada01/reopen/")
    assert (
        "They know which hidden tests they failed" in asked.text and ada.post(API, RIGHT).status_code == 403
    )
    site.ines.confirm(asked)
    assert ada.post(API, RIGHT).status_code == 201
    assert site.rows("SELECT student_id FROM gradebook_attempt WHERE seed IS NOT NULL") == [("ada01",)]
    assert HIDDEN_TITLE not in site.ada.get("/assignments/toy/").text

    site.ines.send_form("/class/toy/set/published/")
    assert HIDDEN_TITLE not in site.cho.get("/assignments/toy/").text
    asked = site.ines.send_form("/class/toy/set/closed/")
    assert "published to 4 students" in asked.text and cho.post(API, RIGHT).status_code == 403
    site.ines.confirm(asked)
    assert cho.post(API, RIGHT).status_code == 201
    assert "may hand in after seeing hidden results" in site.ines.get("/class/toy/log/").text
