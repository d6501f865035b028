"""Random reparametrisations, shifts and scalings of the catalogue, against the known transform.

With theta = g(phi), x = a*y + b and T scaled by c and shifted by d, the new A is A + d/c * eta at g(phi).
For an affine g the prior's region is the old one in the moved parameters; for another g, mpmath decides.
"""

import random

import oracle
import pytest
import sympy as sp
from sympy import Rational, exp, log, sqrt

import symbolic as sy
from symbolic.families import CATALOGUE

phi, y, n0, total = sp.symbols("phi y n0 total", real=True)
CONSTANTS = {"sigma": 2, "k": 3, "r": Rational(3, 2), "c": 2, "m": 3, "mu": 1}
GRID = [Rational(v) for v in ["-7", "-2", "-1", "-1/2", "0", "1/5", "1/2", "1", "3/2", "4"]]
FAMILIES = {name: make() for name, make in sorted(CATALOGUE.items())}
NAMES = [
    name for name, each in FAMILIES.items() if type(each) is sy.ExponentialFamily and len(each.thetas) == 1
]


def transformed(seed):
    generator = random.Random(seed)
    make = CATALOGUE[generator.choice(NAMES)]
    family = make(**{s.name: CONSTANTS[s.name] for s in make().free_symbols if s.name in CONSTANTS})
    a, b, c, d, p, q = (
        Rational(generator.choice([-3, -2, -1, 1, 2, 3]), generator.choice([1, 1, 2])) for _ in range(6)
    )
    g = generator.choice(
        [
            p * phi + q,
            p * phi,
            exp(p * phi),
            1 / phi,
            phi**2,
            sqrt(phi),
            log(phi),
            phi / (1 + phi),
            1 / (1 + exp(-phi)),
            1 - exp(-phi),
            phi**3,
        ]
    )
    x, parts = family.x, []
    for part in family.h.parts(x):
        scale, shift = (a, b) if isinstance(part, sy.Lebesgue) else (sp.sign(a), b.p)
        weight = part.weight.subs(x, scale * y + shift)
        if isinstance(part, sy.Dirac):
            parts.append(sy.Dirac((part.at - shift) / scale, weight))
        else:
            parts.append(
                type(part)(
                    *sorted((end - shift) / scale for end in (part.lower, part.upper)), weight * abs(scale)
                )
            )
    eta, T = family.eta.subs(family.theta, g) / c, c * family.T.subs(x, scale * y + shift) + d
    return family, sy.ExponentialFamily(sum(parts), eta, T, y, phi, given=defined(g)), g, c, d


def defined(g):
    return {
        log(phi): phi > 0,
        sqrt(phi): phi >= 0,
        1 / phi: sp.Ne(phi, 0),
        phi / (1 + phi): sp.Ne(phi, -1),
    }.get(g, sp.true)


def check(seed):
    """Returns which of A, the domain and the region were decided. Anything decided must be right."""
    old, new, g, c, d = transformed(seed)
    try:
        domain = new.domain
    except sy.Undecided:
        return False, False, False
    for value in GRID:
        at = g.subs(phi, value)
        inside = bool(at.is_real and old.domain.subs(old.theta, at))
        assert bool(sy.evaluate(domain, {phi: value})) == inside, (new, domain, value)
        if inside and abs(at) < 1000:
            expected = sp.N((old.A + d / c * old.eta).subs(old.theta, at), 30)
            assert abs(sy.evaluate(new.A, {phi: value}) - expected) < 1e-10 * (1 + abs(expected)), (
                new,
                new.A,
                value,
            )
    if domain is sp.false:
        return True, True, True
    try:
        region = new.conjugate_prior(n0, total=total).proper_when
    except sy.Undecided:
        return True, not new.A.has(sp.Integral, sp.Sum), False
    generator = random.Random(seed)
    for count, old_total in ((generator.choice(GRID[1:]), generator.choice(GRID)) for _ in range(6)):
        expected = proper(old, g, domain, count, old_total)
        found = sy.evaluate(region, {n0: count, total: c * old_total + d * count})
        assert expected is None or bool(found) == expected, (new, region, count, old_total)
    return True, not new.A.has(sp.Integral, sp.Sum), True


def proper(old, g, domain, count, old_total):
    if g.is_polynomial(phi) and sp.degree(g, phi) == 1:
        return bool(old.conjugate_prior(n0, total=total).proper_when.subs({n0: count, total: old_total}))
    if old.A.has(sp.Piecewise, sp.LambertW, sp.besseli, sp.zeta):
        return None
    kernel, pieces = (old_total * old.eta - count * old.A).subs(old.theta, g), domain.as_set() & sp.Reals
    intervals = [
        piece for piece in (pieces.args if isinstance(pieces, sp.Union) else [pieces]) if piece.measure
    ]
    verdicts = [oracle.log_converges(kernel, phi, piece.inf, piece.sup) for piece in intervals]
    return False if False in verdicts or not verdicts else None if None in verdicts else True


@pytest.mark.parametrize("seed", range(40))
def test_transformed_family(seed):
    with sy.time_limit(100):
        assert check(seed) == (True, True, True)


if __name__ == "__main__":
    results = [check(seed) for seed in range(1000)]
    print(
        {
            name: sum(column) / len(results)
            for name, column in zip(("domain", "A", "region"), zip(*results, strict=True), strict=True)
        }
    )
