"""What to draw of families, priors, posteriors and bandit histories. Each plot returns its axes."""

from typing import Any

import numpy as np
import sympy as sp

from symbolic.algebra.building import symbols_of
from symbolic.algebra.scalar.regions import relations_in
from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import Divergent, SymbolicError
from symbolic.integration.regions import declared_range, restricted
from symbolic.plotting import figures
from symbolic.plotting.figures import Window, axes, label
from symbolic.plotting.sliders import explorer
from symbolic.printing.notation import conditional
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


def plot_prior(prior: Any, data: Any = None, ax: Any = None) -> Any:
    """A conjugate prior, and with data the likelihood and the posterior."""
    theta = _only_parameter(prior.family)
    if data is None:
        return figures.draw_beliefs(axes(ax), theta, prior.law)
    after, family = prior.update(data), prior.family
    log = (
        sum((new - old) * eta for new, old, eta in zip(after.totals, prior.totals, family.etas, strict=True))
        - (after.n0 - prior.n0) * family.A
    )
    likelihood = restricted(sp.exp(log, evaluate=False), family.domain)
    return figures.draw_beliefs(axes(ax), theta, after.law, prior.law, {"likelihood": likelihood})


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
    """Sliders for n0 and x0 that keep the prior proper."""
    family, theta = prior.family, _only_parameter(prior.family)
    free = family.conjugate_prior()
    symbols = [free.n0, *np.atleast_1d(free.x0)]
    if loose := sorted(map(str, family.free_symbols - {theta, *family.xs})):
        raise SymbolicError(f"the sliders need numbers in place of {', '.join(loose)}")
    if prior.n0 != 0 and not symbols_of(sp.Tuple(prior.n0, *prior.totals)):
        start = dict(zip(symbols, [prior.n0, *(total / prior.n0 for total in prior.totals)], strict=True))
    else:
        start = next(points_in(sp.And(free.proper_when, free.n0 > 1), symbols), dict.fromkeys(symbols, 1))

    def show(point: dict[Symbol, Expr], ax: Any) -> Any:
        n0, *x0 = (point[symbol] for symbol in symbols)
        here = family.conjugate_prior(n0=n0, x0=x0 if len(x0) > 1 else x0[0])
        plot_prior(here, ax=ax).get_legend().remove()
        return here.distribution or here.kernel

    return explorer({symbol: round(float(start[symbol]), 2) for symbol in symbols}, free.proper_when, show)


def plot_posterior(posterior: Any, parameter: Any, ax: Any) -> Any:
    ax = axes(ax)
    if parameter is None and len(posterior.parameters) > 1:
        return _side_by_side(posterior, ax)
    x = posterior.parameter(posterior.parameters[0] if parameter is None else parameter)
    group, shapes = posterior.group_of(x), {}
    if group.xs == [x]:
        told = group.information
        log = sp.Add(*(weight * value for weight, value in told.terms))
        shapes["likelihood"] = restricted(
            sp.Mul(sp.exp(log, evaluate=False), *told.factors, evaluate=False), told.condition
        )
    try:
        prior = posterior.setting.posterior([])[x]
    except Divergent:
        pieces, prior = group.blocks[0].pieces, None
        if shapes and len(pieces) == 1:
            shapes["prior"] = restricted(pieces[0].density, pieces[0].support)
    return figures.draw_beliefs(ax, x, posterior[x], prior, shapes)


def _side_by_side(posterior: Any, ax: Any) -> Any:
    laws = {x: posterior[x] for x in _few(posterior.parameters)}
    windows = [figures.framing(figures.window_of(law), None, law) for law in laws.values()]
    window = min(low for low, _ in windows), max(high for _, high in windows)
    heights = [
        figures.draw_law(ax, law, window, label(x), f"C{i}", fill=True)
        for i, (x, law) in enumerate(laws.items())
    ]
    ax.set(xlim=window, ylim=(0, 1.08 * max(heights)), ylabel="posterior")
    figures.legend(ax)
    return ax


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
