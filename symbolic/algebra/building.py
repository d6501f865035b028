"""Building SymPy objects without the slow or unsafe evaluation that its constructors attempt."""

from functools import cmp_to_key

import sympy as sp
from sympy.core.relational import Relational

from symbolic.algebra.powers import power_bits
from symbolic.algebra.types import Condition, Expr, Point, Symbol
from symbolic.errors import Undecided

Signs = frozenset[int]
POSITIVE, ZERO, NEGATIVE = frozenset({1}), frozenset({0}), frozenset({-1})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | ZERO, NEGATIVE | ZERO, POSITIVE | NEGATIVE
ANY_SIGN = NONZERO | ZERO

_RELATIONS = {
    POSITIVE: sp.Gt,
    NONNEGATIVE: sp.Ge,
    NEGATIVE: sp.Lt,
    NONPOSITIVE: sp.Le,
    ZERO: sp.Eq,
    NONZERO: sp.Ne,
}
SIGNS_OF = {kind: signs for signs, kind in _RELATIONS.items()}

_NOT_FINITE = (sp.nan, sp.zoo, sp.oo, -sp.oo)
_PLACE = sp.Dummy()
LARGEST_FACTORIAL = 2_000
LONGEST_SUM = 64
LARGEST_POWER_BITS = 40_000
_FACTORIAL_LIKE = (sp.gamma, sp.loggamma, sp.factorial, sp.binomial, sp.beta, sp.rf, sp.ff)
# Given a symbol or a sum, these have nothing to evaluate, and SymPy is slow to find that out.
_IDLE = (sp.gamma, sp.loggamma, sp.log, sp.Pow)
# SymPy expands these term by term at whole numbers, which is slow and hides the function.
_KEPT = (sp.polygamma, sp.uppergamma, sp.lowergamma, sp.zeta, sp.expint, sp.polylog, sp.lerchphi)


def relation(left: Expr, signs: Signs, right: Expr = sp.S.Zero) -> Condition:
    """The condition that left - right has one of these signs."""
    left, right = sp.S(left), sp.S(right)
    if _is_undefined(left) or _is_undefined(right):
        return sp.false
    if left.is_Number and right.is_Number:
        return sp.S(bool(left > right) - bool(left < right) in signs)
    if signs not in _RELATIONS:
        return sp.S(bool(signs))
    return _RELATIONS[signs](left, right, evaluate=False)


def _is_undefined(expr: Expr) -> bool:
    return expr is sp.nan or expr is sp.zoo


def positive(expr: Expr) -> Condition:
    return relation(expr, POSITIVE)


def less(left: Expr, right: Expr) -> Condition:
    return relation(left, NEGATIVE, right)


def all_of(*conditions: Condition) -> Condition:
    """And(*conditions). SymPy's own is slow even where there is nothing to join."""
    kept = [condition for condition in conditions if condition is not sp.true]
    return kept[0] if len(kept) == 1 and isinstance(kept[0], Relational) else sp.And(*kept)


def any_of(*conditions: Condition) -> Condition:
    kept = [condition for condition in conditions if condition is not sp.false]
    return kept[0] if len(kept) == 1 and isinstance(kept[0], Relational) else sp.Or(*kept)


def conjuncts(*conditions: Condition) -> tuple[Condition, ...]:
    """The parts of each And. SymPy's `make_args` gives a set, whose order changes from run to run."""
    return tuple(part for c in conditions for part in (c.args if isinstance(c, sp.And) else (sp.S(c),)))


def disjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.args if isinstance(condition, sp.Or) else (sp.S(condition),)


def between(x: Symbol, lower: Expr, upper: Expr, *, closed: bool = False) -> list[Condition]:
    """The conditions that put x in an interval, whose ends may be infinite."""
    ends = [(lower, NONNEGATIVE if closed else POSITIVE), (upper, NONPOSITIVE if closed else NEGATIVE)]
    return [relation(x, signs, end) for end, signs in ends if not is_infinity(end)]


