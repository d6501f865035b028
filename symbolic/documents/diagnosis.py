"""The verdict on a link between two sides: proved, explained by a repair, or refuted."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

import sympy as sp

from symbolic.deadline import attempt
from symbolic.documents.allowances import Allowances, quick_proof
from symbolic.documents.bindings import Binding
from symbolic.documents.blame import (
    has_operation,
    is_a_rewriting,
    is_a_value,
    is_close,
    is_plainly_false,
    is_written_out,
    vocabularies,
)
from symbolic.documents.chains import Chain
from symbolic.documents.edits import Edit
from symbolic.documents.excuses import excuse
from symbolic.documents.judging import HOLDS, Held, Readings, is_testable
from symbolic.documents.links import NO_IDENTITY, Finding, Link
from symbolic.documents.near_misses import NearMiss, Search, slip_in
from symbolic.documents.phrasing import NEW_SENTENCE
from symbolic.documents.provisos import with_provisos
from symbolic.documents.scope import Context, View
from symbolic.elaboration.notation.analysis import LAYOUT, MATRIX_LAYOUT
from symbolic.elaboration.reader import Choices, Fork
from symbolic.elaboration.readings import Misfit, Reading, other_ways
from symbolic.elaboration.scope import usual_kind
from symbolic.elaboration.steps import Step
from symbolic.elaboration.verdicts import about, refutation_of, undefined_functions
from symbolic.printing.sentences import Sentence
from symbolic.proving.decide import fails_somewhere, tested
from symbolic.proving.verdict import Verdict
from symbolic.syntax.clauses import Side
from symbolic.syntax.names import call_of
from symbolic.syntax.scanning import Token, Unreadable
from symbolic.terms.binding import free, unfolded
from symbolic.terms.building import is_a
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT
from symbolic.terms.functions import INTERVALS
from symbolic.terms.nodes import Bind, Call, Derivative
from symbolic.terms.shapes import has_arrays

# How many formulas, sentences and paragraphs may part a step from a definition that is blamed for it.
_NEAR = 40
_OPPOSITES = {"argmin": "argmax", "argmax": "argmin"}


def unreadable(error: Unreadable) -> Finding:
    return Finding(Verdict("unreadable", str(error), code="unreadable", span=(error.at, error.at + 1)))


class Diagnosis:
    def __init__(
        self, link: Link, chain: Chain, view: View, context: Context, ways: Mapping[Fork, int]
    ) -> None:
        self.link, self.chain, self.view, self.context, self.ways = link, chain, view, context, ways

    def finding(self, *, blaming: bool = True) -> Finding:
        """Without `blaming`, a step that fails is only said to be no identity."""
        if self._convolves():
            return Finding(Verdict("undecided", "convolutions are not checked", code="unclear-notation"))
        try:
            readings = _fitting(self.link.step, self.view, self.ways)
        except Unreadable as error:
            return unreadable(error)
        except Misfit as error:
            return self._of_shapes(error, blaming)
        if not is_testable(readings.plain) and not readings.all:
            reason = "it is not clear in which variables this holds up to a constant"
            return Finding(about(readings.plain, Verdict("undecided", reason, code="unclear-variables")))
        held = readings.proof()
        if held.verdict.status not in HOLDS and held.verdict.code != "veto":
            held = Allowances(self.link, self.chain, self.view, self.ways).proof(readings) or held
        if held.verdict.status in HOLDS:
            return with_provisos(self.link, self.chain, self.view, held)
        if blaming and (found := self._of_opposite_optima(held)):
            return found
        if held.verdict.code == "convention":
            return Finding(held.verdict, held.reading.choices.ways)
        if not readings.fails or held.verdict.code in ("veto", "unclear-notation"):
            return Finding(_unproved(held))
        full = readings.levels[-1]
        if tested(full.claim) == "unknown" and not (blaming and is_a_rewriting(self.link, readings.plain)):
            # A side that is nowhere defined gives no point to compare at, but the exact refuter can tell.
            is_sure = (
                blaming and is_plainly_false(self.link, self.chain, full) and has_operation(full.claim.right)
            )
            found = attempt(lambda: refutation_of(full, held.verdict, generic=True), 0.3) if is_sure else None
            has_a_value = found is not None and any(value[-1:].isdigit() for value in found.values or ())
            is_refuted = found is not None and found.status == "refuted" and has_a_value
            return Finding(found if found is not None and is_refuted else _unproved(held))
        failing = about(full, Verdict("undecided", "it is not an identity as read", code=NO_IDENTITY))
        return self._blamed(readings, failing) if blaming and not self.chain.ragged else Finding(failing)

    def proof(self) -> Finding | None:
        """Where only a proof is of use, the readings that hold at no random point are passed over."""
        held = None if self._convolves() else quick_proof(self.link.step, self.view, self.ways)
        return with_provisos(self.link, self.chain, self.view, held) if held else None

    def _convolves(self) -> bool:
        tokens = (token.text for side in (self.link.left, self.link.right) for token in side.tokens)
        return self.view.scope.redefines("star") and "*" in tokens

    def _of_opposite_optima(self, held: Held) -> Finding | None:
        """A minimum that is proved to be the other side's optimum is no maximum, nor the other way round."""
        first, second = (side.tokens[0] for side in (self.link.left, self.link.right))
        if not {first.text, second.text} <= _OPPOSITES.keys() or self.link.role == "restatement":
            return None
        edit = Edit("operator", 0, 1, (second._replace(text=_OPPOSITES[second.text]),))
        mended = Side.of(edit.applied(self.link.right.tokens))
        with suppress(Unreadable, Misfit):
            proof = Readings(replace(self.link.step, right=mended.node), self.view, self.ways).proof()
            # A factor whose sign is only supposed may well be negative.
            is_sure = not _supposes_a_sign(proof.verdict) or proof.reading.claim.relation != PROPORTIONAL
            if proof.verdict.status in HOLDS and is_sure:
                way = "fall together" if first.text != second.text else "fall against each other"
                reason, fix = f"the two objectives rise and {way}", edit.as_fix(self.link.right.tokens)
                verdict = replace(held.verdict, status="refuted", reason=reason, code="near-miss")
                return Finding(replace(verdict, fix=fix, span=fix.span), miss=NearMiss(1, fix, mended))
        return None

    def _search(self, choices: Choices, has_arrays: bool) -> Search:
        link, context = self.link, self.context

        def is_stray(tokens: list[Token]) -> bool:
            return context.is_stray(str(Side.of(tokens).node))

        editable = (1,) if link.is_anchored or link.role == "bridged" or is_a_value(link) else (1, 0)
        sides, scope = (link.left, link.right), self.view.scope
        return Search(
            sides,
            link.relation,
            link.step,
            scope,
            choices,
            has_arrays,
            not link.is_asserted,
            is_stray,
            editable,
            is_head=link.left is self.chain.sides[0]
            and (link.left.node.is_name or bool(call_of(link.left.node))),
            is_explained=link.is_explained,
            is_restated=link.role in ("restatement", "twice", "bridged"),
        )

    def _of_shapes(self, error: Misfit, blaming: bool) -> Finding:
        verdict = Verdict("undecided", str(error), code="shape-mismatch", span=error.span)
        search = self._search(Choices(self.ways, expanded=frozenset()), True)
        # The derivative of one array by another is often written as the factor that the chain rule needs.
        slope = self.link.left.node
        is_shorthand = (
            slope.kind == "derivative" and slope.args[0].is_name and usual_kind(slope.args[1]) == "matrix"
        )
        # A name that is a factor elsewhere may be one here too, before its brackets.
        names = error.attempt.reader.glossary.variables
        parts = (part for side in error.attempt.terms[:2] for part in side.walk())
        may_be_a_product = any(isinstance(part, Call) and part.name in names for part in parts)
        miss = (
            blaming
            and not (self.chain.inline or is_shorthand or may_be_a_product)
            and attempt(lambda: search.near_miss(None, error.attempt), 0.5)
        )
        if not miss:
            return Finding(verdict)
        return Finding(replace(verdict, status="refuted", fix=miss.fix, span=miss.fix.span), miss=miss)

    def _blamed(self, readings: Readings, failing: Verdict) -> Finding:
        full = readings.levels[-1]
        is_tested = tested(full.claim) != "unknown"
        is_plain = is_tested and is_plainly_false(self.link, self.chain, full) and not self.link.is_explained
        levels = [*[full] * is_tested, *[readings.plain] * (full is not readings.plain)]
        is_plain = is_plain and not self._looks_ahead(full)
        levels = [level for level in levels if is_close(self.link, level) and not self._looks_ahead(level)]
        if not levels and full.doubts:
            # A near miss bears out the guess that it is found under.
            levels = [r for r in readings.guessed() if is_written_out(self.link, r) and not r.hazards][:1]
        if not (is_plain or levels):
            return Finding(failing)
        if self.link.role != "solution" and (words := excuse(self.link, self.chain, self.view, readings)):
            return Finding(replace(failing, reason=Sentence(failing.reason, ", but ", words)))
        # A rewriting needs no definition, so none is written out in the search for its slip.
        is_direct = len(levels) > 1 and is_a_rewriting(self.link, readings.plain)
        for level in [*levels[is_direct:], *readings.with_dimensions(levels)]:
            if found := self._near_miss(level, failing):
                return found
        # That the values of a special case were put in is borne out only by a slip in a number.
        for found in filter(None, (self._near_miss(level, failing) for level in readings.with_values())):
            if found.miss and found.miss.fix.replacement.strip("{}").isdigit():
                return found
        if full in levels and (found := self._in_a_definition(full, failing)):
            return found
        refuted = refutation_of(full, failing, generic=True) if is_plain else failing
        return Finding(refuted if refuted.status == "refuted" else failing)

    def _looks_ahead(self, reading: Reading) -> bool:
        """Whether a second formula for a name fails on what a later sentence says, perhaps of a new one."""
        order, here = self.context.order, self.chain
        chains = (b.chain for b in map(self.view.bindings.get, reading.definitions) if b and b.chain)
        later = (other for other in chains if order[other] > order[here])
        return self.link.role == "restatement" and any(
            other.position.sentence != here.position.sentence or NEW_SENTENCE.match(other.lead_in)
            for other in later
        )

    def _near_miss(self, reading: Reading, failing: Verdict) -> Finding | None:
        arrays = any(map(has_arrays, reading.claim.terms[:2]))
        left, right = vocabularies(reading)
        search = self._search(reading.choices if arrays else replace(reading.choices, kinds={}), arrays)
        search = (
            replace(search, strangers=bool(right - left), lost=bool(left - right))
            if self.link.role != "solution"
            else search
        )
        miss = reading.attempt and attempt(partial(search.near_miss, reading, reading.attempt), 0.5)
        if not miss or (refuted := refutation_of(reading, failing, generic=True)).status != "refuted":
            return None
        return Finding(replace(refuted, code="near-miss", fix=miss.fix, span=miss.fix.span), miss=miss)

    def _in_a_definition(self, reading: Reading, failing: Verdict) -> Finding | None:
        """A step that no edit mends may be right, and a formula beside it that it uses be wrong."""
        for binding in _beside(self.chain, filter(None, map(self.view.bindings.get, reading.definitions))):
            assert binding.chain and binding.side
            link = Link(binding.chain.sides[0], binding.chain.relations[0], binding.side, "used")
            miss = attempt(partial(slip_in, binding, self.link.step, self.view, reading), 0.3)
            if miss and (refuted := refutation_of(reading, failing, generic=True)).status == "refuted":
                reason = Sentence("a step that uses this fails: ", refuted.reason)
                verdict = replace(refuted, reason=reason, code="near-miss", fix=miss, span=miss.span)
                return Finding(failing, cause=(link, verdict))
        return None


