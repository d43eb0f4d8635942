"""A real `fairmark serve` on a small invented course, and people to use it over HTTP."""

import csv
import html
import io
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import requests

from tests.support import ROOT, TOY

PASSWORD = "seven red lanterns"
ROSTER = """id,name,email
ada01,Ada Okafor,ada@example.edu
ben02,Ben Lindqvist,ben@example.edu
cho03,Cho Min-seo,cho@example.edu
dev04,Dev Raman,dev@example.edu
eva05,Eva Novak,eva@example.edu
"""
SETTINGS = """
    title: Toy
    files: [toy.py]
    limits: {cpu_seconds: 1, memory_mb: 128}
    policy: {due: "2099-01-15 17:00", penalty_percent: 10}
    questions:
      - id: q1
        title: The checker
        marks: 20
        answers: [why.txt]
        written:
          - {id: idea, title: Explains the idea, marks: 3}
          - {id: cost, title: Gives the cost, marks: 2}
    """
# `toy` is released in the tests, and `later` is not.
COURSE = TOY | {
    "reference/toy/assignment.yaml": SETTINGS,
    "reference/later/assignment.yaml": """
        title: Next week's surprise
        files: [later.py]
        questions: [{id: q1, written: [{id: all, title: All of it, marks: 1}]}]
        """,
    "reference/later/later.py": "",
}
API = "/api/assignments/toy/submit?name=toy.py"
YES = {"confirmed": "on"}
HIDDEN_TITLE = "Rejects a repeat in a column"


def until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "It did not happen in time."
        time.sleep(0.15)
    return value


def text(response):
    """A page as it reads."""
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


def find(pattern, response):
    return html.unescape(re.search(pattern, response.text)[1])


class Server:
    def __init__(self, course, *options, env=None):
        self.course, self.home = course, course / ".fairmark"
        self.env = {"FAIRMARK_HOME": str(self.home), "FAIRMARK_DATABASE_URL": ""} | (env or {})
        command = [sys.executable, ROOT / "cli.py", "serve", "--port=0", "--jobs=1", *options]
        with open(course / "log", "a") as log:
            self.process = subprocess.Popen(
                command, cwd=course, env=os.environ | self.env, stdout=subprocess.PIPE, stderr=log, text=True
            )
        self.link = None
        while not (line := self.process.stdout.readline()).startswith("Serving"):
            assert line, (course / "log").read_text()
            self.link = line.split()[-1]
        self.url = f"http://127.0.0.1:{re.search(r'port ([0-9]+)', line)[1]}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=60)
        assert "Traceback" not in (log := (self.course / "log").read_text()), log

    def rows(self, query):
        with closing(sqlite3.connect(self.home / "gradebook.sqlite3", timeout=30)) as database:
            return database.execute(query).fetchall()

    def settle(self):
        waiting = "SELECT id FROM gradebook_attempt WHERE pending UNION SELECT id FROM workers_ticket"
        until(lambda: not self.rows(waiting))


class Visitor(requests.Session):
    """Takes paths, and sends the CSRF token as a form would."""

    def __init__(self, server, cookies=None, token=None):
        super().__init__()
        self.server, self.trust_env = server, False
        self.cookies.update(cookies or {})
        if token:
            self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, url, **options):
        url = url if url.startswith("http") else self.server.url + url
        return super().request(method, url, timeout=120, **options)

    def send_form(self, path, data=None, **options):
        if "fairmark-csrf" not in self.cookies:
            self.get("/sign-in/")
        return self.post(
            path, {"csrfmiddlewaretoken": self.cookies["fairmark-csrf"]} | (data or {}), **options
        )

    def join(self, link, **more):
        page = self.send_form(link, {"new_password1": PASSWORD, "new_password2": PASSWORD} | more)
        assert "Sign out" in page.text, text(page)
        return self

    def links(self):
        table = self.send_form("/people/links/").content.decode("utf-8-sig")
        return {row["student"]: row["link"] for row in csv.DictReader(io.StringIO(table))}

    def add_staff(self, username, role="marker"):
        page = self.send_form(
            "/people/staff/", {"name": username.title(), "username": username, "role": role}
        )
        return find('id="link">(.*?)<', page)

    def make_token(self):
        return find('id="token">(.*?)<', self.send_form("/account/tokens/", {"label": "CI"}))

    def submit(self, files):
        return self.send_form("/assignments/toy/submit/", files=[("files", pair) for pair in files.items()])

    def confirm(self, page, **more):
        """Press the button on a page that asks."""
        form = re.search('(?s)<main.*?action="(.*?)"(.*?)</form>', page.text)
        fields = re.findall('type="hidden" name="(?!csrf)(.*?)" value="(.*?)"', form[2])
        return self.send_form(form[1], {k: html.unescape(v) for k, v in fields} | (more or YES))

    def publish(self):
        return self.send_form("/class/toy/set/published/", {"on": "on"} | YES)

    def result(self, receipt):
        """A token's wait for public results."""
        path = f"/api/receipts/{receipt.json()['receipt']}"
        return until(lambda: (answer := self.get(path).json())["state"] != "waiting" and answer)

    def marking_page(self, name):
        return find(f'href="([^"]*)">{name}<', self.get("/marking/toy/q1/"))
