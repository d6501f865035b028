"""The Dirichlet integral, over the positive vectors whose entries add up to 1, in all entries but one."""

import sympy as sp

from symbolic.algebra.building import build, indicator, subexpressions, substitute
from symbolic.algebra.matrix.definiteness import informed
from symbolic.algebra.matrix.differentials import gradient, key_of, label_of
from symbolic.algebra.matrix.equality import is_zero_value
from symbolic.algebra.matrix.integrals import kernels_of
from symbolic.algebra.matrix.kernels import normal_scalar
from symbolic.algebra.matrix.ring import Ring, named, unit
from symbolic.algebra.matrix.sums import entry, ones, total
from symbolic.algebra.matrix.words import ONE, ZERO, Matrix, Range
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.types import Expr
from symbolic.errors import Undecided


def dirichlet_integral(ring: Ring, expr: Expr, x: Matrix) -> Expr:
    """Of powers of the entries, times what is linear in their logs."""
    over, parts = ring.range(ONE, x.rows, ring.free(expr)), []
    terms = sp.Add.make_args(expanded(normal_scalar(ring, expr)))
    for kernel in (
        k for term in terms for k in kernels_of(ring, term, x, lambda base: _is_entry(ring, base, x))
    ):
        (powers, constant), (weights, mean) = (_in_logs(ring, part, x, over) for part in kernel)
        counts = expanded(powers + 1)
        if not informed(ring, counts).positive(counts):
            raise Undecided("it was not shown that a Dirichlet integral converges")
        whole = total(ring, counts, over)
        ring.assume(whole > 0)
        digamma = build(sp.polygamma, ZERO, counts) - build(sp.polygamma, ZERO, whole)
        mean += _total(ring, weights * digamma, over)
        log = constant + _total(ring, sp.log(build(sp.gamma, counts), evaluate=False), over)
        parts.append(mean * sp.exp(log) / build(sp.gamma, whole))
    return sp.Add(*parts)


def _is_entry(ring: Ring, expr: Expr, x: Matrix) -> bool:
    word = ring.as_cycle(expr) or ()
    return (
        len(word) == 2
        and {letter.upright.meaning.head for letter in word} == {named, unit}
        and x.letter in {letter.upright for letter in word}
    )


def _in_logs(ring: Ring, expr: Expr, x: Matrix, over: Range) -> tuple[Expr, Expr]:
    """The a_k and the c of a scalar that is c + the sum of a_k log x_k."""
    k = over.variable
    weight = expanded(entry(ring, x, k, ONE) * entry(ring, gradient(ring, expr, x), k, ONE))
    for part in subexpressions(weight):
        # Beside the indicator of j = k, x_k/x_j is 1.
        if part.is_Piecewise and isinstance(test := part.args[0].cond, sp.Eq) and k in test.args:
            on, off = (substitute(weight, {part: value}) for value in (ONE, ZERO))
            weight = expanded(off + part * ring.substituted(on - off, {k: test.lhs + test.rhs - k}))
    if label_of(x) not in ring.free(weight):
        constant = ring.substituted(expr, {key_of(x): ones(ring, x.rows, ONE)})
        logs = total(ring, weight * sp.log(entry(ring, x, k, ONE), evaluate=False), over)
        # A derivative does not see jumps.
        if is_zero_value(ring, expr - constant - logs):
            return weight, constant
    raise Undecided("an integrand is no Dirichlet kernel")


def _total(ring: Ring, body: Expr, over: Range) -> Expr:
    """The sum, with the term that an indicator of one index changes taken apart."""
    for part in subexpressions(body):
        if part.is_Piecewise and over.variable in ring.free(part) and part == indicator(part.args[0].cond):
            on, off = (substitute(body, {part: value}) for value in (ONE, ZERO))
            return _total(ring, off, over) + total(ring, part * (on - off), over)
    return total(ring, body, over)
