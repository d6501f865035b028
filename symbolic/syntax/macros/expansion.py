"""The expander: it runs definitions, macros and conditionals, and hands on every other token."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import resources

from symbolic.syntax.macros.conditionals import CONDITIONALS, conditional, opens_conditional, spelled_name
from symbolic.syntax.macros.definitions import DEFINERS
from symbolic.syntax.macros.machine import Machine, Primitive
from symbolic.syntax.macros.parameters import arguments, filled
from symbolic.syntax.macros.stream import Lost, Stream, is_command, name_of, tokens_of
from symbolic.syntax.macros.table import Macro, Macros, commands, environment
from symbolic.syntax.scanning import Token, Unreadable

MAX_EXPANSION = 100_000
_RELAX = Token(r"\relax", 0)
# LaTeX's own commands take a macro whole, as in `\frac\a\b`, before it is expanded.
_ARGUMENTS = dict.fromkeys(
    commands("frac dfrac tfrac cfrac binom dbinom tbinom overset underset stackrel"), 2
)
_ARGUMENTS |= dict.fromkeys(
    commands(
        "hat widehat bar overline tilde widetilde vec dot ddot check underline underbrace overbrace boxed "
        "mathbf mathrm mathcal mathbb mathsf mathit boldsymbol pmb operatorname text"
    ),
    1,
)


class Expander:
    r"""`\begin{name}` and `\end{name}` come out as one token, of the kind `begin` or `end`, whose text is
    the name. The author's code for an environment comes out between the two."""

    def __init__(self, macros: Macros, stream: Stream, math: bool = False) -> None:
        self.macros, self.stream, self.math = macros, stream, math
        self.conditionals: list[bool] = []
        # The first macro that was expanded at each offset: the one that the author wrote there.
        self._written: dict[int, str] = {}

    def next(self) -> Token | None:
        r"""The next token to typeset, which is \relax where a command was run or expanded.

        After `Unreadable`, it goes on behind the command at fault.
        """
        stream = self.stream
        stream.taken = []
        token = stream.next()
        if token is None or not is_command(token):
            return token and self._grouped(token)
        try:
            if token.text in DEFINERS:
                DEFINERS[token.text](self, token)
            elif not self.expand(token):
                return self._typeset(token)
        except Lost:
            raise
        except Unreadable:
            self.give_back()
            raise
        except RecursionError:
            raise self._endless(token) from None
        return _RELAX

    def give_back(self) -> None:
        """Undo all that the last command has read."""
        self.macros.spend(-1, len(self.stream.taken))
        self.macros.fault(len(self.stream.taken))
        self.stream.give_back(1)

    def _grouped(self, token: Token) -> Token:
        if token.kind == "end":
            self.macros.close(token.text)
        elif token.text == "{":
            self.macros.open("{")
        elif token.text == "}":
            self.macros.close("{")
        return token

    def _typeset(self, token: Token) -> Token | None:
        if token.text in (r"\begin", r"\end"):
            name = name_of(self.fully(self.stream.argument())) or "?"
            marker = Token(name, token.at, token.text[1:], end=self._end())
            return self._begin(marker) if marker.kind == "begin" else self._finish(marker)
        if self.math and token.text in _ARGUMENTS:
            self._brace_macros(_ARGUMENTS[token.text])
        elif token.text in (r"\begingroup", r"\endgroup"):
            (self.macros.open if token.text == r"\begingroup" else self.macros.close)(r"\begingroup")
        return token

    def _end(self) -> int:
        return max(self.stream.taken[0].end, self.stream.taken[-1].end)

    def _brace_macros(self, count: int) -> None:
        stream, tokens = self.stream, []
        while count and stream.peek() not in ("", "}", "*", "["):
            start, count = len(stream.taken), count - 1
            if stream.peek() == "{" and not count:
                break
            first = [*stream.argument(), stream.taken[-1]][0]
            whole = stream.taken[start:]
            bare = (
                whole[-1].text != "}"
                and (macro := self.macros.get(first.text, True))
                and not macro.parameters
            )
            tokens += [first._replace(text="{"), first, first._replace(text="}")] if bare else whole
        self.macros.spend(-1, len(tokens))
        stream.push(tokens)

    def environment(self, name: str) -> Macro | None:
        r"""An environment's definition, which may be a pair of commands such as \foo and \endfoo."""
        opening, closing = self.macros.own.get(f"\\{name}"), self.macros.own.get(f"\\end{name}")
        pair = opening and closing and replace(opening, closing=closing.body)
        return self.macros.get(environment(name)) or (
            None if self.macros.is_defined(environment(name)) else pair
        )

    def _begin(self, marker: Token) -> Token:
        name, macro = marker.text, self.environment(marker.text) or Macro()
        if macro.verbatim:
            if not self.stream.skip_verbatim(f"\\end{{{name}}}"):
                raise Lost(f"this {name} environment is never closed", marker.at)
            return marker._replace(text=" ", kind="mark")
        values = arguments(self.stream, macro.parameters, name)
        self._insert(marker, filled(macro.body, values, marker.at, self._end()))
        self.macros.open(name)
        if macro.closing:
            self.macros.define(f"\\end{{{name}}}", Macro(filled(macro.closing, values, -1, -1)))
        return marker

    def _finish(self, marker: Token) -> Token | None:
        closing = self.macros.own.pop(f"\\end{{{marker.text}}}", None)
        code = (
            [t._replace(at=marker.at, end=marker.end) if t.at < 0 else t for t in closing.body]
            if closing
            else []
        )
        self._insert(marker, [*code, marker])
        return _RELAX

    def expand(self, token: Token) -> bool:
        """Replace a token that was just taken by its expansion, if it has one."""
        name = token.text
        if name[0] != "\\":
            return False
        self.stream.taken = [token]
        macro = None if token.kind == "fixed" else self.macros.get(name, self.math)
        if macro:
            self._written.setdefault(token.at, name)
            if macro.fault:
                raise Unreadable(macro.fault, token.at)
            values = arguments(self.stream, macro.parameters, name)
            self._insert(token, filled(macro.body, values, token.at, self._end()))
        elif primitive := _EXPANDABLE.get(name):
            primitive(self, token)
        elif name.startswith(r"\if") and opens_conditional(self, name):
            conditional(self, token)
        else:
            return False
        return True

    def _insert(self, use: Token, tokens: Sequence[Token]) -> None:
        if self.macros.spend(use.at, len(tokens) + 10) > MAX_EXPANSION + 20 * (self._end() - use.at):
            raise self._endless(use)
        self.stream.push(tokens)

    def _endless(self, use: Token) -> Lost:
        end, name = max(use.end, self._end()), self._written.get(use.at, use.text)
        self.macros.fault(MAX_EXPANSION)
        self.stream.drop_while(lambda token: use.at <= token.at < end)
        fault = f"the macro {name} never ends, or grows past {MAX_EXPANSION:,} symbols"
        if name in self.macros.own:
            self.macros.own[name] = Macro(fault=fault)
        del self.conditionals[MAX_EXPANSION // 1000 :]
        return Lost(fault, use.at)

    def unexpandable(self) -> Token:
        while self.expand(token := self.stream.token(past_blanks=False)):
            pass
        return token

    def fully(self, tokens: Sequence[Token]) -> list[Token]:
        if not any(map(is_command, tokens)):
            return list(tokens)
        inner, found = Expander(self.macros, Stream(), self.math), []
        inner.stream.push(tokens)
        while token := inner.stream.next():
            if token.text in (r"\noexpand", r"\protect", r"\unexpanded") and inner.stream.peek():
                found += inner.stream.argument()
            elif not inner.expand(token):
                found.append(token)
        return found


def _expand_after(tex: Machine, command: Token) -> None:
    first, second = tex.stream.token(past_blanks=False), tex.stream.token(past_blanks=False)
    tex.stream.push([first] if tex.expand(second) else [first, second])


def _for_each(tex: Machine, command: Token) -> None:
    r"""`\@each\x{a,b,...,z}{body}`, which the loops of LaTeX and of pgf are written in."""
    name, listed, body = tex.stream.argument(), tex.fully(tex.stream.argument()), tex.stream.argument()
    text = "".join(token.text + " " * token.text[1:].isalpha() for token in listed)
    text = re.sub(
        r"\b([a-zA-Z])\s*,\s*\.\.\.\s*,\s*([a-zA-Z])\b",
        lambda ends: ",".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1))),
        text,
    )
    for item in reversed(text.split(",")):
        before, after = tokens_of(r"\def"), tokens_of(f"{{{item.strip()}}}")
        tex.macros.spend(command.at, len(body) + 10)
        tex.stream.push([*filled([*before, *name, *after], [], command.at, command.end), *body])


