"""Checks a chain, unless an outcome is known that was reached on the same answers from its context."""

import pickle
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from symbolic.deadline import lapses
from symbolic.documents.cache import Cache, packed
from symbolic.documents.chains import Chain
from symbolic.documents.fingerprints import Fingerprint, Layout
from symbolic.documents.formats.pieces import Piece
from symbolic.documents.outcomes import Outcome, Step
from symbolic.documents.outline import Outline
from symbolic.documents.questions import Inquiry, Question
from symbolic.documents.scope import Context
from symbolic.documents.step_pairing import Walk
from symbolic.printing.derivation import Deferred

# How many contexts are remembered for one chain.
MOST_ENTRIES = 4


@dataclass(frozen=True)
class Job:
    """A document, and how to check it. `seconds` is the time for one step."""

    pieces: list[Piece]
    conventions: Mapping[str, str]
    seconds: float


@dataclass(frozen=True)
class Entry:
    """An outcome, the questions that led to it, a digest of their answers, and where its formulas stood."""

    questions: Sequence[Question]
    answers: bytes
    anchors: Sequence[int]
    outcome: bytes


class Checker:
    """Takes the chains of a document in order.

    `spent` is the time that went into those it did not know, and `unknown` how many of the latest it did not.
    """

    def __init__(self, job: Job, cache: Cache) -> None:
        self.job, self.cache, self.spent, self.unknown = job, cache, 0.0, 0
        self.outline = Outline(job.pieces)
        self.chains = [chain for chain in self.outline.chains if not chain.skipped]
        self.context = Context(self.outline, job.conventions)
        self._layout = Layout(piece.at for piece in job.pieces if piece.tokens)

    def outcome(self, chain: Chain, offered: Entry | None = None) -> Outcome:
        """`offered` may have been reached in another context, and serves only if that made no difference."""
        if offered is None and not self.cache.enabled:
            return self._settled(chain, self._walked(chain, Inquiry(self.context, chain)))
        return self.entered(chain, offered)[0]

    def entered(self, chain: Chain, offered: Entry | None = None) -> tuple[Outcome, Entry]:
        inquiry = Inquiry(self.context, chain)
        given = Fingerprint(self._layout, chain, self.context.order)
        key = given.of([self.job.seconds, inquiry.given])

        def answered(questions: Sequence[Question]) -> tuple[bytes, list[int]]:
            answers = Fingerprint(self._layout, chain, self.context.order)
            answers.anchors |= given.anchors
            return key + answers.of(list(map(inquiry.answer, questions))), list(answers.anchors)

        known: list[Entry] = [offered] if offered else self.cache.get(key) or []
        for entry in known:
            answers, anchors = answered(entry.questions)
            if answers == entry.answers:
                self.unknown = 0
                return self._settled(chain, _recalled(entry, anchors)), entry
        if offered:
            return self.entered(chain)
        before = lapses()
        outcome = self._walked(chain, inquiry)
        entry = Entry(questions := list(inquiry.asked), *answered(questions), packed(_folded(outcome)))
        if lapses() == before and self._lasts(outcome, entry):
            self.cache.set(key, [entry, *known][:MOST_ENTRIES])
        return self._settled(chain, outcome), entry

    def _walked(self, chain: Chain, inquiry: Inquiry) -> Outcome:
        start = time.monotonic()
        steps = [
            Step(link.left.span, link.relation.text, link.right.span, verdict, link.role == "used")
            for link, verdict in Walk(chain, inquiry, self.job.seconds).steps()
        ]
        self.spent, self.unknown = self.spent + time.monotonic() - start, self.unknown + 1
        return Outcome(steps, inquiry.records[chain], list(inquiry.compared - self.context.compared))

    def _settled(self, chain: Chain, outcome: Outcome) -> Outcome:
        self.context.note(chain, outcome.record)
        self.context.compared.update(outcome.compared)
        return outcome

    def _lasts(self, outcome: Outcome, entry: Entry) -> bool:
        """A fault of ours may not recur, and a place outside the anchors could not be found again."""
        offsets: set[int] = set()
        outcome.moved(lambda offset: offsets.add(offset) or offset)
        is_anchored = set(map(self._layout.anchor, offsets)) <= set(entry.anchors)
        return is_anchored and all(step.verdict.code != "internal-error" for step in outcome.steps)


def _folded(outcome: Outcome) -> Outcome:
    """With each unwritten derivation as a pickle of its own. It is half of an outcome, and seldom read."""
    steps = list(outcome.steps)
    for place, step in enumerate(steps):
        if isinstance(derivation := step.verdict.derivation, Deferred):
            folded = Deferred(derivation.title, partial(_unfolded, packed(derivation)))
            steps[place] = replace(step, verdict=replace(step.verdict, derivation=folded))
    return replace(outcome, steps=steps)


def _unfolded(data: bytes) -> tuple[Any, Any]:
    derivation: Deferred = pickle.loads(data)
    return derivation.steps, derivation.given


def _recalled(entry: Entry, anchors: list[int]) -> Outcome:
    outcome: Outcome = pickle.loads(entry.outcome)
    if anchors == entry.anchors:
        return outcome
    layout = Layout(entry.anchors)
    steps = {old: new - old for old, new in zip(entry.anchors, anchors, strict=True)}
    return outcome.moved(lambda offset: offset + steps[layout.anchor(offset)])
