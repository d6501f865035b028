"""A place inside a claim: the variables bound there, and what is known."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Concatenate, ParamSpec, TypeVar

from symbolic.deadline import checkpoint
from symbolic.proving.probability.keys import is_array, is_total, key, plain_name
from symbolic.proving.probability.letters import Letters, signs_of_form
from symbolic.proving.probability.occurrences import is_probabilistic, is_random, outcomes_at, randoms, slots
from symbolic.proving.probability.polynomials import Polynomial
from symbolic.proving.probability.theory import Fact, Limit, Theory, facts_of
from symbolic.terms.binding import depends, free, free_in, substitute
from symbolic.terms.building import (
    INFINITY,
    INTEGERS,
    MINUS_INFINITY,
    ONE,
    REALS,
    SUPPORT,
    ZERO,
    apply,
    difference,
    is_a,
    operands,
    plus,
)
from symbolic.terms.functions import COMPARISONS, INTERVALS
from symbolic.terms.nodes import Bind, Call, Density, Number, Outcome, Term, Variable
from symbolic.terms.shapes import is_proposition, is_set, shape_of

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T", bound=Term)
MOST_INSTANCES = 32
_CONDITIONS = (*COMPARISONS, "in", "or", "not", "definite", "semidefinite")
_SIGNS = {"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
_BEYOND = {"max": ">=", "sup": ">=", "min": "<=", "inf": "<="}


def remembered(function: Callable[Concatenate[Scope, P], R]) -> Callable[Concatenate[Scope, P], R]:
    """Keep each result for as long as the attempt lasts."""

    @functools.wraps(function)
    def run(scope: Scope, *args: P.args, **kwargs: P.kwargs) -> R:
        memory, entry = scope.theory.memory, (function, scope, *args, *kwargs.items())
        try:
            return memory[entry]
        except KeyError:
            checkpoint()
        found = memory[entry] = function(scope, *args, **kwargs)
        return found

    return run


@dataclass(frozen=True)
class Scope:
    """Bound variables are numbered below `depth`. A `suspended` rule is not used, as within itself."""

    theory: Theory
    local: tuple[Term, ...] = ()
    depth: int = 0
    suspended: frozenset[object] = frozenset()
    bridged: bool = False

    def __hash__(self) -> int:
        return self._hash

    @functools.cached_property
    def _hash(self) -> int:
        return hash((self.local, self.depth, self.suspended, self.bridged))

    @remembered
    def normal(self, term: Term) -> Polynomial:
        """The normal form, which equals the term wherever that is defined."""
        return self.theory.rewrite(self, term)

    def simplified(self, term: Term) -> Term:
        """A number, an array, a proposition or a set, with each value in it in normal form."""
        if isinstance(term, Bind) and is_proposition(term) or term in (INFINITY, MINUS_INFINITY):
            return term
        if is_proposition(term) or is_set(term) or isinstance(term, Outcome) or is_a(term, "tuple"):
            return term.with_parts([self.simplified(part) for part in term.parts])
        value = self.normal(term)
        return value.term if value or not is_array(term) else apply("zeros", *shape_of(term))

    def uses(self, method: str, granted: str = "") -> None:
        self.theory.methods.append(method)
        self.theory.granted += [granted] * bool(granted)

    def assuming(self, *conditions: Term) -> Scope:
        return replace(self, local=tuple(dict.fromkeys([*self.local, *conditions])))

    def without(self, *rules: object) -> Scope:
        return replace(self, suspended=self.suspended.union(rules))

    @property
    def outermost(self) -> Scope:
        return replace(self, local=(), depth=0)

    @property
    def as_integrals(self) -> Scope:
        """The same place, where an expectation is an integral against the joint density."""
        return replace(self, bridged=True)

    def within(self, *limits: Limit) -> Scope:
        depth = max([self.depth, *(int(limit.variable.name.rpartition("#")[2]) + 1 for limit in limits)])
        return replace(self, depth=depth).assuming(*(c for limit in limits for c in self._range_of(limit)))

    def _range_of(self, limit: Limit) -> list[Term]:
        """The ends of an integral do not count, and may be reversed."""
        domain = limit.domain
        if limit.binder == "integral" and is_a(domain, *INTERVALS):
            return [apply("in", limit.variable, apply("interval()", *domain.args))] * self.at_most(
                *domain.args
            )
        return [apply("in", limit.variable, domain)] * (domain not in (SUPPORT, REALS))

    def variable_like(self, x: Variable) -> Variable:
        return Variable(f"{plain_name(x)}#{self.depth}", type=x.type)

    def opened(self, term: Bind) -> tuple[Limit, Term]:
        """The limit of a binder, with a variable that is new here, and the body in that variable."""
        x, domain = self.variable_like(term.variable), self.simplified(term.domain)
        x = replace(x, type="integer") if is_a(domain, "range") else x
        return Limit(term.binder, x, domain), substitute(term.body, {term.variable: x})

    def inside(self, limit: Limit, body: Term) -> Scope:
        """Within a limit. The values of a random variable meet whatever is stated of it."""
        x, found = limit.variable, []
        for outcome in outcomes_at(body, x) if limit.domain == SUPPORT else ():
            if variable := self.variable_of(outcome):
                stated = (c for c in self.stated(variable) if not is_probabilistic(c) and variable in free(c))
                found += [substitute(c, {variable: x}) for c in stated if set(randoms(c)) <= {variable}]
        return self.within(limit).assuming(*found)

    def variable_of(self, outcome: Outcome) -> Variable | None:
        """The variable of an outcome, if the assumptions speak of it and not of one of its values."""
        claim = self.theory.claim
        for x in free_in(claim.given):
            is_free = depends(claim.left, x) or depends(claim.right, x)
            if (x.name, len(x.indices)) == (outcome.name, len(outcome.indices)) and (
                is_random(x) or not is_free
            ):
                return x.with_parts(outcome.indices)
        return None

    @property
    def facts(self) -> list[Fact]:
        return [fact for fact in self.theory.facts if fact not in self.suspended]

    def points(self, fact: Fact, pattern: Term, target: Term) -> Iterator[dict[Variable, Term]]:
        """Values of a fact's variables, within their domains, under which a pattern may match the target."""
        choices: dict[Variable, dict[Term, None]] = {x: {} for x in fact.variables}
        filled = list(slots(target)) if choices else []
        for slot, place in slots(pattern) if choices else ():
            x, *shift = operands(place, "+")
            if isinstance(x, Variable) and x in choices and not any(free(part) for part in shift):
                values = (
                    value for other, value in filled if other == slot and shape_of(value) == shape_of(x)
                )
                values = (v for v in values if v not in (INFINITY, MINUS_INFINITY))
                choices[x] |= dict.fromkeys(
                    self.simplified(difference(v, plus(*shift))) if shift else v for v in values
                )
        for values in islice(product(*choices.values()), MOST_INSTANCES):
            if self.admits(fact, point := dict(zip(choices, values, strict=True))):
                yield point

    def admits(self, fact: Fact, point: dict[Variable, Term]) -> bool:
        scope = self.without(fact)
        return all(
            scope.is_member(point[limit.variable], substitute(limit.domain, point)) for limit in fact.limits
        )

    def is_member(self, x: Term, members: Term) -> bool:
        return members in (REALS, INTEGERS, SUPPORT) or self.proves(apply("in", x, members))

    def stated(self, term: Term, equations: bool = False) -> list[Term]:
        """The stated conditions that may bear on a term. Rules of rewriting come only with `equations`."""
        found = []
        usable = [
            f for f in self.facts if is_a(f.condition, *_CONDITIONS) or isinstance(f.condition, Variable)
        ]
        for place, fact in enumerate(usable):
            if fact.is_plain and not fact.limits:
                found.append(fact.condition)
            elif not fact.is_a_rule or equations and not fact.gives_a_density:
                # Each is brought to normal form in the light of those before it.
                scope = self.without(
                    fact, *(f for f in usable[place:] if not (f.is_plain or f.is_a_rule or fact.is_plain))
                )
                points = scope.points(fact, fact.condition, term)
                found += [scope.simplified(substitute(fact.condition, point)) for point in points]
        return found

    def known(self, term: Term, letters: Letters, equations: bool = False) -> list[Term]:
        """What is known of a term and of its atoms, in the given letters."""
        found = [letters.abstracted(condition) for condition in (*self.local, *self.stated(term, equations))]
        for atom in list(letters.meanings.values()):
            found += map(letters.abstracted, (*self.evident(atom), *self._attained(atom, term)))
        return found

    def _attained(self, atom: Term, target: Term) -> Iterator[Term]:
        """A maximum is at least each of its terms that the target holds."""
        if isinstance(atom, Bind) and atom.binder in _BEYOND and key(atom) in key(target):
            for fact in facts_of(replace(atom, binder="all")):
                for point in self.points(fact, fact.condition, target) if fact.limits else ():
                    yield apply(
                        _BEYOND[atom.binder], atom, self.simplified(substitute(fact.condition, point))
                    )

    @remembered
    def evident(self, atom: Term) -> tuple[Term, ...]:
        """What the form of an atom shows of its value."""
        if is_array(atom):
            return ()
        if isinstance(atom, Density):
            return (apply(">", atom, ZERO),)
        if isinstance(atom, Variable | Call):
            return (apply("in", atom, INTEGERS),) * (atom.type == "integer")
        if not (is_a(atom, "E") or is_total(atom) or isinstance(atom, Bind) and atom.binder == "product"):
            return (
                signs_of_form(atom, [*self.local, *self.stated(atom)]) if is_a(atom, "det", "trace") else ()
            )
        # What is known of this atom and its like would lead back here. What holds of a random variable
        # only at this place says nothing of its other values, which are averaged.
        local = tuple(c for c in self.local if not Fact(c).has_means and not randoms(c))
        scope = replace(self, local=local).without(*(f for f in self.facts if f.has_means))
        return scope._of_total(atom) if isinstance(atom, Bind) else scope._of_expectation(atom)

    def _of_expectation(self, atom: Term) -> tuple[Term, ...]:
        is_a_probability = all(is_a(factor, "indicator") for factor in operands(atom.parts[0], "*"))
        return *self._signed(atom, atom.parts[0], True), *[apply("<=", atom, ONE)] * is_a_probability

    def _of_total(self, atom: Bind) -> tuple[Term, ...]:
        limit, body = self.opened(atom)
        is_filled = atom.binder == "product" or self.is_filled(limit.domain)
        if not is_filled and is_a(limit.domain, *INTERVALS) and not self.at_most(*limit.domain.args):
            return ()
        return self.inside(limit, body)._signed(atom, body, is_filled)

    def _signed(self, atom: Term, body: Term, is_filled: bool) -> tuple[Term, ...]:
        if is_filled and self.is_positive(body):
            return (apply(">", atom, ZERO),)
        return (apply(">=", atom, ZERO),) * self.proves(apply(">=", body, ZERO))

    def is_filled(self, domain: Term) -> bool:
        """Whether a domain is neither empty, nor a point, nor reversed."""
        if not is_a(domain, "range", *INTERVALS):
            return True
        is_wide = domain.head == "range" or not {INFINITY, MINUS_INFINITY}.isdisjoint(domain.args)
        return self.at_most(*domain.args) and (is_wide or self.proves(apply("<", *domain.args)))

    @property
    def is_contradictory(self) -> bool:
        letters = Letters()
        return letters.facts(self.known(apply("tuple", *self.theory.claim.terms[:2]), letters)).contradictory

    def is_positive(self, term: Term) -> bool:
        if isinstance(term, Density) or is_a(term, "exp", "pi"):
            return True
        if is_a(term, "*", "+") and all(self.is_positive(arg) for arg in term.args):
            return True
        if is_a(term, "^") and self.is_positive(term.args[0]):
            return True
        return not is_array(term) and self.proves(apply(">", term, ZERO))

    @remembered
    def at_most(self, left: Term, right: Term, *, by: int = 0) -> bool:
        """Whether left + by <= right, for ends of ranges, which may be infinite."""
        if {left, right} & {INFINITY, MINUS_INFINITY}:
            return left == MINUS_INFINITY != right or right == INFINITY != left
        gap = self.normal(difference(right, left)) - Polynomial.of(by)
        return self.proves(apply(">=", gap.term, ZERO))

    @remembered
    def proves(self, condition: Term) -> bool:
        """Whether signs and linear reasoning show a condition on terms in normal form."""
        if is_a(condition, *_SIGNS):
            left, right = condition.args
            if isinstance(left, Number) and isinstance(right, Number):
                return (left.value > right.value) - (left.value < right.value) in _SIGNS[condition.head]
            if key(left) == key(right):
                return 0 in _SIGNS[condition.head]
        if condition in self.local:
            return True
        letters = Letters()
        return letters.follows(letters.abstracted(condition), self.known(condition, letters))


def all_distinct(terms: Iterable[T]) -> list[T]:
    return list({key(term): term for term in terms}.values())
