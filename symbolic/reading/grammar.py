"""The grammar of formulas. It finds brackets, scripts and fractions; what names mean comes later."""

from dataclasses import replace

from symbolic.reading.tokens import INDICATOR, MAX_DEPTH, Token, Unreadable, spelled
from symbolic.reading.tree import ANGLES, NOTHING, Node, term

MAX_TOKENS = 20_000
RELATIONS = r"= := =: \propto < > \le \ge \ne \in \notin \sim \approx \to \mapsto".split()
OPENING = {
    r"\langle": [r"\rangle"],
    "(": ")]",
    "[": "])",
    r"\{": [r"\}"],
    "{": "}",
    r"\lfloor": [r"\rfloor"],
    r"\lceil": [r"\rceil"],
}
CLOSING = (")", "]", r"\}", "}", r"\rfloor", r"\rceil", r"\rangle")
_SEPARATORS = (",", ";", "|", r"\mid", r"\|", ":", r"\choose", r"\over", "\\\\")
_JOINS = {r"\land": "and", "and": "and", r"\lor": "or", "or": "or"}
_ENDS = {
    *RELATIONS,
    *CLOSING,
    *_SEPARATORS,
    *_JOINS,
    "+",
    "-",
    "&",
    r"\rvert",
    r"\end{cases}",
    r"\end{array}",
}
_ACCENTS = (r"\bar", r"\hat", r"\tilde", r"\check", r"\dot", r"\breve")
_END = Token("", 0, "end")


def parse(tokens: list[Token]) -> Node:
    """The tree of one expression or condition."""
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"a formula has at most {MAX_TOKENS} symbols", tokens[0].at)
    return _Parser(tokens, 0).whole()


