import pytest

from grader.web.concealing import concealer


@pytest.mark.parametrize("written", ["José Núñez", "Jose Nunez", "NUNEZ, Jose\u0301"])
def test_a_name_is_hidden_with_or_without_its_accents(written):
    assert concealer("José Núñez", "", "s1")(f"# Café, by {written}.") == "# Café, by [student]."
