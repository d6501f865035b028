"""A number as the mean of one function, so that a bound at each point is a bound on the number."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from symbolic.proving.probability.conditioning import is_known, mean
from symbolic.proving.probability.keys import is_explicit, is_total, key, plain_name, size_of
from symbolic.proving.probability.occurrences import densities, outcomes_at, randoms
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.ranges import size
from symbolic.proving.probability.runs import part
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import depends, substitute
from symbolic.terms.building import (
    ONE,
    SUPPORT,
    is_a,
    number,
    over,
    plus,
    times,
)
from symbolic.terms.nodes import Density, Term

# A constant, the variables that it is a total over, and the function of them.
Share = tuple[Term, list[Limit], Term]


@dataclass(frozen=True)
class Average:
    """The number is `of(body)`. That is monotone and linear, and if `is_mean` it keeps constants."""

    inside: Scope
    body: Term
    of: Callable[[Term], Term]
    varies: Callable[[Term], bool]
    is_mean: bool = True


def under_expectation(scope: Scope, body: Term, given: tuple[Term, ...]) -> Average:
    inside = replace(scope, local=tuple(c for c in scope.local if not randoms(c)))
    return Average(inside, body, lambda f: mean(f, given), lambda f: not is_known(scope, f, given))


def under_limits(
    scope: Scope, body: Term, limits: list[Limit], weight: Term, is_mean: bool = True
) -> Average:
    inside = scope
    for limit in limits:
        inside = inside.inside(limit, times(weight, body))

    def of(f: Term) -> Term:
        total = bound(limits, times(weight, f))
        return over(total, bound(limits, weight)) if is_mean else total

    return Average(inside, body, of, lambda f: any(depends(f, x.variable) for x in limits), is_mean)


def _main(monomial: Monomial, test: Callable[[Term], bool]) -> Term | None:
    """The largest factor that passes the test, if it stands once."""
    found = max((atom for atom in monomial.factors if test(atom)), key=size_of, default=None)
    return found if found is not None and monomial.exponent(found) == 1 else None


def averages(scope: Scope, value: Polynomial) -> Iterator[Average]:
    yield from _expectations(scope, value)
    yield from _totals(scope, value)


def _expectations(scope: Scope, value: Polynomial) -> Iterator[Average]:
    conditions = {tuple(map(key, atom.args[1:])): atom.args[1:] for atom in value.atoms if is_a(atom, "E")}
    for keys, given in conditions.items():
        terms = []
        for monomial, weight in value:
            atom = _main(monomial, lambda f, keys=keys: is_a(f, "E") and tuple(map(key, f.args[1:])) == keys)
            terms.append(
                times(
                    number(weight), monomial.term if atom is None else monomial.replacing(atom, atom.parts[0])
                )
            )
        body = plus(*terms)
        if is_known(scope, value.term, given) and key(body) != key(value.term):
            yield under_expectation(scope, body, given)
            finer = all_distinct(p for p in body.walk() if is_a(p, "E") and len(p.args) > 1 and not given)
            for inner in finer[:1]:
                if all(map(randoms, inner.parts[1:])) and not any(is_a(c, "=") for c in inner.parts[1:]):
                    yield under_expectation(scope, mean(body, inner.parts[1:]), given)


def _chain(atom: Term) -> tuple[list[Limit], Term]:
    limits: list[Limit] = []
    while is_total(atom) and not any(depends(atom.domain, limit.variable) for limit in limits):
        limits.append(Limit(atom.binder, atom.variable, atom.domain))
        atom = atom.body
    return limits, atom


def _under_one_sign(scope: Scope, value: Polynomial) -> tuple[list[Limit], list[Share]]:
    """All the variables of the sums and integrals, matched by what they stand for, and each term in them."""
    atoms = [_main(monomial, is_total) for monomial, _ in value]
    chains = [_chain(atom or ONE) for atom in atoms]
    are_several = any(len(limits) > 1 for limits, _ in chains)
    are_named = all(outcomes_at(kernel, x.variable) for limits, kernel in chains for x in limits)
    shared: dict[str, Limit] = {}

    def matched(limit: Limit, kernel: Term) -> Limit:
        x, outcomes = limit.variable, outcomes_at(kernel, limit.variable)
        is_own = are_several or are_named or limit.domain == SUPPORT and is_explicit(kernel, x)
        name = (key(part(outcomes[0])) if outcomes else plain_name(x)) if is_own else ""
        new = replace(limit, variable=replace(x, name=f"{plain_name(x)}#{scope.depth + len(shared)}"))
        return shared.setdefault(f"{name} {x.type} {key(limit.domain)}", new)

    shares = []
    for (monomial, weight), atom, (limits, kernel) in zip(value, atoms, chains, strict=True):
        own = [matched(limit, kernel) for limit in limits]
        if len(set(own)) < len(own):
            return [], []
        kernel = substitute(
            kernel, {old.variable: new.variable for old, new in zip(limits, own, strict=True)}
        )
        shares.append(
            (times(number(weight), monomial.replacing(atom, ONE) if atom else monomial.term), own, kernel)
        )
    return list(shared.values()), shares


def _totals(scope: Scope, value: Polynomial) -> Iterator[Average]:
    limits, shares = _under_one_sign(scope, value)
    if not limits or not all(scope.is_filled(limit.domain) for limit in limits):
        return

    def per(weight: Term) -> Term:
        """What the weight multiplies. A term that lacks a variable is spread over it by the weight."""
        return plus(
            *(over(times(c, f), bound([x for x in limits if x not in own], weight)) for c, own, f in shares)
        )

    kernels = [kernel for _, own, kernel in shares if own]
    for weight in _weights(under_limits(scope, times(*kernels), limits, ONE).inside, limits, kernels):
        yield under_limits(scope, times(bound(limits, weight), per(weight)), limits, weight)
    if all(size(scope, x.domain) or all(x in own for _, own, _ in shares) for x in limits):
        yield under_limits(scope, per(ONE), limits, ONE, is_mean=False)


def _weights(inside: Scope, limits: list[Limit], kernels: list[Term]) -> list[Term]:
    """Positive functions of all the variables: the integrands' own weights and their densities."""
    found, joints = [], {}
    for kernel in kernels:
        for monomial, _ in inside.normal(kernel):
            own = monomial.split(lambda atom: isinstance(atom, Density))[0]
            found += [
                own.term,
                monomial.split(lambda atom: not is_a(atom, "log") and inside.is_positive(atom))[0].term,
            ]
            for density in (atom for atom in own.factors if isinstance(atom, Density)):
                joint = joints.get(key(replace(density, of=())), density)
                joints[key(replace(density, of=()))] = replace(
                    joint, of=tuple(all_distinct([*joint.of, *density.of]))
                )
            if not own.powers and (inner := densities(kernel)):
                found += [*inner, plus(*inner)]
    found += [joint for joint in joints.values() if len({key(part(o)) for o in joint.of}) == len(joint.of)]
    return [
        weight for weight in all_distinct(found) if all(depends(weight, limit.variable) for limit in limits)
    ]
