"""The law of a function of a variable."""

from functools import partial
from typing import Any

import sympy as sp

from symbolic.algebra.building import between, build, conjuncts, depends, piecewise, substitute
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.domain import defined_when
from symbolic.algebra.inputs import exact, require_distinct_names, variables
from symbolic.algebra.polynomials import coefficients
from symbolic.algebra.scalar.cases import cases, truth
from symbolic.algebra.scalar.normal_form import decided, is_zero, normal
from symbolic.algebra.scalar.regions import simplify_condition
from symbolic.algebra.scalar.roots import Interval, preimages
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint, time_limit
from symbolic.errors import SymbolicError, Undecided, Undefined
from symbolic.integration.measures import Counting
from symbolic.integration.regions import almost_everywhere, measures_on
from symbolic.integration.smoothing import smooth_pieces
from symbolic.probability.laws.law import Law
from symbolic.probability.laws.mixture import Atom, mixed
from symbolic.probability.laws.recognition import SPECIAL_CASES, recognise
from symbolic.probability.laws.unnamed import Unnamed, law_on

MOST_VALUES = 2_000


def transformed(law: Any, f: Any, x: Any, timeout: float | None = None) -> Any:
    """The law of f, an expression in x, where x has the given law. It is a named law where it has a name.

    >>> from symbolic import Normal
    >>> x = sp.Symbol("x")
    >>> transformed(Normal(0, sd=1), x**2, x)
    Gamma(1/2, rate=1/2)
    """
    with time_limit(timeout):
        if not isinstance(law, Law) or law.dimension > 1 or len(xs := variables(x, "x")) > 1:
            raise SymbolicError("write transformed(law, f, x), for a law of one variable")
        f = exact(f, "the function")
        require_distinct_names(f, *xs, *law.free_symbols)
        law.require_variables(xs)
        f = substitute(f, {xs[0]: (own := sp.Dummy("x", real=True))})
        images = (
            (w, _of_masses(part, f, own) if part.discrete else _of_density(part, f, own))
            for w, part in law.summands
        )
        return mixed(list(images))


def _of_masses(law: Any, f: Expr, x: Symbol) -> Any:
    lower, upper = law.bounds
    line = coefficients(f, x, 1)
    if line and line[0].is_integer and abs(line[1]) == 1 and not isinstance(law, Atom):
        ends = [line[0] + line[1] * end for end in law.bounds[:: int(line[1])]]
        return _named(law.kernel((x - line[0]) * line[1]), x, Counting(*ends), law.valid)
    if not ((upper - lower).is_Integer and upper - lower < MOST_VALUES):
        raise Undecided(f"a function of a discrete variable needs a shift, or at most {MOST_VALUES:,} values")
    terms = []
    for at in (lower + step for step in range(upper - lower + 1)):
        checkpoint()
        if (mass := law.density(at)) != 0:
            if decided(substitute(defined_when(f), {x: at}), Facts(law.valid)) is sp.false:
                raise Undefined(f"the function has no real value at {at}, where {law} has mass")
            terms.append((mass, Atom(substitute(f, {x: at}))))
    return mixed(terms)


def _named(kernel: Expr, y: Symbol, measure: Counting, valid: Condition) -> Any:
    law = Unnamed(kernel, [y], [measure], valid)
    return recognise(kernel, [y], law.support(y), Facts(valid), True, SPECIAL_CASES) or law


def _of_density(law: Any, f: Expr, x: Symbol) -> Any:
    facts = Facts(law.valid)
    first, *others = cases(partial(smooth_pieces, f, x, law.bounds), facts)
    if others:
        raise Undecided(f"the shape of the function depends on whether {sp.And(*first.conditions)}")
    if any(formula is sp.nan for formula, _ in first.result):
        raise Undefined(f"the function is not real throughout the support of {law}")
    level = [(formula, piece) for formula, piece in first.result if not depends(formula, x)]
    atoms = [(law.probability(sp.And(*between(x, *piece)), x), Atom(value)) for value, piece in level]
    moving = [item for item in first.result if item not in level]
    rest = [(1 - sp.Add(*(mass for mass, _ in atoms)), _image(law, moving, x))] if moving else []
    return mixed(atoms + rest)


def _image(law: Any, pieces: list[tuple[Expr, Interval]], x: Symbol) -> Any:
    """The density at y is the sum, over the points that map to y, of the density there times |dx/dy|."""
    y, facts = sp.Dummy("y", real=True), Facts(law.valid)
    for formula, _ in pieces:
        slope = coefficients(formula, x, 1)
        if slope and not facts.nonzero(slope[1]):
            raise Undecided(f"the function is constant if {slope[1]} is 0; declare its sign")

    def kernel_at_y(here: Facts) -> Expr:
        roots = [root for formula, piece in pieces for root in _solutions(formula, y, x, piece, here)]
        terms = (law.kernel(root) * build(sp.Abs, derivative(root, y)) for root in roots)
        return normal(sp.Add(*terms), here)

    def outside_a_point(here: Facts) -> Expr:
        return (
            sp.S.Zero if almost_everywhere(sp.And(*here.conditions), [y]) is sp.false else kernel_at_y(here)
        )

    regions: dict[Expr, list[Condition]] = {}
    for case in cases(outside_a_point, facts):
        if case.result != 0:
            regions.setdefault(tidy(case.result, case.facts), []).append(sp.And(*case.conditions))
    branches = [(kernel, _joined(when, y, facts)) for kernel, when in regions.items()]
    support = _joined([when for _, when in branches], y, facts)
    kernel = piecewise([*branches[:-1], (branches[-1][0], sp.true)])
    named = len(branches) == 1 and recognise(kernel, [y], support, facts, prefer=(type(law), *SPECIAL_CASES))
    return named or law_on(kernel, [y], measures_on(support, [y], sp.S.One, facts), law.valid)


def _joined(conditions: list[Condition], y: Symbol, facts: Facts) -> Condition:
    return almost_everywhere(simplify_condition(sp.Or(*conditions), facts), [y])


def _solutions(f: Expr, y: Symbol, x: Symbol, piece: Interval, facts: Facts) -> list[Expr]:
    found = []
    for root in dict.fromkeys(preimages(f, y, x, piece, facts)):
        needs = (*conjuncts(defined_when(root)), *(substitute(c, {x: root}) for c in between(x, *piece)))
        if depends(root, y) and all(truth(need, facts) for need in needs):
            gap = substitute(f, {x: root}) - y
            if is_zero(gap, facts):
                found.append(root)
            elif not truth(sp.Ne(normal(gap, facts), 0), facts):
                raise Undecided(f"{root} could not be shown to invert the function")
    return found
