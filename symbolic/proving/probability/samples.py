"""Expectations of independent factors, and of the members of a sample of any size."""

from collections.abc import Container
from dataclasses import replace
from functools import partial
from itertools import combinations, permutations

from symbolic.proving.probability.conditioning import Given, mean, variables_of
from symbolic.proving.probability.independence import RANDOM, are_independent, plates, states_any
from symbolic.proving.probability.keys import is_total, key, rank
from symbolic.proving.probability.linearity import letters, linearly, varying_part
from symbolic.proving.probability.occurrences import randoms, with_randoms
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.runs import are_disjoint, is_run, lie_in, part, shifted
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import depends
from symbolic.terms.building import ONE, ZERO, apply, difference, is_a, number, plus, power, times
from symbolic.terms.nodes import Bind, Term, Variable

MOST_RENAMED = 3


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


def by_independence(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """Average out some of the factors, if they are independent of the others."""
    variables = variables_of(given)
    groups = _groups(scope, kernel, given) if variables is not None and states_any(scope, RANDOM) else []
    for chosen in (c for size in range(1, min(len(groups), 3)) for c in combinations(groups, size)):
        own = {x for group in chosen for x in group}
        others = [x for group in groups for x in group if x not in own]
        holds_them = partial(_holds_any, own)
        is_apart = not _holds_any(others, varying_part(kernel, holds_them).term)
        if is_apart and are_independent(scope, sorted(own, key=key), others, variables or ()):
            value = linearly(kernel, holds_them, lambda part: scope.normal(mean(part.term, given)))
            return mean(value.term, given) if value else ZERO
    return None


def _holds_any(variables: Container[Variable], term: Term) -> bool:
    return any(x in variables for x in randoms(term))


def by_cases_of_indices(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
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


def of_a_product(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """The expectation of a product over independent indices, which exp of a sum is too."""
    totals = [_repeated(scope, atom) for atom, _ in kernel.powers]
    variables = variables_of(given)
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


def like_the_first(scope: Scope, kernel: Monomial, given: Given) -> Term | None:
    """Different members of an iid sequence have the law of the first few."""
    variables, own = variables_of(given), randoms(kernel.term)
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
