"""The functions of the table at a number: exact where that is easy, and with their derivatives."""

import math
from collections.abc import Callable, Sequence

from flint import arb, fmpq

from symbolic.algebra.functions import KNOWN
from symbolic.errors import Undefined
from symbolic.numerics.evaluator.numbers import (
    HALF,
    ONE,
    ZERO,
    Dual,
    Real,
    Unknown,
    as_integer,
    exp,
    finite,
    is_zero,
    log,
    parts,
    power,
    reciprocal,
)

LARGEST_FACTORIAL = 300
LARGEST_PARAMETER = 2000

_BALLS: dict[str, Callable[..., arb]] = {
    function.__name__: known.ball for function, known in KNOWN.items()
} | {
    "cot": arb.cot,
    "sec": arb.sec,
    "csc": arb.csc,
}
_QUICK_AT_ANY_SIZE = ("beta", "binomial", "RisingFactorial")
_AT_ZERO = dict.fromkeys(["sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh", "erf"], ZERO)
_AT_ZERO |= dict.fromkeys(["cos", "cosh", "erfc"], ONE)


def _is_pole(z: Real) -> bool:
    return (n := as_integer(z)) is not None and n <= 0


_UNDEFINED: dict[str, Callable[..., bool]] = {
    "gamma": _is_pole,
    "loggamma": _is_pole,
    "factorial": lambda n: _is_pole(n + 1),
    "polygamma": lambda _, z: _is_pole(z),
    "acosh": lambda z: z < 1,
    **dict.fromkeys(["asin", "acos"], lambda z: abs(z) > 1),
    **dict.fromkeys(["atanh", "erfinv"], lambda z: abs(z) >= 1),
    **dict.fromkeys(["cot", "csc", "coth", "csch", "Ei"], is_zero),
}


def call(name: str, *args: Real) -> Real:
    if name in ("exp", "log"):
        return exp(*args) if name == "exp" else log(*args)
    if orders := [arg.order for arg in args if isinstance(arg, Dual)]:
        return _chain_rule(name, args, max(orders))
    if name in _UNDEFINED and _UNDEFINED[name](*args):
        raise Undefined(f"{name} has no real value there")
    if all(isinstance(arg, fmpq) for arg in args) and (value := _exact(name, args)) is not None:
        return value
    if name not in _BALLS:
        raise Unknown(f"there is no numerical rule for {name}")
    if name not in _QUICK_AT_ANY_SIZE:
        _refuse_large(args if name in ("zeta", "lerchphi") else args[:-1])
    return finite(_BALLS[name](*map(arb, args)))


def hypergeometric(upper: Sequence[Real], lower: Sequence[Real], z: Real) -> Real:
    if any(isinstance(parameter, Dual) for parameter in (*upper, *lower)):
        raise Unknown("a hypergeometric function is differentiated in a parameter")
    if isinstance(z, Dual):
        factor = math.prod(upper, start=ONE) * reciprocal(math.prod(lower, start=ONE))
        raised = hypergeometric([a + 1 for a in upper], [b + 1 for b in lower], z.value)
        return Dual(z.order, hypergeometric(upper, lower, z.value), factor * raised * z.slope)
    _refuse_large([*upper, *lower])
    return finite(_BALLS["hyper"](list(map(arb, upper)), list(map(arb, lower)), arb(z)))


def multigamma(a: Real, d: int) -> Real:
    _refuse_large([d])
    gammas = (call("gamma", a - fmpq(j, 2)) for j in range(d))
    return math.prod(gammas, start=power(arb.pi(), fmpq(d * (d - 1), 4)))


def _refuse_large(parameters: Sequence[Real]) -> None:
    if not all(abs(parameter) < LARGEST_PARAMETER for parameter in parameters):
        raise Unknown("a parameter of a special function is too large")


def _exact(name: str, args: Sequence[fmpq]) -> fmpq | None:
    first, n = args[0], as_integer(args[-1])
    if n is None or not 0 <= n <= LARGEST_FACTORIAL or first.height_bits() > 64:
        return None
    match name:
        case "factorial" | "gamma":
            return fmpq(math.factorial(n - (name == "gamma")))
        case "RisingFactorial":
            return math.prod((first + k for k in range(n)), start=ONE)
        case "binomial":
            return math.prod(((first - k) / (k + 1) for k in range(n)), start=ONE)
        case "beta" if n and first > 0:
            return math.factorial(n - 1) / call("RisingFactorial", first, args[1])
    return _AT_ZERO.get(name) if n == 0 else None


