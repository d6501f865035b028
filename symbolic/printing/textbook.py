"""An expression as a textbook would write it. No rule looks at what a symbol is called."""

from collections.abc import Callable, Sequence

import sympy as sp

from symbolic.algebra.building import build, depends, is_long, piecewise, substitute, symbols_of, unevaluated
from symbolic.algebra.polynomials import expanded, factored, vanishes
from symbolic.algebra.scalar.kernel import log_terms
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.deadline import attempt
from symbolic.printing.order import has_bar, is_negative
from symbolic.printing.shortest import IsPositive, Shortest, length, signed_product
from symbolic.printing.spreads import Spreads

# A sum this short is left as it is, and a base this short may be factored to cancel against another.
SHORT = 12
LONGEST = 400
# A form that was chosen with care gives way only to one that is this much shorter.
WORTHWHILE = 0.9
Powers = dict[Expr, Expr]


def textbook(
    expr: Expr, facts: Facts | IsPositive, leading: Sequence[Expr] = (), is_literal: bool = False
) -> Expr:
    """An expression that equals expr wherever that is defined and the facts hold.

    Squares are completed where that shortens it, with the `leading` variables first in them.
    If it `is_literal`, only signs and powers are put in order.

    >>> from symbolic.printing.text import text
    >>> a, b, x = sp.symbols("a b x", positive=True)
    >>> text(textbook(-1 / (-1 / a - 1 / b), Facts()))
    '1/(1/a + 1/b)'
    >>> text(textbook(b + x**2 / b - 2 * a * x / b + a**2 / b, Facts(), [x]))
    'b + (x - a)**2/b'
    """
    if is_long(expr) or expr.is_number or length(expr) > LONGEST or expr.has(sp.nan, sp.zoo):
        return expr
    found = attempt(lambda: Textbook(facts, leading, is_literal)(expr))
    return expr if found is None else found


def textbook_log(product: Expr, facts: Facts) -> Expr:
    """The log of a product, with a term for each factor, and each base as it stands.

    A product over the data must have positive factors, as one that came from their log density has.
    """
    terms = []
    for factor in sp.Mul.make_args(product):
        base, power = factor.args if factor.is_Pow else (factor, sp.S.One)
        if isinstance(base, sp.exp):
            terms.append(power * base.exp)
        elif isinstance(base, sp.Product):
            terms.append(power * unevaluated(sp.Sum, sp.log(base.function, evaluate=False), *base.limits))
        elif facts.positive(base):
            is_gamma = isinstance(base, sp.gamma) and facts.positive(base.args[0])
            log = sp.loggamma(*base.args, evaluate=False) if is_gamma else sp.log(base, evaluate=False)
            terms.append(signed_product([power, log]))
        else:
            return sp.log(product, evaluate=False)
    return sp.Add(*terms)


