"""Products, powers, logs and exponentials. A log or a power is split only over factors that are positive."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from flint import fmpz

from symbolic.errors import Undecided
from symbolic.proving.probability.keys import inverted, is_array, key, rank
from symbolic.proving.probability.polynomials import UNIT, Monomial, Polynomial
from symbolic.proving.probability.scope import Scope
from symbolic.terms.building import ZERO, apply, is_a, number, over, power
from symbolic.terms.nodes import Apply, Number, Term
from symbolic.terms.shapes import shape_of

HIGHEST_POWER = 24
LARGEST_FACTORED = 10**12


def _is_compound(atom: Term) -> bool:
    """Whether an atom only stands under a power that cannot be multiplied out."""
    if is_a(atom, "^"):
        return isinstance(atom.args[1], Number)
    return isinstance(atom, Number) or is_a(atom, "+", "*")


def multiplied_out(scope: Scope, value: Polynomial) -> Polynomial:
    def of_monomial(monomial: Monomial) -> Polynomial:
        for atom, exponent in monomial.powers:
            if is_a(atom, "Abs") and exponent.denominator == 1 and exponent >= 2:
                rest = Polynomial.of(monomial * Monomial.of(atom, Fraction(-2)))
                return multiplied_out(scope, rest * _whole_power(scope.normal(atom.args[0]), 2))
            if _is_compound(atom) and (exponent >= 1 or isinstance(atom, Number) and exponent < 0):
                whole = math.floor(exponent)
                rest = Polynomial.of(monomial * Monomial.of(atom, Fraction(-whole)))
                return multiplied_out(scope, rest * _whole_power(scope.normal(atom), whole))
        return Polynomial.of(monomial)

    return value.mapped(of_monomial)


def _whole_power(base: Polynomial, exponent: int) -> Polynomial:
    if abs(exponent) > HIGHEST_POWER:
        raise Undecided("a power is too high to multiply out")
    if base.value is not None:
        return Polynomial.of(base.value**exponent)
    return reduce(Polynomial.__mul__, [base] * exponent, Polynomial.of(1))


def product(scope: Scope, factors: Sequence[Term]) -> Polynomial:
    values = [scope.normal(factor) for factor in factors if not is_array(factor)]
    # A sum that also divides is cancelled before it is multiplied out.
    divisors = {key(atom) for value in values if len(value) == 1 for atom in value.atoms if is_a(atom, "+")}
    for place, value in enumerate(values):
        if divisors and len(value) > 1 and key(content(scope, value)[2].term) in divisors:
            weight, common, rest = content(scope, value)
            values[place] = Polynomial.of(common * Monomial.of(rest.term)) * weight
    values += [scope.normal(factor) for factor in factors if is_array(factor)]
    return multiplied_out(scope, reduce(Polynomial.__mul__, values, Polynomial.of(1)))


def content(scope: Scope, value: Polynomial) -> tuple[Fraction, Monomial, Polynomial]:
    """A positive number, the positive factors that the terms share, and what is left."""
    least = ((atom, min(monomial.exponent(atom) for monomial in value.weights)) for atom in value.atoms)
    common = Monomial((atom, e) for atom, e in least if e and scope.is_positive(atom))
    rest = multiplied_out(scope, value * Polynomial.of(common**-1))
    weight = abs(rest.leading[1])
    return weight, common, rest * (1 / weight)


def _primes(value: Fraction) -> list[tuple[Term, Fraction]]:
    if max(value.numerator, value.denominator) > LARGEST_FACTORED:
        return [(number(value), Fraction(1))]
    parts = ((value.numerator, 1), (value.denominator, -1))
    return [(number(int(p)), Fraction(sign * int(e))) for n, sign in parts for p, e in fmpz(n).factor()]


def raised(scope: Scope, base: Polynomial, exponent: Polynomial) -> Polynomial:
    q = exponent.value
    if q is None:
        if base and scope.is_positive(base.term):
            return exponential(scope, multiplied_out(scope, exponent * logarithm(scope, base)))
        return Polynomial.of(power(base.term, exponent.term))
    if q.denominator == 1 and len(base) == 1:
        ((monomial, weight),) = base
        return multiplied_out(scope, Polynomial.of(monomial**q) * _whole_power(Polynomial.of(weight), int(q)))
    if q.denominator == 1 and q >= 0:
        return multiplied_out(scope, _whole_power(base, int(q)))
    if not base:
        if q < 0:
            raise Undecided("the claim divides by zero")
        return base
    weight, common, rest = content(scope, base)
    left = Monomial.of(rest.term) if rest.value != 1 else UNIT
    return multiplied_out(scope, Polynomial.of((Monomial(_primes(weight)) * common * left) ** q))


def of_power(scope: Scope, term: Apply) -> Polynomial:
    base, exponent = map(scope.normal, term.args)
    if not is_array(term):
        return raised(scope, base, exponent)
    q = exponent.value
    if q is not None and q.denominator == 1 and q > 0:
        return multiplied_out(scope, _whole_power(base, int(q)))
    if q == -1 and len(base) == 1:
        ((monomial, weight),) = base
        if all(shape_of(letter) == shape_of(term) for letter in monomial.word):
            word = [
                letter if is_a(letter, "identity") else inverted(letter) for letter in reversed(monomial.word)
            ]
            numbers = raised(scope, Polynomial.of(Monomial(monomial.powers)) * weight, exponent)
            letters = [Polynomial.of(x) if is_a(x, "^") else scope.normal(x) for x in word]
            return reduce(Polynomial.__mul__, letters, numbers)
    return Polynomial.of(power(scope.simplified(term.args[0]), exponent.term))


def logarithm(scope: Scope, value: Polynomial) -> Polynomial:
    if not value:
        raise Undecided("the claim takes the log of zero")
    weight, common, rest = content(scope, value)
    total = Polynomial() if rest.value == 1 else _of_primitive(scope, rest)
    for atom, exponent in [*_primes(weight), *common.powers]:
        if is_a(atom, "exp"):
            total += scope.normal(atom.args[0]) * exponent
        elif _is_compound(atom) and not isinstance(atom, Number):
            total += logarithm(scope, scope.normal(atom)) * exponent
        else:
            total += Polynomial.of(apply("log", atom)) * exponent
    return total


def _of_primitive(scope: Scope, value: Polynomial) -> Polynomial:
    """The log of a lone factor of unknown sign: it is positive wherever the log is defined."""
    if len(value) == 1 and value.leading[1] == 1 and len(powers := value.leading[0].powers) == 1:
        ((atom, exponent),) = powers
        if exponent.numerator % 2:
            return Polynomial.of(apply("log", atom)) * exponent
    return Polynomial.of(apply("log", value.term))


def exponential(scope: Scope, value: Polynomial) -> Polynomial:
    total = Polynomial.of(1)
    for monomial, weight in value:
        if is_a(monomial.term, "log"):
            total *= raised(scope, scope.normal(monomial.term.args[0]), Polynomial.of(weight))
        else:
            total *= Polynomial.of(Monomial.of(apply("exp", monomial.term), weight))
    return multiplied_out(scope, total)


def absolute(scope: Scope, value: Polynomial) -> Polynomial:
    for sign in (1, -1):
        if scope.proves(apply(">=", (value * sign).term, ZERO)):
            return value * sign
    weight, common, rest = content(scope, value)
    rest *= 1 if rest.leading[1] > 0 else -1
    return multiplied_out(scope, Polynomial.of(common * Monomial.of(apply("Abs", rest.term))) * weight)


def comparable(scope: Scope, gap: Polynomial) -> Polynomial:
    """A simpler number with the sign of the gap, such as x - a for exp(x) - exp(a)."""
    if gap.value is not None:
        return gap
    if len(gap) == 2 and any(is_a(atom, "exp") for atom in gap.atoms):
        above, below = (Polynomial((m, w * sign) for m, w in gap if w * sign > 0) for sign in (1, -1))
        if above and below and scope.is_positive(above.term) and scope.is_positive(below.term):
            gap = logarithm(scope, above) - logarithm(scope, below)
    return content(scope, gap)[2] if gap else gap


def extreme(scope: Scope, term: Apply) -> Polynomial:
    """The largest or the least of positive numbers, in units of one: min(a, b) is a min(1, b/a)."""
    values = [scope.normal(arg) for arg in term.args]
    units = [v for v in values if len(v) == 1 and scope.is_positive(v.term)]
    if len(units) < len(values):
        return Polynomial.of(term.with_parts([value.term for value in values]))
    forms = [
        (term.with_parts([scope.simplified(over(v.term, unit.term)) for v in values]), unit) for unit in units
    ]
    atom, unit = min(forms, key=lambda pair: rank(pair[0]))
    return unit * Polynomial.of(atom)
