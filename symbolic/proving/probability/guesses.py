"""The unstated assumptions that the form of a step suggests: the model that its densities are the factors of."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from symbolic.proving.probability.densities import written
from symbolic.proving.probability.independence import Family, Statement, local_statements, perp
from symbolic.proving.probability.keys import is_total, key
from symbolic.proving.probability.occurrences import densities, is_fixing, outcomes_at, randoms
from symbolic.proving.probability.runs import (
    are_disjoint,
    cut,
    ends,
    is_natural,
    is_run,
    joined,
    lie_in,
    moved,
    part,
)
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import depends, free, free_in, substitute
from symbolic.terms.building import INFINITY, INTEGERS, ONE, REALS, ZERO, apply, difference, is_a, times
from symbolic.terms.claims import Claim
from symbolic.terms.functions import INTERVALS
from symbolic.terms.nodes import JOINT, Bind, Density, Number, Outcome, Term, Variable

MOST_FACTORS = 7
INDEX = Variable("i", type="integer")


def family_of(density: Density) -> Family:
    return density.name, density.parameters


def for_all_values(equation: Term, *, also: Sequence[Term] = ()) -> Term:
    """An equation of densities, at all values of their variables."""
    values = [o.value for d in densities(equation) for o in (*d.of, *d.given)]
    variables = [x for x in dict.fromkeys([*values, *also]) if isinstance(x, Variable) and not x.indices]
    return bound([Limit("all", x, REALS) for x in variables], equation)


def in_general(density: Density) -> Density:
    """The density with a plain variable for each value, named as its random variable is."""

    def general(outcome: Outcome) -> Outcome:
        kind = outcome.value.type if isinstance(outcome.value, Variable) else "real"
        name = outcome.name + "".join(
            f"_{index.value}" if isinstance(index, Number) else "'" for index in outcome.indices
        )
        return (
            outcome
            if is_natural(outcome) and free_in(outcome.indices)
            else replace(outcome, value=Variable(name, type=kind))
        )

    return replace(density, of=tuple(map(general, density.of)), given=tuple(map(general, density.given)))


def outside_plates(term: Term) -> list[Density]:
    """The densities of variables whose indices are not bound."""
    loose = free(term)
    return [d for d in densities(term) if all(free(i) <= loose for o in (*d.of, *d.given) for i in o.indices)]


def _repeated(term: Term) -> Iterator[tuple[Bind, list[Density]]]:
    for plate in (
        p
        for p in term.walk()
        if isinstance(p, Bind) and p.binder in ("product", "sum") and is_a(p.domain, "range")
    ):
        own = [d for d in densities(plate.body) if all(o.indices == (plate.variable,) for o in d.of)]
        if own and all(free(i) <= {plate.variable} for d in own for o in d.given for i in o.indices):
            yield plate, own


def chains(scope: Scope, side: Term) -> Iterator[tuple[Term, Density]]:
    """The condition under which a product over indices is one density of runs, and that density."""
    found = list(_repeated(side))
    for family in dict.fromkeys(family_of(d) for _, own in found for d in own):
        plates = [(plate, [in_general(d) for d in own if family_of(d) == family]) for plate, own in found]
        plates = [(plate, own) for plate, own in plates if own]
        factors = [d for _, own in plates for d in own]
        names = {o.name for d in factors for o in d.of}
        first = [
            d
            for d in outside_plates(side)
            if family_of(d) == family
            and all(o.name in names and not is_run(o) and not free_in(o.indices) for o in d.of)
        ]
        first = [
            replace(
                in_general(d),
                of=d.of,
                given=tuple(o if o.indices else g for o, g in zip(d.given, in_general(d).given, strict=True)),
            )
            for d in first
        ]
        if not all(
            is_natural(o) for d in (*factors, *first) for o in (*d.of, *d.given) if o.name in names
        ) or not _run_forward(scope, plates):
            continue
        of = [moved(o, plate.domain) for plate, own in plates for d in own for o in d.of] + [
            o for d in first for o in d.of
        ]
        if not all(are_disjoint(scope, part(a), part(b)) for a, b in combinations(of, 2)):
            continue
        seen = [
            moved(o, _passed(scope, o.indices[0], plate))
            if depends(o, plate.variable) and len(o.indices) == 1
            else o
            for plate, own in plates
            for d in own
            for o in d.given
            if not is_run(o) or not depends(o, plate.variable)
        ]
        whole = joined(scope, of)
        seen = [
            piece
            for o in [*seen, *(o for d in first for o in d.given)]
            for piece in (
                [moved(o, *x.indices) for x in cut(scope, part(o), list(map(part, whole)))]
                if is_natural(o)
                else [o]
            )
        ]
        joint = written(
            family,
            whole,
            joined(scope, [o for o in seen if not lie_in(scope, [part(o)], list(map(part, whole)))]),
        )
        if (
            len(factors) == 1
            and not first
            and family[0] == JOINT
            and not any(o.indices for o in factors[0].given)
        ):
            given = [Variable(o.name) for o in factors[0].given]
            yield (
                Bind(
                    "independent",
                    INDEX,
                    INTEGERS,
                    apply(
                        "tuple", _grouped([replace(part(o), indices=(INDEX,)) for o in factors[0].of]), *given
                    ),
                ),
                joint,
            )
        else:
            product = times(
                *first, *(replace(plate, binder="product", body=times(*own)) for plate, own in plates)
            )
            yield for_all_values(apply("=", joint, product), also=family[1]), joint


def _grouped(members: Sequence[Term]) -> Term:
    return members[0] if len(members) == 1 else apply("tuple", *members)


def _passed(scope: Scope, index: Term, plate: Bind) -> Term:
    """The range that an index such as t - 1 passes through."""
    return scope.simplified(
        apply("range", *(substitute(index, {plate.variable: end}) for end in plate.domain.parts))
    )


def _run_forward(scope: Scope, plates: Sequence[tuple[Bind, Sequence[Density]]]) -> bool:
    """Whether no factor is conditioned on what comes after it, so that their product is a density."""
    names, now = {o.name for _, own in plates for d in own for o in d.of}, []
    for plate, own in plates:
        for density in own:
            lags = {
                o: scope.normal(difference(ends(o.indices[0])[1], plate.variable)).value
                for o in density.given
                if o.name in names
            }
            if any(lag is None or lag > 0 for lag in lags.values()):
                return False
            plain = [
                [Outcome(o.name, (), ZERO) for o in group]
                for group in (density.of, [o for o in lags if lags[o] == 0])
            ]
            now.append(written(family_of(density), *plain))
    return local_statements(written(family_of(now[0]), [o for d in now for o in d.of]), now) is not None


def in_cells(scope: Scope, found: Sequence[Density], others: Sequence[Density] = ()) -> list[Density]:
    """The densities without their values, and with each run cut where another begins or ends."""
    parts = all_distinct(scope.simplified(part(o)) for d in (*found, *others) for o in (*d.of, *d.given))

    def cells(outcomes: Sequence[Outcome]) -> list[Outcome]:
        pieces = all_distinct(x for o in outcomes for x in cut(scope, scope.simplified(part(o)), parts))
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
            sets.setdefault(_random(outcome), []).append(term.domain)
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
    """All of a variable's values are 1..K, [0, 1], the positive numbers or the like. Other sets are parts of those."""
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
    """That the random variables under E are independent of each other, or are so along their sequences."""
    own = randoms(*(p.args[0] for term in terms for p in term.walk() if is_a(p, "E")))
    sequences = all_distinct(x.with_parts([INDEX]) for x in own if len(x.indices) == 1 and free_in(x.indices))
    given = [c for term in terms for p in term.walk() if is_a(p, "E") for c in p.args[1:]]
    given = all_distinct(
        x
        for c in given
        for x in [c.parts[0] if is_fixing(c) else c]
        if isinstance(x, Variable) and not x.indices
    )
    plain = [x for x in own if x not in given and not free_in(x.indices)]
    apart = [
        apply("perp", apply("tuple", x), apply("tuple", *plain[:k]), apply("tuple", *given))
        for k, x in enumerate(plain)
        if k
    ]
    pairs = [
        apply("perp", apply("tuple", x), apply("tuple", y), apply("tuple", *given))
        for x, y in combinations(plain, 2)
    ]
    yield from (conditions for conditions in (pairs, apart if len(plain) > 2 else []) if conditions)
    for binder in ("independent", "iid") if sequences else ():
        yield [Bind(binder, INDEX, INTEGERS, apply("tuple", _grouped(sequences), *given))]
