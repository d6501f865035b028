"""A sum over many observations that has no short exact form, held as one exact number."""

import decimal
import hashlib
import math
import operator
from typing import Any

import sympy as sp
from flint import arb, ctx

from symbolic.algebra.balls import Compiler, enclose
from symbolic.algebra.types import Expr
from symbolic.bayes.columns import EXACT, points


class LongSum(sp.AtomicExpr):
    """The sum of `term` over `data`. Like pi, it is exact, and `evalf` gives any number of its digits."""

    is_commutative = is_number = is_real = is_finite = True  # pyright: ignore[reportAssignmentType]
    term: Expr
    data: Any
    _digest: str
    _balls: dict[int, arb]

    def __new__(cls, term: Expr, data: Any) -> Any:
        self = super().__new__(cls)
        self.term, self.data, self._balls = term, _Rows(data), {}
        self._digest = self.data.digest()
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.term, self.data

    def __getstate__(self) -> None:
        return None

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.term, self._digest

    def sort_key(self, order: Any = None) -> Any:
        return self.class_key(), (1, (f"{self.term} {self._digest}",)), sp.S.One.sort_key(), sp.S.One

    def _ball(self) -> arb:
        """An enclosure at the working precision."""
        bits = max(256, 1 << (ctx.prec - 1).bit_length())
        if bits not in self._balls:
            with ctx.workprec(bits + 64):
                self._balls[bits] = self._log_product(bits) or self._added()
        return self._balls[bits]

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
            product = math.prod(column if max(counts) == 1 else map(pow, map(decimal.Decimal, column), counts), start=decimal.Decimal(1))
        return arb(str(product)).log() + arb(0, 100 * sum(counts)) * arb(10) ** -digits

    def _eval_evalf(self, prec: int) -> Expr:
        mantissa, exponent = enclose(self, bits=prec + 20).mid().man_exp()
        return sp.Float(sp.Integer(int(mantissa)) * sp.Integer(2) ** int(exponent), precision=prec)

    def _shown(self) -> Expr:
        index = sp.Dummy("i")
        term = self.term.xreplace({x: sp.IndexedBase(x.name)[index] for x in self.data.xs})
        return sp.Sum(term, (index, 1, sum(self.data.counts)))

    def _latex(self, printer: Any) -> str:
        return rf"\left({printer._print(self._shown())}\right)"

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self._shown())


class _Rows:
    """The part of some data that a sum keeps."""

    def __init__(self, data: Any) -> None:
        self.xs, self.columns, self.counts = data.xs, data.columns, data.counts

    def digest(self) -> str:
        rows = [",".join(map(str, column)) for column in (*self.columns, self.counts, self.xs)]
        return hashlib.blake2b(";".join(rows).encode()).hexdigest()
