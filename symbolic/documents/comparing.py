"""Compares sides of one chain, each within its time limit, and keeps the chain's reading the same."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from symbolic.deadline import time_limit
from symbolic.documents import roles
from symbolic.documents.chains import Chain, is_number
from symbolic.documents.diagnosis import Diagnosis, unreadable
from symbolic.documents.links import Finding, Link, our_fault
from symbolic.documents.phrasing import EXPLAINS, OF_PARAMETERS
from symbolic.documents.scope import Context, View
from symbolic.documents.soundness import unsound
from symbolic.elaboration.notation.sets import is_event
from symbolic.elaboration.reader import Fork
from symbolic.elaboration.steps import RELATIONS
from symbolic.elaboration.verdicts import resting_on
from symbolic.errors import SymbolicError, UndecidedInTime
from symbolic.proving.verdict import UNPROVED, Verdict
from symbolic.syntax.names import names_in
from symbolic.syntax.tree import Node


def _in_fewer(finding: Finding, variables: tuple[Node, ...]) -> Finding:
    """A joint density that drops factors in some of its variables may have lost them by a slip."""
    guess = f"it is meant as a function of {', '.join(map(str, variables))} alone"
    return replace(finding, verdict=resting_on(finding.verdict, [guess]))


def _same_for_each(link: Link) -> list[str]:
    """A ∝ in a hypothesis H_k that drops a w_k takes that to be no weight of it."""
    lost = set(names_in(link.left.node)) - set(names_in(link.right.node))
    hypotheses = (x for x in link.wrt if is_event(x) and names_in(*x.args))
    return sorted(
        f"{w} is the same for each {x}" for x in hypotheses for w in lost if w.args == x.args and w != x
    )


class Comparer:
    def __init__(self, chain: Chain, context: Context, seconds: float) -> None:
        self.chain, self.context, self.seconds = chain, context, seconds
        self.view = context.view(chain).given(roles.conditions_of(chain.head))
        self.record = context.records[chain]
        # The choices for the variables of a ∝, until a proof settles on one.
        self.variables = roles.variables_of(chain)
        # How the notation of each side has been read, so that the next link reads it the same way.
        self.ways: dict[Fork, int] = dict(self.view.ways)
        # The places of the sides that are proved from the one before.
        self.anchored: set[int] = set()
        # The definitions that its failing steps are blamed on.
        self.causes: list[tuple[Link, Verdict]] = []

    def link(self, start: int, end: int) -> Link:
        sides, relations = self.chain.sides, self.chain.relations
        weaker = (token for token in relations[start:end] if token.text not in ("=", ":=", "=:"))
        return Link(
            sides[start],
            next(weaker, relations[end - 1]),
            sides[end],
            "assertion" if end > 1 else "lone",
            roles.present(self.variables[0], sides[start].node, sides[end].node),
            any(token.text == r"\propto" for token in relations[:start]),
            start in self.anchored,
            bool(EXPLAINS.match(self.chain.remarks.get(end, ""))),
        )

    def found(self, link: Link, view: View | None = None, *, blaming: bool = True) -> Finding:
        if link.relation.text == r"\approx" and is_number(link.right.node):
            finding = self.found(
                replace(link, relation=link.relation._replace(text="=")), view, blaming=False
            )
            if finding.holds:
                return finding
        finding = self._guarded(link, partial(self._in_any_variables, link, view or self.view, blaming))
        self.causes += filter(None, [finding.cause])
        return finding

    def proved(self, link: Link, view: View | None = None) -> Finding:
        """A quicker look, at a link that the text does not claim."""
        diagnosis = Diagnosis(link, self.chain, view or self.view, self.context, self.ways)
        return self._guarded(link, lambda: diagnosis.proof() or Finding(UNPROVED))

    def unsound(self, link: Link) -> Finding | None:
        """What is wrong with a definition in itself."""
        finding = self._guarded(link, lambda: unsound(link, self.chain, self.view) or Finding(UNPROVED))
        return finding if finding.is_refuted or finding.verdict.code == "internal-error" else None

    def _guarded(self, link: Link, judge: Callable[[], Finding]) -> Finding:
        if error := link.left.error or link.right.error:
            return unreadable(error)
        if link.relation.text not in RELATIONS:
            reason = f"`{link.relation.text}` is not checked"
            return Finding(Verdict("undecided", reason, code="approximation"))
        try:
            with time_limit(self.seconds):
                return judge()
        except SymbolicError as error:
            code = "time-limit" if isinstance(error, UndecidedInTime) else "no-proof"
            return Finding(Verdict("undecided", str(error), code=code))
        except Exception as error:  # A fault of ours costs this step, and no other.
            return our_fault(error)

    def _in_any_variables(self, link: Link, view: View, blaming: bool) -> Finding:
        """A ∝ is blamed only where it fails for each choice of its variables."""
        for other in self.variables[1:] if link.relation.text == r"\propto" or link.is_loose else ():
            diagnosis = Diagnosis(replace(link, wrt=other), self.chain, view, self.context, self.ways)
            if (finding := diagnosis.finding(blaming=False)).holds:
                claim = finding.verdict.claim
                is_a_part = set(other) < set(self.variables[0]) and bool(claim and claim.wrt)
                self.variables = [other] if link.left.node != link.right.node else self.variables
                return _in_fewer(finding, other) if is_a_part else finding
            blaming = blaming and finding.fails
        finding = Diagnosis(link, self.chain, view, self.context, self.ways).finding(blaming=blaming)
        # The text speaks of a function of the parameters, and the step holds only in the data.
        is_in_the_data = self.variables[1:] and set(self.variables[1]).isdisjoint(self.variables[0])
        is_turned = is_in_the_data and OF_PARAMETERS.search(self.chain.words)
        # Weights such as r_k vary with their index, whatever the formula is a density of.
        head = self.chain.head
        is_of_weights = head.is_name and bool(names_in(*head.args)) and head not in self.variables[0]
        has_variables = finding.verdict.claim and finding.verdict.claim.wrt
        if has_variables and self.variables[0] and (is_turned or is_of_weights):
            return _in_fewer(finding, self.variables[0])
        return (
            replace(finding, verdict=resting_on(finding.verdict, _same_for_each(link)))
            if has_variables
            else finding
        )
