"""Expectations, variances, distribution functions and divergences, by the laws of their variables."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import collected
from symbolic.algebra.types import Expr, Symbol
from symbolic.documents.old.conditions import is_condition
from symbolic.documents.old.densities import WrittenLaw, law_in, law_of
from symbolic.documents.old.glossary import EXPECTATIONS
from symbolic.documents.old.tree import Node
from symbolic.printing.text import text
from symbolic.proving.scalar.claims import variables_of
from symbolic.proving.scalar.unevaluated import (
    BINDERS,
    UNKNOWN,
    Slope,
    Unknown,
    free_in,
    minus,
    notation,
    over,
    plus,
    times,
    unknown,
    worked_out,
    written,
)

if TYPE_CHECKING:
    from symbolic.documents.old.elaborate import Meaning

_MAY_BE_RANDOM = re.compile(r"[A-Z]|[xyz]$|(var)?epsilon|.*_(hat|bar|tilde)")


def quantity(meaning: Meaning, name: Node, brackets: Node) -> Expr | None:
    """The value of a call such as E(X), F_X(x) or KL(P || Q), if the laws that it needs are known."""
    known, inside = meaning.setting.laws, brackets.items[0]
    if name.text in ("KL", "D") and brackets.marks == (r"\|",):
        return _divergence(meaning, *brackets.items)
    if name.text == "Cov" and brackets.marks == (",",):
        first, second = map(meaning.value, brackets.items)
        return _covariance(meaning, first, second)
    if name.text in EXPECTATIONS and not name.args and not brackets.marks and not is_condition(inside):
        f = meaning.value(inside)
        return expectation(meaning, f) if name.text in ("E", r"\mathbb{E}") else _covariance(meaning, f, f)
    if not known or brackets.marks:
        return None
    if (
        inside.marks in (("=",), (r"\le",))
        and inside.items[0].is_name
        and name.text in ("P", "Pr", r"\mathbb{P}", "p", "q")
    ):
        owner = name.text.upper() if name.text.upper() in known else str(inside.items[0])
        law, value = law_of(meaning, owner), inside.items[1]
        if law and inside.marks == ("=",):
            return law.density(meaning.value(value)) if law.discrete else None
        return law and _distribution(meaning, law, value)
    if name.text in ("h", "H") and (law := law_of(meaning, str(inside))) and not law.discrete:
        x = meaning.variable(inside)
        return notation(minus(law.average(written(sp.log, law.density(x)), x)), "entropy({})", x)
    owner = "".join(map(str, name.args)) or (
        name.text.upper() if name.text.upper() in known else str(inside).upper()
    )
    law = law_of(meaning, owner) if owner.isupper() and inside.kind != "relation" else None
    if law is None or name.text not in ("f", "p", "q", "F", "M") or name.text == "q" and owner != "Q":
        return None
    if name.text == "M":
        x = sp.Dummy(owner, real=True)
        return notation(
            law.average(written(sp.exp, times(t := meaning.value(inside), x)), x), f"M_{owner}({{}})", t
        )
    return _distribution(meaning, law, inside) if name.text == "F" else law.density(meaning.value(inside))


def _divergence(meaning: Meaning, *nodes: Node) -> Expr | None:
    first, second = (law_in(meaning, node) or law_of(meaning, str(node).upper()) for node in nodes)
    if first is None or second is None or first.discrete != second.discrete:
        return None
    x = sp.Dummy("x", real=True)
    densities = first.density(x), second.density(x)
    return notation(first.average(written(sp.log, over(*densities)), x), "KL({} || {})", *densities)


def _distribution(meaning: Meaning, law: WrittenLaw, point: Node) -> Expr:
    x, upper = sp.Dummy("z", real=True), meaning.value(point)
    return notation(law.average(sp.S.One, x, upper), "distribution_function({})", upper)


def _covariance(meaning: Meaning, f: Expr, g: Expr) -> Expr | None:
    parts = [expectation(meaning, h) for h in (times(f, g), f, g)]
    if any(part is None for part in parts):
        return None
    value = plus(parts[0], minus(times(*parts[1:])))
    return notation(value, "Var({})", f) if f == g else notation(value, "Cov({}, {})", f, g)


def expectation(meaning: Meaning, f: Expr, owner: str = "") -> Expr | None:
    """An integral, where one variable with a named law is all that is random; else only linearity is used."""
    known, symbols = meaning.setting.laws, variables_of(f)
    twins = [s for s in symbols if s.name in "xyz" and (s.name.upper() in known or owner)]
    random = [s for s in symbols if s.name in known] or twins
    if f.has(sp.Indexed):
        return None
    if len(random) > 1 or f.has(*UNKNOWN) or not random:
        return _by_linearity(meaning, f, symbols)
    (x,) = random
    law = law_of(meaning, owner) or law_of(meaning, x.name) or law_of(meaning, x.name.upper())
    parameters = variables_of(*law.parameters) if law else []
    others = [s.name for s in symbols if s != x and s not in parameters]
    if law is None or any(s.name in known for s in parameters) or any(map(_MAY_BE_RANDOM.match, others)):
        return _by_linearity(meaning, f, symbols)
    if x.name in known and not x.name[0].isupper():
        meaning.doubts.append(f"the expectation may be under another law of {x}")
    return notation(law.average(f, x), "E({})", f)


def _by_linearity(meaning: Meaning, f: Expr, symbols: list[Symbol]) -> Expr | None:
    """The expectation in terms of those of monomials, where the capital letters are what is random."""
    random = [s for s in symbols if re.fullmatch(r"[U-Z](_\d)?", s.name)]
    others = [s.name for s in symbols if s not in random]
    hidden = [part for part in f.atoms(Unknown) if not str(part).startswith("E(")]
    if not random or hidden or any(_MAY_BE_RANDOM.match(n) or n in meaning.setting.laws for n in others):
        return None
    if f.has(*BINDERS, Slope) or any(free_in(c) & set(random) for c in requirements(worked_out(f))):
        return None
    terms = {sp.S.One: worked_out(f)}
    for x in random:
        pairs = [(g * h, c) for g, weight in terms.items() for h, c in collected(weight, x).items()]
        terms = {g: sp.Add(*(c for h, c in pairs if h == g)) for g, _ in pairs}
    if any(len(free_in(g)) > len(free_in(g) & set(random)) for g in terms):
        return None
    means = {g: meaning.defined(f"E({g})") if g.is_Symbol else None for g in terms if g != 1}
    means = {g: unknown(f"E({text(g)})", ()) if mean is None else mean for g, mean in means.items()}
    return plus(*(times(weight, means.get(g, sp.S.One)) for g, weight in terms.items()))


def angled(meaning: Meaning, group: Node, under: Node) -> Expr:
    r"""`\langle f \rangle`, an expectation under the density p unless its subscript names another."""
    f = meaning.value(group.args[0])
    owner = under.factors[0].text.upper() if under else "P"
    value = (
        expectation(meaning, f, owner * (owner in meaning.setting.laws))
        if owner == "P" or owner in meaning.setting.laws
        else None
    )
    return unknown(f"{group}{f'_{under}' if under else ''}", variables_of(f)) if value is None else value
