"""The incomplete Beta and Gamma balls are tight, and agree with SciPy, at small and large parameters."""

import random

import pytest
from flint import arb
from scipy import special

from symbolic.algebra.incomplete import incomplete_beta, lower_gamma


def test_against_scipy():
    rng = random.Random(0)
    for _ in range(300):
        a, b = (10 ** rng.uniform(-1, 5) for _ in range(2))
        x = rng.choice([rng.random(), rng.betavariate(a, b)])
        pairs = [
            (incomplete_beta(arb(a), arb(b), arb(0), arb(x), 1), special.betainc(a, b, x)),
            (lower_gamma(arb(a), arb(2 * a * x)) / arb(a).gamma(), special.gammainc(a, 2 * a * x)),
        ]
        for ball, expected in pairs:
            assert float(ball) == pytest.approx(expected, rel=1e-7, abs=1e-250)
            assert ball.rel_accuracy_bits() > 20
