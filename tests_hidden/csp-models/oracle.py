"""Each puzzle's solutions by trying everything, with no constraint library.

A function has its model's name and arguments. It gives the answer variables, and the set of their values.
"""

from collections import Counter, defaultdict
from itertools import chain, combinations, permutations, product


def colouring(regions, borders, colours):
    tries = (dict(zip(regions, row, strict=True)) for row in product(colours, repeat=len(regions)))
    return regions, {tuple(of.values()) for of in tries if all(of[a] != of[b] for a, b in borders)}


def cryptarithm(addends, total):
    """The sum is one linear equation. Two halves of the letters are tried apart, and must cancel."""
    weights = Counter()
    for word, sign in (total, -1), *((addend, 1) for addend in addends):
        for power, letter in enumerate(reversed(word)):
            weights[letter] += sign * 10**power
    letters, leading = list(weights), {word[0] for word in (total, *addends)}

    def by_value(half):
        found = defaultdict(list)
        for digits in permutations(range(10), len(half)):
            if 0 not in digits or half[digits.index(0)] not in leading:
                found[sum(weights[letter] * d for letter, d in zip(half, digits, strict=True))].append(digits)
        return found

    left, right = by_value(letters[: len(letters) // 2]), by_value(letters[len(letters) // 2 :])
    joined = (a + b for value in left for a, b in product(left[value], right[-value]))
    return letters, {digits for digits in joined if len(set(digits)) == len(letters)}


def schedule(days, times, taken, count, most_per_day):
    return range(count), {
        frozenset(hours)
        for hours in combinations(set(product(days, times)) - taken, count)
        if max(Counter(day for day, _ in hours).values()) <= most_per_day
        and not any((day, time + 1) in hours for day, time in hours)
    }


def queens_pairwise(n):
    return range(1, n + 1), {
        rows
        for rows in permutations(range(1, n + 1))
        if all(abs(rows[i] - rows[j]) != j - i for i, j in combinations(range(n), 2))
    }


queens_all_different = queens_pairwise


def photo(regions, borders, inside):
    def is_right(of):
        size = {region: "small" if of[region] == "vehicle" else "large" for region in of}
        shape = {region: "irregular" if of[region] in ("grass", "water") else "regular" for region in of}
        touching = [(of[a], of[b]) for a, b in (*inside, *borders, *map(reversed, borders))]
        return not (
            any(regions[region] - {size[region], shape[region]} for region in of)
            or any(a == b or (a == "vehicle" and b != "pavement") for a, b in touching)
            or ("house", "water") in touching
            or any(of[inner] == "pavement" for inner, _ in inside)
        )

    tries = product(["grass", "water", "pavement", "house", "vehicle"], repeat=len(regions))
    return list(regions), {row for row in tries if is_right(dict(zip(regions, row, strict=True)))}


def flute(people, jobs, instruments, clues):
    """The marriages that the clues state must be possible, and there need be no others."""

    def is_right(who):
        said = defaultdict(list)
        for a, relation, b in clues:
            said[relation].append((who.get(a, a), who.get(b, b)))
        couples = set(map(frozenset, said["is married to"]))
        return (
            all(a == b for a, b in said["is"])
            and all(a != b for a, b in said["is not"] + said["is a patient of"])
            and all(b == who["doctor"] for _, b in said["is a patient of"])
            and len(set().union(*couples)) == 2 * len(couples)
            and couples.isdisjoint(map(frozenset, said["is not married to"]))
        )

    roles = jobs + instruments
    tries = (a + b for a, b in product(permutations(people), repeat=2))
    return roles, {row for row in tries if is_right(dict(zip(roles, row, strict=True)))}


def zebra(groups, clues):
    """Group by group, keeping the arrangements that break no clue so far."""
    offsets = {"is with": [0], "is just right of": [1], "is next to": [-1, 1]}

    def may_hold(house, a, relation, b):
        if relation == "is in house":
            return house.get(a, b) == b
        return a not in house or b not in house or house[a] - house[b] in offsets[relation]

    kept = [{}]
    for group in groups:
        orders = [dict(zip(group, row, strict=True)) for row in permutations(range(1, len(group) + 1))]
        tries = (old | new for old, new in product(kept, orders))
        kept = [house for house in tries if all(may_hold(house, *clue) for clue in clues)]
    return list(chain(*groups)), {tuple(house.values()) for house in kept}


def crossings(slots):
    """(across, index, down, index) for each shared square."""
    for a, d in product(slots, repeat=2):
        i, j = d[1] - a[1], a[0] - d[0]
        if (a[2], d[2]) == ("across", "down") and 0 <= i < a[3] and 0 <= j < d[3]:
            yield a, i, d, j


def crossword(slots, words):
    shared, kept = list(crossings(slots)), [{}]
    for slot in slots:
        tries = (
            old | {slot: w} for old in kept for w in words if len(w) == slot[3] and w not in old.values()
        )
        kept = [
            at for at in tries if all(at[a][i] == at[d][j] for a, i, d, j in shared if a in at and d in at)
        ]
    return slots, {tuple(at.values()) for at in kept}


def arc_consistent(slots, words):
    """The words left for each slot: a square keeps the letters that both of its slots can put there."""
    left, before = {slot: {word for word in words if len(word) == slot[3]} for slot in slots}, None
    while left != before:
        before = dict(left)
        for a, i, d, j in crossings(slots):
            letters = {word[i] for word in left[a]} & {word[j] for word in left[d]}
            left[a] = {word for word in left[a] if word[i] in letters}
            left[d] = {word for word in left[d] if word[j] in letters}
    return left


def _labellings(drawing, catalogue):
    """Dicts from (junction, neighbour) to the label read from that junction."""
    kept = [{}]
    for here, (kind, neighbours) in drawing.items():
        entries = [
            {(here, there): entry[i] for i, there in enumerate(neighbours)} for entry in catalogue[kind]
        ]
        kept = [
            old | new
            for old, new in product(kept, entries)
            if all(new[a, b] + old[b, a] in ("++", "--", "<>", "><") for a, b in new if (b, a) in old)
        ]
    return kept


def label_edges(drawing, catalogue):
    edges = [a + b for a, (_, neighbours) in drawing.items() for b in neighbours if a < b]
    return edges, {tuple(read[tuple(edge)] for edge in edges) for read in _labellings(drawing, catalogue)}


def label_junctions(drawing, catalogue):
    return list(drawing), {
        tuple("".join(read[a, b] for b in drawing[a][1]) for a in drawing)
        for read in _labellings(drawing, catalogue)
    }
