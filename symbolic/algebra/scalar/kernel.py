"""The kernel normal form: constant * prod(base ** exponent) * exp(sum(coefficient * g(x)))."""

from dataclasses import dataclass

import sympy as sp

from symbolic.algebra.arithmetic import applied, exp_of, power_of, product_of, sum_of
from symbolic.algebra.inspection import has
from symbolic.algebra.polynomials import collected, expanded
from symbolic.algebra.scalar.normal_form import logarithm
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol


@dataclass(frozen=True)
class Kernel:
    """A positive function of x. Bases are irreducible and positive; exponents and coefficients are free of
    x.
    """

    x: Symbol
    log_constant: Expr
    powers: dict[Expr, Expr]
    terms: dict[Expr, Expr]

    @classmethod
    def of(cls, expr: Expr, x: Symbol, facts: Facts) -> "Kernel":
        """The kernel of |expr|. The facts should confine x to the support, so that signs are known."""
        return cls.from_log(logarithm(expr, facts), x)

    @classmethod
    def from_log(cls, log: Expr, x: Symbol) -> "Kernel":
        """The kernel of exp(log), for log in normal form."""
        terms = collected(log, x)
        constant = terms.pop(sp.S.One, sp.S.Zero)
        powers = {g.args[0]: expanded(terms.pop(g)) for g in list(terms) if isinstance(g, sp.log)}
        return cls(x, constant, {base: power for base, power in powers.items() if power != 0}, terms)

    @property
    def constant(self) -> Expr:
        return written_out(self.log_constant)

    @property
    def log_shape(self) -> Expr:
        logs = (product_of(power, applied(sp.log, base)) for base, power in self.powers.items())
        return sum_of(*logs, *(product_of(c, g) for g, c in self.terms.items()))

    @property
    def shape(self) -> Expr:
        """The part that varies with x."""
        powers = (power_of(base, power) for base, power in self.powers.items())
        return product_of(*powers, written_out(sum_of(*(product_of(c, g) for g, c in self.terms.items()))))


def log_terms(log: Expr) -> tuple[dict[Expr, Expr], Expr]:
    """A normal form as sum(exponent * log(base)) + rest, without expanding what holds no log."""
    powers: dict[Expr, list[Expr]] = {}
    rest: list[Expr] = []

    def gather(expr: Expr, weight: Expr) -> None:
        if isinstance(expr, sp.log):
            powers.setdefault(expr.args[0], []).append(weight)
        elif expr.is_Add and has(expr, sp.log):
            for term in expr.args:
                gather(term, weight)
        elif expr.is_Mul and len(logs := [f for f in expr.args if _is_linear_in_logs(f)]) == 1:
            gather(logs[0], product_of(weight, *(f for f in expr.args if f is not logs[0])))
        else:
            rest.append(product_of(weight, expr))

    gather(log, sp.S.One)
    totals = {base: sum_of(*parts) for base, parts in powers.items()}
    return {base: power for base, power in totals.items() if expanded(power) != 0}, sum_of(*rest)


def _is_linear_in_logs(expr: Expr) -> bool:
    return isinstance(expr, sp.log) or (
        (expr.is_Add or expr.is_Mul) and any(map(_is_linear_in_logs, expr.args))
    )


def written_out(log: Expr) -> Expr:
    """exp(log) with each base once, as base ** exponent."""
    powers, rest = log_terms(log)
    return product_of(*(power_of(base, power) for base, power in powers.items()), exp_of(rest))
