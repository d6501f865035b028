"""Derivatives in numbers and arrays, read from differentials. They pass under sums, integrals and E."""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp

from symbolic.errors import Undecided
from symbolic.proving.probability.keys import (
    COLUMNS,
    IN_A_NUMBER,
    MARK,
    PARTIAL,
    ROWS,
    arguments,
    is_array,
    is_mark,
    is_partial,
    is_total,
    key,
    with_arguments,
)
from symbolic.proving.probability.occurrences import densities, is_random, randoms
from symbolic.proving.probability.polynomials import Monomial, Polynomial, flipped
from symbolic.proving.probability.runs import is_run
from symbolic.proving.probability.scope import Scope
from symbolic.proving.probability.theory import Limit, is_bound
from symbolic.proving.scalar.from_terms import HEADS
from symbolic.proving.scalar.to_terms import to_term
from symbolic.terms.binding import depends, substitute
from symbolic.terms.building import (
    INFINITY,
    MINUS_ONE,
    ONE,
    SUPPORT,
    all_of,
    apply,
    is_a,
    operands,
    plus,
    power,
    times,
)
from symbolic.terms.functions import FUNCTIONS, INTERVALS
from symbolic.terms.nodes import JOINT, Apply, Bind, Call, Density, Derivative, Number, Term, Variable
from symbolic.terms.shapes import SCALAR, array, shape_of
from symbolic.terms.text import text

GRANTED = "sums, integrals and expectations may be differentiated term by term"
_KINKED = ("Abs", "sign", "floor", "ceiling")


def derivative(scope: Scope, term: Derivative) -> Polynomial:
    x = scope.simplified(term.variable)
    if not isinstance(x, Variable):
        raise Undecided(f"{text(term.variable)} is not a variable")
    near = _near(scope, x)
    body = near.normal(term.body).term
    _require_fixed_laws(scope, body, x)
    step = scope.variable_like(Variable("d", type=x.type))
    change = Differential(scope, x, step if is_array(x) else ONE).of(body)
    scope.uses("differentiation")
    if change is None:
        return Polynomial()
    if not is_array(x):
        return scope.normal(change)
    linear = scope.within(Limit("at", step, SUPPORT)).normal(change)
    return scope.normal(linear.mapped(lambda monomial: _coefficient(monomial, step)).term)


def _is_open(condition: Term) -> bool:
    if is_a(condition, "in"):
        return is_a(condition.args[1], "reals", "interval()", "named set", "definite matrices")
    return is_a(condition, "<", ">", "!=", "definite")


def _near(scope: Scope, x: Variable) -> Scope:
    """Without what is known at the point x but not around it. A stated law holds for all its parameters."""
    lost = [
        f
        for f in scope.facts
        if depends(f.term, x) and not _is_open(f.condition) and not _is_a_law(f.condition)
    ]
    local = tuple(
        c
        for c in scope.local
        if not depends(c, x) or _is_open(c) or is_a(c, "in") and c.args[0] == x and is_bound(x)
    )
    return replace(scope, local=local).without(*lost)


def _is_a_law(condition: Term) -> bool:
    if is_a(condition, "="):
        return any(isinstance(side, Density) for side in condition.args)
    return is_a(condition, "~", "perp") or isinstance(condition, Bind)


def _require_fixed_laws(scope: Scope, body: Term, x: Variable) -> None:
    """Given E[X] = m or p(y) = f(y, m), neither E[X^2] nor p(z) is a constant in m."""
    for fact in (f.term for f in scope.theory.facts if depends(f.term, x) and not is_random(x)):
        is_independence = any(
            is_a(part, "perp") or isinstance(part, Bind) and part.binder in ("iid", "independent")
            for part in fact.walk()
        )
        names = {d.name for d in densities(fact)}
        names |= {JOINT} if any(is_a(part, "E", "~") for part in fact.walk()) or randoms(fact) else set()
        left = {d.name for d in densities(body)} | {JOINT for part in body.walk() if is_a(part, "E")}
        if names & left and not is_independence:
            raise Undecided(f"an assumption makes a law depend on {text(x)}")


