"""What my answers share."""


def load(name):
    with open(name) as file:
        words = file.read().split()
    n = int(words[1])
    cells = [word if word == "_" else int(word) for word in words[2 : 2 + n * n]]
    return [cells[i : i + n] for i in range(0, n * n, n)]


def is_latin(rows):
    wanted = set(range(1, len(rows) + 1))
    return all(set(line) == wanted for line in rows + list(zip(*rows)))


class Var:
    def __init__(self, value, domain):
        self.value, self.domain = value, domain


class LatinSqState:
    def __init__(self, variables, is_consistent=True):
        self.variables, self.is_consistent = variables, is_consistent

    def rows(self, n):
        return [[self.variables[r, c].value for c in range(n)] for r in range(n)]

    def unassigned(self):
        return [cell for cell in self.variables if self.variables[cell].value is None]
