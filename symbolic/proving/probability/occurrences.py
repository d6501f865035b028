"""Which variables a term mentions, and where."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from symbolic.errors import Undecided
from symbolic.proving.probability.keys import is_mark, key
from symbolic.terms.binding import depends, free, fresh, substitute
from symbolic.terms.building import INFINITY, MINUS_INFINITY, apply, is_a, operands
from symbolic.terms.nodes import Bind, Call, Density, Derivative, Outcome, Term, Variable
from symbolic.terms.shapes import is_proposition

EVERY_INDEX = apply("range", MINUS_INFINITY, INFINITY)
Slot = tuple[str, str, int]


def is_random(variable: Variable) -> bool:
    return variable.random or variable.type == "proposition"


def is_fixing(condition: Term) -> bool:
    """Whether a condition under E gives a random variable a value, as X = x does."""
    if not is_a(condition, "="):
        return False
    x, value = condition.args
    return (
        isinstance(x, Variable) and is_random(x) and not randoms(value) and not any(map(randoms, x.indices))
    )


@lru_cache(maxsize=1 << 14)
def mentioned(term: Term, under_expectations: bool = True) -> tuple[Variable, ...]:
    """The free variables, where an element whose index is bound stands for the run that it passes through."""
    if is_a(term, "E") and not under_expectations:
        known = [
            c.parts[1] if is_fixing(c) else c for c in term.args[1:] if is_fixing(c) or not is_proposition(c)
        ]
        return tuple(dict.fromkeys(x for condition in known for x in mentioned(condition, False)))
    found = [x for part in term.parts for x in mentioned(part, under_expectations)]
    if isinstance(term, Variable):
        found.append(term)
    if isinstance(term, Bind):
        inside = (_widened(x, term) for x in mentioned(term.body, under_expectations) if x != term.variable)
        found = [*mentioned(term.domain, under_expectations), *inside]
    return tuple(dict.fromkeys(found))


def _widened(element: Variable, binder: Bind) -> Variable:
    def run(index: Term) -> Term:
        if not depends(index, binder.variable):
            return index
        return binder.domain if index == binder.variable and is_a(binder.domain, "range") else EVERY_INDEX

    return element.with_parts([run(index) for index in element.indices])


def randoms(*terms: Term) -> list[Variable]:
    """The random variables that the values of the terms depend on."""
    return list({key(x): x for term in terms for x in mentioned(term, False) if is_random(x)}.values())


def with_randoms(term: Term, values: Mapping[Variable, Term]) -> Term:
    """The term with values for random variables. An expectation keeps those that it averages over."""
    if isinstance(term, Variable) and term in values:
        return values[term]
    if not any(depends(term, x) for x in values):
        return term
    if is_a(term, "E"):
        inside = [
            c
            for c in term.args[1:]
            if c not in values and any(depends(r, x) for r in randoms(c) for x in values)
        ]
        if any(is_fixing(c) or not is_proposition(c) for c in inside if not is_fixing(c)):
            raise Undecided("a condition of an expectation depends on a variable that is given a value")
        return apply(
            "E",
            term.args[0],
            *(
                apply("=", c, values[c]) if isinstance(c, Variable) and c in values else c
                for c in term.args[1:]
            ),
        )
    if isinstance(term, Derivative) and term.variable in values:
        raise Undecided("a derivative is taken in a random variable")
    if isinstance(term, Bind) and any(depends(other, term.variable) for other in [*values, *values.values()]):
        x = fresh(term.variable, [term.body, *values, *values.values()])
        term = replace(term, variable=x, body=substitute(term.body, {term.variable: x}))
    return term.with_parts([with_randoms(part, values) for part in term.parts])


def densities(*terms: Term) -> list[Density]:
    return list(dict.fromkeys(part for term in terms for part in term.walk() if isinstance(part, Density)))


def outcomes_at(term: Term, x: Variable) -> list[Outcome]:
    """The outcomes whose value is the free variable x."""
    if isinstance(term, Outcome) and term.value == x:
        return [term]
    return [found for part in term.parts if x in free(part) for found in outcomes_at(part, x)]


def weights(body: Term, x: Variable) -> list[Density]:
    """The factors of an integrand that are densities of x."""
    factors = operands(body, "*")
    inner = [
        d
        for f in factors
        if isinstance(f, Bind) and f.binder in ("sum", "integral") and x in free(f)
        for d in weights(f.body, x)
    ]
    return [f for f in factors if isinstance(f, Density) and any(o.value == x for o in f.of)] + inner


def is_probabilistic(term: Term) -> bool:
    return any(isinstance(part, Density) or is_a(part, "E") for part in term.walk())


def slots(term: Term) -> Iterator[tuple[Slot, Term]]:
    """Each argument, index and parameter that has a value outside the term, with the place that it fills."""
    if isinstance(term, Bind) and term.binder == "at":
        yield from ((slot, term.domain) for slot, value in slots(term.body) if value == term.variable)
    if isinstance(term, Variable | Outcome):
        for place, index in enumerate(term.indices):
            for end in index.args if is_a(index, "range") else [index]:
                yield ("index", term.name, place), end
    if isinstance(term, Outcome):
        yield ("value", term.name, 0), _unmarked(term.value)
    if isinstance(term, Call | Density):
        for place, argument in enumerate(term.args if isinstance(term, Call) else term.parameters):
            yield ("argument", term.name, place), _unmarked(argument)
    for part in term.parts:
        for slot, value in slots(part):
            if not (isinstance(term, Bind) and depends(value, term.variable)):
                yield slot, value


def _unmarked(argument: Term) -> Term:
    return argument.args[0] if is_mark(argument) else argument


def replaced(term: Term, old: Term, new: Term) -> Term:
    """The term with one subterm for another, outside its binders and its expectations."""
    if term == old:
        return new
    if isinstance(term, Bind) or is_a(term, "E"):
        return term
    return term.with_parts([replaced(part, old, new) for part in term.parts])
