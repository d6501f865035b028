"""Curves, laws and regions on Matplotlib axes. Values come from Arb, so nothing overflows."""

import math
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, fmpq

from symbolic.algebra.building import symbols_of
from symbolic.algebra.precision import precision
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import SymbolicError, Undecided, Undefined
from symbolic.numerics.compiling import Numerical
from symbolic.printing.latex import latex
from symbolic.probability.laws.mixture import Atom, weighted_laws

POINTS = 400
# The mass that a plot leaves out on each side.
TAIL = 0.002
Window = tuple[float, float]


def library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        package = name.partition(".")[0]
        raise SymbolicError(
            f"this needs {package}: run `pip install {package}`, or install with the extra [plot]"
        ) from None


def axes(ax: Any = None) -> Any:
    ax = (
        library("matplotlib.pyplot").subplots(figsize=(6.4, 3.8), layout="constrained")[1]
        if ax is None
        else ax
    )
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def legend(ax: Any) -> None:
    """Above the axes, where it covers nothing."""
    ax.legend(
        frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=5, borderaxespad=0, columnspacing=1.2
    )


def label(thing: Any) -> str:
    """Mathematics for a label, or plain text if Matplotlib cannot set it."""
    from symbolic.printing.text import text

    try:
        library("matplotlib.mathtext").MathTextParser("path").parse(tex := f"${latex(thing)}$")
    except ValueError:
        return text(thing).replace("$", r"\$")
    return tex


def function(expr: Expr, xs: Sequence[Symbol]) -> Callable[..., Any]:
    """An expression or a condition as a function of floats. It gives None where there is no value."""
    if loose := sorted(map(str, symbols_of(expr) - set(xs))):
        raise SymbolicError(f"a plot needs numbers in place of {', '.join(loose)}")
    program = Numerical(24).compile(expr)

    def value(*point: float) -> Any:
        checkpoint()
        try:
            with precision(100):
                found = program(
                    {x: fmpq(*float(at).as_integer_ratio()) for x, at in zip(xs, point, strict=True)}
                )
                return found if isinstance(found, bool) else arb(found)
        except (Undecided, Undefined):
            return None

    return value


def floats(values: Sequence[Any], peak: float | None = None) -> Any:
    """The values as an array, scaled to have a given peak."""
    top = max((value.mid() for value in values if value is not None), default=arb(0))
    scale = peak / top if peak is not None and top > 0 else 1
    return np.array([math.nan if value is None else float(value * scale) for value in values])


def window_of(law: Any) -> Window:
    """Where nearly all of a law's mass lies, but for the far reach of a heavy tail."""
    if len(terms := weighted_laws(law)) > 1:
        lows, highs = zip(
            *(window_of(part) for weight, part in terms if float(weight) > TAIL / len(terms)), strict=True
        )
        return min(lows), max(highs)
    low, first, third, high = map(float, law.to_scipy().ppf([TAIL, 0.25, 0.75, 1 - TAIL]))
    reach = 6 * (third - first) or math.inf
    return max(low, first - reach), min(high, third + reach)


def framing(main: Window, other: Window | None, law: Any) -> Window:
    """A window that shows `main`, and `other` too unless that would dwarf it."""
    low, high = main
    size = high - low or 1.0
    if other and max(high, other[1]) - min(low, other[0]) < 12 * size:
        low, high = min(low, other[0]), max(high, other[1])
    margin = (high - low or 1.0) / 12
    bounds = [part.bounds for _, part in weighted_laws(law) if not part.discrete]
    if len(bounds) < len(weighted_laws(law)):
        return low - margin, high + margin
    return max(low - margin, min(float(b[0]) for b in bounds)), min(
        high + margin, max(float(b[1]) for b in bounds)
    )


def grid(window: Window, *dense: Window) -> Any:
    """Points strictly inside a window, with as many again in each narrow part of it."""
    points = np.concatenate([np.linspace(*part, POINTS + 2)[1:-1] for part in (window, *dense)])
    return np.unique(points[(points > window[0]) & (points < window[1])])


