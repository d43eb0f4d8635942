"""One student's files: what is kept, what is litter and what is refused."""

import gzip
import os
import random
import stat
import struct
import tarfile
import zipfile

import pytest

from grader.files import write_folder
from grader.intake import reading
from grader.intake.reading import read_uploads, read_work
from tests.intake.invented import tarred, zipped

CODE = b"answer = 42\n"
TOY = {"toy.py": CODE}


def upload(data, name="work.zip"):
    return read_uploads([(name, data)])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("toy.py", CODE),
        ("w.ZIP", zipped(TOY)),
        ("w.zip", zipped({"again.zip": zipped(TOY)})),
        ("w.tar", tarred({"./toy.py": CODE}, "")),
        ("w.tgz", tarred(TOY)),
        ("w.tar.bz2", tarred(TOY, "bz2")),
        ("w.tar.xz", tarred(TOY, "xz")),
        ("misnamed.zip", tarred(TOY)),
        ("toy.py.gz", gzip.compress(CODE)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_on_disk_and_uploaded_give_the_same(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert read_work(tmp_path / name) == read_work(tmp_path) == upload(data, name) == reading.Work(TOY)


def test_litter_is_named_and_documents_stay_whole():
    litter = ["__MACOSX/._toy.py", ".git/HEAD", "toy.py~", "~$a.docx", "env/pyvenv.cfg", "env/bin/python"]
    kept = TOY | {"env/mine.py": CODE, "a.docx": zipped({"word/document.xml": b""})}
    work = upload(zipped(dict.fromkeys(litter, b"") | kept))
    assert (work.files, work.refused) == (kept, ())
    assert work.notes == ("Left out as litter: .git, __MACOSX, bin, pyvenv.cfg, toy.py~, ~$a.docx.",)


def test_names_from_windows_and_macos():
    unflagged = zipped({"XXXX.py": CODE, "src\\toy.py": CODE}).replace(b"XXXX", "ne\u0301".encode())
    assert [*upload(unflagged).files] == ["né.py", "src/toy.py"]


@pytest.mark.parametrize(
    "path", ["../x.py", "/etc/x.py", "a/../../x.py", "..\\x.py", "C:\\x.py", "a/" * 40 + "x"]
)
def test_a_bad_path_is_refused_and_the_rest_kept(path):
    for work in (upload(zipped(TOY | {path: b"x"})), read_uploads([*TOY.items(), (path, b"x")])):
        assert (work.files, len(work.refused)) == (TOY, 1)


def test_links_and_pipes_are_never_opened(tmp_path):
    link = zipfile.ZipInfo("zip-link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    links = [("soft", tarfile.SYMTYPE, "../secret"), ("hard", tarfile.LNKTYPE, "../secret")]
    folder = tmp_path / "work"
    write_folder(folder, TOY | {"a.zip": zipped([(link, "../secret")]), "b.tgz": tarred({}, links=links)})
    (tmp_path / "secret").write_text("secret")
    (folder / "link").symlink_to(tmp_path / "secret")
    os.mkfifo(folder / "pipe")
    work = read_work(folder)
    assert (work.files, len(work.refused)) == (TOY, 5)


def test_one_name_used_twice_loses_nothing(tmp_path):
    work = upload(zipped([("toy.py", b"1"), ("toy.py", b"2"), ("a", b"3"), ("a/b", b"4"), ("copy-2", b"5")]))
    assert sorted(work.files.values()) == [b"1", b"2", b"3", b"4", b"5"]
    write_folder(tmp_path, work.files)


def test_a_file_past_the_limit_is_not_read(tmp_path):
    write_folder(tmp_path, TOY | {"film.mp4": b""})
    os.truncate(tmp_path / "film.mp4", 1 << 32)
    work = read_work(tmp_path)
    assert work.files == TOY
    assert work.refused == ("film.mp4 was refused: it is larger than the limit of 25 MB for a file.",)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_bombs_share_one_allowance(monkeypatch, pack):
    monkeypatch.setattr(reading, "MAX_WORK_BYTES", 3 << 20)
    bomb = pack({"zeros": bytes(1 << 20)})
    work = upload(zipped(TOY | {f"{n}.zip": bomb for n in range(50)}))
    assert work.files["toy.py"] == CODE
    assert sum(map(len, work.files.values())) <= 3 << 20
    assert "limit of 3 MB" in work.refused[0]
    assert len(work.refused) == reading.MAX_NAMED + 1


def test_a_header_that_understates_the_size_is_caught():
    data = zipped({"zeros": bytes(1 << 20)}).replace(struct.pack("<I", 1 << 20), struct.pack("<I", 10))
    work = upload(data)
    assert (work.files, len(work.refused)) == ({}, 1)


def test_a_damaged_header_does_not_pass_for_the_end_of_a_tar():
    assert upload(tarred({"a.txt": b""} | TOY, "").replace(b"toy.py", b"tox.py"), "w.tar").refused


def test_too_many_files_cost_the_code_last():
    work = upload(zipped({f"data/{n}": b"" for n in range(reading.MAX_FILES)} | TOY))
    assert "toy.py" in work.files
    assert "2,000 files" in work.refused[0]


def test_too_many_entries_and_too_deep_a_nest(monkeypatch):
    data = zipped(TOY)
    for _ in range(reading.MAX_NESTING):
        data = zipped({"again.zip": data})
    assert "nested only 4 deep" in upload(data).refused[0]
    monkeypatch.setattr(reading, "MAX_ENTRIES", 5)
    assert "5 entries" in upload(zipped(dict.fromkeys("abcdef", b""))).refused[0]


@pytest.mark.parametrize(
    ("data", "cause"), [(b"Rar!\x1a\x07", "use zip"), (b"", "damaged"), (CODE, "damaged")]
)
def test_an_archive_that_cannot_be_opened_is_kept_for_a_person(data, cause):
    work = upload(data)
    assert work.files == {"work.zip": data}
    assert cause in work.refused[0]


@pytest.mark.parametrize("whole", [zipped(TOY), *(tarred(TOY, c) for c in ("gz", "bz2", "xz"))], ids=range(4))
def test_damage_never_raises_or_alters_a_file(whole):
    chance = random.Random(5)
    for _ in range(200):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.randrange(256)
        work = upload(bytes(data[: chance.choice([len(data), chance.randrange(len(data))])]))
        assert work.refused or work.notes or [*work.files.values()] == [CODE]
