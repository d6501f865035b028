"""The multivariate Gamma function."""

import math
from typing import Any

import sympy as sp
from flint import arb

from symbolic.algebra.building import build, less, subexpressions, substitute, unevaluated
from symbolic.algebra.functions import KNOWN, Known
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.types import Expr

MOST_FACTORS = 12


class multigamma(sp.Function):
    """Gamma_d(a) = pi**(d (d - 1)/4) * Gamma(a) * Gamma(a - 1/2) * ... * Gamma(a - (d - 1)/2)."""

    nargs = 2

    @classmethod
    def eval(cls, a: Expr, d: Expr) -> Expr | None:
        return _written_out(a, d) if d.is_Integer and 0 < d <= MOST_FACTORS else None

    def doit(self, **hints: Any) -> Expr:
        a, d = (arg.doit(**hints) for arg in self.args)
        return _written_out(a, d) if d.is_Integer else multigamma(a, d)

    def fdiff(self, argindex: int = 1) -> Expr:
        if argindex != 1:
            raise sp.core.function.ArgumentIndexError(self, argindex)
        a, d = self.args
        j = sp.Dummy("j", integer=True)
        return self * unevaluated(sp.Sum, sp.polygamma(0, a + (1 - j) / 2), (j, 1, d))

    def _eval_evalf(self, prec: int) -> Expr | None:
        return self.doit()._eval_evalf(prec) if self.args[1].is_Integer else None

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        a, d = map(printer._print, self.args)
        return rf"\Gamma_{{{d}}}\left({a}\right)" + (f"^{{{exp}}}" if exp else "")


def _written_out(a: Expr, d: Expr) -> Expr:
    return sp.pi ** (d * (d - 1) / 4) * sp.Mul(*(build(sp.gamma, a - sp.Rational(j, 2)) for j in range(d)))


def _ball(a: arb, d: arb) -> arb:
    size = d.unique_fmpz()
    if size is None or not a > (d - 1) / 2:
        return arb("nan")
    return math.prod(((a - arb(j) / 2).gamma() for j in range(size)), start=arb.pi() ** (d * (d - 1) / 4))


KNOWN[multigamma] = Known(_ball, lambda a, d: less((d - 1) / 2, a), lambda a, d: (sp.true, sp.S.One))


def aligned_multigammas(expr: Expr) -> Expr:
    """Those whose arguments differ by a multiple of 1/2, in terms of the lowest. Their products telescope."""
    found = [part for part in subexpressions(expr) if isinstance(part, multigamma)]
    values = {}
    for function in found:
        a, d = function.args
        gaps = [(expanded(2 * (a - other.args[0])), other) for other in found if other.args[1] == d]
        steps, lowest = max(
            (gap for gap in gaps if gap[0].is_Integer and gap[0] <= MOST_FACTORS), key=lambda gap: gap[0]
        )
        between = (lowest.args[0] + sp.Rational(k + 1, 2) for k in range(steps))
        values[function] = lowest * sp.Mul(
            *(build(sp.gamma, z) / build(sp.gamma, z - d / 2) for z in between)
        )
    return substitute(expr, values) if len(found) > 1 else expr
