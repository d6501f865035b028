"""Induction on the end of a sum or a product, which proves what telescopes."""

from collections.abc import Iterator

from symbolic.proving.matrix.scope import Scope
from symbolic.proving.matrix.translation import Translation
from symbolic.terms.binding import depends, free_in, substitute
from symbolic.terms.building import INFINITY, MINUS_ONE, apply, difference, is_a, number, operands, plus
from symbolic.terms.claims import EQUAL, Claim
from symbolic.terms.nodes import Bind, Call, Term, Variable
from symbolic.terms.shapes import SCALAR, shape_of


def inductions(claim: Claim) -> Iterator[tuple[Variable, Claim, list[Claim]]]:
    """A variable, the claim at its first value, and steps of which any one carries the claim on."""
    parts = [part for term in claim.terms for part in term.walk()]
    sizes = [
        size
        for part in parts
        if isinstance(part, Variable | Call) or is_a(part, "identity", "zeros", "ones")
        for size in shape_of(part)
    ]
    ranges = (p.domain for p in parts if isinstance(p, Bind) and p.binder in ("sum", "product"))
    ends = free_in(domain.parts[1] for domain in ranges if is_a(domain, "range"))
    candidates = [n for n in ends if n in free_in(claim.terms) and n not in free_in(sizes) and not n.indices]
    for n in candidates if claim.relation == EQUAL else ():
        known = Translation(claim, thorough=False)
        given = tuple(c for whole in claim.given for c in operands(whole, "and") if holds_below(c, n))
        for first in (0, 1):
            if known.holds(apply("in", n, apply("range", number(first), INFINITY)), Scope()):
                general = Claim(claim.left, EQUAL, claim.right, given)
                base = general.mapped(lambda term, n=n, first=first: substitute(term, {n: number(first)}))
                later = general.assuming(apply("in", n, apply("range", number(first + 1), INFINITY)))
                yield n, base, _steps(later, n)


def holds_below(condition: Term, n: Variable) -> bool:
    """Whether a condition that holds of n holds of all that is smaller."""
    if isinstance(condition, Bind) and condition.binder == "all" and is_a(condition.domain, "range"):
        lower, upper = condition.domain.args
        if [part for part in operands(upper, "+") if depends(part, n)] == [n] and not depends(lower, n):
            return holds_below(condition.body, n)
    return not depends(condition, n)


def _steps(claim: Claim, n: Variable) -> list[Claim]:
    """Both sides grow by the same amount, or by the same factor."""
    forms = [(claim.left, claim.right)]
    if shape_of(claim.left) == SCALAR:
        forms.append((apply("log", claim.left), apply("log", claim.right)))
    before = {n: plus(n, MINUS_ONE)}
    steps = ([difference(side, substitute(side, before)) for side in sides] for sides in forms)
    return [Claim(left, EQUAL, right, claim.given) for left, right in steps]
