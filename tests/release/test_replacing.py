"""`release` and `autograder` replace only their own earlier output."""

from zipfile import ZipFile

import pytest

from grader.errors import FairmarkError
from grader.release import platforms, publish


@pytest.fixture
def writers(course, released, monkeypatch):
    monkeypatch.setattr(platforms, "prepare", lambda *_: released)
    return [
        lambda out: publish.write(course, released, out, "median/"),
        lambda out: platforms.for_gradescope(course, "median", out),
        lambda out: platforms.for_classroom50(course, "median", out),
    ]


def test_a_zip_is_replaced_only_by_its_own_kind(writers, released, tmp_path):
    (tmp_path / "text.zip").write_text("mine")
    with ZipFile(tmp_path / "student.zip", "w") as archive:
        for path, data in released.items():
            archive.writestr(f"median/{path}", data)
    for number, write in [*enumerate(writers)] * 2:
        write(tmp_path / f"{number}.zip")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.zip")}
    for number, write in enumerate(writers):
        for path in before.keys() - {tmp_path / f"{number}.zip"}:
            with pytest.raises(FairmarkError, match="not an earlier"):
                write(path)
    assert {path: path.read_bytes() for path in before} == before


def test_a_bundle_lands_on_no_one_elses_files(writers, handout, tmp_path):
    write = writers[-1]
    write(tmp_path / "bundle")
    write(tmp_path / "bundle")
    (tmp_path / "autograder.py").write_text("mine")
    for folder in (tmp_path, handout):
        with pytest.raises(FairmarkError, match="not an earlier"):
            write(folder)
    assert (tmp_path / "autograder.py").read_text() == "mine"
