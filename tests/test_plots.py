"""What the plots draw, against SciPy."""

import sys

import numpy as np
import pytest
import sympy as sp
from matplotlib.figure import Figure
from scipy import stats

import symbolic as sy
from symbolic.plotting import pictures

p, q = sp.symbols("p q", real=True)
FAMILY = sy.families.bernoulli()


@pytest.fixture
def ax():
    return Figure().subplots()


def curves(ax):
    return {line.get_label(): line.get_data() for line in ax.lines}


@pytest.mark.parametrize("size", [10, 1_000_000])
def test_prior_likelihood_and_posterior(size):
    data, wins = np.arange(size) % 5 == 0, size // 5
    model = sy.Model(sy.Bernoulli(p), {p: sy.Beta(2, 2)})
    for ax in (
        model.posterior(data).plot(ax=Figure().subplots()),
        pictures.plot_prior(FAMILY.conjugate_prior(2, 0.5), data, Figure().subplots()),
    ):
        drawn = curves(ax)
        xs, ys = drawn["posterior"]
        assert ys == pytest.approx(stats.beta(2 + wins, 2 + size - wins).pdf(xs))
        assert np.trapezoid(ys, xs) > 0.99 and ys.max() < ax.get_ylim()[1]
        xs, ys = drawn["likelihood (scaled)"]
        shape = stats.beta(1 + wins, 1 + size - wins).pdf(xs)
        assert ys / ys.max() == pytest.approx(shape / shape.max())


def test_a_is_drawn_on_its_domain_alone(ax):
    xs, ys = pictures.plot_family(FAMILY, ax=ax).lines[0].get_data()
    inside = (xs > 0) & (xs < 1)
    assert ys[inside] == pytest.approx(-np.log(1 - xs[inside]))
    assert not inside.all() and np.isnan(ys[~inside]).all()


def test_the_proper_region(ax):
    (region,) = pictures.plot_proper(FAMILY.conjugate_prior(), ax=ax).collections[0].get_paths()
    assert region.contains_points([(-1, 0.5), (3, 1.2), (3, 1.5), (-2.5, 0.5)]).tolist() == [
        True,
        True,
        False,
        False,
    ]


def test_a_history(ax):
    bandit = sy.Bandit({"A": sy.Bernoulli(p), "B": sy.Bernoulli(q)}, {p: sy.Beta(1, 1), q: sy.Beta(1, 1)})
    rounds, medians = curves(bandit.posterior([("A", 1), ("B", 0), ("A", 0)]).plot_history(ax=ax))["$p$"]
    assert list(rounds) == [0, 1, 2, 3]
    assert medians == pytest.approx([0.5, 0.5**0.5, 0.5**0.5, 0.5])


def test_sliders_stop_at_the_edge_of_the_proper_region():
    n0, x0, formula = pictures.explore(FAMILY.conjugate_prior(2, 0.5)).children[1].children
    x0.value = 4
    assert x0.value == pytest.approx(1.45)
    assert r"\mathrm{Beta}\left(\frac{39}{10}, \frac{1}{10}\right)" in formula.value


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(sy.SymbolicError, match="pip install matplotlib"):
        pictures.plot_family(FAMILY)
