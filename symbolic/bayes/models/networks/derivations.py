"""The steps from a model to a conditional law."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import sympy as sp

from symbolic.algebra.building import substitute, unevaluated
from symbolic.algebra.types import Condition, Expr
from symbolic.bayes.models.networks.conditioning import Conditioning, Taken
from symbolic.bayes.models.networks.forms import as_written
from symbolic.bayes.models.networks.nodes import Node, Statement
from symbolic.bayes.models.networks.references import names_in
from symbolic.deadline import time_limit
from symbolic.printing.derivation import Derivation, Step
from symbolic.printing.notation import conditional, conditioned
from symbolic.printing.text import text


def plates_of(line: Node | Statement) -> str:
    ranges = (f"{i} in {text(lower)}..{text(upper)}" for i, lower, upper in line.plates)
    return f"for {', '.join(ranges)}" * bool(line.plates)


def step_of(line: Node | Statement) -> Step:
    if isinstance(line, Statement):
        return Step(line.condition, None, f"observed {plates_of(line)}".strip())
    return Step(line.variable, line.law, plates_of(line), "~")


def _given(conditioning: Conditioning) -> list[Expr]:
    """The random variables that the law is given, less those that it is independent of."""
    graph = conditioning.graph
    names = frozenset().union(*map(conditioning.names, conditioning.lines)) - {*conditioning.without}
    members = {
        str(variable.args[0])
        for variable in conditioning.wanted
        if variable != conditioning.placeholders[variable]
    }
    others = members & names_in(conditioning.log) - {*conditioning.without}
    kept = (name for name in graph.nodes_of if name in names - conditioning.asked | others)
    return [sp.Symbol(f"{name}_others" if name in others else name) for name in kept]


class Deferred(Derivation):
    """A conditional's derivation, whose steps are written when they are first read."""

    def __init__(
        self, conditioning: Conditioning, chain: Sequence[Taken], law: Any, given: Condition
    ) -> None:
        title = f"The law of {', '.join(map(text, conditioning.wanted))}"
        vars(self).update(title=title, given=given, _source=(conditioning, chain, law))

    @property
    def conclusion(self) -> Step:
        conditioning, _, law = vars(self)["_source"]
        return Step(conditioned(conditioning.wanted, _given(conditioning)), law, "", "~")

    @cached_property
    def steps(self) -> tuple[Step, ...]:  # pyright: ignore[reportIncompatibleVariableOverride]
        with time_limit(None):
            return tuple(_steps(*vars(self)["_source"]))


def _steps(conditioning: Conditioning, chain: Sequence[Taken], law: Any) -> Iterator[Step]:
    plates, members = conditioning.plates, {x: member for member, x in conditioning.placeholders.items()}

    def shown(expr: Expr, taken: Taken | None = None) -> Expr:
        own = {taken.x: taken.variable} if taken and not taken.kernel.is_shares else {}
        letters = {
            i: sp.Dummy(plates.letters.get((lower, upper), "k"), integer=True)
            for i, lower, upper in (taken.limits if taken else ())
        }
        return substitute(substitute(expr, members | own), letters)

    yield from map(step_of, conditioning.lines)
    for taken in conditioning.integrated:
        kernel, x = taken.kernel, shown(taken.variable, taken)
        head = sp.Sum if getattr(kernel, "discrete", False) else sp.Integral
        whole = unevaluated(
            head, shown(as_written(kernel.log, plates), taken), (x, *getattr(kernel, "bounds", ()))
        )
        name = f", by the normaliser of {type(kernel.law).__name__}" * kernel.is_closed
        yield Step(whole, shown(as_written(kernel.log_mass, plates), taken), f"integrate out {text(x)}{name}")
    first, given = chain[0], _given(conditioning)
    letter = next((name for name in "pqf" if name not in conditioning.graph.ranges.whole), "p")
    product = first.kernel.shape if len(chain) == 1 else as_written(conditioning.log, plates)
    yield Step(
        conditional(letter, conditioning.wanted, given),
        shown(product),
        "keep the factors that mention it",
        "∝",
    )
    if len(chain) == 1 and first.kernel.collected != product:
        yield Step(None, shown(first.kernel.collected), "collect them", "∝")
    yield Step(conditioned(conditioning.wanted, given), law, "normalise", "~")
