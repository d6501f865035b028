"""What names mean in plain text, and the limits on what is computed while it is read."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from symbolic.algebra.types import Condition, Expr
from symbolic.errors import SymbolicError
from symbolic.integration.measures import Counting, Dirac, Lebesgue

MOST_BITS = 10_000
LARGEST_FACTORIAL, LARGEST_ORDER = 1000, 50

CONSTANTS = {"pi": sp.pi, "e": sp.E} | dict.fromkeys(("oo", "inf", "infinity"), sp.oo)
MEASURES = {"dirac": Dirac, "delta": Dirac, "lebesgue": Lebesgue, "counting": Counting}

_PLAIN = (sp.exp, sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.erf, sp.erfc)
_ANGLES = (sp.sin, sp.cos, sp.tan, sp.cot, sp.asin, sp.acos, sp.atan)
_HYPERBOLIC = (sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.acosh, sp.atanh)
# SymPy works these out at once for numbers, however large.
_EAGER = {
    1: (sp.gamma, sp.loggamma, sp.factorial, sp.digamma, sp.zeta),
    2: (sp.beta, sp.binomial, sp.polygamma, sp.besselk, sp.besseli, sp.polylog, sp.uppergamma, sp.lowergamma),
}
_FACTORIALS = (sp.gamma, sp.loggamma, sp.factorial, sp.beta, sp.binomial)
_FUNCTIONS: dict[tuple[str, int], Callable[..., Expr]] = {
    **{(f.__name__.lower(), 1): f for f in (*_PLAIN, *_ANGLES, *_HYPERBOLIC, sp.log)},
    **{("arc" + f.__name__[1:], 1): f for f in (*_ANGLES[4:], *_HYPERBOLIC[3:])},
    **{(f.__name__, count): f for count, functions in _EAGER.items() for f in functions},
    ("sqrt", 1): lambda x: power(x, sp.S.Half),
    ("ln", 1): sp.log,
    ("log", 2): sp.log,
    ("log2", 1): lambda x: sp.log(x, 2),
    ("log10", 1): lambda x: sp.log(x, 10),
    ("log1p", 1): lambda x: sp.log(1 + x),
    ("logit", 1): lambda p: sp.log(p / (1 - p)),
    **{(name, 1): lambda x: 1 / (1 + sp.exp(-x)) for name in ("expit", "logistic", "sigmoid")},
    ("ceil", 1): sp.ceiling,
    ("lgamma", 1): sp.loggamma,
    ("choose", 2): sp.binomial,
    ("B", 2): sp.beta,
    **{(name, count): f for name, f in (("max", sp.Max), ("min", sp.Min)) for count in range(2, 10)},
}
_FUNCTION_NAMES = {name for name, _ in _FUNCTIONS}

_INTEGER = ("integer", "integers", "int", "Z", "ℤ")
PROPERTIES: dict[str, Callable[[Expr], Condition]] = {
    **dict.fromkeys(_INTEGER, lambda x: sp.Contains(x, sp.S.Integers)),
    **dict.fromkeys(("natural", "N", "ℕ"), lambda x: sp.Contains(x, sp.S.Integers) & (x >= 1)),
    **dict.fromkeys(("N0", "N_0", "ℕ0"), lambda x: sp.Contains(x, sp.S.Integers) & (x >= 0)),
    **dict.fromkeys(("real", "reals", "R", "ℝ"), lambda x: sp.true),
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    "nonnegative": lambda x: x >= 0,
    "nonpositive": lambda x: x <= 0,
    "nonzero": lambda x: sp.Ne(x, 0),
}


def is_function(name: str) -> bool:
    return name in _FUNCTION_NAMES or name.lower() in _FUNCTION_NAMES


def apply(name: str, arguments: list[Expr]) -> Expr:
    count = len(arguments)
    function = _FUNCTIONS.get((name, count)) or _FUNCTIONS.get((name.lower(), count))
    if function is None:
        raise SymbolicError(f"{name} does not take {count} arguments; for a product write {name}*(...)")
    if function in _EAGER.get(count, ()):
        _require_modest(name, function, arguments)
    if name.lower() != "sqrt" and function not in (sp.log, sp.Abs, sp.Max, sp.Min):
        for argument in arguments:
            _require_small(sp.E, argument)
    return function(*arguments)


def _require_modest(name: str, function: Any, arguments: list[Expr]) -> None:
    plain = all(argument.is_Rational or not argument.is_number for argument in arguments)
    largest = LARGEST_FACTORIAL if plain and function in _FACTORIALS else LARGEST_ORDER
    for argument in arguments:
        if argument.has(sp.oo, -sp.oo) or any(
            abs(number) > largest for number in argument.atoms(sp.Rational)
        ):
            raise SymbolicError(f"too large: numbers inside this {name}(...) are at most {largest}")


def power(base: Expr, exponent: Expr) -> Expr:
    _require_small(base, exponent)
    # SymPy factors a number to take its root.
    if exponent.is_Rational and not exponent.is_Integer and _bits(base) > MOST_BITS // 10:
        raise SymbolicError(f"too large: a number under a root has at most {MOST_BITS // 10} bits")
    return base**exponent


def checked(expr: Expr) -> Expr:
    """The expression, unless one of its numbers has grown past the limit."""
    if _bits(expr.as_coeff_Mul()[0]) > MOST_BITS or _bits(expr.as_coeff_Add()[0]) > MOST_BITS:
        raise SymbolicError(f"too large: a number has more than {MOST_BITS} bits")
    return expr


def _require_small(base: Expr, exponent: Expr) -> None:
    huge = exponent.is_number and exponent.is_finite and abs(exponent.evalf(5)) > MOST_BITS
    if huge or _power_bits(base, exponent) > MOST_BITS:
        raise SymbolicError(f"too large: a power could have more than {MOST_BITS} bits")


def _power_bits(base: Expr, exponent: Any) -> int:
    numbers = exponent.atoms(sp.Rational)
    # exp(c*log(b)) is b**c.
    if base is sp.E:
        return sum(_power_bits(log.args[0], exponent) for log in exponent.atoms(sp.log))
    # To take a root of a number, SymPy raises its factors to the exponent's numerator.
    rooted = any(factor.is_number for factor in sp.Mul.make_args(base))
    return _bits(base) * max([1, *(abs(n.p) if rooted else abs(n.p) // n.q for n in numbers)])


def _bits(expr: Expr) -> int:
    """A bound on the size of the numbers that simplifying the expression can produce."""
    if expr.is_Rational:
        return max(abs(expr.p), expr.q).bit_length()
    if expr.is_Pow or isinstance(expr, sp.exp):
        return max(1, _power_bits(*expr.as_base_exp()))
    return max([1, *map(_bits, expr.args)])
