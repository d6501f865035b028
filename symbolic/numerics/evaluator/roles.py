"""What each name does in a claim, which settles the kind of value that it needs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from symbolic.terms.binding import free
from symbolic.terms.building import INTEGERS, ONE, TWO, apply, is_a, operands, plus, power, times
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Apply, Array, Bind, Call, Number, Outcome, Term, Variable
from symbolic.terms.shapes import is_proposition


def slot(variable: Variable | Outcome) -> str:
    """The name of a variable, or of the whole sequence of an element."""
    return f"{variable.name}[{len(variable.indices)}]" if variable.indices else variable.name


def subterms(terms: tuple[Term, ...]) -> list[Term]:
    """Each distinct subterm once, in an order that every run shares."""
    return list(_merged({}, terms))


@lru_cache(maxsize=1 << 12)
def _subterms(term: Term) -> dict[Term, None]:
    return _merged({term: None}, term.parts)


def _merged(seen: dict[Term, None], terms: tuple[Term, ...]) -> dict[Term, None]:
    for term in terms:
        seen |= _subterms(term)
    return seen


@lru_cache(maxsize=1 << 14)
def unaveraged(term: Term) -> frozenset[str]:
    """The slots of the random variables whose outcome the term depends on."""
    if is_a(term, "E"):
        return frozenset().union(*(unaveraged(c) for c in term.args[1:] if not is_proposition(c)))
    inner = frozenset().union(*map(unaveraged, term.parts))
    if isinstance(term, Bind):
        return unaveraged(term.domain) | inner - {term.variable.name}
    return inner | {slot(term)} if isinstance(term, Variable) and term.random else inner


def statements(given: Term) -> Iterator[tuple[tuple[Bind, ...], Term]]:
    """The parts of a conjunction, each with the quantifiers around it, outermost first."""
    for part in operands(given, "and"):
        if isinstance(part, Bind) and part.binder == "all":
            yield from (((part, *inner), statement) for inner, statement in statements(part.body))
        else:
            yield (), part


@dataclass
class Roles:
    """Each field holds slots. The givens are still checked: these only make them likely to hold."""

    sizes: list[str] = field(default_factory=list)
    counts: list[str] = field(default_factory=list)
    integers: set[str] = field(default_factory=set)
    symmetric: set[str] = field(default_factory=set)
    definite: set[str] = field(default_factory=set)
    # The matrices that must be definite for a side to have a value.
    covariances: set[str] = field(default_factory=set)
    idempotent: set[str] = field(default_factory=set)
    orthonormal: set[str] = field(default_factory=set)


def roles_in(claim: Claim, terms: list[Term]) -> Roles:
    roles, sizes, counts = Roles(), [], []
    for term in terms:
        if isinstance(term, Variable | Call) and isinstance(term.type, Array):
            sizes += [term.type.rows, term.type.columns]
        if isinstance(term, Variable | Outcome):
            counts += term.indices
        elif isinstance(term, Bind) and isinstance(term.variable.type, Array):
            sizes += [term.variable.type.rows, term.variable.type.columns]
        elif is_a(term, "identity", "zeros", "ones", "multigamma"):
            sizes += term.args[term.head == "multigamma" :]
        elif is_a(term, "cases") and len(term.args) == 2:
            needed = (c.args[0] for c in operands(term.args[1], "and") if is_a(c, "definite"))
            roles.covariances |= {slot(v) for v in needed if isinstance(v, Variable)}
        elif is_a(term, "^") and isinstance(base := term.args[0], Variable) and isinstance(base.type, Array):
            is_a_root = isinstance(term.args[1], Number) and term.args[1].value.denominator > 1
            roles.covariances |= {slot(base)} if is_a_root else set()
        elif is_a(term, "range", "entry", "row"):
            counts += term.args[term.head != "range" :]
    roles.sizes, roles.counts = _whole_slots(sizes), _whole_slots(counts)
    for given in claim.given:
        for _, statement in statements(given):
            if isinstance(statement, Apply):
                _note(roles, statement)
    return roles


def _whole_slots(terms: list[Term]) -> list[str]:
    """The variables of these whole numbers, but not those that are rounded first."""
    found = set()
    while terms:
        if isinstance(term := terms.pop(), Variable):
            found.add(slot(term))
        elif is_a(term, "+", "*", "^", "Max", "Min"):
            terms += term.args
    return sorted(found)


def _note(roles: Roles, given: Apply) -> None:
    for subject, other in zip(given.args[:2], given.args[1::-1], strict=True):
        transposed = apply("transpose", subject)
        if is_a(subject, "*") and given.head == "=" and (is_a(other, "identity") or other == ONE):
            for a in subject.args:
                squares = times(apply("transpose", a), a), times(a, apply("transpose", a))
                if isinstance(a, Variable) and subject in squares:
                    roles.orthonormal.add(slot(a))
        if not isinstance(subject, Variable):
            continue
        if given.head in ("definite", "semidefinite"):
            roles.definite.add(slot(subject))
            roles.symmetric.add(slot(subject))
        elif given.head == "=" and other in (times(subject, subject), power(subject, TWO)):
            roles.idempotent.add(slot(subject))
        elif given.head == "=" and other == transposed:
            roles.symmetric.add(slot(subject))
        elif given.head == "in" and (other == INTEGERS or is_a(other, "range")):
            roles.integers.add(slot(subject))
        elif given.head == "~" and isinstance(other, Bind):
            _note(roles, apply("in", subject, other.domain))
        elif given.head == "in" and is_a(other, "definite matrices"):
            _note(roles, apply("definite", subject))


def implied_ranges(claim: Claim, terms: list[Term]) -> list[Term]:
    """That a lone index, such as j in x_j or 2 in x_2, lies in the range over which its sequence runs."""
    bound = {term.variable for term in terms if isinstance(term, Bind)}
    loose = frozenset().union(*map(free, claim.terms))
    ranges: dict[tuple[str, int], dict[Term, None]] = {}
    for term in terms:
        if isinstance(term, Bind) and is_a(term.domain, "range") and not free(term.domain) & bound - loose:
            for element in subterms((term.body,)):
                if isinstance(element, Variable | Outcome) and term.variable in element.indices:
                    place = slot(element), element.indices.index(term.variable)
                    ranges.setdefault(place, {})[term.domain] = None
    implied = {}
    for element in (term for term in terms if isinstance(term, Variable | Outcome)):
        for place, index in enumerate(element.indices):
            if is_a(index, "range") and set() < free(index) <= loose - bound:
                # A run may be empty, but no less.
                implied[apply("<=", index.args[0], plus(index.args[1], ONE))] = None
            runs = list(ranges.get((slot(element), place), ()))
            if len(runs) != 1 or not free(upper := runs[0].parts[1]):
                continue
            if isinstance(index, Number):
                implied[apply("<=", index, upper)] = None
            elif index in loose and index not in free(runs[0]) and not _related(index, upper, claim):
                implied[apply("in", index, runs[0])] = None
    return list(implied)


def _related(index: Term, limit: Term, claim: Claim) -> bool:
    """Whether a given compares the two, and does not merely hold them in scripts."""
    bounds = (given for given in claim.given if not any(v.indices for v in free(given)))
    return any(index in free(given) and free(limit) & free(given) for given in bounds)
