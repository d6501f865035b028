r"""Densities such as `\mathcal{N}(x; \mu, \sigma^2)`, and what `X \sim \mathrm{Gam}(a, b)` says of X."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair

from symbolic.algebra.building import between, is_infinity, positive, substitute
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.documents.old import sequences
from symbolic.documents.old.conditions import whole
from symbolic.documents.old.forks import Fork
from symbolic.documents.old.glossary import call_of
from symbolic.documents.old.spellings import Convention, spelling_of
from symbolic.documents.old.tree import Node, term
from symbolic.probability.laws.recognition import LAWS
from symbolic.proving.scalar.claims import variables_of
from symbolic.proving.scalar.unevaluated import (
    filled,
    free_in,
    notation,
    over,
    plus,
    power,
    times,
    written,
)
from symbolic.syntax.scanning import Unreadable

if TYPE_CHECKING:
    from symbolic.documents.old.elaborate import Meaning

_X, *_PARAMETERS = (sp.Dummy(name, real=True) for name in "xabcd")


@sp.cacheit
def _template(name: str, convention: Convention) -> tuple[Expr, Condition, Condition, sp.Tuple, bool]:
    """A law's formula, support, valid parameters and bounds in our dummies, and whether it is discrete."""
    values = _PARAMETERS[: len(convention.names)]
    law = next(law for law in LAWS if law.__name__ == name)(
        **(
            convention.usual(*values)
            if convention.usual
            else dict(zip(convention.names, values, strict=True))
        )
    )
    bounds = sp.Tuple(*(end + convention.first for end in law.ranges([_X])[0]))
    support = sp.And(*between(_X, *bounds, closed=law.closed or law.discrete), not law.discrete or whole(_X))
    return substitute(law.formula(_X), {_X: _X - convention.first}), support, law.valid, bounds, law.discrete


@dataclass(frozen=True)
class WrittenLaw:
    name: str
    convention: Convention
    parameters: tuple[Expr, ...]

    def _filled(self, place: int, x: Expr = _X) -> Expr:
        values = {_X: x, **dict(zip(_PARAMETERS, self.parameters, strict=False))}
        return filled(_template(self.name, self.convention)[place], values)

    @property
    def bounds(self) -> tuple[Expr, Expr]:
        return tuple(self._filled(3))

    @property
    def discrete(self) -> bool:
        return _template(self.name, self.convention)[4]

    def domain(self, x: Expr) -> Condition:
        """That the parameters are valid and x is a possible value."""
        rates = [p for name, p in zip(self.convention.names, self.parameters, strict=True) if name == "rate"]
        return sp.And(self._filled(1, x), self._filled(2), *map(positive, rates))

    def density(self, x: Expr) -> Expr:
        """Zero off the support, and undefined for parameters that are not valid."""
        inside = _raw_cases((self._filled(0, x), self._filled(1, x)), (sp.S.Zero, sp.true))
        shown = ", ".join(f"{name}={{}}" for name in self.convention.names)
        return notation(
            _raw_cases((inside, self._filled(2))), f"{self.name}({{}}; {shown})", x, *self.parameters
        )

    def average(self, f: Expr, x: Symbol, upper: Expr | None = None) -> Expr:
        """The sum or the integral of f times the density, up to a point or over the whole support."""
        if any(x in free_in(parameter) for parameter in self.parameters):
            raise Unreadable(f"the law of {x} mentions {x}")
        ends = self.bounds[0], self.bounds[1] if upper is None else upper
        return written(sp.Sum if self.discrete else sp.Integral, times(f, self.density(x)), (x, *ends))


def _raw_cases(*branches: tuple[Expr, Condition]) -> Expr:
    return sp.Basic.__new__(sp.Piecewise, *(ExprCondPair(*b) for b in branches))


