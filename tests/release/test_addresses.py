"""The submitting client, given an address that is incomplete or wrong."""

import socket

import pytest

from grader.client import submit
from grader.errors import FairmarkError


@pytest.mark.parametrize(
    ("server", "scheme"),
    [
        ("127.0.0.1:8000", "http"),
        ("localhost:8000", "http"),
        ("[::1]:8000", "http"),
        ("localhost:443", "https"),
        ("grading.example.invalid:8000", "https"),
    ],
)
def test_no_scheme_means_https_except_on_loopback(server, scheme):
    assert submit.Client(server, "token").site == f"{scheme}://{server}"


def test_a_silent_handshake_is_given_up_and_each_retry_is_told(monkeypatch, capsys):
    monkeypatch.setattr(submit, "CONNECT_SECONDS", 0.1)
    monkeypatch.setattr(submit, "TRIES", 2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = submit.Client(f"https://127.0.0.1:{silent.getsockname()[1]}", "token")
        with pytest.raises(FairmarkError, match="no receipt"):
            client.send("toy", "toy.py", b"")
    assert "that it serves HTTPS. Trying again (2 of 2)." in capsys.readouterr().err