class _Parser:
    def __init__(self, tokens: list[Token], depth: int) -> None:
        self.tokens = [token for token in tokens if token.text != r"\quad"]
        self.next, self.depth = 0, depth
        self.bars = self.integrals = 0

    def peek(self, ahead: int = 0) -> Token:
        if self.next + ahead < len(self.tokens):
            return self.tokens[self.next + ahead]
        return _END._replace(at=self.tokens[-1].at if self.tokens else 0)

    def pop(self) -> Token:
        token = self.peek()
        self.next += 1
        return token

    def take(self, *texts: str) -> bool:
        found = self.peek().text in texts
        self.next += found
        return found

    def trouble(self, wanted: str = "") -> Unreadable:
        token = self.peek()
        found = "the end" if token.kind == "end" else f"`{token.text}`"
        return Unreadable(f"expected {wanted}, found {found}" if wanted else f"cannot read {found}", token.at)

    def whole(self) -> Node:
        node = self.condition()
        if self.peek().kind != "end":
            raise self.trouble()
        return node

    def condition(self, join: str = "or") -> Node:
        parts = []
        while not parts or _JOINS.get(self.peek().text) == join and self.pop():
            parts.append(self.condition("and") if join == "or" else self.relation())
        return parts[0] if len(parts) == 1 else Node(join, "", tuple(parts), parts[0].at)

    def relation(self) -> Node:
        if self.take(r"\lnot"):
            return Node("not", "", (self.factor(),), self.peek().at)
        parts = [self.expression()]
        while self.peek().text in RELATIONS:
            parts += [self.mark(), self.expression()]
        return parts[0] if len(parts) == 1 else Node("relation", "", tuple(parts), parts[0].at)

    def mark(self) -> Node:
        token = self.pop()
        return Node("mark", token.text, at=token.at)

    def expression(self) -> Node:
        terms = [self.term()]
        while self.peek().text in ("+", "-"):
            terms.append(self.term())
        return terms[0] if len(terms) == 1 else Node("add", "", tuple(terms), terms[0].at)

    def term(self) -> Node:
        negative = False
        while self.peek().text in ("+", "-"):
            negative ^= self.pop().text == "-"
        factors: list[Node] = []
        while not factors or self.goes_on():
            if factors and self.peek().text in (r"\cdot", "*", "/"):
                mark = self.mark()
                if not factors[-1].is_mark(r"\cdot") or mark.text == "/":  # a broken line repeats its sign
                    factors.append(mark if mark.text == "/" else replace(mark, text=r"\cdot"))
                if self.take("-"):
                    factors += [Node("group", "( )", (term([self.factor()], "-"),), mark.at)]
            elif factors and self.peek().text in ("|", r"\rvert") and self.peek(1).text in ("_", "^"):
                self.pop()
                factors = [Node("at", "", (term(factors), *self.limits()), factors[0].at)]
            else:
                factors.append(self.factor())
        if factors[-1].is_mark(r"\cdot", "/"):
            raise self.trouble("a factor")
        return term(factors, "-" if negative else "+")

    def goes_on(self) -> bool:
        token = self.peek()
        if token.text in ("|", r"\rvert") and not self.bars:
            return self.peek(1).text in ("_", "^") or token.text == "|" and self.opens_bars()
        stops = token.text == "." and self.peek(1).kind != "digit"
        ends = stops or token.text in _ENDS or token.kind in ("end", "prose")
        return not ends and not (self.integrals and self.at_differential())

    def opens_bars(self) -> bool:
        """Whether this `|` starts an absolute value, rather than meaning "given"."""
        depth = bars = 0
        for token in self.tokens[self.next + 1 :]:
            depth += (token.text in OPENING) - (token.text in CLOSING)
            if depth < 0 or depth == 0 and token.text in (",", ";", *RELATIONS):
                break
            bars += depth == 0 and token.text == "|"
        return bars % 2 == 1 and self.peek(1).text != "|"

    def at_differential(self) -> bool:
        return self.peek().text == "d" and (self.peek(1).kind == "letter" or self.peek(1).text in _ACCENTS)

    def factor(self) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unreadable(f"brackets nest more than {MAX_DEPTH} deep", self.peek().at)
        start = self.peek()
        node = self.atom()
        if node.kind not in ("operator", "integral"):
            node = self.scripts(node)
        self.depth -= 1
        return replace(node, at=start.at, spaced=start.spaced)

    def script(self) -> list[Token]:
        """The tokens of one argument: a single token, a command with its own arguments, or braces."""
        start = self.next
        if self.take("{"):
            depth = 1
            while depth:
                if self.peek().kind == "end":
                    raise self.trouble("}")
                text = self.pop().text
                depth += (text == "{") - (text == "}")
            return self.tokens[start + 1 : self.next - 1]
        if self.peek().text in (r"\frac", r"\sqrt", *_ACCENTS):
            self.factor_without_scripts()
        elif self.pop().kind == "end":
            raise self.trouble("an argument")
        return self.tokens[start : self.next]

    def factor_without_scripts(self) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unreadable(f"commands nest more than {MAX_DEPTH} deep", self.peek().at)
        node = self.atom()
        self.depth -= 1
        return node

    def inside(self, tokens: list[Token]) -> Node:
        if not tokens:
            raise Unreadable("an argument is empty", self.peek(-1).at)
        at = tokens[0].at
        return _Parser([Token("{", at), *tokens, Token("}", tokens[-1].at)], self.depth).whole()

    def argument(self) -> Node:
        return _unbraced(self.inside(self.script()))

    def limits(self) -> tuple[Node, Node]:
        found = {}
        while self.peek().text in {"_", "^"} - set(found):
            side = self.pop().text
            tokens = self.script()
            if [token.text for token in tokens[-2:]] in (["^", "+"], ["^", "-"]):
                tokens = [*tokens[:-2], tokens[-1]._replace(kind="side")]
            side_of = tokens.pop().text if tokens and tokens[-1].kind == "side" else ""
            node = _unbraced(self.inside(tokens))
            found[side] = replace(node, text=side_of) if side_of and node.kind == "relation" else node
        return found.get("_", NOTHING), found.get("^", NOTHING)

    def scripts(self, node: Node) -> Node:
        exponent = NOTHING
        for _ in range(MAX_DEPTH):
            token = self.peek()
            if token.text == "_" and node.kind == "group" and node.text in ("[ ]", "( )", ANGLES):
                below, above = self.limits()
                node, exponent = Node("at", "", (node, below, above or exponent), node.at), NOTHING
            elif token.text == "_" and node.is_name and not (node.args and node.args[0].kind != "label"):
                self.pop()
                node = replace(node, args=self.subscript(self.script()) + node.args)
            elif token.text == "'" and node.is_name:
                node = replace(node, text=node.text + self.pop().text)
            elif token.text == "'" and self.pop():
                node = Node("transpose", "", (node,), node.at)
            elif token.text == "^" and not exponent:
                self.pop()
                node, exponent = self.superscript(node, self.script())
            elif self.take(r"\%"):
                node = Node("frac", "", (node, Node("number", "100")), node.at)
            elif self.take("!"):
                if self.peek().text == "!":
                    raise self.trouble()
                node, exponent = Node("factorial", "", (_raised(node, exponent),), node.at), NOTHING
            else:
                return _raised(node, exponent)
        raise self.trouble()

    def subscript(self, tokens: list[Token]) -> tuple[Node, ...]:
        label = (Node("label", spelled(tokens).replace("\\", ""), at=self.peek(-1).at),)
        try:
            node = _unbraced(self.inside(tokens))
        except Unreadable:
            return label
        if node.kind == "group" and node.text == "{ }":
            if set(node.marks) != {","}:
                return label
            return tuple(piece for item in node.items for piece in _pieces(item))
        return _pieces(node)

    def superscript(self, node: Node, tokens: list[Token]) -> tuple[Node, Node]:
        """The node with any ornament that the script gives it, and the exponent if the script is one."""
        text = spelled(tokens)
        if text in (r"\top", r"\dagger") or text == "T" and tokens[0].kind == "word":
            return Node("transpose", "", (node,), node.at), NOTHING
        ornament = text in ("*", "**", "+", "-", "'", "''") or len(tokens) == 1 and tokens[0].kind == "word"
        if node.is_name and (ornament or node.text == r"\chi" and text == "2") and text != "e":
            return replace(node, text=node.text + (text if "'" in text else f"^{text}")), NOTHING
        exponent = _unbraced(self.inside(tokens))
        inner = exponent.args[0] if exponent.text == "( )" and len(exponent.args) == 1 else NOTHING
        if node.is_name and node.text != "e" and (inner.kind == "number" or inner.is_name and not inner.args):
            return replace(node, args=(*node.args, Node("label", "^"), inner)), NOTHING
        return node, exponent

    def atom(self) -> Node:
        token = self.peek()
        text, at = token.text, token.at
        if text == "1" and self.peek(1).text == "_":
            return Node("word", INDICATOR, at=self.pop().at)
        if token.kind == "digit" or text == "." and self.peek(1).kind == "digit":
            return self.number()
        if spelled(self.tokens[self.next : self.next + 3]) == "{}_" or text == "_":
            return self.hypergeometric()
        if text in OPENING:
            return self.group()
        if token.kind in ("end", "prose") or text in _ENDS and text != "|":
            raise self.trouble("a formula") if token.kind != "prose" else self.trouble()
        self.pop()
        if text in ("max", "min") and self.peek().text == "_":
            return Node("word", text, tuple(filter(None, self.limits())), at)
        if token.kind in ("letter", "word") or text in (r"\partial", r"\nabla"):
            return Node("word" if token.kind == "word" and len(text) > 1 else "name", text, at=at)
        if text in (r"\infty", r"\dots"):
            return Node("number" if text == r"\infty" else "mark", text, at=at)
        if text in ("|", r"\lvert"):
            self.bars += 1
            inner = self.expression()
            self.bars -= 1
            if not self.take("|", r"\rvert"):
                raise self.trouble("|")
            return Node("group", "| |", (inner,), at)
        if text == r"\frac":
            return self.fraction(at)
        if text == r"\binom":
            return Node("binom", "", (self.argument(), self.argument()), at)
        if text == r"\sqrt":
            degree = self.group().args[0] if self.peek().text == "[" else Node("number", "2")
            return Node("root", "", (self.argument(), degree), at)
        if text in _ACCENTS:
            return _accented(text, self.argument())
        if text in (r"\sum", r"\prod", r"\lim"):
            return Node("operator", text, self.limits(), at)
        if text in (r"\int", r"\iint"):
            return self.integral(at, twice=text == r"\iint")
        if text == r"\begin{cases}":
            return self.cases(at)
        self.next -= 1
        raise self.trouble()

    def number(self) -> Node:
        at, text = self.peek().at, ""
        while True:
            if self.peek().kind == "digit" and not (text and self.peek().spaced):
                text += self.pop().text
            elif self.peek().text == "." and "." not in text and self.peek(1).kind == "digit":
                text += self.pop().text
            elif text and spelled(self.tokens[self.next : self.next + 3]) == "{,}":
                self.next += 3
            else:
                return Node("number", text, at=at)

    def hypergeometric(self) -> Node:
        at = self.peek().at
        self.next += 1 if self.peek().text == "_" else 3
        upper = spelled(self.script())
        if not (self.take("F") and self.take("_")):
            raise Unreadable("cannot read a subscript that follows nothing", at)
        return Node("word", "hyper", (Node("label", upper), Node("label", spelled(self.script()))), at)

    def group(self) -> Node:
        opening = self.pop()
        if opening.text == r"\{" and self.take(r"\begin{array}"):
            return self.cases(opening.at)
        outer, self.bars, self.integrals = (self.bars, self.integrals), 0, 0
        parts = [self.item()]
        while self.peek().text in _SEPARATORS:
            mark = self.mark()
            text = (
                r"\|" if mark.text == "|" and self.take("|") else "|" if mark.text == r"\mid" else mark.text
            )
            parts += [replace(mark, text=text), self.item()]
        if self.peek().text not in OPENING[opening.text] or self.peek().kind == "end":
            raise self.trouble(OPENING[opening.text][0])
        self.bars, self.integrals = outer
        node = Node("group", f"{opening.text} {self.pop().text}", tuple(parts), opening.at)
        if node.marks in ((r"\choose",), (r"\over",)):
            kind = "binom" if node.marks == (r"\choose",) else "frac"
            return Node(kind, "", tuple(map(_unbraced, node.items)), node.at)
        if node.text == "{ }" and len(parts) == 1 and parts[0].kind not in ("add", "term", "relation"):
            return parts[0]
        return node

    def item(self) -> Node:
        if self.peek().text in ("+", "-") and self.peek(1).text in (*CLOSING, *_SEPARATORS):
            return Node("label", self.peek().text, at=self.pop().at)
        return NOTHING if self.peek().text == ";" else self.condition()

    def fraction(self, at: int) -> Node:
        top, bottom = self.script(), self.script()
        if top and bottom and top[0].text == bottom[0].text and top[0].text in ("d", r"\partial"):
            if len(bottom) > 1 and bottom[1].text not in ("+", "-", "^", "_"):
                return self.derivative(top, bottom, at)
        return Node("frac", "", (_unbraced(self.inside(top)), _unbraced(self.inside(bottom))), at)

    def derivative(self, top: list[Token], bottom: list[Token], at: int) -> Node:
        above = _Parser(top[1:], self.depth)
        order = spelled(above.script()) if above.take("^") else "1"
        starts = [n for n, token in enumerate(bottom) if token.text == top[0].text]
        ends = [*starts[1:], len(bottom)]
        variables = [_unbraced(self.inside(bottom[a + 1 : b])) for a, b in zip(starts, ends, strict=True)]
        if order != str(len(variables)):
            variables = [repeated for variable in variables for repeated in _repeated(variable)]
        if order != str(len(variables)):
            raise Unreadable("the orders above and below this derivative differ", at)
        rest = above.tokens[above.next :]
        return Node("derivative", "", (_unbraced(self.inside(rest)) if rest else NOTHING, *variables), at)

    def integral(self, at: int, twice: bool) -> Node:
        below, above = self.limits()
        self.integrals += 1
        variable = self.differential() if self.at_differential() else NOTHING
        if twice:
            body = self.integral(at, twice=False)
        elif variable:
            body = self.term() if self.goes_on() else Node("number", "1")
        else:
            start = self.next
            body = self.term()
            if (moved := _without_differential(body)) and not self.at_differential():
                body, variable = moved
            else:
                self.next = self.next if self.at_differential() else start
                body = body if self.at_differential() else self.expression()
        self.integrals -= 1
        if not variable and not self.at_differential():
            raise self.trouble("a differential such as dx")
        return Node("integral", "", (below, above, body, variable or self.differential()), at)

    def differential(self) -> Node:
        self.pop()
        return self.factor()

    def cases(self, at: int) -> Node:
        parts = []
        while not self.take(r"\end{cases}", r"\end{array}"):
            parts.append(self.expression())
            while self.take("&", ",", ";", "."):
                pass
            words = self.pop().text.strip(" .,").lower() if self.peek().kind == "prose" else "if"
            if words in ("otherwise", "else", "elsewhere", "o.w", "o/w") or self.take("elsewhere"):
                parts.append(NOTHING)
            elif words in ("if", "for", "when"):
                parts.append(self.condition())
            else:
                raise Unreadable(f"cannot read the condition `{words}`", self.peek(-1).at)
            while self.take("\\\\", ",", ".", ";"):
                pass
        return Node("cases", "", tuple(parts), at)


