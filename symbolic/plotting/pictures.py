"""What to draw of families, priors, posteriors and bandit histories. Each plot returns its axes."""

from typing import Any

import numpy as np
import sympy as sp

from symbolic.algebra.building import conjuncts, substitute, symbols_of
from symbolic.algebra.inputs import listed
from symbolic.algebra.scalar.regions import relations_in
from symbolic.algebra.types import Condition, Point, Symbol
from symbolic.deadline import attempt
from symbolic.errors import Divergent, SymbolicError
from symbolic.integration.regions import declared_range, restricted
from symbolic.plotting import figures
from symbolic.plotting.beliefs import Belief, draw_beliefs, draw_side_by_side, has_surface
from symbolic.plotting.figures import Window, axes, label
from symbolic.plotting.sliders import explorer, is_within
from symbolic.printing.notation import conditional
from symbolic.probability.laws.law import Law, coordinates
from symbolic.proving.scalar.witnesses import points_in

MOST_CURVES = 10
MOST_MOMENTS = 60


def _only_parameter(family: Any) -> Symbol:
    if len(family.thetas) > 1:
        raise SymbolicError("this plot is for a family with one parameter")
    return family.thetas[0]


def plot_family(family: Any, window: Window | None = None, ax: Any = None) -> Any:
    """A over its domain."""
    theta, domain = _only_parameter(family), family.domain
    lower, upper = declared_range(theta)
    domain = sp.And(
        domain, *(sp.Gt(way * theta, 0, evaluate=False) for way, end in ((1, lower), (-1, upper)) if end == 0)
    )
    if window is None:
        ends = [
            float(side)
            for part in relations_in(domain)
            if theta in part.args
            for side in part.args
            if side.is_number
        ] or [0.0]
        size = max(ends) - min(ends)
        inside = figures.function(domain, [theta])
        before, after = (
            4 * max(size, 1) if inside(end + way * 1e-6) else (size or 4) / 8
            for end, way in ((min(ends), -1), (max(ends), 1))
        )
        window = min(ends) - before, max(ends) + after
    ax = figures.draw_function(axes(ax), family.A, theta, domain, window)
    ax.set_ylabel(label(conditional("A", theta)))
    return ax


def plot(law: Any, *names: Any, ax: Any = None) -> Any:
    """Draw a law: a curve or stems for one variable, and contours with marginals for two. Needs matplotlib.

    `names` label the axes.
    """
    if not isinstance(law, Law):
        raise SymbolicError(f"plot draws a law, and {law!r} is not one")
    law.require_numbers()
    xs = [sp.Symbol(x) if isinstance(x, str) else x for x in names or coordinates(law.dimension)]
    if len(xs) != law.dimension:
        raise SymbolicError(f"{law} is a law of {law.dimension} variables, not {len(xs)}")
    return _without_legend(draw_beliefs(axes(ax), xs, Belief("law", law)))


def _without_legend(ax: Any) -> Any:
    for each in (ax, *ax.child_axes):
        if each.get_legend():
            each.get_legend().remove()
    return ax


def _name(prior: Any) -> str:
    return "posterior" if prior.is_posterior else "prior"


def plot_prior(prior: Any, data: Any = None, ax: Any = None) -> Any:
    """A conjugate prior, and with data the likelihood and the posterior."""
    family = prior.family
    if data is None:
        return draw_beliefs(axes(ax), family.thetas, Belief(_name(prior), prior.law))
    after = prior.update(data)
    log = (
        sum((new - old) * eta for new, old, eta in zip(after.totals, prior.totals, family.etas, strict=True))
        - (after.n0 - prior.n0) * family.A
    )
    before = Belief("earlier posterior" if prior.is_posterior else "prior", prior.law)
    shapes = {"likelihood": restricted(sp.exp(log, evaluate=False), family.domain)}
    return draw_beliefs(axes(ax), family.thetas, before, Belief("posterior", after.law), shapes=shapes)


def plot_proper(prior: Any, n0: Window = (-3, 5), x0: Window = (-2, 3), ax: Any = None) -> Any:
    """The region of (n0, x0) where the family's prior is proper."""
    if len(prior.totals) > 1:
        raise SymbolicError("this plot is for a family with one statistic")
    free = prior.family.conjugate_prior()
    ax = figures.draw_region(axes(ax), free.proper_when, [free.n0, free.x0], [n0, x0])
    if prior.n0 != 0 and prior.n0.is_number and prior.x0.is_number:
        ax.plot(float(prior.n0), float(prior.x0), "o", color="C1")
    ax.set_title("Where the prior is proper", loc="left", fontsize="medium")
    return ax


