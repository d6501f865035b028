"""Where the names, numbers, terms and arguments of a formula lie among its tokens."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from symbolic.syntax.grammar import CLOSING, OPENING
from symbolic.syntax.scanning import Token, spelled

ACCENTS = (r"\bar", r"\hat", r"\tilde")
BARS = ("|", r"\mid", r"\lvert", r"\rvert", ";")
# Stretches that both sides share, of at least this many tokens, are taken to hold no slip.
_SHARED = 6


def unit_end(tokens: Sequence[Token], start: int) -> int:
    """Where a token, a number, or a bracket with all that it holds, ends."""
    if start < len(tokens) and tokens[start].text in ACCENTS:
        return unit_end(tokens, start + 1)
    depth = 0
    for place in range(start, len(tokens)):
        depth += (tokens[place].text in OPENING) - (tokens[place].text in CLOSING)
        if depth <= 0:
            return place + 1
    return len(tokens)


def name_spans(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Each letter with its accent and its subscript, and each letter within a subscript."""
    for start, token in enumerate(tokens):
        accented = any(t.text in ACCENTS for t in tokens[max(start - 2, 0) : start]) and spelled(
            tokens[start - 1 : start]
        ) in ("{", *ACCENTS)
        is_a_letter = (
            token.kind == "letter"
            or token.text.startswith(r"\mathcal")
            and spelled(tokens[start + 1 : start + 2]) != "("
        )
        if token.text in ACCENTS or is_a_letter and not accented:
            end = unit_end(tokens, start)
            yield start, unit_end(tokens, end + 1) if spelled(tokens[end : end + 1]) == "_" else end


def suspect_places(tokens: Sequence[Token], other: Sequence[Token]) -> set[int]:
    """The places of a side that are not deep inside a stretch that the other side has too."""
    matcher = SequenceMatcher(None, [t.text for t in tokens], [t.text for t in other], autojunk=False)
    shared = (
        range(block.a + 2, block.a + block.size - 1)
        for block in matcher.get_matching_blocks()
        if block.size >= _SHARED
    )
    return set(range(len(tokens) + 1)).difference(*shared)


def term_starts(tokens: Sequence[Token]) -> list[int]:
    opens = (
        n + 1
        for n, t in enumerate(tokens[:-1])
        if t.text in (*OPENING, "+", "-", ",") and spelled(tokens[n - 1 : n]) != "_"
    )
    return [place for place in (0, *opens) if tokens[place].text not in ("-", "{")]


def script_places(tokens: Sequence[Token]) -> set[int]:
    return {n for p, t in enumerate(tokens) if t.text == "_" for n in range(p, unit_end(tokens, p + 1))}


def ends_of_operands(tokens: Sequence[Token], has_arrays: bool) -> list[int]:
    closed = [n + 1 for n, token in enumerate(tokens) if token.text in (")", "]")]
    in_script = script_places(tokens)
    named = [
        end
        for start, end in name_spans(tokens)
        if start not in in_script and (has_arrays or spelled(tokens[end : end + 1]) != "(")
    ]
    return sorted({*closed, *named})


def number_spans(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(tokens):
        end = start + (tokens[start].kind == "digit")
        while (
            start < end < len(tokens)
            and tokens[end].kind == "digit"
            and spelled(tokens[start - 1 : start]) not in ("^", "_", r"\frac")
        ):
            end += 1
        yield from [(start, end)] * (0 < end - start < 10)
        start = max(end, start + 1)


def item_spans(tokens: Sequence[Token], opening: int) -> tuple[list[tuple[int, int]], list[str]]:
    """The stretches between the commas and bars of a bracket, and those signs."""
    end, place, start, spans, marks = unit_end(tokens, opening) - 1, opening + 1, opening + 1, [], []
    while place < end:
        if tokens[place].text in (",", r"\|", *BARS):
            spans.append((start, place))
            marks.append(tokens[place].text)
            start = place + 1
        place = unit_end(tokens, place)
    return [*spans, (start, end)], marks