def _coefficient(monomial: Monomial, step: Variable) -> Polynomial:
    """The gradient g in trace(g' step), or the Jacobian J in J step."""
    numbers, rest = monomial.split(lambda atom: depends(atom, step))
    if not numbers.powers and monomial.word[-1:] == (step,) and shape_of(step)[1] == ONE:
        return Polynomial.of(Monomial(rest.powers, rest.word[:-1] or [apply("identity", shape_of(step)[0])]))
    word = operands(numbers.term.parts[0], "*") if is_a(numbers.term, "trace") else ()
    for way in (word, flipped(word)):
        if step in way:
            others = way[way.index(step) + 1 :] + way[: way.index(step)] or (
                apply("identity", shape_of(step)[0]),
            )
            if not any(depends(letter, step) for letter in (*others, *rest.word)):
                return Polynomial.of(
                    Monomial(rest.powers, rest.word + others if rest.word else flipped(others))
                )
    raise Undecided("a gradient could not be read from its differential")


def _has_smooth_ends(total: Bind) -> bool:
    jumps = any(is_a(part, "indicator", "cases", *_KINKED) for part in total.body.walk())
    return total.binder == "integral" and is_a(total.domain, *INTERVALS) and not jumps


def _sum(terms: Sequence[Term | None]) -> Term | None:
    present = [term for term in terms if term is not None]
    return plus(*present) if present else None


class Differential:
    """The change of a term in normal form when x changes by `step`. None is no change."""

    def __init__(self, scope: Scope, x: Variable, step: Term) -> None:
        self.scope, self.x, self.step = scope, x, step

    def of(self, term: Term) -> Term | None:
        if not depends(term, self.x) or is_random(self.x) and is_a(term, "E") and not randoms(term):
            return None
        if isinstance(term, Variable) and term.name == self.x.name and not is_run(term):
            same = all_of(*(apply("=", i, j) for i, j in zip(term.indices, self.x.indices, strict=True)))
            return times(apply("indicator", same), self.step)
        if isinstance(term, Call | Density):
            atom = term.parts[0] if is_partial(term) else term
            if not any(
                depends(index, self.x)
                for part in atom.parts
                if isinstance(atom, Density)
                for index in getattr(part, "indices", ())
            ):
                return _sum([self._through(term, atom, place) for place in range(len(atom.parts))])
        if is_total(term) and (not depends(term.domain, self.x) or _has_smooth_ends(term)):
            return self._under(term)
        if isinstance(term, Apply):
            return self._of_operation(term)
        raise Undecided(f"{text(term)} has no known derivative")

    def _under(self, total: Bind) -> Term | None:
        """Leibniz's rule."""
        x = replace(total.variable, name=f"{total.variable.name}#*")
        change = self.of(substitute(total.body, {total.variable: x}))
        if change and (
            total.binder == "integral" or not is_a(total.domain, "range") or INFINITY in total.domain.args
        ):
            self.scope.uses("differentiation under the integral", GRANTED)
        terms: list[Term | None] = [change and replace(total, variable=x, body=change)]
        for sign, end in zip((MINUS_ONE, ONE), total.domain.parts, strict=False):
            if moved := self.of(end):
                self.scope.uses("the fundamental theorem of calculus", "integrands are continuous")
                terms.append(times(sign, moved, substitute(total.body, {total.variable: end})))
        return _sum(terms)

    def _through(self, term: Term, atom: Term, place: int) -> Term | None:
        """The chain rule, for one argument of an unknown function or of a density."""
        values = arguments(atom)
        value, *ways = values[place].parts if is_mark(values[place]) else [values[place]]
        if (change := self.of(value)) is None:
            return None
        (rows, columns), (size, width) = shape_of(term), shape_of(value)
        if is_array(value) and is_array(term) and (columns, width) != SCALAR:
            raise Undecided("the derivative of an array in an array is neither a gradient nor a Jacobian")
        way = IN_A_NUMBER if not is_array(value) else COLUMNS if is_array(term) else ROWS
        shape = {IN_A_NUMBER: (rows, columns), ROWS: (size, width), COLUMNS: (rows, size)}[way]
        values[place] = Call(MARK, (value, *sorted([*ways, way], key=key)), array(size, width))
        partial = Call(PARTIAL, (with_arguments(atom, values),), array(*shape))
        return (
            apply("trace", times(apply("transpose", partial), change))
            if way == ROWS
            else times(partial, change)
        )

    def _of_operation(self, term: Apply) -> Term | None:
        head, args = term.head, term.args
        if head == "E" and not is_random(self.x) and not any(depends(c, self.x) for c in args[1:]):
            self.scope.uses("differentiation under the expectation", GRANTED)
            return (change := self.of(args[0])) and apply("E", change, *args[1:])
        if head not in ("+", "*", "^", "trace", "transpose", "det", *FUNCTIONS) or head in _KINKED:
            raise Undecided(f"{text(term)} has no known derivative")
        changes = [self.of(arg) for arg in args]
        return _sum([change and self._along(term, place, change) for place, change in enumerate(changes)])

    def _along(self, term: Apply, place: int, change: Term) -> Term:
        head, args = term.head, term.args
        if head == "+":
            return change
        if head in ("*", "trace", "transpose"):
            return term.with_parts([*args[:place], change, *args[place + 1 :]])
        if head == "det":
            return times(term, apply("trace", times(power(args[0], MINUS_ONE), change)))
        if head == "^" and is_array(term) and args[1] == MINUS_ONE:
            return times(MINUS_ONE, term, change, term)
        if head == "^" and not is_array(term) and isinstance(args[1], Number):
            return times(args[1], power(args[0], plus(args[1], MINUS_ONE)), change)
        if head in FUNCTIONS:
            return times(_slope(head, args, place), change)
        raise Undecided(f"{text(term)} has no known derivative")


