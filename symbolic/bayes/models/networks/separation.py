"""A log density as a sum of statistic * g(x), with the sums over plates inside the statistics."""

from collections.abc import Iterable

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, NONPOSITIVE, build, depends, negation, substitute
from symbolic.algebra.types import Expr, Symbol
from symbolic.bayes.models.networks.indicators import Indicator, guarded, rewritten, with_truth
from symbolic.bayes.models.networks.plates import Plates
from symbolic.bayes.models.networks.references import name_of
from symbolic.deadline import checkpoint

# The statistic of each g(x). That of 1 is the constant.
Terms = dict[Expr, Expr]
ONE = sp.S.One
HIGHEST_POWER = 4


def merged(pairs: Iterable[tuple[Expr, Expr]]) -> Terms:
    found: dict[Expr, list[Expr]] = {}
    for g, statistic in pairs:
        found.setdefault(g, []).append(statistic)
    totals = {g: sp.Add(*parts) for g, parts in found.items()}
    return {g: total for g, total in totals.items() if total != 0}


def joined(terms: Terms) -> Expr:
    return sp.Add(*(statistic * g for g, statistic in terms.items()))


def _product(first: Terms, second: Terms) -> Terms:
    return merged((g * h, guarded(c * d)) for g, c in first.items() for h, d in second.items())


def _scaled(weight: Expr, terms: Terms) -> list[tuple[Expr, Expr]]:
    return [(g, weight * statistic) for g, statistic in terms.items()]