class Textbook:
    def __init__(self, facts: Facts | IsPositive, leading: Sequence[Expr], is_literal: bool) -> None:
        self.is_literal = is_literal
        self._is_positive, self.leading = facts.positive if isinstance(facts, Facts) else facts, leading

    def is_positive(self, expr: Expr) -> bool:
        return bool(expr.is_positive if expr.is_number else self._is_positive(expr))

    def __call__(self, expr: Expr) -> Expr:
        if isinstance(expr, sp.Trace | sp.Determinant):
            scalar, rest = _scalar_out(expr)
            return rest if scalar == 1 else self(scalar) * rest
        if not expr.args or expr.is_number or expr.is_Matrix or isinstance(expr, sp.Indexed):
            return expr
        if isinstance(expr, sp.Abs) and self.is_positive(expr.args[0]):
            return self(expr.args[0])
        if isinstance(expr, sp.Piecewise):
            return piecewise([(self(value), condition) for value, condition in expr.args])
        if isinstance(expr, sp.Integral | sp.Product):
            return unevaluated(expr.func, self(expr.function), *expr.limits)
        if isinstance(expr, sp.Sum) and not self.is_literal and _is_square(expr) and expr.has(*self.leading):
            return self._if_shorter(expr)
        if expr.is_Add:
            return self._sum(expr)
        if not self.is_literal and _is_long_fraction(expr) and (found := self._if_shorter(expr)) != expr:
            return found
        if expr.is_Mul or expr.is_Pow or isinstance(expr, sp.exp):
            return self._product(expr)
        if isinstance(expr, sp.log | sp.gamma | sp.loggamma | sp.beta | sp.erf | sp.erfc):
            return expr.func(*map(self, expr.args), evaluate=False)
        return expr

    def _sum(self, expr: Expr) -> Expr:
        """Each log once, two of opposite weights as that of a ratio, and the rest in its shortest form."""
        if self.is_literal or not expr.has(sp.log, sp.loggamma):
            return self._rational(expr)
        logs, rest = log_terms(expr)
        weights = {base: self(expanded(weight)) for base, weight in logs.items()}
        terms = []
        while weights:
            base, weight = min(
                weights.items(), key=lambda item: (not self.is_positive(item[1]), is_negative(item[1]))
            )
            del weights[base]
            opposite = (
                other for other, c in weights.items() if vanishes(c + weight) and self.is_positive(other)
            )
            if (below := next(opposite, None)) is not None:
                base = base / below
                del weights[below]
            terms.append(signed_product([weight, sp.log(self(base), evaluate=False)]))
        return min(sp.Add(*terms, self._rational(rest)), sp.Add(*map(self, expr.args)), key=length)

    def _rational(self, expr: Expr) -> Expr:
        if not expr.is_Add:
            return self(expr)
        plain = sp.Add(*map(self, expr.args))
        if length(plain) <= SHORT and not any(map(_is_square, plain.atoms(sp.Sum))) or not plain.is_Add:
            return plain
        return plain if self.is_literal and not is_off_centre(plain) else self._if_shorter(plain)

    def _if_shorter(self, plain: Expr) -> Expr:
        """The shortest form of a rational function of symbols and sums, if it is worth the change."""
        if plain.has(sp.Piecewise, sp.oo, -sp.oo, sp.Float):
            return plain
        spreads = Spreads(self.is_positive)
        sums = {s: spreads.multiplied_out(s) for s in _outer_sums(plain)}
        form = _in_letters(substitute(plain, sums), spreads.letter)
        changes, meanings = spreads.centred(), spreads.meanings
        leading = [_in_letters(x, spreads.letter) for x in self.leading if not x.is_Matrix]
        shortest = Shortest(
            lambda part: self.is_positive(substitute(part, meanings)), leading, list(meanings)
        )
        found = shortest(substitute(form, changes))
        if changes and not any(s.function.has(sp.Sum) and length(s) == 2 for s in plain.atoms(sp.Sum)):
            is_better = length(found) <= length(plain) / WORTHWHILE + SHORT
        else:
            is_better = length(found) < WORTHWHILE * length(plain)
        return substitute(found, meanings) if is_better else plain

    def _product(self, expr: Expr) -> Expr:
        powers: Powers = {}
        exponent = []
        for factor in sp.Mul.make_args(expr):
            if isinstance(factor, sp.exp):
                exponent += sp.Add.make_args(factor.exp)
            else:
                base, power = factor.args if factor.is_Pow else (factor, sp.S.One)
                self._gather(powers, self(base), power)
        rest = sp.Add(*(term for term in exponent if not self._is_gathered(powers, term)))
        forms = [self._joined(powers)]
        if sum(base.is_Add for base in powers) > 1 or any(has_bar(base) for base in powers):
            found = self._factored(powers)
            is_cancelled = any(found.get(b) == 0 and p != 0 for b, p in powers.items() if not b.is_number)
            forms += [form for form in [self._joined(found)] if is_cancelled or _is_worth(form, forms[0])]
        return build(sp.Mul, forms[-1], sp.exp(self(rest), evaluate=False)) if rest != 0 else forms[-1]

    def _gather(self, powers: Powers, base: Expr, power: Expr) -> None:
        """Enter a power, split as far as the signs allow."""
        parts = [(f.args if f.is_Pow else (f, sp.S.One)) for f in sp.Mul.make_args(base)]
        if base.is_Add and not base.is_number and power.is_Integer:
            content, rest = base.primitive()
            shares = {abs(term.as_coeff_Mul()[0]) for term in base.args}
            parts = [(content, sp.S.One), (rest, sp.S.One)] if shares == {content} != {1} else parts
        elif base.is_Rational and base > 0 and base.q > 1 and not power.is_Rational:
            parts = [(sp.Integer(base.p), sp.S.One), (sp.Integer(base.q), sp.S.NegativeOne)]
        if parts != [(base, 1)] and not power.is_Integer:
            parts, others = sp.sift(parts, lambda part: self.is_positive(part[0]), binary=True)
            parts += [(sp.Mul(*(part**inner for part, inner in others)), sp.S.One)] * bool(others)
        if parts != [(base, 1)]:
            for part, inner in parts:
                self._gather(powers, part, inner * power)
        elif power.is_Integer and -base in powers and not base.is_number:
            powers[-base] += power
            self._gather(powers, sp.S.NegativeOne, power)
        elif base != 1:
            powers[base] = powers.get(base, sp.S.Zero) + power

    def _is_gathered(self, powers: Powers, term: Expr) -> bool:
        """Enter exp(c * Σ log f) as (∏ f)**c."""
        sums, others = sp.sift(sp.Mul.make_args(term), lambda f: isinstance(f, sp.Sum), binary=True)
        if len(sums) != 1 or not _is_log(log := sums[0].function):
            return False
        inner = log.args[0] if isinstance(log, sp.log) else sp.gamma(log.args[0], evaluate=False)
        if isinstance(inner, sp.gamma) and (inner.args[0] - 1).as_coeff_Add()[0] == 0:
            inner = sp.factorial(inner.args[0] - 1, evaluate=False)
        whole = unevaluated(sp.Product, inner, *sums[0].limits)
        powers[whole] = powers.get(whole, sp.S.Zero) + sp.Mul(*others)
        return True

    def _factored(self, powers: Powers) -> Powers:
        """With each short base in irreducible factors, so that what cancels is cancelled."""
        found: Powers = {}
        for base, power in powers.items():
            if base.is_Add and length(base) <= SHORT and not base.has(sp.Piecewise):
                number, factors = factored(base)
                turned = [(-f if f.is_Add and self.is_positive(-f) else f, f, k) for f, k in factors]
                number *= sp.Mul(*((-1) ** abs(k) for new, old, k in turned if new != old))
                if power.is_Integer or number > 0 and all(self.is_positive(f) for f, _, _ in turned):
                    for factor, times in ((number, 1), *((f, k) for f, _, k in turned)):
                        self._gather(found, factor, times * power)
                    continue
            found[base] = found.get(base, sp.S.Zero) + power
        return found

    def _joined(self, powers: Powers) -> Expr:
        """The product, with (2*pi*v)**(-n/2) as one power, and the roots of several letters as one root."""
        powers = {base: self(sp.expand_mul(p, deep=False)) for base, p in powers.items() if p != 0}
        factors = []
        for number in [
            b for b, p in powers.items() if b.is_Rational and b != 2 and p == 1 and sp.pi in powers
        ]:
            twos = sp.multiplicity(2, abs(number))
            powers[sp.S(2)] = powers.get(sp.S(2), 0) + twos * powers.pop(number)
            factors.append(number / sp.S(2) ** twos)
        if (shared := powers.get(sp.pi)) is not None and symbols_of(shared) and powers.get(sp.S(2)) == shared:
            ratios = {b: p / shared for b, p in powers.items() if b.is_Atom and self.is_positive(b)}
            inside = [base ** ratios[base] for base in ratios if ratios[base] in (1, 2) and powers.pop(base)]
            factors.append(sp.Pow(sp.Mul(*inside), shared, evaluate=False))
        roots = [
            b for b, p in powers.items() if abs(p) == sp.S.Half and symbols_of(b) and self.is_positive(b)
        ]
        if len(roots) > 1 and any(powers[root] > 0 for root in roots):
            radicand = sp.Mul(*(root ** (2 * powers.pop(root)) for root in roots))
            factors.append(sp.Pow(radicand, sp.S.Half, evaluate=False))
        rational, factors = sp.sift(factors, lambda factor: factor.is_Rational, binary=True)
        for base, power in powers.items():
            (rational if sp.S(power).is_Integer else factors).append(build(sp.Pow, base, power))
        whole = signed_product(rational)
        factors = [factor for factor in factors if factor != 1]
        return factors[0] if whole == 1 and len(factors) == 1 else build(sp.Mul, whole, *factors)


