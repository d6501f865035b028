"""The grammar of numbers, fractions, derivatives, integrals, cases and matrices."""

import re
from dataclasses import replace
from itertools import count

from symbolic.syntax import scripts
from symbolic.syntax.cursor import Cursor
from symbolic.syntax.names import UPWARD, bound_names, has_ends_alone, mentions, names_in
from symbolic.syntax.scanning import Token, Unreadable, scan, spelled
from symbolic.syntax.tokens import tokenise
from symbolic.syntax.tree import BRACES, NOTHING, Node, bare, listed, related, term

_OTHERWISE = re.compile(r"otherwise|else(where)?|o[./]?w|in other cases")
# A condition that is typed as text, words and all.
_IN_TEXT = re.compile(r"(?:if|for|when) ([A-Za-z] ?[=<>] ?-?(?:\d+|[A-Za-z]))")
_DIFFERENTIALS = ("d", r"\partial")


def number(parser: Cursor) -> Node:
    at, text = parser.peek().at, ""
    while True:
        token, after = parser.peek(), parser.peek(1)
        in_thousands = token.spaced and "." not in text and _digits(parser) == 3
        if (
            token.kind == "digit"
            and (not text or not token.spaced or in_thousands)
            or token.text == "."
            and "." not in text
            and after.kind == "digit"
        ):
            text += parser.pop().text
        elif text and token.text == "{" and spelled(parser.tokens[parser.next : parser.next + 3]) == "{,}":
            parser.next += 3
            text += "" if _digits(parser) == 3 and text != "0" or "." in text else "."
        else:
            return Node("number", text + _power_of_ten(parser, text), (), at, parser.peek(-1).end)


def _digits(parser: Cursor, ahead: int = 0) -> int:
    return next(n for n in count() if parser.peek(ahead + n).kind != "digit")


def _power_of_ten(parser: Cursor, mantissa: str) -> str:
    """The e-3 of 1e-3. Nobody multiplies Euler's number by 1 or by a decimal, but 2e-1 may be either."""
    if parser.peek().text not in ("e", "E"):
        return ""
    if braced := re.match(r".\{([-+]\d{1,3})\}", spelled(parser.tokens[parser.next : parser.next + 7])):
        parser.next += len(braced[0])
        return f"e{braced[1]}"
    sign = int(parser.peek(1).text in ("+", "-"))
    tokens = parser.tokens[parser.next - 1 : parser.next + 1 + sign + _digits(parser, 1 + sign)]
    tight = tokens[-1].at - tokens[0].at == len(tokens) - 1
    if len(tokens) < 3 + sign or not tight:
        return ""
    if sign and mantissa != "1" and "." not in mantissa and tokens[3].text != "0":
        raise Unreadable(
            "this may be a power of ten, or a multiple of e; add spaces or use 10^", tokens[1].at
        )
    if len(tokens) > 5 + sign:
        raise Unreadable("a power of ten has at most three digits", tokens[1].at)
    parser.next += len(tokens) - 1
    return spelled(tokens[1:])


def hypergeometric(parser: Cursor) -> Node:
    at = parser.peek().at
    parser.next += 1 if parser.peek().text == "_" else 3
    upper = spelled(parser.script())
    if not (parser.take("F") and parser.take("_")):
        raise Unreadable("cannot read a subscript that follows nothing", at)
    return Node("word", "hyper", (Node("label", upper), Node("label", spelled(parser.script()))), at)


def fraction(parser: Cursor, at: int) -> Node:
    top, bottom = parser.script(), parser.script()
    marked = top and len(bottom) > 1 and top[0].text == bottom[0].text in (*_DIFFERENTIALS, r"\delta")
    if marked and bottom[1].text not in ("+", "-", "^", "_") and spelled(top[1:2]) not in ("+", "-", "_"):
        if top[0].text == r"\delta":
            raise Unreadable("a functional derivative is not read", at)
        return _derivative(parser, top, bottom, at)
    return Node("frac", "", (parser.inside(top), parser.inside(bottom)), at)


