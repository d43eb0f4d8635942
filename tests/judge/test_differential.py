"""Generated programs share and change values, directly and over the wire. Nothing may differ."""

# ruff: noqa: E501  # the code in the strings is data

from tests.judge.judging import results, rewrite
from tests.support import write

# Both the test and the code hold a Side, and do these things to the values that it has.
SIDE = """
    import collections, datetime, fractions
    class Box:
        def __init__(self, value): self.value = value
    class Pile(list):
        def top(self): return self[-1]
    MAKERS = [list, dict, set, collections.deque, collections.OrderedDict, collections.Counter, bytearray,
              lambda: collections.defaultdict(list), lambda: list(range(9)), lambda: [0.5] * 6]
    ATOMS = [0, 1, True, 1.0, -0.0, None, "a", b"b", 2**70, (1, "x"), fractions.Fraction(1, 2), datetime.date.min]
    class Side:
        def __init__(self): self.held = [[]]
        def pick(self, n): return self.held[n % len(self.held)]
        def keep(self, value): self.held.append(value)
        def act(self, deed, a, b):
            target, value = self.pick(a), self.pick(b) if b % 2 else ATOMS[b // 2 % len(ATOMS)]
            if deed == "make": self.keep(MAKERS[a % len(MAKERS)]())
            elif deed == "wrap": self.keep([(value, target), Box(target), Pile([target])][b % 3])
            elif deed == "drop" and len(self.held) > 1: del self.held[a % len(self.held)]
            elif deed == "copy" and type(target) in (list, dict, set): self.keep(target.copy())
            elif deed == "clear" and isinstance(target, (list, dict, set)): target.clear()
            elif deed == "put":
                if isinstance(target, (list, collections.deque)): target.append(value)
                elif isinstance(target, dict): target[a % 3] = value
                elif isinstance(target, (set, bytearray)): (getattr(target, "add", None) or target.append)(b)
                elif hasattr(target, "value"): target.value = value
            elif deed == "swap" and isinstance(target, list) and target: target[0] = value
        def call(self, function, n): self.keep(function(self.pick(n)))
        def fail(self, n): raise KeyError(self.pick(n))
"""
TESTS = """
    import collections
    from hypothesis import given, settings, strategies as st
    import side, toy

    def shape(value, seen):
        '''Types, contents, and which parts are one object.'''
        is_box = type(value).__name__ == "Box"
        if not is_box and not isinstance(value, (list, dict, set, tuple, bytearray, collections.deque)):
            return repr(value)
        if not isinstance(value, tuple):
            if id(value) in seen: return seen[id(value)][0]
            seen[id(value)] = len(seen), value
        parts = [value.value] if is_box else value.items() if isinstance(value, dict) else sorted(value) if isinstance(value, set) else value
        return type(value).__name__, [shape(part, seen) for part in parts]

    def run(module, steps):
        ours, theirs, trace = side.Side(), module.Side(), []
        for deed, a, b, is_ours in steps:
            if deed == "give": theirs.keep(ours.pick(a))
            elif deed == "take": ours.keep(theirs.pick(a))
            elif deed == "call": theirs.call(lambda value: (ours.keep(value), ours.act("put", -1, b), ours.pick(b))[2], a)
            elif deed == "fail":
                try: theirs.fail(a)
                except KeyError as error: ours.keep(error.args[0])
            else: (ours if is_ours else theirs).act(deed, a, b)
            trace.append(shape(ours.held, {}))
        return trace, shape([ours.held, theirs.held], {})

    deeds = st.sampled_from("make make wrap drop copy clear put put put swap give give take take call fail".split())
    steps = st.lists(st.tuples(deeds, st.integers(0, 30), st.integers(0, 30), st.booleans()), min_size=10, max_size=40)

    @pytest.mark.limits(cpu_seconds=60)
    @settings(derandomize=True, deadline=None, database=None, max_examples=120)
    @given(steps)
    def test_same(steps):
        assert run(toy, steps) == run(side, steps)
"""


def test_the_wire_cannot_be_told_from_one_process(toy):
    write(rewrite(toy, TESTS, SIDE), {"tests_hidden/toy/side.py": SIDE})
    assert [(result.outcome, result.message) for result in results(toy, SIDE, "local")] == [("passed", "")]
