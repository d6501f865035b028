"""Sums and products over a range of indices."""

from symbolic.proving.probability.elementary import exponential, logarithm, multiplied_out, raised
from symbolic.proving.probability.keys import is_array
from symbolic.proving.probability.occurrences import randoms, slots
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.runs import MOST_LISTED, length, shifted, spanned
from symbolic.proving.probability.scope import Scope
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import depends, substitute
from symbolic.terms.building import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    SUPPORT,
    apply,
    difference,
    is_a,
    number,
    plus,
    times,
)
from symbolic.terms.nodes import Bind, Call, Number, Outcome, Term, Variable


def listed(scope: Scope, domain: Term) -> list[Term] | None:
    """The members of a small set."""
    if is_a(domain, "set") and all(isinstance(x, Number) for x in domain.args):
        return list(dict.fromkeys(domain.args))
    count = length(scope, domain) if is_a(domain, "range") else None
    return None if count is None or count > MOST_LISTED else spanned(scope, *domain.parts)


def size(scope: Scope, domain: Term) -> Polynomial | None:
    """How many indices a finite range has."""
    if (
        not is_a(domain, "range")
        or {*domain.args} & {INFINITY, MINUS_INFINITY}
        or not scope.at_most(*domain.args, by=-1)
    ):
        return None
    return scope.normal(plus(difference(domain.args[1], domain.args[0]), ONE))


def product(scope: Scope, term: Bind) -> Polynomial:
    """A product of positive factors is the exponential of the sum of their logs."""
    limit, body = scope.opened(term)
    if (members := listed(scope, limit.domain)) is not None:
        return scope.normal(times(*(substitute(body, {limit.variable: member}) for member in members)))
    inside, count = scope.within(limit), size(scope, limit.domain)
    value = inside.normal(body)
    if is_array(body) or not value or count is None and is_a(limit.domain, "range", "integers"):
        return Polynomial.of(bound([limit], inside.simplified(body)))
    factors = (
        [(number(value.leading[1]), 1), *value.leading[0].powers] if len(value) == 1 else [(value.term, 1)]
    )
    total = Polynomial.of(1)
    for factor, exponent in factors:
        if inside.is_positive(factor):
            logs = Bind("sum", limit.variable, limit.domain, logarithm(inside, inside.normal(factor)).term)
            whole = exponential(scope, scope.normal(logs))
        elif count is not None and not depends(factor, limit.variable):
            whole = raised(scope, scope.normal(factor), count)
        else:
            whole = Polynomial.of(bound([limit], factor))
        total *= raised(scope, whole, Polynomial.of(exponent))
    return multiplied_out(scope, total)


def solution(scope: Scope, event: Term, i: Variable) -> Term | None:
    """The value that a linear equation gives a variable."""
    if is_a(event, "="):
        gap = scope.normal(difference(*event.args))
        slope = gap.weights.get(Monomial.of(i))
        rest = (Polynomial.of(i) - gap * (1 / slope)).term if slope else i
        return None if depends(rest, i) else rest
    return None


def picked(scope: Scope, kernel: Monomial, limit: Limit) -> Polynomial | None:
    """The one term of a sum that an indicator of i = j picks out, which may stand under an E."""
    i, inside = limit.variable, scope.within(limit)
    for atom in kernel.factors if limit.binder == "sum" else ():
        if is_a(atom, "indicator") and (j := solution(inside, atom.args[0], i)):
            if limit.domain == SUPPORT and not isinstance(j, Variable | Number):
                continue
            present = ONE if limit.domain == SUPPORT else apply("indicator", apply("in", j, limit.domain))
            rest = kernel.replacing(atom, ONE)
            if not (randoms(j) and any(is_a(part, "E") and depends(part, i) for part in rest.walk())):
                return scope.normal(times(present, substitute(rest, {i: j})))
        elif is_a(atom, "E") and len(atom.args) == 1 and not randoms(kernel.term, limit.domain):
            inner = inside.normal(atom.args[0]).leading[0]
            rest = kernel.replacing(atom, atom.args[0])
            has_test = any(is_a(f, "indicator") and solution(inside, f.args[0], i) for f in inner.factors)
            if has_test and not any(is_a(part, "E") and depends(part, i) for part in rest.walk()):
                whole = inside.normal(rest)
                if len(whole) == 1 and (value := picked(scope, whole.leading[0], limit)) is not None:
                    return scope.normal(apply("E", value.term)) * whole.leading[1] if value else value
    return None


def _is_formal(term: Term, i: Variable) -> bool:
    """Whether the term has a meaning at any i, and not only in its range."""
    if not depends(term, i) or term == i or isinstance(term, Variable | Call | Outcome):
        return True
    if (
        is_a(term, "^")
        and not (isinstance(term.args[1], Number) and term.args[1].value > 0)
        or is_a(term, "log")
    ):
        return not _is_bare(term, i)
    return all(_is_formal(part, i) for part in term.parts) and (
        is_a(term, "+", "*", "^", "exp") or not _is_bare(term, i)
    )


def _is_bare(term: Term, i: Variable) -> bool:
    if isinstance(term, Variable | Call | Outcome):
        return term == i
    return any(_is_bare(part, i) for part in (term.parts[1:] if isinstance(term, Bind) else term.parts))


def in_standard_range(scope: Scope, kernel: Monomial, limit: Limit) -> Polynomial | None:
    """A sum as one from 1 to a plain n, with a few terms more or fewer, so that sums telescope."""
    i, inside = limit.variable, scope.within(limit)
    if not is_a(limit.domain, "range") or not _is_formal(kernel.term, i) or randoms(limit.domain):
        return None
    lower, upper = limit.domain.args
    offsets = (
        inside.normal(difference(value, i)).value for _, value in slots(kernel.term) if depends(value, i)
    )
    known = [offset for offset in offsets if offset is not None and offset.denominator == 1]
    if not known or lower == MINUS_INFINITY or not scope.at_most(lower, upper, by=-1):
        return None

    def between(first: Term, last: Term, body: Term = kernel.term) -> Term:
        return Bind("sum", i, apply("range", first, last), body)

    if offset := int(max(known)):
        earlier = substitute(kernel.term, {i: plus(i, number(-offset))})
        return scope.normal(between(shifted(scope, lower, offset), shifted(scope, upper, offset), earlier))
    before = shifted(scope, lower, -1)
    if lower != ONE and scope.at_most(ONE, lower) and not any(_is_bare(upper, x) for x in [i]):
        return scope.normal(difference(between(ONE, upper), between(ONE, before)))
    if isinstance(lower, Number) and -MOST_LISTED < lower.value < 1 and scope.at_most(ONE, upper, by=-1):
        return scope.normal(plus(between(lower, number(0)), between(ONE, upper)))
    extra = 0 if upper == INFINITY or isinstance(upper, Number) else int(scope.normal(upper).constant)
    plain = shifted(scope, upper, -extra)
    if 0 < extra <= MOST_LISTED and scope.at_most(lower, plain, by=-1):
        return scope.normal(plus(between(lower, plain), between(shifted(scope, plain, 1), upper)))
    if 0 < -extra <= MOST_LISTED:
        return scope.normal(difference(between(lower, plain), between(shifted(scope, upper, 1), plain)))
    return None
