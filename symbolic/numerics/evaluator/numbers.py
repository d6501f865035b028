"""Numbers: exact rationals for as long as possible, then Arb balls, and dual numbers for derivatives."""

from __future__ import annotations

from typing import Any

from flint import arb, fmpq

from symbolic.errors import Undecided, Undefined

# An `fmpq`, an `arb` or a `Dual`. A value may also be a matrix, a truth value or a tuple of values.
Real = Any
Value = Any

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
MOST_BITS = 4000


class Unknown(Undecided):
    """The evaluator cannot tell the value."""


class Unsuitable(Unknown):
    """The point is no fair test, as when an index is out of range. Another point may be."""


class Root(arb):
    """The square root of a rational, whose even powers stay exact."""

    square: fmpq


class Dual:
    """value + slope * e, where e is the infinitesimal of one derivative. Both parts have lower `order`."""

    __slots__ = ("order", "slope", "value")

    def __init__(self, order: int, value: Real, slope: Real) -> None:
        self.order, self.value, self.slope = order, value, slope

    def __add__(self, other: Real) -> Real:
        if not isinstance(other, Dual) or other.order < self.order:
            return Dual(self.order, self.value + other, self.slope)
        if other.order > self.order:
            return other + self
        return Dual(self.order, self.value + other.value, self.slope + other.slope)

    def __mul__(self, other: Real) -> Real:
        if not isinstance(other, Dual) or other.order < self.order:
            return Dual(self.order, self.value * other, self.slope * other)
        if other.order > self.order:
            return other * self
        return Dual(self.order, self.value * other.value, self.value * other.slope + self.slope * other.value)

    def __neg__(self) -> Dual:
        return Dual(self.order, -self.value, -self.slope)

    def __sub__(self, other: Real) -> Real:
        return self + -other

    def __rsub__(self, other: Real) -> Real:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


def parts(x: Real, order: int) -> tuple[Real, Real]:
    """The value and the slope in the innermost derivative, which has this order."""
    return (x.value, x.slope) if isinstance(x, Dual) and x.order == order else (x, ZERO)


def plain(x: Real) -> Real:
    """The number without its infinitesimal parts."""
    while isinstance(x, Dual):
        x = x.value
    return x


def sign(x: Real) -> int:
    """Raises `Unknown` at a dual zero, where whatever asks has a kink or a jump."""
    y = plain(x)
    if y > 0:
        return 1
    if y < 0:
        return -1
    if y is x and y == 0:
        return 0
    raise Unknown("two values are too close to compare")


def is_zero(x: Real) -> bool:
    return not isinstance(x, Dual) and x == 0


def as_integer(x: Real) -> int | None:
    if isinstance(x, fmpq):
        return int(x.p) if x.q == 1 else None
    if isinstance(x, arb) and x.is_integer() and abs(x) < 2**60:
        return int(x.unique_fmpz() or 0)
    return None


def whole(x: Real) -> int:
    if (n := as_integer(x)) is None:
        raise Unsuitable("an index, a size or a limit of a sum is not a whole number")
    return n


def finite(ball: arb) -> arb:
    if not ball.is_finite():
        raise Unknown("a value could not be bounded")
    return ball


def short(x: Value) -> Value:
    """The same value, as a ball if its exact form has grown long."""
    if isinstance(x, Dual):
        return Dual(x.order, short(x.value), short(x.slope))
    return arb(x) if isinstance(x, fmpq) and x.height_bits() > MOST_BITS else x


def reciprocal(x: Real) -> Real:
    if isinstance(x, Dual):
        inverse = reciprocal(x.value)
        return Dual(x.order, inverse, -x.slope * inverse * inverse)
    if x == 0:
        raise Undefined("it divides by zero")
    return 1 / x if isinstance(x, fmpq) else finite(1 / x)


def square_root(square: fmpq) -> Real:
    if square.p.is_square() and square.q.is_square():
        return fmpq(square.p.isqrt(), square.q.isqrt())
    root = Root(arb(square).sqrt())
    root.square = square
    return root


def exp(x: Real) -> Real:
    if isinstance(x, Dual):
        value = exp(x.value)
        return Dual(x.order, value, value * x.slope)
    return ONE if x == 0 else finite(arb(x).exp())


def log(x: Real) -> Real:
    if isinstance(x, Dual):
        return Dual(x.order, log(x.value), x.slope * reciprocal(x.value))
    if x <= 0:
        raise Undefined("it takes the log of a number that is not positive")
    return ZERO if x == 1 else finite(arb(x).log())


def power(base: Real, exponent: Real) -> Real:
    if isinstance(exponent, Dual):
        if not plain(base) > 0:
            raise Unknown("a power of a number that is not positive is differentiated in its exponent")
        return exp(exponent * log(base))
    if (n := as_integer(exponent)) is not None:
        return _whole_power(base, n)
    if isinstance(base, Dual):
        if plain(base) == 0:
            raise Unknown("a root is differentiated at zero")
        slope = exponent * power(base.value, exponent - 1) * base.slope
        return Dual(base.order, power(base.value, exponent), slope)
    if base == 0:
        return ZERO if sign(exponent) > 0 else reciprocal(ZERO)
    if base < 0 and isinstance(exponent, fmpq) and exponent.q % 2 == 0:
        raise Undefined("it takes a root of a negative number")
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q == 2:
        return _whole_power(square_root(base), int(exponent.p))
    return ONE if base == 1 else finite(arb(base) ** arb(exponent))


def _whole_power(base: Real, n: int) -> Real:
    if n < 2:
        if n < -1 and isinstance(base, Root):
            return reciprocal(_whole_power(base, -n))
        return base if n == 1 else ONE if n == 0 else _whole_power(reciprocal(base), -n)
    if isinstance(base, Dual):
        lower = _whole_power(base.value, n - 1)
        return Dual(base.order, lower * base.value, n * lower * base.slope)
    if isinstance(base, Root) and n % 2 == 0:
        return _whole_power(base.square, n // 2)
    if isinstance(base, fmpq):
        if base in (0, 1, -1):
            return base if n % 2 else abs(base)
        if base.height_bits() * n <= MOST_BITS:
            return base**n
    if n.bit_length() > MOST_BITS:
        raise Unknown("an exponent is too large")
    # Arb's own power has no value on a ball that holds zero.
    return base * base if n == 2 else finite(arb(base) ** n)
