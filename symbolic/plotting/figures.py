"""Curves and regions on Matplotlib axes. Values come from Arb, so nothing overflows."""

import math
from collections.abc import Callable, Sequence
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

POINTS = 400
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


def caption(ax: Any, remarks: Sequence[str]) -> None:
    """Below the axes, a line for each remark."""
    if lines := [f"{remark[0].upper()}{remark[1:]}." for remark in remarks if remark]:
        place = {"xycoords": ("axes fraction", ax.xaxis.label), "textcoords": "offset points"}
        ax.annotate("\n".join(lines), (0, 0), (0, -3), **place, va="top", fontsize="small", color="0.35")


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


def grid(window: Window, *dense: Window) -> Any:
    """Points strictly inside a window, with as many again in each narrow part of it."""
    points = np.concatenate([np.linspace(*part, POINTS + 2)[1:-1] for part in (window, *dense)])
    return np.unique(points[(points > window[0]) & (points < window[1])])


def draw_function(ax: Any, expr: Expr, x: Symbol, domain: Condition, window: Window) -> Any:
    """A function over its domain. What lies outside the domain is shaded."""
    xs = grid(window)
    inside = np.array([bool(value) for value in map(function(domain, [x]), xs)])
    value = function(expr, [x])
    values = (value(at) if within else None for at, within in zip(xs, inside, strict=True))
    ax.plot(xs, np.array([math.nan if found is None else float(found) for found in values]))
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
