"""The chains of a document, each with the words and the conditions around it."""

from __future__ import annotations

import re
from dataclasses import replace

from symbolic.documents import cues
from symbolic.documents.chains import Chain, Position, Statement, chain_node, is_assignment, last_sentence
from symbolic.documents.formats.pieces import Piece
from symbolic.documents.old.conditions import for_every_index, is_condition, is_dots, listed_conditions
from symbolic.documents.old.spellings import checked_conventions
from symbolic.documents.old.clauses import Clause, clauses, statements
from symbolic.syntax.scanning import Unreadable
from symbolic.documents.old.tree import NOTHING, Node, related

_EQUALITIES = ("=", ":=", "=:", r"\propto")


class Outline:
    def __init__(self, pieces: list[Piece]) -> None:
        self.chains: list[Chain] = []
        self.statements: list[Statement] = []
        self.conventions: list[tuple[int, dict[str, str]]] = []
        self.formulas: list[tuple[Position, Node]] = []
        self.troubles: list[Unreadable] = []
        # Names that the prose speaks of, and those that it says what they are.
        self.mentioned: set[str] = set()
        self.described: set[str] = set()
        # Names that the prose defines from other quantities, as "the midpoint".
        self.computed: set[str] = set()
        self.about_matrices: set[int] = set()
        self.words = " ".join(piece.text for piece in pieces if piece.kind == "prose")
        self._position, self._display, self._prose, self._skip = Position(), 0, "", False
        self._pending: list[Node] = []
        self._open: list[Chain] = []
        for place, piece in enumerate(pieces):
            following = "".join(p.text for p in pieces[place + 1 : place + 2] if p.kind == "prose")
            self._read(piece, following)

    def _read(self, piece: Piece, following: str) -> None:
        if piece.kind == "prose":
            self._add_prose(piece.text)
        elif piece.kind == "hint":
            self._hint(piece)
        elif piece.kind == "inline":
            self._inline(piece, following)
        elif piece.kind == "display":
            if piece.tokens or piece.error:
                self._displayed(piece)
        else:
            self._move(piece.kind)

    def _add_prose(self, words: str) -> None:
        if re.search(r"\bmatri(x|ces)\b", words, re.IGNORECASE):
            self.about_matrices.add(self._position.section)
        ended = re.search(r"[.?!](\s|$)|\n\s*\n\s*[A-Z]", words)
        for chain in self._open:
            chain.after += words[: ended.start()] if ended else words
        self._open = [] if ended else self._open
        self._prose = (self._prose + words)[-2000:]

    def _move(self, kind: str) -> None:
        old = self._position
        part = kind if kind in ("statement", "proof") else old.part if kind == "item" else "text"
        block = old.block + (kind in ("section", "block", "statement"))
        self._position = Position(old.section + (kind == "section"), block, old.passage + 1, part)
        self._prose, self._pending, self._open = "", [], []

    def _state(self, node: Node, hinted: bool = False, display: int | None = None) -> None:
        self.statements.append(
            Statement(node, self._position, len(self.chains), "hint" if hinted else "text", display)
        )

    def _hint(self, piece: Piece) -> None:
        word, *rest = piece.text.split(maxsplit=1) or [""]
        try:
            if word == "skip":
                self._skip = True
            elif word == "given" and rest:
                if piece.error:
                    raise piece.error
                for node in statements(piece.tokens):
                    self.formulas.append((self._position, node))
                    self._state(node, hinted=True)
            elif (
                word == "convention" and rest and (choice := re.fullmatch(r"(\S+?)\s*[= ]\s*(\w+)", rest[0]))
            ):
                self.conventions.append((len(self.chains), checked_conventions({choice[1]: choice[2]})))
            else:
                raise Unreadable("a hint is `given CONDITION`, `skip` or `convention LAW=PARAMETER`")
        except Unreadable as error:
            self.troubles.append(Unreadable(f"in a hint, {error}", piece.at))

    def _inline(self, piece: Piece, following: str) -> None:
        sentence, found = last_sentence(self._prose), clauses(piece.tokens)
        for clause in found:
            self.formulas += [(self._position, side.node) for side in clause.sides]
            if not clause.relations and clause.node.core.is_name:
                self.mentioned.add(str(clause.node.core))
                if re.match(
                    r"\s*(is|are|be|denotes?|stands?|for|represents?|counts?)\b", following
                ) or re.search(r"\b(by|as)\s*$", sentence):
                    self.described.add(str(clause.node.core))
                if cues.COMPUTED.match(following):
                    self.computed.add(str(clause.node.core))
        conditions, chains = self._sorted(found, sentence, inline=True)
        trailing = [
            chain
            for chain in self._open
            if re.match(r"\W*(where|with|for|if|when|provided|as long as|and)\b", chain.after)
        ]
        supposed = cues.SUPPOSES.search(sentence) and not cues.ASSUMES.search(sentence[-60:])
        for node in conditions + [chain_node(c) for c in chains if is_assignment(c)]:
            for chain in trailing:
                chain.conditions.append(node)
            self._pending += [] if trailing else [node]
            if (
                not supposed
                and not (trailing and cues.SUPPOSES.search(trailing[0].after))
                and node in conditions
            ):
                self._state(node)
        self._add_prose("$")

    def _displayed(self, piece: Piece) -> None:
        self._display += 1
        skipped, self._skip = self._skip, False
        if piece.error and not skipped:
            self.troubles.append(piece.error)
        found = clauses(piece.tokens)
        self.formulas += [(self._position, side.node) for clause in found for side in clause.sides]
        hidden = (c.sides[0] for c in found if not c.relations and c.starts_row and not skipped)
        self.troubles += [
            side.error for side in hidden if side.error and any(t.text == "=" for t in side.tokens)
        ]
        known = len(self.chains)
        conditions, chains = self._sorted(found, self._prose, inline=False, skipped=skipped)
        for chain in self.chains[known:]:
            chain.conditions += self._pending + [c for c in conditions if not chain.conditions]
        for node in conditions if not chains or all(chain.sides[0].node.is_name for chain in chains) else ():
            self._state(node)
        ends_sentence = bool(piece.tokens) and "." in [t.text for t in piece.tokens[-2:]]
        self._open = [] if ends_sentence else chains
        self._prose, self._pending = "", []

    def _sorted(
        self, found: list[Clause], before: str, *, inline: bool, skipped: bool = False
    ) -> tuple[list[Node], list[Chain]]:
        """Files the clauses as chains, laws and conditions. Returns the display's conditions and chains."""
        chains: list[Chain] = []
        loose: list[Node] = []
        run: list[Node] = []
        owner: Chain | None = None

        def flush() -> None:
            try:
                listed = listed_conditions(run) if any(map(is_condition, run)) else []
            except Unreadable:
                listed = [node for node in run if is_condition(node)]
            (owner.conditions if owner else loose).extend(listed)
            loose.extend(listed if owner and owner is chains[-1] and not owner.lead else [])
            self.formulas += [(self._position, node) for node in listed]
            run.clear()

        for place, clause in enumerate(found):
            marks = [token.text for token in clause.relations]
            if run and clause.lead != ",":
                flush()
            if marks[-1:] == [r"\sim"] and not clause.continues:
                if place and is_dots(found[place - 1].node) and clause.sides[0].node.is_name:
                    clause.sides[0] = replace(clause.sides[0], node=for_every_index(clause.sides[0].node))
                supposed = any(later.lead.endswith(r"\implies") for later in found[place + 1 :])
                self._law(
                    clause, found[place - 1].node if clause.lead == ":" and place else NOTHING, supposed
                )
                del marks[-1], clause.relations[-1], clause.sides[-1]
                if not marks:
                    flush()
                    owner = None
                    continue
            if self._is_condition(found, place, bool(run), inline):
                owner = owner if not clause.starts_row or cues.QUALIFIES.search(clause.lead) else None
                cut = clause.lead == "," and clause.node.kind == "number" and not run
                if chains and not marks and (cut or not clause.lead and clause.node.kind != "word"):
                    chains[-1].ragged = True
                run.append(clause.node)
            else:
                flush()
                owner = self._chained(found, place, before, inline, skipped)
                chains += [owner] if owner and owner not in chains else []
        flush()
        return list(dict.fromkeys(loose)), chains

    def _law(self, clause: Clause, label: Node, supposed: bool) -> None:
        if clause.sides[0].node and clause.sides[-1].node:
            node = related(clause.sides[0].node, r"\sim", clause.sides[-1].node)
            self.formulas.append((self._position, node))
            self._state(node, display=self._display if supposed else None)
            if label.is_name:
                self._state(Node("relation", "", (label, *node.args[1:])))

    def _is_condition(self, found: list[Clause], place: int, in_list: bool, inline: bool) -> bool:
        clause, following = found[place], found[place + 1 : place + 2]
        marks = {token.text for token in clause.relations}
        if clause.continues:
            return False
        if not marks:
            return not (following and following[0].continues and clause.starts_row)
        if marks & set(_EQUALITIES):
            listing = bool(following) and following[0].lead == "," and not following[0].relations
            return (
                listing
                and clause.sides[0].node.is_name
                or bool(cues.QUALIFIES.search(clause.lead))
                and not clause.starts_row
            )
        simple = all(side.node.core.is_name or side.node.kind == "number" for side in clause.sides)
        return bool(clause.node) and (
            inline
            or simple
            or in_list
            or not clause.starts_row
            or bool(clause.lead.strip(","))
            or bool(marks & {r"\in", r"\notin"})
        )

    def _chained(
        self, found: list[Clause], place: int, before: str, inline: bool, skipped: bool
    ) -> Chain | None:
        clause = found[place]
        previous = next((chain for chain in self.chains[:-30:-1] if not chain.inline), None)
        if clause.continues:
            if inline or previous is None or previous.position.block != self._position.block:
                return None
            # Rows that carry on the chain above may be parted from it by a condition or a definition.
            rows = [
                c
                for c in self.chains[-30:]
                if c.display == previous.display and not c.inline and c.lead != "beside"
            ]
            chain = rows[-1] if rows else previous
            chain.sides += clause.sides
            chain.relations += clause.relations
            chain.skipped |= skipped
            return chain
        lead = clause.lead.strip(",;. ") or ("" if clause.starts_row else "beside")
        chain = Chain(
            list(clause.sides),
            list(clause.relations),
            self._position,
            self._display,
            inline,
            before,
            lead,
            skipped=skipped,
        )
        if not clause.relations and place and found[place - 1].relations and not clause.lead and previous:
            chain.ragged = previous.ragged = True
        self.chains.append(chain)
        return chain
