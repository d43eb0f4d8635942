"""Invented puzzles of the handout's forms. Most are built around a solution, so that few have none."""

from itertools import combinations, product
from string import ascii_uppercase

import oracle
import puzzles

CAST = (["Ann", "Bo", "Cy", "Di"], ["pilot", "doctor", "chef", "judge"], ["harp", "oboe", "drum", "tuba"])
STREET = [["oak", "elm", "ash", "yew"], ["cat", "hen", "pig", "owl"], ["jam", "ham", "rye", "egg"]]
GRIDS = [
    [(0, 0, "across", 3), (0, 0, "down", 3), (2, 0, "across", 4), (0, 2, "down", 4)],
    [(1, 3, "down", 2), (2, 1, "across", 3), (0, 1, "down", 5), (4, 0, "across", 4), (4, 3, "down", 3)],
    [(4, 2, "across", 3), (2, 4, "down", 3), (2, 2, "across", 3), (0, 2, "down", 3), (0, 0, "across", 4)],
]
DRAWINGS = [  # each junction's neighbours
    {"A": "BC", "B": "AC", "C": "AB"},
    {"A": "BCD", "B": "AC", "C": "ABD", "D": "AC"},
    {"A": "BCD", "B": "ACD", "C": "ABD", "D": "ABC"},
    {"A": "BCE", "B": "AD", "C": "AD", "D": "BCE", "E": "AD"},
]


def shuffled(rng, items):
    return rng.sample(list(items), len(items))


def pairs(rng, names, count):
    """Different pairs, each either way round."""
    return [tuple(shuffled(rng, pair)) for pair in rng.sample(list(combinations(names, 2)), count)]


def maps(rng):
    for size, borders, colours in (1, 0, 2), (3, 3, 2), (4, 2, 2), (4, 5, 4), (5, 3, 3), (6, 8, 3):
        regions = rng.sample(["Ayr", "Bute", "Cork", "Derry", "Eden", "Fife", "Gwent"], size)
        yield regions, pairs(rng, regions, borders), rng.sample(["pink", "teal", "gold", "grey"], colours)


def disguised(rng, addends, total):
    """The same sum in other letters."""
    cipher = str.maketrans(ascii_uppercase, "".join(shuffled(rng, ascii_uppercase)))
    return [word.translate(cipher) for word in addends], total.translate(cipher)


def weeks(rng):
    for count, most_per_day in (2, 1), (3, 1), (3, 2), (4, 2), (4, 3):
        days, start = rng.sample(["Sat", "Sun", "Mon", "Thu"], 3), rng.randrange(7, 12)
        times = list(range(start, start + 5))
        yield days, times, set(rng.sample(list(product(days, times)), 7)), count, most_per_day


def photos(rng):
    looks = [set(), set(), {"large"}, {"regular"}, {"irregular"}, {"small"}, {"large", "regular"}]
    for _ in range(8):
        regions = {name: set(rng.choice(looks)) for name in shuffled(rng, ["N", "E", "S", "W"])}
        related = pairs(rng, regions, 3)
        split = rng.randrange(4)
        yield regions, related[:split], related[split:]


def cast(size):
    return [names[:size] for names in CAST]


def bands(rng):
    relations = ["is", "is not", "is a patient of", "is married to", "is not married to"]
    for _ in range(6):
        groups, clues = cast(3), []
        for relation in shuffled(rng, relations):
            a, b = rng.sample([name for group in groups for name in group], 2)
            if oracle.flute(*groups, [*clues, (a, relation, b)])[1]:
                clues.append((a, relation, b))
        yield *groups, clues


def street(houses, groups=2):
    return [group[:houses] for group in STREET[:groups]]


def streets(rng):
    relations = {0: "is with", 1: "is just right of", -1: "is next to"}
    for houses in 3, 4, 4:
        groups = street(houses, 3)
        house = {thing: i for group in groups for i, thing in enumerate(shuffled(rng, group), 1)}
        near = [(a, b) for a, b in product(house, repeat=2) if a != b and house[a] - house[b] in relations]
        clues = [(a, relations[house[a] - house[b]], b) for a, b in rng.sample(near, 5)]
        yield groups, [*clues, (fixed := rng.choice(list(house)), "is in house", house[fixed])]


def crosswords(rng):
    for slots in GRIDS * 2:
        letter = {square: rng.choice("AEST") for square in product(range(7), repeat=2)}
        words = set()
        for row, column, direction, length in slots:
            down = direction == "down"
            words.add("".join(letter[row + i * down, column + i * (not down)] for i in range(length)))
            words.add("".join(rng.choices("AEST", k=length)))
        yield shuffled(rng, slots), shuffled(rng, sorted(words))


def drawings(rng, catalogues):
    """Drawings with other letters, kinds and orders of neighbours: two of each shape that can be labelled."""
    for shape in DRAWINGS * 2:
        while True:
            name = dict(zip(shape, rng.sample(ascii_uppercase, len(shape)), strict=True))
            drawing = {
                name[here]: (
                    "L" if len(neighbours) == 2 else rng.choice(["fork", "arrow", "T"]),
                    "".join(name[there] for there in shuffled(rng, neighbours)),
                )
                for here, neighbours in shape.items()
            }
            catalogue = catalogues(rng)
            if oracle.label_edges(drawing, catalogue)[1]:
                break
        yield drawing, catalogue


def usual_catalogue(rng):
    return puzzles.CATALOGUE


def other_catalogue(rng):
    every = {size: list(map("".join, product("+-<>", repeat=size))) for size in (2, 3)}
    return {
        kind: rng.sample(every[2], 7) if kind == "L" else rng.sample(every[3], 14)
        for kind in puzzles.CATALOGUE
    }