class Separation:
    """Statistics are left as they were written, so that a sum of squares stays one."""

    def __init__(self, x: Symbol, plates: Plates, highest_power: int = HIGHEST_POWER) -> None:
        """A sum is multiplied out if its power is no higher than this."""
        self.highest_power = highest_power
        self.x, self.plates, self.knowledge = x, plates, plates.knowledge
        self._found: dict[Expr, Terms] = {}

    def terms(self, expr: Expr) -> Terms:
        if not depends(expr, self.x):
            return {ONE: expr} if expr != 0 else {}
        if expr not in self._found:
            checkpoint()
            self._found[expr] = self._terms(expr)
        return dict(self._found[expr])

    def at(self, expr: Expr, value: Expr) -> Expr:
        """The expression at a value of x, which then stands just once in each square."""

        def collected(part: Expr) -> Expr:
            is_square = part.is_Pow and part.exp == 2 and part.base.is_Add and depends(part, self.x)
            return joined(self.terms(part.base)) ** 2 if is_square else part

        return self.plates.regathered(substitute(rewritten(expr, collected), {self.x: value}))

    def _terms(self, expr: Expr) -> Terms:
        if expr.is_Add:
            return merged(pair for term in expr.args for pair in self.terms(term).items())
        if expr.is_Mul:
            found = {ONE: sp.Mul(*(factor for factor in expr.args if not depends(factor, self.x)))}
            for factor in expr.args:
                found = _product(found, self.terms(factor)) if depends(factor, self.x) else found
            return found
        if isinstance(expr, sp.Sum):
            return self._of_sum(expr)
        if expr.is_Pow and expr.exp.is_Integer and 1 < expr.exp <= self.highest_power and expr.base != self.x:
            return _product(self.terms(expr.base), self.terms(expr.base ** (expr.exp - 1)))
        if isinstance(expr, sp.exp):
            return self._of_exponential(expr.exp)
        if expr.is_Pow and not depends(expr.base, self.x):
            constant = self.terms(expr.exp).get(ONE, sp.S.Zero)
            return {build(sp.Pow, expr.base, expr.exp - constant): build(sp.Pow, expr.base, constant)}
        if isinstance(expr, sp.log) or expr.is_Pow and not depends(expr.exp, self.x):
            return self._by_cases(expr) or (
                self._of_power(expr) if expr.is_Pow else self._of_log(expr.args[0])
            )
        if isinstance(expr, sp.Abs):
            constant, factors = self._factors(expr.args[0])
            return {sp.Mul(*(self._magnitude(b) ** e for b, e in factors)): self._magnitude(constant)}
        return {expr: ONE}

    def _of_sum(self, total: Expr) -> Terms:
        body, limit = self.plates.opened(total)
        pairs = []
        for g, statistic in self.terms(body).items():
            if depends(g, limit[0]):
                # There is no sufficient statistic, so each term of the sum stays.
                for term in sp.Add.make_args(self.plates.total(statistic * g, limit)):
                    weight, rest = term.as_independent(self.x, as_Add=False)
                    pairs.append((rest, weight))
            else:
                pairs.append((g, self.plates.total(statistic, limit)))
        return merged(pairs)

    def _of_exponential(self, exponent: Expr) -> Terms:
        terms = self.terms(exponent)
        if exponent.has(sp.Sum) and any(g.has(sp.Sum) for g in terms) or ONE not in terms:
            return {build(sp.exp, exponent): ONE}
        constant = terms.pop(ONE)
        return {build(sp.exp, joined(terms)): build(sp.exp, constant)}

    def _by_cases(self, expr: Expr) -> Terms | None:
        """A log or a power of a choice, such as z*a + (1 - z)*b, is a choice of logs or powers."""
        base = expr.args[0]
        if len(self.terms(base)) < 2 or (switch := self._switch(base)) is None:
            return None
        if isinstance(switch, Indicator):
            test = switch.args[0]
            cases = {
                switch: with_truth(base, test, True),
                Indicator(negation(test)): with_truth(base, test, False),
            }
        else:
            cases = {
                switch: substitute(base, {switch: ONE}),
                1 - switch: substitute(base, {switch: sp.S.Zero}),
            }
        if any(
            case == 0 or len(self.terms(case)) > 1 and self._switch(case) is None for case in cases.values()
        ):
            return None
        parts = ((weight, build(expr.func, case, *expr.args[1:])) for weight, case in cases.items())
        return merged(pair for weight, part in parts for pair in _scaled(weight, self.terms(part)))

    def _switch(self, expr: Expr) -> Expr | None:
        """A term or a factor in the expression that is 0 or 1."""
        if expr.is_Add or expr.is_Mul:
            return next((found for arg in expr.args if (found := self._switch(arg)) is not None), None)
        is_bit = isinstance(expr, Indicator) or self.knowledge.spans.get(name_of(expr)) == (0, 1)
        return expr if is_bit and not depends(expr, self.x) else None

    def _factors(self, expr: Expr) -> tuple[Expr, list[tuple[Expr, Expr]]]:
        """A constant, and powers of bases that vary with x."""
        constant, found = ONE, []
        for factor in sp.Mul.make_args(expr):
            if not depends(factor, self.x):
                constant *= factor
                continue
            base, power = factor.args if factor.is_Pow and not depends(factor.exp, self.x) else (factor, ONE)
            terms = self.terms(base) if power.is_Integer or factor is base else {}
            if not power.is_Integer:
                terms, base, power = self._of_power(factor), factor, ONE
                ((g, weight),) = terms.items()
                constant *= weight
                found += [f.args if f.is_Pow else (f, ONE) for f in sp.Mul.make_args(g)]
            elif len(terms) == 1 and base not in terms:
                ((g, weight),) = terms.items()
                inner, powers = self._factors(g)
                constant *= (weight * inner) ** power
                found += [(b, e * power) for b, e in powers]
            else:
                found.append((base, power))
        return constant, found

    def _magnitude(self, base: Expr) -> Expr:
        signs = self.knowledge.searched(base)
        return base if signs <= NONNEGATIVE else -base if signs <= NONPOSITIVE else build(sp.Abs, base)

    def _signed(self, expr: Expr) -> tuple[Expr, list[tuple[Expr, Expr]]]:
        """What is not negative, as a constant and powers of bases that are none of them negative."""
        constant, factors = self._factors(expr)
        found, doubtful = [], []
        for base, power in factors:
            size = self._magnitude(base) if power.is_Integer else base
            if isinstance(size, sp.Abs) and size != base and power.is_odd:
                doubtful.append((base, power))
            else:
                constant *= sp.S.NegativeOne**power if size == -base else 1
                found.append((size, power))
        if not doubtful:
            return constant, found
        # Their product with the constant has a sign, though they have none that is known.
        known = self.knowledge.of(constant) <= NONNEGATIVE
        rest = sp.Mul(*(base**power for base, power in doubtful), 1 if known else constant)
        base, power = doubtful[0] if known and len(doubtful) == 1 else (rest, ONE)
        return constant if known else ONE, [*found, (base, power)]

    def _of_log(self, argument: Expr) -> Terms:
        constant, factors = self._signed(argument)
        pairs = [(ONE, build(sp.log, constant))]
        for base, power in factors:
            if isinstance(base, sp.exp):
                pairs += _scaled(power, self.terms(base.exp))
            elif base.is_Pow and depends(base.exp, self.x):
                pairs += _scaled(power, self.terms(base.exp * build(sp.log, base.base)))
            elif isinstance(base, sp.gamma):
                pairs.append((build(sp.loggamma, *base.args), power))
            else:
                pairs.append((sp.log(base, evaluate=False), power))
        return merged(pairs)

    def _of_power(self, expr: Expr) -> Terms:
        base, exponent = expr.args
        constant, factors = self._factors(base) if exponent.is_Integer else self._signed(base)
        g = sp.Mul(*(build(sp.Pow, b, sp.expand_mul(power * exponent)) for b, power in factors))
        return {g: build(sp.Pow, constant, exponent)}