def _derivative(parser: Cursor, top: list[Token], bottom: list[Token], at: int) -> Node:
    above = parser.over(top[1:])
    order = spelled(above.script()) if above.take("^") else "1"
    starts = [
        n
        for n, t in enumerate(bottom)
        if t.text == top[0].text and spelled(bottom[n - 1 : n]) not in ("_", "^")
    ]
    ends = [*starts[1:], len(bottom)]
    variables = [parser.inside(bottom[a + 1 : b]) for a, b in zip(starts, ends, strict=True)]
    if order != str(len(variables)):
        variables = [repeated for variable in variables for repeated in _repeated(variable)]
    if len(variables) == 1 and all(factor.is_name for factor in variables[0].factors) and order != "1":
        variables = list(variables[0].factors)  # The second sign is often left out.
    if order != str(len(variables)):
        raise Unreadable("the orders above and below this derivative differ", at)
    rest = above.tokens[above.next :]
    return Node("derivative", "", (parser.inside(rest) if rest else NOTHING, *variables), at)


def with_slashed_derivatives(factors: list[Node]) -> list[Node]:
    """The factors, with each `dy/dx` and `d/dx` made one."""
    if len(factors) > 2 and factors[-2].is_mark("/") and _opens_with_d(factors[0], factors[-1]):
        factors = [*factors[:-1], *bare(factors[-1]).factors]
    for slash, (mark, below, x) in enumerate(zip(factors, factors[1:], factors[2:], strict=False)):
        is_marked = mark.is_mark("/") and below.text in _DIFFERENTIALS and not below.args and x.core.is_name
        if is_marked and (starts := [n for n in range(slash) if factors[n].core == below]):
            sign, above = factors[starts[-1]], factors[starts[-1] + 1 : slash]
            variables = [x] if sign == below else _repeated(x)
            if sign != below and sign.args[1].text != str(len(variables)):
                raise Unreadable("the orders above and below this derivative differ", sign.at)
            slope = Node("derivative", "", (term(above) if above else NOTHING, *variables), sign.at, x.end)
            return with_slashed_derivatives([*factors[: starts[-1]], slope, *factors[slash + 3 :]])
    return factors


def _opens_with_d(*nodes: Node) -> bool:
    return all(bare(node).factors[0].text in _DIFFERENTIALS for node in nodes)


def as_derivative(fraction: Node) -> Node:
    r"""`{dy \over dx}`, if the fraction is such a one."""
    top, bottom = fraction.args
    joined = with_slashed_derivatives([*top.factors, Node("mark", "/"), *bottom.factors])
    return joined[0] if len(joined) == 1 else fraction


def _repeated(variable: Node) -> list[Node]:
    """`dx^2` under a second derivative is x twice."""
    if variable.kind == "power" and variable.args[1].text in tuple("23456"):
        return [variable.args[0]] * int(variable.args[1].text)
    return [variable]


def integral(parser: Cursor, at: int, signs: int) -> Node:
    """One sign takes all the differentials that no other sign is waiting for."""
    below, above = scripts.limits(parser)
    while parser.peek().text == r"\dots" and parser.peek(1).text == r"\int":
        parser.next += 2
        scripts.limits(parser)
    parser.integrals += 1
    variable = _differential(parser) if parser.at_differential() else NOTHING
    if signs > 1:
        body = integral(parser, at, signs - 1)
        body = replace(body, args=(below, above, *body.args[2:])) if above else body
    elif variable:
        body = parser.term() if parser.goes_on() else Node("number", "1")
    else:
        body, variable = _integrand(parser)
    parser.integrals -= 1
    if not variable and parser.at_differential():
        variable = _differential(parser)
    if above and below.marks == ("=",) and variable in (NOTHING, below.items[0]):
        variable, below = below.items
        above = _upper_limit(above, variable)
    is_single = not (parser.at_differential() and not parser.integrals) and all(
        p.kind != "integral" for p in body.walk()
    )
    if not above and is_single and (ends := _ends_of(below, variable)):
        below, above = ends
    node = Node("integral", "", (below, above, body, variable), at)
    while variable and not parser.integrals and (parser.at_differential() or _dots_lead_on(parser)):
        if parser.take(r"\dots"):
            first = node.args[3]
            node = replace(
                node, args=(*node.args[:3], listed([first, Node("mark", r"\dots"), _differential(parser)]))
            )
        else:
            inner = replace(node, args=(below if above else NOTHING, *node.args[1:]))
            node = Node(
                "integral", "", (below if above else NOTHING, above, inner, _differential(parser)), at
            )
    return node


