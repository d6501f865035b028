"""The grammar of what follows a symbol: subscripts, powers, primes and factorials."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from symbolic.documents.old.tokens import MAX_DEPTH
from symbolic.documents.old.tree import ANGLES, NOTHING, Node, unbraced
from symbolic.syntax.scanning import Token, Unreadable, spelled

if TYPE_CHECKING:
    from symbolic.documents.old.grammar import Parser


def limits(parser: Parser) -> tuple[Node, Node]:
    found = {}
    while parser.peek().text in {"_", "^"} - set(found):
        side = parser.pop().text
        tokens = parser.script()
        if [token.text for token in tokens[-2:]] in (["^", "+"], ["^", "-"]):
            tokens = [*tokens[:-2], tokens[-1]._replace(kind="side")]
        side_of = tokens.pop().text if tokens and tokens[-1].kind == "side" else ""
        node = unbraced(parser.inside(tokens))
        found[side] = replace(node, text=side_of) if side_of and node.kind == "relation" else node
    return found.get("_", NOTHING), found.get("^", NOTHING)


def attached(parser: Parser, node: Node) -> Node:
    exponent = NOTHING
    for _ in range(MAX_DEPTH):
        token = parser.peek()
        if token.text == "_" and node.kind == "group" and node.text in ("[ ]", "( )", ANGLES):
            below, above = limits(parser)
            node, exponent = Node("at", "", (node, below, above or exponent), node.at), NOTHING
        elif token.text == "_" and node.is_name and not (node.args and node.args[0].kind != "label"):
            parser.pop()
            node = replace(node, args=_subscript(parser, parser.script()) + node.args)
        elif token.text == "'" and node.is_name:
            node = replace(node, text=node.text + parser.pop().text)
        elif token.text == "'" and parser.pop():
            node = Node("transpose", "", (node,), node.at)
        elif token.text == "^" and not exponent:
            parser.pop()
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


def _subscript(parser: Parser, tokens: list[Token]) -> tuple[Node, ...]:
    label = (Node("label", spelled(tokens).replace("\\", ""), at=parser.peek(-1).at),)
    try:
        node = unbraced(parser.inside(tokens))
    except Unreadable:
        return label
    if node.kind == "group" and node.text == "{ }":
        if set(node.marks) != {","}:
            return label
        return tuple(piece for item in node.items for piece in _pieces(item))
    return _pieces(node)


def _superscript(parser: Parser, node: Node, tokens: list[Token]) -> tuple[Node, Node]:
    """The node with any ornament that the script gives it, and the exponent if the script is one."""
    text = spelled(tokens)
    if text in (r"\top", r"\dagger") or text == "T" and tokens[0].kind == "word":
        return Node("transpose", "", (node,), node.at), NOTHING
    ornament = text in ("*", "**", "+", "-", "'", "''") or len(tokens) == 1 and tokens[0].kind == "word"
    if node.is_name and (ornament or node.text == r"\chi" and text == "2") and text != "e":
        return replace(node, text=node.text + (text if "'" in text else f"^{text}")), NOTHING
    exponent = unbraced(parser.inside(tokens))
    inner = exponent.args[0] if exponent.text == "( )" and len(exponent.args) == 1 else NOTHING
    if node.is_name and node.text != "e" and (inner.kind == "number" or inner.is_name and not inner.args):
        return replace(node, args=(*node.args, Node("label", "^"), inner)), NOTHING
    return node, exponent


def _raised(node: Node, exponent: Node) -> Node:
    return Node("power", "", (node, exponent), node.at) if exponent else node


def _pieces(node: Node) -> tuple[Node, ...]:
    """The subscript `0j` is two labels, not a product."""
    return node.factors if all(part.kind == "number" or part.is_name for part in node.factors) else (node,)
