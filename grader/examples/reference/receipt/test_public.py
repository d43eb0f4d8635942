"""Students get these tests. They run in the pre-check, and count in grading too."""

COMMAND = ["python", "receipt.py", "prices.txt"]
FILES = {"prices.txt": "tea 3\nmilk 4\n"}


def test_two_items(student):
    """Adds up two items."""
    done = student.run(COMMAND, input="tea\nmilk\n\n", files=FILES)
    assert done.stdout == "Item: Item: Item: Total: 7\n"
    assert done.returncode == 0


def test_unknown_item(student):
    """Refuses an item with no price."""
    done = student.run(COMMAND, input="cake\n\n", files=FILES)
    assert done.stdout == "Item: No such item: cake\n"
    assert done.returncode == 1
