"""Whatever the names and bytes, intake gives work or a message. benchmarks/fuzz_intake.py times it."""

import gzip
import io
import tarfile
import warnings
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import FairmarkError
from grader.intake.downloads import read_download
from grader.intake.people import Member
from grader.intake.reading import read_uploads
from grader.intake.roster import read_roster
from grader.text import printable, words

NAME_PARTS = [
    *(
        "toy",
        ".py",
        ".ipynb",
        ".zip",
        ".tar",
        ".gz",
        ".c",
        ".txt",
        " copy 1",
        " (1)",
        "-1",
        "/",
        "\\",
        "..",
        ".",
    ),
    *(
        "_",
        "-",
        " - ",
        " ",
        "1",
        "5021",
        "_LATE",
        "anon_",
        "_assignsubmission_file_",
        "_attempt_",
        "Mira Voss",
    ),
    *(
        "2026-12-04-15-07-00",
        "Dec 4, 2026 307 PM",
        "12-34 - ",
        "\u0301",
        "\u0316",
        "é",
        "²",
        "\n",
        "\x1b",
        "C:",
    ),
]
CELL_PARTS = [
    *("ID", "Name", "Email", "Student", "Group", "First name", "Last name", "SIS Login ID", "Identifier"),
    *(
        ",",
        ";",
        "\t",
        "\n",
        "\r",
        '"',
        "'",
        " ",
        "=",
        "#",
        "@",
        "0",
        "417",
        ".0",
        "E+9",
        "Voss",
        "²",
        "\u0301\u0316",
    ),
]
names = st.lists(st.sampled_from(NAME_PARTS), min_size=1, max_size=8).map("".join)
tables = st.lists(st.sampled_from(CELL_PARTS), max_size=25).map("".join)
quick = settings(max_examples=150)


def zipped(paths):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", 8) as archive, warnings.catch_warnings(action="ignore"):
        for number, path in enumerate(paths):
            archive.writestr(path, f"x = {number}")
    return buffer.getvalue()


def tarred(paths):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for path in paths:
            entry = tarfile.TarInfo(path)
            entry.size = 5
            archive.addfile(entry, io.BytesIO(b"x = 1"))
    return buffer.getvalue()


def with_header(records):
    """A tar whose first file has this extended header."""
    header = tarfile.TarInfo("header")
    header.type, header.size = tarfile.XHDTYPE, len(records)
    return header.tobuf(tarfile.USTAR_FORMAT) + records + bytes(-len(records) % 512) + tarred(["toy.py"])


def check_safe(work):
    for path in work.files:
        assert not {"", ".", ".."} & set(path.split("/")) and "\\" not in path and path == printable(path)
        assert not any(other.startswith(f"{path}/") for other in work.files)


def take_download(path, paths):
    path.write_bytes(zipped(paths))
    with suppress(FairmarkError):
        for submission in read_download(path, ["toy.py"], [Member("mv", "Mira Voss")]).submissions:
            assert submission.student.strip(".") and "/" not in submission.student
            check_safe(submission.read())


def take_table(text):
    with suppress(FairmarkError):
        students = [member.student for member in read_roster("roster.csv", text.encode())]
        assert all(students) and len(set(students)) == len(students)


@quick
@given(st.lists(names, max_size=5))
def test_names_in_a_download(tmp_path_factory, paths):
    take_download(tmp_path_factory.getbasetemp() / "fuzzed.zip", paths)


@quick
@given(
    st.lists(names, min_size=1, max_size=4),
    st.sampled_from([zipped, tarred, lambda paths: gzip.compress(tarred(paths), mtime=0)]),
    st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 255)), max_size=4),
)
def test_a_damaged_archive_costs_no_other_file(paths, pack, damage):
    data = bytearray(pack(paths))
    for place, byte in damage:
        data[place % len(data)] = byte
    work = read_uploads([("work.zip", bytes(data)), ("good.py", b"fine")])
    assert work.files["good.py"] == b"fine"
    check_safe(work)


@quick
@given(tables)
def test_tables(text):
    take_table(text)


# In quadratic time, each of the following would take hours.


@pytest.mark.parametrize("records", [b"1" * 60_000, b"2 " * 30_000 + b"=", b"1" * 5_000_000], ids=range(3))
def test_a_malformed_tar_header_is_refused(records):
    work = read_uploads([("work.tar", with_header(records))])
    assert work.refused == ("work.tar was refused: the archive is damaged, or is not an archive.",)


def test_a_very_long_name_is_refused():
    work = read_uploads([("a" + "\u0301\u0316" * 1_000_000, b""), ("toy.py", b"")])
    assert list(work.files) == ["toy.py"] and "too long" in work.refused[0]


def test_a_long_run_of_accents_is_read():
    assert words("Zoe" + "\u0301\u0316" * 500_000 + " Li") == ("zoe", "li")
