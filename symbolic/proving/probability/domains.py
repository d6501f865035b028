"""The set that a sum or an integral runs over, where that is all or a part of a variable's values."""

from dataclasses import replace

from symbolic.deadline import attempt
from symbolic.proving.probability.densities import covers, values_of
from symbolic.proving.probability.keys import is_explicit, key
from symbolic.proving.probability.laws import laws, laws_at
from symbolic.proving.probability.occurrences import densities, outcomes_at, weights
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.ranges import solution
from symbolic.proving.probability.scope import Scope
from symbolic.proving.probability.theory import Limit, bound, measure_on
from symbolic.terms.binding import depends
from symbolic.terms.building import INFINITY, INTEGERS, MINUS_INFINITY, REALS, SUPPORT, apply, is_a, times
from symbolic.terms.functions import INTERVALS
from symbolic.terms.nodes import Bind, Term, Variable


def with_domain(scope: Scope, limit: Limit, body: Term) -> Limit:
    """A variable's values are `support`, unless they are stated whole numbers or those of a law."""
    x, domain = limit.variable, limit.domain
    if is_a(domain, *INTERVALS) and domain.args == (MINUS_INFINITY, INFINITY):
        domain = REALS
    outcomes = outcomes_at(body, x)
    if domain == REALS and limit.binder == "integral" and not is_explicit(body, x):
        domain = SUPPORT if outcomes and not any(map(scope.variable_of, outcomes)) else REALS
    for weight in weights(body, x) if is_a(domain, "reals", "named set", *INTERVALS) else ():
        domain = SUPPORT if any(covers(scope, domain, o) for o in weight.of if o.value == x) else domain
    members = _values(scope, limit, body) if domain == SUPPORT else None
    if members is None:
        return replace(limit, domain=domain)
    return Limit(measure_on(members), x, members)


def _values(scope: Scope, limit: Limit, body: Term) -> Term | None:
    x = limit.variable
    for outcome in outcomes_at(body, x):
        if (members := values_of(scope, outcome)) not in (None, INTEGERS):
            return members
    candidates = weights(body, x) or [d for d in densities(body) if outcomes_at(d, x)]
    for density in candidates:
        own = [o for o in (*density.of, *density.given) if o.value == x]
        for law in laws_at(scope, (density.name, density.parameters), own):
            if [key(o) for o in law.density.of] != [key(o) for o in own]:
                continue
            if law.members is None:
                return REALS if limit.binder == "integral" and _is_normalised(scope, law.formula, x) else None
            if any(depends(law.members, v) for v in law.fact.variables):
                return (INTEGERS if is_a(law.members, "range") else REALS) if weights(body, x) else None
            return law.members if weights(body, x) or len({d.name for d in candidates}) == 1 else None
    return None


def _is_normalised(scope: Scope, formula: Term, x: Variable) -> bool:
    """Whether a formula integrates to 1 over all the reals, which are then its support."""
    guards = []
    while is_a(formula, "cases") and len(formula.args) == 2:
        formula, guard = formula.args
        guards.append(guard)
    whole = Bind("integral", x, REALS, formula)
    return is_explicit(formula, x) and attempt(lambda: scope.assuming(*guards).normal(whole).value) == 1


def over_all_values(scope: Scope, limit: Limit, body: Term) -> Term | None:
    """A density's integral over a part of its values, as one over all of them with an indicator."""
    x, domain = limit.variable, limit.domain
    is_forward = limit.binder == "integral" and is_a(domain, *INTERVALS) and scope.at_most(*domain.args)
    if not (is_forward or is_a(domain, "named set")) or not weights(body, x) or laws(scope):
        return None
    return bound([replace(limit, domain=SUPPORT)], times(apply("indicator", apply("in", x, domain)), body))


def almost_everywhere(scope: Scope, limit: Limit, value: Polynomial) -> Polynomial:
    """With x > a as x >= a, for a variable that the claim integrates between limits."""
    x = limit.variable
    if not scope.bridged or scope.theory.continuous_names.isdisjoint(
        o.name for o in outcomes_at(value.term, x)
    ):
        return value

    def closed(atom: Term) -> Term:
        is_strict = is_a(atom, "indicator") and is_a(atom.args[0], ">")
        if is_strict and solution(scope, apply("=", *atom.parts[0].parts), x):
            return apply("indicator", apply(">=", *atom.parts[0].parts))
        return atom

    return Polynomial(
        (Monomial(((closed(atom), e) for atom, e in m.powers), m.word), weight) for m, weight in value
    )
