"""`submit`, when the last attempt had a file that this one lacks."""

import io

import pytest

from grader.client.submit import submit
from grader.errors import FairmarkError
from tests.support import RIGHT
from tests.web.conftest import start  # noqa: F401  # a fixture

pytestmark = pytest.mark.docker


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_it_asks_first_and_does_as_it_is_told(start, tmp_path, monkeypatch, capsys):  # noqa: F811
    def send(name, text, typed="", earlier=None):
        monkeypatch.setattr("sys.stdin", Terminal(typed))
        (tmp_path / name).write_text(text)
        assert submit(tmp_path / name, site.url, "toy", None, 0, earlier) == 0
        return capsys.readouterr().out

    with start() as site:
        monkeypatch.setenv("FAIRMARK_TOKEN", site.ada.make_token())
        assert "last attempt" not in send("toy.py", RIGHT)
        for typed in ("", "\n", "cancel\n"):
            with pytest.raises(FairmarkError, match="Nothing was handed in"):
                send("why.txt", "Because.", typed)
        assert site.rows("SELECT count(*) FROM gradebook_attempt") == [(1,)]
        text = send("why.txt", "Because.", "Keep\n")
        assert "Your last attempt had toy.py, and this one does not." in text
        assert "toy.py, why.txt\n" in text
        assert "toy.py, why.txt\n" not in send("why.txt", "Just because.", earlier="drop")
