"""The order in which an author writes terms, factors and inequalities. Both printers follow it."""

import re
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.algebra.building import conjuncts
from symbolic.algebra.ranged import OverARange
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Condition, Expr
from symbolic.printing.numbers import as_decimal

BIG_OPERATORS = (sp.Sum, sp.Product, sp.Integral, sp.Derivative, sp.Limit)
NAMES = (sp.Symbol, sp.Indexed, MatrixElement)


class MatrixProduct(sp.Expr):
    """Matrices side by side, which stand last among the factors of a product."""

    is_commutative = True


class MatrixTerms(MatrixProduct):
    """A lone sum of matrices, which needs no brackets above a bar."""

    is_Add = True


def matrix_terms(matrix: Expr) -> list[Expr]:
    return sorted(matrix.args, key=lambda term: (is_negative(term), hasattr(term, "limits"), _spelling(term)))


def indicated(expr: Expr) -> Condition | None:
    """The condition c, if the expression is 1 where c holds and 0 elsewhere."""
    if isinstance(expr, sp.KroneckerDelta):
        return sp.Eq(*sorted(expr.args[:2], key=lambda side: not side.has(sp.Indexed)), evaluate=False)
    if isinstance(expr, sp.Piecewise) and len(expr.args) == 2:
        branches: Any = expr.args
        (inside, condition), (outside, otherwise) = branches
        if inside == 1 and outside == 0 and otherwise is sp.true:
            return condition
    return None


class Least(OverARange, sp.Expr):
    """The minimum of a function over a range, as the printers write -max(-f)."""

    is_commutative = True


def least(expr: Expr) -> Expr | None:
    """min(f), if the expression is max(-f), and so minus that."""
    if isinstance(expr, Largest) and is_negative(expr.function):
        return Least(-expr.function, *expr.limits)
    if isinstance(expr, sp.Max) and all(is_negative(part) or part == 0 for part in expr.args):
        return sp.Min(*(least(part) or -part for part in expr.args), evaluate=False)
    return None


def averaged(expr: Expr) -> Expr | None:
    """The array x, if the expression is plus or minus the mean that the engine writes as Σx/n."""
    number, rest = expr.as_coeff_Mul()
    whole = next((factor for factor in rest.args if isinstance(factor, sp.Sum)), None)
    if whole is None or abs(number) != 1 or len(whole.limits) > 1 or not whole.variables[0].is_Dummy:
        return None
    (index, lower, upper), member = whole.limits[0], whole.function
    is_mean = isinstance(member, sp.Indexed) and member.indices == (index,) and lower == 1
    return member.base if is_mean and rest == whole / upper else None


def has_bar(expr: Expr) -> bool:
    """Whether it is a sum in which a term divides by a symbol."""
    factors = (factor for term in expr.args for factor in sp.Mul.make_args(term) if averaged(term) is None)
    return expr.is_Add and any(factor.is_Pow and factor.exp.is_negative for factor in factors)


def is_grouped(expr: Expr) -> bool:
    """Whether this is a product of products that was left so on purpose, as prior times likelihood is."""
    plain = (
        not part.is_Number and not (part.is_Pow and part.exp.is_Rational and part.exp < 0)
        for part in expr.args
    )
    ends_open = any(part.has(*BIG_OPERATORS) for part in expr.args[:-1])
    return expr.is_Mul and any(part.is_Mul for part in expr.args) and all(plain) and not ends_open


def is_negative(term: Expr) -> bool:
    """Whether the term is written with a leading minus."""
    if term.is_Mul:
        return sum(map(is_negative, term.args)) % 2 == 1
    return bool(term.is_Number and term.is_extended_negative) or least(term) is not None


def terms(expr: Expr) -> list[Expr]:
    """Positive terms, then negative ones; the constant as in 1 + n0*x0, 1 - p, n + 1 and a + s - 1."""
    if len(expr.args) > 2 and (descending := _by_degree(expr.args)):
        return descending
    leads = not any(_is_linear(term) and not is_negative(term) for term in expr.args)

    def place(term: Expr) -> tuple[Any, ...]:
        if term.is_Number:
            return (is_negative(term), -1 if leads and not is_negative(term) else 9)
        factors: Any = sp.Mul.make_args(term)
        degree = max(
            (f.exp for f in factors if f.is_Pow and f.base.is_Symbol and f.exp.is_Integer), default=1
        )
        kind = 2 if term.has(*BIG_OPERATORS) else 1 if term.has(sp.Function) else 0
        names = sorted(_spelling(f) for f in factors if not f.is_Number)
        return (is_negative(term), 3 if term.is_number else kind, -degree, names)

    return sorted(expr.args, key=place)


def _by_degree(monomials: Any) -> list[Expr] | None:
    """x**2 - 2*mu*x + mu**2, for a polynomial that is not linear and then starts with a plus."""
    powers = [term.as_coeff_Mul()[1].as_powers_dict() for term in monomials]
    factors = [(base, power) for term in powers for base, power in term.items() if base != 1]
    if not all(isinstance(b, sp.Symbol | sp.Indexed) and sp.S(p).is_Integer and p > 0 for b, p in factors):
        return None
    raised = sorted({base for base, power in factors if power > 1}, key=_spelling)
    if raised and _spelling(raised[-1])[0][1] >= "t":
        raised.insert(0, raised.pop())
    keys = [([-term.get(base, 0) for base in raised], not term.keys() - {1}) for term in powers]
    ordered = [term for _, term in sorted(zip(keys, monomials, strict=True), key=lambda pair: pair[0])]
    return ordered if raised and not is_negative(ordered[0]) else None


