"""The matrix algebra for SymPy expressions."""

import sympy as sp

from symbolic.algebra.building import all_of, conjuncts, positive
from symbolic.algebra.matrix import kernels
from symbolic.algebra.matrix.assumptions import assume_definite
from symbolic.algebra.matrix.definiteness import DEFINITE, definiteness, informed
from symbolic.algebra.matrix.determinants import is_invertible
from symbolic.algebra.matrix.differentials import gradient
from symbolic.algebra.matrix.equality import is_zero_value
from symbolic.algebra.matrix.expressions import definite
from symbolic.algebra.matrix.inverses import without_scale
from symbolic.algebra.matrix.kernels import DefiniteKernel, Quadratic, Wishart, normal_scalar
from symbolic.algebra.matrix.reading import Reader
from symbolic.algebra.matrix.ring import Ring
from symbolic.algebra.matrix.schur import is_definite
from symbolic.algebra.matrix.words import Matrix, Value, added, scaled, shape, subtracted
from symbolic.algebra.matrix.writing import Writer, shortest
from symbolic.algebra.polynomials import cancelled, expanded
from symbolic.algebra.scalar.kernel import log_terms
from symbolic.algebra.scalar.normal_form import decided
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr
from symbolic.deadline import limited


class Matrices:
    """What is assumed of some matrices. An answer is about the points where its question is defined.

    A condition is a scalar one, or `Q.positive_definite`, `Q.symmetric` or `Q.invertible` of a matrix.
    One about a member of a sequence holds for every index. A 1 by 1 product is a number under `Trace`.
    """

    def __init__(self, *conditions: Condition) -> None:
        self.conditions = tuple(map(sp.S, conditions))

    def assuming(self, *conditions: Condition) -> "Matrices":
        return Matrices(*self.conditions, *conditions)

    def _calculation(self, *expressions: Expr, thorough: bool = False) -> "_Calculation":
        return _Calculation(self.conditions, expressions, thorough)

    @limited
    def simplified(self, expr: Expr) -> Expr:
        """An equal scalar or matrix, with like terms collected and squares completed."""
        work = self._calculation(expr)
        value = work.read(expr)
        return work.writer.array(value) if sp.S(expr).is_Matrix else work.scalar(value)

    @limited
    def logarithm(self, density: Expr) -> Expr:
        """The log of a product of positive factors, as a sum."""
        work = self._calculation(density)
        return work.scalar(work.reader.logarithm(density, {}))

    @limited
    def equal(self, left: Expr, right: Expr) -> bool:
        """True only if the two are equal."""
        for thorough in (False, True):
            work = self._calculation(left, right, thorough=thorough)
            values = work.read(left), work.read(right)
            if shape(values[0]) == shape(values[1]) and is_zero_value(work.ring, subtracted(*values)):
                return True
        return False

    def proves(self, condition: Condition) -> bool:
        return self.reduced(condition) is sp.true

    @limited
    def reduced(self, condition: Condition) -> Condition:
        """An equivalent condition, less the parts that are proved."""
        work = self._calculation(condition)
        return all_of(*map(work.condition, conjuncts(condition)))

    @limited
    def gradient(self, expr: Expr, x: Expr) -> Expr:
        """Of a number in an array, which gives that shape; of a vector in a vector; or in a number."""
        work = self._calculation(expr, x)
        ring, variable = work.ring, work.read(x)
        found = gradient(ring, work.read(expr), variable)
        if x.is_Matrix and x.is_square and ring.transposed(variable) == variable:
            found = scaled(added(found, ring.transposed(found)), sp.S.Half)
        return work.writer.array(found) if x.is_Matrix or expr.is_Matrix else work.scalar(found)

    @limited
    def quadratic(self, log_kernel: Expr, x: Expr) -> Quadratic | None:
        """The log-kernel as a quadratic in the vector x."""
        work = self._calculation(log_kernel, x)
        form = kernels.quadratic(work.ring, work.read(log_kernel), work.read(x))
        array = work.writer.array
        return form and Quadratic(array(form.precision), array(form.linear), work.scalar(form.rest))

    @limited
    def in_definite(self, log_kernel: Expr, s: Expr) -> DefiniteKernel | None:
        """The log-kernel in terms of the determinant of the definite matrix S, of S and of its inverse."""
        work = self.assuming(definite(s))._calculation(log_kernel)
        form = kernels.in_definite(work.ring, work.read(log_kernel), work.read(s))
        array = work.writer.array
        return form and DefiniteKernel(
            work.scalar(form.power), array(form.direct), array(form.inverse), work.scalar(form.rest)
        )

    @limited
    def log_integral(self, log_kernel: Expr, x: Expr) -> tuple[Expr, Condition] | None:
        """The log of the integral of exp(log_kernel), and exactly where that converges.

        A vector ranges over all vectors. A square matrix ranges over the definite ones, and so does a
        1 by 1 matrix that is assumed definite.
        """
        is_vector = x.cols == 1 and (x.rows != 1 or not self.proves(definite(x)))
        work = (self if is_vector else self.assuming(definite(x)))._calculation(log_kernel, x)
        ring, variable, expr = work.ring, work.read(x), work.read(log_kernel)
        if is_vector:
            if (form := kernels.quadratic(ring, expr, variable)) is None:
                return None
            matrix, condition, value = (
                form.precision,
                sp.true,
                lambda: kernels.gaussian_log_integral(ring, form),
            )
        else:
            kernel = kernels.in_definite(ring, expr, variable)
            if kernel is None or (law := Wishart.of(kernel)) is None:
                return None
            matrix, condition, value = law.rate, law.condition, lambda: kernel.rest + law.log_integral(ring)
        region = all_of(work.definite(matrix), work.condition(condition, read=False))
        if region is sp.false:
            return sp.oo, region
        assume_definite(ring, matrix)
        ring.assume(condition)
        return work.scalar(value()), region


