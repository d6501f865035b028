"""The values of a claim's unknowns: variables, matrices, atoms, and functions as polynomials."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq

from symbolic.numerics.evaluator import matrices, sets
from symbolic.numerics.evaluator.draws import Kind
from symbolic.numerics.evaluator.numbers import (
    ONE,
    ZERO,
    Real,
    Unknown,
    Unsuitable,
    Value,
    as_integer,
    reciprocal,
    whole,
)
from symbolic.numerics.evaluator.point import Key, Node, Point
from symbolic.numerics.evaluator.roles import slot
from symbolic.numerics.evaluator.supports import Support
from symbolic.terms.binding import free
from symbolic.terms.building import is_a
from symbolic.terms.nodes import Array, Call, Term, Type, Variable

MOST_ATOMS = 12


class Unassigned(Exception):
    """A variable is read that `assignment` lacks. Whoever owns it goes through the variable's values."""

    def __init__(self, node: Node, assignment: dict[Node, Value]) -> None:
        self.node, self.assignment = node, assignment


def rational(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def index_tuples(point: Point, indices: tuple[Term, ...]) -> list[tuple[Any, ...]]:
    """The indices of each element that is meant: one, unless an index is a range."""
    found: list[tuple[Any, ...]] = [()]
    for index in indices:
        if not is_a(index, "range"):
            k = _as_index(point.value(index))
            found = [(*found[0], k)] if len(found) == 1 else [(*before, k) for before in found]
            continue
        if (run := sets.members(point, index)) is None:
            raise Unknown("a run of elements is infinite")
        found = [(*before, _as_index(k)) for before in found for k in run]
    return found


def _as_index(value: Value) -> Any:
    if (n := as_integer(value)) is None and not isinstance(value, fmpq):
        raise Unknown("an index is not an exact number")
    return value if n is None else n


def element(point: Point, variable: Variable, node: Node) -> Value:
    name, indices = node
    if indices and indices in (moved := point.local.get(name, ())):
        return moved[indices]
    point.variables.setdefault(node, variable)
    support = point.setting.supports.of.get(name)
    assignment = point.outcome if variable.random else point.choices if support else None
    if assignment is not None:
        if node not in assignment:
            raise Unassigned(node, assignment)
        return assignment[node]
    if support:
        values = atoms(point, support)
        return values[whole(point.number(Key(name, indices), "choice")) % len(values)]
    return _drawn(point, Key(name, indices), variable.type)


def size(point: Point, type_: Type) -> tuple[int, int]:
    return (
        (whole(point.value(type_.rows)), whole(point.value(type_.columns)))
        if isinstance(type_, Array)
        else (1, 1)
    )


def _drawn(point: Point, key: Key, type_: Type) -> Value:
    roles, name = point.setting.roles, key.name
    if type_ == "proposition":
        return whole(point.number(key, "choice")) % 2 == 0
    if not isinstance(type_, Array):
        kind: Kind = "integer" if type_ == "integer" or name in roles.integers else "real"
        return point.number(key, "size" if name in roles.sizes else "count" if name in roles.counts else kind)

    is_symmetric = name in roles.symmetric or point.generic and name in roles.covariances
    is_definite = name in roles.definite or point.generic and is_symmetric and name not in roles.idempotent

    def entry(r: int, c: int) -> Real:
        kind: Kind = "entry" if not is_definite else "diagonal" if r == c else "off diagonal"
        place = (min(r, c), max(r, c)) if is_symmetric else (r, c)
        return point.number(Key(name, key.indices, (*key.part, *place)), kind)

    height, width = size(point, type_)
    if name in roles.idempotent:
        return _projection(height, entry, name in roles.symmetric)
    if name in roles.orthonormal:
        return _orthonormal(height, width, entry, -ONE if point.level % 2 else ONE)
    return matrices.filled(height, width, entry)


def _orthonormal(height: int, width: int, entry: Callable[[int, int], Real], flip: Real) -> Value:
    """A corner of the Cayley transform of a skew matrix, which is orthogonal and rational."""
    n = max(height, width)
    skew = matrices.filled(n, n, lambda r, c: ZERO if r == c else entry(r, c) if r < c else -entry(c, r))
    unit = matrices.identity(n)
    rows = matrices.rows_of(
        matrices.product([matrices.subtract(unit, skew), matrices.inverse(matrices.add(unit, skew))])
    )
    # The transform has determinant 1, and a change of sign reaches the rest.
    return matrices.filled(height, width, lambda r, c: rows[r][c] * (ONE if c else flip))


def atoms(point: Point, support: Support) -> list[Value]:
    if support not in point.memo:
        with point.having(local={}, choices=None, branches=None):
            values = _atoms(point, support)
        if not 0 < len(values) <= MOST_ATOMS:
            raise Unsuitable(f"{support.name} takes no value, or too many")
        if any(sets.are_equal(x, y) for k, x in enumerate(values) for y in values[:k]):
            raise Unsuitable(f"two values of {support.name} coincide")
        point.memo[support], point.supports[support] = values, None
    return point.memo[support]


def _atoms(point: Point, support: Support) -> list[Value]:
    domain, many = support.domain, len(point.setting.supports.of) > 8
    count = 2 if many or point.level % 2 == 0 or point.attempt % 2 else 3
    if support.type == "proposition":
        return [False, True]
    if domain and any(point.setting.supports.of.get(slot(v)) is support for v in free(domain)):
        raise Unknown(f"the range of {support.name} is given in terms of itself")
    if domain and (listed := sets.members(point, domain)) is not None:
        return listed
    stated = [rational(value) for value in sorted(support.stated)]
    if stated and not (domain and is_a(domain, "range")):
        return stated if len(stated) > 1 else sorted([*stated, ONE if stated[0] == 0 else ZERO])
    keys = _atom_keys(support.name)
    if isinstance(support.type, Array):
        height, width = size(point, support.type)
        if support.isotropic and width == 1:
            return [_on_axis(point, key, k, height) for k, key in enumerate(keys[: 2 * height])]
        # One more atom than entries lets a covariance have full rank.
        return [_drawn(point, key, support.type) for key in keys[: min(height * width, 3) + 1]]
    lower, upper = (None, None) if domain is None or is_a(domain, "named set") else sets.ends(point, domain)
    way, end = (-1, upper) if lower is None else (1, lower)
    if end is None:
        if support.of_indices:
            return [fmpq(k + 1) for k in range(count)]
        return [_drawn(point, key, support.type) for key in keys[:count]]
    if domain and is_a(domain, "range"):
        return sorted({*stated, *(end + way * k for k in range(3))})
    shares = [point.number(key, "chance") for key in keys[:count]]
    if lower is None or upper is None:
        return [end + way * 4 * share for share in shares]
    return [lower + (upper - lower) * share for share in shares]


@lru_cache(maxsize=256)
def _atom_keys(name: str) -> list[Key]:
    return [Key(name, (), ("atom", k)) for k in range(MOST_ATOMS)]


def _on_axis(point: Point, key: Key, k: int, height: int) -> Value:
    """The k-th of the vectors 3 e_1, -3 e_1, 3 e_2, ..., until a given moves it."""
    starts = [fmpq(3 * (-1) ** k * (r == k // 2)) for r in range(height)]
    keys = [key._replace(part=(*key.part, r, 0)) for r in range(height)]
    return matrices.filled(height, 1, lambda r, _: point.number(keys[r], "entry", starts[r]))


def _projection(size: int, entry: Callable[[int, int], Real], orthogonal: bool) -> Value:
    """u v' / v'u, which is its own square."""
    u = matrices.filled(size, 1, entry)
    v = matrices.transpose(u if orthogonal else matrices.filled(size, 1, lambda r, _: entry(r, 1)))
    if (overlap := matrices.product([v, u])) == 0:
        raise Unsuitable("a projection is degenerate")
    return matrices.product([reciprocal(overlap), u, v])


@lru_cache(maxsize=1024)
def _monomials(name: str, count: int, r: int, c: int, is_cubic: bool) -> list[tuple[tuple[int, ...], Key]]:
    """The terms of an entry of an unknown function of so many numbers: their factors and coefficients."""
    linear = [(k,) for k in range(count)]
    quadratic = [
        (j, k) for j in range(count) for k in range(j, count) if count < 4 or k - j in (0, 1, count // 2)
    ]
    terms = [(), *linear, *quadratic, *[(k, k, k) for k in range(count) if is_cubic]]
    return [(factors, Key(f"{name}()", (count, r, c), factors or ("1",))) for factors in terms]


def function_value(point: Point, call: Call) -> Value:
    """A polynomial u, or within bounds 1 + u^2 or 1/(2 + u^2), moved and scaled."""
    arguments = matrices.entries(tuple(map(point.value, call.args)))
    if (
        call.type != "real"
        and not isinstance(call.type, Array)
        or any(isinstance(x, bool) for x in arguments)
    ):
        raise Unknown(f"the function {call.name} is not one of real numbers")
    bounds = {side: rational(bound) for side, bound in point.setting.bounds.get(call.name, {}).items()}
    is_cubic = bool(point.level or point.generic)
    point.spend(len(_monomials(call.name, len(arguments), 0, 0, is_cubic)) // 4)

    def entry(r: int, c: int) -> Real:
        u = ZERO
        for factors, key in _monomials(call.name, len(arguments), r, c, is_cubic):
            term = point.number(key, "entry")
            for k in factors:
                term = term * arguments[k]
            u = u + term
        if len(bounds) == 2:
            return bounds[">"] + (bounds["<"] - bounds[">"]) * reciprocal(2 + u * u)
        return bounds[">"] + 1 + u * u if ">" in bounds else bounds["<"] - 1 - u * u if bounds else u

    return matrices.filled(*size(point, call.type), entry)


def nodes_of(point: Point, variable: Variable) -> list[Node]:
    return [(slot(variable), indices) for indices in index_tuples(point, variable.indices)]