def _is_linear(term: Expr) -> bool:
    return isinstance(term.as_coeff_Mul()[1], (*NAMES, sp.Sum))


def _spelling(expr: Expr) -> list[tuple[bool, str]]:
    """The names in an expression, with the prior's (n0, x0, mu_0) first."""
    if isinstance(expr, sp.Symbol | sp.MatrixSymbol):
        name = str(getattr(expr, "name", expr))
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(4), name.lower())
        return [(not padded.endswith("0000"), padded)]
    return [name for part in expr.args for name in _spelling(part)]


def fraction(expr: Expr, exact: bool) -> tuple[list[Expr], list[Expr]]:
    """The ordered factors above and below the bar, without the sign."""
    above, below = [], []
    for factor in _factors(expr):
        if factor.is_Rational and (exact or as_decimal(factor) is None):
            above += [sp.Integer(abs(factor.p))] * (abs(factor.p) != 1)
            below += [sp.Integer(factor.q)] * (factor.q != 1)
        elif factor.is_Number:
            above.append(abs(factor))
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            below.append(
                factor.base if factor.exp == -1 else sp.Pow(factor.base, -factor.exp, evaluate=False)
            )
        else:
            above.append(factor)
    if len(above) > 1 and any(not factor.is_number for factor in below):
        for factor in [f for f in above if f.is_Pow and all(map(is_negative, sp.Add.make_args(f.exp)))]:
            above.remove(factor)
            below.append(sp.Pow(factor.base, -factor.exp, evaluate=False))
    # SymPy writes 1/sqrt(2) as sqrt(2)/2, and sqrt(2*pi) as sqrt(2)*sqrt(pi).
    for root in [f for f in above if _is_root(f) and f.base.is_Integer and f.base > 0]:
        if below and below[0].is_Integer and below[0] % root.base == 0:
            above.remove(root)
            below[:1] = [f for f in (below[0] / root.base, root) if f != 1]
    return _arranged(above), _arranged(below)


def _factors(expr: Expr) -> list[Expr]:
    if expr.is_Mul:
        return [factor for part in expr.args for factor in _factors(part)]
    return [least(expr) or expr]


def _is_root(expr: Expr) -> bool:
    return expr.is_Pow and expr.exp is sp.S.Half


def _arranged(factors: list[Expr]) -> list[Expr]:
    # Roots merge only where at most one radicand may be negative, so the value never changes.
    roots = [f for f in factors if _is_root(f) and (f.base.is_Integer or f.base is sp.pi) and f.base > 0]
    if roots:
        roots += [f for f in factors if _is_root(f) and f.base.is_Symbol][:1]
    if len(roots) > 1:
        radicand = sp.Mul(*(root.base for root in roots))
        factors = [f for f in factors if f not in roots] + [sp.Pow(radicand, sp.S.Half, evaluate=False)]
    return sorted(factors, key=lambda f: (_rank(f), _spelling(f.base if f.is_Pow else f)))


def _rank(factor: Expr) -> float:
    base = factor.base if factor.is_Pow else factor
    if factor.is_Number:
        return 0
    if factor.is_NumberSymbol:
        return 1
    if isinstance(base, MatrixProduct):
        return 12
    if isinstance(base, BIG_OPERATORS):
        return 11
    if indicated(base) is not None or isinstance(base, sp.Piecewise):
        return 10
    if isinstance(base, sp.binomial) or factor.is_Pow and base.is_number:
        return 2
    if isinstance(base, NAMES):
        return 3 if not factor.is_Pow else 3.5 if factor.exp.is_Integer else 4
    if isinstance(base, sp.exp):
        return 7
    if isinstance(base, sp.log):
        return 9
    if isinstance(base, sp.factorial):
        return 6
    return 8 if base.is_Function else 5


def chains(conjunction: Condition) -> list[Any]:
    """The parts of a conjunction, with (0 < x, x < 1) in place of two bounds on one expression."""
    parts = sorted(conjuncts(conjunction), key=_condition_key)
    bounds = [part for part in parts if hasattr(part, "gts")]
    upper_of = {}
    for lower in bounds:
        if lower.gts.is_number or any(lower is taken for taken in upper_of.values()):
            continue
        taken = [*upper_of, *upper_of.values()]
        upper = next((b for b in bounds if b.lts == lower.gts and b is not lower and b not in taken), None)
        if upper is not None:
            upper_of[lower] = upper
    return [(p, upper_of[p]) if p in upper_of else p for p in parts if p not in upper_of.values()]


def alternatives(disjunction: Condition) -> list[Condition]:
    return sorted(disjunction.args, key=_condition_key)


def _condition_key(condition: Condition) -> tuple[Any, ...]:
    spelling = _spelling(condition)
    return (isinstance(condition, sp.Or), len(spelling), spelling, sp.default_sort_key(condition))


def oriented(relation: Condition) -> tuple[Expr, str, Expr]:
    """The sides and operator of a relation, as x > 0 rather than 0 < x."""
    left, right = relation.args
    is_index = isinstance(relation, sp.Eq) and left.is_Dummy and not right.is_Dummy and not right.is_number
    flipped = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}.get(relation.rel_op) or relation.rel_op
    if any(map(least, relation.args)):
        return least(left) or -left, flipped, least(right) or -right
    if left.is_number and not right.is_number or is_index:
        return right, flipped, left
    return left, relation.rel_op, right
