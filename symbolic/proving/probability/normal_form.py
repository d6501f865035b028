"""The normal form of a term: a polynomial in marginals, moments, integrals and other atoms."""

from symbolic.proving.probability import (
    densities,
    derivatives,
    elementary,
    events,
    expectations,
    integrals,
    ranges,
)
from symbolic.proving.probability.extrema import extremum
from symbolic.proving.probability.keys import is_partial, is_total
from symbolic.proving.probability.polynomials import Polynomial, traced
from symbolic.proving.probability.scope import Scope
from symbolic.proving.probability.theory import Theory
from symbolic.proving.scalar.from_terms import EXTREMA
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Apply, Bind, Density, Derivative, Number, Term


def scope_of(claim: Claim, *, formulas: bool = False, bridged: bool = False) -> Scope:
    return Scope(Theory(claim, rewritten, formulas), bridged=bridged)


def rewritten(scope: Scope, term: Term) -> Polynomial:
    match term:
        case Number():
            return Polynomial.of(term.value)
        case Density():
            return densities.density(scope, term)
        case Derivative():
            return derivatives.derivative(scope, term)
        case Bind():
            return _of_binder(scope, term)
        case Apply():
            return _of_operation(scope, term)
    return derivatives.of_partial(scope, term) if is_partial(term) else _atom(scope, term)


def _atom(scope: Scope, term: Term) -> Polynomial:
    return Polynomial.of(term.with_parts([scope.simplified(part) for part in term.parts]))


def _of_binder(scope: Scope, term: Bind) -> Polynomial:
    if is_total(term):
        return integrals.total(scope, term)
    if term.binder == "product":
        return ranges.product(scope, term)
    if term.binder == "at":
        return derivatives.at(scope, term)
    return extremum(scope, term) if term.binder in EXTREMA else Polynomial.of(term)


def _of_operation(scope: Scope, term: Apply) -> Polynomial:
    match term.head:
        case "+":
            return Polynomial(pair for arg in term.args for pair in scope.normal(arg))
        case "*":
            value = elementary.product(scope, term.args)
            return Polynomial(pair for pair in value if not events.is_impossible(scope, pair[0]))
        case "^":
            return elementary.of_power(scope, term)
        case "log":
            return elementary.logarithm(scope, scope.normal(term.args[0]))
        case "exp":
            return elementary.exponential(scope, scope.normal(term.args[0]))
        case "Abs":
            return elementary.absolute(scope, scope.normal(term.args[0]))
        case "Max" | "Min":
            return elementary.extreme(scope, term)
        case "indicator":
            return events.indicator(scope, term.args[0])
        case "cases":
            return events.cases(scope, term)
        case "E":
            return expectations.expectation(scope, term)
        case "transpose":
            return scope.normal(term.args[0]).transposed
        case "trace":
            return elementary.multiplied_out(scope, scope.normal(term.args[0]).mapped(traced))
        case "zeros":
            return Polynomial()
        case "identity" | "ones":
            return Polynomial.of(term)
    return _atom(scope, term)
