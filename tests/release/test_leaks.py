import bz2
import gzip
import io
import json
import lzma
import tarfile
from textwrap import indent

import docx
import pytest

from grader.client.zips import zipped
from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.files import write_folder
from grader.release import contents, leaks
from grader.release.leaks import Scanner

BODY = """\
wanted = set(range(1, len(square) + 1))
lines = [*square, *zip(*square)]
return all(set(line) == wanted for line in lines)
"""
SOLUTION = f"def is_latin(square):\n    # BEGIN SOLUTION\n{indent(BODY, '    ')}    # END SOLUTION\n"
SKELETON = "def is_latin(square):\n    raise NotImplementedError\n"
HIDDEN = "def test_big(student):\n    assert student.load('a').is_latin([[2, 3, 1], [3, 1, 2], [1, 2, 3]])\n"
ASYNC = "async def total(jobs):\n    return sum(await asyncio.gather(*jobs)) // len(jobs) + 1\n"
SAMPLE = "def is_latin(rows):\n    return sorted(map(sorted, rows)) == sorted(map(sorted, zip(*rows)))\n"
PROOF = "A line of N cells that holds each of the N numbers has no room left,\nso no number is there twice."
MODEL = " ".join(f"word{n}" for n in range(25))
JAVA = "// BEGIN SOLUTION\nint half = n / 2; // rounds\nreturn half * half + n;\n// END SOLUTION\n"
SETTINGS = "title: A\nfiles: [a.py]\nquestions: [{id: q1, marks: 1}]\n"


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    files = {
        "course.yaml": "title: T",
        "reference/a/assignment.yaml": SETTINGS,
        "reference/a/a.py": SOLUTION,
        "reference/b/assignment.yaml": SETTINGS,
        "reference/b/a.py": "def f(a, b):\n    # BEGIN SOLUTION\n    return a * a + b\n    # END SOLUTION\n",
        "reference/c/assignment.yaml": SETTINGS.replace("a.py", "A.java").replace(
            "1}", f"1, model_answer: {MODEL}}}"
        ),
        "reference/c/A.java": JAVA,
        "reference/a/why.txt": f"Why?\n{PROOF}",
        "tests_hidden/a/test_a.py": HIDDEN,
        "tests_hidden/a/oracle.py": f"import asyncio\n{ASYNC}",
        "tests_hidden/a/cases.txt": "the secret cases, 1 2 3 4",
        "tests_hidden/a/samples/other/a.py": SAMPLE,
        "tests_hidden/a/samples/untouched/a.py": SKELETON,
    }
    write_folder(root, {path: text.encode() for path, text in files.items()})
    scanner = Scanner(Course(root))
    return lambda name, data: "\n".join(
        leak.sentence for leak in scanner.scan({name: data if isinstance(data, bytes) else data.encode()})
    )


def tarred(name, data):
    buffer, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(data)
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        tar.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def word_document(text):
    buffer, document = io.BytesIO(), docx.Document()
    for line in text.splitlines():
        document.add_paragraph(line)
    document.save(buffer)
    return buffer.getvalue()