def _supposes_a_sign(verdict: Verdict) -> bool:
    """Whether a proof rests on more than that some numbers, or their squares, are not 0."""
    is_guessed = any(premise.kind == "guess" for premise in verdict.used)
    conditions = [c for c in verdict.conditions if not isinstance(c, str)]
    squares = [c for c in conditions if isinstance(c, sp.Gt) and c.rhs == 0 and c.lhs.is_Pow]
    harmless = [c for c in squares if c.lhs.exp == 2] + [
        c for c in verdict.conditions if isinstance(c, sp.Ne)
    ]
    return is_guessed or len(harmless) < len(verdict.conditions)


def _fitting(step: Step, view: View, ways: Mapping[Fork, int]) -> Readings:
    """Shapes that do not fit may only show that the notation reads another way."""
    try:
        return Readings(step, view, ways)
    except Misfit as misfit:
        forks = {
            f: n for f, n in misfit.attempt.reader.forks.items() if f.kind == "notation" and f not in ways
        }
        parts = (part for side in misfit.attempt.terms[:2] for part in side.walk())
        turned = [{LAYOUT: 1}, {LAYOUT: 2}, {MATRIX_LAYOUT: 1}] * (
            not {LAYOUT, MATRIX_LAYOUT} & ways.keys() and any(isinstance(p, Derivative) for p in parts)
        )
        for other in [*islice(other_ways(forks), 4), *turned]:
            with suppress(Unreadable, Misfit):
                return Readings(step, view, {**ways, **other})
        raise


