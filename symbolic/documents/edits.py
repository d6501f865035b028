"""The small changes that a slip of the pen makes to a formula, undone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise, product

from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.proving.verdict import Fix
from symbolic.syntax.grammar import CLOSING, OPENING
from symbolic.syntax.scanning import Token, scan, spelled
from symbolic.syntax.tokens import tokenise
from symbolic.syntax.tree import Node

_ACCENTS = (r"\bar", r"\hat", r"\tilde")
_BARS = ("|", r"\mid", r"\lvert", r"\rvert", ";")
_OPPOSITES = {
    "+": "-",
    "-": "+",
    r"\sum": r"\prod",
    r"\prod": r"\sum",
    "argmax": "argmin",
    "argmin": "argmax",
}
_OPPOSITES |= {"max": "min", "min": "max"}
# Stretches that both sides share, of at least this many tokens, are taken to hold no slip.
_SHARED = 6


@dataclass(frozen=True)
class Edit:
    """`new` in place of the tokens from `start` to `end`. Its `kind` says what sort of slip it undoes."""

    kind: str
    start: int
    end: int
    new: tuple[Token, ...]

    def applied(self, tokens: Sequence[Token]) -> list[Token]:
        at = tokens[min(self.start, len(tokens) - 1)].at
        placed = [token if token.end else token._replace(at=at, end=at + 1) for token in self.new]
        return [*tokens[: self.start], *placed, *tokens[self.end :]]

    def as_fix(self, tokens: Sequence[Token]) -> Fix:
        """The edit in the source. It takes in a neighbour where it only adds, and all of a macro's use."""
        start, end = self.start, self.end
        if start == end:
            start, end = (
                (start - 1, end)
                if start and tokens[start - 1].text not in ("{", *OPENING) or end == len(tokens)
                else (start, end + 1)
            )
        while True:
            low, high = min(t.at for t in tokens[start:end]), max(t.end for t in tokens[start:end])
            inside = [n for n, token in enumerate(tokens) if token.at < high and token.end > low]
            wider = min(start, *inside), max(end, *(n + 1 for n in inside))
            if wider == (start, end):
                return Fix(
                    (low, high), latex([*tokens[start : self.start], *self.new, *tokens[self.end : end]])
                )
            start, end = wider


def latex(tokens: Sequence[Token]) -> str:
    def spelling(token: Token) -> str:
        if token.kind == "prose":
            return rf"\text{{{token.text}}}"
        is_word = token.kind == "word" and not token.text.startswith("\\")
        return (
            f"\\{token.text}"
            if token.text in ("log", "ln", "exp", "max", "min", "det")
            else rf"\operatorname{{{token.text}}}"
            if is_word
            else token.text
        )

    words = [spelling(token) for token in tokens]
    after = [*words, ""][1:]
    return "".join(
        w + " " * (w[:1] == "\\" and w[-1:].isalpha() and n[:1].isalnum())
        for w, n in zip(words, after, strict=True)
    )


@lru_cache(maxsize=256)
def _typed(text: str) -> tuple[Token, ...]:
    return tuple(token._replace(at=0, end=0) for token in tokenise(scan(text)))


def _unit_end(tokens: Sequence[Token], start: int) -> int:
    """Where a token, a number, or a bracket with all that it holds, ends."""
    if start < len(tokens) and tokens[start].text in _ACCENTS:
        return _unit_end(tokens, start + 1)
    depth = 0
    for place in range(start, len(tokens)):
        depth += (tokens[place].text in OPENING) - (tokens[place].text in CLOSING)
        if depth <= 0:
            return place + 1
    return len(tokens)


