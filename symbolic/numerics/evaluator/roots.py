"""Zeros of functions of one number."""

from collections.abc import Callable, Iterator
from typing import Any

from flint import arb, fmpq

from symbolic.numerics.evaluator.numbers import Real, square_root


def real_roots(polynomial: Any) -> list[arb]:
    """Balls around the roots of a FLINT polynomial whose roots are all real, each as often as it occurs."""
    return [root.real for root, times in polynomial.complex_roots() for _ in range(times)]


def parabola_roots(f: Callable[[fmpq], list[Real] | None], start: fmpq, step: fmpq) -> Iterator[Real]:
    """The exact zeros of the parabola through three values of the first entry of f that is not zero."""
    samples = [f(start + k * step) or [] for k in range(3)]
    values = next((values for values in zip(*samples, strict=False) if values[0] != 0), None)
    if values is None or not all(isinstance(y, fmpq) for y in values):
        return
    y0, y1, y2 = values
    a = (y2 - 2 * y1 + y0) / (2 * step * step)
    b = (y1 - y0) / step - a * (2 * start + step)
    c = y0 - (a * start + b) * start
    if a == 0:
        yield from [-c / b] if b else []
    elif b == 0 and -c / a > 0:
        yield from (root := square_root(-c / a), -root)
    elif (discriminant := b * b - 4 * a * c) >= 0 and isinstance(root := square_root(discriminant), fmpq):
        yield from sorted(((root - b) / (2 * a), (-root - b) / (2 * a)), reverse=True)


def secant_root(f: Callable[[arb], arb], x: arb) -> arb | None:
    """A point near a zero of f, from a start at x. It proves nothing."""
    before = (x + 1 / 64).mid()
    y, y_before = f(x), f(before)
    for _ in range(30):
        if not (step := (y * (x - before) / (y - y_before)).mid()).is_finite():
            return x if y.is_finite() and y.contains(0) else None
        if abs(step) < 1e-33:
            return x
        for _ in range(6):
            if (y_next := f((x - step).mid())).is_finite():
                break
            step /= 3
        before, y_before, x, y = x, y, (x - step).mid(), y_next
    return None
