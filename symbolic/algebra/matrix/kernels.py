"""Log-densities as functions of one vector or of one definite matrix, and their integrals."""

from typing import Any, NamedTuple

import sympy as sp

from symbolic.algebra.building import build, less, substitute
from symbolic.algebra.matrix.definiteness import informed
from symbolic.algebra.matrix.determinants import determinant
from symbolic.algebra.matrix.differentials import fresh, gradient, indices_of, key_of, label_of
from symbolic.algebra.matrix.inverses import inverse
from symbolic.algebra.matrix.multigamma import multigamma
from symbolic.algebra.matrix.ring import Ring, is_whole_power, trace
from symbolic.algebra.matrix.sums import separated, total
from symbolic.algebra.matrix.words import (
    ONE,
    ZERO,
    Letter,
    Matrix,
    Value,
    added,
    scaled,
    shape,
    subtracted,
    terms_of,
)
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.normal_form import normal
from symbolic.algebra.types import Condition, Expr, Symbol


class Quadratic(NamedTuple):
    """-x' precision x/2 + linear' x + rest, with a symmetric precision."""

    precision: Value
    linear: Value
    rest: Expr


class DefiniteKernel(NamedTuple):
    """power * log det S - tr(direct S)/2 - tr(inverse S^-1)/2 + rest, with symmetric matrices."""

    power: Expr
    direct: Value
    inverse: Value
    rest: Expr


def normal_scalar(ring: Ring, expr: Expr) -> Expr:
    return normal(expr, informed(ring, expr))


def quadratic(ring: Ring, expr: Expr, x: Value) -> Quadratic | None:
    expr = expanded(normal_scalar(ring, expr))
    if not is_polynomial(ring, expr, label_of(x)):
        return None
    slope = gradient(ring, expr, x)
    precision = scaled(gradient(ring, slope, x), -ONE)
    linear = added(slope, ring.times(precision, x))
    if not isinstance(x, Matrix):
        precision, linear = expanded(precision), expanded(linear)
    if _may_hold(ring, (precision, linear), x):
        return None
    varying = ring.times(ring.transposed(x), subtracted(linear, scaled(ring.times(precision, x), ONE / 2)))
    return Quadratic(precision, linear, expanded(expr - varying))


def _may_hold(ring: Ring, value: object, x: Value) -> bool:
    """Whether it has the variable, or a member of its sequence that may be the same one."""
    label, own = label_of(x), indices_of(key_of(x))
    members = (part for part in ring.free(value) if part != label and _is_member(part, label))
    if not own:
        return label in ring.free(value)
    return any(
        not any(ring.facts.nonzero(i - j) for i, j in zip(indices_of(m), own, strict=False)) for m in members
    )


def _is_member(part: Any, label: Symbol) -> bool:
    if isinstance(part, Letter):
        return part.meaning.args[0] == label
    return isinstance(part, sp.Indexed) and part.base.label == label


def is_polynomial(ring: Ring, value: Value, label: object) -> bool:
    """Whether a variable stands only in sums, products and traces."""
    if label not in ring.free(value) or value == label or _is_member(value, label):
        return True
    if isinstance(value, Matrix):
        return all(is_polynomial(ring, part, label) for term in value.terms.items() for part in term)
    if isinstance(value, tuple):
        return all(is_polynomial(ring, letter, label) for letter in value)
    if isinstance(value, Letter) or value in ring.meanings:
        meaning = ring.meaning_of(value)
        return meaning.head in (trace, total) and is_polynomial(ring, meaning.args[0], label)
    is_product = value.is_Add or value.is_Mul or value.is_Pow and is_whole_power(value)
    return is_product and all(is_polynomial(ring, arg, label) for arg in value.args)


def gaussian_log_integral(ring: Ring, form: Quadratic) -> Expr:
    """Over all vectors. It converges exactly if the precision is positive definite."""
    precision, linear, rest = form
    size = shape(precision)[0]
    peak = ring.times(ring.transposed(linear), inverse(ring, precision), linear)
    return rest + peak / 2 + size * sp.log(2 * sp.pi) / 2 - build(sp.log, determinant(ring, precision)) / 2


def in_definite(ring: Ring, expr: Expr, s: Value) -> DefiniteKernel | None:
    """The variable is known to be positive definite."""
    if not isinstance(s, Matrix):
        parts = separated(ring, normal_scalar(ring, expr), s)
        power, direct, inverted, rest = (parts.pop(g, ZERO) for g in (sp.log(s), s, 1 / s, ONE))
        return None if parts else DefiniteKernel(power, -2 * direct, -2 * inverted, rest)
    log_det, other = sp.Dummy(real=True), fresh(ring, *shape(s))
    ring.make_symmetric(other.letter)
    expr = substitute(normal_scalar(ring, expr), {sp.log(determinant(ring, s), evaluate=False): log_det})
    expr = expanded(ring.substituted(expr, {inverse(ring, s).letter: other}))
    parts = separated(ring, expr, log_det)
    power, expr = parts.pop(log_det, ZERO), parts.pop(ONE, ZERO)
    if parts or not all(is_polynomial(ring, expr, label_of(x)) for x in (s, other)):
        return None
    slopes = [gradient(ring, -expr, x) for x in (s, other)]
    direct, inverted = (added(slope, ring.transposed(slope)) for slope in slopes)
    if any(_may_hold(ring, (power, direct, inverted), x) for x in (s, other)):
        return None
    rest = expanded(expr + trace(ring, added(ring.times(direct, s), ring.times(inverted, other))) / 2)
    return DefiniteKernel(power, direct, inverted, ring.substituted(rest, {other.letter: inverse(ring, s)}))


class Wishart(NamedTuple):
    """S or, if `inverted`, S^-1 has the kernel det^((df - d - 1)/2) exp(-tr(rate .)/2).

    It has an integral exactly if the rate is positive definite and the `condition` holds.
    """

    df: Expr
    rate: Value
    inverted: bool

    @classmethod
    def of(cls, form: DefiniteKernel) -> "Wishart | None":
        size = shape(form.direct)[0]
        if not terms_of(form.inverse):
            return cls(expanded(2 * form.power + size + 1), form.direct, False)
        return (
            None if terms_of(form.direct) else cls(expanded(-2 * form.power - size - 1), form.inverse, True)
        )

    @property
    def condition(self) -> Condition:
        return less(shape(self.rate)[0] - 1, self.df)

    def log_integral(self, ring: Ring) -> Expr:
        half, size = self.df / 2, shape(self.rate)[0]
        log_det = build(sp.log, determinant(ring, self.rate))
        return half * (size * sp.log(2) - log_det) + sp.log(multigamma(half, size))