def _raised(node: Node, exponent: Node) -> Node:
    return Node("power", "", (node, exponent), node.at) if exponent else node


def _unbraced(node: Node) -> Node:
    while node.kind == "group" and node.text == "{ }" and len(node.args) == 1:
        node = node.args[0]
    return node


def _pieces(node: Node) -> tuple[Node, ...]:
    """The subscript `0j` is two labels, not a product."""
    return node.factors if all(part.kind == "number" or part.is_name for part in node.factors) else (node,)


def _repeated(variable: Node) -> list[Node]:
    """`dx^2` under a second derivative is x twice."""
    if variable.kind == "power" and variable.args[1].text in tuple("23456"):
        return [variable.args[0]] * int(variable.args[1].text)
    return [variable]


def _accented(accent: str, node: Node) -> Node:
    if node.is_name:
        return replace(node, text=f"{accent}{{{node.text}}}")
    if node.kind == "power" and accent != r"\bar":
        return replace(node, args=(_accented(accent, node.args[0]), node.args[1]))
    return Node("name", f"{accent}{{{node}}}", at=node.at)


def _without_differential(body: Node) -> tuple[Node, Node] | None:
    r"""The integrand and the variable of `\int \frac{dx}{x}`."""
    last = body.factors[-1]
    top = last.args[0].factors if last.kind == "frac" else ()
    if len(top) < 2 or top[-2].text != "d" or not top[-1].is_name:
        return None
    fraction = replace(last, args=(term(top[:-2] or [Node("number", "1")]), last.args[1]))
    return term([*body.factors[:-1], fraction]), top[-1]