def _scalar_out(expr: Expr) -> tuple[Expr, Expr]:
    """A trace or a determinant as a scalar times one with no scalar and no identity among its factors."""
    scalars, matrices, waiting = [], [], [expr.arg]
    while waiting:
        part = waiting.pop(0)
        if isinstance(part, sp.MatMul):
            waiting[:0] = part.args
        elif not isinstance(part, sp.Identity):
            (matrices if part.is_Matrix else scalars).append(part)
    scalar, size = sp.Mul(*scalars), expr.arg.rows
    if not matrices:
        return (scalar * size if isinstance(expr, sp.Trace) else scalar**size), sp.S.One
    rest = expr.func(sp.MatMul(*matrices) if matrices[1:] else matrices[0])
    return scalar if isinstance(expr, sp.Trace) else scalar**size, rest


def _is_log(expr: Expr) -> bool:
    return isinstance(expr, sp.log | sp.loggamma)


def is_off_centre(expr: Expr) -> bool:
    """Whether it sums squares about a formula in the data, which read better about their mean."""
    return any(whole.function.has(sp.Sum) and length(whole) > 2 for whole in expr.atoms(sp.Sum))


def _is_long_fraction(expr: Expr) -> bool:
    """Whether a long sum stands above a bar, with a sum below it."""
    if not expr.is_Mul or not all(factor.exp.is_Integer for factor in expr.args if factor.is_Pow):
        return False
    below = any(factor.is_Pow and factor.base.is_Add and factor.exp < 0 for factor in expr.args)
    return below and not expr.has(sp.exp) and any(f.is_Add and length(f) > SHORT for f in expr.args)