class _Calculation:
    def __init__(
        self, conditions: tuple[Condition, ...], expressions: tuple[Expr, ...], thorough: bool
    ) -> None:
        self.ring = Ring(Facts(), thorough=thorough)
        self.reader = Reader(self.ring, conditions)
        taken = set().union(*(sp.S(expr).free_symbols for expr in expressions))
        self.writer = Writer(self.ring, self.reader.originals, taken)

    def read(self, expr: Expr) -> Value:
        return self.reader.read(sp.S(expr), {})

    def scalar(self, value: Expr) -> Expr:
        value = normal_scalar(self.ring, value)
        traces, plain = sp.sift(sp.Add.make_args(expanded(value)), self._has_trace, binary=True)
        logs, rest = log_terms(sp.Add(*plain))
        facts = self.ring.facts
        plain = [tidy(weight, facts) * sp.log(base, evaluate=False) for base, weight in logs.items()]
        forms = dict.fromkeys([cancelled(value), sp.Add(*traces, *plain, tidy(rest, facts))])
        return shortest(map(self.writer.scalar, forms))

    def _has_trace(self, term: Expr) -> bool:
        return any(self.ring.as_cycle(factor) for factor in sp.Mul.make_args(term))

    def condition(self, condition: Condition, *, read: bool = True) -> Condition:
        ring = self.ring
        if not isinstance(condition, sp.AppliedPredicate):
            condition = self.read(condition) if read else condition
            return self.writer.scalar(decided(condition, informed(ring, condition)))
        value = self.read(condition.arguments[0])
        if condition.function == sp.Q.positive_definite:
            return self.definite(value)
        if condition.function == sp.Q.symmetric and is_zero_value(
            ring, subtracted(value, ring.transposed(value))
        ):
            return sp.true
        return sp.true if condition.function == sp.Q.invertible and is_invertible(ring, value) else condition

    def definite(self, value: Value) -> Condition:
        ring = self.ring
        if is_definite(ring, value):
            return sp.true
        if not isinstance(value, Matrix):
            return self.condition(positive(cancelled(value)), read=False)
        if definiteness(ring, scaled(value, sp.S.NegativeOne)):
            return sp.false
        if len(value.terms) == 1:
            ((word, c),) = value.terms.items()
            if c != 1 and definiteness(ring, ring.word(word, value.rows)) == DEFINITE:
                return self.definite(c)
        return definite(self.writer.array(without_scale(ring, value)))
