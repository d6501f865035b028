"""Scalars made of traces and determinants, which the algebra of matrices brings to their normal form."""

import sympy as sp

from symbolic.algebra.building import conjuncts, less, positive, subexpressions, substitute, symbols_of
from symbolic.algebra.domain import requirements
from symbolic.algebra.matrix.matrices import Matrices
from symbolic.algebra.matrix.multigamma import multigamma
from symbolic.algebra.types import Condition, Expr
from symbolic.integration.stand_ins import StandIns

_PARTS = (sp.Trace, sp.Determinant, multigamma)


class ByMatrices(StandIns):
    def __init__(self, *conditions: Condition) -> None:
        super().__init__(*conditions)
        self.matrices = Matrices(*self.conditions)
        scalars = [self.masked(part) for part in self.conditions if not part.has(sp.AppliedPredicate)]
        self.facts = self.facts.assuming(*scalars)

    def pairing(self, first: Expr, second: Expr) -> Expr:
        return self.matrices.simplified(sp.Trace(first.T * second)) if first.is_Matrix else first * second

    def logarithm(self, weight: Expr) -> Expr:
        return self.matrices.logarithm(weight)

    def scalar(self, expr: Expr) -> Expr:
        return self.masked(self.matrices.simplified(expr) if isinstance(expr, sp.Expr) else expr)

    def masked(self, expr: Expr) -> Expr:
        """With a symbol for each trace and determinant, as they are written."""
        parts = [part for part in subexpressions(expr) if isinstance(part, _PARTS)]
        for part in parts:
            if part not in self._symbols:
                symbol = self.stand_in(part)
                if isinstance(part, multigamma) or self.matrices.proves(positive(part)):
                    self.facts = self.facts.assuming(positive(symbol))
        return substitute(expr, self._symbols) if parts else expr

    def is_zero(self, expr: Expr) -> bool:
        return self.matrices.equal(expr, sp.S.Zero)

    def gradient(self, expr: Expr, x: Expr) -> Expr:
        return self.matrices.gradient(expr, x)

    def simplified(self, matrix: Expr) -> Expr:
        """The normal form, with the factor that the terms of a matrix share taken out."""
        matrix = self.matrices.simplified(matrix)
        if not isinstance(matrix, sp.MatAdd):
            return matrix
        terms = [term.as_coeff_mmul() for term in matrix.args]
        marks = [sp.Dummy() for _ in terms]
        whole = sp.factor_terms(
            sp.Add(*(sp.factor(c) * mark for (c, _), mark in zip(terms, marks, strict=True)))
        )
        factor, rest = whole.as_independent(*marks, as_Add=False)
        inner = sp.MatAdd(*(rest.coeff(mark) * term for (_, term), mark in zip(terms, marks, strict=True)))
        return sp.MatMul(factor, inner) if symbols_of(factor) else matrix

    def rank_one(self, matrix: Expr, x: Expr) -> tuple[Expr, Expr, Expr] | None:
        """A, c and m, if the matrix is A + c (x - m)(x - m)'."""
        if matrix.rows != x.rows or not (form := self.matrices.quadratic(-sp.Trace(matrix) / 2, x)):
            return None
        weight, identity = self.simplified(form.precision).as_coeff_mmul()
        if weight == 0 or not identity.doit().is_Identity:
            return None
        centre = self.simplified(form.linear / weight)
        offset, least = x - centre, self.simplified(matrix.xreplace({x: centre}))
        return (
            (least, weight, centre)
            if self.matrices.equal(matrix, least + weight * offset * offset.T)
            else None
        )

    def requirements(self, expr: Expr) -> list[Condition]:
        asks = []
        for part in reversed(subexpressions(expr)):
            if isinstance(part, sp.MatPow) and not (part.exp.is_Integer and part.exp >= 0):
                asks.append((sp.Q.invertible if part.exp.is_Integer else sp.Q.positive_definite)(part.base))
            elif isinstance(part, multigamma):
                asks.append(less((part.args[1] - 1) / 2, part.args[0]))
        return [*asks, *requirements(expr)]

    def reduced(self, condition: Condition) -> Condition:
        parts = conjuncts(self.matrices.reduced(condition))
        return sp.And(
            *(part if part.has(sp.AppliedPredicate) else StandIns.reduced(self, part) for part in parts)
        )
