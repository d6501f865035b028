"""Scalar terms as SymPy expressions, as written."""

from collections.abc import Callable
from functools import partial

import sympy as sp

from symbolic.algebra.building import SIGNS_OF, indicator, is_infinity, negation, piecewise, relation
from symbolic.algebra.functions import hyperu
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Condition, Expr
from symbolic.errors import Undecided
from symbolic.proving.scalar.claims import Claim
from symbolic.proving.scalar.unevaluated import (
    Label,
    Slope,
    extremum,
    for_all,
    minus,
    plus,
    power,
    times,
    written,
)
from symbolic.terms import claims
from symbolic.terms.binding import free_in, substitute
from symbolic.terms.building import INTEGERS, REALS, apply, is_a
from symbolic.terms.functions import FUNCTIONS, INTERVALS
from symbolic.terms.nodes import Apply, Array, Bind, Call, Derivative, Notation, Number, Term, Variable
from symbolic.terms.shapes import SCALAR, shape_of
from symbolic.terms.text import text

CONSTANTS = {"pi": sp.pi, "infinity": sp.oo, "EulerGamma": sp.EulerGamma, "true": sp.true, "false": sp.false}
COMPARISONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}
HEADS = {name: hyperu if name == "hyperu" else getattr(sp, name) for name in [*FUNCTIONS, "Max", "Min"]}
HEADS |= {"hyper": sp.hyper, "tuple": sp.Tuple}
EXTREMA = ("sup", "inf", "max", "min", "argmax", "argmin")
_JOINED = {"sum": plus, "product": times, "all": sp.And}
_JOINED |= dict.fromkeys(("max", "sup"), partial(written, sp.Max))
_JOINED |= dict.fromkeys(("min", "inf"), partial(written, sp.Min))


def _refuse(term: Term) -> Expr:
    raise Undecided(f"there is no rule for {text(term)}")


def to_sympy(term: Term, other: Callable[[Term], Expr] = _refuse) -> Expr:
    """The term with nothing worked out. `other` gives the value of each subterm that is no scalar algebra."""
    return _Converter(other).value(term)


def scalar_claim(claim: claims.Claim, other: Callable[[Term], Expr] = _refuse) -> Claim:
    """The claim for the scalar prover. An assumption that has no scalar form is left out."""
    convert = _Converter(other).value
    whole = [apply("in", v, INTEGERS) for v in free_in(claim.terms) if v.type == "integer" and not v.indices]
    given = []
    for condition in [*claim.given, *whole]:
        try:
            given.append(convert(condition))
        except Undecided:
            continue
    wrt = tuple(map(convert, claim.wrt))
    return Claim(convert(claim.left), convert(claim.right), claim.relation, tuple(given), wrt)


def _compared(head: str, left: Expr, right: Expr) -> Condition:
    signs = SIGNS_OF[COMPARISONS[head]]
    if is_infinity(left) or is_infinity(right):
        return sp.S((0 if left == right else 1 if left is sp.oo or right is -sp.oo else -1) in signs)
    return relation(left, signs, right)


def _whole(value: Expr) -> Condition:
    return sp.S(bool(value.is_Integer)) if value.is_Number else written(sp.Contains, value, sp.S.Integers)


