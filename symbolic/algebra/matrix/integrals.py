"""Integrals of polynomials against Gaussian and Wishart kernels, and the extrema of quadratics.

Each calls `require(matrix, condition)`, which raises unless the matrix is definite and the condition holds.
"""

from collections.abc import Callable, Iterator
from itertools import product
from math import factorial

import sympy as sp

from symbolic.algebra.building import build, less, positive
from symbolic.algebra.matrix.definiteness import informed
from symbolic.algebra.matrix.determinants import determinant
from symbolic.algebra.matrix.differentials import coefficient, fresh, gradient, key_of, label_of
from symbolic.algebra.matrix.inverses import inverse
from symbolic.algebra.matrix.kernels import (
    Wishart,
    gaussian_log_integral,
    in_definite,
    is_polynomial,
    normal_scalar,
    quadratic,
)
from symbolic.algebra.matrix.ring import Ring, trace
from symbolic.algebra.matrix.sums import total
from symbolic.algebra.matrix.words import ONE, ZERO, Matrix, Value, scaled, shape, terms_of
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.normal_form import logarithm
from symbolic.algebra.types import Expr
from symbolic.errors import Undecided

Require = Callable[..., None]
HIGHEST_MOMENT = 8


def gaussian_integral(ring: Ring, value: Value, x: Value, require: Require) -> Value:
    """Over all vectors."""
    if isinstance(value, Matrix):
        return _by_entries(ring, value, lambda number: gaussian_integral(ring, number, x, require))
    parts = []
    for log_kernel, polynomial in kernels_of(ring, value, x):
        if (form := quadratic(ring, log_kernel, x)) is None:
            raise Undecided("an exponent is not quadratic")
        require(form.precision)
        covariance = inverse(ring, form.precision)
        mean = _gaussian_mean(ring, polynomial, x, ring.times(covariance, form.linear), covariance)
        parts.append(mean * build(sp.exp, gaussian_log_integral(ring, form)))
    return sp.Add(*parts)


