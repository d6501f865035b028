"""Sliders that keep to a region, with a formula beside a plot."""

import io
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import sympy as sp

from symbolic.algebra.balls import holds
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import SymbolicError
from symbolic.plotting.figures import axes, library
from symbolic.printing.latex import latex

STEP = Decimal("0.05")


def explorer(
    start: Mapping[Symbol, float], region: Condition, show: Callable[[dict[Symbol, Expr], Any], Any]
) -> Any:
    """A slider for each symbol. `show(point, ax)` draws, and returns what to write beside the plot."""
    widgets, figures = library("ipywidgets"), library("matplotlib.figure")
    sliders = {
        symbol: widgets.FloatSlider(
            value,
            min=min(-3, value - 5),
            max=max(10, 3 * value),
            step=float(STEP),
            description=str(symbol),
            continuous_update=False,
        )
        for symbol, value in start.items()
    }
    picture, formula = widgets.Image(format="png", width=480), widgets.HTMLMath()

    def point() -> dict[Symbol, Expr]:
        return {symbol: sp.Rational(f"{slider.value:.10f}") for symbol, slider in sliders.items()}

    def allowed(place: dict[Symbol, Expr]) -> bool:
        try:
            return holds(region, place)
        except SymbolicError:
            return False

    def redraw() -> None:
        figure, image = figures.Figure(figsize=(4.8, 3.2), layout="constrained"), io.BytesIO()
        formula.value = f"$${latex(show(point(), axes(figure.subplots())))}$$".replace("&", "&amp;").replace(
            "<", "&lt;"
        )
        figure.savefig(image, format="png", dpi=150)
        picture.value = image.getvalue()

    def moved(symbol: Symbol, change: Any) -> None:
        if allowed(place := point()):
            return redraw()
        # Stop at the edge: go back towards the last value, which was inside.
        step = sp.Rational(str(STEP)) * (1 if change.old > change.new else -1)
        steps = (
            place[symbol] + step * count
            for count in range(1, int(abs(change.new - change.old) / float(STEP)))
        )
        sliders[symbol].value = float(
            next((value for value in steps if allowed({**place, symbol: value})), change.old)
        )

    if not allowed(point()):
        raise SymbolicError(
            "the sliders must start where the prior is proper; give conjugate_prior such numbers"
        )
    for symbol, slider in sliders.items():
        slider.observe(lambda change, symbol=symbol: moved(symbol, change), "value")
    redraw()
    return widgets.HBox([picture, widgets.VBox([*sliders.values(), formula])])
