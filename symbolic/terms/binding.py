"""Free variables, and the one substitution, which never captures."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

from symbolic.terms.nodes import Bind, Derivative, Notation, Term, Variable


@lru_cache(maxsize=1 << 14)
def free(term: Term) -> frozenset[Variable]:
    """The free variables, and the elements of sequences as they are written, whose indices may be bound."""
    if isinstance(term, Bind):
        return free(term.domain) | free(term.body) - {term.variable}
    if isinstance(term, Notation):
        return free(term.value)
    return frozenset([term] if isinstance(term, Variable) else []).union(*map(free, term.parts))


def free_in(terms: Iterable[Term]) -> list[Variable]:
    """The free variables and elements of several terms, in an order that every run shares."""
    return sorted(frozenset().union(*map(free, terms)), key=_order)


@lru_cache(maxsize=1 << 12)
def _order(variable: Variable) -> str:
    return repr(variable)


def depends(term: Term, variable: Variable) -> bool:
    """Whether the term holds the variable or, for an element, any element of the same sequence."""
    return any(v.name == variable.name and len(v.indices) == len(variable.indices) for v in free(term))


def fresh(variable: Variable, terms: Iterable[Term]) -> Variable:
    """A variable like this one, whose name none of the terms has free."""
    taken, name = {v.name for term in terms for v in free(term) if not v.indices}, variable.name
    while name in taken:
        name += "'"
    return replace(variable, name=name, indices=())


def substitute(term: Term, values: Mapping[Variable, Term]) -> Term:
    """The term with values for free variables. An element is replaced only where it is written just so."""
    present = free(term)
    if isinstance(term, Notation):
        present = present.union(*map(free, term.shown))
    values = {old: new for old, new in values.items() if old in present and old != new}
    if not values:
        return term
    if isinstance(term, Variable) and term in values:
        return values[term]
    if isinstance(term, Bind):
        variable, inner = term.variable, {o: n for o, n in values.items() if term.variable not in free(o)}
        if any(depends(new, variable) for old, new in inner.items() if old in free(term.body)):
            variable = fresh(variable, [term.body, *inner.values()])
            inner[term.variable] = variable
        domain, body = substitute(term.domain, values), substitute(term.body, inner)
        return replace(term, variable=variable, domain=domain, body=body)
    if isinstance(term, Derivative) and _disturbs(term, values):
        # The derivative comes first, and the values after it.
        x = fresh(term.variable, [term, *values.values()])
        inside = Derivative(substitute(term.body, {term.variable: x}), x)
        return substitute(Bind("at", x, term.variable, inside, span=term.span), values)
    return term.with_parts([substitute(part, values) for part in term.parts])


def _disturbs(derivative: Derivative, values: Mapping[Variable, Term]) -> bool:
    x = derivative.variable
    others = [new for old, new in values.items() if old != x]
    if x not in values:
        return not x.indices and any(depends(new, x) for new in others)
    new = values[x]
    if not isinstance(new, Variable) or new.indices or x.indices:
        return True
    return any(depends(term, new) for term in [derivative.body, *others])


def rewritten(term: Term, rule: Callable[[Term], Term]) -> Term:
    """The term with a rule applied to each node, innermost first. The rule must bring in no free variable."""
    parts = [rewritten(part, rule) for part in term.parts]
    unchanged = all(new is old for new, old in zip(parts, term.parts, strict=True))
    return rule(term if unchanged else term.with_parts(parts))


@lru_cache(maxsize=1 << 14)
def unfolded(term: Term) -> Term:
    """The term with each notation replaced by what it means."""
    if isinstance(term, Notation):
        return unfolded(term.value)
    parts = tuple(map(unfolded, term.parts))
    return term if parts == term.parts else term.with_parts(parts)
