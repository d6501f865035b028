"""The verdict on one step of a document. It is refuted only if it fails on every plausible reading."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import sympy as sp

from symbolic.algebra.building import subexpressions
from symbolic.algebra.sums.statistics import elements
from symbolic.documents import cues
from symbolic.documents.attempts import Attempt
from symbolic.documents.chains import is_number
from symbolic.documents.doubts import Link, doubt_about
from symbolic.documents.scope import View
from symbolic.documents.old.forks import other_ways
from symbolic.proving.scalar.claims import PROPORTIONAL, UP_TO_A_CONSTANT, Claim
from symbolic.proving.scalar.deciding import Inquiry, reading
from symbolic.proving.scalar.unevaluated import Slope, written
from symbolic.proving.verdict import Verdict
from symbolic.syntax.scanning import Unreadable
from symbolic.documents.old.tree import Node

MOST_READINGS = 40
NO_IDENTITY = "it is not an identity as read"
_OTHER_CONVENTION = "it holds if {} has other parameters than usual; say so with a `convention` hint"


@dataclass(frozen=True)
class Premise:
    """An equation that is no identity. Only one that is `stated` as an assumption proves anything."""

    node: Node
    stated: bool


class Judge:
    def __init__(self, view: View, link: Link, premises: Sequence[Premise]) -> None:
        self.view, self.link, self.premises = view, link, premises
        self.plain = Attempt(view, link, view.setting(symbols=False, values=view.local_values), {})
        full = Attempt(view, link, view.setting(symbols=True, values=view.local_values), {})
        self.full = self.plain if full.claim == self.plain.claim and not full.meaning.doubts else full

    def _readings(self) -> Iterator[tuple[Attempt, str]]:
        """Each reading, with why a proof on it would prove nothing, if it would not."""
        has_variables = self.full.claim.relation in (PROPORTIONAL, UP_TO_A_CONSTANT)
        for wrt in range(len(self.view.subjects) if has_variables else 1):
            for choices in [{}, *islice(other_ways(self.full.meaning.forks), MOST_READINGS)]:
                kinds = {fork.kind: fork.name for fork in choices}
                caveat = _OTHER_CONVENTION.format(kinds["convention"]) if "convention" in kinds else ""
                for base in dict.fromkeys([self.full] if "definition" in kinds else [self.plain, self.full]):
                    with suppress(Unreadable):
                        attempt = (
                            Attempt(self.view, self.link, base.setting, choices, wrt)
                            if choices or wrt
                            else base
                        )
                        held = self._held_fixed() if base is not self.full else ""
                        yield from [(attempt, caveat or held)] * attempt.is_testable
        yield from self._special_readings()

    def _held_fixed(self) -> str:
        """Leaving a definition unused is no harm, unless it mentions a variable that the step moves."""
        parts = subexpressions(sp.Tuple(self.full.bare.left, self.full.bare.right))
        moving = [
            p.args[1] if isinstance(p, Slope | sp.Limit) else p.limits[0][0]
            for p in parts
            if isinstance(p, Slope | sp.Limit | sp.Integral)
        ]
        names = {x.base.name if isinstance(x, sp.Indexed) else x.name for x in (*moving, *self.full.bare.wrt)}
        for definition in self.full.meaning.used:
            inside = {
                label for n in definition.body.walk() if n.is_name for label in (str(n), n.text.lstrip("\\"))
            }
            if (
                definition.is_of_a_symbol
                and str(definition.head) not in names
                and names & inside
                and not inside & {"epsilon", "varepsilon"}
            ):
                return f"it holds only if {definition.head} is held fixed"
        return ""

    def _special_readings(self) -> Iterator[tuple[Attempt, str]]:
        """The step for the numbers that the text has given, or under one of its equations."""
        view, link, full = self.view, self.link, self.full
        letters = view.section.keys(link.left.node, link.right.node, *(d.body for d in full.meaning.used))
        if values := [node for node in view.assignments(letters) if node not in view.local_values]:
            numeric = is_number(link.left.node) or is_number(link.right.node)
            caveat = f"it holds for {', '.join(map(str, values))}, but not in general"
            setting = view.setting(symbols=True, values=[*values, *view.local_values])
            with suppress(Unreadable):
                yield Attempt(view, link, setting, {}), "" if numeric else caveat
        premises = [*(Premise(node, True) for node in view.section.totals), *self.premises]
        keys = [(p, view.section.keys(p.node.items[0]) or view.section.keys(p.node)) for p in premises]
        for premise in [p for p, own in keys if own & letters and own - set("ijkn") <= letters][-6:]:
            caveat = f"it holds only given an earlier equation, {premise.node}"
            with suppress(Unreadable):
                yield (
                    Attempt(view, link, full.setting, {}, premises=[premise.node]),
                    "" if premise.stated else caveat,
                )

    def verdict(self) -> Verdict:
        unsettled: list[Verdict] = []
        tried: set[Claim] = set()
        for attempt, caveat in self._readings():
            if attempt.claim in tried:
                continue
            tried.add(attempt.claim)
            verdict = None if attempt.fails else Verdict("undecided", caveat) if caveat else attempt.settled()
            if verdict is None:
                continue
            # Definitions may settle the conditions.
            improvable = verdict.status == "conditional" and attempt is self.plain is not self.full
            if improvable and (better := self.full.settled()):
                attempt, verdict = self.full, better
            verdict = replace(verdict, reading=reading(attempt.bare))
            if verdict.status in ("proved", "conditional"):
                numbers = [d for d in attempt.meaning.used if d.is_of_a_symbol and is_number(d.body)]
                if values := ", ".join(dict.fromkeys(f"{d.head} = {d.body}" for d in numbers)):
                    verdict = replace(verdict, reason=f"{verdict.reason}, with {values}")
                return verdict
            unsettled.append(verdict)
            if attempt is self.full and verdict.status == "supported":
                break
        if unsettled:
            return unsettled[0]
        if not self.full.is_testable and len(tried) <= len(self.premises):
            return Verdict("undecided", "it is not clear in which variables this holds up to a constant")
        return replace(self._failure(), reading=reading(self.full.bare))

    def _failure(self) -> Verdict:
        full = self.full
        doubt = next(iter(full.meaning.doubts), "")
        doubt = doubt or doubt_about(self.view, self.link, self.plain.bare, full.bare, full.meaning.used)
        if doubt := doubt or self._special_data():
            return Verdict("undecided", f"{NO_IDENTITY}, but {doubt}")
        if (verdict := full.proved_somewhere()) is not None:
            return verdict
        if full.is_testable and (trial := full.refutation()):
            verdict = full.inquiry.refuted(trial)
            return replace(verdict, reason="; ".join([verdict.reason, *self._sources()]))
        return Verdict("undecided", "it fails at some points, which the text may rule out")

    def _sources(self) -> list[str]:
        """Where the definitions come from, since the slip may be in one of them."""
        origins = ((d.head, self.view.section.origins.get(id(d))) for d in self.full.meaning.used)
        lines = {str(head): self.view.context.place(entry.side.at).line for head, entry in origins if entry}
        return ["with " + ", ".join(f"{head} from line {line}" for head, line in lines.items())] * bool(lines)

    def _special_data(self) -> str:
        """What only prose says: that data are binary or centred, or that weights add up to 1."""
        claim, words = self.full.claim, self.view.context.outline.words
        sides = sp.Tuple(claim.left, claim.right)
        data = [e for e in elements(sides) if len(e.indices) == 1 and e.indices[0].is_Symbol]
        binary = [
            e
            for e in data
            if e.base.name in tuple("xyzXYZtI") and not any(c.has(e.base) for c in claim.given)
        ]
        guesses = []
        if binary and cues.BINARY.search(words):
            guesses.append(
                ("for data that are 0 or 1", claim.assuming(*(sp.Eq(e, 0) | sp.Eq(e, 1) for e in binary)))
            )
        spans = {
            e: part.limits[0]
            for part in subexpressions(sides)
            if isinstance(part, sp.Sum)
            for e in data
            if e.indices[0] == part.limits[0][0]
        }
        for element, span in list(spans.items())[:4]:
            centred = cues.CENTRED.search(words)
            for total in [1] * (element.base.name not in tuple("xyXY")) + [0] * bool(centred):
                condition = written(sp.Eq, written(sp.Sum, element, span), sp.Integer(total))
                guesses.append((f"if the {element} add up to {total}", claim.assuming(condition)))
        if claim.relation == PROPORTIONAL and sides.has(sp.log):
            guesses.append(("up to an added constant", replace(claim, relation=UP_TO_A_CONSTANT)))
        return next((f"it holds {when}" for when, guess in guesses if _holds(guess)), "")


def _holds(claim: Claim) -> bool:
    outcomes = {trial.outcome for trial in Inquiry(claim).refuter.trials("plain", 6, defined=True)}
    return "agrees" in outcomes and "differs" not in outcomes
