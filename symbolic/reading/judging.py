"""The verdict on one step of a document. It is refuted only if it fails on every plausible reading."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import sympy as sp

from symbolic.algebra.building import subexpressions
from symbolic.algebra.facts import Facts
from symbolic.algebra.statistics import elements
from symbolic.algebra.types import Condition, Expr
from symbolic.errors import OutOfTime, SymbolicError, Undecided
from symbolic.proving.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT, Claim
from symbolic.proving.deciding import Inquiry, reading
from symbolic.proving.refuter import Trial
from symbolic.proving.verdict import Verdict
from symbolic.proving.written import BINDERS, UNKNOWN, Notation, worked_out
from symbolic.reading import densities
from symbolic.reading.context import View, names_in
from symbolic.reading.doubts import Link, doubt_about
from symbolic.reading.forks import Fork, other_ways
from symbolic.reading.meaning import Meaning, Setting
from symbolic.reading.outline import is_number
from symbolic.reading.relations import claim_of
from symbolic.reading.tokens import Unreadable
from symbolic.reading.tree import Node

MOST_READINGS = 40


@dataclass(frozen=True)
class Premise:
    """An equation of the document that is no identity. Only one that is `stated` as an assumption proves anything."""

    node: Node
    stated: bool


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
        nodes = [link.left.node, link.right.node]
        if any(part.kind == "integral" and not part.args[1] for node in nodes for part in node.walk()):
            setting.facts = self._stated(names_in(*nodes))
        variables = [meaning.sequence_or_value(node) for node in view.subjects[wrt]] if view.subjects else []
        claim = claim_of(meaning, nodes[0], link.relation, nodes[1], variables)
        self.bare = claim
        letters = {
            f"\\{part}" if len(part) > 1 else part
            for s in sp.Tuple(claim.left, claim.right).free_symbols
            for part in s.name.split("_")[:1]
        }
        stated = self._stated(letters | names_in(*nodes) | {letter.upper() for letter in letters})
        extra = [Meaning(setting, choices).condition(node) for node in premises]
        self.claim = claim.assuming(
            *_consistent([*stated, *_of_densities(claim.left), *_of_densities(claim.right)]), *extra
        )

    def _stated(self, letters: set[str]) -> list[Condition]:
        """The conditions on these letters, the surest first."""
        view, found = self.view, []
        hints, others = ([s.node for s in view.statements if s.hinted == hinted] for hinted in (True, False))
        for node in dict.fromkeys([*view.chain.conditions, *hints, *others]):
            subject = node.items[0] if node.kind == "relation" else node
            if (
                letters.isdisjoint(names_in(node))
                or node.marks == (r"\in",)
                and str(subject) in view.glossary.indices
            ):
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
                found += sp.And.make_args(condition)
        return found

    @cached_property
    def inquiry(self) -> Inquiry:
        return Inquiry(self.claim)

    @cached_property
    def is_testable(self) -> bool:
        claim = self.claim
        names = {s.name for s in sp.Tuple(claim.left, claim.right).free_symbols if s.is_Symbol}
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

    def settled(self) -> Verdict:
        inquiry = self.inquiry
        proof = inquiry.proof()
        if proof is None and (unknowns := inquiry.unknowns()):
            return Verdict("undecided", unknowns)
        if proof is not None and (
            self.claim.relation in (EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT) or proof.complete
        ):
            return inquiry.proved(proof)
        outcomes = Counter(trial.outcome for trial in self.trials(6))
        if outcomes["agrees"] == outcomes.total() >= 6:
            return Verdict(
                "supported",
                f"it holds at {outcomes.total()} generic points, to 30 digits or more, but {inquiry.obstacle}",
            )
        return Verdict("undecided", inquiry.obstacle)

    def refutation(self) -> Trial | None:
        """A counterexample, if the step fails nearly everywhere, and not just outside some region."""
        trials, sides = self.trials(8), sp.Tuple(self.claim.left, self.claim.right)
        outcomes = Counter(trial.outcome for trial in trials)
        if outcomes["undefined"] == len(trials) >= 6 and sides.has(sp.Integral):
            nowhere = all(
                t.outcome == "undefined" for style in ("wide", "edge") for t in self.trials(6, style)
            )
            return trials[0] if nowhere else None
        if outcomes["differs"] < max(3 * outcomes["agrees"], 3):
            return None
        if _has_regions(sides) and any(trial.outcome == "agrees" for trial in self.trials(16, "wide")):
            return None
        return next(t for t in [*self.trials(3, "small"), *trials] if t.outcome == "differs")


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
    if densities.is_density(expr):
        yield from (
            part for condition in densities.conditions_of(expr) for part in sp.And.make_args(condition)
        )
        return
    bound = expr.limits[0][0] if isinstance(expr, BINDERS) else None
    for condition in (
        c for arg in (expr.args[:1] if isinstance(expr, Notation) else expr.args) for c in _of_densities(arg)
    ):
        if bound not in condition.free_symbols or any(
            bound in element.indices for element in elements(condition)
        ):
            yield condition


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


class Judge:
    def __init__(self, view: View, link: Link, premises: Sequence[Premise]) -> None:
        self.view, self.link, self.premises = view, link, premises
        values = view.local_values
        self.plain = Attempt(view, link, view.setting(symbols=False, values=values), {})
        full = Attempt(view, link, view.setting(symbols=True, values=values), {})
        self.full = (
            self.plain
            if (full.bare, full.claim) == (self.plain.bare, self.plain.claim) and not full.meaning.doubts
            else full
        )

    def _readings(self) -> Iterator[tuple[Attempt, str]]:
        """Each reading, with why a proof on it would prove nothing, if it would not."""
        view, link, full = self.view, self.link, self.full
        variable = full.claim.relation in (PROPORTIONAL, UP_TO_A_CONSTANT)
        for wrt in range(len(view.subjects) if variable else 1):
            for choices in [{}, *islice(other_ways(full.meaning.forks), MOST_READINGS)]:
                laws = [fork.name for fork in choices if fork.kind == "convention"]
                for base in dict.fromkeys(
                    [self.plain, full] if not any(f.kind == "definition" for f in choices) else [full]
                ):
                    try:
                        attempt = Attempt(view, link, base.setting, choices, wrt) if choices or wrt else base
                    except Unreadable:
                        continue
                    if attempt.is_testable:
                        yield (
                            attempt,
                            f"it holds if {laws[0]} has other parameters than usual; say so with a `convention` hint"
                            if laws
                            else "",
                        )
        letters = names_in(link.left.node, link.right.node, *(d.body for d in full.meaning.used))
        if values := [node for node in view.assignments(letters) if node not in view.local_values]:
            numeric = is_number(link.left.node) or is_number(link.right.node)
            attempt = Attempt(
                view, link, view.setting(symbols=True, values=[*values, *view.local_values]), {}
            )
            yield (
                attempt,
                "" if numeric else f"it holds for {', '.join(map(str, values))}, but not in general",
            )
        stated = [Premise(node, True) for node in view.section.totals]
        for premise in [
            p
            for p in [*stated, *self.premises]
            if names_in(*p.node.items[:1]) - {"i", "j", "n", "k"} <= letters
        ][-6:]:
            try:
                attempt = Attempt(view, link, full.setting, {}, premises=[premise.node])
            except Unreadable:
                continue
            yield (
                attempt,
                "" if premise.stated else f"it holds only given an earlier equation, {premise.node}",
            )

    def verdict(self) -> Verdict:
        fallback, tried = None, set()
        for attempt, caveat in self._readings():
            if attempt.claim in tried:
                continue
            tried.add(attempt.claim)
            try:
                if attempt.fails:
                    continue
                verdict = Verdict("undecided", caveat) if caveat else attempt.settled()
            except OutOfTime:
                raise
            except SymbolicError as error:
                verdict = Verdict("undecided", str(error))
            verdict = replace(verdict, reading=reading(attempt.bare))
            if verdict.status in ("proved", "conditional"):
                if verdict.status == "conditional" and attempt is self.plain is not self.full:
                    return self._better(verdict)
                return verdict
            fallback = verdict if fallback is None else fallback
            if attempt is self.full and not attempt.inquiry.unknowns() and verdict.status == "supported":
                break
        if not tried:
            return Verdict(
                "undecided",
                "it is not clear which variables this ∝ is in",
                reading=reading(replace(self.full.bare, relation="∝")).removesuffix(", in "),
            )
        return replace(self._failure(), reading=reading(self.full.bare)) if fallback is None else fallback

    def _better(self, verdict: Verdict) -> Verdict:
        """Definitions may settle the conditions."""
        try:
            other = self.full.settled()
        except SymbolicError:
            return verdict
        return replace(other, reading=reading(self.full.bare)) if other else verdict

    def _failure(self) -> Verdict:
        view, full = self.view, self.full
        doubt = next(iter(full.meaning.doubts), "") or doubt_about(
            view, self.link, self.plain.bare, full.bare, full.meaning.used
        )
        doubt = doubt or self._about_the_data()
        if doubt:
            return Verdict("undecided", f"it is not an identity as read, but {doubt}")
        proof = full.inquiry.proof()
        if proof is not None:
            return full.inquiry.proved(proof)
        trial = full.refutation() if full.is_testable else None
        if trial is None:
            return Verdict("undecided", "it fails at some points, which the text may rule out")
        return full.inquiry.refuted(trial)

    def _about_the_data(self) -> str:
        """Data that the prose calls binary, and constants that a log of a ∝ leaves out."""
        claim = self.full.claim
        data = [
            e
            for e in elements(sp.Tuple(claim.left, claim.right))
            if not any(c.has(e.base) for c in claim.given)
        ]
        binary = [e for e in data if e.base.name[0] in "xyzXYZtI" and len(e.base.name) == 1]
        if binary and re.search(
            r"binary|bernoulli|indicator|coin|one-hot|zero or one",
            self.view.context.outline.words,
            re.IGNORECASE,
        ):
            if _holds(claim.assuming(*(sp.Eq(e, 0) | sp.Eq(e, 1) for e in binary))):
                return "it holds for data that are 0 or 1"
        if claim.relation == PROPORTIONAL and any(
            isinstance(part, sp.log) for part in subexpressions(claim.left + claim.right)
        ):
            if _holds(replace(claim, relation=UP_TO_A_CONSTANT)):
                return "it holds up to an added constant"
        return ""


def _holds(claim: Claim) -> bool:
    try:
        return all(
            trial.outcome != "differs" for trial in Inquiry(claim).refuter.trials("plain", 6, defined=True)
        )
    except Undecided:
        return True


def is_known(view: View, node: Node) -> bool:
    """Whether a side has a value that can be worked out."""
    try:
        return bool(node) and not Meaning(view.setting(symbols=False)).value(node).has(*UNKNOWN)
    except Unreadable:
        return False
