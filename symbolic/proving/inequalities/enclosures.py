"""That a function of one variable is positive on a bounded interval, by Taylor's theorem on its parts."""

import sympy as sp
from flint import arb, fmpq

from symbolic.algebra.balls import Compiler, number_bounds
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.precision import precision
from symbolic.algebra.types import Expr, Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided, Undefined

BITS = 128
ORDER = 3
MOST_PARTS = 600


def is_positive_on(f: Expr, x: Symbol, lower: Expr, upper: Expr) -> bool:
    """True only if f is positive on the closed interval. It must have no kink or jump there."""
    if not (low := number_bounds(lower)) or not (high := number_bounds(upper)):
        return False
    derivatives = [f]
    for _ in range(ORDER):
        derivatives.append(derivative(derivatives[-1], x))
    *taylor, remainder = (Compiler().compile(d / sp.factorial(k)) for k, d in enumerate(derivatives))

    def is_positive_at(point: fmpq) -> bool:
        try:
            return bool(taylor[0]({x: point}) > 0)
        except (Undecided, Undefined):
            return False

    def is_enclosed(a: fmpq, b: fmpq) -> bool:
        middle, part = (a + b) / 2, arb(a).union(arb(b))
        try:
            # The function must be defined on all of the part, which its derivatives alone do not show.
            if taylor[0]({x: part}) > 0:
                return True
            value = arb(remainder({x: part}))
            for coefficient in reversed(taylor):
                value = value * (part - middle) + coefficient({x: middle})
        except (Undecided, Undefined):
            return False
        return bool(value > 0)

    with precision(BITS):
        waiting = [(low[0], high[1])]
        if not all(map(is_positive_at, waiting[0])):
            return False
        for _ in range(MOST_PARTS):
            checkpoint()
            a, b = waiting.pop()
            if not is_enclosed(a, b):
                if not is_positive_at(middle := (a + b) / 2):
                    return False
                waiting += [(a, middle), (middle, b)]
            if not waiting:
                return True
    return False
