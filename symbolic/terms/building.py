"""Terms from their parts. Nothing is worked out, so t/t still needs t to differ from 0."""

from fractions import Fraction
from typing import TypeGuard

from symbolic.terms.nodes import Apply, Number, Term


def number(value: int | Fraction) -> Number:
    return Number(Fraction(value))


def apply(head: str, *args: Term) -> Apply:
    return Apply(head, args)


def is_a(term: Term, *heads: str) -> TypeGuard[Apply]:
    return isinstance(term, Apply) and term.head in heads


ZERO, ONE, TWO, MINUS_ONE, HALF = (number(n) for n in (0, 1, 2, -1, Fraction(1, 2)))
PI, INFINITY, TRUE, FALSE = (apply(head) for head in ("pi", "infinity", "true", "false"))
REALS, INTEGERS, SUPPORT = (apply(head) for head in ("reals", "integers", "support"))


def operands(term: Term, head: str) -> tuple[Term, ...]:
    """The terms of a sum, the factors of a product or the parts of a conjunction, however they nest."""
    if isinstance(term, Apply) and term.head == head:
        return tuple(inner for arg in term.args for inner in operands(arg, head))
    return (term,)


def _joined(head: str, parts: tuple[Term, ...], empty: Term) -> Term:
    flat = [inner for part in parts for inner in operands(part, head)]
    return flat[0] if len(flat) == 1 else apply(head, *flat) if flat else empty


def plus(*terms: Term) -> Term:
    return _joined("+", terms, ZERO)


def times(*factors: Term) -> Term:
    return _joined("*", factors, ONE)


def all_of(*conditions: Term) -> Term:
    return _joined("and", tuple(c for c in conditions if c != TRUE), TRUE)


def any_of(*conditions: Term) -> Term:
    return _joined("or", conditions, FALSE)


def minus(term: Term) -> Term:
    return Number(-term.value, span=term.span) if isinstance(term, Number) else times(MINUS_ONE, term)


def difference(left: Term, right: Term) -> Term:
    return plus(left, minus(right))


def power(base: Term, exponent: Term) -> Term:
    return apply("^", base, exponent)


def over(top: Term, bottom: Term) -> Term:
    if isinstance(top, Number) and isinstance(bottom, Number) and bottom.value:
        return number(top.value / bottom.value)
    inverse = power(bottom, MINUS_ONE)
    return inverse if top == ONE else times(top, inverse)


MINUS_INFINITY = minus(INFINITY)
