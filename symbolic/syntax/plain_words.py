"""What words mean in plain text."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from symbolic.terms.building import (
    HALF,
    INFINITY,
    INTEGERS,
    ONE,
    PI,
    TRUE,
    TWO,
    ZERO,
    all_of,
    apply,
    difference,
    minus,
    number,
    over,
    plus,
    power,
    times,
)
from symbolic.terms.functions import FUNCTIONS
from symbolic.terms.nodes import Term

KEYWORDS = ("and", "or", "not", "in", "is", "for")
CONSTANTS = {"pi": PI, "e": apply("exp", ONE)} | dict.fromkeys(("oo", "inf", "infinity"), INFINITY)
MEASURES = ("dirac", "delta", "lebesgue", "counting")

_log = partial(apply, "log")
# By name and number of arguments.
_FUNCTIONS: dict[tuple[str, int], Callable[..., Term]] = {
    **{
        (name.lower(), function.arity): partial(apply, function.name)
        for function in FUNCTIONS.values()
        for name in (function.name, *function.spellings)
    },
    **{(name.lower(), count): partial(apply, name) for name in ("Max", "Min") for count in range(2, 10)},
    ("sqrt", 1): lambda x: power(x, HALF),
    ("log", 2): lambda x, base: over(_log(x), _log(base)),
    ("log2", 1): lambda x: over(_log(x), _log(TWO)),
    ("log10", 1): lambda x: over(_log(x), _log(number(10))),
    ("log1p", 1): lambda x: _log(plus(ONE, x)),
    ("logit", 1): lambda p: _log(over(p, difference(ONE, p))),
    **{
        (name, 1): lambda x: over(ONE, plus(ONE, apply("exp", minus(x))))
        for name in ("expit", "logistic", "sigmoid", "ilogit")
    },
    ("Phi", 1): lambda x: times(HALF, apply("erfc", minus(times(x, power(TWO, number(Fraction(-1, 2))))))),
    ("digamma", 1): lambda x: apply("polygamma", ZERO, x),
    ("zeta", 1): lambda s: apply("zeta", s, ONE),
    ("B", 2): partial(apply, "beta"),
}
OF_ARRAYS = {"I": "identity", "det": "det", "trace": "trace", "tr": "trace", "diag": "diag"}
OF_ARRAYS |= {"zeros": "zeros", "ones": "ones"}
_NAMES = {name for name, _ in _FUNCTIONS}


def _whole(x: Term, least: Term | None = None) -> Term:
    return all_of(apply("in", x, INTEGERS), TRUE if least is None else apply(">=", x, least))


_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
REAL = ("real", "reals", "R", "ℝ")
PROPERTIES: dict[str, Callable[[Term], Term]] = {
    **dict.fromkeys(("integer", "integers", "int", "Z", "ℤ"), _whole),
    **dict.fromkeys(("natural", "N", "ℕ"), lambda x: _whole(x, ONE)),
    **dict.fromkeys(("N0", "N_0", "ℕ0"), lambda x: _whole(x, ZERO)),
    **dict.fromkeys(REAL, lambda x: TRUE),
    **{word: lambda x, sign=sign: apply(sign, x, ZERO) for word, sign in _SIGNS.items()},
}


def is_function(name: str) -> bool:
    return name in _NAMES or name.lower() in _NAMES


def function(name: str, count: int) -> Callable[..., Term] | None:
    return _FUNCTIONS.get((name, count)) or _FUNCTIONS.get((name.lower(), count))
