import a3q2


class LatinSqProblem(a3q2.LatinSqProblem):
    def domain(self, r, c):
        taken = self.square[r] + [row[c] for row in self.square]
        return [v for v in range(1, self.n + 1) if v not in taken]
