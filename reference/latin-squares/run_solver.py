"""Run one question's solver on each example in a file, and print a table of the results.

python run_solver.py a3q3 data/LatinSquares.txt --seconds 10
"""

import argparse
import os
from copy import deepcopy
from importlib import import_module
from pathlib import Path
from typing import Any

from A1Search import Record, depth_first_search
from square_files import BadFile, Square, format_squares, read_squares

ROW = "{:>7}  {:>5}  {:>6}  {:<11}  {:>10}  {:>8}  {:>8}"


def verdict(puzzle: Square, answer: Square) -> str:
    """A goal counts only if it keeps the givens, and your goal test from question 1 accepts it."""
    shown = [
        [given and value for given, value in zip(*rows, strict=False)]
        for rows in zip(puzzle, answer, strict=False)
    ]
    try:
        checker = import_module("a3q1").Problem(deepcopy(answer))
        return "solved" if shown == puzzle and checker.is_goal(checker.initial_state()) else "WRONG"
    except (ImportError, NotImplementedError):
        return "unchecked"


def solve(solver: Any, puzzle: Square, seconds: float) -> tuple[str, Record, Square | None]:
    problem = solver.Problem(deepcopy(puzzle))
    record = depth_first_search(problem, problem.initial_state(), seconds)
    if record.goal is None:
        return "out of time" if record.timed_out else "no solution", record, None
    answer = problem.square_of(record.goal.state)
    return verdict(puzzle, answer), record, answer


def print_table(solver: Any, puzzles: list[Square], seconds: float, show: bool) -> None:
    print(ROW.format("example", "order", "blanks", "result", "nodes", "seconds", "frontier"))
    orders = []
    for number, puzzle in enumerate(puzzles, 1):
        result, record, answer = solve(solver, puzzle, seconds)
        blanks = sum(row.count(0) for row in puzzle)
        figures = (record.nodes, f"{record.time:.3f}", record.space)
        print(ROW.format(number, len(puzzle), blanks, result, *figures), flush=True)
        if show and answer is not None:
            print(format_squares([answer]).split("\n", 2)[2], end="")
        if result == "solved":
            orders.append(len(puzzle))
    largest = f" The largest order solved is {max(orders)}." if orders else ""
    print(f"Solved {len(orders)} of {len(puzzles)}, at {seconds:g} s each.{largest}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("solver", help="a3q1, a3q2, a3q3, a3q4 or a3ac3")
    parser.add_argument("file", help="a file of examples, such as data/LatinSquares.txt")
    parser.add_argument("--seconds", type=float, default=10, help="the limit for each example (default: 10)")
    parser.add_argument("--show", action="store_true", help="print each square that is found")
    options = parser.parse_args()
    name = Path(options.solver).stem
    if not options.seconds > 0:
        parser.error("--seconds must be more than 0")
    if not Path(__file__).with_name(f"{name}.py").is_file():
        parser.error(f"there is no {name}.py beside run_solver.py")
    try:
        puzzles = read_squares(options.file)
    except (BadFile, OSError) as error:
        parser.exit(2, f"{error}\n")
    try:
        print_table(import_module(name), puzzles, options.seconds, options.show)
    except NotImplementedError:
        parser.exit(1, f"{name}.py is not finished: a method still raises NotImplementedError.\n")
    except BrokenPipeError:  # as after `| head`
        os._exit(1)


if __name__ == "__main__":
    main()
