import re
import shutil
import socket
import subprocess
import sys

import pytest

from grader.errors import FairmarkError
from grader.web.config import Address
from tests.support import ROOT, fairmark, missing, write
from tests.web.serving import COURSE, PASSWORD, Server, Visitor, until

SITE = "https://grading.example.edu"
CHECK = f"""
import sys, pathlib
from grader.web.config import Address, configure
configure(pathlib.Path(sys.argv[1]), Address(url="{SITE}"))
from django.core.management import call_command
call_command("check", deploy=True, fail_level="DEBUG")
call_command("makemigrations", check=True, dry_run=True)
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


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_the_manuals_nginx_block_works(tmp_path):
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        missing("nginx is not installed.")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out fullchain.pem -subj /CN=localhost"
    subprocess.run([*make.split(), "-addext", "subjectAltName=DNS:localhost"], cwd=tmp_path, check=True)
    port = free_port()
    with Server(write(tmp_path / "course", COURSE), "--url", f"https://localhost:{port}") as server:
        block = re.search("(?s)```nginx\n(.*?)```", (ROOT / "docs/site/deploying.md").read_text())[1]
        for theirs, ours in [
            ("listen 443", f"listen 127.0.0.1:{port}"),
            ("grading.example.edu", "localhost"),
            ("/etc/ssl/grading", str(tmp_path)),
            ("http://127.0.0.1:8000", server.url),
        ]:
            assert theirs in block
            block = block.replace(theirs, ours)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        top = "daemon off; master_process off; pid nginx.pid; events {}"
        (tmp_path / "nginx.conf").write_text(f"{top} http {{ access_log off; {folders} {block} }}")
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                until(lambda: is_listening(port), 30)
                use_through_the_proxy(server, f"https://localhost:{port}", tmp_path / "fullchain.pem")
            finally:
                proxy.terminate()


def use_through_the_proxy(server, site, certificate):
    ines = Visitor(server)
    ines.verify, ines.headers["Origin"] = str(certificate), site

    def send(url, data, **options):
        return ines.post(url, data | {"csrfmiddlewaretoken": ines.cookies["__Host-fairmark-csrf"]}, **options)

    ines.get(server.link)
    passwords = dict.fromkeys(("new_password1", "new_password2"), PASSWORD)
    assert "Sign out" in send(server.link, {"name": "Ines", "username": "ines"} | passwords).text
    large = {"file": ("class.zip", b"PK\3\4" + bytes(27 << 20))}
    assert send(f"{site}/people/roster/", {}, files=large).status_code == 413
    assert "class.zip" in send(f"{site}/class/toy/upload/", {}, files=large).text
    # Guesses are counted by the address that nginx saw, and not by one that the sender claims.
    send(f"{site}/sign-in/", {"username": "a", "password": "b"}, headers={"X-Forwarded-For": "192.0.2.1"})
    assert server.rows("SELECT address FROM web_guess") == [("127.0.0.1",)]


@pytest.mark.parametrize(
    ("email", "message"),
    [
        ("server: localhost, sender: a@example.edu, username: a", "set FAIRMARK_EMAIL_PASSWORD"),
        ("server: localhost, sender: The course", "sender must be an address"),
        (
            "server: smtp.example.edu, sender: a@example.edu, security: none",
            "on this machine",
        ),
    ],
)
def test_a_mistake_in_the_email_settings_is_named(tmp_path, email, message):
    course = write(tmp_path, COURSE | {"course.yaml": f"title: Toy\nemail: {{{email}}}\n"})
    done = fairmark("serve", "--port=0", cwd=course, env={"FAIRMARK_EMAIL_PASSWORD": ""})
    assert done.returncode == 2 and message in done.stderr
