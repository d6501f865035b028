"""Exact numbers that are too long to write out. Like pi, each is one atom, and `evalf` gives its digits."""

import decimal
import hashlib
import math
import operator
from itertools import islice
from typing import Any

import sympy as sp
from flint import arb, ctx
from mpmath.libmp import from_man_exp

from symbolic.algebra.balls import Compiler, enclose
from symbolic.algebra.building import substitute, symbols_of, unevaluated
from symbolic.algebra.precision import precision
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr
from symbolic.bayes.data.columns import BATCH, EXACT, Decimals, points
from symbolic.deadline import checkpoint

MOST_BITS = 8_000


class _Number(sp.AtomicExpr):
    is_commutative = is_number = is_real = is_finite = True  # pyright: ignore[reportAssignmentType]

    _balls: dict[int, arb]
    _digest: str

    def __getstate__(self) -> None:
        return None

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self._digest,)

    def _enclosed(self, bits: int) -> arb:
        raise NotImplementedError

    def _ball(self) -> arb:
        """An enclosure at the working precision, or a finer one."""
        bits = max(256, 1 << (ctx.prec - 1).bit_length())
        if bits not in self._balls:
            with precision(bits + 64):
                self._balls[bits] = self._enclosed(bits)
        return self._balls[bits]

    def sort_key(self, order: Any = None) -> Any:
        return self.class_key(), (1, self._hashable_content()), sp.S.One.sort_key(), sp.S.One

    def _eval_evalf(self, prec: int) -> Expr:
        for bits in (prec + 60, 4 * prec + 400, 16 * prec + 4000):
            if (ball := enclose(self, bits=bits)).rel_accuracy_bits() >= prec:
                break
        mantissa, exponent = ball.mid().man_exp()
        return sp.Float._new(from_man_exp(int(mantissa), int(exponent), prec), prec)


class Exact(_Number):
    """A constant such as 3**500000/factorial(10**6), which SymPy would try to compute. It prints rounded."""

    recipe: Any

    def __new__(cls, recipe: Any) -> Any:
        self = super().__new__(cls)
        self.recipe, self._digest = recipe, hashlib.blake2b(_spelled(recipe).encode()).hexdigest()
        self._balls = {}
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.recipe,)

    def _enclosed(self, bits: int) -> arb:
        checkpoint()
        return arb(Compiler().compile(_rebuilt(self.recipe))({}))

    def _sympystr(self, printer: Any) -> str:
        short = not isinstance(self.recipe, tuple) and not is_huge(self.recipe)
        return f"Exact({self.recipe if short else self.evalf(15)})"

    def _latex(self, printer: Any) -> str:
        digits, _, power = str(self.evalf(12)).partition("e")
        return rf"({digits}\ldots \cdot 10^{{{int(power)}}})" if power else rf"{digits}\ldots"


def _recipe(expr: Expr) -> Any:
    """Nested tuples, since unpickling an expression would evaluate it."""
    return (expr.func, *map(_recipe, expr.args)) if expr.args else expr


def _rebuilt(recipe: Any) -> Expr:
    if not isinstance(recipe, tuple):
        return recipe
    head, *args = recipe[0], *map(_rebuilt, recipe[1:])
    return head(*args) if head is sp.Tuple else head(*args, evaluate=False)


def _spelled(recipe: Any) -> str:
    if isinstance(recipe, tuple):
        return f"{recipe[0].__name__}({','.join(map(_spelled, recipe[1:]))})"
    return (
        f"{recipe.p:x}/{recipe.q:x}"
        if recipe.is_Rational
        else getattr(recipe, "_digest", None) or str(recipe)
    )


def is_huge(expr: Expr) -> bool:
    """Whether working the expression out would give a number too long to print."""
    if expr.is_Rational:
        return max(abs(expr.p), expr.q).bit_length() > MOST_BITS
    if expr.is_Pow and expr.exp.is_Rational and abs(expr.exp) > 500 and expr.base.is_number:
        return True
    grows = expr.func in (sp.gamma, sp.loggamma, sp.beta, sp.factorial, sp.binomial)
    if grows and any(arg.is_Rational and abs(arg) > 500 for arg in expr.args):
        return True
    return isinstance(expr, Exact) or any(map(is_huge, expr.args))


