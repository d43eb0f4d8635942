"""Look-alike code, in invented programs."""

import json
import random
import re

import numpy as np

from grader.reports import alike
from grader.reports.pages import render
from grader.reports.similarity import compare
from tests.reports.invented import assignment, student


def program(seed, lines=12):
    rng = random.Random(seed)

    def term():
        return rng.choice(["rows[{}]", "len(rows) * {}", "max(size, {})", "size % {}"]).format(
            rng.randrange(999)
        )

    return "".join(f"    size = {term()} {rng.choice('+-*')} {term()}\n" for _ in range(lines))


GIVEN = f"def show(rows):\n{program('given', 40)}\n\ndef is_latin(rows):\n"
TOY = assignment(solution=f"{GIVEN}    # BEGIN SOLUTION\n    return True\n    # END SOLUTION\n".encode())


def wrote(name, body, **more):
    return student(name, files={"toy.py": (GIVEN + body).encode()}, **more)


def names(found):
    return [(first.student, second.student) for (first, second), _ in found.pairs]


def test_a_disguised_copy_is_found_and_the_skeleton_is_not():
    disguised = re.sub(r"\n", "  # <b>mine</b>\n\n", program(1).replace("size", "n").replace(" ", "  "))
    class_ = [
        wrote("ann", program(1)),
        wrote("bob", program(2)),
        wrote("cy", disguised),
        wrote("dee", "    pass"),
    ]
    found = compare(TOY, class_)
    assert names(found) == [("ann", "cy")]
    assert found.left_out == ["dee: too little code of their own to compare."]
    (ann, cy), (files,) = found.pairs[0]
    assert (ann.percent, cy.percent) == (100, 100)
    for file, body in zip(files, (program(1), disguised), strict=True):
        marked = [line for line, same in file.lines if same]
        assert marked == [line.rstrip("\n") for line in body.splitlines() if line]
    page = render("similarity.html", spec=TOY.spec, found=found)
    assert b"&lt;b&gt;mine" in page


def test_strings_and_docstrings_neither_hide_nor_shift_a_match():
    prose = '    """It\'s # not\n    code: \\""" here."""\n    print(f"#{size}", \'\\\'"\')  # it\'s "mine\n'
    found = compare(
        TOY, [wrote("ann", '    print("a", "b")\n' + program(1)), wrote("bob", prose + program(1))]
    )
    (_, bob), ((_, file),) = found.pairs[0]
    assert bob.percent == 100
    assert [same for _, same in file.lines][-15:] == [False, False] + [True] * 13


def test_rare_code_outranks_what_everyone_has():
    class_ = [wrote(f"s{n}", program("lecture", 20) + program(n)) for n in range(8)]
    class_ += [
        wrote("ann", program("rare", 8) + program("a")),
        wrote("bob", program("b") + program("rare", 8)),
    ]
    assert names(compare(TOY, class_, top=1)) == [("ann", "bob")]


def test_a_notebook_and_a_helper_module_are_compared_too():
    cell = {"cell_type": "code", "source": "def f(rows):\n" + program(1)}
    notebook = json.dumps({"cells": [cell], "nbformat": 4, "nbformat_minor": 4, "metadata": {}}).encode()
    ann = student("ann", files={"work.ipynb": notebook, "broken.ipynb": b"{"})
    bob = student("bob", files={"toy.py": GIVEN.encode(), "helper.py": cell["source"].encode()})
    found = compare(TOY, [ann, bob])
    assert [file.path for file in found.pairs[0].files[0]] == ["work.ipynb", "helper.py"]
    assert found.left_out == ["ann: broken.ipynb is not a notebook that can be read."]


def test_each_file_stands_beside_its_like_whatever_its_name():
    short, long = (f"if x:\n{program(seed, seed)}".encode() for seed in (6, 12))
    ann, bob = (
        student("ann", files={"a.py": short, "b.py": long}),
        student("bob", files={"a.py": long, "z.py": short}),
    )
    (pair,) = compare(TOY, [ann, bob]).pairs
    assert [(left.path, right.path) for left, right in pair.files] == [("b.py", "a.py"), ("a.py", "z.py")]


def test_members_of_one_group_are_not_paired():
    class_ = [wrote(name, program(1), group=group) for name, group in (("a", "Red"), ("b", "Red"), ("c", ""))]
    assert names(compare(TOY, class_)) == [("a", "c"), ("b", "c")]


def test_a_class_too_small_to_pair():
    assert compare(TOY, []).pairs == compare(TOY, [wrote("ann", program(1))]).pairs == []


def test_copies_are_found_when_only_part_of_the_index_is_read(monkeypatch):
    monkeypatch.setattr(alike, "LOOK_UPS", 300)
    rng = np.random.default_rng(0)
    hashes = [np.concatenate([np.arange(100), rng.integers(1 << 60, size=100)]) for _ in range(200)]
    hashes[150] = hashes[70] = hashes[3]
    assert alike.ranked(hashes, [""] * 200)[:3] == [(3, 70), (3, 150), (70, 150)]


def test_a_group_with_no_name_is_compared_once():
    pair = [wrote(name, program(1), attempt=1, partners=(other,)) for name, other in ("ab", "ba")]
    assert names(compare(TOY, [*pair, wrote("c", program(1), attempt=2)])) == [("a", "c")]
