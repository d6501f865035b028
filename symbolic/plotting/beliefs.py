"""Priors, posteriors and likelihoods on axes. A caption says whatever the window leaves out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import SymbolicError
from symbolic.plotting.figures import Window, caption, grid, label, legend, library
from symbolic.plotting.profiles import Profile, framing, hull
from symbolic.plotting.shapes import Shape
from symbolic.plotting.surfaces import Surface

SHARES = (0.95, 0.8, 0.5)
# Less mass than this may lie off the plot without remark.
NOTICEABLE = 0.01
_COLORS = {
    "prior": "C0",
    "posterior": "C1",
    "likelihood": "C2",
    "earlier posterior": "C0",
    "at the start": "0.6",
}


@dataclass(frozen=True)
class Belief:
    name: str
    law: Any

    @property
    def color(self) -> str:
        return _COLORS.get(self.name, "C0")


def has_surface(law: Any) -> bool:
    return all(part.dimension == part.continuous_count == 2 for _, part in law.summands)


def draw_beliefs(
    ax: Any, xs: Sequence[Symbol], *beliefs: Belief, shapes: Mapping[str, Expr] | None = None
) -> Any:
    """The last belief is the subject. `shapes` are curves in one variable whose height means nothing."""
    if len(xs) == 1:
        return _draw_curves(ax, xs[0], beliefs, shapes or {})
    if not has_surface(beliefs[-1].law):
        raise SymbolicError("a joint plot is for a density in two variables; plot each marginal on its own")
    return _draw_contours(ax, xs, [belief for belief in beliefs if has_surface(belief.law)])


def _left_out(name: str, share: float) -> str:
    amount = f"{share:.0%}" if share < 0.995 else "nearly all"
    return f"{amount} of {name} is off the plot" if share >= NOTICEABLE else ""


def _subject(belief: Belief) -> str:
    return f"the law {belief.name}" if belief.name.startswith("at ") else f"the {belief.name}"


def _draw_profile(ax: Any, profile: Profile, window: Window, name: str, color: str, fill: bool) -> float:
    """A density as a curve and probabilities as stems. Returns the height that the axes should allow."""
    masses = profile.stems(window)
    height = max(masses.values(), default=0.0)
    if profile.atoms or profile.lattices:
        ax.vlines(
            list(masses), 0, list(masses.values()), color=color, alpha=0.8, linewidth=2.5 if fill else 1
        )
        ax.plot(
            list(masses), list(masses.values()), "o", color=color, label=None if profile.densities else name
        )
    if profile.densities:
        xs, ys, top = profile.curve(window)
        ax.plot(xs, ys, color=color, label=name)
        if fill:
            ax.fill_between(xs, ys, color=color, alpha=0.15, linewidth=0)
        height = max(height, top)
    return height


def _finish(ax: Any, profiles: Sequence[Profile], window: Window, height: float) -> None:
    has_stems, has_curves = any(p.atoms or p.lattices for p in profiles), any(p.densities for p in profiles)
    unit = "density" + ", or a stem's probability" * has_stems if has_curves else "probability"
    ax.set(xlim=window, ylim=(0, 1.08 * height), ylabel=unit)
    if not has_curves and all(at.is_integer() for profile in profiles for at, _ in profile.atoms):
        ax.locator_params("x", integer=True)
    legend(ax)


def _poles(name: str, profile: Profile, window: Window) -> str:
    poles = sorted({p for density in profile.densities for p in density.poles if window[0] <= p <= window[1]})
    return f"{name} is unbounded at {' and '.join(f'{p:g}' for p in poles)}" if poles else ""


def _draw_curves(ax: Any, x: Symbol, beliefs: Sequence[Belief], shapes: Mapping[str, Expr]) -> Any:
    *others, main = profiles = [Profile.of(belief.law) for belief in beliefs]
    curves = {name: Shape(expr, x, main.window) for name, expr in shapes.items()}
    bounds = hull([profile.bounds for profile in profiles])
    half = (main.window[1] - main.window[0]) / 2
    tops = (c.peak for c in curves.values() if c.peak is not None and bounds[0] <= c.peak <= bounds[1])
    peaks = [(top - half, top + half) for top in tops]
    window = framing(main.window, [*peaks, *(other.window for other in others)], bounds)
    heights, remarks = [], []
    for belief, profile in zip(beliefs, profiles, strict=True):
        heights.append(_draw_profile(ax, profile, window, belief.name, belief.color, fill=profile is main))
        name = _subject(belief)
        remarks += [_left_out(name, profile.outside(window)), _poles(name, profile, window)]
    for name, curve in curves.items():
        xs = grid(window, main.window)
        ax.plot(xs, curve.heights(xs, heights[-1]), "--", color=_COLORS[name], label=f"{name} (scaled)")
        remarks.append(curve.remark(name, window))
    ax.set_xlabel(label(x))
    _finish(ax, profiles, window, max(heights))
    caption(ax, remarks)
    return ax


def draw_side_by_side(ax: Any, laws: Mapping[Symbol, Any]) -> Any:
    profiles = {label(x): Profile.of(law) for x, law in laws.items()}
    window = hull([framing(profile.window, [], profile.bounds) for profile in profiles.values()])
    heights = [
        _draw_profile(ax, profile, window, name, f"C{i}", fill=True)
        for i, (name, profile) in enumerate(profiles.items())
    ]
    _finish(ax, list(profiles.values()), window, max(heights))
    caption(ax, [_left_out(f"the law of {name}", p.outside(window)) for name, p in profiles.items()])
    return ax


def _draw_contours(ax: Any, xs: Sequence[Symbol], beliefs: Sequence[Belief]) -> Any:
    """The smallest regions that hold each share of the mass, with the marginals along the edges."""
    surfaces = [Surface(belief.law) for belief in beliefs]
    marginals = [surface.marginals() for surface in surfaces]
    windows = [
        framing(
            main.window, [other.window for other in others], hull([p.bounds for p in (main, *others)]), most=4
        )
        for *others, main in zip(*marginals, strict=True)
    ]
    top, side = ax.inset_axes([0, 1.02, 1, 0.2], sharex=ax), ax.inset_axes([1.01, 0, 0.13, 1], sharey=ax)
    remarks, heights = ["the contours hold 50%, 80% and 95% of the mass"], []
    for belief, surface, (across, up) in zip(beliefs, surfaces, marginals, strict=True):
        is_main, color = belief is beliefs[-1], belief.color
        _draw_levels(ax, surface, windows, color, fill=is_main)
        places, densities, width = up.curve(windows[1])
        side.plot(densities, places, color=color)
        side.fill_betweenx(places, densities, color=color, alpha=0.15 * is_main, linewidth=0)
        heights.append((_draw_profile(top, across, windows[0], belief.name, color, is_main), width))
        remarks.append(_left_out(_subject(belief), surface.outside(windows)))
    height, width = 1.08 * np.max(heights, axis=0)
    top.set(ylim=(0, height), yticks=[])
    side.set(xlim=(0, width), xticks=[])
    for edge, hidden in ((top, ["left"]), (side, ["bottom"])):
        edge.spines[["top", "right", *hidden]].set_visible(False)
        edge.tick_params(labelbottom=False, labelleft=False)
    ax.set(xlim=windows[0], ylim=windows[1], xlabel=label(xs[0]), ylabel=label(xs[1]))
    # An offset or a scale for the ticks would be hidden behind a marginal.
    ax.ticklabel_format(axis="y", style="plain", useOffset=False)
    ax.locator_params(nbins=6)
    legend(top)
    caption(ax, remarks)
    return ax


def _draw_levels(ax: Any, surface: Surface, windows: Sequence[Window], color: str, fill: bool) -> None:
    is_single = len(surface.parts) == 1
    points = surface.parts[0][1].points if is_single else np.meshgrid(*map(grid, windows))
    logs, levels = surface.log_density(points), np.unique(surface.levels(SHARES))
    if np.ptp(logs[np.isfinite(logs)]) < 1e-9:
        # A level density has no region that is likelier than another, so its whole support is drawn.
        levels = levels[:1] - 1
    logs = np.maximum(logs, levels[0] - 50)
    if fill:
        shades = [library("matplotlib.colors").to_rgba(color, alpha) for alpha in (0.12, 0.25, 0.42)]
        ax.contourf(*points, logs, levels=[*levels, logs.max() + 1], colors=shades)
    ax.contour(*points, logs, levels=levels, colors=color, linewidths=1, linestyles="solid")