def shielded(expr: Expr) -> Expr:
    """The expression with each huge constant as an `Exact`, so that arithmetic on it is safe."""
    whole = (
        f
        for f in expr.atoms(sp.beta)
        if all(a.is_Integer and a > 0 for a in f.args) and sum(f.args) < MOST_BITS // 2
    )
    expr = substitute(
        expr, {f: sp.Rational(1, int(f.args[0]) * math.comb(sum(f.args) - 1, f.args[0])) for f in whole}
    )
    found: dict[Expr, Expr] = {}

    def gather(part: Expr) -> None:
        if part in found or isinstance(part, Exact) or not is_huge(part):
            return
        if (
            isinstance(part, sp.Expr)
            and not symbols_of(part)
            and not part.has(sp.Integral, sp.Sum, sp.Piecewise)
        ):
            found[part] = Exact(_recipe(part))
        else:
            for arg in part.args:
                gather(arg)

    gather(expr)
    expr = substitute(expr, found) if found else expr
    # SymPy expands an incomplete Gamma function of whole order term by term, whenever it is rebuilt.
    long = (f for f in expr.atoms(sp.lowergamma, sp.uppergamma) if f.args[0].is_Rational and f.args[0] > 20)
    held = {f: f.func(Exact(f.args[0]), f.args[1], evaluate=False) for f in long}
    return _swapped(expr, held) if held else expr


def readable(expr: Expr, facts: Facts) -> Expr:
    """A tidy form, or with huge numbers a safe one."""
    return shielded(expr if is_huge(expr) or expr.count(sp.Basic) > 400 else tidy(expr, facts))


def _swapped(expr: Expr, swaps: dict[Expr, Expr]) -> Expr:
    """`substitute`, but under integrals too."""
    inner = {e: unevaluated(e.func, _swapped(e.function, swaps), *e.limits) for e in expr.atoms(sp.Integral)}
    return substitute(expr, swaps | inner)


class LongSum(_Number):
    """The sum of `term` over `data`."""

    is_long = True
    term: Expr
    data: Any

    def __new__(cls, term: Expr, data: Any) -> Any:
        self = super().__new__(cls)
        self.term, self.data, self._balls = term, _Rows(data), {}
        self._digest = self.data.digest(term)
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.term, self.data

    def _enclosed(self, bits: int) -> arb:
        product = self._log_product(bits)
        return self._added() if product is None else product

    def _added(self) -> arb:
        values = map(arb, map(Compiler().compile(self.term), points(self.data.xs, self.data.columns)))
        return sum(map(operator.mul, values, self.data.counts), arb(0))

    def _log_product(self, bits: int) -> arb | None:
        """The sum of log(x) as the log of one rounded product, which is many times quicker."""
        if not isinstance(self.term, sp.log) or self.term.args[0] not in self.data.xs:
            return None
        column, counts = self.data.columns[self.data.xs.index(self.term.args[0])], self.data.counts
        if type(column[0]) not in (int, decimal.Decimal):
            return None
        digits = bits // 3 + 20
        with decimal.localcontext(EXACT, prec=digits):
            product = math.prod(
                column if max(counts) == 1 else map(pow, map(decimal.Decimal, column), counts),
                start=decimal.Decimal(1),
            )
        return arb(str(product)).log() + arb(0, 100 * sum(counts)) * arb(10) ** -digits

    def _shown(self) -> Expr:
        index = sp.Dummy("i")
        term = self.term.xreplace({x: sp.Indexed(sp.IndexedBase(x.name), index) for x in self.data.xs})
        return sp.Sum(term, (index, 1, sum(self.data.counts)))

    def _latex(self, printer: Any) -> str:
        return self._rounded(printer) or rf"\left({printer._print(self._shown())}\right)"

    def _sympystr(self, printer: Any) -> str:
        return self._rounded(printer) or printer._print(self._shown())

    def _rounded(self, printer: Any) -> str | None:
        """Its first digits, for a printer that cuts long numbers short."""
        if getattr(printer, "exact", True) or not (value := self.evalf(30)).is_Float:
            return None
        digits = printer._print(sp.Rational(value))
        return f"({digits})" if value < 0 else digits


class _Rows:
    """The part of some data that a sum keeps."""

    def __init__(self, data: Any) -> None:
        self.xs, self.columns, self.counts = data.xs, data.columns, data.counts

    def digest(self, term: Expr) -> str:
        found = hashlib.blake2b()
        for column in (*self.columns, self.counts, self.xs, [term]):
            words = iter(column.texts) if isinstance(column, Decimals) else map(str, column)
            while batch := list(islice(words, 1 if isinstance(column, Decimals) else BATCH)):
                found.update(f"{' '.join(batch)} ".encode())
            found.update(b";")
        return found.hexdigest()
