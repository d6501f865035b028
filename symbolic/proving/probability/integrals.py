"""Sums and integrals: linear, taken in any order, and with each variable removed that some rule removes."""

from collections.abc import Sequence

from symbolic.deadline import attempt
from symbolic.errors import Undecided
from symbolic.proving.probability import arrays, ranges
from symbolic.proving.probability.densities import summed_out
from symbolic.proving.probability.derivatives import differentiated, unmarked
from symbolic.proving.probability.domains import almost_everywhere, over_all_values, with_domain
from symbolic.proving.probability.elementary import multiplied_out
from symbolic.proving.probability.equations import stated_value
from symbolic.proving.probability.keys import is_array, is_explicit, is_partial, is_total
from symbolic.proving.probability.letters import Letters
from symbolic.proving.probability.linearity import letters, linearly, varying_part
from symbolic.proving.probability.occurrences import randoms
from symbolic.proving.probability.polynomials import UNIT, Monomial, Polynomial
from symbolic.proving.probability.scope import Scope, remembered
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import depends, substitute
from symbolic.terms.building import (
    SUPPORT,
    apply,
    is_a,
    number,
    plus,
    times,
)
from symbolic.terms.nodes import Bind, Density, Term
from symbolic.terms.text import text

GRANTED = "sums and integrals of unknown functions converge absolutely"
Limits = tuple[Limit, ...]


def total(scope: Scope, term: Bind) -> Polynomial:
    limit, body = scope.opened(term)
    if (settled := with_domain(scope, limit, body)) != limit:
        limit, body = scope.opened(Bind(settled.binder, settled.variable, settled.domain, body))
    x = limit.variable
    if limit.binder == "sum" and (members := ranges.listed(scope, limit.domain)) is not None:
        return Polynomial(pair for member in members for pair in scope.normal(substitute(body, {x: member})))
    if scope.bridged and (whole := over_all_values(scope, limit, body)):
        return scope.normal(whole)
    if is_array(x) and (closed := _closed(scope, body, limit)) is not None:
        return closed
    value = scope.inside(limit, body).normal(body)
    if limit.binder == "integral":
        value = almost_everywhere(scope, limit, value)
    if ranges.size(scope, limit.domain) is None and (
        whole := attempt(lambda: _as_a_whole(scope, value, limit))
    ):
        return whole
    return multiplied_out(scope, value.mapped(lambda monomial: _of_monomial(scope, monomial, (limit,))))


def _as_a_whole(scope: Scope, value: Polynomial, limit: Limit) -> Polynomial | None:
    """A total whose terms may diverge one by one: of a known function, or of its mean, as of P(X > t)."""
    means = [atom for atom in value.atoms if is_a(atom, "E") and depends(atom, limit.variable)]
    if len(means) != 1:
        return _closed(scope, value.term, limit) if len(value) > 1 else None
    (mean,) = means
    if mean.args[1:] or is_array(mean) or randoms(value.term, limit.domain):
        return None
    if any(monomial.exponent(mean) not in (0, 1) for monomial, _ in value):
        return None
    terms = (
        times(number(w), m.replacing(mean, mean.args[0]) if m.exponent(mean) else m.term) for m, w in value
    )
    inner = _closed(scope, plus(*terms), limit)
    return inner and scope.normal(apply("E", inner.term))


def _varies(term: Term, limits: Sequence[Limit]) -> bool:
    return any(depends(term, limit.variable) for limit in limits)


def _of_monomial(scope: Scope, monomial: Monomial, limits: Limits) -> Polynomial:
    if not limits:
        return Polynomial.of(monomial)
    return linearly(
        monomial, lambda atom: _varies(atom, limits), lambda kernel: _of_kernel(scope, kernel, limits)
    )


def _of_each(scope: Scope, value: Polynomial, limits: Limits) -> Polynomial:
    return multiplied_out(scope, value).mapped(lambda monomial: _of_monomial(scope, monomial, limits))


def _within(scope: Scope, limits: Sequence[Limit], body: Term) -> Scope:
    for limit in limits:
        scope = scope.inside(limit, body)
    return scope


@remembered
def _of_kernel(scope: Scope, kernel: Monomial, limits: Limits) -> Polynomial:
    """The total over some variables, whose domains do not depend on each other, of factors that hold them."""
    for atom in kernel.factors:
        inside, further, body = _within(scope, limits, kernel.term), [], atom
        while is_total(body) and not _varies(body.domain, [*limits, *further]):
            limit, body = inside.opened(body)
            inside, further = inside.inside(limit, body), [*further, limit]
        if further:
            return _of_each(scope, inside.normal(kernel.replacing(atom, body)), (*limits, *further))
    for limit in reversed(limits):
        others = tuple(other for other in limits if other != limit)
        if (value := _without(_within(scope, others, kernel.term), kernel, limit, bool(others))) is not None:
            return _of_each(scope, value, others)
    linked = _linked(kernel, limits)
    others = tuple(limit for limit in limits if limit not in linked)
    if others and not _varies(varying_part(kernel, lambda atom: _varies(atom, linked)).term, others):
        return _of_each(scope, _of_monomial(scope, kernel, linked), others)
    atom = bound(limits, kernel.term)
    if len(limits) > 1 and (value := stated_value(scope, atom)) is not None:
        return value
    for limit in limits:
        if is_array(limit.variable) and is_explicit(kernel.term, limit.variable) and limit.domain != SUPPORT:
            raise Undecided("it was not shown that an integral converges")
        if limit.binder == "integral" or ranges.size(scope, limit.domain) is None:
            scope.uses("linearity", GRANTED)
    return Polynomial.of(atom)