class _Converter:
    def __init__(self, other: Callable[[Term], Expr]) -> None:
        self.other = other

    def value(self, term: Term) -> Expr:
        if isinstance(term, Variable | Call) and isinstance(term.type, Array):
            return self.other(term)
        match term:
            case Number():
                return sp.Rational(term.value.numerator, term.value.denominator)
            case Variable(indices=()) if term.type != "proposition":
                return sp.Symbol(term.name, real=True)
            case Variable() if term.indices and not any(is_a(i, "range") for i in term.indices):
                return sp.Indexed(sp.IndexedBase(Label(term.name, real=True)), *map(self.value, term.indices))
            case Call() if not any(map(_is_array, term.args)):
                return sp.Function(term.name, real=True)(*map(self.value, term.args))
            case Notation():
                return self.value(term.value)
            case Derivative() if not _is_array(term.variable):
                x = self.value(term.variable)
                return Slope(self.value(term.body), x, x)
            case Bind() if not _is_array(term.variable):
                return self._bound(term)
            case Apply() if not any(map(_is_array, term.args)):
                return self._applied(term)
        return self.other(term)

    def _applied(self, term: Apply) -> Expr:
        head = term.head
        if head in CONSTANTS:
            return CONSTANTS[head]
        if head == "in":
            return self._member(term, self.value(term.args[0]), term.args[1])
        if head not in (*HEADS, *COMPARISONS, "+", "*", "^", "cases", "indicator", "and", "or", "not"):
            return self.other(term)
        args = [self.value(arg) for arg in term.args]
        if head in COMPARISONS:
            return _compared(head, *args)
        match head:
            case "+":
                return plus(*args)
            case "*":
                return -args[1] if args == [-1, sp.oo] else times(*args)
            case "^":
                return power(*args)
            case "cases":
                return piecewise(list(zip(args[::2], args[1::2], strict=True)))
            case "indicator":
                return indicator(args[0])
            case "and" | "or":
                return (sp.And if head == "and" else sp.Or)(*args)
            case "not":
                return negation(args[0])
            case "zeta" if args[1] == 1:
                return written(sp.zeta, args[0])
        return written(HEADS[head], *args)

    def _member(self, term: Term, x: Expr, members: Term) -> Condition:
        if members in (REALS, INTEGERS):
            return sp.true if members == REALS else _whole(x)
        if not is_a(members, "range", "set", *INTERVALS):
            return self.other(term)
        values = [self.value(arg) for arg in members.args]
        if members.head == "set":
            if not all(v.is_Integer for v in values) or max(values) - min(values) >= len(set(values)):
                return sp.Or(*(_compared("=", x, value) for value in values))
            values = [min(values), max(values)]
        above = _compared(">" if "(" in members.head else ">=", x, values[0])
        below = _compared("<" if ")" in members.head else "<=", x, values[1])
        return sp.And(members.head in INTERVALS or _whole(x), above, below)

    def _ends(self, domain: Term, whole: bool) -> tuple[Expr, ...] | None:
        if domain == (INTEGERS if whole else REALS):
            return -sp.oo, sp.oo
        return (
            tuple(map(self.value, domain.parts))
            if is_a(domain, *(["range"] if whole else INTERVALS))
            else None
        )

    def _span(self, term: Bind) -> tuple[Expr, Expr, str] | None:
        """The ends of a binder's set, and its kind."""
        domain, whole = term.domain, term.variable.type == "integer"
        if domain in (REALS, INTEGERS):
            return -sp.oo, sp.oo, "range" if domain == INTEGERS or whole else "interval"
        if is_a(domain, "range") or is_a(domain, *INTERVALS) and not whole:
            return self.value(domain.args[0]), self.value(domain.args[1]), domain.head
        return None

    def _bound(self, term: Bind) -> Expr:
        binder, x, domain = term.binder, self.value(term.variable), term.domain
        if binder == "at":
            if isinstance(term.body, Derivative) and term.body.variable == term.variable:
                return Slope(self.value(term.body.body), x, self.value(domain))
            return self.value(substitute(term.body, {term.variable: domain}))
        if binder.startswith("limit"):
            end = self.value(domain)
            side = "-" if end is sp.oo else "+" if end is -sp.oo else binder.removeprefix("limit") or "+-"
            return written(sp.Limit, self.value(term.body), x, end, sp.Symbol(side))
        if binder in _JOINED and is_a(domain, "set"):
            terms = (self.value(substitute(term.body, {term.variable: member})) for member in domain.args)
            return _JOINED[binder](*terms)
        if binder == "all" and (span := self._span(term)):
            return for_all(self.value(term.body), x, *span)
        if binder in EXTREMA and (span := self._span(term)) and span[2] != "range":
            return extremum(binder, self.value(term.body), x, *span)
        binder = {"sup": "max", "inf": "min"}.get(binder, binder)
        heads = {
            "sum": sp.Sum,
            "product": sp.Product,
            "integral": sp.Integral,
            "max": Largest,
            "min": Largest,
        }
        if binder not in heads or not (ends := self._ends(domain, whole=binder != "integral")):
            return self.other(term)
        if binder == "min":
            return minus(written(Largest, minus(self.value(term.body)), (x, *ends)))
        return written(heads[binder], self.value(term.body), (x, *ends))


def _is_array(term: Term) -> bool:
    return shape_of(term) != SCALAR
