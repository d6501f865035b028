"""Maxima and their places, without the constants and the logs that make no difference to them."""

from dataclasses import replace

from symbolic.proving.probability.elementary import content, logarithm, multiplied_out
from symbolic.proving.probability.polynomials import Polynomial
from symbolic.proving.probability.scope import Scope
from symbolic.proving.probability.theory import bound
from symbolic.terms.binding import depends
from symbolic.terms.building import is_a
from symbolic.terms.nodes import Bind, Variable


def extremum(scope: Scope, term: Bind) -> Polynomial:
    limit, body = scope.opened(term)
    inside = scope.inside(limit, body)
    value = inside.normal(body)
    if term.binder in ("argmin", "argmax"):
        objective = _objective(inside, value * (-1 if term.binder == "argmin" else 1), limit.variable)
        return Polynomial.of(bound([replace(limit, binder="argmax")], objective.term))
    scale, varying = _scaled(inside, value, limit.variable)
    if not varying:
        return value
    fixed = Polynomial(pair for pair in value if not depends(pair[0].term, limit.variable))
    return fixed + multiplied_out(scope, scale * Polynomial.of(bound([limit], varying.term)))


def _scaled(scope: Scope, value: Polynomial, x: Variable) -> tuple[Polynomial, Polynomial]:
    """The terms that hold x, as a positive constant times the rest."""
    varying = Polynomial(pair for pair in value if depends(pair[0].term, x))
    if not varying:
        return Polynomial.of(1), varying
    weight, common, _ = content(scope, varying)
    constant = common.split(lambda atom: not depends(atom, x))[0]
    rest = multiplied_out(scope, varying * Polynomial.of(constant**-1))
    return Polynomial.of(constant) * weight, rest * (1 / weight)


def _objective(scope: Scope, value: Polynomial, x: Variable) -> Polynomial:
    """One form for functions with maxima at the same places: a positive product goes by its log."""
    value = _scaled(scope, value, x)[1]
    if (
        is_a(value.term, "log")
        and not scope.is_positive(value.term.args[0])
        or is_a(value.term, "log")
        and is_a(value.term.args[0], "+")
    ):
        return _objective(scope, scope.normal(value.term.args[0]), x)
    if (
        len(value) == 1
        and value.leading[1] > 0
        and not any(is_a(a, "log") for a in value.atoms)
        and all(map(scope.is_positive, value.atoms))
    ):
        return _scaled(scope, logarithm(scope, value), x)[1]
    return value
