"""Laws as SciPy's and SymPy's own objects."""

import math
from typing import Any

import numpy as np
import sympy as sp

from symbolic.algebra.types import Expr
from symbolic.deadline import limited
from symbolic.errors import SymbolicError
from symbolic.integration.evaluation import evaluate
from symbolic.probability.laws.counterparts import SYMPY, in_scipy
from symbolic.probability.laws.numerical import Numbers


def to_scipy(law: Any) -> Any:
    from scipy import stats

    law.require_numbers()
    if (frozen := in_scipy(law)) is not None:
        return frozen
    if law.dimension > 1:
        raise SymbolicError(f"SciPy has no counterpart of {law}; convert each of its marginals()")
    numbers: Numbers = law.numbers
    is_whole = law.discrete and all(at.is_integer() for at in numbers.atoms)
    if not is_whole and not numbers.parts:
        return stats.rv_discrete(values=(list(numbers.atoms), list(map(float, numbers.atoms.values()))))()
    x = sp.Dummy(real=True)

    def expect(_: Any, func: Any = None, args: Any = (), loc: Any = 0, *options: Any, **named: Any) -> float:
        # SciPy's own sees neither an atom nor a narrow peak. Its continuous laws pass a scale first.
        given = dict(zip(("lb", "ub", "conditional"), options[0 if is_whole else 1 :], strict=False)) | named
        lower, upper = (far if given.get(end) is None else given[end] for end, far in _ENDS)
        total = numbers.average(func or (lambda value: value), lower, upper)
        return total / numbers.average(lambda _: 1, lower, upper) if given.get("conditional") else total

    def entropy(_: Any) -> float:
        return float(evaluate(law.entropy))

    # SciPy makes a new object of the class whenever it freezes one, so the law has to live in the class.
    members = {
        "_pmf" if is_whole else "_pdf": lambda _, at: numbers.density(at),
        "_cdf": lambda _, at: numbers.cdf(at),
        "_sf": lambda _, at: numbers.sf(at),
        "_ppf": lambda _, q: numbers.quantiles(q),
        "_rvs": lambda _, size, random_state: numbers.drawn(math.prod(size), random_state).reshape(size),
        "_munp": lambda _, order: float(evaluate(law.expectation(x ** int(order), x))),
        "_stats": lambda _, moments="": (*_moments(law, moments), None, None),
        "_entropy": entropy,
        "expect": expect,
    }
    members = {name: member if name == "_stats" else limited(member) for name, member in members.items()}
    kind: Any = type("Law", (stats.rv_discrete if is_whole else stats.rv_continuous,), members)
    lower, upper = numbers.bounds
    # SciPy takes a continuous law to have no mass at its least value.
    return kind(
        a=lower if is_whole or not numbers.has_atoms else np.nextafter(lower, -np.inf), b=upper, name="law"
    )()


_ENDS = (("lb", -math.inf), ("ub", math.inf))


def _moments(law: Any, wanted: str) -> list[float | None]:
    """The mean and the variance, which would lose its digits as a difference of floats."""
    return [
        float(evaluate(getattr(law, name))) if name[0] in wanted else None for name in ("mean", "variance")
    ]


def to_sympy(law: Any, name: str) -> Any:
    from sympy import stats

    if make := SYMPY.get(type(law).__name__):
        return make(stats, name, *law.parameters.values())
    if law.dimension > 1:
        raise SymbolicError(f"sympy.stats has no counterpart of {law}; convert each of its marginals()")
    x, own = sp.Dummy(real=True), sp.Symbol(name, real=True)
    parts: Any = law.parts(x)
    if all(hasattr(part, "at") for part in parts):
        return stats.FiniteRV(name, {part.at: part.weight for part in parts})
    if len({(type(part), vars(part).get("lower"), vars(part).get("upper")) for part in parts}) > 1:
        raise SymbolicError(f"sympy.stats has no counterpart of {law}, whose parts have different supports")
    density: Expr = sp.Add(*(part.weight for part in parts)).xreplace({x: own})
    if law.discrete:
        return stats.DiscreteRV(own, density, sp.Range(parts[0].lower, parts[0].upper + 1))
    return stats.ContinuousRV(own, density, sp.Interval(parts[0].lower, parts[0].upper))
