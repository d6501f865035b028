"""Bandit posteriors against the book, enumeration and quadrature."""

import itertools
import math
import pickle
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import integrate, special, stats

import symbolic as sy
from symbolic import Bandit, Bernoulli, Beta, Dirac, Gamma, Normal, Poisson

p, q, r, theta, m = sp.symbols("p q r theta m", real=True)
alpha, beta = sp.symbols("alpha beta", positive=True)
R, FLAT = sp.Rational, Beta(1, 1)
HISTORY = [("A", 1), ("A", 0), ("B", 1), ("A", 1)]
ARMS = {"A": Bernoulli(p), "B": Bernoulli(q)}
COINS = Bandit(ARMS, {p: FLAT, q: FLAT})
PLAYED, REWARDS = map(np.array, zip(*HISTORY, strict=True))


@pytest.mark.parametrize(
    "history",
    [
        (HISTORY,),
        (iter(HISTORY),),
        (PLAYED, REWARDS),
        ((PLAYED, REWARDS),),
        (pd.DataFrame({"reward": REWARDS, "arm": PLAYED}),),
    ],
)
def test_the_books_example_in_every_form(history):
    post = COINS.posterior(*history)
    assert (post[p], post[q]) == (Beta(3, 2), Beta(2, 1))
    assert post.probability_best() == {"A": R(2, 5), "B": R(3, 5)}
    assert (post.evidence, post.probability(p > q)) == (R(1, 24), R(2, 5))
    assert pickle.loads(pickle.dumps(post)).predictive == {"A": Bernoulli(0.6), "B": Bernoulli(R(2, 3))}


def test_two_rounds_as_rows_are_not_two_columns():
    bandit = Bandit([Bernoulli(p), Bernoulli(q)], {p: FLAT, q: FLAT})
    assert bandit.posterior(list(np.array([[0, 0], [1, 1]])))[q] == Beta(2, 1)
    assert bandit.posterior(list(np.array([[0, 1], [0, 1]])))[p] == Beta(3, 1)


def test_an_arm_never_played_keeps_its_prior():
    bandit = Bandit(
        {(0, 1): Poisson(p), None: Normal(q, sd=1)}, {p: Gamma(1, rate=1), q: sy.Laplace(0, scale=2)}
    )
    post = bandit.posterior([((0, 1), 3)])
    assert (post[p], post[q]) == (Gamma(4, rate=2), sy.Laplace(0, scale=2))


def test_arms_that_share_a_parameter():
    post = Bandit({"A": Bernoulli(p), "B": Bernoulli(1 - p)}, {p: FLAT}).posterior(
        [("A", 1), ("B", 0), ("B", 1)]
    )
    assert post[p] == Beta(3, 2)
    assert post.probability_best() == {"A": R(11, 16), "B": R(5, 16)}
    twins = Bandit([Bernoulli(p), Bernoulli(p), Bernoulli(q)], {p: Beta(2, 1), q: FLAT}).posterior([])
    assert twins.probability_best() == {0: R(1, 3), 1: R(1, 3), 2: R(1, 3)}


@pytest.mark.parametrize("seed", range(12))
def test_finitely_many_environments_against_enumeration(seed):
    rng, values = random.Random(seed), [Fraction(k, 4) for k in range(5)]
    half = Fraction(1, 2)
    if seed % 2:
        weights = {tuple(rng.choices(values, k=3)): rng.randint(1, 4) for _ in range(4)} | {(half,) * 3: 1}
        prior = {(p, q, r): sum(Dirac(point, weight) for point, weight in weights.items())}
    else:
        own = [{value: rng.randint(1, 4) for value in [half, *rng.sample(values, 2)]} for _ in range(3)]
        weights = {
            point: math.prod(w[v] for w, v in zip(own, point, strict=True))
            for point in itertools.product(*own)
        }
        prior = {s: sum(Dirac(*atom) for atom in w.items()) for s, w in zip((p, q, r), own, strict=True)}
    history = [(rng.randrange(3), rng.randrange(2)) for _ in range(4)]
    masses = {
        e: w * math.prod(e[arm] if reward else 1 - e[arm] for arm, reward in history)
        for e, w in weights.items()
    }
    total = sum(masses.values())
    post = Bandit([Bernoulli(s) for s in (p, q, r)], prior).posterior(history)
    assert post.evidence == total / sum(weights.values())
    assert post.expectation(p * q + r) == sum(w * (e[0] * e[1] + e[2]) for e, w in masses.items()) / total
    assert post[q].density(half) == sum(w for e, w in masses.items() if e[1] == half) / total
    best = {
        arm: sum(w / e.count(max(e)) for e, w in masses.items() if e[arm] == max(e)) / total
        for arm in range(3)
    }
    assert post.probability_best() == best


