"""What a claim means by its densities: which names are one variable, and the formulas that givens supply."""

import re
from dataclasses import replace

from symbolic.numerics.evaluator.numbers import Unknown
from symbolic.numerics.evaluator.roles import statements, subterms
from symbolic.terms.binding import depends, free, fresh, rewritten, substitute
from symbolic.terms.building import (
    ONE,
    SUPPORT,
    ZERO,
    apply,
    is_a,
    minus,
    number,
    operands,
    over,
    power,
    times,
)
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import JOINT, Bind, Call, Density, Number, Outcome, Term, Variable


def with_dummies_merged(claim: Claim) -> Claim:
    """p(x') and p(x^old) are p(x) at other values, unless something sets those variables beside x."""
    terms = subterms(claim.terms)
    names = {term.name for term in terms if isinstance(term, Outcome)}
    stems = {name: stem for name in names if (stem := re.split("['^]", name)[0]) != name and stem in names}
    for term in terms if stems else ():
        if isinstance(term, Density) or is_a(term, "perp", "E"):
            named = {t.name for t in term.walk() if isinstance(t, Outcome | Variable)}
            together = {
                name for name in named & stems.keys() if {stems[name]} & named or is_a(term, "perp", "E")
            }
            stems = {name: stem for name, stem in stems.items() if name not in together}

    def rule(term: Term) -> Term:
        return (
            replace(term, name=stems[term.name]) if isinstance(term, Outcome) and term.name in stems else term
        )

    return claim.mapped(lambda term: rewritten(term, rule)) if stems else claim


def with_densities_written_out(claim: Claim) -> tuple[Claim, dict[Term, str]]:
    """The claim in the formulas, and the name of the density that each normaliser belongs to."""
    for given in claim.given:
        for quantifiers, statement in statements(given) if len(operands(given, "and")) == 1 else ():
            if is_a(statement, "=") and isinstance(density := statement.args[0], Density):
                rest = replace(claim, given=tuple(other for other in claim.given if other != given))
                if _defines(density, statement.args[1], rest):
                    claim, normaliser = _written_out(rest, density, statement.args[1], quantifiers)
                    claim, others = with_densities_written_out(claim)
                    return claim, normaliser | others
    return claim, {}


def _arguments(density: Density) -> list[Term]:
    return [*(outcome.value for outcome in (*density.of, *density.given)), *density.parameters]


def _form(density: Density) -> object:
    return [o.name.lower() for o in density.of], len(density.given), len(density.parameters)


def _defines(density: Density, formula: Term, claim: Claim) -> bool:
    """Whether the claim has only this one conditional of the joint, so that nothing else must fit it."""
    uses = [t for t in subterms((formula, *claim.terms)) if isinstance(t, Density) and t.name == density.name]
    return (
        all(isinstance(argument, Variable) for argument in _arguments(density))
        and not any(outcome.indices for outcome in density.of)
        and not set(uses) & set(subterms((formula,)))
        and all(_form(use) == _form(density) for use in uses)
    )


def _written_out(
    claim: Claim, density: Density, formula: Term, quantifiers: tuple[Bind, ...]
) -> tuple[Claim, dict[Term, str]]:
    variables = [argument for argument in _arguments(density) if isinstance(argument, Variable)]
    outcomes, conditions = variables[: len(density.of)], variables[len(density.of) :]

    def rule(term: Term) -> Term:
        if isinstance(term, Density) and term.name == density.name:
            return substitute(formula, dict(zip(variables, _arguments(term), strict=True)))
        if is_a(term, "E") and density.name == JOINT:
            return _as_integral(term.args, outcomes, formula)
        return term

    claim = claim.mapped(lambda term: rewritten(term, rule))
    found = _normaliser(formula, outcomes, [c for c in conditions if depends(formula, c)])
    if found is None:
        mass: Term = apply("=", _total(formula, outcomes), ONE)
        for quantifier in quantifiers:
            mass = replace(quantifier, body=mass) if depends(mass, quantifier.variable) else mass
        return claim.assuming(mass), {}
    unknown, value = found
    return claim.mapped(lambda term: _replaced(term, unknown, value)), {unknown: density.name}


def _total(body: Term, variables: list[Variable]) -> Term:
    for variable in variables:
        x = replace(variable, random=False)
        x = fresh(x, [body]) if x != variable and x in free(body) else x
        body = Bind("integral", x, SUPPORT, substitute(body, {variable: x}))
    return body


def _as_integral(args: tuple[Term, ...], outcomes: list[Variable], formula: Term) -> Term:
    body, *conditions = args
    names = {outcome.name.lower(): outcome for outcome in outcomes}
    random = sorted((v for v in free(body) if v.random), key=repr)
    if any(v.indices or v.name.lower() not in names for v in random) or any(
        v.random for condition in conditions for v in free(condition)
    ):
        raise Unknown("an expectation needs more than the density that is given")
    return _total(times(formula, substitute(body, {v: names[v.name.lower()] for v in random})), outcomes)


def _replaced(term: Term, unknown: Term, value: Term) -> Term:
    if isinstance(unknown, Variable):
        return substitute(term, {unknown: value})
    assert isinstance(unknown, Call)
    arguments = [argument for argument in unknown.args if isinstance(argument, Variable)]

    def rule(part: Term) -> Term:
        if isinstance(part, Call) and (part.name, len(part.args)) == (unknown.name, len(arguments)):
            return substitute(value, dict(zip(arguments, part.args, strict=True)))
        return part

    return rewritten(term, rule)


def _normaliser(
    formula: Term, outcomes: list[Variable], conditions: list[Variable]
) -> tuple[Term, Term] | None:
    """An unknown that stands once in the formula, as a factor or in an exponent, and its value."""
    written = list(formula.walk())
    for unknown in sorted(dict.fromkeys(written), key=lambda term: not isinstance(term, Call)):
        if not isinstance(unknown, Call | Variable) or unknown.type != "real" or written.count(unknown) > 1:
            continue
        arguments = unknown.args if isinstance(unknown, Call) else ()
        if any(depends(unknown, x) for x in outcomes) or not set(conditions) <= set(arguments):
            continue
        if unknown.parts != arguments or not all(isinstance(a, Variable) for a in arguments):
            continue
        for factor in _factors(formula):
            base, exponent = factor
            if base == unknown:
                mass = _total(_replaced(formula, unknown, ONE), outcomes)
                return unknown, power(mass, number(-1 / exponent.value))
            slope = _slope(base.args[0], unknown) if is_a(base, "exp") else None
            if slope is not None and not any(depends(slope, x) for x in outcomes):
                mass = _total(_replaced(formula, unknown, ZERO), outcomes)
                return unknown, minus(over(apply("log", mass), times(exponent, slope)))
    return None


def _factors(term: Term) -> list[tuple[Term, Number]]:
    if is_a(term, "*"):
        return [factor for arg in term.args for factor in _factors(arg)]
    if is_a(term, "^") and isinstance(outer := term.args[1], Number) and outer.value:
        return [(base, number(inner.value * outer.value)) for base, inner in _factors(term.args[0])]
    return [(term, ONE)]


def _slope(term: Term, unknown: Term) -> Term | None:
    """The coefficient of an unknown that stands once, if the term is linear in it."""
    if term == unknown:
        return ONE
    for k, arg in enumerate(term.parts if is_a(term, "+", "*") else ()):
        if (slope := _slope(arg, unknown)) is not None:
            return slope if is_a(term, "+") else times(slope, *term.parts[:k], *term.parts[k + 1 :])
    return None
