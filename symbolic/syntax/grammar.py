"""The grammar of formulas. It finds brackets, scripts and fractions; what names mean comes later."""

import re
from dataclasses import replace

from symbolic.syntax import constructs, scripts
from symbolic.syntax.cursor import ACCENTS, Cursor
from symbolic.syntax.lexicon import INDICATOR, spellings
from symbolic.syntax.names import has_ends_alone
from symbolic.syntax.scanning import Token, Unreadable, spelled
from symbolic.syntax.tokens import MAX_DEPTH
from symbolic.syntax.tree import BARS, BRACES, CROSS, NORM, NOTHING, Node, added, spanning, term, unbraced

MAX_TOKENS = 20_000
RELATIONS = spellings(
    r"= := =: \propto < > \le \ge \ne \in \notin \sim \simiid \approx \to \mapsto \gets \perp \succ \succeq "
    r"\prec \preceq \ll \gg \lesssim \gtrsim \subset \downarrow \uparrow"
)
OPENING = {
    r"\langle": [r"\rangle"],
    "(": [")", "]"],
    "[": ["]", ")"],
    r"\{": [r"\}"],
    "{": ["}"],
    r"\lfloor": [r"\rfloor"],
    r"\lceil": [r"\rceil"],
}
CLOSING = (")", "]", r"\}", "}", r"\rfloor", r"\rceil", r"\rangle")
EXTREMES = ("max", "min", "sup", "inf", "argmax", "argmin")
_BARS = ("|", r"\lvert", r"\rvert")
_SEPARATORS = (",", ";", *_BARS, r"\mid", r"\|", ":", r"\choose", r"\over", "\\\\")
_JOINS = dict.fromkeys([r"\land", r"\cap", "and"], "and") | dict.fromkeys([r"\lor", r"\cup", "or"], "or")
_PRODUCTS = (r"\cdot", "*", "/", r"\odot")
_ENDS = {*RELATIONS, *CLOSING, *_SEPARATORS, *_JOINS, "+", "-", "&", r"\setminus"}
_MATRIX = re.compile(r"\\begin\{(?:([pbBv]?)(?:small)?matrix|array)\}")


def parse(tokens: list[Token]) -> Node:
    """The tree of one expression or condition."""
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"a formula has at most {MAX_TOKENS} symbols", tokens[0].at)
    return Parser(_with_double_bars(tokens), 0).whole()


def _with_double_bars(tokens: list[Token]) -> list[Token]:
    """`||` is one sign, except where one absolute value closes and the next opens."""
    if {token.text for token in tokens}.isdisjoint((*_BARS, r"\mid")):
        return tokens
    found: list[Token] = []
    singles = place = 0
    while place < len(tokens):
        token, pair = tokens[place], [t.text for t in tokens[place : place + 2]]
        if pair[0] == pair[-1] and len(pair) == 2 and pair[0] in (*_BARS, r"\mid") and not singles % 2:
            token, place = token._replace(text=r"\|", end=tokens[place + 1].end), place + 1
        singles = 0 if token.text in (*OPENING, *CLOSING) else singles + (token.text == "|")
        found.append(token)
        place += 1
    return found


