"""That a number is not negative: point by point under a mean, by Gibbs' inequality, or from lemmas."""

from collections.abc import Iterator, Sequence

from symbolic.deadline import attempt
from symbolic.proving.probability.averages import Average, averages
from symbolic.proving.probability.elementary import comparable, multiplied_out
from symbolic.proving.probability.keys import is_total, key
from symbolic.proving.probability.lemmas import lemmas
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.residue import by_algebra
from symbolic.proving.probability.scope import Scope
from symbolic.terms.building import ONE, ZERO, apply, difference, is_a, minus, over
from symbolic.terms.nodes import Bind, Term

DEEPEST = 3
MOST_LEMMAS = 16


def is_nonnegative(
    scope: Scope,
    gap: Polynomial,
    written: Sequence[Term] = (),
    relation: str = ">=",
    *,
    thorough: bool = True,
) -> bool:
    """`written` are the sides as the author has them, where squares and convex functions still show."""
    return any(
        _Search(relation, way).shows(scope, gap, written, DEEPEST) for way in (False, True)[: 1 + thorough]
    )


def _is_a_mean(atom: Term) -> bool:
    return is_total(atom) or is_a(atom, "E")


class _Search:
    """Only a `thorough` search asks the scalar prover, which is slow to give up."""

    def __init__(self, relation: str, thorough: bool) -> None:
        self.relation, self.thorough = relation, thorough

    def is_evident(self, scope: Scope, gap: Polynomial) -> bool:
        return any(
            scope.proves(apply(self.relation, form.term, ZERO)) for form in (gap, comparable(scope, gap))
        )

    def shows(self, scope: Scope, gap: Polynomial, written: Sequence[Term], depth: int) -> bool:
        if self.is_evident(scope, gap):
            return True
        has_means = any(_is_a_mean(part) for part in gap.term.walk())
        known = self._lemmas(scope, [*written, gap.term]) if has_means and depth else []
        for name, lemma in known:
            if any(self.is_evident(scope, rest) for rest in _remainders(scope, gap, lemma)):
                scope.uses(name)
                return True
        for average in averages(scope, comparable(scope, gap)) if depth else ():
            if attempt(lambda average=average: self._under(scope, average, depth)):
                return True
        if (
            depth
            and self.relation == ">="
            and any(self.shows(inside, rest, written, depth) for inside, rest in _at_every_point(scope, gap))
        ):
            return True
        if not self.thorough:
            return False
        if by_algebra(
            scope, gap.term, self.relation, ZERO, [apply(">=", lemma.term, ZERO) for _, lemma in known]
        ):
            scope.theory.methods += [name for name, _ in known]
            return True
        for name, lemma in known if depth == DEEPEST else ():
            if any(self.shows(scope, rest, (), depth - 2) for rest in _remainders(scope, gap, lemma)):
                scope.uses(name)
                return True
        return False

    def _lemmas(self, scope: Scope, terms: Sequence[Term]) -> list[tuple[str, Polynomial]]:
        found = {
            attempt(lambda lemma=lemma: scope.normal(lemma)): name for name, lemma in lemmas(scope, terms)
        }
        return [(name, lemma) for lemma, name in found.items() if lemma and lemma.value is None][:MOST_LEMMAS]

    def _under(self, scope: Scope, average: Average, depth: int) -> bool:
        if self.relation == ">" and not average.is_mean:
            return False
        body = average.inside.normal(average.body)
        if average.is_mean and self._by_gibbs(scope, average, body):
            return True
        if self.shows(average.inside, body, (), depth - 1):
            scope.uses("a bound at each point")
            return True
        return False

    def _by_gibbs(self, scope: Scope, average: Average, body: Polynomial) -> bool:
        """As h >= 1 - exp(-h), the mean of h is not negative if that of exp(-h) is at most 1."""
        scales: dict[Polynomial, None] = {}
        for monomial, weight in body:
            logs, rest = monomial.split(lambda atom: is_a(atom, "log") and average.varies(atom))
            if (logs.powers or is_a(monomial.term, "log")) and not average.varies(rest.term):
                scales[Polynomial.of(rest if logs.powers else Monomial()) * abs(weight)] = None
        for scale in (s.term for s in scales if scope.is_positive(s.term)):
            ratio = apply("exp", minus(over(body.term, scale)))
            for way in (scope, scope.as_integrals):
                slack = attempt(lambda ratio=ratio, way=way: way.normal(difference(ONE, average.of(ratio))))
                if slack is not None and self.is_evident(way, slack):
                    scope.uses("Jensen's inequality for the log")
                    return True
        return False


def _remainders(scope: Scope, gap: Polynomial, lemma: Polynomial) -> Iterator[Polynomial]:
    """The gap less a positive multiple of the lemma, so that one of its means cancels."""
    seen = set()
    for own, weight in lemma:
        means = own.split(lambda atom: any(map(_is_a_mean, atom.walk())))[0]
        for other, share in gap if means.powers else ():
            if other.split(lambda atom: any(map(_is_a_mean, atom.walk())))[0] == means:
                multiple = multiplied_out(scope, Polynomial.of(other * own**-1) * (share / weight))
                if (
                    multiple not in seen
                    and all(scope.is_positive(atom) for atom in (own * other**-1).atoms)
                    and share / weight > 0
                ):
                    seen.add(multiple)
                    yield gap - multiplied_out(scope, multiple * lemma)


def _at_every_point(scope: Scope, gap: Polynomial) -> Iterator[tuple[Scope, Polynomial]]:
    """An infimum is large enough, and a supremum small enough, if each of their terms is."""
    for monomial, weight in gap:
        for atom in (f for f in monomial.factors if isinstance(f, Bind) and monomial.exponent(f) == 1):
            rest = gap - Polynomial.of(monomial) * weight
            is_the_worst = atom.binder in (("inf", "min") if weight > 0 else ("sup", "max"))
            if (
                is_the_worst
                and key(atom) not in key(rest.term)
                and scope.is_positive(monomial.replacing(atom, ONE))
            ):
                limit, body = scope.opened(atom)
                inside = scope.inside(limit, body)
                yield inside, rest + inside.normal(monomial.replacing(atom, body)) * weight
                return
