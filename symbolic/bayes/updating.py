"""Bayes' rule for one group of parameters: multiply, normalise, name.

The algebra is done with a symbol for each statistic, so its cost does not depend on the data.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp

from symbolic.algebra.building import between, build, substitute, symbols_of
from symbolic.algebra.facts import Facts
from symbolic.algebra.kernel import written_out
from symbolic.algebra.normal import decided, logarithm, normal
from symbolic.algebra.regions import solved_for
from symbolic.algebra.tidying import tidy
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.bayes.beliefs import Block, Piece, mass_of, products
from symbolic.bayes.data import separated
from symbolic.bayes.exact_numbers import is_huge, shielded
from symbolic.bayes.likelihood import Information, formula_and_support, stand_ins
from symbolic.deadline import checkpoint
from symbolic.errors import Divergent, OutOfTime, SymbolicError
from symbolic.integration.measures import Counting
from symbolic.integration.regions import axes_over, restricted
from symbolic.integration.single import attempt
from symbolic.laws.discrete import Bernoulli, Categorical
from symbolic.laws.law import Law, coordinates, interior, is_plain, quotient
from symbolic.laws.mixture import mixed
from symbolic.laws.recognition import LAWS, recognise
from symbolic.laws.seen import bounds_of
from symbolic.laws.unnamed import Truncated, Unnamed, together
from symbolic.printing.text import text


class Impossible(Divergent):
    """The data has probability zero wherever the prior has mass."""


@sp.cacheit
def _statistic(place: int) -> Symbol:
    return sp.Dummy(f"s{place}", real=True)


def readable(expr: Expr, facts: Facts) -> Expr:
    """A tidy form, or with huge numbers a safe one."""
    return shielded(expr) if is_huge(expr) or expr.count(sp.Basic) > 400 else shielded(tidy(expr, facts))


@dataclass(frozen=True)
class Product:
    """Prior times likelihood, as constant * shape, in stand-ins for the parameters and the statistics."""

    log_constant: Expr
    log_shape: Expr
    law: Any


@sp.cacheit
def _product(
    density: Expr,
    log: Expr,
    xs: tuple[Symbol, ...],
    support: Condition,
    facts: Facts,
    discrete: bool | None,
    prefer: tuple[type, ...],
) -> Product:
    inside = facts.assuming(support)
    terms = separated(logarithm(density, inside) + normal(log, inside), xs)
    constant = terms.pop(sp.S.One, sp.S.Zero)
    shape = sp.Add(*(weight * term for term, weight in terms.items()))
    law = None if discrete is None else _named(written_out(shape), xs, support, facts, discrete, prefer)
    return Product(constant, shape, law)


@sp.cacheit
def _log_constant(kernel: Expr, xs: tuple[Symbol, ...], inside: Condition) -> Expr:
    return separated(logarithm(kernel, Facts(inside)), xs).get(sp.S.One, sp.S.Zero)


def _named(
    kernel: Expr,
    xs: Sequence[Symbol],
    support: Condition,
    facts: Facts,
    discrete: bool,
    prefer: Sequence[type],
) -> Any:
    support = sp.And(*(part for part in sp.And.make_args(support) if not isinstance(part, sp.Contains)))
    simple = kernel.count(sp.Basic) < 2000 and not kernel.has(sp.Piecewise)
    return recognise(kernel, xs, support, facts, discrete, prefer) if simple else None


class Update:
    """One piece of a prior, times a likelihood. `law` is None where the piece is all atoms."""

    def __init__(self, piece: Piece, information: Information, facts: Facts) -> None:
        self.piece, self.facts, self.xs = piece, facts, tuple(piece.ranges)
        self.values = {_statistic(i): value for i, (_, value) in enumerate(information.terms) if value != 1}
        log = sp.Add(
            *(
                weight * (_statistic(i) if value != 1 else 1)
                for i, (weight, value) in enumerate(information.terms)
            )
        )
        self.law = None
        condition = substitute(information.condition, piece.atoms)
        factors = [piece.density, *(substitute(factor, piece.atoms) for factor in information.factors)]
        if piece.atoms:
            # Powers, unlike logs, have a value where a probability is zero.
            fixed = sp.Add(
                *(term for term in sp.Add.make_args(log) if not symbols_of(term).isdisjoint(piece.atoms))
            )
            factors.append(substitute(written_out(fixed), {**self.values, **piece.atoms}))
            log -= fixed
        self.density, inside = formula_and_support(build(sp.Mul, *map(shielded, factors)))
        self.log, self.condition = log, decided(sp.And(condition, inside), facts)
        if self.density.has(sp.nan, sp.zoo):
            raise SymbolicError(
                f"the likelihood is infinite or undefined at the prior's atom {text(tuple(piece.atoms.values()))}"
            )
        self.is_possible = self.condition is not sp.false and self.density != 0
        if self.is_possible and self.xs:
            self._find_law()

    def _find_law(self) -> None:
        kinds = {isinstance(part, Counting) for part in self.piece.ranges.values()}
        self.discrete = next(iter(kinds)) if len(kinds) == 1 else None
        self.support = self.piece.support & (self.condition if True in kinds else interior(self.condition))
        if self.condition is not sp.true and self.facts.assuming(self.support).contradictory:
            self.is_possible = False
            return
        self.prefer = tuple(type(getattr(law, "law", law)) for law in self.piece.laws)
        renaming = stand_ins(self.xs)
        self.back = {new: old for old, new in renaming.items()} | self.values
        density, log, support = (
            substitute(part, renaming) for part in (self.density, self.log, self.support)
        )
        self.product = _product(
            density, log, tuple(renaming.values()), support, self.facts, self.discrete, self.prefer
        )
        self.law = self._specific() or self._recognised() or self._unnamed()

    def _specific(self) -> Any:
        try:
            law = self.product.law and self.product.law.subs(self.values)
        except OutOfTime:
            raise
        except SymbolicError:
            return None
        return None if law is None or self.facts.refutes(law.valid) else law

    @cached_property
    def shape(self) -> Expr:
        return written_out(substitute(self.product.log_shape, self.back))

    def _recognised(self) -> Any:
        """A name that only these values of the statistics give, or that of a wider law cut short."""
        if self.discrete is None:
            return None
        if self.values and (
            law := _named(self.shape, self.xs, self.support, self.facts, self.discrete, self.prefer)
        ):
            return law
        if len(self.xs) > 1 or (bounds := self._bounds) is None:
            return None
        (x,) = coordinates(1)
        shape, one = substitute(self.shape, {self.xs[0]: x}), sp.S.One
        wider = [(0, sp.oo)] if self.discrete else [(0, one), (0, sp.oo), (-sp.oo, sp.oo), (bounds[0], sp.oo)]
        inside = self.facts.assuming(substitute(self.support, {self.xs[0]: x}))
        supports = (sp.And(*between(x, *ends, closed=self.discrete)) for ends in wider if ends != bounds)
        laws = [
            _named(shape, [x], s, self.facts, self.discrete, self.prefer)
            for s in supports
            if inside.proves(s)
        ]
        laws = [law for law in laws if law is not None and self.facts.proves(law.valid)]
        best = min(laws, key=lambda law: (*self.prefer, *LAWS).index(type(law)), default=None)
        return best and Truncated(best, *bounds)

    @cached_property
    def _bounds(self) -> tuple[Expr, Expr] | None:
        (x,), discrete = self.xs, bool(self.discrete)
        found = bounds_of(self.support, x, self.facts, discrete)
        return found or bounds_of(solved_for(self.support, x, self.facts), x, self.facts, discrete)

    def _unnamed(self) -> Unnamed:
        measures, rest = list(self.piece.ranges.values()), self.condition
        if len(self.xs) == 1 and self._bounds is not None:
            measures, rest = [type(measures[0])(*self._bounds)], sp.true
        elif self.discrete is False and rest is not sp.true:
            axes, rest = axes_over(self.support, self.xs, self.facts)
            measures = [parts[0] for _, parts in axes]
        fixed = [part for part in sp.And.make_args(self.condition) if symbols_of(part).isdisjoint(self.xs)]
        return Unnamed(
            restricted(self.shape, rest), self.xs, measures, sp.And(*self.facts.conditions, *fixed)
        )

    def require_proper(self) -> None:
        """Raise `Divergent` if the piece has no finite mass, and note the condition under which it has."""
        if isinstance(self.law, Unnamed):
            whole = self.law.integral(sp.S.One, self.xs)
            finite = attempt(lambda: whole.finite_when)
            if finite is sp.false:
                raise Divergent(
                    f"the posterior is improper: {text(self.shape)} has no finite integral. Give more data, or a proper prior"
                )
            self.law.valid &= sp.true if finite is None else finite

    @cached_property
    def mass(self) -> Expr:
        """The integral of prior times likelihood."""
        if not self.xs:
            return restricted(
                shielded(build(sp.Mul, self.density, substitute(written_out(self.log), self.values))),
                self.condition,
            )
        fixed = sp.And(
            *(part for part in sp.And.make_args(self.condition) if symbols_of(part).isdisjoint(self.xs))
        )
        scale = substitute(self.product.log_constant, self.back)
        if isinstance(self.law, Unnamed):
            whole = self.law.normalizer
        elif self.discrete:
            whole = mass_of(
                self.shape, dict(zip(self.xs, self.law.reference(self.xs), strict=True)), self.law.valid
            )
        else:
            # The shape and the law's kernel differ by a constant, as recognition has verified.
            law, meanings = (
                self.law.generic(keep=is_plain) if isinstance(self.law, Truncated) else self.law.generic()
            )
            own = _log_constant(
                law.kernel(*(xs := coordinates(len(self.xs)))), xs, law.valid & interior(law.support(xs))
            )
            scale, whole = scale - substitute(own, meanings), substitute(law.normalizer, meanings)
        return restricted(shielded(build(sp.Mul, written_out(scale), whole)), fixed)


class Group:
    """The posterior of some parameters that are independent of all the others."""

    def __init__(
        self, blocks: Sequence[Block], information: Information, given: Condition, bounded: bool
    ) -> None:
        """`bounded` says that the likelihood is at most one, so that a proper prior has a proper posterior."""
        self.blocks, self.information = blocks, information
        self.xs = [x for block in blocks for x in block.xs]
        self.facts = Facts(given)
        self.updates = []
        for piece in products(block.pieces for block in blocks):
            checkpoint()
            update = Update(piece, information, self.facts)
            if update.is_possible:
                if not (bounded and all(isinstance(block.measure, Law) for block in blocks)):
                    update.require_proper()
                self.updates.append(update)
        if not self.updates:
            raise Impossible(
                "the data has probability zero wherever the prior has mass, so there is no posterior"
            )

    @cached_property
    def mass(self) -> Expr:
        return shielded(build(sp.Add, *(update.mass for update in self.updates)))

    @cached_property
    def law(self) -> Any:
        laws = [together(self.xs, update.piece.atoms, update.law) for update in self.updates]
        prior = self.blocks[0].measure if len(self.blocks) == 1 else None
        if len(laws) == 1 and not isinstance(prior, Bernoulli | Categorical):
            return laws[0]
        facts = self.facts.assuming(*(law.valid for law in laws))
        shares = [quotient(update.mass, self.mass) for update in self.updates]
        weights = [readable(share, facts) if len(laws) <= 10 else shielded(share) for share in shares]
        if isinstance(prior, Bernoulli | Categorical):
            found = {law.at: weight for law, weight in zip(laws, weights, strict=True)}
            masses = [found.get(value, sp.S.Zero) for value in range(prior.bounds[1] + 1)]
            return (
                Bernoulli(masses[1])
                if isinstance(prior, Bernoulli)
                else Categorical([*masses[:-1], 1 - sp.Add(*masses[:-1])])
            )
        return mixed(list(zip(weights, laws, strict=True)))
