"""The range that a variable is left by supports that move with it, and by observed events."""

import sympy as sp

from symbolic.algebra.building import (
    NONZERO,
    POSITIVE,
    SIGNS_OF,
    ZERO,
    depends,
    disjuncts,
    flipped,
    piecewise,
    relation,
)
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Expr
from symbolic.bayes.models.networks.indicators import Requires
from symbolic.bayes.models.networks.separation import ONE, Separation


def narrowed(
    log: Expr, separation: Separation, bounds: tuple[Expr, Expr], discrete: bool
) -> tuple[Expr, tuple[Expr, Expr]]:
    """The log density without the requirements that bound the variable, and the bounds."""
    if not log.has(Requires):
        return log, bounds
    # An upper bound on x is held as a lower bound on -x.
    ends: dict[int, list[Expr]] = {1: [bounds[0]], -1: [-bounds[1]]}
    kept = []
    for term in sp.Add.make_args(log):
        found = term.has(Requires) and _bound(term, separation, discrete, {w: e[0] for w, e in ends.items()})
        if found:
            ends[found[0]].append(found[1])
        else:
            kept.append(term)
    return sp.Add(*kept), (_greatest(ends[1], separation), -_greatest(ends[-1], separation))


def _bound(
    term: Expr, separation: Separation, discrete: bool, widest: dict[int, Expr]
) -> tuple[int, Expr] | None:
    """The way, 1 or -1, and the end for which a term asks that way * x >= end."""
    x, plates = separation.x, separation.plates
    (inner,), others = sp.sift(sp.Mul.make_args(term), lambda factor: factor.has(Requires), binary=True)
    if depends(weight := sp.Mul(*others), x) or not depends(inner, x):
        return None
    if isinstance(inner, sp.Sum):
        body, limit = plates.opened(inner)
        found = _bound(weight * body, separation, discrete, widest)
        return found and (found[0], plates.closed(Largest, found[1], limit))
    options = disjuncts(inner.args[0]) if isinstance(inner, Requires) else ()
    tests, excuses = sp.sift(options, lambda option: depends(option, x), binary=True)
    signs = SIGNS_OF.get(type(tests[0])) if len(tests) == 1 else None
    if signs in (None, ZERO, NONZERO):
        return None
    line = separation.terms(tests[0].lhs - tests[0].rhs)
    if line.keys() - {ONE} != {x} or (slope := plates.knowledge.of(line[x])) not in (
        POSITIVE,
        flipped(POSITIVE),
    ):
        return None
    way = sum(signs) * sum(slope)
    end = -way * line.get(ONE, sp.S.Zero) / line[x]
    if discrete:
        whole = plates.is_whole(end)
        end = (end if whole else sp.ceiling(end)) if 0 in signs else (end if whole else sp.floor(end)) + 1
    excuses += [relation(weight, ZERO)] * (0 in plates.knowledge.of(weight))
    return way, piecewise([(widest[way], sp.Or(*excuses)), (end, sp.true)])


def _greatest(ends: list[Expr], separation: Separation) -> Expr:
    first, *others = dict.fromkeys(ends)
    if others and (first is -sp.oo or any(-1 not in separation.knowledge.of(end - first) for end in others)):
        first, *others = others
    return sp.Max(first, *others, evaluate=False) if others else first
