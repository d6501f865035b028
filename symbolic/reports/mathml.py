"""Formulas as MathML, which browsers draw with no script. Every word of a document is escaped."""

import html
import re

from symbolic.printing.names import GREEK
from symbolic.syntax.clauses import Side
from symbolic.syntax.tokens import spellings
from symbolic.syntax.tree import Node, in_its_font

_SIGNS = {f"\\{name}": letter for letter, name in reversed(GREEK.items())}
_SIGNS |= dict(
    zip(
        spellings(r"""\propto \le \ge \ne \in \notin \sim \approx \to \mapsto \cdot \dots \infty \sum
        \prod \lim \partial \nabla \ell \{ \} \lfloor \rfloor \lceil \rceil \langle \rangle
        \| - \varrho \varsigma"""),
        [*"∝≤≥≠∈∉∼≈→↦⋅…∞∑∏", "lim", *"∂∇ℓ{}⌊⌋⌈⌉⟨⟩∥−ϱς"],
        strict=True,
    )
)
_ACCENTS = {"bar": "‾", "hat": "^", "tilde": "~", "dot": "˙", "check": "ˇ", "breve": "˘"}


def mathml(left: Side, relation: str, right: Side) -> str:
    return f"<math>{_side(left)}</math><math><mspace/>{_leaf('mo', relation)}{_side(right)}</math>"


def _side(side: Side) -> str:
    return (
        _drawn(side.node)
        if side.node
        else _tag("mtext", html.escape(" ".join(token.text for token in side.tokens)))
    )


def _tag(name: str, *parts: str) -> str:
    return f"<{name}>{''.join(parts)}</{name}>"


def _leaf(name: str, text: str) -> str:
    return _tag(name, html.escape(_SIGNS.get(text, text)))


def _letter(text: str) -> str:
    text = in_its_font(text)
    if accent := re.fullmatch(r"\\(\w+)\{(.*)\}('*)", text):
        if accent[1] in _ACCENTS:
            return f'<mover accent="true">{_letter(accent[2])}{_leaf("mo", _ACCENTS[accent[1]])}</mover>'
        return _letter(accent[2] + accent[3])
    if ornament := re.fullmatch(r"(.+?)(?:\^(.+)|('+))", text):
        return _tag("msup", _letter(ornament[1]), _leaf("mo", ornament[2] or "′" * len(ornament[3])))
    upright = text in _SIGNS and text[1:2].isupper()
    return f'<mi mathvariant="normal">{_SIGNS[text]}</mi>' if upright else _leaf("mi", text)


def _fenced(opening: str, inner: str, closing: str) -> str:
    stretchy = "true" if re.search("<mfrac|<munder|<mtable|∫", inner) else "false"
    ends = [
        f'<mo stretchy="{stretchy}">{html.escape(_SIGNS.get(end, end))}</mo>' for end in (opening, closing)
    ]
    return _tag("mrow", ends[0], inner, ends[1])


def _drawn(node: Node) -> str:
    parts = list(map(_drawn, node.args))
    thin = '<mspace width="0.17em"/>'
    match node.kind:
        case "name" | "word":
            pieces = [part for part, arg in zip(parts, node.args, strict=True) if arg.text != "^"]
            name = _tag("msub", _letter(node.text), _tag("mrow", *pieces)) if pieces else _letter(node.text)
            return _tag("mrow", thin, name, thin) if node.kind == "word" and node.text.isalpha() else name
        case "number" | "label" | "mark":
            return _leaf({"number": "mn", "label": "mtext", "mark": "mo"}[node.kind], node.text)
        case "add":
            signs = [
                "" if not n or (a.kind, a.text) == ("term", "-") else _leaf("mo", "+")
                for n, a in enumerate(node.args)
            ]
            return _tag(
                "mrow",
                *(
                    sign + (part[6:-7] if (a.kind, a.text) == ("term", "-") else part)
                    for sign, part, a in zip(signs, parts, node.args, strict=True)
                ),
            )
        case "term":
            spaced = [thin * arg.spaced + part for arg, part in zip(node.args, parts, strict=True)]
            return _tag("mrow", _leaf("mo", "-") * (node.text == "-"), *spaced)
        case "group" if node.text != "{ }":
            return _fenced(node.text.split()[0], "".join(parts), node.text.split()[1])
        case "power" | "frac":
            return _tag("msup" if node.kind == "power" else "mfrac", *parts)
        case "root":
            return _tag("msqrt", parts[0]) if node.args[1].text == "2" else _tag("mroot", *parts)
        case "binom":
            return _fenced("(", f'<mfrac linethickness="0">{"".join(parts)}</mfrac>', ")")
        case "factorial":
            return _tag("mrow", parts[0], _leaf("mi", "!"))
        case "transpose":
            return _tag("msup", parts[0], _leaf("mtext", "T"))
        case "operator":
            return _tag("munderover", _leaf("mo", node.text), *parts)
        case "integral":
            return _tag(
                "mrow",
                _tag("msubsup", _leaf("mo", "∫"), *parts[:2]),
                parts[2],
                thin,
                _leaf("mtext", "d"),
                parts[3],
            )
        case "derivative":
            top = (
                _leaf("mi", "∂")
                if len(parts) == 2
                else _tag("msup", _leaf("mi", "∂"), _leaf("mn", str(len(parts) - 1)))
            )
            return _tag(
                "mfrac", _tag("mrow", top, parts[0]), _tag("mrow", *(_leaf("mi", "∂") + p for p in parts[1:]))
            )
        case "at":
            return _tag(
                "msubsup",
                parts[0] if node.args[0].kind == "group" else _fenced("", parts[0], "|"),
                *parts[1:],
            )
        case "cases":
            conditions = [
                p if a else _leaf("mtext", "otherwise")
                for p, a in zip(parts[1::2], node.args[1::2], strict=True)
            ]
            rows = (
                _tag("mtr", _tag("mtd", value), _tag("mtd", when))
                for value, when in zip(parts[::2], conditions, strict=True)
            )
            return _fenced("{", _tag("mtable", *rows), "")
        case "and" | "or" | "not":
            word = _leaf("mo", node.kind)
            return _tag("mrow", word * (node.kind == "not"), word.join(parts))
    return _tag("mrow", *parts)
