"""The unstated assumptions that the form of a step suggests."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import cast

from symbolic.proving.probability.densities import written
from symbolic.proving.probability.independence import Family, Statement, local_statements, perp
from symbolic.proving.probability.keys import is_total, key
from symbolic.proving.probability.occurrences import densities, is_fixing, outcomes_at, randoms
from symbolic.proving.probability.runs import (
    cut,
    is_natural,
    part,
)
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import free, free_in
from symbolic.terms.building import INFINITY, INTEGERS, ONE, REALS, ZERO, apply, is_a
from symbolic.terms.claims import Claim
from symbolic.terms.functions import INTERVALS
from symbolic.terms.nodes import Bind, Binder, Density, Number, Outcome, Term, Variable
from symbolic.terms.shapes import array, shape_of
from symbolic.terms.text import text

MOST_FACTORS = 7
INDEX = Variable("i", type="integer")


def family_of(density: Density) -> Family:
    return density.name, density.parameters


def for_all_values(equation: Term, *, also: Sequence[Term] = ()) -> Term:
    """An equation of densities, at all values of their variables."""
    values = [o.value for d in densities(equation) for o in (*d.of, *d.given)]
    variables = [x for x in dict.fromkeys([*values, *also]) if isinstance(x, Variable) and not x.indices]
    return bound([Limit("all", x, REALS) for x in variables], equation)


def in_general(density: Density, keeping: Container[str] = ()) -> Density:
    """The density with a plain variable for each value, named as its random variable is."""

    def general(outcome: Outcome) -> Outcome:
        if outcome.name in keeping or is_natural(outcome) and free_in(outcome.indices):
            return outcome
        name = "_".join([outcome.name, *map(text, outcome.indices)])
        return replace(outcome, value=Variable(name, type=array(*shape_of(outcome.value))))

    return replace(density, of=tuple(map(general, density.of)), given=tuple(map(general, density.given)))


def outside_plates(term: Term) -> list[Density]:
    """The densities of variables whose indices are not bound."""
    loose = free(term)
    return [d for d in densities(term) if all(free(i) <= loose for o in (*d.of, *d.given) for i in o.indices)]


def sample(binder: Binder, sequences: Sequence[Variable], given: Sequence[Term]) -> Term:
    """That some sequences are independent, or iid, along their index."""
    members = all_distinct(x.with_parts([INDEX]) for x in sequences)
    return Bind(
        binder,
        INDEX,
        INTEGERS,
        apply("tuple", apply("tuple", *members) if members[1:] else members[0], *given),
    )


def in_cells(scope: Scope, found: Sequence[Density], others: Sequence[Density] = ()) -> list[Density]:
    """The densities without their values, and with each run cut where another begins or ends."""

    def plain(outcome: Outcome) -> Variable:
        return cast(Variable, scope.simplified(part(outcome)))

    parts = all_distinct(plain(o) for d in (*found, *others) for o in (*d.of, *d.given))

    def cells(outcomes: Sequence[Outcome]) -> list[Outcome]:
        pieces = all_distinct(x for o in outcomes for x in cut(scope, plain(o), parts))
        return [Outcome(x.name, x.indices, ZERO) for x in pieces]

    return all_distinct(written(family_of(d), cells(d.of), cells(d.given)) for d in found)


def models(
    scope: Scope, factors: Sequence[Density], present: Sequence[Density]
) -> Iterator[tuple[Family, list[Statement]]]:
    """For each largest set of factors that is a model, the independences that make it the joint density."""
    for family in dict.fromkeys(map(family_of, factors)):
        everything = in_cells(scope, [d for d in present if family_of(d) == family])
        variables = all_distinct(o for d in everything for o in (*d.of, *d.given))
        own = in_cells(scope, [d for d in factors if family_of(d) == family], everything)[:MOST_FACTORS]
        found: list[set[Density]] = []
        for chosen in (c for size in range(len(own), 0, -1) for c in combinations(own, size)):
            of = [o for d in chosen for o in d.of]
            stated = local_statements(written(family, of, [o for o in variables if o not in of]), chosen)
            if stated is not None and not any(set(chosen) <= larger for larger in found):
                found.append(set(chosen))
                yield from [(family, stated)] * bool(stated)


def shared_parameters(terms: Sequence[Term]) -> list[Term]:
    """That p(z) is p_theta(z) for every theta, where the step writes its densities both ways."""
    found = densities(*terms)
    fuller = {
        d.name: d.parameters
        for d in found
        if d.parameters and all(isinstance(x, Variable) for x in d.parameters)
    }
    short = all_distinct(
        in_general(d) for term in terms for d in outside_plates(term) if not d.parameters and d.name in fuller
    )
    return [
        for_all_values(apply("=", replace(d, parameters=fuller[d.name]), d), also=fuller[d.name])
        for d in short
    ]


def whole_ranges(terms: Sequence[Term]) -> list[Term]:
    """That a variable takes only the values which the step sums over, or lists."""
    sets: dict[Variable, list[Term]] = {}
    listed: dict[Variable, list[Term]] = {}
    for term in (p for whole in terms for p in whole.walk()):
        for outcome in (
            outcomes_at(term.body, term.variable)
            if is_total(term) and not is_a(term.domain, "support", "reals")
            else ()
        ):
            sets.setdefault(_random(outcome), []).append(term.parts[0])
        if isinstance(term, Outcome) and isinstance(term.value, Number):
            listed.setdefault(_random(term), []).append(term.value)
    for x, values in listed.items():
        sets.setdefault(x, [apply("set", *sorted(set(values), key=key))] * (len(set(values)) > 1))
    found = [
        apply("in", x, own[0]) for x, own in sets.items() if len(set(own)) == 1 and _may_be_whole(own[0])
    ]
    loose = set(free_in(terms))
    return [
        bound([Limit("all", i, INTEGERS) for i in free_in([c]) if not i.random and i not in loose], c)
        for c in found
    ]


def _random(outcome: Outcome) -> Variable:
    return Variable(outcome.name, outcome.indices, random=True)


def _may_be_whole(domain: Term) -> bool:
    """All of a variable's values are 1..K, [0, 1] or the like. Other sets are parts of those."""
    if is_a(domain, "range"):
        return domain.args[0] in (ZERO, ONE) and (
            domain.args[1] == INFINITY or isinstance(domain.args[1], Number | Variable)
        )
    return not is_a(domain, *INTERVALS) or domain.args in ((ZERO, ONE), (ZERO, INFINITY))


