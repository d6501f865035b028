"""The probability that each of many independent variables is the largest, on one shared grid.

With W the product of all the distribution functions F_i, variable i is the largest with probability equal to
the integral of W d(log F_i). So each cell of the grid shares out the rise of W as the log F_i rise there.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from symbolic.deadline import checkpoint
from symbolic.errors import Undecided

DECIMALS = 9
_TOLERANCE = 1e-12
_HALVINGS = 4


def shares(cdfs: Callable[[Any], Any], lower: float, upper: float) -> Any:
    """`cdfs` gives a row of each variable's probabilities at some points. The largest lies in the range."""
    total, error, waiting = 0.0, 0.0, [(lower, upper)]
    while waiting:
        checkpoint()
        start, stop = waiting.pop()
        nodes = np.linspace(start, stop, 2**_HALVINGS + 1)
        logs = np.log(np.maximum(cdfs(nodes), 1e-300))
        value, doubt = _extrapolated(logs)
        if doubt < _TOLERANCE or not start < (middle := (start + stop) / 2) < stop:
            total, error = total + value, error + doubt
        else:
            waiting += [(start, middle), (middle, stop)]
    if not error + abs(np.sum(total) - 1) < 10.0**-DECIMALS:
        raise Undecided("floats cannot tell the variables apart")
    return np.round(np.maximum(total, 0), DECIMALS)


def _extrapolated(logs: Any) -> tuple[Any, float]:
    """Romberg's estimate on a panel, and a measure of its error."""
    row = [_shared_out(logs[:, :: 2**halving]) for halving in range(_HALVINGS, -1, -1)]
    finest, whole = row[-1], logs.sum(axis=0)
    rises = np.diff(np.exp(whole))
    # However a cell's rise is in fact shared out, the finest estimate is no further off than this.
    bound = float(np.sum(rises * np.minimum(np.diff(whole), 1)))
    for order in range(1, _HALVINGS):
        row = [fine + (fine - coarse) / (4**order - 1) for coarse, fine in pairwise(row)]
    change = float(np.abs(row[1] - row[0]).max())
    # Estimates agree for no good reason where one cell holds most of the rise.
    return (row[1], change) if change < bound and rises.max() < rises.sum() / 3 else (finest, abs(bound))


def _shared_out(logs: Any) -> Any:
    whole = logs.sum(axis=0)
    steps = np.diff(whole)
    return np.diff(logs) @ np.divide(np.diff(np.exp(whole)), steps, out=np.zeros_like(steps), where=steps > 0)
