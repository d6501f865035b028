"""Cuts a display into chains of relations, at its rows, commas and words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from symbolic.documents.old.conditions import listed_conditions
from symbolic.documents.old.grammar import CLOSING, OPENING, RELATIONS, parse
from symbolic.documents.old.tree import NOTHING, Node
from symbolic.syntax.scanning import Token, Unreadable

_LAYOUT = re.compile(
    r"\\(begin|end)\{(split|align|aligned|alignat|alignedat|flalign|gather|gathered|equation|multline|multlined|eqnarray|IEEEeqnarray|dmath|displaymath)\}|\\[][]"
)
_OPERATORS = ("+", "-", r"\cdot", "/")
_FOR = (r"\forall", "for", "for all", "for each", "for every")
_BREAKS = (",", ";", ".", ":", r"\implies", r"\iff", r"\forall")


@dataclass(frozen=True)
class Side:
    """One side of a relation: its tree, or why it has none."""

    tokens: tuple[Token, ...]
    node: Node
    error: Unreadable | None = None

    @property
    def at(self) -> int:
        return self.tokens[0].at

    @staticmethod
    def of(tokens: list[Token]) -> Side:
        try:
            return Side(tuple(tokens), parse(tokens))
        except Unreadable as error:
            return Side(tuple(tokens), NOTHING, error)


@dataclass
class Clause:
    """Sides with the relations between. `lead` is the words and signs that came just before it.

    One that begins with a relation `continues` the chain before it, and has a side for each relation.
    """

    lead: str = ""
    sides: list[Side] = field(default_factory=list)
    relations: list[Token] = field(default_factory=list)
    starts_row: bool = True
    continues: bool = False

    @property
    def node(self) -> Node:
        if self.continues or not all(side.node for side in self.sides):
            return NOTHING
        marks = [Node("mark", token.text, at=token.at) for token in self.relations]
        parts = [
            part
            for pair in zip([NOTHING, *marks], self.sides, strict=True)
            for part in (pair[0], pair[1].node)
        ]
        return Node("relation", "", tuple(parts[1:]), self.sides[0].at) if marks else self.sides[0].node


def _depths(tokens: list[Token]) -> Iterator[tuple[Token, int]]:
    """Each token with the number of brackets and environments around it."""
    depth = 0
    for previous, token in pairwise([Token("", 0), *tokens]):
        depth = max(0, depth - (token.text in CLOSING or token.text.startswith(r"\end{")))
        yield token, depth
        paired = token.text == r"\begin{array}" and previous.text == r"\{"
        depth += token.text in OPENING or token.text.startswith(r"\begin{") and not paired


def _outermost(tokens: list[Token]) -> list[Token]:
    return [token for token, depth in _depths(tokens) if not depth]


def _rows(tokens: list[Token]) -> list[list[Token]]:
    """The rows, each joined to the one above where it only carries on a long formula."""
    rows: list[list[tuple[Token, int]]] = [[]]
    environments = 0
    # A brace may stand before a system of equations.
    pairs = pairwise([*tokens, Token("", 0)])
    shown = [t for t, after in pairs if not _LAYOUT.fullmatch(after.text if t.text == r"\{" else t.text)]
    for token, depth in _depths(shown):
        environments += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        if token.text == "\\\\" and not depth:
            rows.append([])
        elif environments > 0 or not (depth and token.text in ("&", "\\\\")):
            rows[-1].append((token, depth))
    joined: list[list[Token]] = []
    for row in rows:
        cells = _without_alignment(row)
        content = [token for token in cells if token.text != r"\quad"]
        if not content:
            continue
        relation = next(
            (n for n, (token, depth) in enumerate(row) if not depth and token.text in RELATIONS), None
        )
        aligned = relation is not None and any(
            t.text == "&" for t, _ in row[max(relation - 1, 0) : relation + 2]
        )
        unfinished = bool(joined) and joined[-1][-1].text in (*_OPERATORS, *RELATIONS)
        remarked = bool(joined) and any(
            token.kind == "prose" or token.text == ";" for token in _outermost(joined[-1])
        )
        if joined and (unfinished or content[0].text in _OPERATORS and not aligned and not remarked):
            repeated = unfinished and content[0].text == joined[-1][-1].text
            joined[-1] += content[1:] if repeated else cells
        else:
            joined.append(cells[cells.index(content[0]) :])
    return joined


def _without_alignment(row: list[tuple[Token, int]]) -> list[Token]:
    """The first `&` only aligns. A later one starts a new column, unless it stands beside a relation."""
    tokens, seen = [], False
    for place, (token, depth) in enumerate(row):
        if token.text != "&" or depth:
            tokens.append(token)
            continue
        neighbours = [other.text for other, _ in row[max(place - 1, 0) : place + 2]]
        if seen and tokens and not any(text in (*RELATIONS, *_OPERATORS) for text in neighbours):
            tokens.append(token._replace(text=";"))
        seen = True
    while tokens and tokens[-1].text == r"\quad":
        tokens.pop()
    return tokens


def clauses(tokens: list[Token]) -> list[Clause]:
    found: list[Clause] = []
    lead = ""
    for row in _rows(tokens):
        piece: list[Token] = []
        first = True
        for place, (token, depth) in enumerate([*_depths(row), (Token(";", 0), 0)]):
            if depth or not _is_break(row, place, token):
                piece += [token] * (token.text != r"\quad")
                continue
            if piece:
                found.append(_clause(piece, lead.strip(), first))
                piece, lead, first = [], "", False
            lead += f" {token.text}" * (token.text != r"\quad" and place < len(row))
            first &= token.kind != "prose"
        # Words at the end of a row are a remark on it.
        lead = " ".join(word for word in lead.split() if word in (",", r"\implies", r"\iff"))
    return found


def _is_break(row: list[Token], place: int, token: Token) -> bool:
    before, after = row[place - 1 : place], row[place + 1 : place + 2]
    if token.text == ".":
        return not (after and after[0].kind == "digit" and not after[0].spaced)
    if token.text == r"\quad":
        return not any(other.text in (*_OPERATORS, *RELATIONS) for other in before + after)
    return token.text in _BREAKS or token.kind == "prose"


def _clause(tokens: list[Token], lead: str, starts_row: bool) -> Clause:
    clause, side = Clause(lead, starts_row=starts_row), []
    for token, depth in _depths(tokens):
        if depth or token.text not in RELATIONS:
            side.append(token)
            continue
        if side or clause.relations:
            clause.sides.append(Side.of(side) if side else _missing(token))
        else:
            clause.continues = True
        clause.relations.append(token)
        side = []
    clause.sides.append(Side.of(side) if side else _missing(tokens[-1]))
    return clause


def _missing(token: Token) -> Side:
    return Side((token,), NOTHING, Unreadable(f"a side of `{token.text}` is missing", token.at))


def statements(tokens: list[Token]) -> list[Node]:
    """Assumptions, parted by commas or by "and"."""
    tokens = [
        token._replace(text=",", kind="mark") if token.text in _FOR else token
        for token in tokens
        if token.text not in (r"\quad", "$")
    ]
    ending = max((n for n, token in enumerate(tokens) if token.text == ","), default=len(tokens))
    is_quantifier = [t.kind for t in tokens[ending + 1 :]] == ["letter"] and tokens[-1].text in "ijknut"
    if is_quantifier and tokens[ending - 1].text != r"\dots":
        tokens = tokens[:ending]
    tokens = [
        token
        for token, after in pairwise([*tokens, Token(",", 0)])
        if not (token.text in (",", ".") and after.text == ",")
    ]
    at = tokens[-1].at if tokens else 0
    node = parse([Token("(", at), *tokens, Token(")", at)])
    return listed_conditions(
        [part for item in node.items for part in (item.args if item.kind == "and" else [item])]
    )
