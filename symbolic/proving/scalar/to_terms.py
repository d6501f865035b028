"""SymPy expressions as terms. What an object declares is kept, or the object is refused."""

from fractions import Fraction
from typing import cast

import sympy as sp
from sympy.core.function import AppliedUndef

from symbolic.algebra.building import ANY_SIGN, declared_signs, opened, relation
from symbolic.algebra.inputs import exact
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Expr
from symbolic.errors import SymbolicError
from symbolic.proving.scalar.from_terms import COMPARISONS, CONSTANTS, HEADS
from symbolic.proving.scalar.unevaluated import Extremum, ForAll, Slope
from symbolic.terms.binding import fresh, substitute
from symbolic.terms.building import (
    HALF,
    INTEGERS,
    MINUS_INFINITY,
    MINUS_ONE,
    ONE,
    REALS,
    TRUE,
    ZERO,
    all_of,
    any_of,
    apply,
    difference,
    minus,
    number,
    over,
    plus,
    power,
    times,
)
from symbolic.terms.nodes import Bind, Binder, Call, Derivative, Term, Variable
from symbolic.terms.shapes import array

_NAMES = {head: name for name, head in (HEADS | COMPARISONS).items()}
_NAMES |= {sp.Not: "not", sp.Determinant: "det", sp.Trace: "trace", sp.Transpose: "transpose"}
_NAMES |= {sp.ZeroMatrix: "zeros", sp.OneMatrix: "ones", sp.HadamardProduct: "hadamard"}
_NAMES |= {sp.Identity: "identity", sp.DiagMatrix: "diag", sp.FiniteSet: "set", sp.Pow: "^", sp.MatPow: "^"}
_ATOMS = {value: apply(name) for name, value in CONSTANTS.items()}
_ATOMS |= {-sp.oo: MINUS_INFINITY, sp.E: apply("exp", ONE), sp.S.Integers: INTEGERS, sp.S.Reals: REALS}
_BINDERS: dict[type, Binder] = {sp.Sum: "sum", sp.Product: "product", sp.Integral: "integral", Largest: "max"}


def to_term(expr: Expr) -> Term:
    """The expression as a term, with symbols by their names."""
    return Importer().term(expr)


