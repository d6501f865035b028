"""Whether a function is convex or concave on an interval."""

import sympy as sp

from symbolic.algebra.building import between, depends
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import coefficients, collected
from symbolic.algebra.scalar.normal_form import is_zero, normal
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.deadline import attempt
from symbolic.proving.inequalities.differentiating import spans
from symbolic.proving.inequalities.goals import Goal, known
from symbolic.proving.inequalities.reals import real_proof
from symbolic.proving.inequalities.spans import KINKS, Span, analytic_when

CONVEX, CONCAVE, AFFINE = 1, -1, 0


def curvature(f: Expr, x: Symbol, facts: Facts) -> int | None:
    """CONVEX, CONCAVE or AFFINE on an interval that holds every x that the facts allow, or else None.

    The function is then defined on all of that interval.
    """
    found = spans(x, known(*facts.conditions))
    return _joined([attempt(lambda span=case.result: _on_span(f, span)) for case in found] or [None])


def _joined(curvatures: list[int | None]) -> int | None:
    bent = set(curvatures) - {AFFINE}
    return None if len(bent) > 1 else next(iter(bent), AFFINE)


def _on_span(f: Expr, span: Span) -> int | None:
    x, lower, upper = span.x, span.lower, span.upper
    ends = between(x, lower.at, sp.oo, closed=lower.closed) + between(
        x, -sp.oo, upper.at, closed=upper.closed
    )
    if not all(map(span.others.assuming(*ends).proves, requirements(f))):
        return None
    terms = collected(normal(f, span.others.assuming(*ends)), x)
    kinked = {g: weight for g, weight in terms.items() if any(depends(k, x) for k in g.atoms(*KINKS))}
    smooth = sp.Add(*(weight * g for g, weight in terms.items() if g not in kinked))
    return _joined([_of_smooth(smooth, span), *(_of_kink(g, w, span) for g, w in kinked.items())])


def _of_smooth(f: Expr, span: Span) -> int | None:
    needs = analytic_when(f, span.x)
    if needs is None or not all(map(span.inside.proves, needs)):
        return None
    bend = span.slope(span.slope(f))
    if is_zero(bend, span.inside):
        return AFFINE
    return next(
        (way for way in (CONVEX, CONCAVE) if real_proof(Goal(way * bend, span.inside)) is not None), None
    )


def _of_kink(g: Expr, weight: Expr, span: Span) -> int | None:
    """A maximum of convex functions is convex, and so is a power, from the first, of an affine one's size."""
    base, exponent = g.as_base_exp()
    if isinstance(base, sp.Abs) and coefficients(base.args[0], span.x, 1):
        own = CONVEX if not depends(exponent, span.x) and span.others.nonnegative(exponent - 1) else None
    elif isinstance(g, sp.Max | sp.Min):
        own = _joined([CONVEX if isinstance(g, sp.Max) else CONCAVE, *(_on_span(a, span) for a in g.args)])
    else:
        own = None
    way = next((way for way in (1, -1) if span.others.nonnegative(way * weight)), None)
    return own and way and own * way
