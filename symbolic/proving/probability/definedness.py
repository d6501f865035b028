"""What a claim needs in order that both of its sides be defined."""

from collections.abc import Iterator
from dataclasses import replace

from symbolic.errors import Undecided
from symbolic.proving.probability.conventions import base_of
from symbolic.proving.probability.events import branch
from symbolic.proving.probability.inequalities import is_nonnegative
from symbolic.proving.probability.integrals import with_domain
from symbolic.proving.probability.keys import is_array, is_explicit, is_total, key, plain_name
from symbolic.proving.probability.letters import Letters
from symbolic.proving.probability.normal_form import scope_of
from symbolic.proving.probability.occurrences import outcomes_at
from symbolic.proving.probability.scope import Scope
from symbolic.proving.probability.theory import Fact, Limit, bound, is_bound
from symbolic.terms.binding import depends, free_in, fresh, substitute
from symbolic.terms.building import (
    INTEGERS,
    REALS,
    SUPPORT,
    TRUE,
    ZERO,
    all_of,
    any_of,
    apply,
    difference,
    is_a,
    operands,
)
from symbolic.terms.claims import Claim
from symbolic.terms.functions import FUNCTIONS
from symbolic.terms.nodes import Apply, Bind, Call, Derivative, Term, Variable
from symbolic.terms.shapes import array, shape_of
from symbolic.terms.text import text

MOST_CONDITIONS = 12
_TOTAL = (
    "exp",
    "Abs",
    "sign",
    "floor",
    "ceiling",
    "sin",
    "cos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "erf",
    "erfc",
)


def defined(claim: Claim) -> tuple[Claim, list[Term]]:
    """The claim with what makes its sides defined, and those parts of that which could not be proved."""
    conditions: list[Term] = []
    for _ in range(MOST_CONDITIONS):
        scope = scope_of(claim)
        found = next((need for side in (claim.left, claim.right) for need in _unmet(scope, side, ())), None)
        if found is None:
            return claim, conditions
        condition, is_proved = found
        if condition in claim.given:
            break
        claim, conditions = claim.assuming(condition), conditions + [condition] * (not is_proved)
    raise Undecided("it was not shown that both sides are defined")


Path = tuple[tuple[Limit, Term], ...]


def _unmet(scope: Scope, term: Term, path: Path) -> Iterator[tuple[Term, bool]]:
    """Requirements that signs alone do not show, innermost first, and whether more work proves them."""
    if isinstance(term, Bind) and term.binder == "at":
        inner = term.body
        while isinstance(inner, Derivative):
            inner = inner.body
        yield from _unmet(scope, substitute(inner, {term.variable: term.domain}), path)
        return
    if isinstance(term, Bind):
        yield from _unmet(scope, term.domain, path)
        limit, body = scope.opened(term)
        limit = with_domain(scope, limit, body) if is_total(term) else limit
        yield from _unmet(scope.inside(limit, body), body, (*path, (limit, body)))
        return
    if is_a(term, "cases"):
        if len(term.args) == 2:
            for condition in operands(term.args[1], "and"):
                yield from _require(scope, condition, path)
        elif term.args[-1] != TRUE:
            yield from _require(scope, any_of(*term.args[1::2]), path)
        for value, condition in zip(term.args[::2], term.args[1::2], strict=True):
            yield from _unmet(scope, condition, path)
            yield from _unmet(branch(scope, scope.simplified(condition), value), value, path)
            scope = branch(scope, apply("not", scope.simplified(condition)), term)
        return
    for part in term.parts:
        yield from _unmet(scope, part, path)
    for condition in _domain(scope, term, path):
        yield from _require(scope, condition, path)


