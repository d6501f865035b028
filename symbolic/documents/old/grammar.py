"""The grammar of formulas. It finds brackets, scripts and fractions; what names mean comes later."""

from dataclasses import replace

from symbolic.documents.old import constructs, scripts
from symbolic.documents.old.tokens import INDICATOR, MAX_DEPTH, spellings
from symbolic.documents.old.tree import NOTHING, Node, term, unbraced
from symbolic.syntax.scanning import Token, Unreadable, spelled

MAX_TOKENS = 20_000
RELATIONS = spellings(r"= := =: \propto < > \le \ge \ne \in \notin \sim \approx \to \mapsto")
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
    return Parser(tokens, 0).whole()


class Parser:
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
                factors = [Node("at", "", (term(factors), *scripts.limits(self)), factors[0].at)]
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
            node = scripts.attached(self, node)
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
        return Parser([Token("{", at), *tokens, Token("}", tokens[-1].at)], self.depth).whole()

    def argument(self) -> Node:
        return unbraced(self.inside(self.script()))

    def atom(self) -> Node:
        token = self.peek()
        text, at = token.text, token.at
        if text == "1" and self.peek(1).text == "_":
            return Node("word", INDICATOR, at=self.pop().at)
        if token.kind == "digit" or text == "." and self.peek(1).kind == "digit":
            return constructs.number(self)
        if spelled(self.tokens[self.next : self.next + 3]) == "{}_" or text == "_":
            return constructs.hypergeometric(self)
        if text in OPENING:
            return self.group()
        if token.kind in ("end", "prose") or text in _ENDS and text != "|":
            raise self.trouble("a formula") if token.kind != "prose" else self.trouble()
        self.pop()
        if text in ("max", "min") and self.peek().text == "_":
            return Node("word", text, tuple(filter(None, scripts.limits(self))), at)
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
            return constructs.fraction(self, at)
        if text == r"\binom":
            return Node("binom", "", (self.argument(), self.argument()), at)
        if text == r"\sqrt":
            degree = self.group().args[0] if self.peek().text == "[" else Node("number", "2")
            return Node("root", "", (self.argument(), degree), at)
        if text in _ACCENTS:
            return _accented(text, self.argument())
        if text in (r"\sum", r"\prod", r"\lim"):
            return Node("operator", text, scripts.limits(self), at)
        if text in (r"\int", r"\iint"):
            return constructs.integral(self, at, twice=text == r"\iint")
        if text == r"\begin{cases}":
            return constructs.cases(self, at)
        self.next -= 1
        raise self.trouble()

    def group(self) -> Node:
        opening = self.pop()
        if opening.text == r"\{" and self.take(r"\begin{array}"):
            return constructs.cases(self, opening.at)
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
            return Node(kind, "", tuple(map(unbraced, node.items)), node.at)
        if node.text == "{ }" and len(parts) == 1 and parts[0].kind not in ("add", "term", "relation"):
            return parts[0]
        return node

    def item(self) -> Node:
        if self.peek().text in ("+", "-") and self.peek(1).text in (*CLOSING, ",", r"\mid"):
            return Node("label", self.peek().text, at=self.pop().at)
        return NOTHING if self.peek().text == ";" else self.condition()


def _accented(accent: str, node: Node) -> Node:
    if node.is_name:
        return replace(node, text=f"{accent}{{{node.text}}}")
    if node.kind == "power" and accent != r"\bar":
        return replace(node, args=(_accented(accent, node.args[0]), node.args[1]))
    return Node("name", f"{accent}{{{node}}}", at=node.at)
