"""Of these tests, students see only the title, the outcome and the hint."""

import pytest

COMMAND = ["python", "receipt.py", "shop.txt"]


def test_empty_basket(student):
    """Gives 0 for an empty basket."""
    done = student.run(COMMAND, input="\n", files={"shop.txt": "tea 3\n"})
    assert done.stdout == "Item: Total: 0\n"


@pytest.mark.hint("An item can be bought more than once.")
def test_repeats(student, rng):
    """Adds up a large basket."""
    prices = {item: rng.randint(1, 99) for item in ("rice", "salt", "figs")}
    basket = rng.choices(list(prices), k=20)
    shop = "".join(f"{item} {price}\n" for item, price in prices.items())
    done = student.run(COMMAND, input="\n".join(basket) + "\n\n", files={"shop.txt": shop})
    assert done.stdout == "Item: " * 21 + f"Total: {sum(prices[item] for item in basket)}\n"