def _upper_limit(above: Node, variable: Node) -> Node:
    """The n of `^{i=n}`."""
    return above.items[1] if above.marks == ("=",) and above.items[0] == variable else above


def _ends_of(region: Node, x: Node) -> tuple[Node, Node] | None:
    """The limits that `x > a` or `0 < x < 1` gives a plain letter."""
    ways = {UPWARD.get(mark) for mark in region.marks}
    if region.kind != "relation" or ways not in ({True}, {False}) or x.is_bold or region.items.count(x) != 1:
        return None
    items = region.items if ways == {True} else region.items[::-1]
    lower, upper = items[: items.index(x)], items[items.index(x) + 1 :]
    if lower[1:] or upper[1:] or any(x.core in end.walk() for end in (*lower, *upper)):
        return None
    # Ends in the wrong order leave a region empty, whereas limits would change the sign.
    plain = [float(end.text) for end in (*lower, *upper) if re.fullmatch(r"\d*\.?\d+", end.text)]
    if lower and upper and not (len(plain) == 2 and plain[0] <= plain[1]):
        return None
    infinity = Node("number", r"\infty")
    return next(iter(lower), term([infinity], "-")), next(iter(upper), infinity)


def with_plain_range(below: Node, above: Node) -> tuple[Node, Node]:
    r"""`i = 1, \dots, n` and `i = 1:n` as two limits, and `x = 0, 1` as a set."""
    first, *rest = below.items if below.kind == "group" else [below]
    if first.marks != ("=",) or not first.items[0].is_name:
        return below, above
    if above:
        return below, _upper_limit(above, first.items[0])
    if not rest or any(item.is_condition for item in rest):
        return below, above
    start, *_, last = values = [first.items[1], *rest]
    is_next = len(values) == 4 and start.text.isdigit() and values[1].text == str(int(start.text) + 1)
    if not last.is_dots and (below.marks == (":",) or values[-2].is_dots and (len(values) == 3 or is_next)):
        return first, last
    if set(below.marks) == {","} and all(value.kind == "number" for value in values):
        return related(first.items[0], r"\in", replace(listed(values), text=r"\{ \}")), above
    return below, above


def with_indices_shown(factors: list[Node]) -> list[Node]:
    r"""`\sum_1^n x_i` as `\sum_{i=1}^n x_i`, where one such index follows, or one for each sign."""
    shown, places = list(factors), [n for n, factor in enumerate(factors) if has_ends_alone(factor)]
    for turn, place in enumerate(places):
        sign, rest = factors[place], term(factors[place + 1 :] or [NOTHING])
        taken = {x for before in factors[:place] for x in bound_names(before)}
        scripts = names_in(*(piece for name in names_in(rest) for piece in name.args))
        indices = [i for i in scripts if i.text in ("i", "j") and mentions(rest, i) and i not in taken]
        if len(indices) in (1, len(places)):
            index = indices[min(turn, len(indices) - 1)]
            shown[place] = replace(sign, args=(related(index, "=", sign.args[0]), sign.args[1]))
    return shown


def _dots_lead_on(parser: Cursor) -> bool:
    return parser.peek().text == r"\dots" and parser.peek(1).text == "d"


