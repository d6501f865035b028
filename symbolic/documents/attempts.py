"""One reading of a step of a document, with the conditions that the text puts on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

import sympy as sp

from symbolic.algebra.building import conjuncts
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.sums.statistics import elements
from symbolic.algebra.types import Condition, Expr
from symbolic.documents.doubts import Link
from symbolic.documents.scope import View
from symbolic.documents.old import densities
from symbolic.documents.old.elaborate import Meaning, Setting
from symbolic.documents.old.forks import Fork
from symbolic.documents.old.relations import claim_of
from symbolic.proving.scalar.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT
from symbolic.proving.scalar.deciding import Inquiry
from symbolic.proving.scalar.index_ranges import out_of_reach
from symbolic.proving.scalar.prover import Contradictory, Proof
from symbolic.proving.scalar.refuter import Trial
from symbolic.proving.scalar.strategies import by_induction
from symbolic.proving.scalar.unevaluated import (
    BINDERS,
    UNKNOWN,
    Notation,
    conditions_of,
    free_in,
    is_density,
    worked_out,
)
from symbolic.proving.verdict import Verdict
from symbolic.syntax.scanning import Unreadable
from symbolic.documents.old.tree import Node


class Attempt:
    """One reading of a step."""

    def __init__(
        self,
        view: View,
        link: Link,
        setting: Setting,
        choices: Mapping[Fork, int],
        wrt: int = 0,
        premises: Sequence[Node] = (),
    ) -> None:
        self.view, self.setting, self.choices = view, setting, choices
        self.meaning = meaning = Meaning(setting, choices)
        self._index_ranges: list[Node] = []
        nodes = [link.left.node, link.right.node]
        if any(part.kind == "integral" and not part.args[1] for node in nodes for part in node.walk()):
            setting.facts = self._stated(view.section.keys(*nodes))
        variables = [meaning.sequence_or_value(node) for node in view.subjects[wrt]] if view.subjects else []
        claim = claim_of(meaning, nodes[0], link.relation, nodes[1], variables)
        self.bare = claim
        keys = {symbol.name for symbol in free_in(sp.Tuple(claim.left, claim.right)) if symbol.is_Symbol}
        stated = self._stated(keys | view.section.keys(*nodes))
        extra = [Meaning(setting, choices).condition(node) for node in premises]
        conditions = [*stated, *_of_densities(claim.left), *_of_densities(claim.right)]
        self.claim = claim.assuming(
            *_consistent(_bearing_on(conditions, claim.left, claim.right, *extra)), *extra
        )

    def _stated(self, keys: set[str]) -> list[Condition]:
        """The conditions on these names, and on X where x is among them, the surest first."""
        found = []
        for node in self.view.conditions(keys | {key.upper() for key in keys}):
            if node.is_index_range and str(node.items[0]) in self.view.glossary.indices:
                self._index_ranges.append(node)
                continue
            meaning = Meaning(self.setting, self.choices)
            try:
                condition = (
                    densities.stated_by(meaning, *node.items, twin=True)
                    if node.marks == (r"\sim",)
                    else meaning.condition(node)
                )
            except Unreadable:
                continue
            if condition is not None and not condition.has(*UNKNOWN, sp.Integral):
                found += conjuncts(condition)
        return found

    @cached_property
    def inquiry(self) -> Inquiry:
        return Inquiry(self.claim)

    @cached_property
    def is_testable(self) -> bool:
        claim = self.claim
        names = {s.name for s in free_in(sp.Tuple(claim.left, claim.right)) if s.is_Symbol}
        moves = claim.relation not in (PROPORTIONAL, UP_TO_A_CONSTANT) or any(
            (x.base if isinstance(x, sp.Indexed) else x).name in names for x in claim.wrt
        )
        return moves

    def trials(self, count: int, style: str = "plain") -> list[Trial]:
        """Generic points where both sides have values; failing that, whatever points there are."""
        inquiry = self.inquiry
        if inquiry.unknowns():
            return []
        found = list(inquiry.refuter.trials(style, count, defined=True))
        if all(trial.outcome == "undefined" for trial in found):
            if inquiry.prover is None:
                inquiry.proof()
            found += inquiry.refuter.trials(style, count, *inquiry.suspects(), defined=True)
        return found

    @cached_property
    def fails(self) -> bool:
        """Whether a first look shows that it is no identity."""
        outcomes = {trial.outcome for trial in self.trials(2)}
        return "differs" in outcomes or outcomes == {"undefined"}

    def settled(self) -> Verdict | None:
        """The verdict on a step that passed a first look; None if a longer look shows that it fails."""
        inquiry = self.inquiry
        try:
            proof = inquiry.proof()
        except Contradictory as error:
            return Verdict("undecided", str(error))
        if proof is None and (unknowns := inquiry.unknowns()):
            return Verdict("undecided", unknowns)
        proof = proof or by_induction(inquiry.claim)
        if proof is not None and (
            self.claim.relation in (EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT) or proof.complete
        ):
            return self._proved(proof)
        outcomes = Counter(trial.outcome for trial in self.trials(6))
        if outcomes["differs"]:
            return None
        if outcomes["agrees"] == outcomes.total() >= 6:
            return Verdict(
                "supported",
                f"it holds at {outcomes.total()} generic points, to 30 digits, but {inquiry.obstacle}",
            )
        return Verdict("undecided", inquiry.obstacle)

    def _proved(self, proof: Proof) -> Verdict:
        """Ranges such as i = 1, ..., n are no premises, but they limit what is said of x_i."""
        ranges = []
        for node in dict.fromkeys(self._index_ranges):
            with suppress(Unreadable):
                ranges.append(Meaning(self.setting, self.choices).condition(node))
        gap = out_of_reach(self.claim.assuming(*ranges)) if ranges else ""
        return Verdict("undecided", gap) if gap else self.inquiry.proved(proof)

    def proved_somewhere(self) -> Verdict | None:
        """A proof under conditions that a generic point can meet."""
        proof = self.inquiry.proof()
        trials = self.inquiry.refuter.trials("plain", 2, *proof.conditions) if proof else ()
        return self._proved(proof) if proof and any(t.outcome == "agrees" for t in trials) else None

    def refutation(self) -> Trial | None:
        """A counterexample, if the step fails nearly everywhere, and not just outside some region."""
        trials, sides = self.trials(8), sp.Tuple(self.claim.left, self.claim.right)
        outcomes = Counter(trial.outcome for trial in trials)
        if outcomes["undefined"] == len(trials) >= 6 and sides.has(sp.Integral):
            nowhere = all(
                t.outcome == "undefined" for style in ("wide", "edge") for t in self.trials(6, style)
            )
            return trials[0] if nowhere else None
        if outcomes["differs"] < max(outcomes["agrees"], 3):
            return None
        if _has_regions(sides) and any(t.outcome == "agrees" for t in trials + self.trials(16, "wide")):
            return None
        return next(t for t in [*self.trials(6, "small"), *trials] if t.outcome == "differs")


def _has_regions(expr: Expr) -> bool:
    """Whether an identity in it could hold on one open set and fail on another."""
    if isinstance(expr, Notation):
        return (
            any(map(_has_regions, expr.args[2:]))
            or "Uniform" in str(expr.args[1])
            or "distribution" in str(expr.args[1])
        )
    if (
        expr.is_Pow
        and not expr.exp.is_Integer
        and any(p.is_Pow and p.exp == 2 and p.base.is_Add for p in sp.Mul.make_args(expr.base))
    ):
        return True
    return (
        isinstance(expr, sp.Piecewise | sp.Abs | sp.Max | sp.Min | sp.sign | sp.floor)
        and not expr.has(sp.Indexed)
        or any(map(_has_regions, expr.args))
    )


def _of_densities(expr: Expr) -> Iterator[Condition]:
    """That each density's parameters are valid, and that its argument is on its support."""
    if is_density(expr):
        yield from (part for condition in conditions_of(expr) for part in conjuncts(condition))
        return
    bound = expr.limits[0][0] if isinstance(expr, BINDERS) else None
    for condition in (
        c for arg in (expr.args[:1] if isinstance(expr, Notation) else expr.args) for c in _of_densities(arg)
    ):
        if bound not in free_in(condition) or any(
            bound in element.indices for element in elements(condition)
        ):
            yield condition


def _bearing_on(conditions: list[Condition], *expressions: Expr) -> list[Condition]:
    """The conditions that are linked to the expressions by shared symbols."""
    reached, size = set(free_in(sp.Tuple(*expressions))), -1
    while size != len(reached):
        size = len(reached)
        reached.update(*(free_in(c) for c in conditions if not reached.isdisjoint(free_in(c))))
    return [condition for condition in conditions if not reached.isdisjoint(free_in(condition))]


def _consistent(conditions: list[Condition]) -> list[Condition]:
    """The conditions, less any that contradicts those before it."""
    conditions = list(dict.fromkeys(conditions))
    plain = {c: sp.true if c.has(*BINDERS) else worked_out(c) for c in conditions}
    if not Facts(*plain.values()).contradictory:
        return conditions
    kept: list[Condition] = []
    for condition in conditions:
        kept += [condition] * (not Facts(*(plain[c] for c in [*kept, condition])).contradictory)
    return kept


def is_known(view: View, node: Node) -> bool:
    """Whether a side has a value that can be worked out."""
    try:
        return bool(node) and not Meaning(view.setting(symbols=False)).value(node).has(*UNKNOWN)
    except Unreadable:
        return False