def _slope(name: str, args: Sequence[Term], place: int) -> Term:
    symbols = [sp.Symbol(f"a{k}", positive=True) for k in range(len(args))]
    slope = sp.diff(HEADS[name](*symbols, evaluate=False), symbols[place])
    if slope.has(sp.Derivative):
        raise Undecided(f"{name} has no known derivative")
    return substitute(to_term(slope), {Variable(s.name): arg for s, arg in zip(symbols, args, strict=True)})


def unmarked(scope: Scope, partial: Call) -> tuple[Term, list[tuple[Variable, Call]]]:
    """The function or the density, with a new variable for each marked argument."""
    values, marks = arguments(partial.args[0]), []
    for place, value in enumerate(values):
        if is_mark(value):
            values[place] = x = Variable(f"u#{scope.depth + len(marks)}", type=value.type)
            marks.append((x, value))
    return with_arguments(partial.args[0], values), marks


def differentiated(body: Term, marks: Sequence[tuple[Variable, Call]]) -> Term:
    """The derivatives that some marks ask for, at their points."""
    for _, x in sorted(
        ((key(way), x) for x, mark in marks for way in mark.args[1:]), key=lambda pair: pair[0]
    ):
        body = Derivative(body, x)
    for x, mark in marks:
        body = Bind("at", x, mark.args[0], body)
    return body


def of_partial(scope: Scope, term: Call) -> Polynomial:
    """A partial derivative is an atom if what is differentiated is one."""
    atom, marks = unmarked(scope, term)
    inside = scope.within(*(Limit("at", x, SUPPORT) for x, _ in marks))
    atom = atom.with_parts([inside.simplified(part) for part in atom.parts])
    if inside.normal(atom) != Polynomial.of(atom):
        return scope.normal(differentiated(atom, marks))
    points = {x: mark.with_parts([scope.simplified(mark.args[0]), *mark.args[1:]]) for x, mark in marks}
    return Polynomial.of(term.with_parts([substitute(atom, points)]))


def at(scope: Scope, term: Bind) -> Polynomial:
    x = scope.variable_like(term.variable)
    value = scope.within(Limit("at", x, SUPPORT)).normal(substitute(term.body, {term.variable: x})).term
    if randoms(term.domain) and any(is_a(part, "E") and depends(part, x) for part in value.walk()):
        raise Undecided("an expectation is taken at a random point")
    return scope.normal(substitute(value, {x: term.domain}))
