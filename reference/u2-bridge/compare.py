"""Print the plan and the counts of each algorithm in your u2.py, side by side."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise, zip_longest
from traceback import print_exc
from typing import Any

from bridge import DEADLINE, RIGHT, Result, command_line, path

MEMORIES = (5, 10, 25, 100)
LABELS = ["", "created", "expanded", "minutes", "plan"]


def crossings(goal: Any) -> list[str]:
    """The plan, as lines such as `-> Adam+Larry`."""
    return [
        ("-> " if after.flashlight == RIGHT else "<- ") + "+".join(sorted(set(before.left) ^ set(after.left)))
        for before, after in pairwise(path(goal))
    ]


def column(name: str, run: Callable[[], Result]) -> list[str]:
    """One algorithm's cells. A fault in it does not stop the others."""
    try:
        goal, created, expanded = run()
        outcome = ["-", "none"] if goal is None else [str(goal.time), *crossings(goal)]
        return [name, str(created), str(expanded), *outcome]
    except NotImplementedError:
        return [name, "-", "-", "-", "not written"]
    except Exception as error:
        print(f"{name} failed:", file=sys.stderr)
        print_exc()
        return [name, "-", "-", "-", type(error).__name__]


def table(runs: Mapping[str, Callable[[], Result]]) -> str:
    columns = [LABELS, *(column(name, run) for name, run in runs.items())]
    widths = [max(map(len, cells)) for cells in columns]
    rows = zip_longest(*columns, fillvalue="")
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--deadline", type=int, default=DEADLINE, help="in minutes; default: %(default)s")
    parser.add_argument("--limit", type=int, help="for DLS; default: twice the number of walkers")
    options = parser.parse_args()
    limit = 2 * len(options.walkers) if options.limit is None else options.limit

    import u2

    start = partial(u2.U2State, options.walkers, options.deadline)

    def bounded(memory: int) -> Result:
        return u2.SMAStar(start(), memory)

    searches = {
        "BFS": lambda: u2.search(start(), u2.BFS),
        "DFS": lambda: u2.search(start(), u2.DFS),
        f"DLS, limit {limit}": lambda: u2.search(start(), u2.DLS, limit),
        "IDS": lambda: u2.IDS(start()),
        "A*": lambda: u2.search(start(), u2.AStar),
    }
    print(table(searches), end="\n\n", flush=True)
    print(table({f"SMA*, memory {memory}": partial(bounded, memory) for memory in MEMORIES}))


if __name__ == "__main__":
    main()
