"""Integrals, derivatives and limits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.algebra.building import SIGNS_OF, conjuncts, disjuncts, is_infinity
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import coefficients
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.documents.old import densities, quantities
from symbolic.documents.old.glossary import call_of, mentions, name_and_power, signature
from symbolic.documents.old.tree import ANGLES, Node, term
from symbolic.proving.scalar.claims import variables_of
from symbolic.proving.scalar.unevaluated import (
    UNKNOWN,
    Notation,
    Slope,
    conditions_of,
    free_in,
    is_density,
    minus,
    over,
    plus,
    power,
    times,
    unknown,
    worked_out,
    written,
)
from symbolic.syntax.scanning import Unreadable

if TYPE_CHECKING:
    from symbolic.documents.old.elaborate import Meaning


def is_support(members: Node, variable: Node) -> bool:
    return not members or members.text == rf"\mathcal{{{variable.text.upper()}}}"


def other_variables(value: Expr, x: Symbol) -> list[Symbol]:
    return sorted((s for s in variables_of(value) if s != x), key=str)


def integral(meaning: Meaning, node: Node) -> Expr:
    """An integral with no limits runs over every value of its variable."""
    below, above, body, variable = node.args
    name, exponent = name_and_power(variable) or (variable, Fraction(1))
    x = meaning.variable(name) if exponent == 1 else sp.Dummy(str(name), real=True)
    with meaning.binding({str(name): x if exponent == 1 else power(x, 1 / sp.Rational(exponent))}):
        integrand = meaning.value(body)
    among = meaning.glossary.integrated if meaning.setting.document else ()
    _doubt_a_dependent_variable(meaning, name, integrand, among)
    if below and above:
        return written(sp.Integral, integrand, (x, meaning.value(below), meaning.value(above)))
    if below.kind == "word" and below.text.startswith(r"\mathbb{R}") and not above:
        ornament = below.text[11:] + "".join(map(str, below.args))
        if ornament in ("", "+", ">0", "ge0"):
            return written(sp.Integral, integrand, (x, sp.S.Zero if ornament else -sp.oo, sp.oo))
    if below.kind == "group" and below.marks == (",",) and below.text[0] in "([" and not above:
        return written(sp.Integral, integrand, (x, *map(meaning.value, below.items)))
    if above:
        raise Unreadable("this integral has no lower limit", node.at)
    if integrand.has(*UNKNOWN) or not (is_support(below, name) or below == name):
        return unknown(
            f"Integral({body}, {variable} in {below or 'its range'})", other_variables(integrand, x)
        )
    ends = densities.range_of(meaning, name, discrete=False) if exponent == 1 else (sp.S.Zero, sp.oo)
    return written(sp.Integral, integrand, (x, *(ends or _whole_range(meaning, integrand, x))))


def _whole_range(meaning: Meaning, integrand: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """The stated range of x; else that of its density; else that where the integrand is real."""
    supports = [conditions_of(n)[1] for n in integrand.atoms(Notation) if is_density(n, x)]
    for conditions in (meaning.setting.facts, sorted(supports, key=str)):
        if (
            (ends := interval(conditions, x)) != (-sp.oo, sp.oo)
            or supports
            and conditions is not meaning.setting.facts
        ):
            return ends
    real = [part for c in requirements(integrand) for part in disjuncts(c) if not part.has(sp.sin)]
    ends = interval(real, x)
    meaning.doubts.append(f"an integral has no limits, and was read as running from {ends[0]} to {ends[1]}")
    return ends


def interval(conditions: Sequence[Condition], x: Symbol) -> tuple[Expr, Expr]:
    """The bounds that linear inequalities put on x."""
    lower, upper = [-sp.oo], [sp.oo]
    for condition in conjuncts(*conditions):
        signs = SIGNS_OF.get(type(condition), frozenset()) - {0}
        line = len(signs) == 1 and coefficients(worked_out(condition.lhs) - worked_out(condition.rhs), x, 1)
        if line and line[1].is_Rational and line[1] != 0:
            (lower if (line[1] > 0) == (1 in signs) else upper).append(-line[0] / line[1])
    return sp.Max(*lower), sp.Min(*upper)


def _doubt_a_dependent_variable(meaning: Meaning, name: Node, body: Expr, among: Sequence[Node] = ()) -> bool:
    """Whether a definition ties the variable to another in the body, which then cannot be held fixed."""
    names = {str(symbol) for symbol in free_in(body)} - {str(name)}
    for definition in meaning.setting.definitions(str(name)):
        if any(
            str(node) in names and (not among or node in among)
            for node in definition.body.walk()
            if node.is_name
        ):
            meaning.doubts.append(f"{name} is a function of other variables here")
            return True
    return False


def derivative(meaning: Meaning, body: Node, variables: Sequence[Node]) -> Expr:
    if len(variables) > 1:
        body = Node("derivative", "", (body, *variables[1:]), body.at)
    found = name_and_power(variables[0])
    if found is None:
        raise Unreadable("a derivative is taken in a variable or in a power of one", variables[0].at)
    name, exponent = found
    body, point = _at_its_parameter(meaning, body, name)
    at = meaning.value(point)
    x = at if isinstance(at, sp.Indexed) and point == name else meaning.variable(name)
    with meaning.binding({} if x is at and isinstance(x, sp.Indexed) else {str(name): x}):
        value = meaning.value(body)
    constant = x not in free_in(value) and not isinstance(x, sp.Indexed)
    dependent = _doubt_a_dependent_variable(meaning, name, value)
    if value.has(*UNKNOWN) or constant and (body.is_name or dependent or meaning.setting.document):
        return unknown(f"d({body})/d{variables[0]}", [*other_variables(value, x), at])
    slope = Slope(value, x, at)
    return (
        slope
        if exponent == 1
        else over(slope, times(sp.Rational(exponent), power(at, sp.Rational(exponent) - 1)))
    )


def _at_its_parameter(meaning: Meaning, body: Node, name: Node) -> tuple[Node, Node]:
    """dL(m)/dx is the derivative of L(x) at m, and dL/dx is that of L(x) at x."""
    if body.kind == "derivative" and body.args[0]:
        inner, point = _at_its_parameter(meaning, body.args[0], name)
        return replace(body, args=(inner, *body.args[1:])), point
    if body.is_name and not meaning.setting.definitions(str(body)):
        heads = (
            d.head
            for marks in ("", ",", ";", "|", ",,")
            for d in meaning.setting.definitions(f"{body}({marks})")
        )
        return next(heads, body), name
    call = call_of(body)
    for definition in (
        meaning.setting.definitions(signature(*call)) if call and not mentions(body, name) else ()
    ):
        for place, parameter in enumerate(definition.parameters):
            own, given = name_and_power(parameter), call and name_and_power(call[1].items[place])
            if call and own and given and own[0] == name and own[1] == given[1]:
                items = list(call[1].args)
                items[2 * place] = parameter
                return term([call[0], replace(call[1], args=tuple(items))]), given[0]
    return body, name


def limit(meaning: Meaning, body: Node, variable: Node, point: Node, side: str) -> Expr:
    x, end = meaning.variable(variable), meaning.value(point)
    with meaning.binding({str(variable): x}):
        value = meaning.value(body)
    if meaning.setting.document and not side and not is_infinity(end):
        side = meaning.either(variable, ["+-", "+", "-"])
    side = "-" if end is sp.oo else "+" if end is -sp.oo else side or "+-"
    return written(sp.Limit, value, x, end, sp.Symbol(side))


def evaluated(meaning: Meaning, node: Node) -> Expr:
    """`[F]_a^b`, or a formula at the value that stands under its bar."""
    body, below, above = node.args
    if body.text == ANGLES and not above:
        return quantities.angled(meaning, body, below)
    named = [end.items[0] for end in (below, above) if end.marks == ("=",)]
    if call_of(below) or not named and not above:
        raise Unreadable("cannot read this subscript", below.at)
    variables = named[:1] or list(dict.fromkeys(x for x in meaning.glossary.integrated if mentions(body, x)))
    if len(variables) != 1 or not below:
        raise Unreadable("cannot tell which variable takes these limits", below.at)
    lower, upper = (end.items[1] if end.marks == ("=",) else end for end in (below, above))
    if upper:
        return plus(
            limit(meaning, body, variables[0], upper, "-"),
            minus(limit(meaning, body, variables[0], lower, "+")),
        )
    with meaning.binding({str(variables[0]): meaning.value(lower)}):
        return meaning.value(body)
