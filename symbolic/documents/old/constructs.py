"""The grammar of numbers, fractions, derivatives, integrals and cases."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from symbolic.documents.old import scripts
from symbolic.documents.old.tree import NOTHING, Node, term, unbraced
from symbolic.syntax.scanning import Token, Unreadable, spelled

if TYPE_CHECKING:
    from symbolic.documents.old.grammar import Parser


def number(parser: Parser) -> Node:
    at, text = parser.peek().at, ""
    while True:
        if (
            parser.peek().kind == "digit"
            and not (text and parser.peek().spaced)
            or parser.peek().text == "."
            and "." not in text
            and parser.peek(1).kind == "digit"
        ):
            text += parser.pop().text
        elif text and spelled(parser.tokens[parser.next : parser.next + 3]) == "{,}":
            parser.next += 3
            digits = next(n for n in count() if parser.peek(n).kind != "digit")
            text += "" if digits == 3 and text != "0" or "." in text else "."
        else:
            return Node("number", text, at=at)


def hypergeometric(parser: Parser) -> Node:
    at = parser.peek().at
    parser.next += 1 if parser.peek().text == "_" else 3
    upper = spelled(parser.script())
    if not (parser.take("F") and parser.take("_")):
        raise Unreadable("cannot read a subscript that follows nothing", at)
    return Node("word", "hyper", (Node("label", upper), Node("label", spelled(parser.script()))), at)


def fraction(parser: Parser, at: int) -> Node:
    top, bottom = parser.script(), parser.script()
    marked = top and len(bottom) > 1 and top[0].text == bottom[0].text in ("d", r"\partial")
    if marked and bottom[1].text not in ("+", "-", "^", "_"):
        return _derivative(parser, top, bottom, at)
    return Node("frac", "", (unbraced(parser.inside(top)), unbraced(parser.inside(bottom))), at)


def _derivative(parser: Parser, top: list[Token], bottom: list[Token], at: int) -> Node:
    above = type(parser)(top[1:], parser.depth)
    order = spelled(above.script()) if above.take("^") else "1"
    starts = [n for n, token in enumerate(bottom) if token.text == top[0].text]
    ends = [*starts[1:], len(bottom)]
    variables = [unbraced(parser.inside(bottom[a + 1 : b])) for a, b in zip(starts, ends, strict=True)]
    if order != str(len(variables)):
        variables = [repeated for variable in variables for repeated in _repeated(variable)]
    if order != str(len(variables)):
        raise Unreadable("the orders above and below this derivative differ", at)
    rest = above.tokens[above.next :]
    return Node("derivative", "", (unbraced(parser.inside(rest)) if rest else NOTHING, *variables), at)


def integral(parser: Parser, at: int, twice: bool) -> Node:
    below, above = scripts.limits(parser)
    parser.integrals += 1
    variable = _differential(parser) if parser.at_differential() else NOTHING
    if twice:
        body = integral(parser, at, twice=False)
    elif variable:
        body = parser.term() if parser.goes_on() else Node("number", "1")
    else:
        start = parser.next
        body = parser.term()
        if (moved := _without_differential(body)) and not parser.at_differential():
            body, variable = moved
        else:
            parser.next = parser.next if parser.at_differential() else start
            body = body if parser.at_differential() else parser.expression()
    parser.integrals -= 1
    if not variable and not parser.at_differential():
        raise parser.trouble("a differential such as dx")
    return Node("integral", "", (below, above, body, variable or _differential(parser)), at)


def _differential(parser: Parser) -> Node:
    parser.pop()
    return parser.factor()


def cases(parser: Parser, at: int) -> Node:
    parts = []
    while not parser.take(r"\end{cases}", r"\end{array}"):
        parts.append(parser.expression())
        while parser.take("&", ",", ";", "."):
            pass
        words = parser.pop().text.strip(" .,").lower() if parser.peek().kind == "prose" else "if"
        if words in ("otherwise", "else", "elsewhere", "o.w", "o/w") or parser.take("elsewhere"):
            parts.append(NOTHING)
        elif words in ("if", "for", "when"):
            parts.append(parser.condition())
        else:
            raise Unreadable(f"cannot read the condition `{words}`", parser.peek(-1).at)
        while parser.take("\\\\", ",", ".", ";"):
            pass
    return Node("cases", "", tuple(parts), at)


def _repeated(variable: Node) -> list[Node]:
    """`dx^2` under a second derivative is x twice."""
    if variable.kind == "power" and variable.args[1].text in tuple("23456"):
        return [variable.args[0]] * int(variable.args[1].text)
    return [variable]


def _without_differential(body: Node) -> tuple[Node, Node] | None:
    r"""The integrand and the variable of `\int \frac{dx}{x}`."""
    last = body.factors[-1]
    top = last.args[0].factors if last.kind == "frac" else ()
    if len(top) < 2 or top[-2].text != "d" or not top[-1].is_name:
        return None
    fraction = replace(last, args=(term(top[:-2] or [Node("number", "1")]), last.args[1]))
    return term([*body.factors[:-1], fraction]), top[-1]
