"""Stated values of moments, sums and integrals as rules, and that a density's formula integrates to 1."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symbolic.deadline import attempt
from symbolic.proving.probability.elementary import multiplied_out
from symbolic.proving.probability.keys import is_array, is_explicit, is_total, key, plain_name, size_of
from symbolic.proving.probability.laws import laws
from symbolic.proving.probability.linearity import letters
from symbolic.proving.probability.occurrences import densities, replaced
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.scope import Scope, remembered
from symbolic.proving.probability.theory import Fact, Limit, bound
from symbolic.terms.binding import depends, substitute
from symbolic.terms.building import (
    INTEGERS,
    MINUS_ONE,
    ONE,
    REALS,
    SUPPORT,
    ZERO,
    apply,
    difference,
    is_a,
    number,
    over,
    plus,
    power,
    times,
)
from symbolic.terms.nodes import Bind, Call, Density, Derivative, Term, Variable
from symbolic.terms.shapes import shape_of

HIGHEST_DERIVATIVE = 4
MOST_TURNS = 4
Point = dict[Variable, Term]


@dataclass(frozen=True)
class Rule:
    """The atom has the value, for all values of the `limits` at which `divisor` is not zero."""

    fact: Fact
    atom: Term
    value: Term
    divisor: Term

    def points(self, scope: Scope, pattern: Term, target: Term) -> Iterator[dict[Variable, Term]]:
        """A variable that the rule has lost, as an iid moment loses its index, only needs a value."""
        whole, limits = apply("tuple", self.atom, self.value, self.divisor), self.fact.limits
        lost = [x for x in limits if not depends(whole, x.variable)]
        if all(
            x.domain in (REALS, INTEGERS) or is_a(x.domain, "range") and scope.at_most(*x.domain.args)
            for x in lost
        ):
            kept = replace(self.fact, limits=tuple(x for x in limits if x not in lost))
            yield from scope.without(self.fact).points(kept, pattern, target)


def _equations(scope: Scope) -> list[Fact]:
    found = [fact for fact in scope.theory.facts if fact.is_a_rule and not fact.gives_a_density]
    for law in laws(Scope(scope.theory)):
        values = [x for x in law.fact.variables if any(o.value == x for o in law.density.of)]
        if law.members is None and len(values) == len(law.density.of) and not densities(law.formula):
            total = bound([Limit("integral", x, SUPPORT) for x in values], law.formula)
            rest = tuple(limit for limit in law.fact.limits if limit.variable not in values)
            found.append(Fact(apply("=", total, ONE), rest))
    return found


@remembered
def rules(scope: Scope) -> list[Rule]:
    """Each equation is solved in the light of those before it."""
    equations = [fact for fact in _equations(scope) if fact not in scope.suspended]
    found = (
        _solved(scope.without(*equations[place:]), fact, difference(*fact.condition.parts))
        for place, fact in enumerate(equations)
    )
    return [rule for rule in found if rule]


@remembered
def _solved(scope: Scope, fact: Fact, gap: Term) -> Rule | None:
    """The equation gap = 0, solved for its largest expectation, sum or integral."""
    scope = scope.assuming(*(apply("in", limit.variable, limit.domain) for limit in fact.limits))
    value = attempt(lambda: scope.normal(gap)) or Polynomial()
    for atom in sorted(value.atoms, key=lambda atom: (-size_of(atom), key(atom))):
        total = atom.args[0] if is_a(atom, "log") else atom
        holders = [(monomial, weight) for monomial, weight in value if key(total) in key(monomial.term)]
        if not (is_total(total) or is_a(total, "E")) or len(holders) != 1:
            continue
        ((monomial, weight),) = holders
        numbers = Monomial(pair for pair in monomial.powers if pair[0] != atom)
        exponent = 1 if monomial.word == (atom,) else 0 if monomial.word else monomial.exponent(atom)
        if abs(exponent) == 1 and key(total) not in key(numbers.term):
            rest = (Polynomial(holders) - value) * (1 / weight)
            solution = over(rest.term, numbers.term) if rest else ZERO
            if exponent == -1:
                solution = power(solution, MINUS_ONE)
            return Rule(fact, total, solution if total is atom else apply("exp", solution), numbers.term)
    return None


def _with_derivatives(scope: Scope, rule: Rule, order: int) -> Iterator[Rule]:
    """A rule for an integral, and those that follow by differentiating it in its parameters."""
    yield rule
    for limit in rule.fact.limits if order and rule.value != ZERO else ():
        x = limit.variable
        is_smooth = (
            is_a(limit.domain, "reals", "interval()") and x.type != "integer" and depends(rule.atom, x)
        )
        slope = Derivative(difference(rule.atom, rule.value), x)
        has_a_shape = shape_of(rule.atom)[1] == ONE or not is_array(x)
        if (
            is_smooth
            and has_a_shape
            and (found := _solved(scope.outermost.without(rule.fact), rule.fact, slope))
        ):
            found = replace(found, divisor=times(rule.divisor, found.divisor))
            yield from _with_derivatives(scope, found, order - 1)


def _function_names(term: Term) -> set[str]:
    return {part.name for part in term.walk() if isinstance(part, Call | Density)}


def stated_value(scope: Scope, atom: Term) -> Polynomial | None:
    """The value that an equation gives an expectation, a sum or an integral with no constant factor."""
    for stated in rules(scope.outermost):
        if type(stated.atom) is not type(atom) or not _function_names(stated.atom) <= _function_names(atom):
            continue
        order = HIGHEST_DERIVATIVE // max(len(stated.fact.limits), 1) if is_total(atom) else 0
        for rule in _with_derivatives(scope, stated, order):
            for point, factor in _matches(scope, rule, atom):
                divisor = scope.without(rule.fact).simplified(substitute(rule.divisor, point))
                if scope.is_positive(divisor) or scope.proves(apply("!=", divisor, ZERO)):
                    scope.uses("the stated equations")
                    value = _after(scope, rule).normal(substitute(rule.value, point))
                    return multiplied_out(scope, value * scope.normal(factor))
    return None


def _after(scope: Scope, rule: Rule) -> Scope:
    """A rule may apply again to its own value, as a recursion would for ever, but only a few times."""
    if not rule.fact.limits or not Fact(rule.value).has_means:
        return scope
    turn = next((k for k in range(MOST_TURNS) if (rule.fact, k) not in scope.suspended), None)
    return scope.without(rule.fact if turn is None else (rule.fact, turn))


def _matches(scope: Scope, rule: Rule, atom: Term) -> Iterator[tuple[Point, Term]]:
    """Values of the rule's variables that make its atom a multiple of this one, with the factor."""
    if is_total(atom) and is_total(rule.atom) and not is_total(atom.body) and not is_total(rule.atom.body):
        yield from _matching_kernels(scope.without(rule.fact), rule, rule.atom, atom)
        return
    for point in rule.points(scope, rule.atom, atom):
        pattern = substitute(rule.atom, point)
        if (
            key(pattern) == key(atom)
            or point
            and key(scope.without(rule.fact).simplified(pattern)) == key(atom)
        ):
            yield point, ONE


