"""How special functions behave at their singular points, in elementary terms with a remainder.

A rule takes the facts and the function's arguments, and gives None where it does not apply.
The formulas are those of the NIST Digital Library of Mathematical Functions, chapters 4 to 15 and 25.
"""

from collections.abc import Callable
from functools import partial

import sympy as sp
from sympy import EulerGamma, exp, gamma, log, oo, pi, sqrt

from symbolic.algebra.arithmetic import applied, minus, power_of, product_of, quotient, sum_of
from symbolic.algebra.functions import hyperu
from symbolic.algebra.scalar.cases import sign_of
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr
from symbolic.integration.hypergeometric import rising

HALF = sp.S.Half


class BigO(sp.Function):
    """Some quantity that is bounded by a multiple of the argument."""


def _roughly(value: Expr, small: Expr) -> Expr:
    """value * (1 + o(1)), where the o(1) is any positive power of `small`."""
    return value * (1 + BigO(1 / log(small)))


def _by_sign(amount: Expr, facts: Facts, *options: Callable[[], Expr]) -> Expr:
    """The option for a negative, zero or positive amount."""
    return options[sign_of(amount, facts) + 1]()


def _all_positive(facts: Facts, *amounts: Expr) -> bool:
    return all(map(facts.positive, amounts))


def _stirling(z: Expr) -> Expr:
    terms = (
        product_of(minus(z, HALF), applied(log, z)),
        -z,
        quotient(HALF / 6, z),
        applied(BigO, power_of(z, -3)),
    )
    return product_of(power_of(2 * pi, HALF), applied(exp, sum_of(*terms)))


def _polygamma_far(facts: Facts, n: Expr, z: Expr) -> Expr:
    if n == 0:
        return log(z) - 1 / (2 * z) - 1 / (12 * z**2) + BigO(z**-4)
    return (-1) ** (n + 1) * gamma(n) * z**-n * (1 + n / (2 * z) + BigO(z**-2))


def _bessel_k_near(facts: Facts, n: Expr, z: Expr) -> Expr:
    order = sign_of(n, facts) * n
    return (
        -log(z / 2) - EulerGamma + BigO(z) if order == 0 else _roughly(gamma(order) / 2 * (2 / z) ** order, z)
    )


def _upper_gamma_near(facts: Facts, s: Expr, z: Expr) -> Expr:
    return _by_sign(
        s,
        facts,
        lambda: _roughly(-(z**s) / s, z),
        lambda: -log(z) - EulerGamma + BigO(z),
        lambda: gamma(s) - z**s / s + BigO(z ** (s + 1)),
    )


def _upper_gamma_far(facts: Facts, s: Expr, z: Expr) -> Expr:
    return z ** (s - 1) * exp(-z) * (1 + (s - 1) / z + BigO(z**-2))


def _lerch_at_one(facts: Facts, z: Expr, s: Expr, a: Expr) -> Expr:
    return _by_sign(
        s - 1,
        facts,
        lambda: _roughly(gamma(1 - s) * (1 - z) ** (s - 1), 1 - z),
        lambda: -log(1 - z) + BigO(1),
        lambda: _roughly(sp.zeta(s, a), 1 - z),
    )


def _hyper_far(facts: Facts, top: Expr, bottom: Expr, z: Expr) -> Expr | None:
    if len(bottom) != 1 or len(top) > 1 or not _all_positive(facts, *top, *bottom):
        return None
    (b,) = bottom
    if not top:
        return gamma(b) * z ** ((1 - b) / 2) * sp.besseli(b - 1, 2 * sqrt(z), evaluate=False)
    return gamma(b) / gamma(top[0]) * exp(z) * z ** (top[0] - b) * (1 + BigO(1 / z))


def _hyper_far_left(facts: Facts, top: Expr, bottom: Expr, z: Expr) -> Expr | None:
    if len(bottom) != 1 or len(top) not in (1, 2) or not facts.positive(bottom[0]):
        return None
    c = bottom[0]
    if len(top) == 1:
        return (
            gamma(c) / gamma(c - top[0]) * (-z) ** -top[0] * (1 + BigO(1 / z))
            if facts.positive(c - top[0])
            else None
        )
    order = sign_of(top[1] - top[0], facts)
    a, b = top if order >= 0 else reversed(top)
    if not _all_positive(facts, b, c - a):
        return None
    return _roughly(
        gamma(c) / (gamma(b) * gamma(c - a)) * (-z) ** -a * (gamma(b - a) if order else log(-z)), -z
    )


