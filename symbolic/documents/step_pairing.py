"""Goes through a document's chains, and picks what each side is compared with."""

from __future__ import annotations

from collections import defaultdict

from symbolic.deadline import time_limit
from symbolic.documents.attempts import is_known
from symbolic.documents.chains import Chain, is_assignment, is_number
from symbolic.documents.context import Context, Entry, entries_of, is_special_case
from symbolic.documents.doubts import Link, solves_for
from symbolic.documents.judging import NO_IDENTITY, Judge, Premise
from symbolic.documents.scope import View
from symbolic.documents.old.glossary import name_and_power
from symbolic.documents.old.relations import RELATION_OF
from symbolic.errors import SymbolicError
from symbolic.proving.scalar.deciding import ALGEBRA_FAILURES
from symbolic.proving.verdict import Verdict
from symbolic.syntax.scanning import Unreadable
from symbolic.documents.old.tree import Node, related

_HOLDS = ("proved", "conditional")
_SETTLED = (*_HOLDS, "refuted")
# An expression for a left side, and whether its value can be worked out.
Record = tuple[Entry, bool]


class Walk:
    def __init__(self, context: Context, seconds: float) -> None:
        self.context, self.seconds = context, seconds
        self.steps: list[tuple[Link, Verdict]] = []
        # By section: the expressions so far for each left side, and the equations that are no identities.
        self._history: dict[tuple[int, str], list[Record]] = defaultdict(list)
        self._premises: dict[int, list[Premise]] = defaultdict(list)
        # By display: the place among the steps of the last row that its own solution fails.
        self._unsolved: dict[int, int] = {}

    def check(self, chain: Chain, order: int) -> None:
        if chain.skipped:
            return
        view, head = View(self.context, chain, order), chain.sides[0].node
        history = self._history[view.section.number, str(head)] if head and not is_number(head) else []
        if chain.inline:
            # Prose may repeat a theorem's definition, such as that of a_n. Otherwise it starts afresh.
            repeats = head.is_name and head.args and chain.position.part == "proof" and len(chain.sides) == 2
            history = [r for r in history[-20:] if repeats and r[0].chain.position.part == "statement"]
        entries = list(entries_of(chain, order))
        for place, (relation, right) in enumerate(zip(chain.relations, chain.sides[1:], strict=False)):
            link = Link(chain.sides[place], relation.text, right, first=place == 0)
            if place < len(entries):
                record = entries[place], self._is_known(view, right.node)
                link, verdict = self._compared(view, link, record, _anchor(chain, history))
                history += [record] * (not is_assignment(chain))
            else:
                verdict = self._verdict(view, link)
            self._keep(view, link, verdict)

    def _compared(
        self, view: View, link: Link, record: Record, anchor: Record | None
    ) -> tuple[Link, Verdict]:
        """The step into an expression: from the side before it, or from another with the same left side."""
        (entry, known), head = record, view.chain.sides[0]
        has_value = self._is_known(view, head.node) and not name_and_power(head.node)
        direct = Link(head, "=" if entry.exact else r"\propto", link.right, first=True)
        definition = link, Verdict("definition", f"it defines {head.node}")
        if link.first and anchor and (anchor[1] or not has_value):
            joined = _joined(anchor[0], entry)
            verdict = self._verdict(view, joined)
            if verdict.status in _SETTLED:
                return joined, verdict
            if has_value and (second := self._verdict(view, direct)).status in _HOLDS:
                return direct, second
            renewed = anchor[0].chain.position.block != view.chain.position.block
            return (
                definition
                if renewed and not has_value and self._introduces(view, link, known)
                else (joined, verdict)
            )
        if link.first and not has_value and self._introduces(view, link, known):
            return definition
        verdict = self._verdict(view, link)
        if (
            verdict.status not in _SETTLED
            and known
            and not link.first
            and not self._is_known(view, link.left.node)
        ):
            # The side before cannot be worked out, so go back to one that can.
            further = _joined(anchor[0], entry) if anchor and anchor[1] else direct if has_value else None
            if further and (second := self._verdict(view, further)).status in _SETTLED:
                return further, second
        return link, verdict

    def _is_known(self, view: View, node: Node) -> bool:
        try:
            with time_limit(self.seconds):
                return is_known(view, node)
        except (SymbolicError, *ALGEBRA_FAILURES):
            return False

    def _introduces(self, view: View, link: Link, known: bool) -> bool:
        """Whether the step gives a meaning to its left side."""
        if link.left.error or link.right.error:
            return False
        named = view.glossary.definitions(link.left.node, link.right.node) or link.relation == ":="
        return bool(named) or known and self._verdict(view, link).status != "unreadable"

    def _verdict(self, view: View, link: Link) -> Verdict:
        if error := link.left.error or link.right.error:
            return Verdict("unreadable", str(error))
        if link.relation not in RELATION_OF:
            return Verdict("undecided", f"`{link.relation}` is not a relation that is checked")
        try:
            with time_limit(self.seconds):
                verdict = Judge(view, link, self._premises[view.section.number][-12:]).verdict()
        except SymbolicError as error:
            return Verdict("unreadable" if isinstance(error, Unreadable) else "undecided", str(error))
        except ALGEBRA_FAILURES as error:
            return Verdict("undecided", f"the algebra failed: {error}")
        uses = view.section.entries.get(str(link.right.node), ()) if link.right.node.is_name else ()
        if verdict.status == "undecided" and any(entry.chain is view.chain for entry, _ in uses):
            return Verdict("definition", f"it defines {link.right.node}")
        return verdict

    def _keep(self, view: View, link: Link, verdict: Verdict) -> None:
        chain = view.chain
        if verdict.reason.startswith(NO_IDENTITY) and link.relation == "=" and not link.earlier:
            node = related(link.left.node, "=", link.right.node)
            stated = chain.inline or chain.lead in ("where", "with")
            self._premises[view.section.number].append(Premise(node, stated))
        if verdict.status == "refuted" and link.first and solves_for(view, link):
            # Of the rows that a solution fails, the last is where the working went wrong.
            if (place := self._unsolved.get(chain.display)) is not None:
                spoiled, earlier = self.steps[place]
                self.steps[place] = (
                    spoiled,
                    Verdict("undecided", "a later row is refuted", reading=earlier.reading),
                )
            self._unsolved[chain.display] = len(self.steps)
        if not chain.inline or verdict.status in _SETTLED:
            self.steps.append((link, verdict))


def _anchor(chain: Chain, history: list[Record]) -> Record | None:
    """The last expression for a left side that can be worked out, or else the last of all."""
    usable = [
        r
        for r in history[-20:]
        if not is_special_case(r[0].chain) or r[0].chain.conditions == chain.conditions
    ]
    return next((record for record in reversed(usable) if record[1]), usable[-1] if usable else None)


def _joined(earlier: Entry, entry: Entry) -> Link:
    relation = "=" if earlier.exact and entry.exact else r"\propto"
    return Link(earlier.side, relation, entry.side, earlier=None if earlier.chain is entry.chain else earlier)
