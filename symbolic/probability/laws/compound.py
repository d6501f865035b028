"""Counts by category, where the probabilities are themselves drawn from a Dirichlet law."""

from typing import Any

import sympy as sp

from symbolic.algebra.building import build, positive
from symbolic.algebra.entries import for_all, product_of, total_of
from symbolic.algebra.types import Condition, Expr
from symbolic.probability.laws.array_law import Factors
from symbolic.probability.laws.continuous import Guess
from symbolic.probability.laws.discrete import BetaBinomial, count
from symbolic.probability.laws.shares import Shares


class DirichletMultinomial(Shares):
    """DirichletMultinomial(n, alpha): a Multinomial law whose p comes from Dirichlet(alpha)."""

    positional, lists, needs = ("n", "alpha"), {"alpha": 1}, ["a whole n >= 0 and alpha > 0"]
    discrete = normalized = True
    total = property(lambda self: self.n)
    chances = property(lambda self: self.weights / total_of(self.weights))
    spread = property(lambda self: self.n * (self.n + total_of(self.weights)) / (1 + total_of(self.weights)))

    def conditions(self) -> list[Condition]:
        return [*count(self.n), for_all(positive, self.weights)]

    def factors(self, x: Expr) -> Factors:
        def ways(amount: Expr, alpha: Expr) -> Expr:
            return build(sp.gamma, amount + alpha) / (build(sp.gamma, alpha) * build(sp.factorial, amount))

        whole = ways(self.n, total_of(self.weights))
        return [(product_of(ways, x, self.weights), sp.S.One), (whole, sp.S.NegativeOne)], sp.S.Zero

    def marginals(self) -> list[Any]:
        whole = total_of(self.weights)
        return [BetaBinomial(self.n, a, whole - a) for a in self.alpha]

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        total = seen.most_total
        alpha = []
        for x, amount in (*zip(seen.xs, seen.xs, strict=True), (seen.xs[0], total - sp.Add(*seen.xs))):
            raised = (base.args[0] for base, power in seen.along(x).kernel.powers.items() if power == 1)
            shifts = [shift for z in raised if not (shift := sp.expand(z - amount)).has(*seen.xs)]
            # Gamma(x + 1) has cancelled x!, if none is left.
            alpha.append(shifts[0] if shifts else sp.S.One)
        return {"n": total, "alpha": tuple(alpha)}
