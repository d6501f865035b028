"""A name with brackets after it: a product, a special function, a defined function or an unknown one."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbolic.algebra.building import indicator
from symbolic.algebra.functions import hyperu
from symbolic.algebra.types import Expr
from symbolic.documents.old import densities, quantities, sequences
from symbolic.documents.old.conditions import is_condition, is_dots, membership
from symbolic.documents.old.glossary import EXPECTATIONS, PROBABILITIES, signature
from symbolic.documents.old.scopes import PREFIX_FUNCTIONS, is_prefix
from symbolic.documents.old.tokens import INDICATOR
from symbolic.documents.old.tree import Node, term
from symbolic.proving.scalar.unevaluated import Slope, minus, notation, plus, power, times, unknown, written
from symbolic.syntax.scanning import Unreadable

if TYPE_CHECKING:
    from symbolic.documents.old.elaborate import Meaning


def _applying(head: Any, *first: int) -> Callable[..., Expr]:
    return lambda *args: written(head, *map(sp.Integer, first), *args)


def _logistic(x: Expr) -> Expr:
    return power(plus(sp.S.One, written(sp.exp, minus(x))), -1)


def _normal_distribution(x: Expr) -> Expr:
    return notation(times(sp.S.Half, plus(sp.S.One, written(sp.erf, times(x, 1 / sp.sqrt(2))))), "Phi({})", x)


# By spelling and number of arguments. A `_` is a subscript, which is the first argument.
_CERTAIN: dict[tuple[str, int], Callable[..., Expr]] = {
    ("Gamma", 1): _applying(sp.gamma),
    ("Gamma", 2): _applying(sp.uppergamma),
    ("B", 2): _applying(sp.beta),
    ("Beta", 2): _applying(sp.beta),
    ("B", 3): lambda x, a, b: written(sp.betainc, a, b, sp.S.Zero, x),
    ("Li_", 2): _applying(sp.polylog),
    ("digamma", 1): _applying(sp.polygamma, 0),
    ("trigamma", 1): _applying(sp.polygamma, 1),
    ("Phi", 1): _normal_distribution,
    **{(name, 1): _logistic for name in ("sigmoid", "expit", "logistic", "sigm")},
    **{
        (name, 1): _applying(getattr(sp, name))
        for name in ("erf", "erfc", "erfi", "erfinv", "erfcinv", "Ei", "sech", "csch")
    },
    **{(name, 1): _applying(getattr(sp, name)) for name in ("asinh", "acosh", "atanh")},
    **{(name, 4): _applying(getattr(sp, name)) for name in ("betainc", "betainc_regularized")},
    ("lerchphi", 3): _applying(sp.lerchphi),
    ("RisingFactorial", 2): _applying(sp.rf),
}
# Letters that authors also use for functions of their own.
_USUAL: dict[tuple[str, int], Callable[..., Expr]] = {
    ("psi", 1): _applying(sp.polygamma, 0),
    ("Psi", 1): _applying(sp.polygamma, 0),
    ("psi_", 2): _applying(sp.polygamma),
    ("gamma", 2): _applying(sp.lowergamma),
    ("zeta", 1): _applying(sp.zeta),
    ("zeta", 2): _applying(sp.zeta),
    ("K_", 2): _applying(sp.besselk),
    ("I_", 2): _applying(sp.besseli),
    ("J_", 2): _applying(sp.besselj),
    ("I_", 3): lambda x, a, b: written(sp.betainc_regularized, a, b, sp.S.Zero, x),
    ("E_", 2): _applying(sp.expint),
    ("U", 3): _applying(hyperu),
    ("W", 1): _applying(sp.LambertW),
}


def _special(name: Node, brackets: Node) -> tuple[str, int]:
    order = [piece for piece in name.args if piece.text != "^"]
    return name.text.lstrip("\\") + "_" * bool(order), len(brackets.items) + bool(order)


def _is_indicator(name: Node, brackets: Node) -> bool:
    letters = name.text in ("I", "1", r"\chi", r"\delta") and not name.args
    return name.text == INDICATOR or letters and all(map(is_condition, brackets.items))


def is_call(meaning: Meaning, unit: Node, brackets: Node) -> bool:
    name, key = unit.core, str(unit.core)
    if _is_indicator(name, brackets) and unit is name:
        return not name.args or not any(is_condition(node) for node in name.walk())
    if not name.is_name or is_prefix(name) or unit.kind == "factorial":
        return False
    if brackets.marks or is_condition(brackets.args[0]) or name.text in ("max", "min"):
        return True
    plain = replace(name, text=name.text.rstrip("'"))
    variable = key in meaning.glossary.variables or key in meaning.bound
    special = _special(plain, brackets)
    if special in _CERTAIN or name.kind == "word" and not variable:
        return True
    if unit is not name:
        if (
            unit.kind == "power"
            and str(unit.args[1]) == "-1"
            and name.text in ("f", "g", "h", "F", "G", r"\Phi", r"\sigma")
        ):
            return not variable or name.text != r"\sigma"
        return not variable and (
            name.text in EXPECTATIONS or bool(meaning.setting.definitions(signature(name, brackets)))
        )
    defined = meaning.setting.definitions(signature(plain, brackets))
    if not variable:
        return bool(defined) or special in _USUAL or meaning.glossary.could_be_call(name, brackets)
    # The letter is a number too, as in sigma(x) beside sigma^2, or p(x) beside p(1-p).
    if meaning.setting.definitions(str(term([name, brackets]))):
        return True
    if brackets.args[0].kind == "add" and (not defined or name.text in PROBABILITIES):
        return False
    likely = (
        bool(defined) or key in meaning.glossary.functions or special in _USUAL or name.text in EXPECTATIONS
    )
    if brackets.args[0].is_name and meaning.setting.document or likely:
        return True if likely and brackets.args[0].kind != "add" else meaning.either(name, [True, False])
    return meaning.either(name, [False, True]) if brackets.args[0].is_name else False


def call(meaning: Meaning, name: Node, brackets: Node) -> Expr:
    if _is_indicator(name, brackets):
        if name.args:
            return indicator(membership(meaning, meaning.value(brackets), name.args[0]))
        return indicator(meaning.condition(brackets))
    if name.text in ("max", "min"):
        return _extreme(meaning, name.text, brackets)
    if name.text == "hyper":
        return _hypergeometric(meaning, name, brackets)
    special = _special(name, brackets)
    fixed = meaning.setting.document and special in (("Gamma", 1), ("B", 2))
    for rule in (
        (_special_function,)
        if fixed
        else (_defined, _primed, densities.density, quantities.quantity, _special_function)
    ):
        if (value := rule(meaning, name, brackets)) is not None:
            return value
    if name.text in PREFIX_FUNCTIONS or name.text in ("det", "arg", "lg"):
        raise Unreadable(f"cannot read `{name.text}` here", name.at)
    return _unknown(meaning, name, brackets)


def _defined(meaning: Meaning, name: Node, brackets: Node) -> Expr | None:
    if (value := meaning.defined(str(term([name, brackets])))) is not None:
        return value
    definitions = meaning.setting.definitions(signature(name, brackets))
    if not definitions or any(map(is_condition, brackets.items)):
        return None
    if meaning.setting.document:
        # p(x) and p(y) are different functions, and so may f(x) and f(y) be.
        own = definitions[0].parameters
        renamed = [
            (a, b)
            for a, b in zip(own, brackets.items, strict=True)
            if b.core.is_name and _stem(a) != _stem(b)
        ]
        if renamed and (
            name.text in PROBABILITIES
            or "|" in brackets.marks
            or len({d.parameters for d in definitions}) > 1
        ):
            return None
        if name.text in PROBABILITIES and any(
            b.is_name and bool(a.args) != bool(b.args) for a, b in zip(own, brackets.items, strict=True)
        ):
            return None
        if any(str(b.core) not in meaning.bound for _, b in renamed):
            meaning.doubts.append(f"{name}{brackets} may be another function than {definitions[0].head}")
    return meaning.defined(signature(name, brackets), brackets.items)


def _stem(node: Node) -> str:
    return re.sub(r"\\(hat|tilde)\{(.*)\}|\^\*", r"\2", node.core.text)


def _primed(meaning: Meaning, name: Node, brackets: Node) -> Expr | None:
    if not name.text.endswith("'") or brackets.marks:
        return None
    stand_in = Node("name", "u" + "'" * len(name.text))
    x = sp.Dummy("u", real=True)
    with meaning.binding({str(stand_in): x}):
        value = call(meaning, replace(name, text=name.text[:-1]), replace(brackets, args=(stand_in,)))
    return (
        None if isinstance(value, sp.core.function.AppliedUndef) else Slope(value, x, meaning.value(brackets))
    )


def _special_function(meaning: Meaning, name: Node, brackets: Node) -> Expr | None:
    special = _special(name, brackets)
    function = _CERTAIN.get(special) or _USUAL.get(special)
    order = [piece for piece in name.args if piece.text != "^"]
    if function is None or "|" in brackets.marks or any(piece.kind == "label" for piece in order):
        return None
    if special == ("E_", 2) and brackets.text != "( )":
        return None
    digamma = special[0].lower().startswith("psi") and "Gamma" in meaning.glossary.names
    if meaning.setting.document and special in _USUAL and not digamma:
        meaning.doubts.append(f"{name} may be a function of the author's own")
    return function(*map(meaning.value, [*([term(order)] if order else []), *brackets.items]))


def _extreme(meaning: Meaning, name: str, brackets: Node) -> Expr:
    items, head = list(brackets.items), sp.Max if name == "max" else sp.Min
    dots = next((place for place, item in enumerate(items) if is_dots(item)), 0)
    if set(brackets.marks) != {","}:
        return meaning.product([Node("word", name, at=brackets.at), Node("group", "{ }", brackets.args)])
    if not 0 < dots < len(items) - 1:
        return written(head, *map(meaning.value, items))
    first, last = items[dots - 1], items[dots + 1]
    if not (first.is_name and first.text == last.text and len(first.args) == len(last.args) == 1):
        raise Unreadable("cannot tell what the dots leave out", items[dots].at)
    start = next(
        n
        for n, item in enumerate(items)
        if item.text == first.text and str(item.args[:1]) != "()" and item.args[0].text != "0"
    )
    index = Node("name", "i")
    run = sequences.extreme(
        meaning, name, replace(first, args=(index,)), index, (items[start].args[0], last.args[0])
    )
    others = [meaning.value(item) for item in items[:start] + items[dots + 2 :]]
    return written(head, run, *others) if others else run


def _hypergeometric(meaning: Meaning, name: Node, brackets: Node) -> Expr:
    values = [meaning.value(item) for item in brackets.items if item]
    upper, lower = (
        int(piece.text) if piece.text.isdigit() and len(piece.text) == 1 else -1 for piece in name.args
    )
    if min(upper, lower) < 0 or len(values) != upper + lower + 1:
        raise Unreadable("this hypergeometric function has the wrong number of arguments", name.at)
    return written(sp.hyper, sp.Tuple(*values[:upper]), sp.Tuple(*values[upper:-1]), values[-1])


def _unknown(meaning: Meaning, name: Node, brackets: Node) -> Expr:
    by_name = name.text in (*PROBABILITIES, *EXPECTATIONS) or name.kind == "word" or name.args
    if not by_name and set(brackets.marks) <= {","} and not any(map(is_condition, brackets.items)):
        return sp.Function(str(name), real=True)(*map(meaning.value, brackets.items))
    arguments = []
    for node in [*name.args, brackets]:
        for part in (part for part in node.walk() if part.is_name):
            try:
                arguments.append(meaning.value(part))
            except Unreadable:
                arguments.append(sp.Symbol(str(part), real=True))
    return unknown(f"{name}{brackets}", dict.fromkeys(arguments))