def draw_law(ax: Any, law: Any, window: Window, name: str, color: str, fill: bool = False) -> float:
    """A density as a curve and probabilities as stems. Returns the height that the axes should allow."""
    terms = [(float(weight), part) for weight, part in weighted_laws(law)]
    smooth = [(weight, part) for weight, part in terms if not part.discrete]
    masses: dict[float, float] = {}
    for weight, part in (term for term in terms if term[1].discrete):
        places = [float(part.at)] if isinstance(part, Atom) else np.unique(np.round(grid(window)))
        for at, mass in zip(
            places, [1.0] if isinstance(part, Atom) else part.to_scipy().pmf(places), strict=True
        ):
            masses[at] = masses.get(at, 0.0) + weight * mass
    masses = {at: mass for at, mass in masses.items() if mass > 0}
    height = max(masses.values(), default=0.0)
    if masses:
        ax.vlines(
            list(masses), 0, list(masses.values()), color=color, alpha=0.8, linewidth=2.5 if fill else 1
        )
        ax.plot(list(masses), list(masses.values()), "o", color=color, label=None if smooth else name)
    if smooth:
        xs = grid(window, *(window_of(part) for _, part in smooth if len(smooth) > 1 or fill))
        ys = sum(weight * part.to_scipy().pdf(xs) for weight, part in smooth)
        ax.plot(xs, ys, color=color, label=name)
        if fill:
            ax.fill_between(xs, ys, color=color, alpha=0.15, linewidth=0)
        # A pole at an end of the support would flatten everything else.
        peak = float(np.nanmax(ys))
        at_end = int(np.nanargmax(ys)) in (0, len(xs) - 1)
        height = max(height, min(peak, 3 * float(np.nanquantile(ys, 0.95))) if at_end else peak)
    return height


def draw_beliefs(
    ax: Any, x: Symbol, posterior: Any, prior: Any = None, shapes: Mapping[str, Expr] | None = None
) -> Any:
    """A posterior, its prior, and any curves in x whose height means nothing, such as the likelihood."""
    window = framing(window_of(posterior), prior and window_of(prior), prior or posterior)
    before = draw_law(ax, prior, window, "prior", "C0") if prior else 0.0
    height = draw_law(
        ax,
        posterior,
        window,
        "posterior" if prior or shapes else "prior",
        "C1" if prior or shapes else "C0",
        fill=True,
    )
    xs = grid(window, window_of(posterior))
    for (name, shape), color in zip((shapes or {}).items(), ("C2", "C0"), strict=False):
        ax.plot(
            xs,
            floats(list(map(function(shape, [x]), xs)), height),
            "--",
            color=color,
            label=f"{name} (scaled)",
        )
    ax.set(
        xlim=window,
        ylim=(0, 1.08 * max(height, before)),
        xlabel=label(x),
        ylabel="probability" if posterior.discrete else "density",
    )
    legend(ax)
    return ax


def draw_function(ax: Any, expr: Expr, x: Symbol, domain: Condition, window: Window) -> Any:
    """A function over its domain. What lies outside the domain is shaded."""
    xs = grid(window)
    inside = np.array([bool(value) for value in map(function(domain, [x]), xs)])
    value = function(expr, [x])
    ax.plot(xs, floats([value(at) if within else None for at, within in zip(xs, inside, strict=True)]))
    if not inside.all():
        ax.fill_between(
            xs,
            0,
            1,
            where=~inside,
            color="0.92",
            transform=ax.get_xaxis_transform(),
            label="outside the domain",
        )
        legend(ax)
    ax.set(xlim=window, xlabel=label(x))
    return ax


def draw_region(ax: Any, condition: Condition, xs: Sequence[Symbol], windows: Sequence[Window]) -> Any:
    """Where a condition on two variables holds."""
    across, up = (np.linspace(*window, 241) + 1e-7 * shift for shift, window in enumerate(windows, 1))
    holds = function(sp.S(condition), xs)
    inside = np.array([[float(bool(holds(a, b))) for a in across] for b in up])
    ax.contourf(across, up, inside, levels=[0.5, 1.5], colors=["C0"], alpha=0.35)
    for draw in (ax.axhline, ax.axvline):
        draw(0, color="0.6", linewidth=0.6)
    ax.set(xlim=windows[0], ylim=windows[1], xlabel=label(xs[0]), ylabel=label(xs[1]))
    return ax