def _hyper_at_one(facts: Facts, top: Expr, bottom: Expr, z: Expr) -> Expr | None:
    if (len(top), len(bottom)) != (2, 1):
        return None
    (a, b), (c,) = top, bottom
    excess = sign_of(c - a - b, facts)
    if excess > 0:
        valid = _all_positive(facts, c, c - a, c - b)
        return _roughly(gamma(c) * gamma(c - a - b) / (gamma(c - a) * gamma(c - b)), 1 - z) if valid else None
    blow_up = gamma(a + b - c) * (1 - z) ** (c - a - b) if excess else -log(1 - z)
    return (
        _roughly(gamma(c) / (gamma(a) * gamma(b)) * blow_up, 1 - z) if _all_positive(facts, a, b, c) else None
    )


def _tricomi_near(facts: Facts, a: Expr, b: Expr, z: Expr) -> Expr | None:
    if not facts.positive(a):
        return None
    lead = _by_sign(
        b - 1,
        facts,
        lambda: gamma(1 - b) / gamma(a - b + 1),
        lambda: -log(z) / gamma(a),
        lambda: gamma(b - 1) / gamma(a) * z ** (1 - b),
    )
    return _roughly(lead, z)


def _lambert_far(a: Expr, b: Expr) -> Expr:
    return a - b + b / a + b * (b - 2) / (2 * a**2) + BigO((b / a) ** 3)


def _asin_near_one(z: Expr) -> Expr:
    return pi / 2 - 2 * sp.asin(sqrt((1 - z) / 2))


# By function and by the place of the argument that varies, then by that argument's limit.
ASYMPTOTES: dict[tuple[Expr, int], dict[Expr, Callable[..., Expr | None]]] = {
    (gamma, 0): {
        oo: lambda _, z: _stirling(z),
        0: lambda _, z: gamma(z + 1) / z,
    },
    (sp.polygamma, 1): {
        oo: _polygamma_far,
        0: lambda _, n, z: sp.polygamma(n, z + 1) - (-1) ** n * gamma(n + 1) / z ** (n + 1),
    },
    (sp.erfi, 0): dict.fromkeys((oo, -oo), lambda _, z: exp(z**2) / (z * sqrt(pi)) * (1 + BigO(z**-2))),
    (sp.besselk, 1): {0: _bessel_k_near},
    (sp.zeta, 0): {
        oo: lambda _, s, a=sp.S.One: a**-s + (a + 1) ** -s + BigO((a + 2) ** -s),
        1: lambda _, s, a=sp.S.One: 1 / (s - 1) - sp.polygamma(0, a) + BigO(s - 1),
    },
    (sp.zeta, 1): {
        oo: lambda facts, s, a: a ** (1 - s) / (s - 1) * (1 + BigO(1 / a)) if facts.positive(s - 1) else None,
        0: lambda _, s, a: a**-s + sp.zeta(s, a + 1),
    },
    (sp.polylog, 1): {
        0: lambda _, s, z: z + z**2 / 2**s + BigO(z**3),
        1: lambda facts, s, z: z * _lerch_at_one(facts, z, s, sp.S.One),
        -oo: lambda facts, s, z: _roughly(-(log(-z) ** s) / gamma(s + 1), -z) if facts.positive(s) else None,
    },
    (sp.lerchphi, 0): {0: lambda _, z, s, a: a**-s + z / (a + 1) ** s + BigO(z**2), 1: _lerch_at_one},
    (sp.uppergamma, 1): {0: _upper_gamma_near, oo: _upper_gamma_far},
    (sp.lowergamma, 1): {
        0: lambda _, s, z: z**s / s * (1 - s * z / (s + 1) + BigO(z**2)),
        oo: lambda facts, s, z: gamma(s) - _upper_gamma_far(facts, s, z),
    },
    (sp.expint, 1): {
        0: lambda facts, s, z: z ** (s - 1) * _upper_gamma_near(facts, 1 - s, z),
        oo: lambda facts, s, z: z ** (s - 1) * _upper_gamma_far(facts, 1 - s, z),
    },
    (sp.Ei, 0): {
        **dict.fromkeys((oo, -oo), lambda _, z: exp(z) / z * (1 + 1 / z + BigO(z**-2))),
        0: lambda _, z: log(z**2) / 2 + EulerGamma + z + BigO(z**2),
    },
    (sp.atan, 0): {oo: lambda _, z: pi / 2 - sp.atan(1 / z), -oo: lambda _, z: -pi / 2 - sp.atan(1 / z)},
    (sp.asin, 0): {1: lambda _, z: _asin_near_one(z), -1: lambda _, z: -_asin_near_one(-z)},
    (sp.acos, 0): dict.fromkeys((1, -1), lambda _, z: pi / 2 - sp.asin(z)),
    (sp.LambertW, 0): {
        -exp(-1): lambda _, z: -1 + sqrt(2 + 2 * sp.E * z) + BigO(1 + sp.E * z),
        oo: lambda _, z: _lambert_far(log(z), log(log(z))),
    },
    (sp.hyper, 2): {oo: _hyper_far, -oo: _hyper_far_left, 1: _hyper_at_one},
    (hyperu, 2): {oo: lambda _, a, b, z: z**-a * (1 + BigO(1 / z)), 0: _tricomi_near},
    **{(wave, 0): dict.fromkeys((oo, -oo), lambda _, z: BigO(1)) for wave in (sp.sin, sp.cos)},
    **{(step, 0): dict.fromkeys((oo, -oo), lambda _, z: z + BigO(1)) for step in (sp.floor, sp.ceiling)},
}


