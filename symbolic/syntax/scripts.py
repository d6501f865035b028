"""The grammar of what follows a symbol: subscripts, powers, primes and factorials."""

import re
from dataclasses import replace
from string import ascii_lowercase

from symbolic.syntax.cursor import Cursor
from symbolic.syntax.scanning import Token, Unreadable, spelled
from symbolic.syntax.tokens import MAX_DEPTH
from symbolic.syntax.tree import ANGLES, BRACES, NOTHING, UPPER, Node, plain_name
from symbolic.terms.functions import FUNCTIONS

_TRANSPOSES = (r"\top", r"\mathbf{T}", r"\mathcal{T}", r"\mathbf{t}")
SIGNS = ("_", "^", "'", "!", r"\%")
_ORNAMENTS = ("*", "**", "+", "-", "'", "''", r"\dagger", r"\perp", "ML", "LS", "MC")


def limits(parser: Cursor) -> tuple[Node, Node]:
    """What stands below and above. The side of a limit, as in x -> 0^+, becomes the relation's text."""
    found = {}
    while parser.peek().text in {"_", "^"} - set(found):
        place, tokens = parser.pop().text, parser.script()
        texts = [token.text for token in tokens if token.text not in "{}"]
        side = texts[-1] if texts[-2:] in (["^", "+"], ["^", "-"]) and r"\to" in texts else ""
        if side:
            tokens = tokens[: max(n for n, token in enumerate(tokens) if token.text == "^")]
        node = _script(parser, tokens)
        found[place] = replace(node, text=side) if side else node
    return found.get("_", NOTHING), found.get("^", NOTHING)


def attached(parser: Cursor, node: Node) -> Node:
    exponent = NOTHING
    for _ in range(MAX_DEPTH):
        token = parser.peek()
        if token.text == "_" and not node.is_name:
            below, above = limits(parser)
            node, exponent = Node("at", "", (node, below, above or exponent), node.at), NOTHING
        elif token.text == "_" and parser.pop():
            upper = node.args.index(UPPER) if UPPER in node.args else len(node.args)
            lower = _pieces(_script(parser, parser.script()))
            node = replace(node, args=(*node.args[:upper], *lower, *node.args[upper:]))
        elif parser.take("'"):
            node = _primed(node)
        elif token.text == "^" and not exponent and parser.pop():
            node, exponent = _superscript(parser, node, parser.script())
        elif parser.take(r"\%"):
            node = Node("frac", "", (node, Node("number", "100")), node.at)
        elif parser.take("!"):
            if parser.peek().text == "!":
                raise parser.trouble()
            node, exponent = Node("factorial", "", (_raised(node, exponent),), node.at), NOTHING
        else:
            return _raised(node, exponent)
    raise parser.trouble()


def _primed(node: Node) -> Node:
    return replace(node, text=f"{node.text}'") if node.is_name else Node("prime", "", (node,), node.at)


def _script(parser: Cursor, tokens: list[Token]) -> Node:
    """A script that is no formula, such as the minus of x_{-}, is a label."""
    try:
        if spelled(tokens[:1]) == "+" and any(token.kind == "letter" for token in tokens[1:2]):
            raise parser.trouble()  # the n_{+j} of a table's margin
        return parser.inside(tokens)
    except Unreadable:
        if not tokens or parser.depth >= MAX_DEPTH - 1:
            raise
        names = [Node("name", token.text) for token in tokens if token.kind == "letter"]
        label = plain_name(spelled(tokens)).replace("{", "").replace("}", "")
        return Node("label", label, tuple(names), tokens[0].at, tokens[-1].end)


def _pieces(node: Node) -> tuple[Node, ...]:
    """The subscript `0j` is two pieces, `2i` is a product, and `MAP` is a label."""
    if node.kind == "group" and node.text == BRACES and set(node.marks) == {","}:
        return tuple(piece for item in node.items for piece in _pieces(item))
    parts = node.factors
    has_a_function = any(part.kind == "word" and part.text in FUNCTIONS for part in parts[:-1])
    if has_a_function or not all(part.kind == "number" or part.is_name for part in parts):
        return (node,)
    letters = "".join(part.text for part in parts if not part.args)
    are_indices = set(letters) <= set("ijklmnstd") or letters in ascii_lowercase
    if len(letters) == len(parts) > 2 and letters.isalpha() and not are_indices:
        return (Node("word", letters, at=node.at, end=node.end),)
    return (node,) if len(parts) == 2 and parts[0].text in ("2", "3", "4") else parts


def _superscript(parser: Cursor, node: Node, tokens: list[Token]) -> tuple[Node, Node]:
    """The node with any ornament that the script gives it, and the exponent if the script is one."""
    tokens = tokens[1:-1] if len(tokens) == 3 and tokens[0].text == "{" else tokens
    text, last = spelled(tokens), tokens[-1] if tokens else Token("", 0)
    if last.text in _TRANSPOSES or (last.text, last.kind) in (("T", "word"), ("t", "word")) or text == "-T":
        rest = tokens[:-1]
        exponent = Node("number", "1") if spelled(rest) == "-" else parser.inside(rest) if rest else NOTHING
        exponent = Node("term", "-", (exponent,)) if spelled(rest) == "-" else exponent
        return Node("transpose", "", (_raised(node, exponent),), node.at), NOTHING
    if text == "'":
        return _primed(node), NOTHING
    is_word = len(tokens) == 1 and last.kind == "word" and len(text) > 1
    # Capitals that are no usual counts spell a label, such as MAP, and the pi of V^pi is a policy.
    is_word = is_word or bool(re.fullmatch("(?!.*[NKDT])[A-Z]{3,}|new|old", text))
    is_word = is_word or text == r"\pi" and node.letter.isupper()
    if (
        node.is_name
        and node.text != "e"
        and (text in _ORNAMENTS or is_word or (node.text, text) == (r"\chi", "2"))
    ):
        return replace(node, text=node.text + (text if "'" in text else f"^{text}")), NOTHING
    if node.is_name and node.text != "e" and tokens[1:] and tokens[0].text == "*" and text != "**":
        return _superscript(parser, replace(node, text=f"{node.text}^*"), tokens[1:])
    if node.is_name and tokens[1:] and tokens[0].text in (r"\setminus", r"\neg"):
        return replace(node, args=(*node.args, UPPER, _script(parser, tokens))), NOTHING
    if node.text == r"\mathbb{E}" and not node.args and not text.lstrip("-").isdigit():
        return replace(node, args=_pieces(_script(parser, tokens))), NOTHING
    if text == "+":
        return Node("at", "", (node, Node("label", "+"), NOTHING), node.at), NOTHING
    exponent = parser.inside(tokens)
    if node.is_name and node.text != "e" and exponent.text in ("( )", "[ ]", ANGLES) and _counts(exponent):
        return replace(node, args=(*node.args, UPPER, *exponent.items)), NOTHING
    return node, exponent


def _counts(brackets: Node) -> bool:
    """Whether a superscript in brackets may number something, as (i), (2) and (t + 1) do."""
    parts = [part for item in brackets.items for part in item.terms]
    first = parts[0]
    plain = (
        first.kind == "number"
        and len(parts) == 1
        or first.is_name
        and len(first.text) == 1
        or first.text in (r"\ell", r"\tau")
    )
    return (plain or first.kind == "word") and all(
        n.kind in ("number", "term") or n.is_name and len(brackets.items) > 1
        for p in parts[1:]
        for n in p.walk()
    )


def _raised(node: Node, exponent: Node) -> Node:
    return Node("power", "", (node, exponent), node.at, exponent.end) if exponent else node
