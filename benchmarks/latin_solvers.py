"""Time the AC-3 reference beside CP-SAT (one worker) and python-constraint, on the 58 examples.

    python benchmarks/latin_solvers.py [DATA_FOLDER] [--seconds 5] [--environment FOLDER]

The peers are installed from PyPI into a scratch environment, where all three then run. Times are CPU seconds,
the best of three rounds, and include building the model. All get the same starting domains, and every answer
is checked.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable
from importlib import import_module
from multiprocessing import Pipe
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PEERS = ("ortools", "python-constraint2")
ROUNDS = 3
ROW = "{:<18} {:>9} {:>9} {:>14}"

Square = list[list[int]]
Cell = tuple[int, int]


def model_of(square: Square) -> tuple[dict[Cell, list[int]], list[list[Cell]]]:
    """Each blank's domain, and the groups of blanks that must differ."""
    span, values = range(len(square)), set(range(1, len(square) + 1))
    lacks = [values.difference(line) for line in (*square, *zip(*square, strict=True))]
    rows = [[(r, c) for c in span if not square[r][c]] for r in span]
    columns = [[(r, c) for r in span if not square[r][c]] for c in span]
    domains = {(r, c): sorted(lacks[r] & lacks[len(square) + c]) for row in rows for r, c in row}
    return domains, [line for line in rows + columns if len(line) > 1]


def filled(square: Square, values: dict[Cell, int]) -> Square:
    return [[values.get((r, c), given) for c, given in enumerate(row)] for r, row in enumerate(square)]


def reference(square: Square, seconds: float) -> Square | None:
    problem = import_module("a3ac3").Problem(square)
    record = import_module("A1Search").depth_first_search(problem, problem.initial_state(), seconds)
    return problem.square_of(record.goal.state) if record.success else None


def cp_sat(square: Square, seconds: float) -> Square | None:
    cp = import_module("ortools.sat.python.cp_model")
    model, (domains, lines) = cp.CpModel(), model_of(square)
    cells = {cell: model.new_int_var_from_domain(cp.Domain.from_values(d), "") for cell, d in domains.items()}
    for line in lines:
        model.add_all_different(cells[cell] for cell in line)
    solver = cp.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, seconds
    if solver.solve(model) not in (cp.OPTIMAL, cp.FEASIBLE):
        return None
    return filled(square, {cell: solver.value(variable) for cell, variable in cells.items()})


def python_constraint(square: Square, seconds: float) -> Square | None:
    library = import_module("constraint")
    problem, (domains, lines) = library.Problem(), model_of(square)
    for cell, domain in domains.items():
        problem.addVariable(cell, domain)
    for line in lines:
        problem.addConstraint(library.AllDifferentConstraint(), line)
    answers, sink = Pipe(duplex=False)
    if not (child := os.fork()):  # its compiled search has no time limit, and runs no signal handler
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            sink.send(problem.getSolution())
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    return filled(square, answers.recv() or {}) if answers.poll() else None


def cpu_time() -> float:
    return time.process_time() + os.times().children_user + os.times().children_system


SOLVERS: dict[str, Callable[[Square, float], Square | None]] = {
    "AC-3 reference": reference,
    "CP-SAT": cp_sat,
    "python-constraint": python_constraint,
}


def compare(folder: Path, seconds: float) -> None:
    sys.path[:0] = [str(ROOT / part / "latin-squares") for part in ("reference", "tests_hidden")]
    read, is_completion = import_module("square_files").read_squares, import_module("oracle").is_completion
    paths = [folder / "LatinSquares.txt", *folder.glob("hard*_examples.txt")]
    squares = [square for path in paths for square in read(path)]
    costs, solved = dict.fromkeys(SOLVERS, float("inf")), {}
    for name in [*SOLVERS] * ROUNDS:  # in turn, so that a slow minute falls on all alike
        SOLVERS[name](squares[0], seconds)  # imports are not timed
        began = cpu_time()
        answers = [SOLVERS[name](square, seconds) for square in squares]
        costs[name] = min(costs[name], cpu_time() - began)
        solved[name] = sum(bool(a) and is_completion(s, a) for s, a in zip(squares, answers, strict=True))
    print(ROW.format("solver", "solved", "CPU s", "to reference"))
    for name, cost in costs.items():
        ratio = cost / costs["AC-3 reference"]
        print(ROW.format(name, f"{solved[name]} of {len(squares)}", f"{cost:.2f}", f"{ratio:.1f}x"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT / "data" / "latin-squares")
    parser.add_argument("--seconds", type=float, default=5, help="the limit for each example")
    parser.add_argument("--environment", type=Path, help="keep the scratch environment here, and reuse it")
    options = parser.parse_args()
    if not (options.data / "LatinSquares.txt").is_file():
        parser.error(f"{options.data} has no LatinSquares.txt")
    if options.environment and Path(sys.prefix).resolve() == options.environment.resolve():
        compare(options.data, options.seconds)
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.environment or Path(scratch)
        python = folder / "bin" / "python"
        if not python.exists():
            venv.create(folder, with_pip=True, symlinks=True)
            subprocess.run(
                [python, "-m", "pip", "install", "-q", "--disable-pip-version-check", *PEERS], check=True
            )
        return subprocess.run([python, "-B", __file__, *sys.argv[1:], "--environment", folder]).returncode


if __name__ == "__main__":
    sys.exit(main())
