from copy import deepcopy

from sympy import Eq, Not, Or, symbols
from util import constraint

u, v, gap = symbols("u v gap")
diffRow = constraint("rows", (u < v) | (u > v))
diffDiag = constraint("diagonals", Not(Or(Eq(u + gap, v), Eq(u - gap, v))))


class NQueensCSP:
    def __init__(self, N):
        self.size = N
        self.variables = symbols(f"col:{N}")
        self.domains = {q: list(range(N)) for q in self.variables}
        self._constraints = {q: set() for q in self.variables}
        self.between = {}
        for i, p in enumerate(self.variables):
            for j, q in enumerate(self.variables[i + 1 :], i + 1):
                both = [g.subs({u: p, v: q, gap: j - i}) for g in (diffRow, diffDiag)]
                self.between[p, q] = self.between[q, p] = both
                self._constraints[p].update(both)
                self._constraints[q].update(both)

    def agree(self, p, row, q, other_row):
        return all(con.subs({p: row, q: other_row}) for con in self.between[p, q])

    def is_complete(self, assignment):
        return set(assignment) == set(self.variables)

    def is_consistent(self, var, value, assignment):
        return all(self.agree(var, value, q, row) for q, row in assignment.items())

    def inference(self, var, value, assignment):
        """The domains that forward checking leaves, or None."""
        left = {
            q: [row for row in self.domains[q] if self.agree(var, value, q, row)]
            for q in self.variables
            if q != var and q not in assignment
        }
        return left if all(left.values()) else None

    def narrowed(self, domains):
        child = object.__new__(type(self))
        vars(child).update(vars(self), domains={**self.domains, **domains})
        return child


def backtracking_search(csp):
    return backtrack({}, deepcopy(csp))


def backtrack(assignment, csp):
    if csp.is_complete(assignment):
        return assignment
    var = min((q for q in csp.variables if q not in assignment), key=lambda q: len(csp.domains[q]))
    for value in csp.domains[var]:
        left = csp.inference(var, value, assignment)
        if left is not None and (found := backtrack({**assignment, var: value}, csp.narrowed(left))):
            return found
