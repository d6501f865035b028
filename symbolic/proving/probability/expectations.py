"""An expectation is a polynomial in those of monomials, each reduced by what is known of its variables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations

from symbolic.proving.probability.densities import is_discrete
from symbolic.proving.probability.elementary import multiplied_out
from symbolic.proving.probability.equations import rules, stated_value
from symbolic.proving.probability.independence import RANDOM, are_independent, plates, states_any
from symbolic.proving.probability.keys import is_total, key, rank
from symbolic.proving.probability.laws import is_named, parents
from symbolic.proving.probability.linearity import letters, linearly
from symbolic.proving.probability.occurrences import is_fixing, is_random, randoms, with_randoms
from symbolic.proving.probability.polynomials import UNIT, Monomial, Polynomial
from symbolic.proving.probability.ranges import solution
from symbolic.proving.probability.runs import are_disjoint, is_run, lie_in, part, shifted
from symbolic.proving.probability.scope import Scope, all_distinct, remembered
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import depends, substitute
from symbolic.terms.building import (
    INTEGERS,
    ONE,
    SUPPORT,
    all_of,
    apply,
    difference,
    is_a,
    number,
    over,
    plus,
    power,
    times,
)
from symbolic.terms.nodes import JOINT, Apply, Bind, Density, Outcome, Term, Variable
from symbolic.terms.shapes import is_proposition

GRANTED = "the expectations exist"
MOST_RENAMED = 3
# Random terms whose values are known, and equations such as X = x.
Given = tuple[Term, ...]


def mean(body: Term, given: Sequence[Term] = ()) -> Term:
    return apply("E", body, *given)


def events_of(term: Apply) -> list[Term]:
    """The conditions of an expectation that it divides by the probability of."""
    return [c for c in term.args[1:] if is_proposition(c) and not is_fixing(c)]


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


def _variables(given: Given) -> list[Variable] | None:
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
    inner, outer = _variables(own), _variables(given)
    if (
        inner
        and outer
        and not any(map(is_fixing, own))
        and are_independent(scope, randoms(atom.args[0]), outer, inner)
    ):
        return tuple(all_distinct([*own, *given]))
    return None


def _tower(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """E[g E[f | Y]] is E[g f] if Y fixes g. Otherwise g is first replaced by its expectation given Y."""
    inner = {atom: finer for atom in kernel.atoms if (finer := _finer_conditions(scope, atom, given))}
    for atom, finer in sorted(inner.items(), key=lambda pair: -len(pair[1])):
        if not all(is_known(scope, other, finer) for other in kernel.atoms):
            if all(_is_finer(scope, finer, other) for other in inner.values()):
                scope.uses("the tower rule")
                return mean(mean(kernel.term, finer), given)
        elif sum(_is_finer(scope, other, finer) for other in inner.values()) == 1:
            if atom in kernel.factors and kernel.exponent(atom) <= 1:
                scope.uses("the tower rule")
                return mean(kernel.replacing(atom, atom.parts[0]), given)
    return None


def _at_the_value(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """Beside the indicator of X = a, the variable may as well be a."""
    for atom in (f for f in kernel.factors if is_a(f, "indicator")):
        rest = kernel.replacing(atom, ONE)
        for x in randoms(atom) if not any(is_a(p, "E") and randoms(p) for p in rest.walk()) else ():
            value = solution(scope, atom.parts[0], x)
            if value and not randoms(value) and x in randoms(rest) and with_randoms(rest, {x: value}) != rest:
                return mean(times(atom, with_randoms(rest, {x: value})), given)
    return None


def _with_fewer_conditions(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    own, variables = randoms(kernel.term), _variables(given)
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


def _groups(scope: Scope, kernel: Monomial, given: Given) -> list[list[Variable]]:
    """The random variables, grouped so that no factor holds those of two groups."""
    groups: list[list[Variable]] = []
    known = [c for c in given if isinstance(c, Variable)]
    for letter in letters(kernel):
        own = [x for x in randoms(letter) if not lie_in(scope, [x], known)]
        linked = [group for group in groups if any(x in group for x in own)]
        groups = [
            *(g for g in groups if g not in linked),
            all_distinct([*own, *(x for g in linked for x in g)]),
        ]
    return [group for group in groups if group]


def _by_independence(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    variables = _variables(given)
    groups = _groups(scope, kernel, given) if variables is not None and states_any(scope, RANDOM) else []
    for chosen in (c for size in range(1, min(len(groups), 3)) for c in combinations(groups, size)):
        own = [x for group in chosen for x in group]
        others = [x for group in groups for x in group if x not in own]
        if are_independent(scope, own, others, variables or ()):
            parts: list[Monomial] = []

            def averaged(part: Monomial, parts: list[Monomial] = parts) -> Polynomial:
                parts.append(part)
                return _of_kernel(scope, part, given)

            value = linearly(
                kernel,
                lambda atom, own=own: any(x in own for x in randoms(atom)),
                lambda part, others=others: (
                    Polynomial() if any(x in others for x in randoms(part.term)) else averaged(part)
                ),
            )
            if parts:
                return mean(value.term, given) if value else number(0)
    return None


def _by_cases_of_indices(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """E[X_i X_j], for i = j and for i != j apart, where that helps."""
    elements = [
        x
        for x in randoms(kernel.term, *given)
        if len(x.indices) == 1 and not is_run(x) and not randoms(*x.indices)
    ]
    for a, b in combinations(elements, 2):
        (i,), (j,) = a.indices, b.indices
        related = any({a.name, b.name} <= plate.names for plate in plates(scope, RANDOM)) or a.name == b.name
        if (
            related
            and key(i) != key(j)
            and not are_disjoint(scope, part(a), Variable(a.name, b.indices))
            and any(depends(f.term, a) for f in scope.facts)
        ):
            whole = mean(kernel.term, given)
            apart = scope.assuming(apply("!=", i, j), apply("!=", j, i)).normal(whole)
            if apart != Polynomial.of(whole) and key(whole) not in key(apart.term):
                same = mean(
                    with_randoms(kernel.term, {x: x.with_parts([i]) for x in elements if x.indices == (j,)}),
                    given,
                )
                equal = apply("indicator", apply("=", i, j))
                return (
                    plus(times(equal, same), times(difference(ONE, equal), apart.term))
                    if apart
                    else times(equal, same)
                )
    return None


def _of_a_product(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """The expectation of a product over independent indices, which exp of a sum is too."""
    totals = [_repeated(scope, atom) for atom, _ in kernel.powers]
    variables = _variables(given)
    if (
        kernel.word
        or variables is None
        or not all(totals)
        or len({key(t[0].domain) for t in totals if t}) != 1
    ):
        return None
    limit = replace(next(t[0] for t in totals if t), binder="product")
    if not is_a(limit.domain, "range") or randoms(limit.domain):
        return None
    i, factor = (
        limit.variable,
        times(*(power(t[1], number(e)) for t, (_, e) in zip(totals, kernel.powers, strict=True) if t)),
    )
    earlier = apply("range", limit.domain.args[0], shifted(scope.within(limit), i, -1))
    own = [x for x in randoms(factor) if not lie_in(scope, [x], variables)]
    if all(x.indices == (i,) for x in own) and are_independent(
        scope.within(limit), own, [x.with_parts([earlier]) for x in own], variables
    ):
        return bound([limit], mean(factor, given))
    return None


def _repeated(scope: Scope, atom: Term) -> tuple[Limit, Term] | None:
    """An atom as a product over an index: its limit, and its factor."""
    if isinstance(atom, Bind) and atom.binder == "product":
        return scope.opened(atom)
    exponent = scope.normal(atom.args[0]) if is_a(atom, "exp") else Polynomial()
    sums = [
        f
        for monomial, _ in exponent
        for f in monomial.factors
        if is_total(f) and f.binder == "sum" and randoms(f)
    ]
    if len(exponent) == len(sums) == 1:
        limit, body = scope.opened(sums[0])
        return limit, apply("exp", exponent.leading[0].replacing(sums[0], body))
    return None


def _like_the_first(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """Different members of an iid sequence have the law of the first few."""
    variables, own = _variables(given), randoms(kernel.term)
    if variables is None or any(is_a(p, "E") and randoms(p) for p in kernel.term.walk()):
        return None
    for plate in (p for p in plates(scope, RANDOM) if p.identical):
        members = [x for x in own if plate.holds(scope, x)]
        indices = all_distinct(x.indices[0] for x in members)
        places = [Variable("i", (i,)) for i in indices]
        if (
            not 0 < len(indices) <= MOST_RENAMED
            or not lie_in(scope, [*(x for x in own if x not in members), *variables], plate.given)
            or any(map(is_run, places))
            or randoms(*indices)
            or not all(are_disjoint(scope, *pair) for pair in combinations(places, 2))
        ):
            continue
        firsts = [shifted(scope, plate.first, k) for k in range(len(indices))]
        orders = (dict(zip(map(key, indices), order, strict=True)) for order in permutations(firsts))
        renamings = ({x: x.with_parts([order[key(x.indices[0])]]) for x in members} for order in orders)
        best = min((with_randoms(kernel.term, renaming) for renaming in renamings), key=rank)
        if key(best) != key(kernel.term):
            scope.uses("identical laws")
            return mean(best, given)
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
    own, variables = randoms(kernel.term), _variables(given)
    for x in own if variables is not None else ():
        others = [y for y in (*own, *(variables or ())) if y != x]
        for law, above in _named_laws(scope, x):
            above = [y for y in above if is_random(y) or y in (variables or ())]
            is_apart = all(are_disjoint(scope, part(x), part(y)) for y in others) and x not in (
                variables or ()
            )
            if is_apart and are_independent(scope, [x], others, above):
                limit, density = scope.opened(
                    replace(law, binder="sum" if is_a(law.domain, "range", "set", "integers") else "integral")
                )
                scope.uses("the stated laws")
                return _averaged(scope, limit, density, kernel, x, given)
    return None


def _averaged(scope: Scope, limit: Limit, density: Term, kernel: Monomial, x: Variable, given: Given) -> Term:
    value = scope.simplified(bound([limit], times(density, with_randoms(kernel.term, {x: limit.variable}))))
    return mean(value, given)


def _by_a_stated_condition(scope: Scope, kernel: Monomial, given: Given) -> Polynomial | None:
    """Condition first on what a stated conditional moment conditions on, if that leaves no such moment unknown."""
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


def _as_an_integral(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    variables = _variables(given)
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
    _tower,
    _at_the_value,
    _with_fewer_conditions,
    _by_independence,
    _by_cases_of_indices,
    _of_a_product,
    _like_the_first,
    _stated,
    _by_a_named_law,
    _by_a_stated_condition,
    _as_an_integral,
)