def _is_square(whole: Expr) -> bool:
    return any(factor.is_Pow and factor.exp == 2 for factor in sp.Mul.make_args(whole.function))


def _is_worth(new: Expr, old: Expr) -> bool:
    return length(new) < length(old) - 2 or length(new) <= length(old) and is_negative(old) > is_negative(new)


def _outer_sums(expr: Expr) -> list[Expr]:
    """The sums over one range that stand in a rational function."""
    if isinstance(expr, sp.Sum):
        index = expr.limits[0][0]
        is_plain = len(expr.limits) == 1 and depends(expr.function, index)
        return [expr] * (is_plain and not expr.has(sp.MatrixExpr, sp.Piecewise))
    return [whole for part in expr.args for whole in _outer_sums(part)] if _is_rational(expr) else []


def _is_rational(expr: Expr) -> bool:
    return expr.is_Add or expr.is_Mul or expr.is_Pow and expr.exp.is_Integer


def _in_letters(expr: Expr, letter: Callable[[Expr], Symbol]) -> Expr:
    """A rational function, with a letter for each part that is not one."""
    if expr.is_Rational or isinstance(expr, sp.Symbol):
        return expr
    return (
        expr.func(*(_in_letters(part, letter) for part in expr.args)) if _is_rational(expr) else letter(expr)
    )
