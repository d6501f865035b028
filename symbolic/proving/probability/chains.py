"""Reads a product of densities over an index, with its first factors, as one density of runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from symbolic.proving.probability.densities import written
from symbolic.proving.probability.guesses import family_of, for_all_values, in_general, outside_plates, sample
from symbolic.proving.probability.independence import Family, local_statements
from symbolic.proving.probability.keys import key
from symbolic.proving.probability.occurrences import densities
from symbolic.proving.probability.runs import (
    are_disjoint,
    ends,
    is_natural,
    joined,
    lie_in,
    moved,
    part,
    pieces,
)
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.terms.binding import depends, free_in, substitute
from symbolic.terms.building import ZERO, apply, difference, is_a, times
from symbolic.terms.nodes import JOINT, Bind, Density, Outcome, Term, Variable

# A sum or a product over an index, with the densities of elements at that index.
Repeated = tuple[Bind, list[Density]]


def chains(scope: Scope, side: Term) -> Iterator[tuple[Term, Density]]:
    """For each family, the condition under which its factors are a joint density, and that density."""
    families: dict[Family, dict[str, Repeated]] = {}
    for term in side.walk():
        if isinstance(term, Bind) and term.binder in ("product", "sum") and is_a(term.domain, "range"):
            present = [d for d in densities(term.body) if _is_at(d, term.variable)]
            for family in dict.fromkeys(map(family_of, present)):
                own = [in_general(d) for d in present if family_of(d) == family]
                # Bayes' rule has the same product above and below the line.
                families.setdefault(family, {})[key(_product((term, own)))] = term, own
    for family, found in families.items():
        repeated = list(found.values())
        names = {o.name for _, own in repeated for d in own for o in d.of}
        first = all_distinct(
            in_general(d, keeping=names)
            for d in outside_plates(side)
            if family_of(d) == family and all(o.name in names and not free_in(o.indices) for o in d.of)
        )
        if _run_forward(scope, repeated, first) and (joint := _joint(scope, repeated, first)):
            yield _condition(joint, repeated, first), joint


def _product(repeated: Repeated) -> Term:
    return replace(repeated[0], binder="product", body=times(*repeated[1]))


def _is_at(density: Density, i: Variable) -> bool:
    indices = [index for outcome in density.given for index in outcome.indices]
    return all(o.indices == (i,) for o in density.of) and set(free_in(indices)) <= {i}


def _run_forward(scope: Scope, repeated: Sequence[Repeated], first: Sequence[Density]) -> bool:
    """Whether no factor is conditioned on what comes after it, so that their product is a density."""
    factors = [*first, *(density for _, own in repeated for density in own)]
    names, now = {o.name for d in factors for o in d.of}, []
    for density in factors:
        members = [o for o in (*density.of, *density.given) if o.name in names]
        if not all(is_natural(o) and len(o.indices) == 1 for o in members):
            return False
        index = ends(density.of[0].indices[0])[0]
        lags = {
            o: scope.normal(difference(index, ends(o.indices[0])[1])).value
            for o in density.given
            if o in members
        }
        if any(lag is None or lag < 0 for lag in lags.values()):
            return False
        at_once = density.of, [o for o, lag in lags.items() if lag == 0]
        now.append(
            written(family_of(density), *([Outcome(o.name, (), ZERO) for o in group] for group in at_once))
        )
    steps = now[len(first) :]
    return local_statements(written(family_of(steps[0]), [o for d in steps for o in d.of]), steps) is not None


def _joint(scope: Scope, repeated: Sequence[Repeated], first: Sequence[Density]) -> Density | None:
    of, given = [o for d in first for o in d.of], [o for d in first for o in d.given]
    for term, own in repeated:
        of += [_throughout(scope, o, term) for d in own for o in d.of]
        given += [_throughout(scope, o, term) for d in own for o in d.given]
    if not all(are_disjoint(scope, part(a), part(b)) for a, b in combinations(of, 2)):
        return None
    whole = joined(scope, of)
    runs = list(map(part, whole))
    outside = [o for o in pieces(scope, given, runs) if not lie_in(scope, [part(o)], runs)]
    return written(family_of(repeated[0][1][0]), whole, joined(scope, outside))


def _throughout(scope: Scope, outcome: Outcome, term: Bind) -> Outcome:
    """The run that an outcome such as x_{t-1} passes through."""
    if not depends(outcome, term.variable) or len(outcome.indices) != 1:
        return outcome
    pairs = zip(ends(outcome.indices[0]), term.domain.parts, strict=True)
    return moved(
        outcome, scope.simplified(apply("range", *(substitute(i, {term.variable: end}) for i, end in pairs)))
    )


def _condition(joint: Density, repeated: Sequence[Repeated], first: Sequence[Density]) -> Term:
    """That a sample is independent, if that is all, and else the factorisation itself."""
    factor, *others = (density for _, own in repeated for density in own)
    if not others and not first and joint.name == JOINT and not any(o.indices for o in factor.given):
        return sample("independent", list(map(part, factor.of)), list(map(part, factor.given)))
    product = times(*first, *map(_product, repeated))
    return for_all_values(apply("=", joint, product), also=joint.parameters)