class Parser(Cursor):
    def whole(self) -> Node:
        node = self.condition()
        if self.peek().kind != "end":
            raise self.trouble()
        return node

    def condition(self) -> Node:
        first = self.relation()
        return self._joined("or", self._joined("and", first)) if self.peek().text in _JOINS else first

    def _joined(self, join: str, first: Node) -> Node:
        parts = [first]
        while _JOINS.get(self.peek().text) == join and self.pop():
            parts.append(self._joined("and", self.relation()) if join == "or" else self.relation())
        return first if len(parts) == 1 else spanning(join, "", parts)

    def relation(self) -> Node:
        if (text := self.peek().text) == r"\lnot" or text == "not" and self.peek(1).kind == "letter":
            self.pop()
            return spanning("not", "", [self.factor()])
        parts = [self.expression()]
        if parts[0].text.isupper() and self.peek(1).text.isupper() and self.take(r"\setminus"):
            return spanning("and", "", [parts[0], spanning("not", "", [self.factor()])])
        while self.peek().text in RELATIONS:
            parts += [self.mark(), self.expression()]
        return parts[0] if len(parts) == 1 else spanning("relation", "", parts)

    def mark(self) -> Node:
        token = self.pop()
        return Node("mark", token.text, at=token.at, end=token.end)

    def expression(self) -> Node:
        terms = [self.term()]
        while self.peek().text in ("+", "-"):
            terms.append(self.term())
        return added(terms)

    def term(self, until: str | None = None) -> Node:
        negative, at = False, self.peek().at
        while self.peek().text in ("+", "-"):
            negative ^= self.pop().text == "-"
        factors: list[Node] = []
        while not factors or self.goes_on() or self._awaits_more(factors[-1]):
            sign = self.peek().text if factors else ""
            if sign == until:
                break
            if sign == "-":
                self.pop()
                operand = self.term("exp" if factors[-1].text == "exp" else None)
                factors.append(spanning("group", "( )", [term([operand], "-")]))
            elif sign in _PRODUCTS:
                self._product_sign(factors)
            elif sign in _BARS and self.peek(1).text in ("_", "^") and not self.bars:
                self.pop()
                factors = [spanning("at", "|", (term(factors), *scripts.limits(self)))]
            else:
                factors.append(self.factor())
        if factors[-1].is_mark(*_PRODUCTS):
            raise self.trouble("a factor")
        factors = constructs.with_slashed_derivatives(factors) if len(factors) > 2 else factors
        factors = constructs.with_indices_shown(factors) if any(map(has_ends_alone, factors)) else factors
        return replace(term(factors, "-"), at=at) if negative else term(factors)

    def _awaits_more(self, last: Node) -> bool:
        r"""Whether a minus, or a phrase, starts the operand of what came before, as in `\sum -x_i`."""
        awaits = (
            last.kind == "operator" or last.text == "exp" or last.kind == "derivative" and not last.args[0]
        )
        return awaits and self.peek().text == "-" or last.is_mark(r"\cdot") and self.peek().kind == "prose"

    def _product_sign(self, factors: list[Node]) -> None:
        is_no_dot, mark = self.peek().note == "cross" or self.peek().text == "*", self.mark()
        if mark.text == self.peek().text == "*":
            raise self.trouble()
        if not factors[-1].is_mark(r"\cdot") or mark.text == "/":  # a broken line repeats its sign
            factors.append(replace(mark, text=r"\cdot", args=(CROSS,)) if is_no_dot else mark)
        if self.take("-"):
            factors.append(spanning("group", "( )", [term([self.factor()], "-")]))

    def goes_on(self) -> bool:
        token = self.peek()
        if token.kind == "letter" and not self.integrals:
            return True
        if token.text in _BARS or token.text == r"\|":
            if self.bars and token.text != r"\lvert" and (token.text == r"\|") == (self.bars[-1] == NORM):
                return False
            return self.peek(1).text in ("_", "^") and token.text != r"\|" or self._opens_bars()
        stops = token.text == "." and self.peek(1).kind != "digit"
        ends = stops or token.text in _ENDS or token.kind in ("end", "prose")
        return not ends and not (self.integrals and self.at_differential())

    def _opens_bars(self) -> bool:
        """Whether this bar has a mate, and so does not mean "given"."""
        mates = (r"\|",) if self.peek().text == r"\|" else _BARS
        depth = bars = 0
        for token in self.tokens[self.next + 1 :]:
            depth += (token.text in OPENING) - (token.text in CLOSING)
            depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
            if depth < 0 or depth == 0 and token.text in (",", ";", *RELATIONS):
                break
            bars += depth == 0 and token.text in mates
        return (bars - len(self.bars)) % 2 == 1 and self.peek().text != r"\rvert"

    def factor(self) -> Node:
        start = self.peek()
        if start.kind == "letter" and self.peek(1).text not in scripts.SIGNS and self.depth < MAX_DEPTH:
            self.next += 1
            return Node("name", start.text, (), start.at, start.end, start.spaced)
        node = self.atom()
        if self.peek().text in scripts.SIGNS and node.kind not in ("operator", "integral", "mark"):
            node = scripts.attached(self, node)
        return node.placed(start.at, self.peek(-1).end, start.spaced)

    def atom(self) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unreadable(f"brackets nest more than {MAX_DEPTH} deep", self.peek().at)
        node = self._atom(self.peek())
        self.depth -= 1
        return node.placed(node.at, self.peek(-1).end, node.spaced)

    def _atom(self, token: Token) -> Node:
        text, at = token.text, token.at
        if text == "1" and self.peek(1).text == "_":
            return Node("word", INDICATOR, at=self.pop().at)
        if token.kind == "digit" or text == "." and self.peek(1).kind == "digit":
            return constructs.number(self)
        if text == "_" or text == "{" and spelled(self.tokens[self.next : self.next + 3]) == "{}_":
            return constructs.hypergeometric(self)
        if text in OPENING:
            return self.group()
        if text in ("|", r"\lvert", r"\|"):
            return self._between_bars()
        if token.kind == "end" or text in _ENDS:
            raise self.trouble("a formula")
        self.pop()
        if text in (r"\sum", r"\prod", r"\lim") or text in EXTREMES and self.peek().text == "_":
            return Node("operator", text, constructs.with_plain_range(*scripts.limits(self)), at)
        if text == "exp" and re.match(r"\^\{(?!-?\d\})", spelled(self.tokens[self.next : self.next + 5])):
            return Node("name", "e", (), at, token.end)
        if token.kind in ("letter", "word", "prose") or text in (r"\partial", r"\nabla"):
            kind = "name" if token.kind in ("letter", "mark") or len(text) == 1 else "word"
            return Node(kind, text, (), at, token.end)
        if text in (r"\infty", r"\dots"):
            return Node("number" if text == r"\infty" else "mark", text, at=at)
        if text in ACCENTS:
            return _accented(text, self.argument())
        return self._construct(text, at)

    def _construct(self, text: str, at: int) -> Node:
        if text == r"\frac":
            return constructs.fraction(self, at)
        if text == r"\binom":
            return Node("binom", "", (self.argument(), self.argument()), at)
        if text == r"\sqrt":
            degree = self.group().args[0] if self.peek().text == "[" else Node("number", "2")
            return Node("root", "", (self.argument(), degree), at)
        if text in (r"\int", r"\iint", r"\iiint"):
            return constructs.integral(self, at, signs=text.count("i"))
        if text == r"\begin{cases}":
            return constructs.cases(self, at)
        if found := _MATRIX.fullmatch(text):
            return constructs.matrix(self, found[1] or "", at)
        self.next -= 1
        raise self.trouble()

    def _between_bars(self) -> Node:
        opening = self.pop()
        kind = NORM if opening.text == r"\|" else BARS
        self.bars.append(kind)
        inner = self.expression()
        self.bars.pop()
        if not (self.take(r"\|") if kind == NORM else self.take("|", r"\rvert")):
            raise self.trouble(kind[:2].strip())
        return Node("group", kind, (inner,), opening.at)

    def group(self) -> Node:
        opening = self.pop()
        if opening.text == r"\{" and self.take(r"\begin{array}", r"\begin{matrix}"):
            node = constructs.cases(self, opening.at)
            self.take(r"\}")
            return node
        outer, self.bars, self.integrals = (self.bars, self.integrals), [], 0
        parts = [self.item()]
        while self.peek().text in _SEPARATORS:
            mark = self.mark()
            is_last = mark.text in ",:" and self.peek().text in (*OPENING[opening.text], r"\mid")
            if mark.text == ":" and self.peek().text == ",":
                self.pop()
            parts += (
                []
                if is_last
                else [replace(mark, text="|") if mark.text in (*_BARS, r"\mid") else mark, self.item()]
            )
        if self.peek().text not in OPENING[opening.text]:
            raise self.trouble(OPENING[opening.text][0])
        self.bars, self.integrals = outer
        node = Node("group", f"{opening.text} {self.pop().text}", tuple(parts), opening.at)
        if node.marks in ((r"\choose",), (r"\over",)):
            kind = "binom" if node.marks == (r"\choose",) else "frac"
            inner = Node(kind, "", tuple(map(unbraced, node.items)), node.at)
            inner = constructs.as_derivative(inner) if kind == "frac" else inner
            return inner if node.text == BRACES else replace(node, args=(inner,))
        if len(parts) == 1 and parts[0].kind == "matrix" and not parts[0].text:
            return replace(parts[0], text=opening.text)
        is_plain = (
            node.text == BRACES and len(parts) == 1 and parts[0].kind not in ("add", "term", "relation")
        )
        return parts[0] if is_plain else node

    def item(self) -> Node:
        """One item of a group. A sign on its own, or a phrase, is a label."""
        ends = (*CLOSING, ",", ";", r"\mid", *_BARS * (self.peek().text == r"\cdot"))
        if self.peek().text in ("+", "-", r"\cdot", "*") and self.peek(1).text in ends:
            return Node("label", self.peek().text, at=self.pop().at)
        if self.peek().text == ";":
            return NOTHING
        start, node = self.next, self.condition()
        if self.peek().kind != "prose":
            return node
        depth = 0
        while self.peek().kind != "end" and (depth or self.peek().text not in (*CLOSING, "|", r"\mid")):
            depth += (self.peek().text in OPENING) - (self.pop().text in CLOSING)
        phrase = self.tokens[start : self.next]
        names = (Node("name", token.text) for token in phrase if token.kind == "letter")
        return Node("label", " ".join(token.text for token in phrase), tuple(names), node.at)


def _accented(accent: str, node: Node) -> Node:
    if node.is_name:
        return replace(node, text=f"{accent}{{{node.text}}}")
    if node.kind == "power" and accent != r"\bar":
        return replace(node, args=(_accented(accent, node.args[0]), node.args[1]))
    if accent == r"\bar":
        return Node("mean", "", (node,), node.at)
    names = tuple(part for part in node.walk() if part.is_name)
    return Node("label", f"{accent[1:]}({node})", names, at=node.at)