def _matching_kernels(scope: Scope, rule: Rule, pattern: Bind, atom: Bind) -> Iterator[tuple[Point, Term]]:
    limit, body = scope.opened(atom)
    x, inside = limit.variable, scope.inside(limit, body)
    is_alike = shape_of(pattern.variable) == shape_of(x) and shape_of(pattern) == shape_of(atom)
    is_another = (
        atom.domain == SUPPORT and is_explicit(body, x) and plain_name(x) != plain_name(pattern.variable)
    )
    if not is_alike or is_another or pattern.binder != atom.binder and atom.domain != SUPPORT:
        return
    kernel = substitute(pattern.body, {pattern.variable: x})
    guesses = {v: coefficient(inside, kernel, v, body, x) for v in rule.fact.variables}
    places = apply("tuple", pattern, *(Call(v.name, (v,)) for v in guesses))
    target = apply("tuple", atom, *(Call(v.name, (guess,)) for v, guess in guesses.items() if guess))
    for point in rule.points(scope, places, target):
        theirs = inside.normal(substitute(kernel, point))
        if len(theirs) == 1 and key(scope.simplified(substitute(pattern.domain, point))) == key(limit.domain):
            constant = (
                Polynomial.of(theirs.leading[0].split(lambda f: not depends(f, x))[0]) * theirs.leading[1]
            )
            if scope.is_positive(constant.term) and theirs == inside.normal(body) * constant:
                yield point, over(ONE, constant.term)


def _exponent(value: Polynomial) -> list[tuple[Term, Term]]:
    """The terms under exp in a product, with their weights."""
    return [
        (atom.args[0], number(e)) for monomial, _ in value for atom, e in monomial.powers if is_a(atom, "exp")
    ]


def coefficient(scope: Scope, pattern: Term, v: Variable, target: Term, x: Variable) -> Term | None:
    """A guess at v, where the pattern has exp(v T(x)): what multiplies T(x) in the target's exponent."""
    exponent = _exponent(scope.normal(target))
    holders = [
        pair for pair in _exponent(scope.normal(pattern)) if depends(pair[0], v) and depends(pair[0], x)
    ]
    if not holders:
        return None
    term, weight = holders[0]
    if not is_array(v):
        shares = (scope.simplified(over(times(w, t, v), times(weight, term))) for t, w in exponent)
        return scope.simplified(plus(*(share for share in shares if not depends(share, x))))
    letter = next(f for f in letters(scope.normal(term).leading[0]) if depends(f, x))
    statistic, z = letter.args[0] if is_a(letter, "transpose") else letter, scope.variable_like(v)
    if shape_of(statistic) != shape_of(v):
        return None
    linear = plus(*(times(w, replaced(t, statistic, z)) for t, w in exponent))
    guess = attempt(
        lambda: scope.within(Limit("at", z, SUPPORT)).simplified(over(Derivative(linear, z), weight))
    )
    return guess if guess and not depends(guess, z) and not depends(guess, x) else None
