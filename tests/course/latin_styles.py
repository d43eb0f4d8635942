"""Invented Latin-square answers, written without the skeleton, in every mix of a few habits."""

from itertools import product
from typing import NamedTuple

CELLS = {  # a blank, how a word becomes a given, and what is done to the list of rows
    "0": ("0", "int", ""),
    "strings": ("'_'", "str", ""),
    "numbers and _": ("'_'", "int", ""),
    "None": ("None", "int", ""),
    "array": ("0", "int", "__import__('numpy').array"),
}
SHAPES = {  # the problem's other methods, and how a script gets `problem` and `state`
    "initial_state": (
        "def __init__(self, square): self.square = square\n"
        "    def initial_state(self): return State(self.square)",
        "problem = Problem(read(name)); state = problem.initial_state()",
    ),
    "square and order": (
        "def __init__(self, a, b): self.a, self.b = a, b + 0\n"
        "    def create_initial_state(self): return State(self.a)",
        "rows = read(name); problem = Problem(rows, len(rows)); state = problem.create_initial_state()",
    ),
    "nothing": ("", "problem = Problem(); state = State(read(name))"),
    "order": (
        "def __init__(self, x): self.x = x",
        "rows = read(name); problem = Problem(len(rows)); state = State(rows)",
    ),
    "file": (
        "def __init__(self, source): self.start = State(read(source))",
        "problem = Problem(name); state = problem.start",
    ),
    "state": (
        "def __init__(self, s): self.n = s.n",
        "state = State(read(name)); problem = Problem(state)",
    ),
    "method takes the square": (
        "def getInitState(self, puzzle): return State(puzzle)",
        "problem = Problem(); state = problem.getInitState(read(name))",
    ),
}
SCRIPTS = {
    "none": "",
    "input": "name = input('File? ')\n{start}\nprint(search.Search(problem, 10).DepthFirstSearch(state))",
    "argv": "if __name__ == '__main__':\n    name = sys.argv[1]\n    {start}\n    search.dfs(state, problem)",
    "own search": "name = 'mine.txt'\n{start}\nstack = [state]\n"
    "while stack and not problem.is_goal(s := stack.pop()):\n"
    "    stack += [problem.result(s, a) for a in problem.actions(s)]",
}
ORDERS = {
    "first": "left[:1]",
    "last": "left[-1:]",
    "smallest": "sorted(left, key=lambda cell: len(state.options[cell]))[:1]",
    "every": "left",
    "one in each row": "{r: (r, c) for r, c in left}.values()",
}
BUGS = {  # the questions that it spoils, and the edit
    "same state": ("1234", "new = copy.deepcopy(state)", "new = state"),
    "shallow copy": ("1234", "copy.deepcopy(state)", "copy.copy(state)"),
    "copies too late": (
        "1234",
        "new = copy.deepcopy(state)",
        "state.rows[r][c] = value; new = copy.deepcopy(state)",
    ),
    "rows only": ("123", "lines + list(zip(*lines))", "lines"),
    "blanks pass": ("123", "BLANK not in line and ", ""),
    "stops short": ("1234", "range(1, self.n + 1)", "range(1, self.n)"),
    "columns forgotten": ("34", "list(rows[r]) + [row[c] for row in rows]", "list(rows[r])"),
    "rows checked forward": ("4", "x == r or y == c", "x == r"),
    "flag ignored": ("4", "new.ok = False", "pass"),
}
TEMPLATE = """\
import copy, sys
{numpy}
import cmpt317.A1Search as search

BLANK = {blank}
QUESTION = {question}

def read(name):
    with open(name) as file:
        file.readline()
        lines = [file.readline().split() for _ in range(int(file.readline()))]
    return {wrap}([[BLANK if word == '_' else {given}(word) for word in line] for line in lines])

class State:
    def __init__(self, rows):
        self.rows, self.n, self.ok, self.options = rows, len(rows), True, dict()
        for r in range(self.n):
            for c in range(self.n):
                if rows[r][c] == BLANK:
                    taken = list(rows[r]) + [row[c] for row in rows] if QUESTION > 2 else []
                    self.options[r, c] = [v for v in map({given}, range(1, self.n + 1)) if v not in taken]

class Problem:
    {methods}

    def is_goal(self, state):
        if QUESTION == 4:
            return not state.options
        lines = [list(row) for row in state.rows]
        return all(BLANK not in line and len(set(line)) == state.n for line in lines + list(zip(*lines)))

    def actions(self, state):
        left = [(r, c) for r, c in state.options if state.rows[r][c] == BLANK and state.ok]
        return [(r, c, value) for r, c in {order} for value in state.options[r, c]]

    def result(self, state, action):
        r, c, value = action
        new = copy.deepcopy(state)
        new.rows[r][c] = value
        new.options.pop((r, c), None)
        for (x, y), options in new.options.items():
            if QUESTION == 4 and (x == r or y == c) and value in options:
                options.remove(value)
                if not options:
                    new.ok = False
        return new

{script}
"""


class Style(NamedTuple):
    question: int
    cells: str
    shape: str
    script: str
    order: str
    bug: str

    @property
    def text(self):
        (blank, given, wrap), (methods, start) = CELLS[self.cells], SHAPES[self.shape]
        text = TEMPLATE.format(
            numpy="import numpy" if wrap else "",
            blank=blank,
            given=given,
            wrap=wrap,
            question=self.question,
            methods=methods,
            order=ORDERS[self.order],
            script=SCRIPTS[self.script].format(start=start),
        )
        return text.replace(*BUGS[self.bug][1:]) if self.bug else text


STYLES = [
    style
    for style in map(Style._make, product((1, 2, 3, 4), CELLS, SHAPES, SCRIPTS, ORDERS, ("", *BUGS)))
    if not style.bug or str(style.question) in BUGS[style.bug][0]
    if (style.order, style.bug) != ("smallest", "flag ignored")  # which grows the right tree
]
