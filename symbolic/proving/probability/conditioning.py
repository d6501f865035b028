"""Conditions under an expectation: what they fix, which may be dropped, and the tower rule."""

from collections.abc import Sequence

from symbolic.proving.probability.equations import rules
from symbolic.proving.probability.independence import are_independent
from symbolic.proving.probability.keys import key
from symbolic.proving.probability.occurrences import is_fixing, randoms, with_randoms
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.ranges import solution
from symbolic.proving.probability.runs import lie_in
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.terms.binding import substitute
from symbolic.terms.building import ONE, apply, is_a, times
from symbolic.terms.nodes import Apply, Term, Variable
from symbolic.terms.shapes import is_proposition

# Random terms whose values are known, and equations such as X = x.
Given = tuple[Term, ...]


def mean(body: Term, given: Sequence[Term] = ()) -> Term:
    return apply("E", body, *given)


def events_of(term: Apply) -> list[Term]:
    """The conditions of an expectation that it divides by the probability of."""
    return [c for c in term.args[1:] if is_proposition(c) and not is_fixing(c)]


def variables_of(given: Given) -> list[Variable] | None:
    """The variables that are conditioned on, if each condition is a variable or gives one a value."""
    found = [c.parts[0] if is_fixing(c) else c for c in given]
    return (
        [x for x in found if isinstance(x, Variable)] if all(isinstance(x, Variable) for x in found) else None
    )


def is_known(scope: Scope, term: Term, given: Given) -> bool:
    """Whether the conditions fix the value of a term."""
    if lie_in(scope, randoms(term), [c for c in given if isinstance(c, Variable)]) or key(term) in map(
        key, given
    ):
        return True
    if is_a(term, "E"):
        return all(is_known(scope, c, given) for c in term.args[1:] if not is_fixing(c))
    return isinstance(term, Apply) and all(is_known(scope, part, given) for part in term.args)


def _is_finer(scope: Scope, inner: Given, outer: Given) -> bool:
    fixings = [{key(c) for c in given if is_fixing(c) or not randoms(c)} for given in (inner, outer)]
    return fixings[0] == fixings[1] and all(
        is_known(scope, c, inner) for c in outer if key(c) not in fixings[1]
    )


def _finer_conditions(scope: Scope, atom: Term, given: Given) -> Given | None:
    """The conditions of an inner expectation, if they hold the outer ones, or may take them in at no cost."""
    if not is_a(atom, "E"):
        return None
    own = atom.args[1:]
    if _is_finer(scope, own, given):
        return own
    inner, outer = variables_of(own), variables_of(given)
    if (
        inner
        and outer
        and not any(map(is_fixing, own))
        and are_independent(scope, randoms(atom.args[0]), outer, inner)
    ):
        return tuple(all_distinct([*own, *given]))
    return None


def _stands_once(kernel: Monomial, atom: Term) -> bool:
    return atom in kernel.factors and kernel.exponent(atom) <= 1


def tower(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """E[g E[f | Y]] is E[g f] if Y fixes g. Otherwise g is first replaced by its expectation given Y."""
    inner = {atom: finer for atom in kernel.atoms if (finer := _finer_conditions(scope, atom, given))}
    for atom, finer in sorted(inner.items(), key=lambda pair: -len(pair[1])):
        if not all(is_known(scope, other, finer) for other in kernel.atoms):
            if all(_is_finer(scope, finer, other) for other in inner.values()):
                scope.uses("the tower rule")
                return mean(mean(kernel.term, finer), given)
        elif _stands_once(kernel, atom) and sum(_is_finer(scope, c, finer) for c in inner.values()) == 1:
            scope.uses("the tower rule")
            return mean(kernel.replacing(atom, atom.parts[0]), given)
    return None


def at_the_value(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """Beside the indicator of X = a, the variable may as well be a."""
    for atom in (f for f in kernel.factors if is_a(f, "indicator")):
        rest = kernel.replacing(atom, ONE)
        for x in randoms(atom) if not any(is_a(p, "E") and randoms(p) for p in rest.walk()) else ():
            value = solution(scope, atom.parts[0], x)
            if value and not randoms(value) and x in randoms(rest) and with_randoms(rest, {x: value}) != rest:
                return mean(times(atom, with_randoms(rest, {x: value})), given)
    return None


def with_fewer_conditions(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    own, variables = randoms(kernel.term), variables_of(given)
    if variables is None:
        return (
            mean(kernel.term)
            if all(map(randoms, given)) and are_independent(scope, own, randoms(*given), [])
            else None
        )
    for place, x in enumerate(variables):
        if are_independent(scope, own, [x], variables[:place] + variables[place + 1 :]):
            return mean(kernel.term, given[:place] + given[place + 1 :])
    return None


def by_a_stated_condition(scope: Scope, kernel: Monomial, given: Given) -> Polynomial | None:
    """Condition first on what a stated moment conditions on, if that leaves no such moment unknown."""
    for rule in (r for r in rules(scope.outermost) if is_a(r.atom, "E") and len(r.atom.parts) > 1):
        for point in (
            rule.points(scope, rule.atom.parts[0], kernel.term)
            if ("tower", rule.fact) not in scope.suspended
            else ()
        ):
            finer = tuple(scope.simplified(substitute(c, point)) for c in rule.atom.parts[1:])
            if (
                not _is_finer(scope, finer, given)
                or _is_finer(scope, given, finer)
                or all(is_known(scope, a, finer) for a in kernel.atoms)
            ):
                continue
            inner = scope.without(("tower", rule.fact))
            value = inner.simplified(mean(kernel.term, finer))
            if not any(is_a(p, "E") and randoms(p) for p in value.walk()):
                scope.uses("the tower rule")
                return inner.normal(mean(value, given))
    return None