def _domain(scope: Scope, term: Term, path: Path) -> list[Term]:
    """What the outermost operation asks of its arguments."""
    if is_a(term, "log"):
        return _positive(scope, term.args[0])
    if is_a(term, "^") and is_array(term):
        is_whole = (q := scope.normal(term.args[1]).value) is not None and q.denominator == 1
        return (
            []
            if is_whole and q is not None and q >= 0
            else [
                apply("!=", apply("det", term.args[0]), ZERO) if is_whole else apply("definite", term.args[0])
            ]
        )
    if is_a(term, "^"):
        base, q = term.args[0], scope.normal(term.args[1]).value
        if q is None:
            exponent = scope.simplified(term.args[1])
            is_whole = scope.proves(all_of(apply("in", exponent, INTEGERS), apply(">=", exponent, ZERO)))
            is_root = scope.is_positive(exponent) and scope.proves(apply(">=", scope.simplified(base), ZERO))
            return [] if is_whole or is_root else _positive(scope, base)
        if q.denominator > 1:
            return [apply(">=", base, ZERO)] if q > 0 else _positive(scope, base)
        # A polynomial in a variable of integration has few zeros, which do not count.
        for limit, _ in path if q < 0 else ():
            if limit.binder == "integral" and limit.domain != SUPPORT and base == limit.variable:
                return []
        return [apply("!=", base, ZERO)] * (q < 0)
    if is_a(term, *FUNCTIONS) and term.head not in _TOTAL:
        letters = Letters()
        return letters.domain(term)
    return []


def _positive(scope: Scope, term: Term) -> list[Term]:
    """That a product is positive, as the natural condition that each of its factors is."""
    if scope.is_positive(scope.simplified(term)):
        return []
    factors = list(map(base_of, operands(term, "*")))
    if len(factors) > 1 and not any(
        is_array(f) or scope.proves(apply("<=", scope.simplified(f), ZERO)) for f in factors
    ):
        return [condition for factor in factors for condition in _positive(scope, factor)]
    if isinstance(term, Bind) and term.binder == "product":
        limit, body = scope.opened(term)
        return [bound([replace(limit, binder="all")], c) for c in _positive(scope.within(limit), body)]
    return [apply(">", term, ZERO)]


def _require(scope: Scope, condition: Term, path: Path) -> Iterator[tuple[Term, bool]]:
    if isinstance(condition, Bind):
        limit, body = scope.opened(condition)
        yield from _require(scope.within(limit), body, (*path, (limit, body)))
        return
    simple = scope.simplified(condition)
    if scope.proves(simple) or key(simple) in map(key, scope.stated(simple)):
        return
    if scope.proves(apply("not", simple)):
        raise Undecided(f"the claim needs {text(condition)}, which is false")
    is_proved = is_a(condition, ">", ">=", "!=") and Fact(simple).has_means and _is_signed(scope, condition)
    yield _general(scope, condition, path, is_proved), is_proved


def _is_signed(scope: Scope, condition: Apply) -> bool:
    """Whether an inequality shows the sign, as it does that of a variance."""
    gap = scope.normal(difference(*condition.args))
    return is_nonnegative(scope, gap, condition.args, ">=" if condition.head == ">=" else ">", thorough=False)


def _general(scope: Scope, condition: Term, path: Path, is_proved: bool) -> Term:
    """A condition on bound variables, for all of their values."""
    call = condition.parts[0]
    if isinstance(call, Call) and condition.parts[1:] == (ZERO,) and not is_proved:
        # The sign of an unknown function is a condition on the function, wherever it is taken.
        inner = [a for a in call.args if not isinstance(a, Variable) and any(map(is_bound, free_in([a])))]
        names = {a: Variable(f"u{k}", type=array(*shape_of(a))) for k, a in enumerate(inner, 1)}
        general = condition.with_parts([call.with_parts([names.get(a, a) for a in call.args]), ZERO])
        condition = bound([Limit("all", u, REALS) for u in names.values()], general)
    for limit, body in reversed(path):
        x = limit.variable
        if not depends(condition, x):
            continue
        outcomes = outcomes_at(body, x)
        if is_explicit(condition, x) and outcomes and limit.domain == SUPPORT:
            # It is about the values of a random variable.
            variable = scope.variable_of(outcomes[0]) or Variable(
                outcomes[0].name, outcomes[0].indices, x.type, random=True
            )
            condition = substitute(condition, {x: variable})
        elif is_explicit(condition, x):
            raise Undecided(f"it was not shown that {text(condition)}, which the claim needs")
        else:
            name = fresh(replace(x, name=plain_name(x)), [condition])
            condition = Bind("all", name, limit.domain, substitute(condition, {x: name}))
    return condition
