"""All the real solutions of an equation in one variable, and the intervals between them."""

from functools import cmp_to_key

import sympy as sp

from symbolic.algebra.arithmetic import minus, quotient
from symbolic.algebra.balls import number_bounds
from symbolic.algebra.building import (
    NONZERO,
    POSITIVE,
    depends,
    subexpressions,
    substitute,
)
from symbolic.algebra.domain import own_domain
from symbolic.algebra.functions import known
from symbolic.algebra.polynomials import cancelled, coefficients, collected, factored
from symbolic.algebra.scalar.cases import compare, has_sign, sign_factors, sign_of, truth
from symbolic.algebra.scalar.normal_form import is_zero, normal
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import Undecided

Interval = tuple[Expr, Expr]
MOST_PERIODS = 20


def zeros(expr: Expr, x: Symbol, interval: Interval, facts: Facts) -> list[Expr]:
    """Real points, among which is every isolated zero and pole of expr in the open interval."""
    found = []
    for factor, _ in sign_factors(expr, facts.within(x, *interval))[1]:
        if depends(factor, x):
            found += _Equation(x, interval, facts).solve(factor, sp.S.Zero)
    return found


def preimages(g: Expr, value: Expr, x: Symbol, interval: Interval, facts: Facts) -> list[Expr]:
    """Real points, among which is every solution of g(x) = value in the open interval."""
    return _Equation(x, interval, facts).solve(g, value)


def pieces(points: list[Expr], interval: Interval, facts: Facts) -> list[Interval]:
    """The interval, cut at those of the points that lie inside it."""
    lower, upper = interval
    inside = [
        point
        for point in dict.fromkeys(normal(point, facts) for point in points)
        if (lower is -sp.oo or has_sign(minus(point, lower), POSITIVE, facts))
        and (upper is sp.oo or has_sign(minus(upper, point), POSITIVE, facts))
    ]
    ends = [lower, *sorted(inside, key=cmp_to_key(lambda a, b: compare(a, b, facts))), upper]
    return [(a, b) for a, b in zip(ends, ends[1:], strict=False) if len(ends) == 2 or compare(a, b, facts)]


def inner_point(lower: Expr, upper: Expr) -> Expr:
    if lower is -sp.oo:
        return sp.S.Zero if upper is sp.oo else upper - 1
    return lower + 1 if upper is sp.oo else (lower + upper) / 2


class _Equation:
    def __init__(self, x: Symbol, interval: Interval, facts: Facts) -> None:
        self.x, self.interval, self.facts = x, interval, facts
        self.inside = facts.within(x, *interval)

    def solve(self, g: Expr, value: Expr) -> list[Expr]:
        x, facts = self.x, self.facts
        if g == x:
            return [cancelled(value)]
        if g.is_Add or g.is_Mul:
            return self._polynomial(g, value)
        if g.is_Pow and not depends(g.exp, x):
            return [root for base in self._bases(g, value) for root in self.solve(g.base, base)]
        if g.is_Pow and not depends(g.base, x) and facts.positive(g.base):
            solvable = has_sign(value, POSITIVE, facts) and has_sign(g.base - 1, NONZERO, facts)
            return self.solve(g.exp, sp.log(value) / sp.log(g.base)) if solvable else []
        if isinstance(g, sp.Abs):
            return self.solve(g.args[0], value) + self.solve(g.args[0], -value)
        if isinstance(g, sp.sin | sp.cos):
            return self._periodic(g, value)
        if (function := known(g)) and function.inverse:
            target = sp.Dummy(real=True)
            if not truth(substitute(own_domain(function.inverse(target)), {target: value}), facts):
                return []
            return self.solve(g.args[0], function.inverse(value))
        raise Undecided(f"the equation {g} = {value} could not be solved for {x}")

    def _bases(self, g: Expr, value: Expr) -> list[Expr]:
        if not has_sign(g.exp, NONZERO, self.facts):
            return []
        if not (g.exp.is_Rational or self.inside.nonnegative(g.base)):
            raise Undecided(f"the sign of {g.base} is not known")
        if g.exp == -1:
            return [1 / value] if has_sign(value, NONZERO, self.facts) else []
        sign = sign_of(value, self.facts)
        if sign == 0:
            return [sp.S.Zero]
        root = (sign * value) ** (1 / g.exp)
        if g.exp.is_Integer and g.exp.is_odd:
            return [sign * root]
        return [] if sign < 0 else [root, -root] if g.exp.is_Integer else [root]

    def _polynomial(self, g: Expr, value: Expr) -> list[Expr]:
        """Solve what is at most quadratic in one inner function of x, once denominators are cleared."""
        x, u = self.x, sp.Dummy("u", real=True)
        terms = collected(minus(g, value), x)
        constant = terms.pop(sp.S.One, sp.S.Zero)
        if len(terms) == 1 and not (inner := next(iter(terms))).is_Mul:
            return (
                self.solve(inner, quotient(-constant, terms[inner]))
                if has_sign(terms[inner], NONZERO, self.facts)
                else []
            )
        factors = [(f, power) for f, power in factored(minus(g, value))[1] if depends(f, x)]
        if len(factors) != 1 or factors[0][1] != 1:
            return [root for f, power in factors if power > 0 for root in self.solve(f, sp.S.Zero)]
        equation = factors[0][0]
        if not equation.is_Add:
            return self.solve(equation, sp.S.Zero)
        for inner in [
            x,
            *(
                e
                for e in subexpressions(equation)[1:]
                if depends(e, x) and not isinstance(e, sp.Add | sp.Mul | sp.Tuple)
            ),
        ]:
            squares = {normal(inner**2, self.inside): u**2, inner: u}
            replaced = substitute(equation, squares)
            if not depends(replaced, x) and (found := coefficients(replaced, u, 2)):
                return [root for value in self._quadratic(*found) for root in self.solve(inner, value)]
        if self.inside.nonzero(equation):
            return []
        raise Undecided(f"the equation {equation} = 0 could not be solved for {x}")

    def _quadratic(self, c: Expr, b: Expr, a: Expr) -> list[Expr]:
        if not has_sign(a, NONZERO, self.facts):
            return [-c / b] if has_sign(b, NONZERO, self.facts) else []
        discriminant = cancelled(b**2 - 4 * a * c)
        if (sign := sign_of(discriminant, self.facts)) <= 0:
            return [] if sign else [-b / (2 * a)]
        return [(-b + way * sp.sqrt(discriminant)) / (2 * a) for way in (1, -1)]

    def _periodic(self, g: Expr, value: Expr) -> list[Expr]:
        if has_sign(value**2 - 1, POSITIVE, self.facts):
            return []
        line = coefficients(g.args[0], self.x, 1)
        ends = (
            [number_bounds(cancelled((line[0] + line[1] * end) / (2 * sp.pi))) for end in self.interval]
            if line
            else [None]
        )
        turns = [int(bound.floor()) for bounds in ends if bounds for bound in bounds]
        if (
            line is None
            or len(turns) < 4
            or max(turns) - min(turns) > MOST_PERIODS
            or is_zero(line[1], self.facts)
        ):
            raise Undecided(f"{g} = {value} may have too many solutions")
        first = sp.asin(value) if isinstance(g, sp.sin) else sp.acos(value)
        angles = (first, sp.pi - first if isinstance(g, sp.sin) else -first)
        periods = range(min(turns) - 1, max(turns) + 2)
        return [(angle + 2 * sp.pi * k - line[0]) / line[1] for angle in angles for k in periods]
