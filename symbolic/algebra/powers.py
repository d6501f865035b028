"""A guard on the one computation of SymPy's that can neither be interrupted nor foreseen: a whole power.

SymPy works out 2**(10**10) wherever it comes across it, in any product or substitution, in a single step of
compiled code. While a call of ours runs, and only then, such a power raises `Undecided` instead.
"""

import functools
from collections.abc import Callable

import sympy as sp

from symbolic.algebra.types import Expr
from symbolic.deadline import is_in_call
from symbolic.errors import Undecided

# Euclid's algorithm on two such numbers takes about half a second.
MOST_BITS = 1_000_000


def power_bits(base: Expr, exponent: Expr) -> int:
    """About how long a rational to a rational power is."""
    return (max(abs(base.p), base.q).bit_length() - 1) * abs(exponent.p) // exponent.q


def _guarded(power: Callable[[Expr, Expr], Expr]) -> Callable[[Expr, Expr], Expr]:
    @functools.wraps(power)
    def run(base: Expr, exponent: Expr) -> Expr:
        if isinstance(exponent, sp.Rational) and power_bits(base, exponent) > MOST_BITS and is_in_call():
            raise Undecided(f"a power would pass the limit of {MOST_BITS:,} bits")
        return power(base, exponent)

    return run


for _kind in (sp.Rational, sp.Integer):
    _kind._eval_power = _guarded(_kind._eval_power)