def _series(terms: int, coefficient: Callable[[int], Expr], small: Expr) -> Expr:
    return sp.Add(*(coefficient(k) * small**k for k in range(terms)), BigO(small**terms))


def _erfc_far(terms: int, z: Expr) -> Expr:
    return exp(-(z**2)) / (z * sqrt(pi)) * _series(terms, lambda k: (-1) ** k * sp.rf(HALF, k), z**-2)


def _hankel(terms: int, n: Expr, z: Expr) -> Expr:
    """The factor by which K departs from its leading term; at -z, that of I."""
    return _series(
        terms, lambda k: rising(HALF - n, k) * rising(HALF + n, k) / (-2) ** k / sp.factorial(k), 1 / z
    )


def _bessel_i_far(terms: int, n: Expr, z: Expr) -> Expr:
    return exp(z) / sqrt(2 * pi * z) * _hankel(terms, n, -z)


def _bessel_near(sign: int, terms: int, facts: Facts, n: Expr, z: Expr) -> Expr | None:
    """I for a positive sign, and J for a negative one."""
    if not facts.positive(n + 1):
        return None
    series = _series(terms, lambda k: sp.Rational(sign, 4) ** k / (sp.factorial(k) * rising(n + 1, k)), z**2)
    return (z / 2) ** n / gamma(n + 1) * series


def _lambert_near(terms: int, facts: Facts, z: Expr) -> Expr:
    return z * _series(terms, lambda k: sp.S(-k - 1) ** k / sp.factorial(k + 1), z)


# The same for whole expansions, whose rules first take the number of terms that are wanted.
EXPANSIONS: dict[tuple[Expr, int], dict[Expr, Callable[..., Expr | None]]] = {
    (sp.erfc, 0): {oo: lambda k, _, z: _erfc_far(k, z), -oo: lambda k, _, z: 2 - _erfc_far(k, -z)},
    (sp.erf, 0): {oo: lambda k, _, z: 1 - _erfc_far(k, z), -oo: lambda k, _, z: _erfc_far(k, -z) - 1},
    (sp.besseli, 1): {
        oo: lambda k, _, n, z: _bessel_i_far(k, n, z),
        -oo: lambda k, _, n, z: (-1) ** n * _bessel_i_far(k, n, -z) if n.is_Integer else None,
        0: partial(_bessel_near, 1),
    },
    (sp.besselj, 1): {0: partial(_bessel_near, -1), oo: lambda k, _, n, z: BigO(z**-HALF)},
    (sp.besselk, 1): {oo: lambda k, _, n, z: exp(-z) * sqrt(pi / (2 * z)) * _hankel(k, n, z)},
    (sp.LambertW, 0): {0: _lambert_near},
}


def rules_for(function: Expr, place: int, terms: int) -> dict[Expr, Callable[..., Expr | None]]:
    """The rules for a function whose argument at this place varies, by that argument's limit."""
    whole = {point: partial(rule, terms) for point, rule in EXPANSIONS.get((function, place), {}).items()}
    return whole | ASYMPTOTES.get((function, place), {})
