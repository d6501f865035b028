"""A formula with its macros expanded, in the tokens that `scan` would give for the plain LaTeX."""

import re
from dataclasses import dataclass, field

from symbolic.syntax.macros.expansion import Expander, standard_macros
from symbolic.syntax.macros.stream import PARAGRAPH, Stream, is_command, name_of
from symbolic.syntax.macros.table import Macros, commands
from symbolic.syntax.scanning import Token, Unreadable

_COMPOUNDS = ("...", ":=", "=:", "<=", ">=")
_SILENT = commands("relax begingroup endgroup protect noexpand")
_GLUE = commands("kern mkern hskip mskip vskip")
_LENGTH = re.compile(
    r"[-+ ]*[\d.]* *(\\[a-zA-Z@]+|pt|mu|em|ex|cm|mm|in)( *(plus|minus) *[-\d.]+ *[a-z]{2,3})*"
)


@dataclass
class Formula:
    """`labels` have their offsets. `hints` are the tokens that stand for comments with a hint."""

    tokens: list[Token] = field(default_factory=list)
    labels: list[tuple[int, str]] = field(default_factory=list)
    hints: list[Token] = field(default_factory=list)
    error: Unreadable | None = None
    # How many conditionals were open before it, and how many footnotes are open in it.
    outer: int = 0
    footnotes: int = 0

    def read(self, expander: Expander) -> Token | None:
        """The expander's next token. A macro that fails costs this formula, and no more.

        Plain signs before it need no expanding, and go straight into the formula.
        """
        if not (self.footnotes or expander.conditionals) and (signs := expander.stream.signs()):
            self._append(signs[0])
            self.tokens += signs[1:]
        while True:
            try:
                return expander.next()
            except Unreadable as error:
                self.error = self.error or error

    def add(self, token: Token, expander: Expander) -> None:
        try:
            self._add(token, expander)
        except Unreadable as error:
            expander.give_back()
            self.error = self.error or error

    def _add(self, token: Token, expander: Expander) -> None:
        stream, text = expander.stream, token.text
        if token.kind == "hint":
            self.hints.append(token)
        elif token.kind in ("begin", "end") and text == "footnote":
            self.footnotes += 1 if token.kind == "begin" else -1
        elif self.footnotes or text in _SILENT:
            return
        elif (
            expander.conditionals
            and text not in ("{", "}", " ")
            and not all(expander.conditionals[self.outer :])
        ):
            self.error = self.error or Unreadable("only TeX can decide a condition in this formula", token.at)
        elif token.kind in ("begin", "end"):
            spelling = () if expander.environment(text) else (f"\\{token.kind}", *f"{{{text}}}")
            self.tokens += [Token(part, token.at, end=token.end) for part in spelling]
        elif text in (r"\label", r"\tag"):
            stream.take("*")
            self.labels.append((token.at, name_of(stream.argument()).strip("$")))
        elif text in _GLUE:
            self._glue(token, stream)
        elif token.kind == "mark" and text != PARAGRAPH and not (token.spaced or token.note):
            self._append(token)
        else:
            self._append(Token(" " if text == PARAGRAPH else text, token.at, end=token.end))

    def _glue(self, token: Token, stream: Stream) -> None:
        ahead = [t for _ in range(30) if (t := stream.next())]
        length = _LENGTH.match("".join(t.text for t in ahead))
        size = length.end() if length else 0
        while size > 0:
            size -= len(ahead.pop(0).text)
        stream.push(ahead)
        wide = length and re.match(r" *[1-9][\d.]* *(em|cm|in)", length[0])
        self._append(token._replace(text=r"\quad" if wide else " "))

    def _append(self, token: Token) -> None:
        tokens, text = self.tokens, token.text
        if text in ".:=" and tokens:
            for compound in _COMPOUNDS:
                before = tokens[1 - len(compound) :]
                if "".join(t.text for t in before) + text == compound:
                    tokens[-len(before) :] = [before[0]._replace(text=compound, end=token.end)]
                    return
        # Letters that different macros gave spell no word together.
        last = tokens[-1] if text.isalpha() and tokens and tokens[-1].text[-1].isalpha() else None
        if last and (is_command(last) or not _together(last, token)):
            tokens.append(Token(" ", last.at, end=last.end))
        tokens.append(token)


def _together(one: Token, other: Token) -> bool:
    """Whether two letters are neighbours in the source, or come from one use of a macro."""
    return one.at == other.at or one.at + 1 == other.at == other.end - 1


def formula_of(text: str, offset: int = 0, macros: Macros | None = None) -> Formula:
    """A whole text, read as mathematics. What it defines stays in `macros`, as it does in MathJax."""
    formula, expander = Formula(), Expander(macros or standard_macros(), Stream(text, offset), math=True)
    depth = expander.macros.depth
    while token := formula.read(expander):
        formula.add(token, expander)
    expander.macros.unwind(depth)
    return formula


def expanded(text: str) -> list[Token]:
    """`scan`, for a formula that may use the commands of common packages or define its own."""
    formula = formula_of(text)
    if formula.error:
        raise formula.error
    return formula.tokens
