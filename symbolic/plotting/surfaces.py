"""A density of two variables on a mesh that follows its mass, for contours and marginals.

The mesh lies in free coordinates (u, v), which run over the whole plane. It is sheared along any ridge, fine
at the centre and coarse in the tails. Only the kernel is needed, so a law need have no name or normaliser.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from scipy import optimize, special

from symbolic.algebra.building import symbols_of
from symbolic.algebra.numeric import Floats, Unknown
from symbolic.algebra.types import Expr
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided
from symbolic.plotting.figures import Window
from symbolic.plotting.profiles import Density, Profile
from symbolic.probability.laws.law import coordinates

CELLS, MOST_ROUNDS = 240, 10
# A variable's bounds, some increasing places, and its distribution function at them.
Table = tuple[Window, Any, Any]


def _logarithm(expr: Expr) -> Expr:
    """Of the absolute value, a factor at a time, so that no float overflows."""
    if expr.is_Mul:
        return sp.Add(*map(_logarithm, expr.args))
    if isinstance(expr, sp.exp):
        return expr.exp.replace(sp.log, _logarithm)
    if expr.is_Pow:
        return expr.exp * _logarithm(expr.base)
    if isinstance(expr, sp.beta):
        a, b = expr.args
        return sp.loggamma(a) + sp.loggamma(b) - sp.loggamma(a + b)
    if expr.is_Piecewise:
        return sp.Piecewise(*((_logarithm(value), where) for value, where in expr.args), evaluate=False)
    if isinstance(expr, sp.gamma):
        return sp.loggamma(*expr.args, evaluate=False)
    return sp.log(sp.Abs(expr, evaluate=False), evaluate=False)


def _placed(u: Any, lower: Any, upper: Any) -> tuple[Any, Any]:
    """The point of a range at a free coordinate, and the log of its derivative."""
    has_lower, has_upper = (np.isfinite(end).any() for end in (lower, upper))
    if has_lower and has_upper:
        slope = np.log(upper - lower) + special.log_expit(u) + special.log_expit(-u)
        return lower + (upper - lower) * special.expit(u), slope
    if has_lower or has_upper:
        return (lower + np.exp(u), u) if has_lower else (upper - np.exp(-u), -u)
    return u, 0


def _is_last(x: Any, slope: Any) -> Any:
    """Whether floats give out just beyond these points, at an end of the range. Mass there would be lost."""
    return (slope < np.log(1e-13 * abs(x) + 1e-200)) | (abs(x) > 1e200)


def _quantiles(values: Any, masses: Any, levels: Sequence[float]) -> Any:
    order = np.argsort(values, axis=None)
    return values.ravel()[order][np.searchsorted(np.cumsum(masses.ravel()[order]), levels)]


def _edges(centre: float, scale: float, below: float, above: float) -> Any:
    return centre + scale * np.sinh(
        np.linspace(-np.arcsinh(below / scale), np.arcsinh(above / scale), CELLS + 1)
    )


def _fitted(values: Any, masses: Any) -> Any:
    low, first, centre, third, high = _quantiles(values, masses, [1e-5, 0.25, 0.5, 0.75, 1 - 1e-5])
    scale = max(third - first, 1e-4 * (high - low), 1e-12 * (1 + abs(centre)))
    return _edges(centre, scale, 1.5 * (centre - low) + scale, 1.5 * (high - centre) + scale)


def _middles(edges: Any) -> Any:
    return (edges[1:] + edges[:-1]) / 2


class Mesh:
    """`points` are the two variables at each cell's middle, and `masses` the cells' probabilities."""

    def __init__(self, law: Any) -> None:
        self._xs = coordinates(2)
        # The range of the inner variable may move with the outer one.
        self._ranges = sorted(
            law.extents(self._xs), key=lambda pair: bool(symbols_of(sp.Tuple(pair[1].lower, pair[1].upper)))
        )
        self._way = 1 if self._ranges[0][0] == self._xs[0] else -1
        self._log, self._support = _logarithm(law.kernel(*self._xs)), law.inside(self._xs)
        self._log_mass = 0.0
        try:
            with np.errstate(all="ignore"):
                self._fit()
        except Unknown:
            raise Undecided(f"{law} has no formula that is quick enough for contours") from None

    def log_density(self, points: Sequence[Any]) -> Any:
        at = dict(zip(self._xs, np.broadcast_arrays(*points), strict=True))
        with np.errstate(all="ignore"):
            logs, inside = (Floats({}, {}).value(expr, at) for expr in (self._log, self._support))
            found = np.where(inside & np.isfinite(logs), logs - self._log_mass, -np.inf)
        return np.broadcast_to(found, at[self._xs[0]].shape)

    def _at(self, *free: Any) -> tuple[list[Any], list[Any]]:
        """The variables at free coordinates, and the logs of their derivatives."""
        at, slopes = {}, {}
        for (x, part), u in zip(self._ranges, np.broadcast_arrays(*free), strict=True):
            place, slopes[x] = _placed(
                u, *(Floats({}, {}).value(end, at) for end in (part.lower, part.upper))
            )
            at[x] = np.asarray(place)
        return [at[x] for x in self._xs], [slopes[x] for x in self._xs]

    def _free_log(self, u: Any, v: Any) -> Any:
        points, slopes = self._at(u, v)
        return np.nan_to_num(
            self.log_density(points) + sum(slopes), nan=-np.inf, posinf=-np.inf, neginf=-np.inf
        )

    def _mode(self) -> Any:
        """In the free coordinates, where even a pole has a peak."""
        u, v = np.meshgrid(*[_edges(0, 0.1, 1e12, 1e12)] * 2)
        best = np.argmax(self._free_log(u, v))
        start = np.array([u.flat[best], v.flat[best]])
        simplex = [start, *(start + np.diag(0.1 + abs(start) / 10))]
        options = {"initial_simplex": simplex, "xatol": np.inf, "fatol": 1e-4, "maxiter": 2000}
        return optimize.minimize(
            lambda p: -self._free_log(*p), start, method="Nelder-Mead", options=options
        ).x

    def _fit(self) -> None:
        """Each round lays the mesh over the mass that the last one found, until the total stays the same."""
        across, up = (_edges(c, 1e-10 * (1 + abs(c)), 1e12, 1e12) for c in self._mode())
        shear, totals = 0.0, []
        for _ in range(MOST_ROUNDS):
            checkpoint()
            u, rest = np.meshgrid(_middles(across), _middles(up), indexing="ij")
            v = rest + shear * u
            logs = self._free_log(u, v) + np.log(np.outer(np.diff(across), np.diff(up)))
            totals.append(float(special.logsumexp(logs)))
            if not np.isfinite(totals[-1]):
                break
            masses = np.exp(logs - totals[-1])
            if len(totals) > 2 and abs(totals[-1] - totals[-2]) < 5e-3 and masses.max() < 0.01:
                self._log_mass, self.masses, (self.points, slopes) = totals[-1], masses, self._at(u, v)
                if any(
                    masses[_is_last(*pair)].sum() > 3e-3 for pair in zip(self.points, slopes, strict=True)
                ):
                    break
                self._outer = self._at(across, 0)[0][:: self._way][0]
                self._inner = self._at(u[:, :1], up + shear * u[:, :1])[0][:: self._way][1]
                return
            shear = _ridge(u, v, masses)
            across, up = _fitted(u, masses), _fitted(v - shear * u, masses)
        raise Undecided("the mass of this law could not be found closely enough for contours")

    def marginals(self) -> list[Table]:
        below = np.cumsum(np.pad(self.masses, [(0, 0), (1, 0)]), axis=1)
        middles = self.points[:: self._way][1]
        places = _quantiles(middles, self.masses, special.ndtr(np.linspace(-4.2, 4.2, CELLS // 3)))
        places = np.unique(places) if np.ptp(self._inner[:, CELLS // 2]) else self._inner[0]
        inner = sum(np.interp(places, *column) for column in zip(self._inner, below, strict=True))
        tables = [(self._outer, np.cumsum([0, *below[:, -1]])), (places, inner)][:: self._way]
        return [(bounds, *table) for bounds, table in zip(self._bounds(), tables, strict=True)]

    def _bounds(self) -> list[Window]:
        far = np.array([-np.inf, -30, 30, np.inf])
        with np.errstate(all="ignore"):
            return [(np.nanmin(x), np.nanmax(x)) for x in self._at(far[:, None], far)[0]]


def _ridge(u: Any, v: Any, masses: Any) -> float:
    """The slope of v on u where they are strongly correlated, with the tails clipped."""
    clipped = [np.clip(w, *_quantiles(w, masses, [0.02, 0.98])).ravel() for w in (u, v)]
    (uu, uv), (_, vv) = np.cov(clipped, aweights=masses.ravel(), ddof=0)
    if not uv**2 > 0.8 * uu * vv:
        return 0.0
    weights = masses.ravel() * (clipped[0] == u.ravel())
    (uu, uv), _ = np.cov([u.ravel(), v.ravel()], aweights=weights, ddof=0)
    return uv / uu


class Surface:
    """A law with a density in two variables, which may be a mixture."""

    def __init__(self, law: Any) -> None:
        law.require_numbers()
        self.parts = [(float(weight), Mesh(part)) for weight, part in law.summands if float(weight) > 0]

    def log_density(self, points: Sequence[Any]) -> Any:
        return np.logaddexp.reduce([np.log(w) + mesh.log_density(points) for w, mesh in self.parts])

    def levels(self, shares: Sequence[float]) -> Any:
        """The log densities above which these shares of the mass lie."""
        logs = np.array([self.log_density(mesh.points) for _, mesh in self.parts])
        masses = np.array([weight * mesh.masses for weight, mesh in self.parts])
        return _quantiles(logs, masses, [1 - share for share in shares])

    def outside(self, windows: Sequence[Window]) -> float:
        def within(mesh: Mesh) -> float:
            across, up = (
                (x >= low) & (x <= high) for x, (low, high) in zip(mesh.points, windows, strict=True)
            )
            return mesh.masses[across & up].sum()

        return 1 - sum(weight * within(mesh) for weight, mesh in self.parts)

    def marginals(self) -> list[Profile]:
        weights = [weight for weight, _ in self.parts]
        return [
            _profile(weights, tables) for tables in zip(*(m.marginals() for _, m in self.parts), strict=True)
        ]


def _height(bounds: Window, places: Any, heights: Any, x: Any) -> Any:
    return np.interp(x, places, heights) * (x >= bounds[0]) * (x <= bounds[1])


def _profile(weights: Sequence[float], tables: Sequence[Table]) -> Profile:
    densities = []
    for weight, (bounds, places, below) in zip(weights, tables, strict=True):
        places, kept = np.unique(places, return_index=True)
        pdf = partial(_height, bounds, _middles(places), np.diff(below[kept]) / np.diff(places))
        densities.append(Density(weight, bounds, pdf, partial(np.interp, xp=below[kept], fp=places)))

    def cdf(x: Any) -> Any:
        return sum(weight * np.interp(x, *table[1:]) for weight, table in zip(weights, tables, strict=True))

    return Profile(cdf, densities)