def _linked(kernel: Monomial, limits: Limits) -> Limits:
    """The last variable, and those that a chain of shared factors ties to it."""
    linked = limits[-1:]
    for _ in limits:
        shared = [letter for letter in letters(kernel) if _varies(letter, linked)]
        linked = tuple(x for x in limits if x in linked or any(depends(f, x.variable) for f in shared))
    return linked


def _without(scope: Scope, monomial: Monomial, limit: Limit, may_cancel: bool) -> Polynomial | None:
    """The total over one variable, if some rule gives it, or if it cancels a divisor."""
    found = []

    def of_part(kernel: Monomial) -> Polynomial:
        value, atom = _by_a_rule(scope, kernel, limit), bound([limit], kernel.term)
        if value is None and may_cancel and monomial.exponent(atom) < 0:
            value = Polynomial.of(atom)
        found.append(value is not None)
        return value or Polynomial()

    value = linearly(monomial, lambda atom: depends(atom, limit.variable), of_part)
    return value if all(found) else None


@remembered
def _by_a_rule(scope: Scope, kernel: Monomial, limit: Limit) -> Polynomial | None:
    if kernel == UNIT and (count := ranges.size(scope, limit.domain)) is not None:
        return count
    if kernel == UNIT and limit.domain == SUPPORT:
        raise Undecided(f"the measure of all values of {text(limit.variable).partition('#')[0]} is not known")
    for rule in (ranges.picked, summed_out, _under_a_derivative, _stated, ranges.in_standard_range):
        if (value := rule(scope, kernel, limit)) is not None:
            return value
    return _closed(scope, kernel.term, limit)


def _stated(scope: Scope, kernel: Monomial, limit: Limit) -> Polynomial | None:
    return stated_value(scope, bound([limit], kernel.term))


def _under_a_derivative(scope: Scope, kernel: Monomial, limit: Limit) -> Polynomial | None:
    """The sum rule, where one factor is a derivative in something else."""
    partials = [atom for atom in kernel.factors if is_partial(atom) and isinstance(atom.args[0], Density)]
    if len(partials) != 1 or kernel.exponent(partials[0]) > 1 or kernel.word not in ((), tuple(partials)):
        return None
    density, marks = unmarked(scope.within(limit), partials[0])
    if any(depends(mark, limit.variable) for _, mark in marks):
        return None
    inside = scope.within(*(Limit("at", x, SUPPORT) for x, _ in marks))
    plain = Monomial(
        [*(pair for pair in kernel.powers if pair[0] != partials[0]), *Monomial.of(density).powers]
    )
    value = summed_out(inside, plain, limit)
    if value is None:
        return None
    scope.uses("differentiation under the integral", "sums and integrals may be differentiated term by term")
    return scope.normal(differentiated(value.term, marks))


def _closed(scope: Scope, body: Term, limit: Limit) -> Polynomial | None:
    """The engine's value of the sum or the integral of a known function."""
    if not is_explicit(body, limit.variable) or is_a(limit.domain, "support", "named set", "set"):
        return None
    whole = Bind(limit.binder, limit.variable, limit.domain, body)
    if is_array(limit.variable):
        value = arrays.closed_form(scope, whole)
    else:
        value = None if is_array(body) else _of_a_number(scope, whole)
    if value is not None:
        scope.uses("the table of integrals" if limit.binder == "integral" else "the table of series")
    return value and scope.normal(value)


def _of_a_number(scope: Scope, whole: Bind) -> Term | None:
    known = Letters()
    known.abstracted(apply("tuple", whole.body, whole.domain))
    atoms = apply("tuple", *(atom for atom in known.meanings.values() if atom != whole.variable))
    if depends(atoms, whole.variable):
        return None
    value, needs = known.closed_form(whole, scope.known(atoms, known))
    if whole.binder == "sum" and ranges.size(scope, whole.domain) is not None:
        return None if needs or value is None or any(is_a(part, "cases") for part in value.walk()) else value
    if needs:
        scope.theory.wishes += needs
        raise Undecided(f"an integral converges only if {' and '.join(map(text, needs))}")
    return value