def _beside(chain: Chain, bindings: Iterable[Binding]) -> list[Binding]:
    """The nearest few of the definitions that are stated outright, close to a chain."""
    distances = {
        b: abs(b.chain.position.formula - chain.position.formula)
        for b in bindings
        if b.chain and b.chain is not chain and len(b.chain.sides) == 2 and b.side is b.chain.sides[1]
        if not b.carried and len(b.chain.sides[1].tokens) > 2
    }
    return [b for b in sorted(distances, key=distances.__getitem__)[:3] if distances[b] <= _NEAR]


def _unproved(held: Held) -> Verdict:
    verdict, reading = held.verdict, held.reading
    if verdict.code != "no-proof":
        return verdict
    is_an_equation = reading.claim.relation in (EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT)
    # A random point hardly ever falls on the edge of an event, where a discrete law may have mass.
    parts = [part for side in reading.claim.terms[:2] for part in unfolded(side).walk()]
    has_edges = any(is_a(p, "<", "<=", ">", ">=") and any(v.random for v in free(p)) for p in parts)
    # Nor is an optimum evaluated where it falls on the edge of its range.
    has_edges |= any(isinstance(p, Bind) and "arg" in p.binder and is_a(p.domain, *INTERVALS) for p in parts)
    # The evaluator draws no set that has only a name, and nothing that is given as a sigma-algebra.
    is_undrawn = any(
        is_a(p, "named set") or is_a(p, "E") and not all(any(v.random for v in free(c)) for c in p.args[1:])
        for term in reading.claim.terms
        for p in unfolded(term).walk()
    )
    # Nor does it draw variables that are independent in pairs alone.
    is_undrawn |= sum(is_a(condition, "perp") for condition in reading.claim.given) > 1
    if (
        is_an_equation
        and not (reading.vague or reading.guesses or has_edges or is_undrawn)
        and tested(reading.claim, 6) == "agrees"
        and not reading.doubts
        and not fails_somewhere(reading.claim)
    ):
        reason = f"it holds at random points, but {verdict.reason}"
        return replace(verdict, status="supported", reason=reason, code="supported")
    unknown = next(iter(reading.vague), undefined_functions(reading))
    return replace(verdict, reason=unknown, code="undefined-name") if unknown else verdict
