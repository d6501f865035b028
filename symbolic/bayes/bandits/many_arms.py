"""The best of many independent arms, in floats."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import sympy as sp

from symbolic.algebra.building import substitute, symbols_of
from symbolic.algebra.types import Expr
from symbolic.errors import Undecided
from symbolic.numerics.largest import DECIMALS, shares
from symbolic.probability.laws.counterparts import SCIPY
from symbolic.probability.laws.transformation import transformed

_X = sp.Dummy("x", real=True)
_TAIL = 1e-14


def on_one_grid(means: dict[Hashable, Expr], posterior: Any) -> dict[Hashable, Expr]:
    """Raises `Undecided` unless each mean has a density in numbers, independently of the others."""
    from scipy import stats

    parameters = [posterior.linked(mean) for mean in means.values()]
    if any(len(xs) != 1 for xs in parameters) or len({xs[0] for xs in parameters}) < len(means):
        raise Undecided("the arms are not independent")
    kinds: dict[Any, list[tuple[Hashable, Any]]] = {}
    for (label, mean), (x,) in zip(means.items(), parameters, strict=True):
        law = posterior[x]
        if law.free_symbols or symbols_of(mean) != {x}:
            raise Undecided("the means are not in numbers")
        law = law if mean == x else _image(law, substitute(mean, {x: _X}))
        if any(part.discrete for _, part in law.summands):
            raise Undecided("the arms may tie")
        kinds.setdefault(type(law).__name__ if type(law).__name__ in SCIPY else id(law), []).append(
            (label, law)
        )
    # SciPy takes all the laws of a family at once.
    groups = []
    for kind, arms in kinds.items():
        if kind in SCIPY:
            columns = np.array([list(law.parameters.values()) for _, law in arms], dtype=float).T
            frozen = SCIPY[kind](stats, *columns[:, :, None])
            groups.append((frozen.cdf, frozen.ppf(_TAIL).max(), frozen.isf(_TAIL).max()))
        else:
            numbers = arms[0][1].numbers
            groups += [(numbers.cdf, *numbers.quantiles([_TAIL, 1 - _TAIL]))] * len(arms)
    cdfs, lowers, uppers = zip(*groups, strict=True)
    values = shares(lambda nodes: np.vstack([cdf(nodes) for cdf in cdfs]), max(lowers), max(uppers))
    found = dict(zip((label for arms in kinds.values() for label, _ in arms), values, strict=True))
    return {label: sp.Float(f"{found[label]:.{DECIMALS}f}", "") for label in means}


def _image(law: Any, mean: Expr) -> Any:
    """The law of a mean, worked out once for a whole family."""
    generic, meanings = law.generic()
    return _transformed(generic, mean).subs(meanings)


@sp.cacheit
def _transformed(law: Any, mean: Expr) -> Any:
    return transformed(law, mean, _X)