def _integrand(parser: Cursor) -> tuple[Node, Node]:
    """What stands before the differential, and the variable where that is written inside."""
    start = parser.next
    body = parser.term()
    if parser.at_differential():
        return body, NOTHING
    if found := _without_differential(body):
        return found
    end, parser.next = parser.next, start
    longer = parser.expression()
    if parser.at_differential():
        return longer, NOTHING
    parser.next = end
    return body, NOTHING


def _differential(parser: Cursor) -> Node:
    """The variable after a d, or the F(x) of dF(x)."""
    parser.pop()
    if parser.take("^"):
        parser.script()
    variable = parser.factor()
    inside = parser.tokens[parser.next : parser.next + 2]
    if (
        variable.is_name
        and spelled(inside[:1]) == "("
        and not inside[0].spaced
        and inside[-1].kind == "letter"
    ):
        start, brackets = parser.next, parser.factor()
        if brackets.is_bracket and brackets.items[0].is_name:
            return term([variable, brackets])
        parser.next = start
    return variable


def _without_differential(body: Node) -> tuple[Node, Node] | None:
    r"""The integrand and the variable of `\int \frac{dx}{x}`, `\int {f dx}` and `\int f \mu(dx)`."""
    *before, last = body.factors
    inner = last.args[0] if last.kind in ("frac", "group") else NOTHING
    top = inner.factors
    if len(top) < 2 or top[-2].text != "d" or not top[-1].core.is_name:
        return None
    if last.kind == "group" and last.text != BRACES and len(top) == 2 and before and before[-1].is_name:
        measure = term([before[-1], replace(last, args=(top[-1], *last.args[1:]))])
        return term(before[:-1] or [Node("number", "1")]), measure
    rest = term(top[:-2] or [Node("number", "1")])
    return term([*before, replace(last, args=(rest, *last.args[1:]))]), top[-1]


def cases(parser: Cursor, at: int) -> Node:
    parts = []
    for row in rows(parser):
        line = parser.over([token for cell in row for token in [*cell, Token(",", at)]])
        parts.append(line.expression())
        while line.take(",", ";", ".", ":"):
            pass
        words = line.pop().text.strip(" .,").lower() if line.peek().kind == "prose" else "if"
        rest = line.tokens[line.next :]
        while rest and rest[-1].text in (",", ".", ";"):
            rest.pop()
        if _OTHERWISE.fullmatch(words) or _OTHERWISE.fullmatch(spelled(rest)):
            parts.append(NOTHING)
        elif words in ("if", "for", "when") and rest:
            parts.append(parser.inside(rest))
        elif not rest and (typed := _IN_TEXT.fullmatch(line.peek(-1).text.strip(" .,"))):
            place = {"at": line.peek(-1).at, "end": line.peek(-1).end}
            parts.append(parser.inside([token._replace(**place) for token in tokenise(scan(typed[1]))]))
        else:
            raise Unreadable(f"cannot read the condition `{words}`", line.peek(-1).at)
    if not parts:
        raise Unreadable("there are no cases", at)
    return Node("cases", "", tuple(parts), at)


def matrix(parser: Cursor, brackets: str, at: int) -> Node:
    cells = rows(parser)
    if not cells or any(t.text in (r"\vdots", r"\ddots", r"\dots") for row in cells for c in row for t in c):
        return Node("label", spelled([t for row in cells for cell in row for t in cell]), at=at)
    return Node("matrix", brackets, tuple(listed([parser.inside(c) for c in row]) for row in cells), at)


def rows(parser: Cursor) -> list[list[list[Token]]]:
    """The cells of each row that is not empty, up to the end of the environment."""
    found: list[list[list[Token]]] = [[[]]]
    depth = 0
    while depth or not parser.peek().text.startswith(r"\end{"):
        token = parser.pop()
        if token.kind == "end":
            raise parser.trouble("the end of the environment")
        depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        if not depth and token.text == "\\\\":
            found.append([[]])
        elif not depth and token.text == "&":
            found[-1].append([])
        else:
            found[-1][-1].append(token)
    parser.pop()
    return [row for row in found if any(token.text not in ",." for cell in row for token in cell)]
