"""Which independences follow from the stated ones, by symmetry, decomposition, weak union and contraction."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from symbolic.deadline import checkpoint
from symbolic.proving.probability.keys import key
from symbolic.proving.probability.occurrences import EVERY_INDEX
from symbolic.proving.probability.runs import are_disjoint, contains, cut, lie_in, part
from symbolic.proving.probability.scope import Scope, all_distinct, remembered
from symbolic.proving.probability.theory import Fact
from symbolic.terms.binding import depends, substitute
from symbolic.terms.building import ONE, apply, is_a, operands
from symbolic.terms.nodes import JOINT, Bind, Density, Outcome, Term, Variable

MOST_CELLS = 9
Parts = tuple[Variable, ...]
# The first is independent of the second, given the third.
Statement = tuple[Parts, Parts, Parts]
# The name of a density, and its parameters.
Family = tuple[str, tuple[Term, ...]]
RANDOM: Family = JOINT, ()


def perp(statement: Statement) -> Term:
    return apply("perp", *(apply("tuple", *parts) for parts in statement))


@dataclass(frozen=True)
class Plate:
    """Sequences whose members at different indices of `over` are independent, given some variables."""

    names: frozenset[str]
    over: Term
    given: Parts
    identical: bool

    def holds(self, scope: Scope, x: Variable | Outcome) -> bool:
        return (
            x.name in self.names
            and len(x.indices) == 1
            and (self.over == EVERY_INDEX or contains(scope, Variable(x.name, (self.over,)), part(x)))
        )

    @property
    def first(self) -> Term:
        return ONE if self.over == EVERY_INDEX else self.over.parts[0]


def _governs(scope: Scope, family: Family) -> bool:
    """Whether stated independences of variables are about this density: that of E, or the only one."""
    return family[0] == JOINT or scope.theory.density_names == {family[0]}


@remembered
def plates(scope: Scope, family: Family) -> list[Plate]:
    found = []
    for term in (fact.condition for fact in scope.facts if _governs(scope, family)):
        if isinstance(term, Bind) and term.binder in ("iid", "independent"):
            members, *given = term.body.parts
            members = operands(members, "tuple")
            if all(isinstance(x, Variable) for x in (*members, *given)) and all(
                x.parts == (term.variable,) for x in members
            ):
                over = scope.outermost.simplified(term.domain) if is_a(term.domain, "range") else EVERY_INDEX
                whole = [substitute(x, {term.variable: over}) for x in given]
                identical = term.binder == "iid" and whole == given
                if is_a(term.domain, "range", "integers"):
                    names = frozenset(x.name for x in members if isinstance(x, Variable))
                    found.append(
                        Plate(
                            names, over, tuple(part(x) for x in whole if isinstance(x, Variable)), identical
                        )
                    )
    return found


def local_statements(joint: Density, factors: Sequence[Density]) -> list[Statement] | None:
    """What makes a density the product of these conditionals: each forgets the others that come before it."""
    before, left, found = list(joint.given), list(factors), []
    while left:
        ready = [f for f in left if set(f.given) <= set(before) and set(f.of).isdisjoint(before)]
        if not ready:
            return None
        # Those that need the most come last, so that they forget the least.
        factor = min(ready, key=lambda f: len(f.given))
        if forgotten := [o for o in before if o not in factor.given]:
            found.append(tuple(tuple(map(part, group)) for group in (factor.of, forgotten, factor.given)))
        before += factor.of
        left.remove(factor)
    return found if set(before) == {*joint.of, *joint.given} else None


@lru_cache(maxsize=1 << 10)
def factorisation(fact: Fact) -> tuple[Density, list[Statement]] | None:
    """The independences of a fact that equates a density, at all values, to a product of conditionals."""
    for joint, product in (
        (fact.condition.parts, fact.condition.parts[::-1]) if is_a(fact.condition, "=") else ()
    ):
        factors = [f for f in operands(product, "*") if isinstance(f, Density)]
        if isinstance(joint, Density) and len(factors) == len(operands(product, "*")):
            values = [o.value for o in (*joint.of, *joint.given)]
            is_general = all(v in fact.variables for v in values) and len(set(values)) == len(values)
            same = all((f.name, f.parameters) == (joint.name, joint.parameters) for f in factors)
            if is_general and same and (found := local_statements(joint, factors)) is not None:
                return joint, found
    return None


@remembered
def _patterns(scope: Scope, family: Family) -> list[tuple[Fact, Term]]:
    found = []
    for fact in scope.facts:
        if is_a(fact.condition, "perp") and _governs(scope, family):
            found.append((fact, fact.condition))
        elif (stated := factorisation(fact)) and stated[0].name == family[0]:
            parameters = stated[0].parameters
            is_general = set(parameters) <= set(fact.variables) and len(set(parameters)) == len(
                family[1]
            ) == len(parameters)
            if is_general or parameters == family[1]:
                indices = [x for s in stated[1] for group in s for x in group]
                limits = tuple(
                    limit for limit in fact.limits if any(depends(x, limit.variable) for x in indices)
                )
                found += [(Fact(perp(s), limits), perp(s)) for s in stated[1]]
    return found


@remembered
def statements(scope: Scope, family: Family, about: Parts) -> list[Statement]:
    """The stated independences, at the indices that some variables have."""
    found = []
    for fact, pattern in _patterns(scope, family):
        for point in scope.points(fact, pattern, apply("tuple", *about)):
            groups = [group.parts for group in scope.simplified(substitute(pattern, point)).parts]
            if all(isinstance(x, Variable) for group in groups for x in group):
                found.append(
                    tuple(tuple(part(x) for x in group if isinstance(x, Variable)) for group in groups)
                )
    return found


def states_any(scope: Scope, family: Family) -> bool:
    return bool(_patterns(scope, family) or plates(scope, family))


def are_independent(
    scope: Scope,
    a: Iterable[Variable | Outcome],
    b: Iterable[Variable | Outcome],
    given: Iterable[Variable | Outcome],
    family: Family = RANDOM,
) -> bool:
    query = tuple(map(part, a)), tuple(map(part, b)), tuple(map(part, given))
    holds = _follows(scope, family, query)
    if holds and query[0] and query[1]:
        scope.uses("the stated independences")
    return holds


@remembered
def _follows(scope: Scope, family: Family, query: Statement) -> bool:
    if lie_in(scope, query[0], query[2]) or lie_in(scope, query[1], query[2]):
        return True
    if not states_any(scope, family):
        return False
    stated = statements(scope, family, tuple(all_distinct(x for group in query for x in group)))
    repeated = plates(scope, family)
    everything = all_distinct(
        [
            *(x for s in (query, *stated) for group in s for x in group),
            *(x for p in repeated for x in p.given),
        ]
    )
    # The rules hold for any variables, so two cells that may overlap do no harm.
    pieces = {key(x): cut(scope, x, everything) for x in everything}
    cells = all_distinct(cell for found in pieces.values() for cell in found)
    bits = {key(cell): 1 << place for place, cell in enumerate(cells)}

    def mask(group: Iterable[Variable], inner: bool = False) -> int:
        own = [cell for x in group for cell in pieces.get(key(x), [x])]
        own += [cell for cell in cells if inner and lie_in(scope, [cell], own)]
        return sum({bits[key(cell)] for cell in own})

    known = [(mask(x, True), mask(y, True), mask(z)) for x, y, z in stated]
    for plate in repeated:
        members = [cell for cell in cells if plate.holds(scope, cell)]
        for cell in members:
            apart = [
                other for other in members if are_disjoint(scope, cell, Variable(cell.name, other.indices))
            ]
            together = [other for other in members if other.indices == cell.indices]
            known.append((mask(together), mask(apart), mask(plate.given)))
    a, b, c = map(mask, query)
    return _implied(frozenset((x & ~z, y & ~z, z) for x, y, z in known if not x & y & ~z), a & ~c, b & ~c, c)


def _bits(mask: int) -> list[int]:
    return [1 << place for place in range(mask.bit_length()) if mask >> place & 1]


def _implied(known: frozenset[tuple[int, int, int]], a: int, b: int, c: int) -> bool:
    if a & b:
        return False
    for x, y, z in known | {(second, first, given) for first, second, given in known}:
        if not (a & ~x or b & ~y or z & ~c or c & ~(x | y | z)):
            return True
    if len(known) < 2 or max(x | y | z for x, y, z in known).bit_length() > MOST_CELLS:
        return False
    # By the chain rule, each pair is independent given those before it.
    closure = _closure(known)
    return all((i, j, c | a & i - 1 | b & j - 1) in closure for i in _bits(a) for j in _bits(b))


def _subsets(mask: int) -> Iterator[int]:
    bits = _bits(mask)
    return (sum(chosen) for size in range(len(bits) + 1) for chosen in combinations(bits, size))


@lru_cache(maxsize=256)
def _closure(known: frozenset[tuple[int, int, int]]) -> frozenset[tuple[int, int, int]]:
    """The independences of single cells: i ⊥ j | K and i ⊥ k | j, K give i ⊥ k | K and i ⊥ j | k, K."""
    fresh = [
        (i, j, z | more)
        for x, y, z in known
        for i in _bits(x)
        for j in _bits(y)
        for more in _subsets((x | y) & ~i & ~j)
    ]
    cells, found = _bits((1 << max(x | y | z for x, y, z in known).bit_length()) - 1), set()
    while fresh:
        checkpoint()
        i, j, given = triple = fresh.pop()
        if triple not in found:
            found.add(triple)
            fresh.append((j, i, given))
            for k in cells:
                if (i, k, given ^ k if given & k else given | j) in found and k != j:
                    rest = given & ~k
                    fresh += [(i, k, rest), (i, j, rest), (i, k, rest | j), (i, j, rest | k)]
    return frozenset(found)
