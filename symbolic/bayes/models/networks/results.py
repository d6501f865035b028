"""A conditional law as its user gets it: with its derivation, and a `subs` that knows the model."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.algebra.building import between, conjuncts, substitute, unevaluated
from symbolic.algebra.matrix.matrices import Matrices
from symbolic.algebra.sums.statistics import Limit
from symbolic.algebra.types import Condition, Expr
from symbolic.bayes.models.networks.conditioning import Conditioning, Taken
from symbolic.bayes.models.networks.derivations import OfConditional
from symbolic.bayes.models.networks.forms import as_written, simplest
from symbolic.bayes.models.networks.nameless import Chain, UnnamedArray
from symbolic.bayes.models.networks.ranges import shown
from symbolic.bayes.models.networks.references import indices_of, name_of
from symbolic.bayes.models.networks.separation import Separation
from symbolic.bayes.models.networks.values import Reader, by_name
from symbolic.deadline import time_limit
from symbolic.errors import Divergent, SymbolicError
from symbolic.printing.text import text
from symbolic.printing.textbook import is_off_centre
from symbolic.probability.laws.array_recognition import normal_with_spread
from symbolic.probability.laws.continuous import Normal
from symbolic.probability.laws.gaussian import MultivariateNormal
from symbolic.probability.laws.named_law import NamedLaw, leaves, mapped
from symbolic.probability.laws.shifted import Shifted
from symbolic.probability.laws.textbook import in_textbook_form
from symbolic.probability.laws.unnamed import Truncated, Unnamed


def expressions_of(law: Any) -> list[Expr]:
    if isinstance(law, NamedLaw):
        return list(leaves(tuple(law._given.values())))
    if isinstance(law, Truncated | Shifted):
        return [*expressions_of(law.law), *law.bounds]
    if isinstance(law, Chain):
        return [expr for _, link in law.links for expr in expressions_of(link)]
    if isinstance(law, UnnamedArray):
        return [law.shape, law.x]
    return [law.shape, *(end for measure in law.measures for end in (measure.lower, measure.upper))]


def _remade(law: Any, put: Callable[[Expr], Expr]) -> Any:
    if isinstance(law, NamedLaw):
        return law.remade(**{name: mapped(put, value) for name, value in law._given.items()})
    if isinstance(law, Truncated):
        return Truncated(_remade(law.law, put), *map(put, law.bounds))
    if isinstance(law, Shifted):
        return Shifted(_remade(law.law, put), put(law.by))
    if isinstance(law, UnnamedArray):
        return law.with_shape(put(law.shape), put(law.x))
    made = Unnamed(put(law.shape), law.xs, [type(m)(put(m.lower), put(m.upper)) for m in law.measures])
    varying = (part for part in law.shape.atoms(sp.Sum, sp.Product, sp.Determinant) if part.has(*law.xs))
    if made.dimension == made.continuous_count == 1 and any(varying):
        # With a factor for each observation, no search will find a closed form.
        made.normalizer = unevaluated(sp.Integral, made.shape, (*made.xs, *made.bounds))
    return made


@dataclass(frozen=True)
class Substitution:
    """Puts values into a law as it was derived, together with those that were given before."""

    law: Any
    reader: Reader
    proper_when: Condition
    # The law's own variables, and those that were integrated out.
    ignored: Sequence[Any]
    values: dict[Any, Any]
    # The query's own indices, with their ranges.
    limits: Sequence[Limit]

    def __call__(self, point: Any = None, **more: Any) -> Any:
        values = by_name({} if point is None else point, more) | self.values
        values = {key: value for key, value in values.items() if key not in self.ignored}
        with time_limit(None):
            if isinstance(self.law, Chain):
                law = Chain(self.law.variables, [(x, link.subs(values)) for x, link in self.law.links])
            else:
                put = self.reader.putting(values, sp.Tuple(*expressions_of(self.law), self.proper_when))
                for i, lower, upper in self.limits:
                    inside = sp.And(*between(i, lower, upper, closed=True))
                    if i.name in values and self.reader.putting(values, inside)(inside) is sp.false:
                        raise SymbolicError(
                            f"{i} is {values[i.name]}, outside its range {shown((lower, upper))}"
                        )
                for part in conjuncts(self.proper_when):
                    if put(part) is sp.false:
                        raise Divergent(f"the law is improper at these values: it needs {text(part)}")
                law = _remade(self.law, put)
        law.subs = replace(self, values=values)
        return law


def conditional_law(conditioning: Conditioning, reader: Reader) -> Any:
    chain = list(conditioning.chain())
    proper_when = sp.And(*conditioning.conditions)
    variables = [conditioning.placeholders[variable] for variable in conditioning.wanted]
    links = [(conditioning.placeholders[taken.variable], _law(taken, conditioning)) for taken in chain]

    letters = {i for variable in conditioning.wanted for i in indices_of(variable)}
    limits = [(i, *span) for i, span in conditioning.plates.ranges.items() if i in letters]

    def attach(law: Any, own: Sequence[Expr]) -> None:
        names = [x if isinstance(x, sp.Dummy) else str(x) for x in own]
        hidden = [name for name in conditioning.without if name not in conditioning.asked]
        law.subs = Substitution(law, reader, proper_when, [*hidden, *names], {}, limits)

    law: Any = links[0][1] if len(links) == 1 else _joint(variables, links, conditioning)
    for x, link in links if isinstance(law, Chain) else ():
        attach(link, [x])
    derivation = OfConditional(conditioning, chain, copy(law), proper_when)
    attach(law, variables)
    vars(law).update(proper_when=proper_when, derivation=derivation)
    return law


def _law(taken: Taken, conditioning: Conditioning) -> Any:
    if (law := taken.kernel.law) is not None:
        whole = sp.Tuple(*expressions_of(law))
        if is_off_centre(whole):
            law = in_textbook_form(law, conditioning.plates.knowledge.is_positive, valid=law.valid)
        entries = {
            e: sp.IndexedBase(e.parent.name, real=True)[e.i + 1]
            for e in whole.atoms(MatrixElement)
            if e.parent.is_symbol and e.parent.cols == 1
        }
        # SymPy counts entries from 0, and the text from 1.
        is_by_entries = entries and not substitute(whole, entries).has(*(e.parent for e in entries))
        return _remade(law, lambda expr: substitute(expr, entries)) if is_by_entries else law
    return UnnamedArray(taken.kernel.shape, conditioning.placeholders[taken.variable], taken.kernel.is_shares)


def _joint(variables: list[Expr], links: list[tuple[Expr, Any]], conditioning: Conditioning) -> Any:
    plates, (x, first), (s, second) = conditioning.plates, *links[:2]
    if all(isinstance(law, Normal) for _, law in links) and (
        law := _jointly_normal(variables, links, plates)
    ):
        return law
    if len(links) == 2:

        def simplified(count: Expr) -> Expr:
            return (
                Matrices(*plates.knowledge.properties).simplified(count)
                if count.is_Matrix
                else simplest(count, plates)
            )

        if law := normal_with_spread(first, second, s, simplified, variables[0] != x, sp.true):
            return law
    if isinstance(first, Unnamed) and not any(y.is_Matrix for y in variables):
        measures = [conditioning.graph.measure(str(name_of(y))) for y in variables]
        return Unnamed(as_written(conditioning.log, plates), variables, measures)
    return Chain(variables, links)


def _jointly_normal(variables: list[Expr], links: list[tuple[Expr, Any]], plates: Any) -> Any:
    """Each variable is a linear function of the later ones, and a noise of its own."""
    means: dict[Expr, Expr] = {}
    covariances: dict[tuple[Expr, Expr], Expr] = {}
    for x, law in reversed(links):
        slopes = {y: Separation(y, plates).terms(law.mean) for y in means}
        if law.variance.has(*means) or any(not terms.keys() <= {1, y} for y, terms in slopes.items()):
            return None
        slopes = {y: simplest(terms.get(y, sp.S.Zero), plates) for y, terms in slopes.items()}
        if sp.Tuple(*slopes.values()).has(*means):
            return None
        for y in means:
            covariances[x, y] = covariances[y, x] = sp.Add(
                *(b * covariances[z, y] for z, b in slopes.items())
            )
        covariances[x, x] = law.variance + sp.Add(*(b * covariances[x, z] for z, b in slopes.items()))
        means[x] = substitute(law.mean, means)
    rows = [[covariances[x, y] for y in variables] for x in variables]
    return MultivariateNormal([means[x] for x in variables], covariance=rows, valid=sp.true)
