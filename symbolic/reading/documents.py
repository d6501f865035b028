"""`check_file`: every step of a document."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from symbolic.deadline import time_limit
from symbolic.errors import SymbolicError
from symbolic.proving.deciding import SECONDS
from symbolic.proving.verdict import Verdict
from symbolic.reading.clauses import Side
from symbolic.reading.context import Context, Entry, View, entries_of, is_special_case
from symbolic.reading.doubts import Link, solves_for
from symbolic.reading.glossary import name_and_power
from symbolic.reading.judging import Judge, Premise, is_known
from symbolic.reading.markdown import read_markdown, read_notebook
from symbolic.reading.outline import Chain, Outline, is_assignment, is_number
from symbolic.reading.pieces import Document
from symbolic.reading.relations import RELATION_OF
from symbolic.reading.report import DocumentStep, Report
from symbolic.reading.spellings import checked_conventions
from symbolic.reading.tokens import Unreadable
from symbolic.reading.tree import Node

PathLike = str | os.PathLike[str]
_SETTLED = ("proved", "conditional", "refuted")


def check_file(
    path: PathLike,
    *,
    conventions: Mapping[str, str] | None = None,
    allow_input: Iterable[PathLike] = (),
    timeout: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Report:
    r"""Check each step in the displays of a .tex, .md, .qmd or .ipynb file.

    The report's `steps` each have a `status`, and the lines on which their two sides start.
    `timeout` is the time for one step. `\input` reads only from the file's own folder tree and from
    the folders in `allow_input`. `progress(done, total)` is called after each chain of equations.
    """
    folders = [allow_input] if isinstance(allow_input, str | os.PathLike) else allow_input
    document = _read(Path(path), [Path(folder) for folder in folders])
    outline = Outline(document.pieces)
    outline.conventions.insert(0, (0, checked_conventions(conventions or {})))
    if not any(
        piece.kind in ("display", "inline") and (piece.tokens or piece.error) for piece in document.pieces
    ):
        raise SymbolicError(f"no mathematics was found in {path}")
    checker = _Checker(document, outline, SECONDS if timeout is None else timeout)
    found = [
        (error.at, checker.located(Verdict("unreadable", str(error)), error.at, error.at))
        for error in outline.troubles
    ]
    for order, chain in enumerate(outline.chains):
        found += checker.steps(chain, order)
        if progress:
            progress(order + 1, len(outline.chains))
    steps = checker.with_one_alarm_per_solution([step for _, step in found])
    skipped = sum(len(chain.relations) for chain in outline.chains if chain.skipped)
    return Report(
        tuple(
            sorted(steps, key=lambda step: step.line)
            if outline.troubles and len({(s.file, s.cell) for s in steps}) == 1
            else steps
        ),
        skipped,
        tuple(document.warnings),
    )


def _read(path: Path, allowed: list[Path]) -> Document:
    document, suffix = Document(), path.suffix.lower()
    if suffix in (".tex", ".ltx"):
        from symbolic.reading.tex import TexReader

        TexReader(document, path, allowed).read(path)
    elif suffix in (".md", ".markdown", ".qmd", ".rmd"):
        read_markdown(document, document.read(path), path)
    elif suffix == ".ipynb":
        read_notebook(document, document.read(path), path)
    else:
        raise SymbolicError(f"{path} is not a .tex, .md, .qmd or .ipynb file")
    return document


class _Checker:
    def __init__(self, document: Document, outline: Outline, seconds: float) -> None:
        self.document, self.context, self.seconds = document, Context(outline), seconds
        # By section: the expressions given so far for each left side, and the equations that are no identities.
        self.earlier: dict[tuple[int, str], list[tuple[Entry, bool]]] = defaultdict(list)
        self.premises: dict[int, list[Premise]] = defaultdict(list)
        self.solving: dict[int, int] = {}

    def located(
        self, verdict: Verdict, left: int, right: int, source: tuple[Side, str, Side] | None = None
    ) -> DocumentStep:
        place = self.document.place(right)
        return DocumentStep(**vars(verdict), place=place, left_place=self.document.place(left), source=source)

    def steps(self, chain: Chain, order: int) -> Iterator[tuple[int, DocumentStep]]:
        view = View(self.context, chain, order)
        for link, verdict in self._verdicts(view) if not chain.skipped else ():
            if not chain.inline or verdict.status in _SETTLED:
                step = self.located(
                    verdict, link.left.at, link.right.at, (link.left, link.relation, link.right)
                )
                if verdict.status == "refuted" and link.first and solves_for(view, link):
                    self.solving[id(step)] = chain.display
                yield link.right.at, step

    def _verdicts(self, view: View) -> Iterator[tuple[Link, Verdict]]:
        chain, head = view.chain, view.chain.sides[0]
        history = (
            self.earlier[view.section.number, str(head.node)]
            if head.node and not is_number(head.node)
            else []
        )
        entries = list(entries_of(chain, view.order))
        with time_limit(self.seconds):
            anchored = self._is_known(view, head.node) and not name_and_power(head.node)
        for place, (relation, right) in enumerate(zip(chain.relations, chain.sides[1:], strict=False)):
            link = Link(chain.sides[place], relation.text, right, first=place == 0)
            entry = entries[place] if place < len(entries) else None
            known = self._is_known(view, right.node)
            anchor = self._anchor(view, history) if entry and not chain.inline else None
            if place == 0 and anchor and (anchor[1] or not anchored):
                link = _joined(anchor[0], entry)
            elif place == 0 and not anchored and entry and self._introduces(view, link):
                link = None
            verdict = self._verdict(view, link) if link else Verdict("definition", f"it defines {head.node}")
            if verdict.status not in _SETTLED and entry and known and link and link.earlier and anchored:
                direct = Link(head, relation.text, right, first=True)
                link, verdict = (
                    (direct, other)
                    if (other := self._verdict(view, direct)).status in ("proved", "conditional")
                    else (link, verdict)
                )
            elif (
                verdict.status not in _SETTLED
                and entry
                and known
                and place
                and not self._is_known(view, chain.sides[place].node)
            ):
                # The line before cannot be worked out, so go back to one that can.
                exact = "=" if entry.exact else r"\propto"
                other = (
                    _joined(anchor[0], entry)
                    if anchor and anchor[1]
                    else Link(head, exact, right, first=True)
                    if anchored
                    else None
                )
                if other and (second := self._verdict(view, other)).status in _SETTLED:
                    link, verdict = other, second
            link = link or Link(head, relation.text, right, first=True)
            self._remember(view, link, verdict)
            history += [(entry, known)] if entry and not chain.inline and not is_assignment(chain) else []
            yield link, verdict

    def _is_known(self, view: View, node: Node) -> bool:
        try:
            with time_limit(self.seconds):
                return is_known(view, node)
        except (SymbolicError, RecursionError):
            return False

    def _anchor(self, view: View, history: list[tuple[Entry, bool]]) -> tuple[Entry, bool] | None:
        """The last expression for this left side that can be worked out, or else the last of all."""
        chain = view.chain
        usable = [
            (e, known)
            for e, known in history[-20:]
            if e.chain is chain or not is_special_case(e.chain) or e.chain.conditions == chain.conditions
        ]
        return next((pair for pair in reversed(usable) if pair[1]), usable[-1] if usable else None)

    def _introduces(self, view: View, link: Link) -> bool:
        if link.left.error or link.right.error:
            return False
        return (
            bool(view.glossary.definitions(link.left.node, link.right.node))
            or self._is_known(view, link.right.node)
            or link.relation == ":="
        )

    def _verdict(self, view: View, link: Link) -> Verdict:
        try:
            if error := link.left.error or link.right.error:
                raise error
            if link.relation not in RELATION_OF:
                return Verdict("undecided", f"`{link.relation}` is not a relation that is checked")
            with time_limit(self.seconds):
                verdict = Judge(view, link, self.premises[view.section.number][-12:]).verdict()
        except Unreadable as error:
            return Verdict(
                "unreadable",
                f"{error} (line {self.document.place(error.at).line})" if error.at else str(error),
            )
        except (SymbolicError, RecursionError) as error:
            return Verdict("undecided", str(error))
        names = link.right.node.is_name and any(
            e.chain is view.chain for e, _ in view.section.entries.get(str(link.right.node), ())
        )
        return (
            Verdict("definition", f"it defines {link.right.node}")
            if names and verdict.status == "undecided"
            else verdict
        )

    def _remember(self, view: View, link: Link, verdict: Verdict) -> None:
        if (
            verdict.status == "undecided"
            and verdict.reason.startswith("it is not an identity")
            and link.relation == "="
            and not link.earlier
        ):
            node = Node("relation", "", (link.left.node, Node("mark", "="), link.right.node))
            self.premises[view.section.number].append(
                Premise(node, view.chain.inline or view.chain.lead in ("where", "with"))
            )

    def with_one_alarm_per_solution(self, steps: list[DocumentStep]) -> list[DocumentStep]:
        """Of the rows that a solution fails, the last is where the working went wrong."""
        last = {display: step for step, display in self.solving.items()}
        spoiled = {
            "status": "undecided",
            "reason": "a later row of this display is refuted",
            "counterexample": None,
            "values": None,
        }
        return [
            replace(step, **spoiled)
            if last.get(self.solving.get(id(step), -1), id(step)) != id(step)
            else step
            for step in steps
        ]


def _joined(earlier: Entry, entry: Entry | None) -> Link:
    assert entry is not None
    relation = "=" if earlier.exact and entry.exact else r"\propto"
    return Link(earlier.side, relation, entry.side, earlier=None if earlier.chain is entry.chain else earlier)
