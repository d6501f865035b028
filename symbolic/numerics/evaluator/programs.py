"""Terms compiled to functions of a point."""

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import Any

from flint import arb, fmpq

from symbolic.errors import Undefined
from symbolic.numerics.evaluator import binders, matrices, sets, special
from symbolic.numerics.evaluator.expectations import expectation
from symbolic.numerics.evaluator.numbers import (
    ONE,
    ZERO,
    Dual,
    Real,
    Unknown,
    Unsuitable,
    Value,
    as_integer,
    is_zero,
    plain,
    whole,
)
from symbolic.numerics.evaluator.point import Point, Program
from symbolic.numerics.evaluator.roles import slot, unaveraged
from symbolic.numerics.evaluator.tables import density
from symbolic.numerics.evaluator.unknowns import element, function_value, nodes_of, rational
from symbolic.terms.binding import free
from symbolic.terms.building import INFINITY, MINUS_INFINITY, is_a
from symbolic.terms.functions import FUNCTIONS
from symbolic.terms.nodes import (
    Apply,
    Array,
    Bind,
    Call,
    Density,
    Derivative,
    Notation,
    Number,
    Term,
    Variable,
)
from symbolic.terms.shapes import SCALAR, shape_of

SIGNS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "=": (0,), "!=": (-1, 1)}
_INFINITIES: dict[Term, int] = {INFINITY: 1, MINUS_INFINITY: -1}


@lru_cache(maxsize=1 << 14)
def compiled(term: Term) -> Program:
    match term:
        case Number():
            number = rational(term.value)
            return lambda _: number
        case Variable():
            return _variable(term)
        case Notation():
            return compiled(term.value)
        case Call():
            return _remembered(term, lambda point: function_value(point, term))
        case Density():
            return lambda point: density(point, term)
        case Derivative():
            return _remembered(term, lambda point: binders.derivative(point, term))
        case Bind() if term.binder in binders.BINDERS:
            rule = binders.BINDERS[term.binder]
            return _remembered(term, lambda point: rule(point, term))
        case Apply(head="E"):
            return _remembered(term, lambda point: expectation(point, term))
        case Apply():
            program = _application(term)
            return program if term.head in ("+", "*") or term.head in SIGNS else _remembered(term, program)
    return partial(_refuse, f"a {type(term).__name__.lower()} of this kind has no value")


def _refuse(reason: str, _: Point) -> Value:
    raise Unknown(reason)


def _remembered(term: Term, program: Program) -> Program:
    """A term that no binder around it touches has one value at a point."""
    slots, is_random = frozenset(map(slot, free(term))), bool(unaveraged(term))
    averages = any(v.random for v in free(term))

    def run(point: Point) -> Value:
        local = point.local
        if local and (
            not slots.isdisjoint(local) or averages and not point.setting.governing.isdisjoint(local)
        ):
            return program(point)
        if is_random and point.outcome is not None or point.choices is not None:
            return program(point)
        if (value := point.memo.get(run)) is None:
            outer, point.branches = point.branches, None
            try:
                value = point.memo[run] = program(point)
            finally:
                point.branches = outer
        return value

    return run


def _variable(term: Variable) -> Program:
    name, node = term.name, (term.name, ())
    if any(is_a(index, "range") for index in term.indices):
        return lambda point: tuple(element(point, term, node) for node in nodes_of(point, term))
    if term.indices:
        return lambda point: element(point, term, nodes_of(point, term)[0])
    unbound: Program = partial(element, variable=term, node=node)
    unbound = _remembered(term, unbound) if isinstance(term.type, Array) else unbound
    return lambda point: point.local[name] if name in point.local else unbound(point)


def _application(term: Apply) -> Program:
    head, args = term.head, term.args
    if head == "in":
        member = compiled(args[0])
        return lambda point: sets.contains(point, args[1], member(point))
    if head in SIGNS and not _INFINITIES.keys().isdisjoint(args):
        left, right = (_INFINITIES.get(arg, 0) for arg in args)
        return lambda _: (left > right) - (left < right) in SIGNS[head]
    parts = [compiled(arg) for arg in args]
    if head in _LAZY:
        return partial(_LAZY[head], parts)
    if head == "*" and any(is_a(arg, "indicator", "log") for arg in args) and shape_of(term) == SCALAR:
        return partial(_guarded_product, args, parts)
    if head in SIGNS:
        return lambda point: _compared(point, head, parts[0](point), parts[1](point))
    if head in _BRANCHING:
        branching = _BRANCHING[head]
        return lambda point: branching(point, *[part(point) for part in parts])
    if head not in _OPERATIONS and head not in FUNCTIONS:
        return partial(_refuse, f"{head} has no value as a number")
    operation = _OPERATIONS.get(head) or partial(special.call, head)
    if len(parts) == 1:
        (only,) = parts
        return lambda point: operation(only(point))
    if len(parts) == 2:
        first, second = parts
        return lambda point: operation(first(point), second(point))
    return lambda point: operation(*[part(point) for part in parts])


