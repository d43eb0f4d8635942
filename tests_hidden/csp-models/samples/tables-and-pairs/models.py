import itertools as it

from constraint import *


def differ(p, names):
    for pair in it.combinations(names, 2):
        p.addConstraint(lambda a, b: a != b, pair)


def table(p, names, rows):
    rows = set(rows)
    p.addConstraint(lambda *row: row in rows, list(names))


def colouring(regions, borders, colours):
    p = Problem(MinConflictsSolver())
    p.addVariables(regions, colours)
    for a, b in borders:
        p.addConstraint(AllDifferentConstraint(), [a, b])
    return p


def cryptarithm(addends, total):
    p = Problem()
    letters = list(dict.fromkeys("".join(addends) + total))
    p.addVariables(letters, range(10))
    differ(p, letters)
    for word in addends + [total]:
        p.addConstraint(NotInSetConstraint([0]), [word[0]])
    p.addVariables(range(len(total) - 1), range(len(addends) + 1))
    for i in range(len(total)):
        weight = {}
        for word in addends:
            for letter in word[::-1][i : i + 1]:
                weight[letter] = weight.get(letter, 0) + 1
        weight[total[::-1][i]] = weight.get(total[::-1][i], 0) - 1
        if i > 0:
            weight[i - 1] = 1
        if i < len(total) - 1:
            weight[i] = -10
        p.addConstraint(lambda *v, w=list(weight.values()): sum(a * b for a, b in zip(v, w)) == 0, list(weight))
    return p


def guessing_order():
    return ("M", 3, "S", "O", 2, "E", "N", 1, "R", 0, "D", "Y")


def schedule(days, times, taken, count, most_per_day):
    p = Problem()
    p.addVariables(range(count), [(d, t) for d in days for t in times if (d, t) not in taken])
    for pair in it.combinations(range(count), 2):
        p.addConstraint(lambda a, b: a[0] != b[0] or abs(a[1] - b[1]) > 1, pair)
    for group in it.combinations(range(count), most_per_day + 1):
        p.addConstraint(lambda *hours: len({day for day, _ in hours}) > 1, group)
    return p


def queens_pairwise(n):
    p = Problem()
    p.addVariables(range(1, n + 1), range(1, n + 1))
    differ(p, range(1, n + 1))
    for i, j in it.combinations(range(1, n + 1), 2):
        p.addConstraint(lambda a, b, d=j - i: abs(a - b) != d, (i, j))
    return p


def queens_all_different(n):
    p = Problem()
    columns = list(range(1, n + 1))
    p.addVariables(columns, columns)
    p.addConstraint(AllDifferentConstraint(), columns)
    for name, sign in ("up", 1), ("down", -1):
        helpers = [name + str(i) for i in columns]
        p.addVariables(helpers, range(-n, 2 * n + 1))
        p.addConstraint(AllDifferentConstraint(), helpers)
        for i in columns:
            table(p, [i, name + str(i)], [(row, row + sign * i) for row in columns])
    return p


def photo(regions, borders, inside):
    g, w, pave, h, v = labels = ["grass", "water", "pavement", "house", "vehicle"]
    fits = {"small": [v], "large": [g, w, pave, h], "regular": [pave, h, v], "irregular": [g, w]}
    p = Problem()
    p.addVariables(list(regions), labels)
    for region in regions:
        for feature in regions[region]:
            p.addConstraint(InSetConstraint(fits[feature]), [region])
    beside = [(g, w), (g, pave), (g, h), (w, pave), (pave, h), (pave, v)]
    for pair in borders:
        table(p, pair, beside + [(b, a) for a, b in beside])
    within = [(a, b) for a in (g, w) for b in labels if a != b] + [(h, g), (h, pave), (h, v), (v, pave)]
    for pair in inside:
        table(p, pair, within)
    return p


def flute(people, jobs, instruments, clues):
    p = Problem()
    roles = jobs + instruments
    p.addVariables(roles, people)
    differ(p, jobs)
    differ(p, instruments)
    couples = [frozenset(pair) for pair in it.combinations(people, 2)]
    choices = [c for k in range(len(people) // 2 + 1) for c in it.combinations(couples, k)]
    p.addVariable("couples", [c for c in choices if len(set().union(*c)) == 2 * len(c)])

    def holds(a, relation, b, couples, *values):
        who = dict(zip(roles, values))
        a, b = who.get(a, a), who.get(b, b)
        if "married" in relation:
            return (frozenset([a, b]) in couples) != ("not" in relation)
        if "patient" in relation:
            return a != b and b == who["doctor"]
        return (a == b) == (relation == "is")

    for clue in clues:
        p.addConstraint(lambda *values, clue=clue: holds(*clue, *values), ["couples"] + roles)
    return p


def zebra(groups, clues):
    p = Problem()
    for group in groups:
        p.addVariables(group, range(1, len(group) + 1))
        differ(p, group)
    for a, relation, b in clues:
        if relation == "is in house":
            p.addConstraint(InSetConstraint([b]), [a])
        elif relation == "is with":
            p.addConstraint(AllEqualConstraint(), [a, b])
        else:
            gaps = [1, -1] if relation == "is next to" else [1]
            p.addConstraint(lambda x, y, gaps=gaps: x - y in gaps, [a, b])
    return p


def squares(slot):
    r, c, way, n = slot
    return [(r + k, c) if way == "down" else (r, c + k) for k in range(n)]


def crossword(slots, words):
    p = Problem()
    p.addVariables(slots, words)
    differ(p, slots)
    for slot in slots:
        p.addConstraint(lambda word, n=slot[3]: len(word) == n, [slot])
    for s, t, i, j in arcs(slots):
        p.addConstraint(lambda x, y, i=i, j=j: x[i] == y[j], [s, t])
    return p


def arcs(slots):
    pairs = it.permutations(slots, 2)
    return [(s, t, squares(s).index(q), squares(t).index(q)) for s, t in pairs for q in squares(s) if q in squares(t)]


def arc_consistent(slots, words):
    left = {s: {w for w in words if len(w) == s[3]} for s in slots}
    todo = arcs(slots)
    while todo:
        s, t, i, j = todo.pop()
        kept = {w for w in left[s] if any(w[i] == x[j] for x in left[t])}
        if kept != left[s]:
            left[s] = kept
            if not kept:
                break
            todo += [arc for arc in arcs(slots) if arc[1] == s]
    return left


def label_edges(drawing, catalogue):
    p = Problem()
    p.addVariables([a + b for a in drawing for b in drawing[a][1] if a < b], "+-<>")
    flip = str.maketrans("<>", "><")
    for a, (kind, others) in drawing.items():
        rows = [tuple(x if a < b else x.translate(flip) for x, b in zip(e, others)) for e in catalogue[kind]]
        table(p, [min(a, b) + max(a, b) for b in others], rows)
    return p


def label_junctions(drawing, catalogue):
    p = Problem()
    for a, (kind, others) in drawing.items():
        p.addVariable(a, catalogue[kind])
        for i, b in enumerate(others):
            j = drawing[b][1].index(a)
            p.addConstraint(lambda x, y, i=i, j=j: x[i] + y[j] in ["++", "--", "<>", "><"], [a, b])
    return p


print(zebra([["a", "b"]], []).getSolutions())
input("Press Enter")
