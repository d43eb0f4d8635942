"""Finding out how to call code that does not use the skeleton's names.

A *shape* is one way to get from a square to a problem and its first state. A wrong guess can seem to work:
to code that looks for "_", a grid of numbers is simply full. So each shape is tried on a few tiny puzzles,
and counts only if the code shows that it sees the blanks.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, product
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from probe_guesses import MIXED, STRINGS, Build, Guesses
from probe_scripts import FEEDS, Overrun, drivers, method_names, patience, rehearse
from probe_states import contents
from probe_trees import TOO_DEEP, Search, Tree, blanks_in, changes_parent, depths, size, walk
from square_files import Square

FULL = [[2, 4, 1, 3], [3, 1, 4, 2], [1, 3, 2, 4], [4, 2, 3, 1]]
ONE_BLANK = [[2, 4, 1, 3], [3, 1, 4, 0], [1, 3, 2, 4], [4, 2, 3, 1]]
SOLVABLE = [ONE_BLANK, [[0, 3, 0], [3, 1, 2], [1, 2, 3]], [[2, 0, 1], [1, 2, 3], [3, 0, 2]]]
UNSOLVABLE = [[1, 2, 0], [2, 0, 3], [3, 1, 2]]
OWN_SCRIPT = "its own script"
NODES, STEPS = 60, 200_000  # for one trial


class Shape(NamedTuple):
    about: str
    build: Build
    doubt: str = ""  # why a failure may be the fault of this guess

    def start(self, square: Square) -> Search:
        return self.search(*self.build([list(row) for row in square]))

    def search(self, problem: Any, first: Any) -> Search:
        is_goal, actions, result = attrgetter(*method_names(problem) or ())(problem)
        # A search of the author's own may take None for "no actions".
        return Search(is_goal, lambda s: () if (found := actions(s)) is None else found, result, first)


class Trial(NamedTuple):
    """How a shape did. More is better."""

    right: int  # the number of puzzles whose goals were as they should be
    finished: int  # the number that raised nothing
    smallness: int  # with the wrong kind of cell, code can reach the right goals and yet prune nothing

    @property
    def is_perfect(self) -> bool:
        return self.right > len(SOLVABLE)


class NoShape(Exception):
    """The message gives the cause."""


def _attempt(action: Callable[[], Any]) -> Any:
    """The action's value, or what it raised."""
    try:
        with patience(STEPS):
            return action()
    except (Exception, SystemExit, Overrun) as error:
        return error


def _tree(shape: Shape, square: Square) -> Tree:
    search = shape.start(square)
    return walk(search, search.first, len(blanks_in(square)), NODES)


def _offers(shape: Shape, square: Square) -> bool:
    search = shape.start(square)
    return bool(search.offered(search.first))


def _fills(shape: Shape, square: Square) -> bool:
    """Whether some action leads to a state that holds something else."""
    search = shape.start(square)
    before = contents(search.first)
    return any(contents(search.result(search.first, a)) != before for a in search.offered(search.first))


def _ignores_blanks(shape: Shape) -> bool:
    """Whether the code does the same with a blank as without one, in `actions` and in `result`."""
    if _attempt(partial(_offers, shape, FULL)) is not True:
        return False
    return [_attempt(partial(_fills, shape, square)) for square in (ONE_BLANK, FULL)] != [True, False]


def _changes_its_input(shape: Shape) -> bool:
    search = shape.start(ONE_BLANK)
    children = [search.result(search.first, action) for action in search.offered(search.first)]
    hands_it_back = any(child is search.first for child in children)
    return hands_it_back or changes_parent(partial(shape.start, ONE_BLANK), 1, NODES)


def _try(shape: Shape) -> Trial | None:
    """None, unless the code sees the blanks."""
    if _attempt(partial(_offers, shape, ONE_BLANK)) is not True:
        return None
    right = finished = nodes = 0
    for square in (*SOLVABLE, UNSOLVABLE):
        tree = _attempt(partial(_tree, shape, square))
        if not isinstance(tree, BaseException):
            blanks = len(blanks_in(square))
            allowed = [[]] if square is UNSOLVABLE else [[blanks], [blanks] * blanks]
            finished += 1
            right += list(depths(tree)) in allowed and not any(depths(tree, TOO_DEEP))
            nodes += size(tree) if square is not UNSOLVABLE else 0
        if square is ONE_BLANK and not right and _ignores_blanks(shape):
            return None
    return Trial(right, finished, -nodes)