def is_infinity(expr: Expr) -> bool:
    return expr is sp.oo or expr is sp.S.NegativeInfinity


def negation(condition: Condition) -> Condition:
    """The opposite condition, with the negation pushed down to the relations."""
    if isinstance(condition, Relational):
        return relation(condition.lhs, ANY_SIGN - SIGNS_OF[type(condition)], condition.rhs)
    if isinstance(condition, sp.And | sp.Or):
        return (sp.Or if isinstance(condition, sp.And) else sp.And)(*map(negation, condition.args))
    return sp.Not(condition)


def opened(condition: Condition) -> Condition:
    """The condition with its outermost connective as And or Or, where it is a negation or an implication."""
    if isinstance(condition, sp.Not):
        inner = condition.args[0]
        return (
            negation(opened(inner))
            if isinstance(inner, Relational | sp.And | sp.Or | sp.ITE | sp.Implies)
            else condition
        )
    if isinstance(condition, sp.Implies):
        return sp.Or(negation(condition.args[0]), condition.args[1])
    if isinstance(condition, sp.ITE):
        test, then, otherwise = condition.args
        return sp.Or(sp.And(test, then), sp.And(negation(test), otherwise))
    return condition


def declared_signs(term: Expr) -> Signs:
    """What a symbol's own assumptions say of its sign."""
    denied = ((1, term.is_positive), (-1, term.is_negative), (0, term.is_zero))
    return ANY_SIGN - {sign for sign, possible in denied if possible is False}


def flipped(signs: Signs) -> Signs:
    return frozenset(-sign for sign in signs)


def piecewise(branches: list[tuple[Expr, Condition]]) -> Expr:
    """The first value whose condition holds."""
    kept = []
    for value, condition in branches:
        if condition is not sp.false:
            kept.append((value, sp.S(condition)))
        if condition is sp.true or condition is True:
            break
    if not kept:
        return sp.nan
    if kept[0][1] is sp.true:
        return kept[0][0]
    return sp.Piecewise(*kept, evaluate=False)


def indicator(condition: Condition) -> Expr:
    return piecewise([(sp.S.One, condition), (sp.S.Zero, sp.true)])


def is_huge_power(base: Expr, exponent: Expr) -> bool:
    if not exponent.is_Rational or not (base.is_Rational or base.is_Mul and base.args[0].is_Rational):
        return False
    return power_bits(base.as_coeff_Mul()[0], exponent) * exponent.q > LARGEST_POWER_BITS


def _is_held(expr: Expr) -> bool:
    """Whether SymPy would compute a huge number if this became a factor or a base."""
    if expr.is_Pow:
        return is_huge_power(*expr.args) or _is_held(expr.base)
    return expr.is_Mul and any(map(_is_held, expr.args))


def _is_settled(factor: Expr) -> bool:
    """Whether it is a power that SymPy would leave as it is."""
    if not (factor.is_Pow or isinstance(factor, sp.exp)) or not symbols_of(factor):
        return False
    if factor.is_Pow:
        base, exponent = factor.args
        is_plain = base.is_Symbol or base is sp.pi or base.is_Add and symbols_of(base)
        is_plain = is_plain or base.is_Mul and symbols_of(base) and symbols_of(exponent)
        if not is_plain or exponent in (0, 1) or exponent.has(sp.log):
            return False
        return not factor.has(sp.I, sp.Float, *_NOT_FINITE)
    return _is_plain_exponent(factor.exp)


def _is_plain_exponent(exponent: Expr) -> bool:
    """Whether exp has nothing to evaluate in it, as it would in a term that is a number times a log."""
    if exponent.is_Add and len(exponent.args) > LONGEST_SUM and symbols_of(exponent):
        return True
    for term in sp.Add.make_args(exponent):
        varying = [part for part in sp.Mul.make_args(term) if symbols_of(part)]
        if not (len(varying) > 1 or (varying or term.is_Rational) and not term.has(sp.log)):
            return False
    return bool(symbols_of(exponent)) and not exponent.has(sp.I, *_NOT_FINITE)