COPIES = {
    "plain.md": f"Try this:\n```\n{BODY}```",
    "one-line.md": "Hint: `return all(set(line) == wanted for line in lines)`.",
    "squeezed.py": BODY.replace(" == ", "==").replace(", ", ",\n"),
    "commented-out.py": indent(BODY, "# "),
    "with-comments.py": BODY.replace("\n", "  # so\n"),
    "doctest.txt": indent(BODY, ">>> "),
    "wide.txt": BODY.replace("\n", "\r\n").encode("utf-16"),
    "output.ipynb": json.dumps({"cells": [{"outputs": [{"text": BODY.splitlines(keepends=True)}]}]}),
    "page.html": BODY.replace("set", "<b>set</b>").replace("=", "&#61;"),
    "notes.docx": word_document(BODY),
    "nested.zip": zipped({"inner.zip": zipped({"a.txt": BODY.encode()})}),
    "disguised.dat": zipped({"a.txt": BODY.encode()}),
    "old.tar.gz": gzip.compress(tarred("a.py", BODY.encode())),
    "a.txt.bz2": bz2.compress(BODY.encode()),
    "a.txt.xz": lzma.compress(BODY.encode()),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_solution_is_found_however_it_is_kept(scan, name):
    assert "solution text from reference/a/a.py, line " in scan(name, COPIES[name])


@pytest.mark.parametrize(
    ("name", "text", "finding"),
    [
        ("README.md", "x\n\nreturn a*a+b", "README.md, line 3: solution text from reference/b/a.py, line 3"),
        ("test_public.py", f"import os\n{HIDDEN}", "line 2: hidden material from tests_hidden/a/test_a.py"),
        ("util.py", ASYNC, "line 1: hidden material from tests_hidden/a/oracle.py, line 2"),
        ("data/x.txt", "the secret cases, 1 2 3 4", "is a copy of tests_hidden/a/cases.txt"),
        ("README.md", PROOF.replace("\n", " "), "solution text from reference/a/why.txt, line 2"),
        ("data/x.py", SAMPLE, "is a copy of tests_hidden/a/samples/other/a.py"),
        ("util.py", "# BEGIN SOLUTON\nx = 1", "util.py, line 1: a solution marker"),
        ("README.md", "# BEGIN SOLUTION\n42", "README.md, line 1: a solution marker"),
        ("test_public.py", "### BEGIN HIDDEN TESTS\nassert 1", "line 1: `BEGIN HIDDEN TESTS` is how"),
        ("README.md", "Why?\n=== BEGIN MARK SCHEME ===", "line 2: `BEGIN MARK SCHEME` is how"),
        ("data/a.zip", zipped({"q1.py": b"x\r\n# HIDDEN\r\n"}), "a.zip/q1.py, line 2: `# HIDDEN` is how"),
        ("demo.ipynb", '{"cells": [{"metadata": {"nbgrader": {"solution": true}}}]}', "cell 1: `nbgrader"),
        ("demo.ipynb", '{"cells": [], "metadata": {"otter": {"q1": {"hidden": true}}}}', "hidden tests"),
        ("README.md", MODEL, "assignment.yaml, the model answer to q1"),
        ("Util.java", "// int half = n / 2;\n// return half * half + n;", "reference/c/A.java, line 2"),
        ("README.md", "int half = n/2; /* so */\nreturn half*half+n; // done", "reference/c/A.java, line 2"),
        ("test_hidden.py", "", "for staff only"),
        ("data/a.zip", zipped({"__pycache__/a.pyc": b"\0"}), "for staff only"),
    ],
)
def test_each_kind_of_leak_is_named(scan, name, text, finding):
    assert finding in scan(name, text)


@pytest.mark.parametrize(
    "text",
    [
        SKELETON,
        "lines = [*square, *zip(*square)]",
        HIDDEN.replace("big", "small"),
        "# End of the solution",
        "",
    ],
)
def test_innocent_text_passes(scan, text):
    assert scan("README.md", text) == scan("test_hidden_markov.md", text) == ""


@pytest.mark.parametrize("data", [zipped({"a": b"x" * 99})[:-30], b"7z\xbc\xaf\x27\x1c...", b"%PDF-1.4 ..."])
def test_what_cannot_be_opened_is_refused(scan, data):
    with pytest.raises(FairmarkError, match="data/x cannot be scanned"):
        scan("data/x", data)


def test_a_solution_is_found_across_the_edge_of_the_window(scan, monkeypatch):
    monkeypatch.setattr(leaks, "WINDOW", 10)
    for padding in range(100):
        assert f"line {padding + 1}: solution" in scan(
            "data.txt", "0\n" * padding + "return\na\n*\na\n+\nb\n0"
        )


def test_archives_are_opened_within_limits(scan, monkeypatch):
    data = b"x"
    for _ in range(contents.MAX_DEPTH + 1):
        data = gzip.compress(data)
    with pytest.raises(FairmarkError, match="limit of archives within archives"):
        scan("deep.gz", data)
    monkeypatch.setattr(contents, "MAX_BYTES", 1000)
    with pytest.raises(FairmarkError, match="past the limit of"):
        scan("large.gz", gzip.compress(bytes(1001)))
