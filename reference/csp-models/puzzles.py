"""Provided: the handout's puzzles as data. Each is the tuple of arguments that its model takes."""

from typing import Literal, TypeAlias

Pair: TypeAlias = tuple[str, str]
Hour: TypeAlias = tuple[str, int]  # a day, and a starting time on the 24-hour clock
Clue: TypeAlias = tuple[str, str, str | int]  # reads as a sentence
Slot: TypeAlias = tuple[int, int, Literal["across", "down"], int]  # row, column, direction, length
Drawing: TypeAlias = dict[str, tuple[str, str]]  # for each junction: its kind, and its neighbours in order
Catalogue: TypeAlias = dict[str, list[str]]  # for each kind of junction: the labellings that it allows

MAP = (
    ["A", "B", "C", "D", "E"],
    [("A", "B"), ("A", "C"), ("A", "D"), ("A", "E"), ("B", "C"), ("C", "D"), ("D", "E")],
    ["red", "green", "blue"],
)

MONEY = (["SEND", "MORE"], "MONEY")

_DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri"]
_TIMES = list(range(9, 17))
_BUSY = {
    "Mon": [9, 10, 12, 14, 15, 16],
    "Tue": [9, 10, 11, 12, 15, 16],
    "Wed": _TIMES,
    "Thu": [10, 12, 14],
    "Fri": _TIMES,
}
WEEK = (_DAYS, _TIMES, {(day, time) for day in _DAYS for time in _BUSY[day]}, 5, 2)

PHOTO = (
    {
        "R1": {"large", "irregular"},
        "R2": {"large", "irregular"},
        "R3": {"large", "regular"},
        "R4": {"large"},
        "R5": {"small", "regular"},
    },
    [("R1", "R2"), ("R2", "R4")],
    [("R3", "R2"), ("R5", "R4")],
)

_TRIO = (["Chris", "Sandy", "Pat"], ["doctor", "lawyer", "engineer"], ["piano", "violin", "flute"])
_BOTH = [
    ("Chris", "is married to", "doctor"),
    ("lawyer", "is", "piano"),
    ("Sandy", "is a patient of", "violin"),
]
FLUTE = (*_TRIO, [*_BOTH, ("Chris", "is not", "engineer")])
FLUTE_VARIANT = (*_TRIO, [*_BOTH, ("Pat", "is not married to", "engineer")])

ZEBRA = (
    [
        ["red", "green", "ivory", "yellow", "blue"],
        ["English", "Spanish", "Ukrainian", "Norwegian", "Japanese"],
        ["coffee", "tea", "milk", "orange juice", "water"],
        ["Old Gold", "Kools", "Chesterfields", "Lucky Strike", "Parliaments"],
        ["dog", "snails", "fox", "horse", "zebra"],
    ],
    [
        ("English", "is with", "red"),
        ("Spanish", "is with", "dog"),
        ("coffee", "is with", "green"),
        ("Ukrainian", "is with", "tea"),
        ("green", "is just right of", "ivory"),
        ("Old Gold", "is with", "snails"),
        ("Kools", "is with", "yellow"),
        ("milk", "is in house", 3),
        ("Norwegian", "is in house", 1),
        ("Chesterfields", "is next to", "fox"),
        ("Kools", "is next to", "horse"),
        ("Lucky Strike", "is with", "orange juice"),
        ("Japanese", "is with", "Parliaments"),
        ("Norwegian", "is next to", "blue"),
    ],
)

CROSSWORD = (
    [
        (0, 0, "across", 5),
        (2, 1, "across", 4),
        (3, 2, "across", 3),
        (4, 0, "across", 5),
        (0, 2, "down", 5),
        (0, 4, "down", 5),
        (2, 3, "down", 4),
        (3, 0, "down", 3),
    ],
    [
        *("HOSES", "LASER", "SAILS", "SHEET", "STEER"),
        *("HEEL", "HIKE", "KEEL", "KNOT", "LINE"),
        *("AFT", "ALE", "EEL", "LEE", "TIE"),
    ],
)

CATALOGUE = {
    "L": ["><", "<>", "+>", "<+", "-<", ">-"],
    "fork": ["+++", "---", "<>-", "-<>", ">-<"],
    "arrow": ["<>+", "++-", "--+"],
    "T": ["><+", "><-", "><>", "><<"],
}
CUBE = (
    {
        "A": ("arrow", "CEB"),
        "B": ("fork", "AFD"),
        "C": ("L", "AD"),
        "D": ("arrow", "GCB"),
        "E": ("L", "FA"),
        "F": ("arrow", "EGB"),
        "G": ("L", "DF"),
    },
    CATALOGUE,
)
