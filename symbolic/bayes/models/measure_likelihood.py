"""A likelihood that is given as a measure, made into a law."""

from typing import Any

import sympy as sp

from symbolic.algebra.building import (
    NONNEGATIVE,
    POSITIVE,
    is_infinity,
    relation,
    substitute,
    symbols_of,
)
from symbolic.algebra.inputs import variables
from symbolic.algebra.polynomials import cancelled
from symbolic.algebra.scalar.normal_form import decided, normal
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Symbol
from symbolic.errors import SymbolicError
from symbolic.integration.integral import integrate
from symbolic.integration.measures import Counting, Dirac
from symbolic.probability.laws.discrete import Bernoulli
from symbolic.probability.laws.law import Law, coordinates, interior
from symbolic.probability.laws.mixture import Atom, Mixture, weighted_laws
from symbolic.probability.laws.shares import Categorical
from symbolic.probability.laws.unnamed import Unnamed


def as_law(measure: Any, x: Any, parameters: frozenset[Symbol], given: Condition) -> Law:
    """A measure in x, scaled to mass one. Where x is None, it is the symbol that the weights leave over."""
    terms = weighted_laws(measure)
    if x is None:
        loose = [sp.Tuple(weight, 1 if isinstance(part, Law) else part.weight) for weight, part in terms]
        others = sorted(symbols_of(sp.Tuple(*loose)) - parameters, key=str)
        raw = not all(isinstance(part, Law) for _, part in terms)
        others = [s for s in others if s.name == "x"] or others * raw
        if len(others) > 1:
            raise SymbolicError(f"say which of {', '.join(map(str, others))} is observed, with x=")
        x = others[0] if others else coordinates(1)[0]
    (x,) = variables(x, "x")
    if x in parameters:
        raise SymbolicError(f"{x} is both the observation and a parameter")
    masses, laws = [], []
    for weight, law in terms:
        if isinstance(law, Law) and x not in symbols_of(weight):
            masses.append(weight)
            laws.append(law)
            continue
        for part in (law * weight).parts(x):
            if isinstance(part, Dirac):
                masses.append(substitute(part.weight, {x: part.at}))
                laws.append(Atom(part.at))
            else:
                laws.append(_scaled(part, x, given))
                masses.append(laws[-1].normalizer)
    if len(laws) == 1:
        return laws[0]
    mixture, places = Mixture(masses, laws), [getattr(law, "at", None) for law in laws]
    if set(places) != set(map(sp.Integer, range(len(laws)))):
        return mixture
    chances = [cancelled(mixture.weights[places.index(value)]) for value in range(len(laws))]
    return (
        Bernoulli(chances[1]) if len(laws) == 2 else Categorical([*chances[:-1], 1 - sp.Add(*chances[:-1])])
    )


def _scaled(part: Any, x: Symbol, given: Condition) -> Law:
    """The law on one range. It is valid where the range is not empty and the mass is finite."""
    discrete = isinstance(part, Counting)
    whole = (
        sp.Contains(end, sp.S.Integers)
        for end in (part.lower, part.upper)
        if discrete and not is_infinity(end)
    )
    reach = decided(
        sp.And(relation(part.upper, NONNEGATIVE if discrete else POSITIVE, part.lower), *whole), Facts(given)
    )
    mass = integrate(1, part, x, given=given & reach)
    # A case of its own on the boundary is one where the mass vanishes.
    valid = reach & (interior(mass.finite_when) if mass.value.is_Piecewise else mass.finite_when)
    facts = Facts(given, valid)
    return Unnamed(1, [x], [part], valid, tidy(normal(mass.value, facts), facts))
