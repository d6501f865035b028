"""Sentences that hold mathematics: plain text for a terminal, with the parts that a page can typeset."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from symbolic.printing.latex import latex
from symbolic.printing.lines import broken, width
from symbolic.printing.names import prose
from symbolic.printing.plain import plain_latex
from symbolic.printing.terms import claim_latex, term_latex
from symbolic.printing.text import text
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Term
from symbolic.terms.text import text as term_text

LINE = 96


@dataclass(frozen=True)
class Formula:
    """`meaning` is a claim, a term or anything that `latex` prints. Without one, `text` itself is typeset."""

    text: str
    meaning: Any = None

    @property
    def latex(self) -> str:
        if self.meaning is None:
            return plain_latex(self.text)
        if isinstance(self.meaning, Claim):
            return claim_latex(self.meaning)
        return term_latex(self.meaning) if isinstance(self.meaning, Term) else latex(self.meaning, True)


class Sentence(str):
    """Its parts in a row. A string stays words, and anything else is mathematics.

    >>> import sympy as sp
    >>> reason = Sentence("off by the factor ", sp.Symbol("theta") / 2)
    >>> reason
    'off by the factor theta/2'
    >>> print(reason.shown(str.upper, "${}$".format))
    OFF BY THE FACTOR $\\frac{\\theta}{2} $
    """

    pieces: tuple[str | Formula, ...]

    def __new__(cls, *parts: Any) -> Sentence:
        pieces = tuple(piece for part in parts for piece in _pieces(part) if piece)
        sentence = super().__new__(cls, "".join(p if isinstance(p, str) else p.text for p in pieces))
        sentence.pieces = pieces
        return sentence

    @classmethod
    def joined(cls, between: str, parts: Iterable[Any]) -> Sentence:
        return cls(*[each for part in parts for each in (between, part)][1:])

    def removeprefix(self, prefix: str, /) -> str:
        first, *rest = self.pieces or [""]
        return Sentence(first.removeprefix(prefix) if isinstance(first, str) else first, *rest)

    def shown(self, words: Callable[[str], str], formula: Callable[[str], str]) -> str:
        """With the words, and the LaTeX of each formula, marked up by these two functions."""
        return "".join(words(run) if is_words else formula(run) for is_words, run in self._runs())

    def _runs(self) -> Iterator[tuple[bool, str]]:
        for is_words, run in groupby(self.pieces, lambda piece: isinstance(piece, str)):
            yield is_words, "".join(p if isinstance(p, str) else f"{p.latex} " for p in run)

    def rows(self) -> list[str]:
        """Math-mode LaTeX, in rows that fit a line."""
        rows, used = [""], 0.0
        for is_words, run in self._runs():
            for part in re.split("(?<= )", run.replace("`", "'")) if is_words else broken(run, 1.3 * LINE):
                size = len(part) if is_words else width(part)
                # Punctuation stays with what it follows.
                if used and used + size > LINE and size > 2:
                    rows, used = [*rows, ""], 0.0
                used += size
                shown = prose(part) if is_words else f"{{{part.strip()}}}"
                joins = rows[-1].endswith(" }") and shown.startswith(r"\text{")
                rows[-1] = rows[-1][:-1] + shown.removeprefix(r"\text{") if joins else rows[-1] + shown
        return rows


def _pieces(part: Any) -> tuple[str | Formula, ...]:
    if isinstance(part, Sentence):
        return part.pieces
    if isinstance(part, str | Formula):
        return (part,)
    return (Formula(term_text(part) if isinstance(part, Term) else text(part, exact=True), part),)
