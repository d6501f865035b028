"""An expectation is a polynomial in those of monomials, each reduced by what is known of its variables."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

from symbolic.proving.probability.conditioning import (
    Given,
    at_the_value,
    by_a_stated_condition,
    events_of,
    is_known,
    mean,
    tower,
    variables_of,
    with_fewer_conditions,
)
from symbolic.proving.probability.densities import is_discrete
from symbolic.proving.probability.elementary import multiplied_out
from symbolic.proving.probability.equations import stated_value
from symbolic.proving.probability.independence import are_independent
from symbolic.proving.probability.keys import is_total, key
from symbolic.proving.probability.laws import is_named, parents
from symbolic.proving.probability.linearity import linearly
from symbolic.proving.probability.occurrences import is_fixing, is_random, randoms, with_randoms
from symbolic.proving.probability.polynomials import UNIT, Monomial, Polynomial
from symbolic.proving.probability.runs import are_disjoint, is_run, part
from symbolic.proving.probability.samples import (
    by_cases_of_indices,
    by_independence,
    like_the_first,
    of_a_product,
)
from symbolic.proving.probability.scope import Scope, all_distinct, remembered
from symbolic.proving.probability.theory import Limit, bound, measure_on
from symbolic.terms.binding import substitute
from symbolic.terms.building import (
    INTEGERS,
    SUPPORT,
    all_of,
    apply,
    is_a,
    over,
    times,
)
from symbolic.terms.nodes import JOINT, Apply, Bind, Density, Outcome, Term, Variable

GRANTED = "the expectations exist"


def expectation(scope: Scope, term: Apply) -> Polynomial:
    body, conditions = term.args[0], [c for whole in term.args[1:] for c in _spelt_out(whole)]
    term = apply("E", body, *conditions)
    if events := events_of(term):
        rest, event = [c for c in conditions if c not in events], apply("indicator", all_of(*events))
        scope.uses("conditioning on an event")
        return scope.normal(over(mean(times(event, body), rest), mean(event, rest)))
    given = tuple(sorted(all_distinct(map(scope.simplified, conditions)), key=key))
    fixed = {x: value for x, value in (c.parts for c in given if is_fixing(c)) if isinstance(x, Variable)}
    scope.uses("linearity of expectation", GRANTED)
    value = scope.normal(body)
    value = scope.normal(with_randoms(value.term, fixed)) if fixed and value else value
    return multiplied_out(scope, value.mapped(lambda monomial: _of_monomial(scope, monomial, given)))


def _spelt_out(condition: Term) -> list[Term]:
    return (
        [c for part in condition.args for c in _spelt_out(part)]
        if is_a(condition, "and", "tuple")
        else [condition]
    )


def _of_monomial(scope: Scope, monomial: Monomial, given: Given) -> Polynomial:
    return linearly(
        monomial,
        lambda atom: not is_known(scope, atom, given),
        lambda kernel: _of_kernel(scope, kernel, given),
    )


@remembered
def _of_kernel(scope: Scope, kernel: Monomial, given: Given) -> Polynomial:
    if kernel == UNIT:
        return Polynomial.of(1)
    for rule in _RULES:
        if (value := rule(scope, kernel, given)) is not None:
            return scope.normal(value) if isinstance(value, Term) else value
    return Polynomial.of(mean(kernel.term, given))


def _of_a_total(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """The expectation of a sum is the sum of the expectations."""
    for atom in kernel.factors:
        if is_total(atom) and is_known(scope, atom.domain, given):
            limit, body = scope.opened(atom)
            return bound([limit], mean(kernel.replacing(atom, body), given))
    return None


def _stated(scope: Scope, kernel: Monomial, given: Given) -> Polynomial | None:
    return stated_value(scope, mean(kernel.term, given))


def _named_laws(scope: Scope, x: Variable) -> Iterator[tuple[Bind, list[Variable]]]:
    for fact in (f for f in scope.facts if is_named(f.condition)):
        for point in scope.points(fact, fact.condition.parts[0], x):
            statement = substitute(fact.condition, point)
            subject, law, *_ = statement.parts
            if (
                isinstance(law, Bind)
                and isinstance(subject, Variable)
                and key(scope.simplified(subject)) == key(x)
            ):
                yield law, parents(scope, statement)


def _by_a_named_law(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """Integrate a variable out against its law, if nothing else that is present says more of it."""
    own, variables = randoms(kernel.term), variables_of(given)
    if variables is None:
        return None
    for x in (x for x in own if x not in variables):
        others = [y for y in (*own, *variables) if y != x]
        for law, above in _named_laws(scope, x):
            above = [y for y in above if is_random(y) or y in variables]
            if all(are_disjoint(scope, part(x), part(y)) for y in others) and are_independent(
                scope, [x], others, above
            ):
                limit, density = scope.opened(replace(law, binder=measure_on(law.domain)))
                scope.uses("the stated laws")
                whole = bound([limit], times(density, with_randoms(kernel.term, {x: limit.variable})))
                return mean(scope.simplified(whole), given)
    return None


def _as_an_integral(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    variables = variables_of(given)
    if not scope.bridged or variables is None:
        return None
    own = [x for x in randoms(kernel.term) if x not in variables]
    if any(x.type == "proposition" or is_run(x) or randoms(*x.indices) for x in own):
        return None
    if not all(are_disjoint(scope, part(a), part(b)) for a, b in combinations([*own, *variables], 2)):
        return None
    values = {x: Variable(f"{x.name}#{scope.depth + k}", type=x.type) for k, x in enumerate(own)}
    of = [Outcome(x.name, x.indices, value) for x, value in values.items()]
    known = [
        Outcome(x.name, x.indices, c.parts[1] if is_fixing(c) else c)
        for x, c in zip(variables, given, strict=True)
    ]
    limits = [
        Limit("sum" if is_discrete(scope, o) else "integral", values[x], SUPPORT)
        for x, o in zip(own, of, strict=True)
    ]
    if any(is_a(atom, "indicator") and is_a(atom.args[0], "=") for atom in kernel.atoms):
        scope.theory.wishes += [apply("in", x, INTEGERS) for x in own]
    return bound(limits, times(Density(JOINT, tuple(of), tuple(known)), with_randoms(kernel.term, values)))


_RULES: tuple[Callable[[Scope, Monomial, Given], Term | Polynomial | None], ...] = (
    _of_a_total,
    tower,
    at_the_value,
    with_fewer_conditions,
    by_independence,
    by_cases_of_indices,
    of_a_product,
    like_the_first,
    _stated,
    _by_a_named_law,
    by_a_stated_condition,
    _as_an_integral,
)