@pytest.mark.parametrize(
    ("arms", "prior", "means"),
    [
        (ARMS, {p: Beta(0.5, 0.5), q: Beta(0.5, 0.5)}, [stats.beta(2.5, 1.5), stats.beta(1.5, 0.5)]),
        (ARMS, {p: Beta(40, 30), q: Beta(300, 250)}, [stats.beta(42, 31), stats.beta(301, 250)]),
        (
            {"A": Poisson(p), "B": Poisson(q)},
            {p: Gamma(30, rate=30), q: Gamma(25, rate=24)},
            [stats.gamma(32, scale=1 / 33), stats.gamma(26, scale=1 / 25)],
        ),
        (
            {"A": sy.Exponential(rate=p), "B": Normal(q, sd=1)},
            {p: Gamma(1, rate=1), q: Normal(0, sd=1)},
            [stats.invgamma(4, scale=3), stats.norm(0.5, 0.5**0.5)],
        ),
        (
            {"A": sy.Binomial(3, p), "B": Bernoulli(q)},
            {p: FLAT, q: FLAT},
            [stats.beta(3, 8, scale=3), stats.beta(2, 1)],
        ),
    ],
)
def test_probability_best_against_quadrature(arms, prior, means):
    first, second = means
    expected = integrate.quad(lambda u: second.cdf(first.ppf(u)), 0, 1, epsrel=1e-9, limit=200)[0]
    found = Bandit(arms, prior).posterior(HISTORY).probability_best()
    assert [float(sy.evaluate(found[arm], digits=8)) for arm in "AB"] == pytest.approx(
        [expected, 1 - expected]
    )


def test_atoms_beside_densities_share_their_ties():
    post = Bandit(ARMS, {p: Dirac(0.5) + Beta(2, 1), q: Dirac(0.5) + FLAT}).posterior([])
    # Atom and atom, atom and density, density and atom, density and density.
    assert post.probability_best()["A"] == (R(1, 2) + R(1, 2) + R(3, 4) + R(2, 3)) / 4


def test_many_rounds_over_many_arms():
    rng, ps = np.random.default_rng(0), sp.symbols("p:30")
    played, rewards = rng.integers(0, 30, 200_000), rng.integers(0, 2, 200_000)
    post = Bandit([Bernoulli(s) for s in ps], dict.fromkeys(ps, FLAT)).posterior(played, rewards)
    wins, plays = np.bincount(played, rewards).astype(int), np.bincount(played)
    assert [post[s] for s in ps] == [Beta(1 + w, 1 + t - w) for w, t in zip(wins, plays, strict=True)]
    assert float(post.log_evidence) == pytest.approx(
        special.betaln(1 + wins, 1 + plays - wins).sum(), rel=1e-12
    )


@pytest.mark.parametrize(
    ("bandit", "history", "cause"),
    [
        (COINS, [("A", 1), ("C", 1)], "round 2 plays 'C', which is not an arm"),
        (COINS, [("A", 1), ("B", 1), ("A", 2)], "round 3, of arm 'A', is 2, which is outside"),
        (COINS, [("A", 1), ("B", math.nan)], "round 2, of arm 'B', is NaN"),
        (COINS, [("A", 1), ("B",)], "round 2 has 1 values"),
        (
            Bandit(ARMS, {(p, q): Dirac((1, 0)) + Dirac((0, 1))}),
            [("A", 1), ("A", 1), ("B", 1), ("A", 1)],
            "round 3.*probability zero",
        ),
        (Bandit({"A": Bernoulli(1), "B": Bernoulli(q)}, {q: FLAT}), HISTORY, "round 2.*probability zero"),
    ],
)
def test_errors_name_the_round(bandit, history, cause):
    with pytest.raises(sy.SymbolicError, match=cause):
        bandit.posterior(history)


@pytest.mark.parametrize("policy", [None, {"A": 0.3, "B": 0.7}, lambda a, x, u: 1 / (2 + x[u - 1] ** 2)])
def test_a_policy_cancels(policy):
    assert COINS.check_cancellation(policy).status == "proved"


@pytest.mark.parametrize(
    "policy",
    [{"A": p, "B": 1 - p}, lambda a, x, u: sp.Function("f")(a[u], q), lambda a, x, u: sp.Symbol("p") / 2],
)
def test_a_policy_that_sees_the_environment_does_not(policy):
    verdict = COINS.check_cancellation(policy)
    assert verdict.status == "refuted"
    assert "depends on the environment" in verdict.reason


@pytest.mark.parametrize(
    ("arm", "prior"),
    [
        (Bernoulli(theta), Beta(alpha, beta)),
        (Poisson(theta), Gamma(alpha, rate=beta)),
        (Normal(theta, sd=beta), Normal(m, variance=alpha)),
    ],
    ids=str,
)
def test_any_number_of_arms_and_rounds(arm, prior):
    verdict = Bandit.prove_posterior(arm, {theta: prior})
    assert verdict.status == "proved"
    ((key, law),) = verdict.posterior.items()
    played, rewards = [1, 2, 1, 1], [1, 1, 0, 1]
    concrete = Bandit({1: arm.subs({theta: p}), 2: arm.subs({theta: q})}, {p: prior, q: prior}).posterior(
        played, rewards
    )

    def written_out(total, number):
        terms = []
        for played_arm, reward in zip(played, rewards, strict=True):
            values = {
                e: played_arm if e.base.name == "a" else reward for e in total.function.atoms(sp.Indexed)
            }
            terms.append(total.function.subs(values).subs(key.indices[0], number))
        return sum(terms)

    for number, symbol in ((1, p), (2, q)):
        for name, value in law.parameters.items():
            small = value.xreplace({total: written_out(total, number) for total in value.atoms(sp.Sum)})
            assert sp.cancel(small - concrete[symbol].parameters[name]) == 0


def test_the_proof_for_any_number_of_arms_can_fail():
    def peeking(a, x, u):
        return sp.IndexedBase("theta")[a[u]]

    assert Bandit.prove_posterior(Bernoulli(theta), {theta: FLAT}, policy=peeking).status == "refuted"
    assert not Bandit.prove_posterior(Bernoulli(theta), {theta: sy.LogitNormal(0, sd=1)})
