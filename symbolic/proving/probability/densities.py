"""A conditional density is a ratio of marginals, which are factored as the assumptions allow."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, permutations

from symbolic.errors import Undecided
from symbolic.proving.probability.elementary import multiplied_out, raised
from symbolic.proving.probability.independence import (
    Family,
    Plate,
    are_independent,
    plates,
    statements,
    states_any,
)
from symbolic.proving.probability.keys import key
from symbolic.proving.probability.laws import Law, laws_at
from symbolic.proving.probability.occurrences import outcomes_at
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.runs import (
    ends,
    is_natural,
    is_run,
    joined,
    lie_in,
    moved,
    part,
    pieces,
    shifted,
    spanned,
)
from symbolic.proving.probability.scope import Scope, all_distinct, remembered
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import depends
from symbolic.terms.building import INTEGERS, SUPPORT, apply, is_a, over, times
from symbolic.terms.functions import INTERVALS
from symbolic.terms.nodes import Bind, Density, Number, Outcome, Term, Variable
from symbolic.terms.text import text

Outcomes = tuple[Outcome, ...]


def written(family: Family, of: Sequence[Outcome], given: Sequence[Outcome] = ()) -> Density:
    return Density(family[0], tuple(of), tuple(given), family[1])


def _keys(outcomes: Sequence[Outcome]) -> set[str]:
    return set(map(key, outcomes))


def density(scope: Scope, term: Density) -> Polynomial:
    term = term.with_parts([scope.simplified(part) for part in term.parts])
    family, of, given = (term.name, term.parameters), joined(scope, term.of), joined(scope, term.given)
    if len({key(part(o)) for o in (*of, *given)}) < len(of) + len(given):
        raise Undecided(f"{text(term)} names a variable twice")
    for law in laws_at(scope, family, of + given):
        if (_keys(law.density.of), _keys(law.density.given)) == (_keys(of), _keys(given)):
            return _formula(scope, law)
    if any(_is_impossible(scope, outcome) for outcome in (*of, *given)):
        raise Undecided(f"the assumptions exclude an outcome of {text(term)}")
    if given:
        scope.uses("the product rule")
    bottom = raised(scope, marginal(scope, family, given), Polynomial.of(-1))
    return multiplied_out(scope, marginal(scope, family, joined(scope, of + given)) * bottom)


def _formula(scope: Scope, law: Law) -> Polynomial:
    scope.uses("the stated densities")
    return scope.without(law.fact).normal(law.formula)


@remembered
def marginal(scope: Scope, family: Family, outcomes: Outcomes) -> Polynomial:
    """The joint density of some outcomes, which are in the form that `joined` gives."""
    if not outcomes:
        return Polynomial.of(1)
    known = list(laws_at(scope, family, outcomes))
    for law in known:
        if _keys(joined(scope, law.outcomes)) == _keys(outcomes):
            rest = scope.without(law.fact).normal(written(family, law.density.given))
            return multiplied_out(scope, _formula(scope, law) * rest)
    if states_any(scope, family):
        if found := _unrolled(scope, family, outcomes) or _factored(scope, family, outcomes):
            return scope.normal(found)
        for plate in plates(scope, family):
            if value := _of_plate(scope, family, outcomes, plate):
                return value
    for law in known:
        missing = [o for o in law.outcomes if key(o) not in _keys(outcomes)]
        is_part = _keys(outcomes) <= _keys(law.outcomes) and all(
            o.value in law.fact.variables for o in missing
        )
        if is_part and ("mixing", law.fact) not in scope.suspended:
            return _mixed(scope.without(("mixing", law.fact)), family, outcomes, missing)
    return Polynomial.of(written(family, outcomes))


def _mixed(scope: Scope, family: Family, outcomes: Outcomes, missing: Sequence[Outcome]) -> Polynomial:
    """The marginal as an integral over further variables, whose values are still to be named."""
    limits = [
        Limit("integral", replace(o.value, name=f"{o.name}#+{k}"), SUPPORT)
        for k, o in enumerate(missing)
        if isinstance(o.value, Variable)
    ]
    further = [replace(o, value=limit.variable) for o, limit in zip(missing, limits, strict=True)]
    scope.uses("the sum rule")
    return scope.normal(bound(limits, written(family, [*outcomes, *further])))


def _factored(scope: Scope, family: Family, outcomes: Outcomes) -> Term | None:
    """p(a, b, c) as p(a, c) p(b, c) / p(c), for two outcomes that are independent given all the others."""
    stated = statements(scope, family, tuple(map(part, outcomes)))
    units = pieces(scope, outcomes, [x for statement in stated for group in statement for x in group])
    for a, b in combinations(units, 2):
        rest = [o for o in units if o not in (a, b)]
        if not lie_in(scope, [part(a)], [part(o) for o in rest]) and are_independent(
            scope, [a], [b], rest, family
        ):
            return over(
                times(written(family, [a, *rest]), written(family, [b, *rest])), written(family, rest)
            )
    return None


def _of_plate(scope: Scope, family: Family, outcomes: Outcomes, plate: Plate) -> Polynomial | None:
    """Members of a plate are a mixture over what they depend on. Identical ones are like the first."""
    members = [o for o in outcomes if plate.holds(scope, o)]
    others = [part(o) for o in outcomes if o not in members]
    if not members or not lie_in(scope, others, plate.given):
        return None
    if len({key(o.indices[0]) for o in members}) == 1 and not is_run(members[0]):
        first = [replace(o, indices=(plate.first,)) if o in members else o for o in outcomes]
        return scope.normal(written(family, first)) if plate.identical and tuple(first) != outcomes else None
    missing = [x for x in plate.given if not lie_in(scope, [x], others)]
    if not missing or any(map(is_run, missing)) or plate in scope.suspended:
        return None
    return _mixed(scope.without(plate), family, outcomes, [_typed(scope, x) for x in missing])


def _typed(scope: Scope, x: Variable) -> Outcome:
    """An outcome of the variable, with a value of the type that it has in the claim."""
    parts = (p for term in scope.theory.claim.terms for p in term.walk())
    value = next(
        (
            p.value
            for p in parts
            if isinstance(p, Outcome) and p.name == x.name and isinstance(p.value, Variable)
        ),
        x,
    )
    return Outcome(x.name, x.indices, Variable(x.name, type=value.type))


def _unrolled(scope: Scope, family: Family, outcomes: Outcomes) -> Term | None:
    """The chain rule along some runs, if each step forgets all but a few of the steps before it."""
    runs = [o for o in outcomes if is_run(o) and is_natural(o) and len(o.indices) == 1]
    for group in (g for size in range(min(len(runs), 3), 0, -1) for g in combinations(runs, size)):
        if len({key(ends(o.indices[0])[1]) for o in group}) > 1:
            continue
        others, upper = [o for o in outcomes if o not in group], ends(group[0].indices[0])[1]
        lowers = [ends(o.indices[0])[0] for o in group]
        latest = next((a for a in lowers if all(scope.at_most(b, a) for b in lowers)), None)
        for start in (latest, shifted(scope, latest, 1)) if latest else ():
            t = scope.variable_like(Variable("t", type="integer"))
            limit = Limit("product", t, apply("range", start, upper))
            if scope.at_most(start, upper, by=-1) and (
                step := _step(scope.within(limit), family, group, others, t)
            ):
                beginning = [
                    moved(o, index)
                    for o in group
                    for index in spanned(scope, ends(o.indices[0])[0], shifted(scope, start, -1))
                ]
                return times(written(family, [*beginning, *others]), Bind("product", t, limit.domain, step))
    return None


def _step(
    scope: Scope, family: Family, runs: Sequence[Outcome], others: Sequence[Outcome], t: Variable
) -> Term | None:
    """The density of the elements at t given all before them, if that needs no run that grows with t."""
    past = [moved(o, apply("range", ends(o.indices[0])[0], shifted(scope, t, -1))) for o in runs]
    now = [moved(o, t) for o in runs]
    for order in [[now], *([[o] for o in order] for order in permutations(now) if len(now) > 1)]:
        before, factors = [*past, *others], []
        for new in order:
            stated = statements(scope, family, tuple(map(part, new)))
            units = pieces(scope, before, [x for statement in stated for group in statement for x in group])
            growing = [o for o in units if is_run(o) and depends(o, t)]
            kept = [o for o in units if o not in growing]
            if not are_independent(scope, new, growing, kept, family):
                break
            factors.append(written(family, new, kept))
            before += new
        else:
            return times(*factors)
    return None


def summed_out(scope: Scope, kernel: Monomial, limit: Limit) -> Polynomial | None:
    """The sum rule, for factors that are all that a joint density holds of one of its variables."""
    x, factors = limit.variable, [atom for atom in kernel.atoms if isinstance(atom, Density)]
    own = all_distinct(outcomes_at(kernel.term, x))
    families = {(f.name, tuple(map(key, f.parameters))) for f in factors}
    if (
        len(factors) < len(kernel.atoms)
        or len(families) != 1
        or len(own) != 1
        or not covers(scope, limit.domain, own[0])
    ):
        return None
    family, union = (
        (factors[0].name, factors[0].parameters),
        joined(scope, [o for f in factors for o in f.of]),
    )
    rest = written(family, [o for o in union if key(o) != key(own[0])])
    if depends(rest, x) or len({key(part(o)) for o in union}) < len(union):
        return None
    inside = scope.within(limit)
    ratio = Polynomial.of(kernel) * raised(inside, marginal(inside, family, union), Polynomial.of(-1))
    if depends(ratio.term, x):
        return None
    scope.uses("the sum rule")
    return scope.normal(times(ratio.term, rest))


def values_of(scope: Scope, outcome: Outcome) -> Term | None:
    """The whole numbers or the finite set that an outcome's variable is stated to lie in."""
    variable = scope.variable_of(outcome)
    sets = (
        [c.args[1] for c in scope.stated(variable) if is_a(c, "in") and c.args[0] == variable]
        if variable
        else []
    )
    return next((s for heads in (("range", "set"), ("integers",)) for s in sets if is_a(s, *heads)), None)


def is_discrete(scope: Scope, outcome: Outcome) -> bool:
    return outcome.name in scope.theory.summed_names or values_of(scope, outcome) is not None


def covers(scope: Scope, domain: Term, outcome: Outcome) -> bool:
    """Whether a domain holds all the values of a variable, and measures them as its density does."""
    if domain == SUPPORT:
        return True
    variable = scope.variable_of(outcome)
    if variable is None or is_a(domain, "reals", *INTERVALS) and values_of(scope, outcome) is not None:
        return False
    return (
        scope.is_member(variable, domain)
        if domain != INTEGERS
        else scope.proves(apply("in", variable, domain))
    )


def _is_impossible(scope: Scope, outcome: Outcome) -> bool:
    """Whether a value contradicts what is stated of its variable."""
    variable = scope.variable_of(outcome)
    if variable is None or outcome.value == variable or not isinstance(outcome.value, Number):
        return False
    return scope.proves(apply("!=", variable, outcome.value))
