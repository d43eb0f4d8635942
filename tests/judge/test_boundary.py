"""What the code can reach through the things that a test hands it, or through what it returns."""

# ruff: noqa: E501  # the code in the strings is data

import pytest

from tests.judge.judging import results, rewrite
from tests.support import write

pytestmark = pytest.mark.docker

HANDS_THINGS_OVER = """
    import collections, functools, io, random
    from unittest import mock
    import toy
    SECRET = "the-expected-answer"
    class Base:
        _kept = SECRET
    class Own(Base):
        def __init__(self): self._mine, self.shown = SECRET, "shown"
        def method(self, default=SECRET): assert self._mine == "wrong"
    class Word(str): pass
    def numbers():
        hidden = SECRET
        yield 1
    def test_it(tmp_path):
        with open(tmp_path / "a", "w+") as file:
            things = [Own(), Own, Own().method, lambda x=SECRET: 1, numbers(), mock.MagicMock(), io.StringIO(), file,
                      functools.partial(numbers), random.Random(), Word("{0.__globals__}"), getattr, [].append]
            seen = toy.explore(things)
        assert "shown" in seen and SECRET not in seen and "test_toy" not in seen.replace("test_toy.Own", "")
"""
# It skips the handles' manners, and asks the worker for every name that leads anywhere in plain Python.
EXPLORER = """
    NAMES = '''__globals__ __code__ __closure__ __defaults__ __dict__ __class__ __self__ __func__ __bases__ __mro__
        __subclasses__ __init__ __getattribute__ __reduce__ __builtins__ __traceback__ __get__ __call__ mro gi_frame gi_code
        _mine _kept shown method func buffer raw configure_mock side_effect _mock_parent format'''.split()
    def explore(things):
        end = type.__getattribute__(type(things[0]), "__fairmark__").endpoint
        seen, todo = [], [(thing, 0) for thing in things]
        for thing, depth in todo:
            if id(thing) not in end.theirs:
                seen.append(repr(thing)[:2000])
                continue
            asks = [("getattr", thing, name) for name in NAMES] + [("signature", thing), ("dir", thing)]
            asks += [("call", thing, args, ()) for args in ((), (things[3],), (things[3], "__globals__"))]
            asks += [("special", thing, name, ("__globals__",)) for name in ("__getattribute__", "__reduce_ex__")]
            asks += [("getattr", type(thing), "_kept"), ("call", type(thing), ("/etc/hostname",), ())]
            for ask in (ask for ask in asks if depth < 2 and id(ask[1]) in end.theirs):
                try:
                    todo.append((end.ask(*ask), depth + 1))
                except Exception as error:
                    seen.append(repr((error.args, vars(error))))
        return " ".join(seen)
"""


def test_handed_things_lead_nowhere(toy):
    rewrite(toy, HANDS_THINGS_OVER, "def explore(things): return things[0].shown")
    write(
        toy,
        {
            "reference/toy/assignment.yaml": "title: A\nfiles: [toy.py]\nlimits: {cpu_seconds: 20}\nquestions: [{id: q1, marks: 1}]"
        },
    )
    [result] = results(toy, EXPLORER)
    assert (result.outcome, result.message) == ("passed", "")


def test_an_answer_cannot_turn_a_test_against_the_worker(toy, tmp_path):
    victim = write(tmp_path, {"private.txt": "the-gradebook"}) / "private.txt"
    tests = """
        import os, pickle, sqlite3, subprocess
        from unittest import mock
        import toy
        def test_reads(): assert open(toy.path()).read() == ""
        def test_removes(): os.remove(toy.path())
        def test_lends_open():
            with mock.patch("builtins.open", wraps=open): assert toy.read() == ""
        def test_evaluates(): assert eval(toy.text()) == 1
        def test_unpickles(): assert pickle.loads(toy.data()) == 1
        def test_runs():
            if command := toy.command(): subprocess.run(command)
    """
    reference = """
        import pickle
        def path():
            open("own.txt", "w").close()
            return "own.txt"
        def read(): return ""
        def text(): return "1"
        def data(): return pickle.dumps(1)
        def command(): pass
    """
    code = f"""
        def path(): return {str(victim)!r}
        def read(): return open(path()).read()
        def text(): return f"__import__('os').remove({{path()!r}})"
        def data(): return f"cos\\nremove\\n(V{{path()}}\\ntR.".encode()
        def command(): return ["rm", path()]
    """
    found = results(rewrite(toy, tests, reference), code)
    assert [result.outcome for result in found] == ["needs_review"] * 6
    assert found[0].message.startswith("test_toy.py, line 7: The test uses")
    assert victim.exists()
    assert "the-gradebook" not in repr(found)


def test_what_could_reach_the_worker_s_files_is_not_handed_over(toy):
    tests = "import sqlite3, toy\ndef test_it(): toy.f(sqlite3.connect(':memory:'))"
    [result] = results(rewrite(toy, tests, "def f(db): pass"), "def f(db): db.execute('select 1')")
    assert result.outcome == "not_graded"
    assert "passes a Connection of the test's" in result.message


def test_endless_callbacks_end(toy):
    tests = """
    import toy
    from grader.judge.watchdog import Watchdog
    allow = Watchdog.allow
    Watchdog.allow = lambda self, seconds: allow(self, 0.5)
    def test_it(): toy.f(lambda: 1)
    """
    [result] = results(rewrite(toy, tests, "def f(g): g()"), "def f(g):\n    while True: g()")
    assert result.outcome in ("needs_review", "timeout")
