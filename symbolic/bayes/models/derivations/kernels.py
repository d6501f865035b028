"""The forms that a kernel takes on its way to a name: over a plate, collected, and as its law's own."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy as sp

from symbolic.algebra.building import build, depends, indicator, substitute, unevaluated
from symbolic.algebra.sums.statistics import Limit
from symbolic.algebra.types import Expr
from symbolic.bayes.data.observations import separated
from symbolic.bayes.models.derivations.names import Updated
from symbolic.bayes.models.networks.indicators import Indicator
from symbolic.printing.spreads import Spreads, total
from symbolic.printing.steps import Step
from symbolic.probability.laws.array_law import ArrayLaw
from symbolic.probability.laws.named_law import NamedLaw

# Writes an expression in textbook form.
Writer = Callable[..., Expr]


def over_plate(density: Expr, limit: Limit) -> Expr:
    """The product of a density over a plate, with the exponents of each base added."""
    index, lower, upper = limit
    factors, others = [], []
    for factor in sp.Mul.make_args(density):
        base, power = factor.args if factor.is_Pow else (factor, sp.S.One)
        if isinstance(factor, sp.exp):
            factors.append(sp.exp(total(factor.exp, limit), evaluate=False))
        elif not depends(base, index):
            factors.append(build(sp.Pow, base, total(power, limit)))
        elif not depends(power, index):
            factors.append(unevaluated(sp.Product, base, limit) ** power)
        else:
            others.append(factor)
    return build(sp.Mul, *factors, *[unevaluated(sp.Product, sp.Mul(*others), limit)] * bool(others))


def varying(kernel: Expr, xs: Sequence[Expr]) -> tuple[list[Expr], list[Expr]]:
    """The factors of a kernel that mention the variables, and the terms of its exponent that do."""
    exponentials, factors = sp.sift(sp.Mul.make_args(kernel), lambda f: isinstance(f, sp.exp), binary=True)
    terms = [term for factor in exponentials for term in sp.Add.make_args(factor.exp)]
    return [f for f in factors if f.has(*xs)], [term for term in terms if term.has(*xs)]


def joined(factors: Sequence[Expr], terms: Sequence[Expr]) -> Expr:
    return build(sp.Mul, *factors, sp.exp(sp.Add(*terms), evaluate=not terms))


def kernel_of(law: Any, xs: Sequence[Expr]) -> Expr | None:
    """A named law's density, less its constant factors. None if that would invert a matrix of entries."""
    if any(isinstance(v, tuple) and isinstance(v[0], tuple) for v in getattr(law, "parameters", {}).values()):
        return None
    if (
        isinstance(law, ArrayLaw)
        and len(xs) == len(law.shapes)
        and law.has_coordinates == all(not x.is_Matrix for x in xs)
    ):
        powers, exponent = law.factors(*xs)
        return joined(*varying(joined([base**power for base, power in powers], [exponent]), xs))
    if isinstance(law, NamedLaw) and not any(x.is_Matrix for x in xs) and len(xs) == law.dimension:
        return joined(*varying(law.kernel(*xs), xs))
    return None


def towards(kernel: Expr, xs: Sequence[Expr], updated: Updated, write: Writer) -> Iterator[Step]:
    """The lines from a kernel as it stands to that of its law, in the names of the parameters."""
    factors, terms = varying(write(kernel, is_literal=True), xs)
    yield Step(None, joined(factors, terms), "drop the constant factors", "∝", detail=True)
    if (target := kernel_of(updated.law, xs)) is None:
        return
    if len(xs) == 1 and any(map(_is_indicator, factors)):
        target *= indicator(updated.law.support(xs))
    centre = getattr(updated.law, "location", None) or updated.law.parameters.get("mean")
    is_square = centre is not None and any(part.has(*xs) for part in _offsets(target, centre))
    if not any(x.is_Matrix for x in xs) and terms:
        weights = _collected(sp.Add(*terms), xs)
        collected = [write(weight * g, is_literal=True) for g, weight in weights.items()]
        if not (is_square and any(g.has(sp.Sum) for g in weights)):
            is_detail = bool(updated.meanings)
            yield Step(None, joined(factors, collected), "collect the terms", "∝", detail=is_detail)
        if is_square and len(xs) == 2 and (square := _completed(weights, xs, centre, updated, write)):
            yield Step(None, joined(factors, square), "complete the square", "∝", detail=True)
            is_square = False
    if updated.meanings or is_square:
        yield Step(
            None,
            write(target, is_literal=True),
            "complete the square" if is_square else "name the parameters",
            "∝",
        )


def _is_indicator(factor: Expr) -> bool:
    """Whether it is one, or a product of them over the data."""
    inner = sp.Mul.make_args(factor.function) if isinstance(factor, sp.Product) else [factor]
    return any(isinstance(part, sp.Piecewise | Indicator) for part in inner)


def _offsets(kernel: Expr, centre: Any) -> list[Expr]:
    differences = (part for part in kernel.atoms(sp.Add, sp.MatAdd) if len(part.args) == 2)
    return [part for part in differences if isinstance(centre, sp.Expr) and -centre in part.args]


def _collected(exponent: Expr, xs: Sequence[Expr]) -> dict[Expr, Expr]:
    """The weight of each function of the variables, with them taken out of the sums over the data."""
    spreads = Spreads(lambda _: False)
    sums = (s for s in exponent.atoms(sp.Sum) if s.has(*xs) and len(s.limits) == 1)
    weights = separated(substitute(exponent, {s: spreads.multiplied_out(s) for s in sums}), xs)
    return {g: weight for g, weight in weights.items() if g != 1}


def _completed(
    weights: dict[Expr, Expr], xs: Sequence[Expr], centre: Expr, updated: Updated, write: Writer
) -> list[Expr] | None:
    """With a spread beside the mean, completing the square leaves a term over for the spread."""
    for x in xs:
        squares = [g for g in weights if not (g / x**2).has(x)]
        if len(squares) == 1 and sum(g.has(x) for g in weights) == 2:
            spread, weight = squares[0] / x**2, updated.abbreviated(write(-2 * weights[squares[0]]))
            rest = {g: value for g, value in weights.items() if not g.has(x)}
            rest[spread] = rest.get(spread, 0) + weight * centre**2 / 2
            return [
                -weight * spread * (x - centre) ** 2 / 2,
                *(write(g * c, is_literal=True) for g, c in rest.items()),
            ]
    return None