def forgotten_conditions(claim: Claim) -> Iterator[list[Term]]:
    """What makes E[f | X, Y] on one side the E[f | Y] on the other."""
    left, right = ([p for p in side.walk() if is_a(p, "E")] for side in (claim.left, claim.right))
    for longer, shorter in (way for a in left for b in right for way in ((a, b), (b, a))):
        (body, *more), (other, *fewer) = longer.args, shorter.args
        if (
            body == other
            and set(fewer) < set(more)
            and (fewer or {longer, shorter} == {claim.left, claim.right})
        ):
            own, kept = randoms(body), randoms(*fewer)
            if (dropped := randoms(*(c for c in more if c not in fewer))) and set(own).isdisjoint(dropped):
                yield [perp((tuple(x for x in own if x not in kept), tuple(dropped), tuple(kept)))]


def samples(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """That the random variables under E are independent, in pairs or altogether, or along their sequences."""
    means = [part for term in terms for part in term.walk() if is_a(part, "E")]
    known = (c.parts[0] if is_fixing(c) else c for mean in means for c in mean.args[1:])
    given = all_distinct(x for x in known if isinstance(x, Variable) and not x.indices)
    own = randoms(*(mean.args[0] for mean in means))
    plain = [x for x in own if x not in given and not free_in(x.indices)]
    if len(plain) > 1:
        yield [perp(((x,), (y,), tuple(given))) for x, y in combinations(plain, 2)]
    if len(plain) > 2:
        yield [perp(((x,), tuple(plain[:k]), tuple(given))) for k, x in enumerate(plain) if k]
    if sequences := [x for x in own if len(x.indices) == 1 and free_in(x.indices)]:
        yield from ([sample(binder, sequences, given)] for binder in ("independent", "iid"))
