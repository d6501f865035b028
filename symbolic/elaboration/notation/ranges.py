"""The range of a variable whose integral or extreme states none, and what a limit holds fixed."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import sympy as sp

from symbolic.algebra.building import SIGNS_OF, conjuncts, disjuncts
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import coefficients
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint
from symbolic.elaboration.notation.vocabulary import is_expectation
from symbolic.elaboration.reader import Reader, is_array, is_vector
from symbolic.errors import Undecided
from symbolic.proving.scalar.from_terms import to_sympy
from symbolic.proving.scalar.to_terms import to_term
from symbolic.proving.scalar.unevaluated import worked_out
from symbolic.syntax.names import UPWARD, bound_names, is_all_reals, mentions, name_and_power, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import Node, related, replaced
from symbolic.terms.binding import depends, unfolded
from symbolic.terms.building import INFINITY, REALS, SUPPORT, ZERO, apply
from symbolic.terms.nodes import Bind, Call, Density, Term
from symbolic.terms.shapes import ShapeError
from symbolic.terms.text import text

_NARROWER = ("positive", "negative", "nonnegative", "integer", "binary", "constrained")


def natural_range(reader: Reader, integral: Bind, name: Node) -> Term:
    """All of the variable's values; for a formula, its stated range, or else where the formula is real."""
    x, body = integral.variable, unfolded(integral.body)
    if any(isinstance(part, Density | Call) and depends(part, x) for part in body.walk()):
        return SUPPORT
    if is_array(x):
        return REALS if is_vector(x) else apply("definite matrices")
    found = name_and_power(name)
    if found and found[1] % 2 == 0:
        return apply("interval", ZERO, INFINITY)
    symbol = sp.Symbol(x.name, real=True)
    # A fact about a mean of the variable bounds nothing, and would be read through this very range.
    plain = (fact for fact in reader.scope.facts if not fact.calls and r"\sim" not in fact.marks)
    stated = [fact for fact in plain if mentions(fact, name)]
    ends = _interval(
        [c for fact in stated for c in _scalar(lambda fact=fact: reader.condition(fact))], symbol
    )
    if ends == (-sp.oo, sp.oo):
        needs = [c for whole in _scalar(lambda: body) for c in requirements(whole)]
        ends = _interval([part for c in needs for part in disjuncts(c) if not part.has(sp.sin)], symbol)
        lower, upper = (text(to_term(end)) for end in ends)
        is_kept = all(any(part.kind == "integral" for part in side.walk()) for side in reader.step)
        notes = reader.vague if is_kept else reader.doubts
        notes.append(f"an integral has no limits, and was read as running from {lower} to {upper}")
    return apply("interval", *map(to_term, ends))


def constraints_on(reader: Reader, name: Node) -> list[Node]:
    """The facts that keep a variable from some of its values."""
    is_whole = reader.type_of(name.core) != "real"

    def is_its(other: Node) -> bool:
        return (
            other == name or bool(other.args) and not name.args and other.letter == name.letter and is_whole
        )

    def constrains(fact: Node) -> bool:
        if fact.marks == ("is",):
            return is_its(fact.items[0]) and fact.items[1].text in _NARROWER
        if fact.marks == (r"\in",):
            return is_its(fact.items[0]) and not is_all_reals(fact.items[1])
        is_an_argument = any(mentions(brackets, name) for _, brackets in fact.calls)
        return (
            set() < set(fact.marks) <= {*UPWARD, "="}
            and any(is_its(x) and mentions(fact, x) for x in names_in(fact))
            and not is_an_argument
        )

    known = () if reader.scope.document else reader.scope.definitions.values()
    values = (related(d.head, "=", d.body) for d, *_ in known if d.head != name and is_its(d.head))
    return [fact for fact in (*reader.scope.facts, *values) if constrains(fact)]


def mind_other_ranges(reader: Reader, x: Node, body: Node) -> None:
    """A function's sums over all of x and over all of y are the same only if x and y have one range."""
    functions = [
        name for name, brackets in body.calls if x in brackets.items and not reader.glossary.is_density(name)
    ]
    calls = (brackets for side in reader.step for name, brackets in side.calls if name in functions)
    others = {y for brackets in calls for y in brackets.items if y.is_name and y.letter != x.letter}
    parts = [part for side in reader.step for part in side.walk()]
    for y in others & {y for p in parts for y in (*bound_names(p), *p.args[3:] * (p.kind == "integral"))}:
        sets = [{p.items[1] for p in parts if p.marks == (r"\in",) and p.items[0] == own} for own in (x, y)]
        facts = [{replaced(fact, own, x) for fact in constraints_on(reader, own)} for own in (x, y)]
        if all(sets) and sets[0] != sets[1] or facts[0] != facts[1]:
            reader.warn(f"{x} and {y} may have different ranges")


def moved_by_a_limit(reader: Reader, body: Node, variable: Node, point: Node) -> Iterator[Node]:
    """The names in a limit that cannot stay as they are, as k cannot where k > n, or k is Binomial(n, p)."""
    own = [x for x in names_in(body) if x.kind == "name" and x != variable and not x.args]
    for law in reader.scope.laws:
        yield from (x for x in own if x == law.variable and mentions(law.law, variable))
    for fact in (fact for fact in reader.scope.facts if mentions(fact, variable)):
        if fact.marks == (r"\in",):
            ends = fact.items[1].items if fact.items[1].kind == "group" else ()
            yield from (
                x for x in own if x == fact.items[0] and any(mentions(e, variable) for e in ends[:-1])
            )
        yield from (x for x in own for call in fact.calls if is_expectation(*call) and mentions(call[1], x))
        for mark, pair in zip(fact.marks, pairwise(fact.items), strict=False):
            lower, upper = pair if UPWARD.get(mark) else pair[::-1]
            leading, other = (upper, lower) if point.text == r"\infty" else (lower, upper)
            lasts = leading == variable and not mentions(other, variable) or {*pair} == {variable, point}
            if mark in UPWARD and not lasts and any(mentions(side, variable) for side in pair):
                yield from (x for x in own if any(mentions(side, x) for side in pair))


def _scalar(read: Callable[[], Term]) -> list[Expr]:
    try:
        return [to_sympy(unfolded(read()))]
    except (Undecided, Unreadable, ShapeError):
        checkpoint()
        return []


def _interval(conditions: list[Condition], x: Symbol) -> tuple[Expr, Expr]:
    """The bounds that linear inequalities put on x."""
    lower, upper = [-sp.oo], [sp.oo]
    for condition in conjuncts(*conditions):
        signs = SIGNS_OF.get(type(condition), frozenset()) - {0}
        line = len(signs) == 1 and coefficients(worked_out(condition.lhs) - worked_out(condition.rhs), x, 1)
        if line and line[1].is_Rational and line[1] != 0:
            (lower if (line[1] > 0) == (1 in signs) else upper).append(-line[0] / line[1])
    return sp.Max(*lower), sp.Min(*upper)
