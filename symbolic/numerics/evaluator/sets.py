"""Sets at a point: their ends, their members, and whether they hold a value."""

from flint import fmpq

from symbolic.numerics.evaluator.matrices import entries, is_definite, subtract
from symbolic.numerics.evaluator.numbers import Real, Unknown, Value, as_integer, plain, sign, whole
from symbolic.numerics.evaluator.point import Point
from symbolic.terms.building import INFINITY, INTEGERS, MINUS_INFINITY, is_a
from symbolic.terms.functions import INTERVALS
from symbolic.terms.nodes import Apply, Term


def ends(point: Point, domain: Term) -> tuple[Real | None, Real | None]:
    """The lower and the upper end, or None for an infinite one."""
    if is_a(domain, "reals", "integers", "support"):
        return None, None
    if not is_a(domain, "range", *INTERVALS):
        raise Unknown("a set has no ends to run between")
    lower, upper = domain.args
    return None if lower == MINUS_INFINITY else point.value(
        lower
    ), None if upper == INFINITY else point.value(upper)


def members(point: Point, domain: Term) -> list[Value] | None:
    """All of a finite set, or None."""
    if is_a(domain, "set"):
        found: list[Value] = []
        for x in map(point.value, domain.args):
            found += [] if any(are_equal(x, y) for y in found) else [x]
        return found
    if not is_a(domain, "range"):
        return None
    lower, upper = ends(point, domain)
    if lower is None or upper is None:
        return None
    point.spend(max(whole(upper) - whole(lower), 0))
    return [fmpq(k) for k in range(whole(lower), whole(upper) + 1)]


def are_equal(a: Value, b: Value) -> bool:
    if type(a) is type(b) is fmpq:
        return a == b
    if isinstance(a, tuple | bool):
        return a == b if isinstance(a, bool) else all(map(are_equal, a, b))
    gaps = entries(subtract(a, b))
    return not any(plain(gap) > 0 or plain(gap) < 0 for gap in gaps) and not any(map(sign, gaps))


def contains(point: Point, domain: Term, x: Value) -> bool:
    if is_a(domain, "reals", "support", "named set"):
        return True
    if is_a(domain, "set"):
        return any(are_equal(x, point.value(member)) for member in domain.args)
    if is_a(domain, "definite matrices"):
        return is_definite(x)
    if not isinstance(domain, Apply):
        raise Unknown("a set is not known")
    numbers = entries(x)
    if (domain == INTEGERS or domain.head == "range") and not all(map(_is_whole, numbers)):
        return False
    lower, upper = ends(point, domain)
    return all(
        (lower is None or point.branch(y - lower) >= ("(" in domain.head))
        and (upper is None or point.branch(upper - y) >= (")" in domain.head))
        for y in numbers
    )


def _is_whole(x: Real) -> bool:
    if as_integer(x := plain(x)) is None and not isinstance(x, fmpq) and x.contains_integer():
        raise Unknown("a value is too close to a whole number")
    return as_integer(x) is not None