def _compared(point: Point, relation: str, left: Value, right: Value) -> bool:
    if isinstance(left, matrices.Matrix | tuple | bool):
        return sets.are_equal(left, right) == (relation == "=")
    if isinstance(right, bool):
        raise Unknown("a number is compared with a statement")
    return point.branch(left - right) in SIGNS[relation]


def _guarded_product(factors: tuple[Term, ...], parts: list[Program], point: Point) -> Real:
    """An indicator that is zero switches off the other factors, and 0 log 0 is a matter of convention."""
    values, errors = [], []
    for factor, part in zip(factors, parts, strict=True):
        try:
            values.append(part(point))
        except Undefined as error:
            errors.append((factor, error))
            continue
        if values[-1] is ZERO and is_a(factor, "indicator"):
            return ZERO
    if any(is_a(factor, "log") for factor, _ in errors) and any(map(is_zero, values)):
        raise Unsuitable("it multiplies zero by an undefined log")
    if errors:
        raise errors[0][1]
    return matrices.product(values)


def _cases(parts: list[Program], point: Point) -> Value:
    for value, condition in zip(parts[::2], parts[1::2], strict=True):
        if condition(point):
            return value(point)
    raise Undefined("none of its cases applies")


def _indicator(parts: list[Program], point: Point) -> Real:
    if not (point.order and point.summing):
        return ONE if parts[0](point) else ZERO
    with point.having(branches=(signs := [])):
        holds = parts[0](point)
    if any(moves for _, moves in signs):
        raise Unknown("the probability of an event is differentiated in its edge")
    if point.branches is not None:
        point.branches += signs
    return ONE if holds else ZERO


def _floor(point: Point, x: Real) -> Real:
    y = plain(x)
    if (n := as_integer(fmpq(y.floor()) if isinstance(y, fmpq) else y.floor())) is None:
        raise Unknown("a value is too close to a whole number")
    if isinstance(x, Dual):
        point.branch(x - n)
    if point.branches is not None:
        point.branches.append((n, isinstance(x, Dual)))
    return fmpq(n)


def _absolute(point: Point, x: Real) -> Real:
    return abs(x) if isinstance(x, arb) and x.contains(0) else point.branch(x) * x


def _filled_with(number: Real, height: Real, width: Real) -> Value:
    return matrices.filled(whole(height), whole(width), lambda *_: number)


def _diagonal_matrix(v: Value) -> Value:
    numbers = matrices.entries(v)
    return matrices.filled(len(numbers), len(numbers), lambda r, c: numbers[r] if r == c else ZERO)


_LAZY: dict[str, Callable[[list[Program], Point], Value]] = {
    "cases": _cases,
    "indicator": _indicator,
    "and": lambda parts, point: all(part(point) for part in parts),
    "or": lambda parts, point: any(part(point) for part in parts),
}
_BRANCHING: dict[str, Callable[..., Value]] = {
    "Abs": _absolute,
    "sign": lambda point, x: fmpq(point.branch(x)),
    "floor": _floor,
    "ceiling": lambda point, x: -_floor(point, -x),
    "Max": lambda point, *values: binders.largest(point, values),
    "Min": lambda point, *values: -binders.largest(point, [-x for x in values]),
}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda *terms: reduce(matrices.add, terms),
    "*": lambda *factors: matrices.product(factors),
    "^": matrices.matrix_power,
    "pi": arb.pi,
    "EulerGamma": arb.const_euler,
    "true": lambda: True,
    "false": lambda: False,
    "not": lambda holds: not holds,
    "tuple": lambda *values: values,
    "hyper": special.hypergeometric,
    "multigamma": lambda a, d: special.multigamma(a, whole(d)),
    "det": matrices.determinant,
    "trace": matrices.trace,
    "entry": lambda a, row, column: matrices.entry(a, whole(row), whole(column)),
    "row": lambda a, i: matrices.row(a, whole(i)),
    "transpose": matrices.transpose,
    "identity": lambda d: matrices.identity(whole(d)),
    "zeros": partial(_filled_with, ZERO),
    "ones": partial(_filled_with, ONE),
    "diag": _diagonal_matrix,
    "diagonal": lambda a: matrices.matrix([[x] for x in matrices.diagonal(a)]),
    "hadamard": partial(matrices.mapped, lambda x, y: x * y),
    "blocks": matrices.blocks,
    "definite": matrices.is_definite,
    "semidefinite": partial(matrices.is_definite, strictly=False),
}