class Importer:
    """Converts a caller's objects, and collects their `declared` assumptions and their `symbols` by name."""

    def __init__(self, textbook_sums: bool = True) -> None:
        self.textbook_sums = textbook_sums
        self.declared: list[Term] = []
        self.symbols: dict[str, Expr] = {}

    def term(self, expr: Expr) -> Term:
        expr = sp.S(expr)
        if isinstance(expr, sp.MatrixBase | sp.BlockMatrix):
            rows = expr.blocks.tolist() if isinstance(expr, sp.BlockMatrix) else expr.tolist()
            return apply("blocks", *(apply("tuple", *map(self.term, row)) for row in rows))
        if expr in _ATOMS:
            return _ATOMS[expr]
        if expr.is_Rational or expr.is_Float:
            return number(Fraction(exact(expr).p, exact(expr).q))
        if isinstance(expr, sp.Symbol | sp.Idx | sp.Indexed | sp.MatrixSymbol):
            return self.variable(expr)
        if isinstance(expr, tuple(_BINDERS)):
            return self._bound(expr)
        return self._analysis(expr) or self._set(expr) or self._applied(expr)

    def _name(self, symbol: Expr) -> str:
        known = next((name for name, other in self.symbols.items() if other == symbol), None)
        name = known or symbol.name
        while (other := self.symbols.setdefault(name, symbol)) != symbol and (
            symbol.is_Dummy or other.is_Dummy
        ):
            name += "'"
        return name

    def variable(self, expr: Expr) -> Variable:
        if isinstance(expr, sp.MatrixSymbol):
            return Variable(self._name(expr), type=array(*map(self.term, expr.shape)))
        if isinstance(expr, sp.Indexed):
            element = Variable(self._name(expr.base), tuple(map(self.term, expr.indices)))
            every = tuple(Variable(f"i{place}", type="integer") for place, _ in enumerate(expr.indices))
            for condition in self._declarations(expr, Variable(element.name, every)):
                for index in every:
                    condition = Bind("all", index, INTEGERS, condition)
                self.declared.append(condition)
            return element
        if not isinstance(expr, sp.Symbol | sp.Idx):
            raise SymbolicError(f"{expr} is not a variable")
        variable = Variable(self._name(expr))
        self.declared += self._declarations(expr, variable)
        if isinstance(expr, sp.Idx) and expr.lower is not None:
            self.declared.append(apply("in", variable, apply("range", *map(self.term, expr.args[1]))))
        return variable

    def _declarations(self, symbol: Expr, ours: Variable) -> list[Term]:
        require_real(symbol)
        signs = declared_signs(symbol)
        found: list[Term] = (
            [apply(_NAMES[type(relation(sp.Dummy(), signs))], ours, ZERO)] if signs != ANY_SIGN else []
        )
        found += [apply("in", ours, INTEGERS)] * bool(symbol.is_integer)
        found += [apply("not", apply("in", ours, INTEGERS))] * (symbol.is_integer is False)
        if symbol.is_even or symbol.is_odd:
            found.append(apply("in", times(HALF, plus(ours, ONE) if symbol.is_odd else ours), INTEGERS))
        return found

    def _bound(self, expr: Expr) -> Term:
        binder, body = _BINDERS[type(expr)], self.term(expr.function)
        for limit in expr.limits:
            if len(limit) != 3:
                raise SymbolicError(f"{expr} needs both of its limits")
            x, (lower, upper) = Variable(self._name(limit[0])), map(self.term, limit[1:])
            if binder in ("sum", "product") and not self.textbook_sums and (limit[1] - limit[2]).is_positive:
                # SymPy gives a reversed range the inverse of what lies between its ends.
                body = Bind(binder, x, apply("range", plus(upper, ONE), difference(lower, ONE)), body)
                body = minus(body) if binder == "sum" else power(body, MINUS_ONE)
            else:
                body = Bind(
                    binder, x, apply("interval" if binder == "integral" else "range", lower, upper), body
                )
        return body

    def _analysis(self, expr: Expr) -> Term | None:
        if isinstance(expr, sp.Derivative):
            if not all(count.is_Integer for _, count in expr.variable_count):
                raise SymbolicError(f"the order of {expr} must be a number")
            body = self.term(expr.expr)
            for x in expr.variables:
                body = Derivative(body, self.variable(x))
            return body
        if isinstance(expr, Slope):
            body, x, at = self.term(expr.args[0]), self.variable(expr.args[1]), self.term(expr.args[2])
            if at == x:
                return Derivative(body, x)
            near = fresh(x, [body])
            return Bind("at", near, at, Derivative(substitute(body, {x: near}), near))
        if isinstance(expr, ForAll | Extremum):
            body, x, lower, upper, members = expr.args[:5]
            domain = apply(str(members), self.term(lower), self.term(upper))
            if (lower, upper) == (-sp.oo, sp.oo):
                domain = INTEGERS if str(members) == "range" else REALS
            binder = cast(Binder, "all" if isinstance(expr, ForAll) else str(expr.args[5]))
            return Bind(binder, Variable(self._name(x)), domain, self.term(body))
        if isinstance(expr, sp.Limit):
            body, x, point, side = expr.args
            binders: dict[str, Binder] = {"+": "limit+", "-": "limit-"}
            return Bind(binders.get(str(side), "limit"), self.variable(x), self.term(point), self.term(body))
        return None

    def _set(self, expr: Expr) -> Term | None:
        if isinstance(expr, sp.Contains):
            x, members = expr.args
            parts = members.args if isinstance(members, sp.Union) else [members]
            return any_of(*(apply("in", self.term(x), self.term(part)) for part in parts))
        if isinstance(expr, sp.Interval):
            brackets = "[("[bool(expr.left_open)] + "])"[bool(expr.right_open)]
            return apply(
                "interval" + brackets * (brackets != "[]"), self.term(expr.start), self.term(expr.end)
            )
        if expr in (sp.S.Naturals, sp.S.Naturals0) or isinstance(expr, sp.Range) and expr.step == 1:
            return apply("range", self.term(expr.inf), self.term(expr.sup))
        return None

    def _applied(self, expr: Expr) -> Term:
        if isinstance(expr, sp.Implies | sp.ITE):
            return self.term(opened(expr))
        if expr.is_Piecewise:
            return apply("cases", *(self.term(part) for branch in expr.args for part in branch.args))
        args = [self.term(arg) for arg in expr.args]
        if isinstance(expr, sp.Tuple):
            return apply("tuple", *args)
        if isinstance(expr, sp.Add | sp.Mul | sp.And | sp.Or):
            return (plus if expr.is_Add else times if expr.is_Mul else _JOINED[type(expr)])(*args)
        if isinstance(expr, AppliedUndef):
            return Call(expr.name, tuple(args))
        if isinstance(expr, sp.Inverse):
            return power(args[0], MINUS_ONE)
        if isinstance(expr, sp.matrices.expressions.matexpr.MatrixElement):
            return apply("entry", args[0], *(self.term(index + 1) for index in expr.args[1:]))
        if isinstance(expr, sp.KroneckerDelta):
            return apply("indicator", apply("=", *args[:2]))
        if isinstance(expr, sp.Heaviside):
            return apply(
                "cases", ONE, apply(">", args[0], ZERO), ZERO, apply("<", args[0], ZERO), args[1], TRUE
            )
        if isinstance(expr, sp.re | sp.conjugate):
            return args[0]
        if isinstance(expr, sp.log) and len(args) == 2:
            return over(apply("log", args[0]), apply("log", args[1]))
        if isinstance(expr, sp.LambertW) and len(args) > 1:
            raise SymbolicError("only the principal branch of LambertW is checked")
        if type(expr) not in _NAMES:
            what = "complex numbers are" if expr is sp.I else f"SymPy's {type(expr).__name__} is"
            raise SymbolicError(f"{what} not checked")
        return apply(_NAMES[type(expr)], *args, *[ONE] * (isinstance(expr, sp.zeta) and len(args) == 1))


_JOINED = {sp.And: all_of, sp.Or: any_of}


def require_real(symbol: Expr) -> None:
    """Refuse a symbol that declares what no condition of ours can say."""
    declared = getattr(symbol, "assumptions0", {})
    complex_only = declared.get("complex") and not declared.get("real")
    if complex_only or symbol.is_commutative is False or symbol.is_real is False:
        raise SymbolicError(f"{symbol} is declared complex or noncommutative; only real numbers are checked")
    if symbol.is_prime or symbol.is_composite or symbol.is_irrational:
        raise SymbolicError(f"{symbol} is declared prime, composite or irrational, which cannot be assumed")
