"""Values as short text, at a cost that does not depend on their size."""

import reprlib

from grader.text import clip


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdict = 20
        self.maxstring = self.maxother = 200

    def repr_int(self, x: int, level: int) -> str:
        return super().repr_int(x, level) if x.bit_length() < 4096 else f"<an int of {x.bit_length():,} bits>"


def brief(value: object) -> str:
    return clip(_Brief().repr(value), 600)


def comparison(operator: str, left: object, right: object) -> str:
    """A failed comparison, in the form that pytest's rewritten asserts expect."""
    text = f"{brief(left)} {operator} {brief(right)}".replace("\n", " ")
    if operator == "==" and (difference := _first_difference(left, right, "")):
        text += f"\n~{difference}"
    return text.replace("%", "%%")


def _first_difference(left: object, right: object, where: str) -> str:
    pairs: list[tuple[object, object, object]] = []
    if isinstance(left, dict) and isinstance(right, dict):
        pairs = [(key, value, right[key]) for key, value in left.items() if key in right]
    elif isinstance(left, list | tuple) and isinstance(right, list | tuple):
        pairs = [(index, *pair) for index, pair in enumerate(zip(left, right, strict=False))]
    for key, a, b in pairs if len(where) < 100 else ():
        if a != b:
            return _first_difference(a, b, f"{where}[{brief(key)}]")
    return f"They first differ at {where}: {brief(left)} != {brief(right)}" if where else ""
