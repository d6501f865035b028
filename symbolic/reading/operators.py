"""Logs and their kin, sums, products, integrals, derivatives and limits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.algebra.building import SIGNS_OF, is_infinity
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import coefficients
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.proving.claims import variables_of
from symbolic.proving.written import (
    UNKNOWN,
    Notation,
    Slope,
    free_in,
    minus,
    over,
    plus,
    power,
    times,
    unknown,
    worked_out,
    written,
)
from symbolic.reading import densities, quantities, sequences
from symbolic.reading.conditions import whole_range
from symbolic.reading.glossary import bound_names, call_of, is_bracket, mentions, name_and_power, signature
from symbolic.reading.scopes import PREFIX_FUNCTIONS
from symbolic.reading.tokens import Unreadable
from symbolic.reading.tree import ANGLES, NOTHING, Node, term

if TYPE_CHECKING:
    from symbolic.reading.meaning import Meaning

_RENAMED = {"ln": "log", "sgn": "sign", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}


def prefixed(meaning: Meaning, operator: Node, operand: Sequence[Node]) -> Expr:
    body = term(operand)
    if operator.core.text in PREFIX_FUNCTIONS:
        return _elementary(meaning, operator, body)
    if operator.kind == "derivative":
        return derivative(meaning, body, operator.args[1:])
    if operator.kind == "name" and len(operator.args) == 1:
        return derivative(meaning, body, operator.args)
    if operator.text == r"\lim" and operator.args[0].marks == (r"\to",):
        return _limit(meaning, body, *operator.args[0].items, operator.args[0].text)
    if operator.text in (r"\sum", r"\prod", "max", "min"):
        return _accumulated(meaning, operator, bound_names(operator), body)
    raise Unreadable(f"cannot read `{operator.core.text}` here", operator.at)


def _elementary(meaning: Meaning, operator: Node, body: Node) -> Expr:
    name = _RENAMED.get(operator.core.text, operator.core.text)
    exponent = operator.args[1] if operator.kind == "power" else NOTHING
    if operator.kind == "factorial" or exponent and not exponent.text.isdigit():
        raise Unreadable("only a whole power of a function is read", operator.at)
    if body.kind == "power" and is_bracket(body.args[0]) and not exponent:
        # log(x)^2 is as often the square of the log as the log of the square.
        outside = (
            meaning.either(operator, [False, True])
            if body.args[1].text in ("2", "3") and name == "log"
            else name != "log"
        )
        if outside:
            body, exponent = body.args
    x = meaning.value(body)
    if name == "logit":
        value = written(sp.log, over(x, plus(sp.S.One, minus(x))))
    else:
        value = written(getattr(sp, name), x)
    if base := operator.core.args:
        if name != "log" or len(base) > 1:
            raise Unreadable("cannot read this subscript", operator.at)
        if base[0].is_name and base[0].text != "e" and meaning.setting.document:
            if str(base[0]) not in meaning.bound and not meaning.setting.definitions(str(base[0])):
                return unknown(f"log_{base[0]}({body})", variables_of(x))
        value = over(value, written(sp.log, meaning.value(base[0])))
    return power(value, meaning.value(exponent)) if exponent else value


def _accumulated(meaning: Meaning, operator: Node, indices: list[Node], body: Node) -> Expr:
    head = sp.Sum if operator.text == r"\sum" else sp.Product
    below, above = (*operator.args, NOTHING)[:2]
    items = list(below.items if below.kind == "group" else (below,))
    if not indices or not all(index.is_name for index in indices):
        raise Unreadable(f"cannot tell what `{operator.text}` runs over", operator.at)
    if len(indices) > 1:
        inner = replace(operator, args=(replace(below, args=below.args[2:]), above))
        first = (
            replace(items[-1], args=(items[0], *items[-1].args[1:]))
            if items[-1].kind == "relation"
            else items[0]
        )
        if items[-1].kind == "relation" and items[-1].marks != ("=",) or ":" in below.marks:
            if indices[0] != indices[1] and ":" not in below.marks:
                raise Unreadable("cannot read these limits", operator.at)
            indices = indices[:1]
        else:
            return _accumulated(
                meaning, replace(operator, args=(first, above)), indices[:1], term([inner, body])
            )
    index, limits, filters = indices[0], items[0], items[1:]
    ends = None
    if limits.marks == ("=",) and above:
        ends = limits.items[1], above
    elif limits.marks == (r"\le", r"\le") and not above:
        ends = limits.items[::2]
    elif limits.marks == (r"\ge",) and not above and limits.items[1].kind == "number":
        ends = limits.items[1], Node("number", r"\infty")
    elif limits.marks == (r"\in",) and not filters and operator.kind == "operator":
        return _over_set(meaning, head, index, limits.items[1], body)
    elif limits.is_name or limits.marks == (r"\ne",):
        filters += [limits] * (not limits.is_name)
        ends = (Node("number", "1"), above) if above else sequences.usual_range(meaning, index, body)
        if ends is None and operator.kind == "operator":
            return _over_set(meaning, head, index, NOTHING, body)
    if ends is None or filters and operator.kind != "operator":
        raise Unreadable("cannot read these limits", operator.at)
    if operator.kind != "operator":
        return sequences.extreme(meaning, operator.text, body, index, ends)
    for condition in filters:
        chosen, body = Node("group", "[ ]", (condition,)), Node("group", "( )", (body,))
        body = term([chosen, body]) if head is sp.Sum else Node("power", "", (body, chosen))
    return sequences.across(meaning, head, body, index, ends)


def _over_set(meaning: Meaning, head: type, index: Node, members: Node, body: Node) -> Expr:
    ends = whole_range(meaning, members)
    if ends is None and members.text == r"\{ \}" and set(members.marks) <= {","}:
        if len(set(members.items)) < len(members.items) or any(n.is_name for n in members.walk()):
            raise Unreadable("the members of this set may coincide", members.at)
        terms = []
        for item in members.items:
            with meaning.binding({str(index): meaning.value(item)}):
                terms.append(meaning.value(body))
        return (plus if head is sp.Sum else times)(*terms)
    x = meaning.variable(index)
    with meaning.binding({str(index): x}):
        value = meaning.value(body)
    if ends is None and _is_support(members, index):
        ends = densities.range_of(meaning, index, discrete=True)
    if ends is None:
        return unknown(f"{head.__name__}({body}, {index} in {members or 'its range'})", _others(value, x))
    return written(head, value, (x, *ends))


def _is_support(members: Node, variable: Node) -> bool:
    return not members or members.text == rf"\mathcal{{{variable.text.upper()}}}"


def _others(value: Expr, x: Symbol) -> list[Symbol]:
    return sorted((s for s in variables_of(value) if s != x), key=str)


def integral(meaning: Meaning, node: Node) -> Expr:
    """An integral with no limits runs over every value of its variable."""
    below, above, body, variable = node.args
    name, exponent = name_and_power(variable) or (variable, Fraction(1))
    x = meaning.variable(name) if exponent == 1 else sp.Dummy(str(name), real=True)
    with meaning.binding({str(name): x if exponent == 1 else power(x, 1 / sp.Rational(exponent))}):
        integrand = meaning.value(body)
    _doubt_a_dependent_variable(meaning, name, integrand)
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
    if integrand.has(*UNKNOWN) or not (_is_support(below, name) or below == name):
        return unknown(f"Integral({body}, {variable} in {below or 'its range'})", _others(integrand, x))
    ends = densities.range_of(meaning, name, discrete=False) if exponent == 1 else (sp.S.Zero, sp.oo)
    return written(sp.Integral, integrand, (x, *(ends or _whole_range(meaning, integrand, x))))


def _whole_range(meaning: Meaning, integrand: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """The range that the text states for x; else that of its density; else that where the integrand is real."""
    supports = [
        densities.conditions_of(n)[1] for n in integrand.atoms(Notation) if densities.is_density(n, x)
    ]
    for conditions in (meaning.setting.facts, sorted(supports, key=str)):
        if (
            (ends := interval(conditions, x)) != (-sp.oo, sp.oo)
            or supports
            and conditions is not meaning.setting.facts
        ):
            return ends
    real = [part for c in requirements(integrand) for part in sp.Or.make_args(c) if not part.has(sp.sin)]
    ends = interval(real, x)
    meaning.doubts.append(f"an integral has no limits, and was read as running from {ends[0]} to {ends[1]}")
    return ends


def interval(conditions: Sequence[Condition], x: Symbol) -> tuple[Expr, Expr]:
    """The bounds that linear inequalities put on x."""
    lower, upper = [-sp.oo], [sp.oo]
    for condition in (part for whole in conditions for part in sp.And.make_args(whole)):
        signs = SIGNS_OF.get(type(condition), frozenset()) - {0}
        line = len(signs) == 1 and coefficients(worked_out(condition.lhs) - worked_out(condition.rhs), x, 1)
        if line and line[1].is_Rational and line[1] != 0:
            (lower if (line[1] > 0) == (1 in signs) else upper).append(-line[0] / line[1])
    return sp.Max(*lower), sp.Min(*upper)


def _doubt_a_dependent_variable(meaning: Meaning, name: Node, body: Expr) -> bool:
    names = {str(symbol) for symbol in free_in(body)} - {str(name)}
    for definition in meaning.setting.definitions(str(name)):
        if any(str(node) in names for node in definition.body.walk() if node.is_name):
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
        return unknown(f"d({body})/d{variables[0]}", [*_others(value, x), at])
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
            own, given = name_and_power(parameter), name_and_power(call[1].items[place])  # pyright: ignore[reportOptionalSubscript]
            if call and own and given and own[0] == name and own[1] == given[1]:
                items = list(call[1].args)
                items[2 * place] = parameter
                return term([call[0], replace(call[1], args=tuple(items))]), given[0]
    return body, name


def _limit(meaning: Meaning, body: Node, variable: Node, point: Node, side: str) -> Expr:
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
            _limit(meaning, body, variables[0], upper, "-"),
            minus(_limit(meaning, body, variables[0], lower, "+")),
        )
    with meaning.binding({str(variables[0]): meaning.value(lower)}):
        return meaning.value(body)
