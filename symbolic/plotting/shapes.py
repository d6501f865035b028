"""Curves whose height means nothing, such as a likelihood. Each is scaled by its peak, wherever that lies."""

import math
from typing import Any

import numpy as np

from symbolic.algebra.types import Expr, Symbol
from symbolic.integration.regions import declared_range
from symbolic.plotting.figures import Window, function, grid


class Shape:
    """`peak` is where the curve is highest, near `window` or far from it.

    It is None for a curve that has no one highest point: a level one, or one that rises for ever.
    """

    def __init__(self, expr: Expr, x: Symbol, window: Window) -> None:
        self._value, self._range = function(expr, [x]), tuple(map(float, declared_range(x)))
        middle = self._value(sum(window) / 2)
        # Logs are taken from here, since a float would round away the differences between huge ones.
        self._unit = middle if middle is not None and middle > 0 else 1
        steps = (window[1] - window[0] or 1.0) * np.geomspace(1e-2, 1e15, 120)
        near_zero = np.geomspace(1e-15, 1, 31)
        xs = np.unique([*grid(window), *(window[0] - steps), *(window[1] + steps), *near_zero, *-near_zero])
        logs = self.logs(xs)
        best = int(np.argmax(logs))
        is_level = np.sum(logs > logs[best] - 1e-12) > 20
        if best in (0, len(xs) - 1) or is_level:
            inner = logs[min(max(best, 5), len(xs) - 6)]
            self.peak, self.top = None, logs[best] if is_level or logs[best] - inner < 1e-3 else math.inf
        else:
            self.peak, self.top = self._summit(xs[best - 1], xs[best + 1], xs[best])

    def _summit(self, low: float, high: float, place: float) -> tuple[float, float]:
        """Closes in on the peak, which may be a jump. At a pole the heights never settle."""
        tops = []
        for _ in range(12):
            xs = np.unique([*np.linspace(low, high, 21), place])
            logs = self.logs(xs)
            best = int(np.argmax(logs))
            low, place, high = xs[max(best - 1, 0)], xs[best], xs[min(best + 1, len(xs) - 1)]
            tops.append(logs[best])
        is_pole = tops[-1] - tops[-5] > 0.05
        return 0.0 if abs(place) < 1e-14 else place, math.inf if is_pole else tops[-1]

    def logs(self, xs: Any) -> Any:
        values = (self._value(x) if self._range[0] <= x <= self._range[1] else None for x in xs)
        return np.array(
            [float((v / self._unit).log()) if v is not None and v > 0 else -math.inf for v in values]
        )

    def heights(self, xs: Any, height: float) -> Any:
        """With its peak at a height. One with no bound reaches that height well inside the range of xs."""
        logs, top = self.logs(xs), self.top
        if math.isinf(top):
            top = self.logs(np.linspace(xs[0], xs[-1], 12)[1:-1]).max()
        return height * np.exp(np.minimum(logs - top, 10)) if math.isfinite(top) else np.zeros(len(xs))

    def remark(self, name: str, window: Window) -> str:
        """What a reader could not tell from the window."""
        if self.top == math.inf:
            return f"the {name} is unbounded"
        if self.peak is None:
            is_seen = self.logs(np.linspace(*window, 21)).max() > self.top - 0.1
            return "" if is_seen else f"the {name} is highest off the plot"
        slack = (window[1] - window[0]) * 1e-6
        is_seen = window[0] - slack <= self.peak <= window[1] + slack
        return "" if is_seen else f"the {name} peaks off the plot, at {self.peak:.4g}"