def explore(prior: Any) -> Any:
    """Sliders for n0, x0 and the family's constants, which keep the prior proper."""
    family = prior.family
    if len(family.thetas) > 2:
        raise SymbolicError("the sliders are for a family with one parameter or two")
    free = family.conjugate_prior()
    if attempt(lambda: free.proper_when) is None:
        # More is known for a positive count.
        free = family.conjugate_prior(n0=sp.Symbol(free.n0.name, positive=True))
    own = [free.n0, *listed(free.x0)]
    constants = sorted({*free.law.free_symbols, *symbols_of(free.proper_when)} - set(own), key=str)
    asked = conjuncts(free.proper_when, *family.partition.constants.conditions)
    region = sp.And(*(part for part in asked if symbols_of(part) <= {*own, *constants}))
    values = [prior.n0, *(total / prior.n0 for total in prior.totals)] if prior.n0 != 0 else own
    stated = {symbol: value for symbol, value in zip(own, values, strict=True) if value.is_number}

    def show(start: Point, point: Point, ax: Any) -> Any:
        first = [Belief("at the start", free.law.subs(start))] if point != start else []
        law = free.law.subs(point)
        draw_beliefs(ax, family.thetas, *first, Belief(_name(prior), law))
        return law

    return explorer(_start([*own, *constants], stated, region), region, show)


def _start(symbols: list[Symbol], stated: Point, region: Condition) -> Point:
    """A point of the region, with a plain value for each symbol that has none. The first is n0."""
    rest = [symbol for symbol in symbols if symbol not in stated]
    found = next(points_in(substitute(region, stated), rest), None) if rest else {}
    if found is None:
        raise SymbolicError("no numbers were found that make this prior proper")
    point = {symbol: {**found, **stated}[symbol] for symbol in symbols}
    for symbol in rest * 2:
        plain = (
            [5] * (symbol == symbols[0]) + [10] * bool(symbol.is_integer) + [1, 2, sp.S.Half, 0, -1, 5, -2]
        )
        choices = ({**point, symbol: sp.S(value)} for value in plain)
        point = next((c for c in choices if is_within(region, c)), point)
    return point


def plot_posterior(posterior: Any, parameter: Any, ax: Any) -> Any:
    xs = posterior.parameters if parameter is None else list(map(posterior.parameter, listed(parameter)))
    group, ax = posterior.group_of(xs[0]), axes(ax)
    is_joint = len(xs) == 2 and (parameter is not None or set(xs) == set(group.xs) and has_surface(group.law))
    if len(xs) > 1 and not is_joint:
        return draw_side_by_side(ax, {x: posterior[x] for x in _few(xs)})
    if all(sample.size == 0 for sample in posterior.data):
        return draw_beliefs(ax, xs, Belief("prior", posterior[xs]))
    shapes, before = {}, []
    if group.xs == xs:
        told = group.information
        log = sp.Add(*(weight * value for weight, value in told.terms))
        valid = conjuncts(*(likelihood.law.valid for likelihood in posterior.setting.likelihoods))
        where = sp.And(told.condition, *(c for c in valid if symbols_of(c) == set(xs)))
        shapes["likelihood"] = restricted(
            sp.Mul(sp.exp(log, evaluate=False), *told.factors, evaluate=False), where
        )
    try:
        before.append(Belief("prior", posterior.setting.posterior([])[xs]))
    except Divergent:
        if shapes and len(pieces := group.blocks[0].pieces) == 1:
            shapes["prior"] = restricted(pieces[0].density, pieces[0].support)
    return draw_beliefs(ax, xs, *before, Belief("posterior", posterior[xs]), shapes=shapes)


def _few(parameters: list[Symbol]) -> list[Symbol]:
    if len(parameters) > MOST_CURVES:
        raise SymbolicError(f"a plot holds at most {MOST_CURVES} parameters; name those to draw")
    return parameters


def plot_history(posterior: Any, parameters: Any, ax: Any) -> Any:
    xs = _few(
        [posterior.parameter(x) for x in np.atleast_1d(parameters)]
        if parameters is not None
        else posterior.parameters
    )
    size, rounds, bands = len(posterior.played), [], []
    # Beliefs change fastest at first, so a long history is drawn on a log scale.
    long = size > 500
    spaced = np.geomspace(1, size, MOST_MOMENTS // 2) if long else np.linspace(0, size, MOST_MOMENTS + 1)
    for count in np.unique(np.round(spaced).astype(int)):
        try:
            then = posterior.setting.posterior(posterior.played[:count], posterior.rewards[:count])
        except Divergent:
            continue  # An improper prior needs some data first.
        rounds.append(count)
        bands.append([then[x].to_scipy().ppf([0.05, 0.5, 0.95]) for x in xs])
    ax = axes(ax)
    for i, x in enumerate(xs):
        low, middle, high = np.array(bands)[:, i].T
        ax.plot(rounds, middle, color=f"C{i}", label=label(x))
        ax.fill_between(rounds, low, high, color=f"C{i}", alpha=0.15, linewidth=0)
    ax.set(xlabel="round", ylabel="median and 90% interval", xscale="log" if long else "linear")
    ax.margins(x=0)
    figures.legend(ax)
    return ax
