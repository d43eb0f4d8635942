"""A process serves a second test only if that test could not tell."""

import pytest

from tests.judge.judging import outcomes, results, rewrite

FIRST_CALLS = """
import toy

@pytest.mark.parametrize("turn", range(3))
def test_first_call(turn):
    assert toy.count([]) == 1
"""
# Each counts its calls, so only a new process gives 1.
KEEPERS = [
    "n = 0\ndef count(_):\n    global n\n    n += 1\n    return n",
    "def count(_, seen=[]):\n    seen.append(1)\n    return len(seen)",
    "def count(_, *, seen=([],)):\n    seen[0].append(1)\n    return len(seen[0])",
    "seen = []\ndef note():\n    return len([seen.append(1) for _ in 'a'] and seen)\n"
    "def count(_):\n    return note()",
    "def count(_):\n    count.n = getattr(count, 'n', 0) + 1\n    return count.n",
    "def count(_):\n    count.seen.append(1)\n    return len(count.seen)\ncount.seen = []",
    "def count(_):\n    count.__dict__[str(len(count.__dict__))] = 1\n    return len(count.__dict__)",
    "def count(_):\n    globals()['n'] = globals().get('n', 0) + 1\n    return n",
    "def count(_):\n    import sys\n    sys.argv.append('')\n    return len(sys.argv) - 1",
    "import math\ndef count(_):\n    math.e += 1\n    return int(math.e) - 2",
    "from itertools import count as c\nc = c(1)\ndef count(_):\n    return next(c)",
    "add = (seen := []).append\nsize = seen.__len__\ndef count(_):\n    add(1)\n    return size()",
    "def make(seen):\n    return lambda _: seen.append(1) or len(seen)\ncount = make([])",
    "class A:\n    seen = []\ndef count(_):\n    A.seen.append(1)\n    return len(A.seen)",
    "import builtins, itertools\nbuiltins.abs = itertools.count(1).__next__\ndef count(_):\n    return abs()",
    "def count(_):\n    with open('n', 'a') as file:\n        file.write('x')\n        return file.tell()",
    "def count(_):\n    s = (x for x in '').gi_frame.f_globals.setdefault('s', [])\n"
    "    s += [1]\n    return len(s)",
]


def test_whatever_keeps_state_gets_a_new_process(toy):
    rewrite(toy, FIRST_CALLS, "def count(_):\n    return 1\n")
    assert {code: outcomes(toy, code, "local") for code in KEEPERS} == {c: ["passed"] * 3 for c in KEEPERS}


def test_only_plain_calls_of_stateless_functions_share_a_process(toy):
    code = """
import math
LIMIT = 10
def helper(x): return math.sqrt(x)
def root(items):
    print("working")
    return [helper(x) for x in items if x < LIMIT]
def call(function): return function()
"""
    tests = """
    import toy
    from grader.python.guest import relay
    @pytest.fixture(autouse=True)
    def tell(student):
        student.remark("new" if student.work.sandbox.step == relay.NEW_PROCESS else "same")
    def test_1(): assert toy.root([4, 16]) == [2]
    def test_2(student): assert toy.root([9]) == [3] and student.output == "working\\n"
    def test_3(): toy.LIMIT = 1
    def test_4(): assert toy.root([4]) == [2]
    def test_5(): assert toy.call(lambda: 1) == 1
    def test_6(): assert toy.root([]) == []
    """
    found = results(rewrite(toy, tests, code), code, "local")
    assert {result.outcome for result in found} == {"passed"}
    assert [result.remarks[0] for result in found] == ["new", "same", "same", "new", "same", "new"]


@pytest.mark.docker
def test_each_test_has_its_own_time_in_a_shared_process(toy):
    code = "def spin(n):\n    while n:\n        n -= 1\n    return n\n"
    tests = """
    import toy
    @pytest.mark.limits(cpu_seconds=0.5)
    @pytest.mark.parametrize("n", [*range(2_000_000, 2_000_015), 5, 6])
    def test_spin(n):
        assert toy.spin(n) == 0
    """
    looping = code.replace("n -= 1", "n -= n != 5 or m").replace(
        "    while", "    m = n > 5 or n < 5\n    while"
    )
    assert outcomes(rewrite(toy, tests, code), looping) == ["passed"] * 15 + ["timeout", "passed"]
