import socket
import subprocess
import sys

import pytest

from grader.errors import FairmarkError
from grader.web.config import Address
from tests.support import fairmark, write
from tests.web.serving import COURSE, Server, Visitor

SITE = "https://grading.example.edu"
CHECK = f"""
import sys, pathlib
from grader.web.config import Address, configure
configure(pathlib.Path(sys.argv[1]), Address(url="{SITE}"))
from django.core.management import call_command
call_command("check", deploy=True, fail_level="DEBUG")
call_command("makemigrations", "web", check=True, dry_run=True)
"""


def test_djangos_deployment_check_is_clean_and_no_migration_is_missing(tmp_path):
    done = subprocess.run([sys.executable, "-c", CHECK, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "no issues (0 silenced)" in done.stdout


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"host": "0.0.0.0"}, "TLS proxy"),
        ({"host": ""}, "TLS proxy"),
        ({"url": "http://grading.example.edu"}, "must look like"),
        ({"url": f"{SITE}/fairmark"}, "no path"),
    ],
)
def test_away_from_loopback_tls_is_required(given, message):
    with pytest.raises(FairmarkError, match=message):
        Address(**given)


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = fairmark("serve", "--port", taken.getsockname()[1], cwd=write(tmp_path, COURSE))
    assert done.returncode == 2 and "Try another --port" in done.stderr


def test_behind_a_proxy(tmp_path):
    proxied = {"Host": "grading.example.edu", "X-Forwarded-Proto": "https"}
    with Server(write(tmp_path, COURSE), "--url", SITE) as server:
        assert server.link.startswith(f"{SITE}/join/")
        path, visitor = server.link.removeprefix(SITE), Visitor(server)
        page = visitor.get(path, headers=proxied, allow_redirects=False)
        assert "Join as an instructor" in page.text
        assert (
            "Secure" in page.headers["Set-Cookie"] and "max-age" in page.headers["Strict-Transport-Security"]
        )
        plain = visitor.get(path, headers=proxied | {"X-Forwarded-Proto": "http"}, allow_redirects=False)
        assert plain.headers["Location"] == server.link
        other = visitor.get(path, headers=proxied | {"Host": "other.example.edu"}, allow_redirects=False)
        assert other.status_code == 400
