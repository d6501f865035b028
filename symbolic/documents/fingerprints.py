"""Digests of what a chain's verdicts depend on. They stay the same when formulas only move in their file."""

import marshal
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from symbolic.documents.chains import Chain, Position
from symbolic.elaboration.glossary import Glossary
from symbolic.syntax.clauses import Side
from symbolic.syntax.scanning import Token, Unreadable
from symbolic.syntax.tree import Node

_PLAIN = {str, bytes, int, bool, float, type(None)}


def digest(value: Any) -> bytes:
    # Later versions of the format mark the objects that are shared.
    return blake2b(marshal.dumps(value, 2), digest_size=20).digest()


class Layout:
    """Where formulas start. Each offset is told by its anchor: the last start before it, or else 0."""

    def __init__(self, starts: Iterable[int]) -> None:
        self._starts = sorted({0, *starts})
        # By identity, since equal nodes stand in different places. Each entry keeps its object alive.
        self.known: dict[int, tuple[object, bytes, list[int]]] = {}

    def anchor(self, offset: int) -> int:
        return self._starts[bisect_right(self._starts, offset) - 1]


class Fingerprint:
    """Describes values as seen from one chain. It numbers the `anchors` of their offsets as it meets them."""

    def __init__(self, layout: Layout, chain: Chain, order: Mapping[Any, int]) -> None:
        self._layout, self._chain, self._order = layout, chain, order
        self.anchors: dict[int, int] = {0: 0}

    def of(self, value: object) -> bytes:
        plain = _plain(value, self._placed)
        return digest((plain, [self.anchors[anchor] for anchor in sorted(self.anchors)]))

    def _offset(self, offset: int) -> tuple[int, int]:
        anchor = offset and self._layout.anchor(offset)
        return self.anchors.setdefault(anchor, len(self.anchors)), offset - anchor

    def _offsets(self, offsets: Sequence[int]) -> object:
        """Those of one formula mostly have one anchor."""
        number, distance = self._offset(first := min(offsets))
        if self._layout.anchor(max(offsets)) == (anchor := first - distance):
            return number, [offset - anchor for offset in offsets]
        return list(map(self._offset, offsets))

    def _of_tokens(self, tokens: Sequence[Token]) -> object:
        texts, starts, kinds, spaced, ends, notes = zip(*tokens, strict=True)
        return texts, kinds, spaced, notes, self._offsets(starts + ends)

    def _placed(self, value: object) -> object:
        match value:
            case Node() | Side():
                return self._remembered(value)
            case Chain():
                is_earlier = self._order[value] < self._order[self._chain]
                return self._remembered(value), self._placed(value.position), is_earlier
            case Position():
                here = self._chain.position
                regions = [(r.kind, r.name, r.level, r in here.regions) for r in value.regions]
                shares = value.paragraph == here.paragraph, value.sentence == here.sentence
                return regions, shares, max(value.formula - here.formula, -1)
            case Token():
                return self._of_tokens([value])
            case Unreadable():
                return str(value), self._offset(value.at)
            case Glossary():
                return _of_glossary(value)
        return None

    def _remembered(self, value: Node | Side | Chain) -> object:
        known = self._layout.known
        if id(value) not in known:
            inner = Fingerprint(self._layout, self._chain, self._order)
            known[id(value)] = value, digest(inner._content(value)), list(inner.anchors)
        _, content, anchors = known[id(value)]
        return content, [self.anchors.setdefault(anchor, len(self.anchors)) for anchor in anchors]

    def _content(self, value: Node | Side | Chain) -> object:
        if isinstance(value, Side):
            # Its tokens settle where its nodes stand.
            return self._of_tokens(value.tokens), value.node.kind, self._placed(value.error)
        if isinstance(value, Chain):
            return _plain(
                [getattr(value, f.name) for f in fields(value) if f.name != "position"], self._placed
            )
        return [(*_shape(n), self._offset(n.at), self._offset(n.end)) for n in value.walk()]


def _shape(node: Node) -> tuple[str, str, int, bool]:
    return node.kind, node.text, len(node.args), node.spaced


@lru_cache(maxsize=16)
def _of_glossary(glossary: Glossary) -> bytes:
    """Its findings, without its memos and without the empty lists that looking up a name leaves behind."""
    found = {
        name: {key: own for key, own in value.items() if own != []} if isinstance(value, dict) else value
        for name, value in vars(glossary).items()
        if name not in ("_elements", "_stems")
    }
    return digest(_plain(found, lambda v: list(map(_shape, v.walk())) if isinstance(v, Node) else None))


def _plain(value: Any, special: Callable[[object], object]) -> object:
    """The value in lists, strings and numbers. `special` describes what it knows, or gives None."""
    if type(value) in _PLAIN:
        return value
    if type(value) in (list, tuple):
        return [item if type(item) in _PLAIN else _plain(item, special) for item in value]
    if (described := special(value)) is not None:
        return described
    if isinstance(value, Sequence):
        return [_plain(item, special) for item in value]
    if isinstance(value, Fraction):
        return value.as_integer_ratio()
    if isinstance(value, set | frozenset):
        return sorted(ascii(_plain(item, special)) for item in value)
    if isinstance(value, Mapping):
        return [(_plain(key, special), _plain(item, special)) for key, item in value.items()]
    if is_dataclass(value):
        return [_plain(getattr(value, f.name), special) for f in fields(value)]
    raise TypeError(f"a {type(value).__name__} has no fingerprint")
