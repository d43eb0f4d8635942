import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.judge.text_diff import explain


def test_a_diff_shows_the_lines_around_the_difference():
    assert explain("a\nb\nc\nSum:  3\ne\n", "a\nb\nc\nSum: 3\ne\n") == [
        "The text differs at line 4, character 6: expected '3' but got a space.",
        "          'b\\n'",
        "          'c\\n'",
        "expected  'Sum: 3\\n'",
        "got       'Sum:  3\\n'",
        "          'e\\n'",
    ]


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        ("3", "3\n", "expected the end of the line but got nothing more"),
        ("a\tb", "a b", "expected a space but got a tab"),
        ("a\xa0b", "a b", "got '\\xa0' (no-break space)"),
        ("\u0430", "a", "cyrillic small letter a"),
        ("\x1b[1mhi", "hi", "got '\\x1b'"),
        ("x" * 5000 + "y", "x" * 5000 + "z", "xxxy'"),
    ],
    ids=range(6),
)
def test_what_cannot_be_seen_is_named(got, expected, words):
    assert words in "\n".join(explain(got, expected))


def test_the_printed_side_is_what_was_got_whichever_way_round():
    assert explain("42", "41", printed=["41\n", ""])[1:] == ["expected  '42'", "got       '41'"]


@given(st.text("ab \n\r"), st.text("ab \n\r"), st.sampled_from([1, 3000]))
def test_any_two_texts_give_a_short_diff_with_a_differing_row(got, expected, times):
    lines = explain(got * times, expected * times)
    if got == expected:
        assert lines is None
    else:
        assert any(line.startswith(("expected", "got")) for line in lines)
        assert len(lines) < 30 and all(line.isprintable() and len(line) < 250 for line in lines)
