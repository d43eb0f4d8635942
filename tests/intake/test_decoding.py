import pytest

from grader.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    ["# Рело Ринине\ndef f(x):\n    return x\n", "id,name\n1,→ ×\n", "# coding: latin-1\nx = 'é'\n", ""],  # noqa: RUF001
)
def test_unicode_is_never_taken_for_windows_1252(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["José Núñez", "€5", "é"])
def test_windows_1252(text):
    assert decode(text.encode("cp1252")) == text