def _best(groups: Iterable[dict[str, Build]]) -> tuple[Trial, Shape] | None:
    """The best of the first group that holds a perfect shape; failing that, the best of all."""
    tried: list[tuple[Trial, Shape]] = []
    for group in groups:
        tried += [(trial, shape) for shape in map(Shape, group, group.values()) if (trial := _try(shape))]
        if any(trial.is_perfect for trial, _ in tried):
            break
    return max(tried, key=lambda pair: pair[0][: 3 if pair[0].is_perfect else 2], default=None)


def _misfit(shape: Shape) -> str:
    """What suggests that code which sees the blanks still wants to be called in another way."""
    trees = [_attempt(partial(_tree, shape, square)) for square in (FULL, *SOLVABLE)]
    for tree in trees[1:]:
        if isinstance(tree, TypeError | AttributeError | NameError):
            return f"It raises {type(tree).__name__}: {tree}."
    if not any(list(depths(tree)) for tree in trees):
        return "It takes no square for a goal, so it may want its cells in another form."
    return ""


def _scripts(module: ModuleType) -> Iterator[dict[str, Build]]:
    scripts = {OWN_SCRIPT: Path(str(module.__file__))} | {path.name: path for path in drivers(module)}
    for (title, script), (name, feed) in product(scripts.items(), FEEDS.items()):
        yield {f"{title}, given {name}": partial(rehearse, module, script, feed)}


def _as_read(guesses: Guesses, guessed: Shape) -> tuple[Trial, Shape] | None:
    """Code that mixes numbers with its reader's strings is wrong, and giving it numbers would hide that."""
    if guessed.about.endswith(MIXED):
        for reader in guesses.readers():
            if "['2', '4', '1', '3']" in str(_attempt(partial(_shown, reader))):
                shape = recall_shape(guesses.module, guessed.about.replace(MIXED, STRINGS))
                return (trial, shape) if (trial := _try(shape)) else None
    return None


def _shown(reader: Callable[[Square], Any]) -> str:
    return repr(reader(ONE_BLANK))


def _no_shape(guesses: Guesses) -> NoShape:
    if not guesses.problems:
        return NoShape("No class has the methods is_goal, actions and result.")
    cause = f"No known way of calling {' or '.join(guesses.problems)} works."
    for about, build in list(next(iter(guesses), {}).items())[:1]:
        error = _attempt(partial(_offers, Shape(about, build), ONE_BLANK))
        ending = f"raises {error!r}" if isinstance(error, BaseException) else "does not see the blanks"
        cause += f" Called as {about}, it {ending}."
    return NoShape(cause)


def find_shape(module: ModuleType) -> Shape:
    """The best guess, unless the author's own way may differ. Raises NoShape."""
    guesses = Guesses(module)
    guessed = _best(guesses)
    own = _best(_scripts(module)) or (guessed and _as_read(guesses, guessed[1]))
    loose_end = guesses.loose_ends(guessed[1].about) if guessed else ""
    if guessed and not (own and (own[0] != guessed[0] or loose_end)):
        shape = guessed[1]
        doubt = _misfit(shape) or loose_end
    elif own:
        shape = own[1]
        doubt = _misfit(shape)
        if guessed and guessed[0].is_perfect and guessed[0] > own[0]:
            doubt = f"It does better when called as {guessed[1].about}."
        elif guessed and guessed[0] != own[0] and not shape.about.startswith(OWN_SCRIPT):
            doubt = "That script may be meant for another question."
    else:
        raise _no_shape(guesses)
    if doubt and _attempt(partial(_changes_its_input, shape)) is True:
        doubt = ""  # it is wrong however it is called
    return shape._replace(doubt=doubt)


def recall_shape(module: ModuleType, about: str) -> Shape:
    """A shape that `find_shape` has given before, with no trials."""
    groups = chain(_scripts(module), Guesses(module))
    return Shape(about, next(group[about] for group in groups if about in group))
