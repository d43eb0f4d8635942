import sys

import latin
from A1Search import Search


class LatinSqProblem:
    def __init__(self, file_name):
        self.start = latin.load(file_name)

    def is_goal(self, rows):
        return latin.is_latin(rows)

    def actions(self, rows):
        self.blank = None
        for r in range(len(rows)):
            for c in range(len(rows)):
                if rows[r][c] == "_":
                    self.blank = (r, c)
        return range(1, len(rows) + 1) if self.blank else []

    def result(self, rows, value):
        return [[value if (r, c) == self.blank else v for c, v in enumerate(row)] for r, row in enumerate(rows)]


if len(sys.argv) < 2:
    sys.exit("usage: A3Q1.py FILE")
