"""Densities that the assumptions give by a formula, or by the name of a law."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symbolic.proving.probability.independence import Family, factorisation
from symbolic.proving.probability.keys import key
from symbolic.proving.probability.occurrences import densities, is_random
from symbolic.proving.probability.runs import joined
from symbolic.proving.probability.scope import Scope, all_distinct, remembered
from symbolic.proving.probability.theory import Fact, Limit
from symbolic.terms.binding import free_in, substitute
from symbolic.terms.building import INTEGERS, REALS, TRUE, ZERO, apply, is_a
from symbolic.terms.nodes import JOINT, Bind, Density, Outcome, Term, Variable


@dataclass(frozen=True)
class Law:
    """`density` is `formula` at all values of the fact's variables, and is positive on `members`."""

    fact: Fact
    density: Density
    formula: Term
    members: Term | None

    def at(self, point: dict[Variable, Term]) -> "Law":
        density, formula = substitute(self.density, point), substitute(self.formula, point)
        assert isinstance(density, Density)
        return Law(self.fact, density, formula, self.members and substitute(self.members, point))

    @property
    def moves(self) -> bool:
        """Whether the support depends on the parameters."""
        return self.members is not None and not is_a(self.members, "range") and bool(free_in([self.members]))

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        return *self.density.of, *self.density.given


def parents(scope: Scope, statement: Term) -> list[Variable]:
    """What the law in `X ~ law` is conditional on: what is written so, and its random parameters."""
    _, law, *given = statement.parts
    parameters = [x for x in free_in([law]) if is_random(x) or x.name in scope.theory.outcome_names]
    return all_distinct([*(x for x in given if isinstance(x, Variable)), *parameters])


def is_named(statement: Term) -> bool:
    return is_a(statement, "~") and all(
        isinstance(x, Variable) for x in (statement.args[0], *statement.args[2:])
    )


def _named(scope: Scope, fact: Fact) -> Law:
    x, law, *_ = fact.condition.parts
    assert isinstance(x, Variable) and isinstance(law, Bind)
    variables = [x, *parents(scope, fact.condition)]
    values = {y: Variable(f"{y.name}#-{len(fact.limits) + k}", type=y.type) for k, y in enumerate(variables)}
    own, *given = (Outcome(y.name, y.indices, value) for y, value in values.items())
    limits = (*fact.limits, *(Limit("all", value, REALS) for value in values.values()))
    formula = substitute(law.body, {law.variable: own.value})
    formula = (
        apply("cases", formula, apply("in", own.value, law.domain), ZERO, TRUE)
        if law.domain != REALS
        else formula
    )
    density, formula = Density(JOINT, (own,), tuple(given)), substitute(formula, values)
    return Law(Fact(apply("=", density, formula), limits), density, formula, substitute(law.domain, values))


def _support(formula: Term, x: Term) -> Term | None:
    """The set outside which a formula in cases is zero."""
    if is_a(formula, "cases") and len(formula.args) == 2:
        return _support(formula.args[0], x)
    if is_a(formula, "cases") and formula.args[2:] == (ZERO, TRUE):
        on = formula.args[1]
        return on.args[1] if is_a(on, "in") and on.args[0] == x else None
    return None


def _for_each_member(scope: Scope, law: Law) -> list[Law]:
    """A formula for p(x) is that of each p(x_i), where the claim has no x but members of a sample."""
    (own, *others), claim = law.density.of, scope.theory.claim
    shown = {
        len(o.indices)
        for d in densities(claim.left, claim.right)
        for o in (*d.of, *d.given)
        if o.name == own.name
    }
    if others or own.indices or shown != {1} or own.value not in law.fact.variables:
        return [law]
    i = Variable(f"i#-{len(law.fact.limits)}", type="integer")
    density = replace(law.density, of=(replace(own, indices=(i,)),))
    return [
        replace(
            law, density=density, fact=Fact(law.fact.condition, (*law.fact.limits, Limit("all", i, INTEGERS)))
        )
    ]


@remembered
def _all_laws(scope: Scope) -> list[Law]:
    found = []
    for fact in scope.facts:
        if is_named(fact.condition):
            found.append(_named(scope, fact))
        elif is_a(fact.condition, "=") and not factorisation(fact):
            for density, formula in (fact.condition.args, fact.condition.args[::-1]):
                if isinstance(density, Density):
                    members = _support(formula, density.of[0].value) if len(density.of) == 1 else None
                    found += _for_each_member(scope, Law(fact, density, formula, members))
                    break
    return found


def laws(scope: Scope) -> list[Law]:
    return (
        [law for law in _all_laws(scope.outermost) if law.fact not in scope.suspended]
        if scope.theory.formulas
        else []
    )


def laws_at(scope: Scope, family: Family, outcomes: Sequence[Outcome]) -> Iterator[Law]:
    """The laws of a family at the indices and values of some outcomes. Others keep their variables."""
    target = Density(family[0], tuple(outcomes), (), family[1])
    names = {outcome.name for outcome in outcomes}
    for law in laws(scope):
        if law.density.name != family[0] or names.isdisjoint(o.name for o in law.density.of):
            continue
        loose = [o.value for o in law.outcomes if o.name not in names]
        fact = replace(
            law.fact, limits=tuple(limit for limit in law.fact.limits if limit.variable not in loose)
        )
        for point in scope.points(fact, law.density, target):
            found = law.at(point)
            density = found.density.with_parts([scope.simplified(part) for part in found.density.parts])
            if list(map(key, density.parameters)) == list(map(key, family[1])):
                yield replace(
                    found,
                    density=replace(
                        density, of=joined(scope, density.of), given=joined(scope, density.given)
                    ),
                )
