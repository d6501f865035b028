"""Sliders that keep to a region and land on round values, with a formula beside a plot."""

import html
import io
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import sympy as sp

from symbolic.algebra.balls import holds
from symbolic.algebra.inputs import declared_at
from symbolic.algebra.types import Condition, Expr, Point, Symbol
from symbolic.errors import SymbolicError
from symbolic.plotting.figures import axes, library
from symbolic.printing.latex import latex


def is_within(region: Condition, point: Point) -> bool:
    with suppress(SymbolicError):
        return holds(region & declared_at(point), point)
    return False


def _steps(symbol: Symbol, value: Expr) -> list[Expr]:
    """Round steps for a slider that starts near a value, the coarsest first."""
    power = math.floor(math.log10(abs(value) or 1))
    steps = [digit * sp.Integer(10) ** (power - finer) for finer in range(1, 9) for digit in (5, 1)]
    steps = [step for step in steps if 10 * step <= (abs(value) or 1)]
    return [step for step in (*steps, sp.S.One) if step >= 1] if symbol.is_integer else steps


def _rounded(start: Point, region: Condition) -> tuple[dict[Symbol, Expr], dict[Symbol, Expr]]:
    """A round point of the region, which is the start itself if that is round, and each slider's step."""
    point, steps = dict(start), {}
    for symbol, value in start.items():
        choices = _steps(symbol, value)
        exact = [step for step in choices[:4] if (value / step).is_Integer]
        for step in [*exact, *(step for step in choices if 20 * step <= abs(value)), choices[-1]]:
            point[symbol], steps[symbol] = round(value / step) * step, step
            if is_within(region, point):
                break
        else:
            raise SymbolicError(
                "the sliders must start where the prior is proper; give conjugate_prior such numbers"
            )
    return point, steps


def _slider(symbol: Symbol, value: Expr, step: Expr) -> Any:
    """A browser counts steps from the lower end, so that is a multiple of the step too."""
    reach = sp.ceiling(4 * (abs(value) or 1) / step) * step
    low = max(value - reach, step if symbol.is_positive else 0 if symbol.is_nonnegative else -sp.oo)
    return library("ipywidgets").FloatSlider(
        float(value),
        min=float(low),
        max=float(value + reach),
        step=float(step),
        readout_format=f".{max(0, -math.floor(math.log10(step)))}f",
        description=str(symbol),
        continuous_update=False,
    )


def explorer(
    start: Mapping[Symbol, Expr], region: Condition, show: Callable[[Point, Point, Any], Any]
) -> Any:
    """A slider for each symbol. `show(start, point, ax)` draws, and returns what to write beside the plot."""
    widgets, figures = library("ipywidgets"), library("matplotlib.figure")
    start, steps = _rounded(start, region)
    point = dict(start)
    sliders = {symbol: _slider(symbol, value, steps[symbol]) for symbol, value in start.items()}
    picture, formula = widgets.Image(format="png", width=520), widgets.HTMLMath()

    def redraw() -> None:
        figure, image = figures.Figure(figsize=(5.2, 3.8), layout="constrained"), io.BytesIO()
        try:
            formula.value = html.escape(
                f"$${latex(show(start, dict(point), axes(figure.subplots())))}$$", quote=False
            )
        except SymbolicError as error:
            # The last picture would pass for this one.
            figure.clear()
            formula.value = f'<span class="tex2jax_ignore mathjax_ignore">{html.escape(str(error))}</span>'
        figure.savefig(image, format="png", dpi=150)
        picture.value = image.getvalue()

    def moved(symbol: Symbol, asked: float) -> None:
        """To the nearest step. At the edge of the region it stops short, on the side that it came from."""
        step, last = steps[symbol], point[symbol]
        count = round((asked - float(last)) / float(step))
        places = (last + k * step for k in range(count, 0, -1 if count > 0 else 1))
        point[symbol] = next((at for at in places if is_within(region, {**point, symbol: at})), last)
        sliders[symbol].value = float(point[symbol])
        if point[symbol] != last:
            redraw()

    for symbol, slider in sliders.items():
        slider.observe(lambda change, symbol=symbol: moved(symbol, change.new), "value")
    redraw()
    controls = widgets.VBox([*sliders.values(), formula])
    return widgets.HBox([picture, controls], layout={"flex_flow": "row wrap", "align_items": "flex-start"})
