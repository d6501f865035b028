"""How a macro takes its arguments. The kinds of parameter are those of xparse, which cover all others."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from symbolic.syntax.macros.stream import Stream, name_of
from symbolic.syntax.scanning import Token, Unreadable

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"
_BRACKETS = {"o": ("[", "]"), "g": ("{", "}")}


class Parameter(NamedTuple):
    """`marks` are the tokens that delimit or announce it. A `prefix` must be there, and is no argument."""

    kind: Literal["mandatory", "optional", "flag", "scripts", "until", "prefix", "body"]
    marks: Sequence[str] = ()
    default: Sequence[Token] = (Token(NO_VALUE, 0),)


MANDATORY = Parameter("mandatory")


def of_signature(signature: Sequence[Token]) -> list[Parameter]:
    """The parameters of an xparse signature, such as `s O{1} m`."""
    stream, found = Stream(), []
    stream.push(signature)
    while stream.peek():
        letter = stream.token().text
        kind = letter.lower()
        if letter == "m":
            found.append(MANDATORY)
        elif kind in "ogdr":
            marks = _BRACKETS.get(kind) or (stream.token().text, stream.token().text)
            optional = Parameter("optional", marks)
            found.append(optional._replace(default=stream.argument()) if letter.isupper() else optional)
        elif letter in "st":
            found.append(Parameter("flag", ["*" if letter == "s" else stream.token().text]))
        elif letter in "eu":
            marks = [token.text for token in stream.argument()]
            found.append(Parameter("scripts" if letter == "e" else "until", marks))
        elif letter == "b":
            found.append(Parameter("body"))
        elif letter not in "+!":
            raise Unreadable(f"its argument type {letter} is not supported")
    return found


def of_pattern(pattern: Sequence[Token]) -> list[Parameter]:
    r"""The parameters of a \def, from a pattern such as `(#1|#2)`."""
    runs: list[list[str]] = [[]]
    texts = iter(token.text for token in pattern)
    for text in texts:
        if text != "#":
            runs[-1].append(text)
        elif next(texts, None):
            runs.append([])
    prefix = [Parameter("prefix", runs[0])] if runs[0] else []
    return prefix + [Parameter("until", run) if run else MANDATORY for run in runs[1:]]


def arguments(stream: Stream, parameters: Sequence[Parameter], name: str) -> list[Sequence[Token]]:
    """The arguments that follow a use of the command or environment `name`."""
    use, values = stream.taken[0], []

    def supplied(tokens: Sequence[Token]) -> list[Token]:
        return [token._replace(at=use.at, end=use.end) for token in tokens]

    for kind, marks, default in parameters:
        if kind == "mandatory":
            values.append(stream.argument())
        elif kind == "optional":
            value = stream.optional(*marks)
            values.append(supplied(default) if value is None else value if "{" in marks else _bare(value))
        elif kind == "flag":
            values.append(supplied([Token(TRUE if stream.take(marks[0]) else FALSE, 0)]))
        elif kind == "scripts":
            scripts: dict[str, list[Token]] = {}
            while stream.peek() in set(marks) - set(scripts):
                mark = stream.token().text
                scripts[mark] = stream.argument()
            values += [scripts.get(mark, supplied(default)) for mark in marks]
        elif kind == "until":
            values.append(_bare(stream.until(marks)))
        elif kind == "body":
            values.append(stream.body(name))
        elif not all(stream.take(mark) for mark in marks if mark != " "):
            raise Unreadable(f"this use of {name} does not match its definition", use.at)
    return values


def _bare(tokens: list[Token]) -> list[Token]:
    """TeX takes the braces off a delimited argument that is one group."""
    depth = 0
    for token in tokens[:-1]:
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0:
            return tokens
    return tokens[1:-1] if depth else tokens


def template(body: Sequence[Token]) -> list[Token]:
    """A definition's body, with each `#1` as one token and each `##` as `#`."""
    found, tokens = [], iter(body)
    for token in tokens:
        if token.text == "#":
            token = next(tokens, token)
            token = token._replace(kind="parameter") if token.text in "123456789" else token
        if token.kind != "hint":
            found.append(token)
    return found


def filled(body: Sequence[Token], values: Sequence[Sequence[Token]], at: int, end: int) -> list[Token]:
    """What a body adds spans the macro's whole use, and arguments keep their own places."""
    found: list[Token] = []
    for token in body:
        if token.kind != "parameter":
            found.append(Token(token.text, at, token.kind, end=end))
        elif int(token.text) <= len(values):
            found += values[int(token.text) - 1]
        else:
            raise Unreadable("a macro uses an argument that it does not have", at)
    return found


def counted(count: Sequence[Token] | None, default: Sequence[Token] | None) -> list[Parameter]:
    r"""The parameters of \newcommand, from its two optional arguments."""
    digit = name_of(count)
    found = [MANDATORY] * (int(digit) if digit in tuple("123456789") else 0)
    return found if default is None else [Parameter("optional", "[]", default), *found[1:]]
