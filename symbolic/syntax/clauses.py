"""Cuts a display into chains of relations, at its rows, commas and words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise

from symbolic.syntax.grammar import CLOSING, OPENING, RELATIONS, parse
from symbolic.syntax.lexicon import CONNECTIVES
from symbolic.syntax.scanning import Token, Unreadable, spelled
from symbolic.syntax.tree import NOTHING, Node, spanning, unbraced

_LAYOUT = re.compile(
    r"\\(begin|end)\{(split|(fl)?align(ed)?(at)?|gather(ed)?|equation|multlined?|(IEEE)?eqnarray|dmath|"
    r"displaymath|subequations)\}|\\[][]"
)
_OPERATORS = ("+", "-", r"\cdot", "/", "*")
_BREAKS = (",", ";", ".", ":", r"\implies", r"\iff", r"\forall")
# Relations whose sides may be lists.
_OF_LISTS = (r"\sim", r"\simiid", r"\perp")


@dataclass(frozen=True)
class Side:
    """One side of a relation: its tree, or why it has none."""

    tokens: tuple[Token, ...]
    node: Node
    error: Unreadable | None = None

    @property
    def at(self) -> int:
        return self.tokens[0].at

    @property
    def span(self) -> tuple[int, int]:
        return min(token.at for token in self.tokens), max(token.end for token in self.tokens)

    @staticmethod
    def of(tokens: list[Token], as_list: bool = False) -> Side:
        braced = [Token("{", tokens[0].at), *tokens, Token("}", tokens[-1].at, end=tokens[-1].end)]
        try:
            needs_braces = as_list or _has_infix(tokens) and _has_infix(_outermost(tokens))
            return Side(tuple(tokens), unbraced(parse(braced)) if needs_braces else parse(tokens))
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
        return spanning("relation", "", parts[1:]) if marks else self.sides[0].node


@lru_cache(maxsize=1024)
def _nesting(text: str) -> int:
    """1 for what opens a bracket or an environment, and -1 for what closes one."""
    return (text in OPENING or text.startswith(r"\begin{")) - (text in CLOSING or text.startswith(r"\end{"))


def _depths(tokens: list[Token]) -> list[tuple[Token, int]]:
    """Each token with the number of brackets and environments around it."""
    depth, found = 0, []
    for token in tokens:
        nesting = token.kind != "letter" and _nesting(token.text)
        if nesting < 0 and depth:
            depth -= 1
        found.append((token, depth))
        if nesting > 0:
            is_a_brace = token.text in (r"\begin{array}", r"\begin{matrix}") and len(found) > 1
            depth += not (is_a_brace and found[-2][0].text == r"\{")
    return found


def _has_infix(tokens: list[Token]) -> bool:
    return not {token.text for token in tokens}.isdisjoint((r"\over", r"\choose"))


def _outermost(tokens: list[Token]) -> list[Token]:
    return [token for token, depth in _depths(tokens) if not depth]


def _without_layout(tokens: list[Token]) -> list[Token]:
    """Environments that only align rows are left out, as is an array or a brace around the whole display."""
    pairs = pairwise([*tokens, Token("", 0)])
    shown = [
        t
        for t, after in pairs
        if t.text[:1] != "\\" or not _LAYOUT.fullmatch(after.text if t.text == r"\{" else t.text)
    ]
    start = int(bool(shown) and shown[0].text == r"\{")
    if len(shown) > 2 and shown[start].text in (r"\begin{array}", r"\begin{cases}"):
        end = max(n for n, token in enumerate(shown) if token.text not in (",", "."))
        inside = shown[start + 1 : end]
        depths = accumulate(t.text.startswith(r"\begin{") - t.text.startswith(r"\end{") for t in inside)
        if shown[end].text.startswith(r"\end{") and min(depths, default=0) >= 0:
            return _without_layout(inside)
    return shown


def _without_remark(row: list[Token]) -> list[Token]:
    r"""The row without a remark in brackets at its end, such as `\text{(by Bayes)}` or `\quad (2)`."""
    for place, (token, depth) in enumerate(_depths(row)):
        if depth or not place or token.kind != "prose" and token.text not in ("(", "["):
            continue
        rest, apart = row[place:], row[place - 1].text in (r"\quad", ";")
        if token.kind == "prose" and token.text.startswith(("(", "[", "（")):
            return row[: place - apart]
        if token.text in ("(", "[") and len(_outermost([t for t in rest if t.text not in ".,"])) == 2:
            worded = rest[1].kind == "prose" or apart and any(t.kind in ("prose", "word") for t in rest)
            if worded or apart and all(t.kind == "digit" or t.text in "().*" for t in rest):
                return (
                    row[: place - apart]
                    if row[place - 1].text not in RELATIONS and (apart or token.spaced)
                    else row
                )
    return row


def _rows(tokens: list[Token]) -> list[list[Token]]:
    """The rows, each joined to the one above where it only carries on a long formula."""
    rows: list[list[tuple[Token, int]]] = [[]]
    environments = 0
    for token, depth in _depths(_without_layout(tokens)):
        if token.text.startswith((r"\begin{", r"\end{")):
            environments += _nesting(token.text)
        if token.text == "\\\\" and not depth:
            rows.append([])
        elif environments > 0 or not (depth and token.text in ("&", "\\\\")):
            rows[-1].append((token, depth))
    joined: list[list[Token]] = []
    # A remark on a row of its own ends the formula above it.
    is_ended = False
    for row in _by_columns(rows):
        cells = _without_remark(_without_alignment(row))
        content = [token for token in cells if token.text != r"\quad"]
        if not content:
            is_ended |= any(token.kind == "prose" for token, _ in row)
            continue
        if content[0].text == r"\to" and any(t.text in RELATIONS for t in _outermost(content[1:])):
            cells[cells.index(content[0])] = content[0] = content[0]._replace(text=r"\implies")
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
        # Nothing is added to the 0 of an equation.
        is_closed = bool(joined) and spelled(joined[-1][-2:]) == "=0" and relation is not None
        if joined and (
            unfinished or content[0].text in _OPERATORS and not (aligned or remarked or is_closed or is_ended)
        ):
            repeated = unfinished and content[0].text == joined[-1][-1].text
            joined[-1] += content[1:] if repeated else cells
        else:
            joined.append(cells[cells.index(content[0]) :])
        is_ended = False
    return joined


def _by_columns(rows: list[list[tuple[Token, int]]]) -> list[list[tuple[Token, int]]]:
    """Two derivations side by side, of which the second runs over several rows, one after the other."""
    marks = [[n for n, (token, depth) in enumerate(row) if token.text == "&" and not depth] for row in rows]
    cuts = [own[1] if len(own) == 3 else len(row) for row, own in zip(rows, marks, strict=True)]
    seconds = [row[cut + 1 :] for row, cut in zip(rows, cuts, strict=True)]
    starts = [second[0][0].text for second in seconds if second]
    has_a_head = bool(seconds[0]) and starts[0] != "&" and bool(_relations([t for t, _ in seconds[0]]))
    if not (has_a_head and "&" in starts and all(len(own) in (0, 1, 3) for own in marks)):
        return rows
    return [*(row[:cut] for row, cut in zip(rows, cuts, strict=True)), *seconds]


def _without_alignment(row: list[tuple[Token, int]]) -> list[Token]:
    """An `&` aligns where it stands beside a relation, or is the first and parts no equations or cells."""
    relations = [n for n, (token, depth) in enumerate(row) if not depth and token.text in RELATIONS]
    marks = [n for n, (token, depth) in enumerate(row) if not depth and token.text == "&"]
    free = [
        n
        for n in marks
        if not any(t.text in (*RELATIONS, *_OPERATORS) for t, _ in row[max(n - 1, 0) : n + 2])
    ]
    if len(marks) == 1 and relations and 0 < relations[0] < marks[0] - 1 and marks[0] + 1 < relations[-1]:
        free = marks
    # After `&&`, a sign goes on with the formula, unless it starts a condition.
    free = [n for n in free if not (n + 1 in marks and n + 1 not in free and relations and relations[-1] < n)]
    tokens = []
    for place, (token, _) in enumerate(row):
        is_past_one = relations and 0 < relations[0] < place and (place < relations[-1] or free[1:])
        if place not in marks:
            tokens.append(token)
        elif place in free and tokens and (place != marks[0] or is_past_one):
            tokens.append(token._replace(text=";"))
    while tokens and tokens[-1].text == r"\quad":
        tokens.pop()
    return tokens


def clauses(tokens: list[Token]) -> list[Clause]:
    found: list[Clause] = []
    lead = ""
    for row in map(_with_phrases, _rows(tokens)):
        piece: list[Token] = []
        first = True
        for place, (token, depth) in enumerate([*_depths(row), (Token(";", 0), 0)]):
            if depth or not _is_break(row, place, token, piece):
                if token.text != r"\quad":
                    piece.append(token)
                continue
            if piece:
                found.append(_clause(piece, lead.strip(), first))
                piece, lead, first = [], "", False
            lead += f" {token.text}" * (token.text != r"\quad" and place < len(row))
            first &= token.kind != "prose"
        # Words at the end of a row are a remark on it.
        lead = " ".join(word for word in lead.split() if word in (",", r"\implies", r"\iff"))
    return found


def _with_phrases(row: list[Token]) -> list[Token]:
    r"""`\text{variance of } x = 5` gives no value to x: the words and the formula name one quantity."""
    if "prose" not in [token.kind for token in row]:
        return row
    outermost = [place for place, (_, depth) in enumerate(_depths(row)) if not depth]
    for start in (n for n in outermost if _takes_an_object(row[n], is_first=not n)):
        end = next((n for n in outermost if n > start and row[n].text in (*RELATIONS, *_BREAKS)), start)
        if end > start + 1 and row[end].text in ("=", ":=", r"\approx", r"\propto"):
            name = row[start]._replace(text=" ".join(t.text for t in row[start:end]), end=row[end - 1].end)
            return [*row[:start], name, *_with_phrases(row[end:])]
    return row


def _takes_an_object(token: Token, is_first: bool) -> bool:
    words = token.text.lower().split() if token.kind == "prose" else []
    if not words or words[0] in CONNECTIVES or words[0][0] in "([":
        return False
    prepositions = ("of", "for", "under", "between", "in", "at") if is_first else ("of",)
    return words[-1] in prepositions or token.text.count("(") > token.text.count(")")


def _is_break(row: list[Token], place: int, token: Token, piece: list[Token]) -> bool:
    if token.kind != "prose" and token.text not in _BREAKS and token.text != r"\quad":
        return False
    before, after = row[place - 1 : place], row[place + 1 : place + 2]
    if token.text == "," and place < len(row):
        earlier, later = (_relations(tokens) for tokens in (piece, row[place:]))
        if earlier[:1] == [r"\perp"] and not later or later[:1] and later[0] in _OF_LISTS and _is_list(piece):
            return False
    if token.kind == "prose" and token.text.lower() not in CONNECTIVES:
        # Words name a quantity where they are all of a side, or a factor.
        neighbours = [other.text for other in [*piece[-1:], *after]]
        signs = (*RELATIONS, *(_OPERATORS if r"\cdot" in neighbours else ()))
        if neighbours and all(text in signs for text in neighbours):
            return False
    if token.text == ".":
        # TeX drops a plain space, but it tells `4. (a remark)` from `0.(3)`.
        opens = spelled(after) == "(" and after[0].at == token.end
        recurs = (opens or spelled(after) in (r"\bar", r"\dot")) and [t.kind for t in before] == ["digit"]
        return not (after and (after[0].kind == "digit" or recurs) and not after[0].spaced)
    if token.note == "gap" and not (_relations(piece) and _relations(row[place:])):
        return False
    if token.text == r"\quad":
        return not any(other.text in (*_OPERATORS, *RELATIONS) for other in before + after)
    return True


def _relations(tokens: list[Token]) -> list[str]:
    return [token.text for token in _outermost(tokens) if token.text in RELATIONS]


def _is_list(piece: list[Token]) -> bool:
    """Whether the piece may be the start of a list of variables, or of conditions after a bar."""
    return bool(piece) and (not _relations(piece) or _has_bar(piece))


def _has_bar(tokens: list[Token]) -> bool:
    return sum(token.text in ("|", r"\mid", r"\lvert", r"\rvert") for token in _outermost(tokens)) == 1


def is_an_ellipsis(side: Sequence[Token]) -> bool:
    return bool(side) and all(token.text in (r"\dots", r"\vdots") for token in side)


def _clause(tokens: list[Token], lead: str, starts_row: bool) -> Clause:
    clause, side = Clause(lead, starts_row=starts_row), []
    depths = _depths(tokens)
    as_list = any(token.text in _OF_LISTS for token, depth in depths if not depth)
    for token, depth in depths:
        # In `X | Z = 1 ~ law`, the equation is a condition on the left side.
        given = as_list and not clause.relations and token.text == "=" and _has_bar(side)
        if depth or token.text not in RELATIONS or given:
            side.append(token)
            continue
        is_doubled = not side and {token.text, spelled(clause.relations[-1:])} <= {"=", r"\propto"}
        is_elided = is_an_ellipsis(side) and not any(s.node.is_name for s in clause.sides[-1:])
        if clause.relations and (is_elided or is_doubled):
            # `a = \dots = b` claims a = b, and `a \le \dots = b` a bound. A row may repeat the last sign.
            clause.relations[-1], side = (
                token if clause.relations[-1].text == "=" else clause.relations[-1],
                [],
            )
            continue
        if side or clause.relations:
            clause.sides.append(Side.of(side, as_list) if side else _missing(token))
        else:
            clause.continues = True
        clause.relations.append(token)
        side = []
    clause.sides.append(Side.of(side, as_list) if side else _missing(tokens[-1]))
    return clause


def _missing(token: Token) -> Side:
    return Side((token,), NOTHING, Unreadable(f"a side of `{token.text}` is missing", token.at))
