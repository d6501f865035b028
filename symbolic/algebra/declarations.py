"""What a user's SymPy object declares, put in the few forms that the engine knows, or refused."""

import sympy as sp
from sympy.assumptions.assume import AppliedPredicate
from sympy.assumptions.relation.binrel import AppliedBinaryRelation
from sympy.logic.boolalg import Boolean, BooleanAtom

from symbolic.algebra.building import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    SIGNS_OF,
    ZERO,
    is_infinity,
    negation,
    piecewise,
    relation,
    substitute,
    unevaluated,
)
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import SymbolicError

_SIGNS = {
    "positive": POSITIVE,
    "negative": NEGATIVE,
    "zero": ZERO,
    "nonnegative": NONNEGATIVE,
    "nonpositive": NONPOSITIVE,
    "nonzero": NONZERO,
}
_RELATIONS = {"eq": ZERO, "ne": NONZERO, "gt": POSITIVE, "ge": NONNEGATIVE, "lt": NEGATIVE, "le": NONPOSITIVE}
# Sets of numbers that are no range of reals or of integers.
_SCATTERED = ("prime", "composite", "even", "odd", "noninteger", "irrational", "transcendental")
_BINDERS = (sp.Sum, sp.Product, sp.Integral)


def require_real(part: Expr, role: str) -> None:
    """Refuse a part of an expression that stands for something other than one real number."""
    if isinstance(part, sp.Symbol | sp.core.function.AppliedUndef):
        declared = part.assumptions0 if part.is_Symbol else part.func.default_assumptions
        if declared.get("commutative") is False:
            kind = "noncommutative"
        elif declared.get("real") is False or declared.get("complex") and not declared.get("real"):
            kind = "complex" if declared.get("complex") else "not real"
        else:
            return
        raise SymbolicError(f"{part} in {role} is declared {kind}; symbols here stand for real numbers")
    if isinstance(part, sp.Order | sp.AccumBounds) or type(part).__module__.startswith("sympy.stats"):
        raise SymbolicError(f"{part} in {role} is SymPy's {type(part).__name__}, not a number")


def require_range(x: Symbol, role: str) -> None:
    """A variable runs over an interval of reals or of integers, so it may declare no more than that."""
    declared = x.assumptions0
    kinds = [name for name in _SCATTERED if declared.get(name)]
    kinds += [f"not {name}" for name in ("integer", "rational") if declared.get(name) is False]
    kinds += [name for name in ("rational", "algebraic") if declared.get(name) and not x.is_integer]
    if kinds:
        raise SymbolicError(
            f"{x}, {role}, is declared {kinds[0]}; a variable may declare only a sign and being an integer"
        )


def require_allowed(symbol: Symbol, value: Expr) -> None:
    """SymPy has already simplified by a symbol's assumptions, so a value for it must meet them."""
    declared = symbol.assumptions0 if isinstance(symbol, sp.Symbol | sp.Indexed) and value.is_number else {}
    for name in sorted(declared, key=lambda name: (not declared[name], len(name), name)):
        if getattr(value, f"is_{name}", None) is (not declared[name]):
            raise SymbolicError(
                f"{symbol} was declared {'not ' * (not declared[name])}{name}, so it cannot be {value}"
            )


def needs_rewriting(part: Expr) -> bool:
    if isinstance(part, sp.Sum | sp.Product):
        return any(map(_is_reversed, part.limits))
    if isinstance(part, sp.Contains):
        return part.args[1] is not sp.S.Integers
    if isinstance(part, Boolean) and not part.is_Symbol:
        return type(part) not in SIGNS_OF and not isinstance(part, sp.And | sp.Or | BooleanAtom)
    return isinstance(part, sp.Idx)


def rewritten(expr: Expr, role: str) -> Expr:
    """The expression with plain conditions, plain indices, and sums that run upwards."""
    if isinstance(expr, sp.Idx):
        if expr.lower is not None:
            raise SymbolicError(
                f"{expr} in {role} is an Idx with a range, outside any sum; "
                "use an integer Symbol, and state its range as a condition"
            )
        return expr
    if not expr.args or isinstance(expr, sp.Indexed | sp.MatrixExpr):
        return expr
    if isinstance(expr, sp.Piecewise):
        return piecewise([(rewritten(value, role), condition(when, role)) for value, when in expr.args])
    if isinstance(expr, _BINDERS):
        return _binder(expr, role)
    return substitute(expr, {arg: new for arg in expr.args if (new := rewritten(arg, role)) is not arg})


def _binder(expr: Expr, role: str) -> Expr:
    *inner, (index, *ends) = expr.limits
    body = unevaluated(expr.func, expr.function, *inner) if inner else expr.function
    if isinstance(index, sp.Idx):
        plain = sp.Dummy(index.name, integer=True)
        body, index = body.xreplace({index: plain}), plain
    body, ends = rewritten(body, role), [rewritten(end, role) for end in ends]
    if isinstance(expr, sp.Integral) or not _is_reversed((index, *ends)):
        return unevaluated(expr.func, body, (index, *ends))
    # SymPy follows Karr: a reversed sum is minus the sum of the terms between its limits.
    between = unevaluated(expr.func, body, (index, ends[1] + 1, ends[0] - 1))
    return -between if isinstance(expr, sp.Sum) else 1 / between