def name_spans(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Each letter with its accent and its subscript, and each letter within a subscript."""
    for start, token in enumerate(tokens):
        accented = any(t.text in _ACCENTS for t in tokens[max(start - 2, 0) : start]) and spelled(
            tokens[start - 1 : start]
        ) in ("{", *_ACCENTS)
        if token.text in _ACCENTS or token.kind == "letter" and not accented:
            end = _unit_end(tokens, start)
            yield start, _unit_end(tokens, end + 1) if spelled(tokens[end : end + 1]) == "_" else end


def suspect_places(tokens: Sequence[Token], other: Sequence[Token]) -> set[int]:
    """The places of a side that are not deep inside a stretch that the other side has too."""
    matcher = SequenceMatcher(None, [t.text for t in tokens], [t.text for t in other], autojunk=False)
    shared = (
        range(block.a + 2, block.a + block.size - 1)
        for block in matcher.get_matching_blocks()
        if block.size >= _SHARED
    )
    return set(range(len(tokens) + 1)).difference(*shared)


def edits(tokens: Sequence[Token], other: Sequence[Token], has_arrays: bool) -> Iterator[Edit]:
    """Edits of a side, the commonest slips first. New names and numbers come from either side."""
    names = {spelled(side[a:b]): tuple(side[a:b]) for side in (other, tokens) for a, b in name_spans(side)}
    names = {
        text: tuple(t._replace(end=0) for t in name) for text, name in names.items() if text not in ("e", "d")
    }
    yield from _of_signs(tokens)
    yield from _of_logs(tokens) if any(token.text in ("log", "ln") for token in (*tokens, *other)) else ()
    yield from _of_conditioning(tokens, list(names.values()))
    yield from _of_powers(tokens, has_arrays)
    yield from _of_lost_matrices(tokens, list(names.values())) if has_arrays else ()
    yield from _of_numbers(tokens, other)
    yield from _of_order(tokens, has_arrays)
    yield from _of_names(tokens, names)
    yield from _of_arguments(tokens, other)
    yield from _of_calls(tokens, other)
    yield from _of_factors(tokens, list(names.values()))
    yield from _of_a_name_throughout(tokens, names)


def _term_starts(tokens: Sequence[Token]) -> list[int]:
    opens = (
        n + 1
        for n, t in enumerate(tokens[:-1])
        if t.text in (*OPENING, "+", "-", ",") and spelled(tokens[n - 1 : n]) != "_"
    )
    return [place for place in (0, *opens) if tokens[place].text not in ("-", "{")]


def _of_signs(tokens: Sequence[Token]) -> Iterator[Edit]:
    for place, token in enumerate(tokens):
        if token.text in _OPPOSITES:
            is_leading = token.text == "-" and (not place or tokens[place - 1].text in OPENING)
            new = () if is_leading else (token._replace(text=_OPPOSITES[token.text]),)
            yield Edit("sign" if token.text in "+-" else "operator", place, place + 1, new)
    for place in _term_starts(tokens):
        if not place or tokens[place - 1].text in OPENING:
            yield Edit("sign", place, place, _typed("-"))


def _of_logs(tokens: Sequence[Token]) -> Iterator[Edit]:
    has_logs = any(token.text in ("log", "ln") for token in tokens)
    for place, token in enumerate(tokens):
        if token.text in ("log", "ln"):
            yield Edit(
                "log",
                place,
                _unit_end(tokens, place + 2) if spelled(tokens[place + 1 : place + 2]) == "_" else place + 1,
                (),
            )
        is_called = spelled(tokens[place + 1 : place + 2]) in ("(", "_") and token.kind in ("letter", "word")
        may_follow = (
            is_called
            or token.text in ("(", "[", r"\frac", r"\int", *_ACCENTS)
            or has_logs
            and place in _term_starts(tokens)
        )
        if may_follow and spelled(tokens[place - 1 : place]) not in ("log", "ln", "_", "^"):
            yield Edit("log", place, place, _typed(r"\log"))


def _ends_of_operands(tokens: Sequence[Token]) -> list[int]:
    closed = [n + 1 for n, token in enumerate(tokens) if token.text in (")", "]")]
    in_script = {n for p, t in enumerate(tokens) if t.text == "_" for n in range(p, _unit_end(tokens, p + 1))}
    named = [
        end
        for start, end in name_spans(tokens)
        if start not in in_script and spelled(tokens[end : end + 1]) != "("
    ]
    return sorted({*closed, *named})


def _of_powers(tokens: Sequence[Token], has_arrays: bool) -> Iterator[Edit]:
    for place, token in enumerate(tokens[:-1]):
        if token.text == "^":
            end = _unit_end(tokens, place + 1)
            yield Edit("power", place, end, ())
            inner = tokens[place + 2 : end - 1] if tokens[place + 1].text == "{" else tokens[place + 1 : end]
            undone = {"-1": "+1", "+1": "-1"}.get(spelled(inner[-2:]))
            for change in (change for change in ("-1", "+1", "/2") if change != undone):
                yield Edit(
                    "power", place + 1, end, (*_typed("{")[:1], *inner, *_typed(change), Token("}", 0))
                )
            if tokens[place + 1].text != "{":
                yield Edit("sign", place + 1, end, (Token("{", 0), *_typed("-"), *inner, Token("}", 0)))
    for end in _ends_of_operands(tokens):
        after = tokens[end : end + 1]
        if after and after[0].kind == "digit":
            yield Edit("power", end, end, (Token("^", 0),))
        elif spelled(after) != "^":
            for script in ("^2", *[r"^\top", "^{-1}"] * has_arrays):
                yield Edit("power", end, end, _typed(script))


def _of_numbers(tokens: Sequence[Token], other: Sequence[Token]) -> Iterator[Edit]:
    seen = {int(spelled(side[a:b])) for side in (tokens, other) for a, b in _number_spans(side)}
    for start, end in _number_spans(tokens):
        value = int(spelled(tokens[start:end]))
        if spelled(tokens[start - 1 : start]) not in ("^", "_") and value > 1:
            yield Edit("power", start, end, _typed(rf"\sqrt{{{value}}}"))
        is_bare_script = spelled(tokens[start - 1 : start]) in ("^", "_")
        # Nobody writes 0 as a term or a factor, but it may be a limit, an index or an argument.
        may_be_zero = is_bare_script or spelled(tokens[start - 1 : start]) in ("", "=", ",", "(", "|", ";")
        for new in dict.fromkeys(
            [value + 1, value - 1, value * 2, value // 2, value + 2, value - 2, *sorted(seen)[:6]]
        ):
            if new != value and (new > 0 or new == 0 and may_be_zero):
                yield Edit(
                    "number", start, end, _typed(f"{{{new}}}" if is_bare_script and new > 9 else str(new))
                )
        if (
            start
            and tokens[start - 1].text in "+-"
            and spelled(tokens[end : end + 1]) in ("", ",", "+", "-", *CLOSING)
        ):
            yield Edit("term", start - 1, end, ())
    for place, token in enumerate([*tokens, Token(")", 0)]):
        if token.text in (")", ",") and place and tokens[place - 1].text not in CLOSING[:1]:
            yield from (Edit("term", place, place, _typed(change)) for change in ("-1", "+1"))


def _number_spans(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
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
    end, place, start, spans, marks = _unit_end(tokens, opening) - 1, opening + 1, opening + 1, [], []
    while place < end:
        if tokens[place].text in (",", r"\|", *_BARS):
            spans.append((start, place))
            marks.append(tokens[place].text)
            start = place + 1
        place = _unit_end(tokens, place)
    return [*spans, (start, end)], marks


def _of_conditioning(tokens: Sequence[Token], names: Sequence[Sequence[Token]]) -> Iterator[Edit]:
    calls = [
        n
        for n, t in enumerate(tokens)
        if t.text == "("
        and n
        and tokens[n - 1].text not in ("log", "exp", "ln")
        and (tokens[n - 1].kind != "mark" or tokens[n - 1].text == "}")
    ]
    inside = {spelled(tokens[a:b]) for n in calls for a, b in item_spans(tokens, n)[0]}
    for opening in calls:
        spans, marks = item_spans(tokens, opening)
        for ((a, b), (c, d)), mark in zip(zip(spans, spans[1:], strict=False), marks, strict=True):
            yield Edit("order", a, d, (*tokens[c:d], tokens[b], *tokens[a:b]))
            yield from [Edit("conditioning", b, c, _typed("," if mark in _BARS else "|"))] * (mark != r"\|")
            yield Edit("conditioning", b, d, ())
            yield from [Edit("conditioning", a, c, ())] * (mark == ",")
        for place, mark in enumerate(marks[:-1]):
            if (mark in _BARS) != (marks[place + 1] in _BARS):
                (_, b), (c, d) = spans[place : place + 2]
                yield Edit("conditioning", b, d + 1, (tokens[d], *tokens[c:d], tokens[b]))
        if tokens[opening - 1].text in ("p", "P", "q", "Pr", "}", r"\pi", "f", r"\mathbb{P}") or marks:
            sign, end = _typed("," if set(marks) & set(_BARS) else "|"), spans[-1][1]
            for name in [name for name in names if spelled(name) in inside or len(names) < 8]:
                yield Edit("conditioning", end, end, (*sign, *name))
                yield Edit("conditioning", opening + 1, opening + 1, (*name, *_typed(",")))


def _of_order(tokens: Sequence[Token], has_arrays: bool) -> Iterator[Edit]:
    for place, token in enumerate(tokens[:-2]):
        if token.text == r"\frac":
            middle = _unit_end(tokens, place + 1)
            end = _unit_end(tokens, middle)
            yield Edit("order", place + 1, end, (*tokens[middle:end], *tokens[place + 1 : middle]))
            yield from [Edit("factor", place, end, ())] * (end - place < 8)
        elif token.text == "/":
            yield Edit("operator", place, place + 1, ())
        elif token.text == r"\sqrt":
            yield Edit("power", place, place + 1, ())
    spans = [
        (a, _unit_end(tokens, b + 1) if spelled(tokens[b : b + 1]) == "^" else b)
        for a, b in name_spans(tokens)
    ]
    for (a, b), (c, d) in ((first, second) for first in spans for second in spans if first[1] == second[0]):
        yield from [Edit("order", a, d, (*tokens[c:d], *tokens[a:b]))] * has_arrays
        yield Edit("sign", b, b, _typed("+"))


def _of_names(tokens: Sequence[Token], names: dict[str, tuple[Token, ...]]) -> Iterator[Edit]:
    for start, end in name_spans(tokens):
        own = spelled(tokens[start:end])
        yield from (Edit("name", start, end, new) for new in _others(names, own))
    for start, end in _number_spans(tokens):
        if "_" in spelled(tokens[max(start - 2, 0) : start]):
            yield from (
                Edit("index", start, end, name)
                for text, name in names.items()
                if len(text) == 1 and text.islower()
            )


def _others(names: dict[str, tuple[Token, ...]], own: str) -> list[tuple[Token, ...]]:
    """Names to put for one, those of its own letter first."""
    alike = sorted(names, key=lambda text: text.partition("_")[0] != own.partition("_")[0])
    return [names[text] for text in alike[:10] if text != own]


def _of_a_name_throughout(tokens: Sequence[Token], names: dict[str, tuple[Token, ...]]) -> Iterator[Edit]:
    for own in names:
        same = [(a, b) for a, b in name_spans(tokens) if spelled(tokens[a:b]) == own]
        between = [tokens[b:c] for (_, b), (c, _) in pairwise(same)]
        for name in _others(names, own) if 1 < len(same) < 4 else ():
            new = (*name, *(token for stretch in between for token in (*stretch, *name)))
            yield Edit("name", same[0][0], same[-1][1], new)


def _of_arguments(tokens: Sequence[Token], other: Sequence[Token]) -> Iterator[Edit]:
    """A Gamma or a Beta function, with the arguments that it has on the other side."""

    def calls(side: Sequence[Token]) -> list[tuple[str, int, int]]:
        named = (n for n, t in enumerate(side[:-1]) if t.text in (r"\Gamma", "B") and side[n + 1].text == "(")
        return [(side[n].text, n + 1, _unit_end(side, n + 1)) for n in named]

    for (name, start, end), (theirs, a, b) in product(calls(tokens), calls(other)):
        yield from [Edit("arguments", start, end, tuple(t._replace(end=0) for t in other[a:b]))] * (
            name == theirs
        )


def _of_calls(tokens: Sequence[Token], other: Sequence[Token]) -> Iterator[Edit]:
    """An argument of a density for another, and a density lost after a sum or an integral."""

    def calls(side: Sequence[Token]) -> list[int]:
        return [n for n, t in enumerate(side) if t.text == "(" and n and side[n - 1].text in PROBABILITIES]

    def copied(run: Sequence[Token]) -> tuple[Token, ...]:
        return tuple(token._replace(at=0, end=0) for token in run)

    both = [(side, n) for side in (other, tokens) for n in calls(side)]
    arguments = dict.fromkeys(copied(side[a:b]) for side, n in both for a, b in item_spans(side, n)[0])
    for a, b in (span for n in calls(tokens) for span in item_spans(tokens, n)[0]):
        yield from (
            Edit("name", a, b, new) for new in arguments if len(new) > 1 and new != copied(tokens[a:b])
        )
    for place in (n + 1 for n, token in enumerate(tokens) if token.text in (r"\sum", r"\int")):
        while spelled(tokens[place : place + 1]) in ("_", "^"):
            place = _unit_end(tokens, place + 1)
        for call in dict.fromkeys(copied(side[n - 1 : _unit_end(side, n)]) for side, n in both):
            yield Edit("factor", place, place, call)


def _of_factors(tokens: Sequence[Token], names: Sequence[tuple[Token, ...]]) -> Iterator[Edit]:
    for start, end in [*name_spans(tokens), *_number_spans(tokens)]:
        end = _unit_end(tokens, end + 1) if spelled(tokens[end : end + 1]) == "^" else end
        yield from [Edit("factor", start, end, ())] * (spelled(tokens[start - 1 : start]) not in ("_", "^"))
    for place in _term_starts(tokens):
        sign = _typed(r"\cdot") * (tokens[place].kind == "digit")
        for factor in [_typed("2"), _typed(r"\frac{1}{2}"), *names[:8]]:
            yield Edit("factor", place, place, (*factor, *sign))


def _of_lost_matrices(tokens: Sequence[Token], names: Sequence[tuple[Token, ...]]) -> Iterator[Edit]:
    """A matrix or its inverse, after a transposed factor."""
    matrices = [name for name in names if Node("name", name[0].text).letter.lstrip("\\")[:1].isupper()]
    for place in (n + 1 for n, token in enumerate(tokens[:-1]) if token.text in (r"\top", "T", "'")):
        place += spelled(tokens[place : place + 1]) == "}"
        for name in matrices:
            yield from (Edit("factor", place, place, factor) for factor in ((*name, *_typed("^{-1}")), name))