def _chain_rule(name: str, args: Sequence[Real], order: int) -> Dual:
    values, slopes = zip(*(parts(arg, order) for arg in args), strict=True)
    value, total = call(name, *values), ZERO
    for slope, partial in zip(slopes, _PARTIALS.get(name, [None] * len(args)), strict=False):
        if not is_zero(slope):
            try:
                if partial is None:
                    raise Unknown(f"there is no rule for this derivative of {name}")
                total += partial(value, *values) * slope
            except Undefined:
                raise Unknown(f"{name} is differentiated at the edge of its domain") from None
    return Dual(order, value, total)


def _psi(z: Real) -> Real:
    return call("polygamma", ZERO, z)


def _bell(z: Real) -> Real:
    return exp(z) * (2 / arb.pi().sqrt())


def _beta_kernel(a: Real, b: Real, x: Real) -> Real:
    return power(x, a - 1) * power(1 - x, b - 1)


# The partial derivative in each argument, from the function's value and its arguments.
_PARTIALS: dict[str, Sequence[Callable[..., Real] | None]] = {
    "sin": [lambda _, z: call("cos", z)],
    "cos": [lambda _, z: -call("sin", z)],
    "tan": [lambda v, _: 1 + v * v],
    "cot": [lambda v, _: -1 - v * v],
    "sec": [lambda v, z: v * call("tan", z)],
    "csc": [lambda v, z: -v * call("cot", z)],
    "asin": [lambda _, z: power(1 - z * z, -HALF)],
    "acos": [lambda _, z: -power(1 - z * z, -HALF)],
    "atan": [lambda _, z: reciprocal(1 + z * z)],
    "sinh": [lambda _, z: call("cosh", z)],
    "cosh": [lambda _, z: call("sinh", z)],
    "tanh": [lambda v, _: 1 - v * v],
    "coth": [lambda v, _: 1 - v * v],
    "sech": [lambda v, z: -v * call("tanh", z)],
    "csch": [lambda v, z: -v * call("coth", z)],
    "asinh": [lambda _, z: power(z * z + 1, -HALF)],
    "acosh": [lambda _, z: power(z * z - 1, -HALF)],
    "atanh": [lambda _, z: reciprocal(1 - z * z)],
    "erf": [lambda _, z: _bell(-z * z)],
    "erfc": [lambda _, z: -_bell(-z * z)],
    "erfi": [lambda _, z: _bell(z * z)],
    "erfinv": [lambda v, _: reciprocal(_bell(-v * v))],
    "erfcinv": [lambda v, _: -reciprocal(_bell(-v * v))],
    "Ei": [lambda _, z: exp(z) * reciprocal(z)],
    "gamma": [lambda v, z: v * _psi(z)],
    "loggamma": [lambda _, z: _psi(z)],
    "factorial": [lambda v, n: v * _psi(n + 1)],
    "LambertW": [lambda v, _: exp(-v) * reciprocal(1 + v)],
    "beta": [lambda v, a, b: v * (_psi(a) - _psi(a + b)), lambda v, a, b: v * (_psi(b) - _psi(a + b))],
    "binomial": [
        lambda v, n, k: v * (_psi(n + 1) - _psi(n - k + 1)),
        lambda v, n, k: v * (_psi(n - k + 1) - _psi(k + 1)),
    ],
    "RisingFactorial": [lambda v, a, k: v * (_psi(a + k) - _psi(a)), lambda v, a, k: v * _psi(a + k)],
    "polygamma": [None, lambda _, n, z: call("polygamma", n + 1, z)],
    "uppergamma": [None, lambda _, s, z: -power(z, s - 1) * exp(-z)],
    "lowergamma": [None, lambda _, s, z: power(z, s - 1) * exp(-z)],
    "besseli": [None, lambda _, n, z: (call("besseli", n - 1, z) + call("besseli", n + 1, z)) * HALF],
    "besselj": [None, lambda _, n, z: (call("besselj", n - 1, z) - call("besselj", n + 1, z)) * HALF],
    "besselk": [None, lambda _, n, z: (call("besselk", n - 1, z) + call("besselk", n + 1, z)) * -HALF],
    "expint": [None, lambda _, s, z: -call("expint", s - 1, z)],
    "polylog": [None, lambda _, s, z: call("polylog", s - 1, z) * reciprocal(z)],
    "zeta": [None, lambda _, s, a: -s * call("zeta", s + 1, a)],
    "hyperu": [None, None, lambda _, a, b, z: -a * call("hyperu", a + 1, b + 1, z)],
    "betainc": [
        None,
        None,
        lambda _, a, b, x, y: -_beta_kernel(a, b, x),
        lambda _, a, b, x, y: _beta_kernel(a, b, y),
    ],
    "betainc_regularized": [
        None,
        None,
        lambda _, a, b, x, y: -_beta_kernel(a, b, x) * reciprocal(call("beta", a, b)),
        lambda _, a, b, x, y: _beta_kernel(a, b, y) * reciprocal(call("beta", a, b)),
    ],
}
