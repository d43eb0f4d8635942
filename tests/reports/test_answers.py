"""The text of written answers."""

from io import BytesIO

import docx
import pytest

from grader.reports import answers
from grader.reports.answers import read_answer

PDF = b"""%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R
/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>>>endobj
4 0 obj<</Length 32>>stream
BT /F 9 Tf (Solved 56\\351) Tj ET
endstream endobj
trailer<</Root 1 0 R>>
startxref
0
%%EOF"""


def word(text):
    document, data = docx.Document(), BytesIO()
    document.add_table(1, 1).cell(0, 0).text = text
    document.save(data)
    return data.getvalue()


def test_each_format_is_known_by_its_content():
    text = "Solved 56é"
    for data in (text.encode(), text.encode("utf-16"), rb"{\rtf1\ansi Solved 56\'e9}", word(text), PDF):
        assert read_answer("q2.txt", data) == (text, "")


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", "empty"),
        (b"%PDF-1.4 and no more", "damaged"),
        (b"PK\x03\x04", "damaged"),
        (bytes(range(256)), "Open"),
    ],
)
def test_a_bad_file_gives_the_marker_a_sentence(data, problem):
    answer = read_answer("q2.pages", data)
    assert not answer.text
    assert problem in answer.problem


def test_a_long_answer_is_cut_and_says_so():
    answer = read_answer("q2.txt", b"word " * answers.MAX_CHARACTERS)
    assert len(answer.text) == answers.MAX_CHARACTERS
    assert "Only the first" in answer.problem


def test_a_document_that_takes_too_long_does_not_spoil_the_next(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(answers, "MAX_SECONDS", 0)
        assert (
            "could not be read within"
            in read_answer("q2.rtf", rb"{\rtf1 " + b"slow " * 200_000 + b"}").problem
        )
    assert read_answer("q2.rtf", rb"{\rtf1 quick}").text == "quick"