def written_law(meaning: Meaning, name: Node, items: Sequence[Node]) -> WrittenLaw | None:
    """The law with these parameters, if the name is a law's."""
    spelling = spelling_of(name.text)
    items = [*([term(name.args)] if name.args else []), *items]
    if spelling is None or name.args and name.text not in (r"\chi^2", "t"):
        return None
    keywords = {place: str(item.items[0]) for place, item in enumerate(items) if item.marks == ("=",)}
    options = [c for c in spelling.conventions if len(c.names) == len(items)]
    named = [c for c in options if all(c.names[place] == word for place, word in keywords.items())]
    hinted = [c for c in options if meaning.setting.conventions.get(spelling.law) in c.names]
    if keywords and not named or not options:
        return None
    options = named[:1] if keywords else hinted[:1] or options
    if spelling.law.endswith("Normal") and items[1].kind != "name":
        options = options[:1]
    kind = "convention" if spelling.settled else "notation"
    convention = meaning.choose(
        Fork(kind, spelling.law), options if meaning.setting.document or not spelling.settled else options[:1]
    )
    values = (meaning.value(item.items[1] if place in keywords else item) for place, item in enumerate(items))
    return WrittenLaw(spelling.law, convention, tuple(values))


def law_in(meaning: Meaning, node: Node) -> WrittenLaw | None:
    r"""The law that stands to the right of `\sim`."""
    if len(node.factors) == 3 and node.factors[0].text in ("ln", "log") and "N" in node.factors[1].text:
        node = term([Node("word", "LogNormal"), node.factors[2]])
    if call := call_of(node):
        return written_law(meaning, call[0], call[1].items) if set(call[1].marks) <= {","} else None
    return written_law(meaning, node, ()) if node.is_name else None


def law_of(meaning: Meaning, name: str) -> WrittenLaw | None:
    node = meaning.setting.laws.get(name)
    return law_in(meaning, node) if node else None


def range_of(meaning: Meaning, variable: Node, *, discrete: bool) -> tuple[Expr, Expr] | None:
    law = law_of(meaning, str(variable)) or law_of(meaning, str(variable).upper()) or law_of(meaning, "P")
    return law.bounds if law and law.discrete == discrete else None


def density(meaning: Meaning, name: Node, brackets: Node) -> Expr | None:
    """The value of a call, if it is a density."""
    items, subject = brackets.items, meaning.setting.subject
    if brackets.marks[:1] in ((";",), ("|",)) and set(brackets.marks[1:]) <= {","}:
        if name.text in ("Dir", "Dirichlet", "Mult", "Multinomial"):
            return _of_shares(meaning, name, items)
        law = written_law(meaning, name, items[1:])
        return law and law.density(meaning.value(items[0]))
    if (
        meaning.setting.document
        and set(brackets.marks) <= {","}
        and name.kind == "word"
        and spelling_of(name.text)
    ):
        meaning.doubts.append(f"{name}{brackets} may name a law, not a number")
        if subject is not None and (law := written_law(meaning, name, items)):
            return law.density(meaning.value(subject))
    return None


def _of_shares(meaning: Meaning, name: Node, items: Sequence[Node]) -> Expr | None:
    """A Dirichlet or a multinomial density of whole sequences, on its support."""
    x, weights, dirichlet = items[0], items[-1], name.text.startswith("Dir")
    ends = x.is_name and weights.is_name and sequences.range_of(meaning, x)
    if not ends or len(items) != (2 if dirichlet else 3):
        return None
    index = Node("name", "j")
    j, span = meaning.variable(index), [meaning.value(end) for end in ends]
    with meaning.binding({"j": j}):
        value, weight = (meaning.value(sequences.member(node, index)) for node in (x, weights))
    if dirichlet:
        total = written(sp.gamma, written(sp.Sum, weight, (j, *span)))
        share = over(power(value, plus(weight, sp.S.NegativeOne)), written(sp.gamma, weight))
    else:
        total = written(sp.factorial, meaning.value(items[1]))
        share = over(power(weight, value), written(sp.factorial, value))
    return times(total, written(sp.Product, share, (j, *span)))


def stated_by(meaning: Meaning, variable: Node, law_node: Node, *, twin: bool) -> Condition | None:
    r"""What `variable \sim law` says of the parameters and the variable; with `twin`, of x as of X."""
    law = law_in(meaning, law_node)
    if law is None:
        return None
    lower = replace(variable, text=variable.text.lower()) if twin and len(variable.text) == 1 else variable
    clashes = meaning.value(lower) in variables_of(*law.parameters) or any(map(is_infinity, law.parameters))
    return sp.And(*(law.domain(meaning.value(node)) for node in (variable, variable if clashes else lower)))
