"""Elements and runs of a sequence, such as x_t and x_{1:t-1}, as sets of indices."""

from collections.abc import Iterable, Sequence

from symbolic.proving.probability.keys import key
from symbolic.proving.probability.scope import Scope, all_distinct, remembered
from symbolic.terms.building import INFINITY, MINUS_INFINITY, apply, difference, is_a, number, plus
from symbolic.terms.nodes import Outcome, Term, Variable

MOST_LISTED = 8


def part(named: Variable | Outcome) -> Variable:
    """The random variable alone, however it is typed and whatever its value."""
    return Variable(named.name, named.indices)


def ends(index: Term) -> tuple[Term, Term]:
    return (index.args[0], index.args[1]) if is_a(index, "range") else (index, index)


def is_run(named: Variable | Outcome) -> bool:
    return any(is_a(index, "range") for index in named.indices)


@remembered
def shifted(scope: Scope, index: Term, by: int) -> Term:
    return index if index in (INFINITY, MINUS_INFINITY) else scope.simplified(plus(index, number(by)))


@remembered
def length(scope: Scope, index: Term) -> int | None:
    """How many indices there are, if that is a number."""
    lower, upper = ends(index)
    if {lower, upper} & {INFINITY, MINUS_INFINITY}:
        return None
    gap = scope.normal(difference(upper, lower)).value
    return None if gap is None else max(int(gap) + 1, 0)


def spanned(scope: Scope, lower: Term, upper: Term) -> list[Term]:
    """The indices from lower to upper: one by one if they are few, and else as a range."""
    count = length(scope, whole := apply("range", lower, upper))
    return (
        [whole] if count is None or count > MOST_LISTED else [shifted(scope, lower, k) for k in range(count)]
    )


@remembered
def are_disjoint(scope: Scope, a: Variable, b: Variable) -> bool:
    if a.name != b.name:
        return True
    if len(a.indices) != len(b.indices):
        return False
    for i, j in zip(a.indices, b.indices, strict=True):
        if scope.at_most(ends(i)[1], ends(j)[0], by=1) or scope.at_most(ends(j)[1], ends(i)[0], by=1):
            return True
        if not is_a(i, "range") and not is_a(j, "range") and scope.proves(apply("!=", i, j)):
            return True
    return False


@remembered
def contains(scope: Scope, whole: Variable, inner: Variable) -> bool:
    if (whole.name, len(whole.indices)) != (inner.name, len(inner.indices)):
        return False
    pairs = [
        (ends(i), ends(j)) for i, j in zip(whole.indices, inner.indices, strict=True) if key(i) != key(j)
    ]
    return all(
        all(key(a) == key(b) or scope.at_most(a, b) for a, b in ((low, inner_low), (inner_high, high)))
        for (low, high), (inner_low, inner_high) in pairs
    )


def lie_in(scope: Scope, inner: Iterable[Variable], whole: Sequence[Variable]) -> bool:
    return all(any(contains(scope, part(w), part(x)) for w in whole) for x in inner)


def cut(scope: Scope, run: Variable, others: Iterable[Variable]) -> list[Variable]:
    """A run in pieces, which end wherever one of the others begins or ends inside it."""
    if len(run.indices) != 1 or not is_run(run):
        return [run]
    spans = [ends(x.indices[0]) for x in others if (x.name, len(x.indices)) == (run.name, 1)]
    indices = spanned(scope, *ends(run.indices[0]))
    for stop in all_distinct(stop for first, last in spans for stop in (last, shifted(scope, first, -1))):
        indices = [piece for index in indices for piece in _halves(scope, index, stop)]
    return [run.with_parts([index]) for index in indices]


def _halves(scope: Scope, index: Term, stop: Term) -> list[Term]:
    (lower, upper), after = ends(index), shifted(scope, stop, 1)
    if is_a(index, "range") and scope.at_most(lower, after) and scope.at_most(stop, upper):
        return [*spanned(scope, lower, stop), *spanned(scope, after, upper)]
    return [index]


def is_natural(outcome: Outcome) -> bool:
    """Whether the value is an element or a run at the outcome's own indices, so that it can be cut."""
    value = outcome.value
    return bool(outcome.indices) and isinstance(value, Variable) and value.indices == outcome.indices


def moved(outcome: Outcome, *indices: Term) -> Outcome:
    return Outcome(outcome.name, indices, outcome.value.with_parts(indices))


def pieces(scope: Scope, outcomes: Iterable[Outcome], others: Sequence[Variable] = ()) -> list[Outcome]:
    found = []
    for outcome in outcomes:
        if is_natural(outcome):
            found += [moved(outcome, *piece.indices) for piece in cut(scope, part(outcome), others)]
        elif all(length(scope, index) != 0 for index in outcome.indices):
            found.append(outcome)
    return found


def joined(scope: Scope, outcomes: Iterable[Outcome]) -> tuple[Outcome, ...]:
    """The outcomes in one form: each run takes in its neighbours, and what lies inside it."""
    found: list[Outcome] = all_distinct(pieces(scope, outcomes))
    for run in (o for o in found if is_natural(o) and is_run(o) and len(o.indices) == 1):
        lower, upper = ends(run.indices[0])
        for other in found:
            if (
                other is run
                or not is_natural(other)
                or key(moved(other, *run.indices)) != key(run)
                or len(other.indices) != 1
            ):
                continue
            first, last = ends(other.indices[0])
            if contains(scope, part(run), part(other)):
                whole = run
            elif key(shifted(scope, upper, 1)) == key(first):
                whole = moved(run, apply("range", lower, last))
            elif key(shifted(scope, last, 1)) == key(lower):
                whole = moved(run, apply("range", first, upper))
            else:
                continue
            return joined(scope, [whole, *(o for o in found if o is not run and o is not other)])
    return tuple(sorted(found, key=key))