def _require(tex: Machine, command: Token) -> None:
    use_package(tex.macros, name_of(tex.stream.argument()))


_EXPANDABLE: dict[str, Primitive] = CONDITIONALS | {
    r"\expandafter": _expand_after,
    r"\csname": lambda tex, _: tex.stream.push([spelled_name(tex)]),
    r"\require": _require,
    r"\@each": _for_each,
    r"\@code": lambda tex, _: tex.stream.skip_code(),
    r"\@standard": lambda tex, _: tex.stream.push([tex.stream.token()._replace(kind="fixed")]),
}
_PACKAGES = {
    file.name.removesuffix(".sty"): file
    for file in resources.files("symbolic.syntax.macros").joinpath("packages").iterdir()
}


@functools.cache
def _package(name: str) -> Mapping[str, Macro]:
    expander = Expander(
        Macros({}, {}), Stream(_PACKAGES[name].read_text(encoding="utf-8"), at_is_letter=True)
    )
    while expander.next():
        pass
    return expander.macros.own


def use_package(macros: Macros, name: str) -> bool:
    """Whether we have our own definitions for the package, in plain LaTeX. They are in force from here on."""
    macros.packages.add(name)
    macros.packaged |= _package(name) if name in _PACKAGES else {}
    return name in _PACKAGES


def standard_macros() -> Macros:
    return Macros({**_package("programming"), **_package("mathematics")}, _package("text"))