def _gaussian_mean(ring: Ring, polynomial: Expr, x: Value, mean: Value, covariance: Value) -> Expr:
    """By Isserlis' theorem it is exp(tr(covariance * Hessian)/2) of the polynomial, at the mean."""
    if not is_polynomial(ring, polynomial, label_of(x)):
        raise Undecided("only polynomials are integrated against a Gaussian")
    result = ZERO
    for k in range(HIGHEST_MOMENT // 2 + 1):
        result += polynomial / (2**k * factorial(k))
        hessian = gradient(ring, gradient(ring, polynomial, x), x)
        polynomial = expanded(trace(ring, ring.times(covariance, hessian)))
        if polynomial == 0:
            return ring.substituted(result, {key_of(x): mean})
    raise Undecided(f"a moment has a degree above {HIGHEST_MOMENT}")


def wishart_integral(ring: Ring, value: Value, s: Value, require: Require) -> Value:
    """Over the definite matrices, with a factor that is linear in S, in its inverse and in log det S."""
    if isinstance(value, Matrix):
        return _by_entries(ring, value, lambda number: wishart_integral(ring, number, s, require))
    parts = []
    for log_kernel, factor in kernels_of(ring, value, s, lambda base: base == determinant(ring, s)):
        kernel, linear = in_definite(ring, log_kernel, s), in_definite(ring, factor, s)
        if kernel is None or linear is None or (law := Wishart.of(kernel)) is None:
            raise Undecided("an integrand is no Wishart kernel")
        size = shape(s)[0]
        own, other = (linear.inverse, linear.direct) if law.inverted else (linear.direct, linear.inverse)
        require(law.rate, less(size + 1, law.df) if terms_of(other) else law.condition)
        mean = linear.rest - law.df * trace(ring, ring.times(own, inverse(ring, law.rate))) / 2
        if terms_of(other):
            mean -= trace(ring, ring.times(other, law.rate)) / (2 * (law.df - size - 1))
        if linear.power != 0:
            mean += (-1 if law.inverted else 1) * linear.power * _mean_log_det(ring, law)
        parts.append(mean * build(sp.exp, kernel.rest + law.log_integral(ring)))
    return sp.Add(*parts)


def _mean_log_det(ring: Ring, law: Wishart) -> Expr:
    over = ring.range(ONE, shape(law.rate)[0], ring.free(law.df))
    digammas = total(ring, build(sp.polygamma, ZERO, (law.df + 1 - over.variable) / 2), over)
    return digammas + over.upper * sp.log(2) - build(sp.log, determinant(ring, law.rate))


def kernels_of(
    ring: Ring, expr: Expr, x: Value, is_base: Callable[[Expr], bool] = lambda _: False
) -> Iterator[tuple[Expr, Expr]]:
    """The log-kernels and factors of a sum of factor * exp(log-kernel). Powers of a base go to the kernel."""
    label, found = label_of(x), {}
    for term in _terms(normal_scalar(ring, expr), lambda part: label in ring.free(part)):
        logs, others = [], []
        for factor in sp.Mul.make_args(term):
            base, exponent = factor.as_base_exp()
            if label in ring.free(factor) and (base is sp.E or is_base(base)):
                logs.append(exponent * (ONE if base is sp.E else sp.log(base, evaluate=False)))
            else:
                others.append(factor)
        log_kernel = expanded(sp.Add(*logs))
        found[log_kernel] = found.get(log_kernel, ZERO) + build(sp.Mul, *others)
    yield from ((log_kernel, factor) for log_kernel, factor in found.items() if factor != 0)


def _terms(expr: Expr, varies: Callable[[Expr], bool]) -> list[Expr]:
    """Multiplied out only as far as the exponentials that vary."""
    if not any(varies(part) for part in expr.atoms(sp.exp)):
        return [expr]
    if expr.is_Add:
        return [term for arg in expr.args for term in _terms(arg, varies)]
    if expr.is_Mul:
        return [build(sp.Mul, *parts) for parts in product(*(_terms(arg, varies) for arg in expr.args))]
    return list(sp.Add.make_args(expanded(expr))) if expr.is_Pow else [expr]


def _by_entries(ring: Ring, matrix: Matrix, linear: Callable[[Expr], Expr]) -> Value:
    """A linear map of numbers, applied to each entry of a matrix."""
    probe = fresh(ring, matrix.columns, matrix.rows)
    return coefficient(ring, linear(trace(ring, ring.times(matrix, probe))), probe.letter)


def extremum(ring: Ring, binder: str, expr: Expr, x: Value, require: Require) -> Value:
    """The largest or the least value of a quadratic or of its exponential, or where it is taken."""
    for sign, objective in _objectives(ring, binder, expr):
        if (form := quadratic(ring, sign * objective, x)) is not None:
            require(form.precision)
            return _at_extremum(ring, binder, expr, x, ring.times(inverse(ring, form.precision), form.linear))
    raise Undecided("only quadratics have a rule for their extrema")


def definite_extremum(ring: Ring, binder: str, expr: Expr, s: Value, require: Require) -> Value:
    """Over the definite matrices, a log det S - tr(B S)/2 is largest at 2a B^-1."""
    for sign, objective in _objectives(ring, binder, expr):
        if (kernel := in_definite(ring, sign * objective, s)) and (law := Wishart.of(kernel)):
            size = -2 * kernel.power if law.inverted else 2 * kernel.power
            require(law.rate, positive(size))
            place = scaled(law.rate, 1 / size) if law.inverted else scaled(inverse(ring, law.rate), size)
            return _at_extremum(ring, binder, expr, s, ring.built(place, "like", law.rate))
    raise Undecided("there is no rule for this extremum over the definite matrices")


def _objectives(ring: Ring, binder: str, expr: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Signs and scalars whose products are largest where the extremum is."""
    sign = ONE if binder in ("max", "sup", "argmax") else -ONE
    yield sign, expr
    if (facts := informed(ring, expr)).positive(expr):
        yield sign, logarithm(expr, facts)


def _at_extremum(ring: Ring, binder: str, expr: Expr, x: Value, place: Value) -> Value:
    return place if binder.startswith("arg") else ring.substituted(expr, {key_of(x): place})
