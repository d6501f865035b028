"""Numbers that are given to a few digits."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from symbolic.deadline import attempt
from symbolic.elaboration.readings import Reading
from symbolic.elaboration.verdicts import about, resting_on
from symbolic.proving.decide import prove, tested
from symbolic.proving.verdict import Verdict
from symbolic.syntax.tree import Node
from symbolic.terms.binding import free, rewritten, unfolded
from symbolic.terms.building import HALF, ZERO, apply, difference, is_a, number, operands, plus, power, times
from symbolic.terms.claims import EQUAL, Claim
from symbolic.terms.nodes import Number, Term
from symbolic.terms.shapes import SCALAR, shape_of


def to_the_digits_shown(reading: Reading, decimal: Node) -> Verdict | None:
    """A proof that a constant, rounded to the places of a decimal, is that decimal."""
    digits = decimal.args[0] if decimal.kind == "term" and len(decimal.args) == 1 else decimal
    is_per_cent = digits.kind == "frac" and digits.args[1].text == "100" and "." in digits.args[0].text
    digits = digits.args[0] if is_per_cent else digits
    places = len(digits.text.partition(".")[2]) + 2 * is_per_cent if digits.kind == "number" else 0
    claim = reading.claim.mapped(unfolded)
    if not places or claim.relation != EQUAL or free(claim.left) or reading.hazards:
        return None
    gap = apply("Abs", difference(claim.left, claim.right))
    near = Claim(gap, "<=", number(Fraction(1, 2 * 10**places)))
    found = attempt(lambda: prove(near), 0.3) if tested(near) == "agrees" else None
    if found is None or found.status != "proved":
        return None
    verdict = resting_on(about(reading, found), ["it is rounded to the digits shown", *reading.guesses])
    return replace(verdict, derivation=None, code="loose-equality")


def _size(value: Term) -> Term:
    if shape_of(value) == SCALAR:
        return apply("Abs", value)
    return power(apply("trace", times(value, apply("transpose", value))), HALF)


def may_be_rounded(claim: Claim) -> bool:
    return _is_rounded(claim) or _is_a_round_number(claim)


def _is_rounded(claim: Claim) -> bool:
    """Whether a decimal stands for a number that it is close to."""
    numbers = [
        part.value for side in (claim.left, claim.right) for part in side.walk() if isinstance(part, Number)
    ]
    has_a_decimal = any(n.denominator > 4 and 10**11 % n.denominator == 0 for n in numbers)
    if not has_a_decimal or claim.relation != EQUAL:
        return False
    gap = _size(difference(claim.left, claim.right))
    size = apply("+", _size(claim.left), _size(claim.right), number(10))
    return tested(replace(claim, left=times(number(100), gap), relation="<=", right=size)) != "differs"


def _is_a_large_whole(term: Term) -> bool:
    return isinstance(term, Number) and term.value.denominator == 1 and abs(term.value) > 10


def _moved(whole: Term, step: int, term: Term) -> Term:
    return plus(term, number(step)) if term == whole else term


def _is_a_round_number(claim: Claim) -> bool:
    """Whether a constant is given to the nearest whole number, or roughly, with a power of ten."""
    if claim.relation != EQUAL or free(claim.left) or free(claim.right):
        return False
    gap, size = _size(difference(claim.left, claim.right)), _size(claim.right)
    if any(is_a(factor, "^") and factor.args[0] == number(10) for factor in operands(claim.right, "*")):
        tests = [(times(number(20), gap), size)]
    elif (
        shape_of(claim.right) == SCALAR
        and len(wholes := list(filter(_is_a_large_whole, claim.right.walk()))) == 1
    ):
        # The left side lies between what the next whole numbers would give, as it does for a root of 800/3.
        below, above = (rewritten(claim.right, partial(_moved, wholes[0], step)) for step in (-1, 1))
        tests = [(times(difference(claim.left, below), difference(claim.left, above)), ZERO)]
    else:
        return False
    return all(tested(replace(claim, left=a, relation="<", right=b)) == "agrees" for a, b in tests)