@sp.cacheit
def _product(args: tuple[Expr, ...]) -> Expr:
    """Mul(*args). SymPy's own evaluates each power again, which is slow, so the settled ones go round it."""
    factors = [factor for arg in args for factor in sp.Mul.make_args(arg)]
    settled = [factor for factor in factors if _is_settled(factor)]
    shapes = {(factor.base, factor.exp.as_coeff_Mul()[1]) for factor in settled}
    if not settled or len(shapes) < len(settled):
        return sp.Mul(*args)
    # The place holder keeps a number from being spread over a sum.
    number, rest = sp.Mul(*(f for f in factors if not _is_settled(f)), _PLACE).as_coeff_Mul()
    kept, bases = sp.Mul.make_args(rest), {base for base, _ in shapes}
    if _PLACE not in kept or not number.is_Rational or any(f.as_base_exp()[0] in bases for f in kept):
        return sp.Mul(*args)
    ordered = sorted([*(f for f in kept if f is not _PLACE), *settled], key=cmp_to_key(sp.Basic.compare))
    return sp.Mul(*[number] * (number != 1), *ordered, evaluate=False)


def build(head: Expr, *args: Expr) -> Expr:
    """head(*args), but a huge factorial or power stays unevaluated."""
    args = tuple(sp.Integer(arg) if type(arg) is int else arg for arg in args)
    if any(map(_is_undefined, args)) and isinstance(head, type) and not issubclass(head, sp.Tuple):
        return sp.false if issubclass(head, sp.logic.boolalg.Boolean) else sp.nan
    if head is sp.Pow and args[0] is sp.E:
        return build(sp.exp, args[1])
    if (
        head in _IDLE
        and all(arg.is_Symbol or (arg.is_Add and symbols_of(arg)) for arg in args[:1])
        and not args[-1].is_number
    ):
        held = not any(arg.has(*_NOT_FINITE) for arg in args)
    elif head is sp.Pow:
        is_idle = (args[0] == 2 or args[0] is sp.pi) and symbols_of(args[1])
        held = is_huge_power(*args) or _is_held(args[0]) or is_idle and not args[1].has(sp.log, *_NOT_FINITE)
    elif head is sp.Mul or head is sp.Add:
        held = any(map(_is_held, args))
        if head is sp.Mul and not held:
            return _product(args)
    elif head in SIGNS_OF:
        return relation(args[0], SIGNS_OF[head], args[1])
    elif head is sp.beta and all(arg.is_Rational and arg > 0 for arg in args):
        # A ratio of factorials, where they are small enough to be worked out.
        held = sum(args) > 200 or not (any(arg.is_Integer for arg in args) or all(arg.q == 2 for arg in args))
        if not held:
            a, b = sorted(args, key=lambda arg: arg.q)
            return (
                sp.factorial(a - 1) / sp.rf(b, a)
                if a.is_Integer
                else sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b)
            )
    elif head in _FACTORIAL_LIKE:
        held = any(arg.is_Rational and arg.q <= 2 and abs(arg) > LARGEST_FACTORIAL for arg in args)
    elif head in _KEPT:
        held = not all(arg.is_Rational and abs(arg) <= 20 for arg in args)
    elif head is sp.sin:
        # Only a whole or a negated multiple of pi has anything to evaluate.
        symbols = symbols_of(args[0])
        plain = args[0].is_Mul and args[0].args[0] is sp.pi and not args[0].has(sp.I, *_NOT_FINITE)
        held = plain and symbols and not any(symbol.is_integer for symbol in symbols)
    elif head is sp.exp:
        held = _is_plain_exponent(args[0]) or any(
            abs(term.as_coeff_Mul()[0]) > 1000 and term.has(sp.log) for term in sp.Add.make_args(args[0])
        )
    else:
        # SymPy takes a plain symbol under Abs for complex, and writes erfc(-z) as 2 - erfc(z), which cancels.
        held = (head is sp.Abs and (args[0].has(sp.I) or not args[0].is_number)) or (
            head is sp.erfc and args[0].could_extract_minus_sign() and args[0].is_finite is not False
        )
    return head(*args, evaluate=False) if held else head(*args)


