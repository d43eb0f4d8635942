"""Tiny puzzles, each chosen to expose a kind of mistake whatever the order of the blanks."""

from oracle import filled, frozen
from probe_trees import grid


def several(*texts):
    return [frozen(grid(text)) for text in texts]


def rubbed_out(square, *cells):
    for cell in cells:
        square = filled(square, cell, 0)
    return square


def relabelled(square, rng):
    """The same puzzle with its symbols exchanged, which changes the shape of no tree."""
    symbols = [0, *rng.sample(range(1, len(square) + 1), len(square))]
    return frozen([[symbols[value] for value in row] for row in square])


THREE = frozen(grid("231 123 312"))
TWELVE = frozen([[(5 * r + c) % 12 + 1 for c in range(12)] for r in range(12)])

# Few enough blanks for the naive tree.
FEW_BLANKS = [
    *(rubbed_out(THREE, (r, c)) for r in range(3) for c in range(3)),  # a line that is never checked
    *several("2__ 123 312", "231 _23 _12", "_31 123 31_"),  # only rows, or only columns, are checked
    *several("3_42 4213 2431 1_24", "1234 2143 3412 43__"),
    *several("__ __"),  # two completions
    *several("123 __2 __1", "__1 __2 213"),  # wrong squares whose lines have the right sums
]
NO_COMPLETION = several("2_ _1", "_1 2_", "_21 3_2 213", "31_ 1_2 231")
SOLVABLE_TWIN = frozen(grid("2_ _2"))
TWO_DIGITS = [rubbed_out(TWELVE, (0, 9)), rubbed_out(TWELVE, (11, 4))]

# Too many blanks for the naive tree. Smaller domains leave wrong squares within reach, which only the goal
# test or forward checking can turn away.
MORE_BLANKS = several(
    "31_ __1 1__", "___ __1 1_3", "__2 _2_ 213", "_432 __1_ 32_1 _123", "2_31 31__ 42_3 13__"
)
MORE_WITH_NO_COMPLETION = several("1__ _3_ __3", "__42 213_ 4__1 _4_3")
MORE_TWO_DIGITS = [rubbed_out(TWELVE, (0, 9), (0, 11), (1, 11), (10, 9), (10, 11), (11, 0), (11, 11))]

# Each blank's row leaves it two values, and so does its column, but together they leave one.
ALL_FORCED = frozen(grid("1__ _3_ __2"))

# Of each pair of rules, the smallest tree of the weaker is larger than the largest tree of the stronger.
Q2_OR_Q3 = several("2__ 123 312", "231 _23 _12")
Q3_OR_Q4 = several("1__ _3_ __3", "31425 45132 _4__3 __541 523_4", "2_31 31__ 42_3 13__")
Q4_OR_AC3 = several("1__ _3_ __3", "1___ 4__3 _3_4 34_1", "__4_ 2_3_ 43__ 1__4")
# A domain empties while other blanks can still be filled.
EARLY_DEAD_ENDS = several("14_3 4___ 2_14 ___1", "43__ _4__ _243 3__4", "_2__ 2_4_ _132 __21")
# Arc consistent from the start, so that only what follows an assignment counts.
AC3_AFTERWARDS = several("1__2 __1_ _2_1 21__", "__14 _4__ ___1 1_4_", "45___ 52___ 24__1 13245 31___")
