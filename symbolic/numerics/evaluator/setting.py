"""All that the points of one claim share: the roles of its names, and its givens sorted by kind."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from symbolic.numerics.evaluator.definitions import with_densities_written_out, with_dummies_merged
from symbolic.numerics.evaluator.numbers import Unknown
from symbolic.numerics.evaluator.roles import implied_ranges, roles_in, slot, statements, subterms, unaveraged
from symbolic.numerics.evaluator.supports import Supports, is_finite
from symbolic.terms.binding import depends, free, free_in
from symbolic.terms.building import (
    INFINITY,
    INTEGERS,
    MINUS_INFINITY,
    REALS,
    SUPPORT,
    TRUE,
    any_of,
    apply,
    is_a,
)
from symbolic.terms.claims import Claim
from symbolic.terms.functions import INTERVALS
from symbolic.terms.nodes import JOINT, Apply, Bind, Call, Density, Derivative, Number, Term, Variable

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Given:
    """A statement for each value of some whole numbers.

    It holds at the point, at all outcomes of its random variables, or at all atoms of all its variables.
    """

    quantifiers: tuple[Bind, ...]
    statement: Term
    scope: Literal["point", "outcomes", "atoms"] = "point"

    @property
    def is_endless(self) -> bool:
        return not all(is_finite(quantifier.domain) for quantifier in self.quantifiers)

    @property
    def is_recursion(self) -> bool:
        indices = (i for t in subterms((self.statement,)) if isinstance(t, Variable) for i in t.indices)
        return self.is_endless and any(not isinstance(index, Variable | Number) for index in indices)


class Setting:
    """Raises `Unknown` if no point could be a fair test of the claim."""

    def __init__(self, claim: Claim) -> None:
        claim, self.normalisers = with_densities_written_out(with_dummies_merged(claim))
        self.claim, self.terms = claim, subterms(claim.terms)
        self.roles = roles_in(claim, self.terms)
        stated = [statement for given in claim.given for statement in statements(given)]
        self.laws = [Given(*pair) for pair in stated if is_a(pair[1], "~")]
        self.with_laws = {slot(_subject(law.statement)) for law in self.laws}
        self._averages = any(is_a(term, "E") or isinstance(term, Density) for term in self.terms)
        self.supports = Supports(claim, self.terms, self.with_laws)
        self.supports.check_expectations()
        # The least and the greatest value of each unknown function, where it has one.
        self.bounds: dict[str, dict[str, Fraction]] = {}
        self.independences: list[Given] = []
        self.conditions: list[Given] = []
        of_laws = {_support_of(law.statement) for law in self.laws}
        for quantifiers, statement in [*stated, *(((), c) for c in implied_ranges(claim, self.terms))]:
            if is_a(statement, "perp") or isinstance(statement, Bind):
                self.independences.append(Given(quantifiers, statement))
            elif not is_a(statement, "~") and statement not in of_laws:
                for part in _comparisons(statement):
                    self._add(quantifiers, part)
        for law in self.laws:
            self._keep_on_support(law)
        self.conditions.sort(key=lambda given: is_a(given.statement, "="))
        self._prefer_positive()
        self._check_laws()
        self.loose = frozenset().union(*map(free, claim.terms))
        # The parameters of the law under which E is taken, which E does not show.
        joint = [d for d in self.supports.densities if d.name == JOINT]
        written = [o for (name, _), o in self.supports.parameters.items() if name == JOINT]
        self.governing = {slot(v) for v in free_in([*written, *(t for d in joint for t in d.parameters)])}
        self.is_lazy = any(given.is_endless for given in self.conditions)
        self.recursions = sum(given.is_recursion for given in self.conditions)
        self.is_light = not self._averages and not self.roles.sizes
        self.has_functions = any(isinstance(term, Call | Density) for term in self.terms)

    def _add(self, quantifiers: tuple[Bind, ...], statement: Term) -> None:
        if statement == TRUE or is_a(statement, "in") and statement.args[1] in (REALS, SUPPORT):
            return
        if quantifiers and self._bounds_a_function(statement):
            return
        inner = subterms((statement,))
        over_reals = [q for q in quantifiers if q.domain != INTEGERS and not is_a(q.domain, "range", "set")]
        over_reals = [q for q in over_reals if not _is_index(q.variable, inner)]
        for quantifier in (q for q in over_reals if depends(statement, q.variable)):
            self._check_atoms_suffice(quantifier, inner)
        about_one = len({slot(v) for v in free(statement)} & self.supports.of.keys()) == 1
        everywhere = bool(over_reals) or any(isinstance(term, Density) for term in inner)
        everywhere |= about_one and not is_a(statement, "=", "!=") and len(free(statement)) <= 2
        scope = "atoms" if everywhere else "outcomes" if self._averages else "point"
        self.conditions.append(Given(tuple(q for q in quantifiers if q not in over_reals), statement, scope))

    def _keep_on_support(self, law: Given) -> None:
        x = _subject(law.statement)
        if not x.random or any(slot(x) in unaveraged(side) for side in self.claim.terms[:2]):
            parts = _comparisons(_support_of(law.statement))
            self.conditions += [Given(law.quantifiers, part) for part in parts]

    def _bounds_a_function(self, statement: Term) -> bool:
        if isinstance(statement, Apply) and statement.head in _MIRRORED:
            for head, (f, bound) in (
                (statement.head, statement.args),
                (_MIRRORED[statement.head], statement.args[::-1]),
            ):
                if isinstance(f, Call) and isinstance(bound, Number):
                    bounds, tighter = self.bounds.setdefault(f.name, {}), max if head[0] == ">" else min
                    bounds[head[0]] = tighter(bounds.get(head[0], bound.value), bound.value)
                    return True
        return False

    def _check_atoms_suffice(self, quantifier: Bind, inner: list[Term]) -> None:
        """What is said of every x can be checked at x's atoms, if the claim looks nowhere else."""
        x, atoms = quantifier.variable, self.supports.of
        names = {term.name for term in inner if isinstance(term, Call) and depends(term, x)}
        arguments = [
            arg for term in self.terms if isinstance(term, Call) and term.name in names for arg in term.args
        ]
        if (
            x.name not in atoms
            or not all(isinstance(arg, Variable) and slot(arg) in atoms for arg in arguments)
            or any(isinstance(term, Derivative) for term in self.terms)
        ):
            raise Unknown(f"a condition on every {x.name} cannot be checked")

    def _prefer_positive(self) -> None:
        """An unknown function under a log or a root is meant to be positive."""
        described = {
            t.name for t in subterms(tuple(c.statement for c in self.conditions)) if isinstance(t, Call)
        }
        inside = tuple(t.args[0] for t in self.terms if is_a(t, "log") or is_a(t, "^") and not _is_square(t))
        exponents = set(subterms(tuple(term for term in subterms(inside) if is_a(term, "exp"))))
        for term in subterms(inside):
            if isinstance(term, Call) and term.name not in described and term not in exponents:
                self.bounds.setdefault(term.name, {">": Fraction()})

    def _check_laws(self) -> None:
        """Variables with named laws are independent, but for what their laws mention."""
        mentioned = [
            {slot(v) for part in law.statement.parts for v in free(part) if v.random} for law in self.laws
        ]
        dependent = {name for names in mentioned if len(names) > 1 for name in names}
        for given in self.independences:
            sides = given.statement.parts[:2] if is_a(given.statement, "perp") else ()
            if sides and all(dependent & set(map(slot, free(side))) for side in sides):
                raise Unknown("an independence is stated between variables that named laws tie together")


