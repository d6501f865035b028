"""What the plots draw, against SciPy."""

import sys
from functools import partial

import numpy as np
import pytest
import sympy as sp
from matplotlib.figure import Figure
from scipy import stats

import symbolic as sy
from symbolic.plotting import pictures
from symbolic.plotting.surfaces import Surface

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


def remarks(ax):
    return " ".join(text.get_text() for text in ax.texts)


@pytest.mark.parametrize("sd", [0.05, 0.3])
def test_a_likelihood_is_scaled_by_its_own_peak_wherever_that_lies(ax, sd):
    model = sy.Model(sy.Normal(p, sd=1), {p: sy.Normal(0, sd=sd)})
    drawn = curves(model.posterior([3, 4, 5]).plot(ax=ax))
    xs, ys = drawn["likelihood (scaled)"]
    assert ys == pytest.approx(drawn["posterior"][1].max() * np.exp(-1.5 * (xs - 4) ** 2), rel=1e-4)
    assert ("peaks off the plot, at 4." in remarks(ax)) == (xs.max() < 4) == (sd == 0.05)


def test_a_likelihood_ends_where_its_parameter_does(ax):
    drawn = curves(sy.Model(sy.Bernoulli(p), {p: sy.Beta(2, 2)}).posterior([1, 1, 1]).plot(ax=ax))
    xs, ys = drawn["likelihood (scaled)"]
    assert ys == pytest.approx(drawn["posterior"][1].max() * xs**3) and not remarks(ax)


@pytest.mark.parametrize("shapes", [(0.05, 0.2), (0.5, 0.5), (0.3, 0.02)])
def test_a_u_shaped_law_shows_both_arms(ax, shapes):
    _, ys = sy.plot(sy.Beta(*shapes), ax=ax).lines[0].get_data()
    top = ax.get_ylim()[1]
    assert ax.get_xlim() == (0, 1) and min(ys[0], ys[-1]) > top and ys.min() > top / 30


@pytest.mark.parametrize(
    ("law", "known"),
    [(sy.InverseGamma(0.5, scale=1), stats.invgamma(0.5)), (sy.Gamma(0.05, rate=1), stats.gamma(0.05))],
)
def test_the_mass_that_is_left_out_is_small_and_stated(ax, law, known):
    share = known.sf(sy.plot(law, ax=ax).get_xlim()[1])
    assert share < 0.05 and f"{share:.0%} of the law is off the plot" in remarks(ax)


def test_each_law_is_named_for_what_it_is():
    after = FAMILY.conjugate_prior(2, 0.5).update([1, 0])
    flat = sy.Model(sy.Normal(p, variance=q), {p: sy.Lebesgue(), q: sy.Lebesgue(0, sp.oo, 1 / q)})
    for plot, names in [
        (after.plot, ["posterior"]),
        (partial(after.plot, [1]), ["earlier posterior", "posterior", "likelihood (scaled)"]),
        (partial(flat.posterior([1, 2, 4, 7]).plot, p), ["posterior"]),
        (sy.Model(sy.Bernoulli(p), {p: sy.Beta(2, 2)}).posterior([]).plot, ["prior"]),
    ]:
        assert list(curves(plot(ax=Figure().subplots()))) == names


@pytest.mark.parametrize(
    ("law", "marginals"),
    [
        (sy.NormalGamma(1, 2, 3, rate=4), [stats.t(6, 1, (4 / 6) ** 0.5), stats.gamma(3, scale=1 / 4)]),
        (sy.NormalInverseGamma(0, 1, 1, scale=1), [stats.t(2), stats.invgamma(1)]),
        (sy.NormalGamma(10**4, 10**6, 10**6, rate=1), [stats.t(2e6, 1e4, 1e-6), stats.gamma(1e6)]),
        (sy.Dirichlet(0.5, 2, 0.7), [stats.beta(0.5, 2.7), stats.beta(2, 1.2)]),
        (
            sy.MultivariateNormal([2000, 0], covariance=[[1, -1.9999], [-1.9999, 4]]),
            [stats.norm(2000), stats.norm(0, 2)],
        ),
    ],
)
def test_contours_hold_their_share_and_marginals_are_right(law, marginals):
    surface, levels = Surface(law), np.array([0.05, 0.3, 0.5, 0.7, 0.95])
    for found, known in zip(surface.marginals(), marginals, strict=True):
        assert found.cdf(known.ppf(levels)) == pytest.approx(levels, abs=0.005)
        assert found.densities[0].pdf(known.ppf(levels)) == pytest.approx(
            known.pdf(known.ppf(levels)), rel=0.05
        )
    logs = surface.log_density(law.sample(20_000, seed=1).T[:2])
    assert [np.mean(logs > level) for level in surface.levels(levels)] == pytest.approx(levels, abs=0.015)


def test_a_pole_too_sharp_for_floats_is_refused():
    with pytest.raises(sy.Undecided, match="contours"):
        Surface(sy.Dirichlet(1, 1, 0.05))


def test_a_pair_is_drawn_in_the_order_asked(ax):
    model = sy.Model(sy.Normal(p, precision=q), {(p, q): sy.NormalGamma(0, 1, 2, rate=2)})
    top, _ = model.posterior([1, 2, 3]).plot((q, p), ax=ax).child_axes
    xs, ys = curves(top)["posterior"]
    assert ys == pytest.approx(stats.gamma(3.5, scale=1 / 4.5).pdf(xs), abs=0.01)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("$q$", "$p$")


def test_the_last_share_is_not_dropped_from_a_pair(ax):
    r = sp.Symbol("r", real=True)
    post = sy.Model(sy.Categorical([p, q, r]), {(p, q, r): sy.Dirichlet(1, 1, 1)}).posterior([0, 1, 1])
    with pytest.raises(sy.SymbolicError, match="r is 1 - p - q"):
        post.plot((q, r), ax=ax)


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
    assert sy.latex(sy.Beta(3.9, 0.1)) in formula.value


def test_constants_and_two_parameters_have_sliders_that_land_on_round_values():
    *sliders, formula = (
        sy.families.normal_mean().conjugate_prior(3, sp.Rational(1, 3)).explore().children[1].children
    )
    assert [(s.description, s.value) for s in sliders] == [("n0", 3), ("x0", 0.33), ("sigma", 1)]
    sliders[2].value = 2.9876
    assert sliders[2].value == 3 and sy.latex(sy.Normal(0.33, variance=3)) in formula.value
    *pair, formula = sy.families.normal_mean_precision().conjugate_prior().explore().children[1].children
    assert len(pair) == 3 and "NormalGamma" in formula.value
    for slider in (*sliders, *pair):
        assert all(
            end / slider.step == pytest.approx(round(end / slider.step)) for end in (slider.min, slider.value)
        )


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(sy.SymbolicError, match="pip install matplotlib"):
        pictures.plot_family(FAMILY)
