import pytest

from grader.documents.concealing import Concealer, spellings

JOSE = Concealer(spellings("José Núñez", "", "s1"))


@pytest.mark.parametrize("written", ["José Núñez", "Jose Nunez", "NUNEZ, Jose\u0301"])
def test_a_name_is_hidden_with_or_without_its_accents(written):
    assert JOSE.conceal(f"# Café, by {written}.") == "# Café, by [student]."


def test_lines_keep_their_numbers():
    assert JOSE.conceal("Jose\nNunez\nthird").split("\n")[2] == "third"