def _subject(law: Term) -> Variable:
    if not isinstance(subject := law.parts[0], Variable) or not isinstance(law.parts[1], Bind):
        raise Unknown("a law is stated for something other than a variable")
    return subject


def _support_of(law: Term) -> Term:
    return apply("in", law.parts[0], law.parts[1].parts[0])


def _is_square(term: Apply) -> bool:
    exponent = term.args[1]
    return isinstance(exponent, Number) and exponent.value.denominator == 1 and exponent.value >= 0


def _is_index(variable: Variable, terms: list[Term]) -> bool:
    return any(isinstance(term, Variable) and variable in term.indices for term in terms)


def _comparisons(statement: Term) -> list[Term]:
    """Membership of an interval, a range or a list as comparisons, whose edges can be solved for."""
    if is_a(statement, "in") and is_a(members := statement.args[1], "set"):
        return [any_of(*(apply("=", statement.args[0], member) for member in members.args))]
    if not (is_a(statement, "in") and is_a(domain := statement.args[1], "range", *INTERVALS)):
        return [statement]
    x, (lower, upper) = statement.args[0], domain.args
    parts: list[Term] = [replace(statement, args=(x, INTEGERS))] if domain.head == "range" else []
    parts += [apply(">" if "(" in domain.head else ">=", x, lower)] * (lower != MINUS_INFINITY)
    return parts + [apply("<" if ")" in domain.head else "<=", x, upper)] * (upper != INFINITY)
