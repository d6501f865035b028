"""Takes the constants out of a linear operation, also from the ends of matrix products and from traces."""

from collections.abc import Callable

from symbolic.proving.probability.keys import rank
from symbolic.proving.probability.polynomials import (
    Monomial,
    Polynomial,
    Word,
    flipped,
    is_column,
    is_row,
    traced,
)
from symbolic.terms.building import is_a, operands, times
from symbolic.terms.nodes import Term

Varies = Callable[[Term], bool]


def letters(monomial: Monomial) -> list[Term]:
    """The atoms, with each trace that stands as a factor taken apart."""
    opened = [atom for atom in monomial.factors if is_a(atom, "trace")]
    return [x for atom in monomial.atoms for x in (_word_of(atom) if atom in opened else [atom])]


def _word_of(trace: Term) -> Word:
    return operands(trace.parts[0], "*")


def _stretch(word: Word, varies: Varies) -> tuple[int, int]:
    places = [k for k, letter in enumerate(word) if varies(letter)]
    return (places[0], places[-1] + 1) if places else (0, 0)


def _ending_in(word: Word, varies: Varies) -> Word:
    """A number u'Av, written so that as much as possible of what is constant comes first."""
    start = next(k for k, letter in enumerate(word) if is_row(letter))
    word = word[start:] + word[:start]
    return max(word, flipped(word), key=lambda way: _stretch(way, varies)[0])


def _joined(monomial: Monomial, varies: Varies) -> tuple[Monomial, Word, bool]:
    """The numbers, one word that holds what varies of the arrays, and whether its trace is meant."""
    traces = [(atom, e) for atom, e in monomial.powers if is_a(atom, "trace") and varies(atom)]
    numbers, word = Monomial(monomial.powers), monomial.word
    if not traces or any(e not in (1, 2) for _, e in traces):
        return numbers, word, False
    words = [_word_of(atom) for atom, e in traces for _ in range(int(e))]
    rest, open_ended = numbers * Monomial(traces) ** -1, all(any(map(is_row, w)) for w in words)
    if not any(map(varies, word)):
        if len(words) == 1:
            return rest, words[0], True
        if len(words) == 2 and open_ended:
            return rest, _ending_in(words[0], varies) + flipped(_ending_in(words[1], varies)), True
    elif word and len(words) == 1 and open_ended:
        if is_column(word[-1]):
            return rest, word + flipped(_ending_in(words[0], varies)), False
        if is_row(word[0]):
            return rest, _ending_in(words[0], varies) + word, False
    return numbers, word, False


def linearly(monomial: Monomial, varies: Varies, operation: Callable[[Monomial], Polynomial]) -> Polynomial:
    """The operation on the monomial, from its value on the part that varies."""
    numbers, word, cyclic = _joined(monomial, varies)
    if cyclic:
        # A stretch that starts at a row would close up into a number again.
        turns = [word[k:] + word[:k] for k, letter in enumerate(word) if varies(letter)]
        word = min(turns, key=lambda turn: (_stretch(turn, varies)[1], is_row(turn[0]), rank(times(*turn))))
    start, end = _stretch(word, varies)
    moving, fixed = numbers.split(varies)
    inner = word[start:end]
    turned = bool(inner) and _orientation(flipped(inner)) < _orientation(inner)
    value = operation(Monomial(moving.powers, flipped(inner) if turned else inner))

    def restored(part: Monomial) -> Polynomial:
        whole = Monomial(fixed.powers + part.powers, word[:start] + part.word + word[end:])
        return traced(whole) * Polynomial.of(Monomial(word=monomial.word)) if cyclic else Polynomial.of(whole)

    return (value.transposed if turned else value).mapped(restored)


def _orientation(word: Word) -> tuple[bool, int, tuple[str, str]]:
    return is_row(word[0]), sum(is_a(letter, "transpose") for letter in word), rank(times(*word))


def varying_part(monomial: Monomial, varies: Varies) -> Monomial:
    """What a linear operation would be applied to."""
    parts: list[Monomial] = []
    linearly(monomial, varies, lambda part: parts.append(part) or Polynomial())
    return parts[0]
