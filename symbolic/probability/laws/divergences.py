"""The derivation of the divergence between two laws, as an expectation of the log of their ratio."""

from typing import Any

import sympy as sp

from symbolic.algebra.building import symbols_of, unevaluated
from symbolic.algebra.polynomials import collected
from symbolic.algebra.scalar.normal_form import logarithm
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr
from symbolic.printing.derivation import Derivation
from symbolic.printing.notation import times
from symbolic.printing.steps import Step, chained, opened
from symbolic.printing.textbook import textbook


def of_kl_divergence(law: Any, other: Any) -> Derivation:
    value, valid = law.kl_divergence(other), law.regular & other.regular
    opening = ("The divergence of ", law, " from ", other, " is")
    chain, means = [], []
    if law.dimension == len(law.summands) == len(other.summands) == 1 and not value.has(sp.oo, sp.Integral):
        x = sp.Dummy("x", real=True)
        facts, inside = Facts(valid), Facts(valid, law.inside([x]))
        p, q = (textbook(each.formula(x), inside, [x], is_literal=True) for each in (law, other))

        def mean(f: Expr) -> Expr:
            return unevaluated(sp.Sum if law.discrete else sp.Integral, times(p, f), (x, *law.bounds))

        weights = collected(logarithm(p, inside) - logarithm(q, inside), x)
        terms = [times(textbook(c, facts), mean(g) if symbols_of(g) else g) for g, c in weights.items()]
        chain = [Step(None, mean(sp.log(p / q, evaluate=False))), Step(None, sp.Add(*terms), "term by term")]
        means = [Step(mean(g), law.expectation(g, x, valid)) for g in weights if g != 1]
        value = textbook(
            value.args[0][0] if value.is_Piecewise and facts.proves(value.args[0][1]) else value, facts
        )
    steps = chained(sp.Symbol("D"), [*chain, Step(None, value)], opening) + opened("This uses", means)
    return Derivation("The Kullback-Leibler divergence", steps, valid)