def _is_reversed(limit: tuple[Expr, ...]) -> bool:
    gap = limit[1] - limit[2] if len(limit) == 3 else sp.S.Zero
    return gap is sp.oo or gap.is_Rational and gap > 1


def condition(claim: Condition, role: str) -> Condition:
    """A condition as And and Or of comparisons and of `Contains(..., Integers)` or its negation."""
    if isinstance(claim, BooleanAtom):
        return claim
    if type(claim) in SIGNS_OF and all(isinstance(side, sp.Expr) for side in claim.args):
        return relation(rewritten(claim.lhs, role), SIGNS_OF[type(claim)], rewritten(claim.rhs, role))
    if isinstance(claim, sp.Contains):
        return (
            condition(found, role)
            if (found := _member(claim.args[0], claim.args[1], role)) != claim
            else claim
        )
    if isinstance(claim, sp.Not):
        return negation(condition(claim.args[0], role))
    if isinstance(claim, sp.And | sp.Or):
        return claim.func(*(condition(part, role) for part in claim.args))
    if isinstance(claim, sp.Xor | sp.Equivalent | sp.Implies | sp.ITE):
        return condition(claim.to_nnf(simplify=False), role)
    if isinstance(claim, AppliedPredicate) and any(isinstance(a, sp.MatrixExpr) for a in claim.arguments):
        # These stay as they are until the matrix has entries.
        return claim
    if hasattr(claim, "limits"):
        # So does a condition on each item of a list.
        return claim
    if isinstance(claim, AppliedPredicate) and (found := _predicate(claim)) is not None:
        return condition(found, role)
    raise SymbolicError(
        f"the condition {claim} in {role} is not understood; "
        "use comparisons such as x > 0 and Eq(x, 1), or Contains with a set of numbers, joined by &, | and ~"
    )


def _predicate(claim: Condition) -> Condition | None:
    name, (value, *others) = str(claim.function.name), claim.arguments
    if isinstance(claim, AppliedBinaryRelation):
        return relation(value, _RELATIONS[name], others[0]) if name in _RELATIONS else None
    if name in _SIGNS:
        return relation(value, _SIGNS[name])
    whole = {"integer": lambda: value, "even": lambda: value / 2, "odd": lambda: (value - 1) / 2}
    return _whole(whole[name]()) if name in whole else sp.true if name == "real" else None


def _whole(value: Expr) -> Condition:
    return sp.Contains(value, sp.S.Integers)


def _member(x: Expr, among: sp.Set, role: str) -> Condition:
    if isinstance(among, sp.Union | sp.Intersection):
        return (sp.Or if isinstance(among, sp.Union) else sp.And)(*(_member(x, s, role) for s in among.args))
    if isinstance(among, sp.Complement):
        return _member(x, among.args[0], role) & negation(_member(x, among.args[1], role))
    if among is sp.S.EmptySet or among is sp.S.UniversalSet:
        return sp.S(among is sp.S.UniversalSet)
    if isinstance(x, sp.Tuple):
        if isinstance(among, sp.ProductSet) and len(among.sets) == len(x):
            return sp.And(*(_member(item, own, role) for item, own in zip(x, among.sets, strict=True)))
    elif isinstance(among, sp.FiniteSet):
        return sp.Or(*(sp.Eq(x, item, evaluate=False) for item in among.args))
    elif isinstance(among, sp.Interval):
        ends = (
            (among.start, POSITIVE if among.left_open else NONNEGATIVE),
            (among.end, NEGATIVE if among.right_open else NONPOSITIVE),
        )
        return sp.And(*(relation(x, signs, end) for end, signs in ends if not is_infinity(end)))
    elif among is sp.S.Integers:
        return _whole(x)
    elif among is sp.S.Naturals or among is sp.S.Naturals0:
        return _whole(x) & relation(x, NONNEGATIVE, among.inf)
    elif isinstance(among, sp.Range) and among.step.is_Integer:
        start, stop, step = among.args
        anchor = stop if is_infinity(start) else start
        ends = ((start, NONNEGATIVE), (stop, NEGATIVE))
        inside = (relation(sp.sign(step) * x, s, sp.sign(step) * e) for e, s in ends if not is_infinity(e))
        offset = x if is_infinity(anchor) or abs(step) == 1 else (x - anchor) / step
        return sp.And(_whole(offset), *inside)
    elif isinstance(among, sp.ConditionSet) and among.sym.is_Symbol:
        meets = substitute(condition(among.condition, role), {among.sym: x})
        return _member(x, among.base_set, role) & meets
    raise SymbolicError(
        f"the set {among} in {role} is not understood; use intervals, finite sets and ranges of integers"
    )