def substitute(expr: Expr, point: Point) -> Expr:
    """Replace symbols or subexpressions all at once.

    Bound variables are left alone, huge numbers are not computed, and the branches of a Piecewise
    that the point rules out are not touched.
    """
    if expr in point:
        return sp.S(point[expr])
    if not expr.args:
        return expr
    if isinstance(expr, sp.Piecewise):
        branches = []
        for value, condition in expr.args:
            condition = substitute(condition, point)
            if condition is not sp.false:
                branches.append((substitute(value, point), condition))
            if condition is sp.true:
                break
        return piecewise(branches)
    if isinstance(expr, sp.Integral | sp.Sum | sp.Product):
        return _substitute_under_binder(expr, point)
    if isinstance(expr, sp.Derivative) and any(variable in point for variable in expr.variables):
        raise Undecided(f"there is no rule for the value of {expr}")
    args = [substitute(arg, point) for arg in expr.args]
    if all(new is old for new, old in zip(args, expr.args, strict=True)):
        return expr
    if isinstance(expr, Relational) and any(arg.has(sp.nan, sp.zoo, sp.I) for arg in args):
        return sp.false
    return build(expr.func, *args)


def _substitute_under_binder(expr: Expr, point: Point) -> Expr:
    limits = []
    for variable, *ends in reversed(expr.limits):
        ends = [substitute(end, point) for end in ends]
        point = {old: new for old, new in point.items() if not old.has(variable)}
        if any(variable in sp.S(new).free_symbols for new in point.values()):
            point[variable] = variable = sp.Dummy(variable.name, **variable.assumptions0)
        limits.insert(0, (variable, *ends))
    return unevaluated(expr.func, substitute(expr.function, point), *limits)


def unevaluated(head: Expr, function: Expr, *limits: tuple[Expr, ...]) -> Expr:
    """An Integral, Sum or Product as written; SymPy's constructor would fold Piecewise out of it."""
    result = sp.Expr.__new__(head, sp.S(function), *(sp.Tuple(*limit) for limit in limits))
    result.is_commutative = True
    return result


@sp.cacheit
def symbols_of(expr: Expr) -> frozenset[Symbol]:
    """The free symbols, remembered."""
    if expr.is_Symbol or isinstance(expr, sp.Subs | sp.Indexed):
        return frozenset(expr.free_symbols)
    if isinstance(expr, sp.Integral | sp.Sum | sp.Product):
        # SymPy's own rebuilds the body, which is slow and evaluates it.
        found = symbols_of(expr.function)
        for variable, *ends in expr.limits:
            bound = {s for s in found if variable in symbols_of(s)} if ends else ()
            found = found.difference(bound).union(*map(symbols_of, ends or [variable]))
        return found
    return frozenset().union(*map(symbols_of, expr.args))


def is_long(expr: Expr) -> bool:
    """Whether it holds a sum of so many terms that no algebra will make it readable, or match it to a
    table.
    """
    return len(expr.args) > LONGEST_SUM and expr.is_Add or any(map(is_long, expr.args))


def depends(expr: Expr, x: Symbol) -> bool:
    return x in symbols_of(expr)


def subexpressions(expr: Expr) -> list[Expr]:
    """Each distinct subexpression, outer ones first, in an order that is the same on every run."""
    return list(dict.fromkeys(sp.preorder_traversal(expr)))
