"""Relations among letters as rules that shorten words, with a bounded Gröbner completion."""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count

from symbolic.algebra.matrix.words import ONE, Polynomial, Word, gathered, order
from symbolic.algebra.polynomials import cancelled
from symbolic.algebra.types import Expr
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided

# Completion need not end. A consequence that is left out can only cost a proof.
MOST_NEW_RULES, LONGEST_RULE, MOST_RULE_TERMS = 48, 9, 24
MOST_TERMS = 4_000


class Rewriting:
    """`shortcut` may rewrite a word before any rule does. Rules divide only by what is `nonzero`."""

    def __init__(
        self, shortcut: Callable[[Word], Polynomial | None], nonzero: Callable[[Expr], bool]
    ) -> None:
        self.shortcut, self.nonzero = shortcut, nonzero
        self.rules: dict[Word, Polynomial] = {}
        # Coefficients that kept a relation from becoming a rule, since they may be 0.
        self.doubtful: list[Expr] = []
        self.memory: dict[object, Expr] = {}
        self._lengths: list[int] = []

    def steps(self, word: Word) -> Iterator[Polynomial]:
        """Each way in which one rule rewrites the word."""
        for length in self._lengths:
            for start in range(len(word) - length + 1):
                if (right := self.rules.get(word[start : start + length])) is not None:
                    yield _between(word[:start], right, word[start + length :])

    def reduced(self, polynomial: Polynomial) -> Polynomial:
        terms = [(w, c * d) for word, c in polynomial.items() for w, d in self._normal(word).items()]
        require_few(len(terms))
        return gathered(terms)

    def _normal(self, word: Word) -> Polynomial:
        if word not in self.memory:
            checkpoint()
            step = self.shortcut(word)
            step = next(self.steps(word), None) if step is None else step
            self.memory[word] = {word: ONE} if step is None else self.reduced(step)
        return self.memory[word]

    def impose(self, left: Word, right: Polynomial) -> None:
        self.rules[left] = right
        self._lengths, self.memory = sorted(set(map(len, self.rules))), {}

    def relate(self, *relations: Polynomial) -> None:
        """Take these polynomials to be 0, and derive rules from the overlaps, shortest first."""
        ticket, added = count(), 0
        queue = [(0, next(ticket), relation) for relation in relations]
        while queue:
            length, _, relation = heappop(queue)
            if length and added >= MOST_NEW_RULES:
                return
            rule = self._as_rule(self.reduced(relation))
            if rule is None or length and (len(rule[0]) > LONGEST_RULE or len(rule[1]) > MOST_RULE_TERMS):
                continue
            left, added = rule[0], added + 1
            for old in [old for old in self.rules if _occurs(left, old)]:
                heappush(queue, (0, next(ticket), {**self.rules.pop(old), old: -ONE}))
            self.impose(*rule)
            for other in self.rules:
                for first, second in dict.fromkeys([(left, other), (other, left)]):
                    for size, consequence in self._overlaps(first, second):
                        heappush(queue, (size, next(ticket), consequence))

    def _as_rule(self, relation: Polynomial) -> tuple[Word, Polynomial] | None:
        left = max(relation, key=order, default=())
        if not left:
            return None
        lead = relation[left]
        if not self.nonzero(lead):
            self.doubtful.append(lead)
            return None
        return left, {word: cancelled(-c / lead) for word, c in relation.items() if word != left}

    def _overlaps(self, first: Word, second: Word) -> Iterator[tuple[int, Polynomial]]:
        for shared in range(1, min(len(first), len(second))):
            if first[-shared:] == second[:shared]:
                one = _between((), self.rules[first], second[shared:])
                other = _between(first[:-shared], self.rules[second], ())
                gap = gathered([*one.items(), *((word, -c) for word, c in other.items())])
                yield len(first) + len(second) - shared, gap


def require_few(terms: int) -> None:
    if terms > MOST_TERMS:
        raise Undecided(f"a product of matrices would pass the limit of {MOST_TERMS:,} terms")


def _between(before: Word, polynomial: Polynomial, after: Word) -> Polynomial:
    return {before + word + after: c for word, c in polynomial.items()}


def _occurs(part: Word, word: Word) -> bool:
    return any(word[start : start + len(part)] == part for start in range(len(word) - len(part) + 1))
