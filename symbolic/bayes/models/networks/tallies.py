"""Names for the counts and totals of data by class: N_k is the number of i with z_i = k."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import sympy as sp

from symbolic.algebra.building import substitute, unevaluated
from symbolic.algebra.sums.statistics import Limit
from symbolic.algebra.types import Expr
from symbolic.bayes.models.derivations.names import Namer
from symbolic.bayes.models.networks.indicators import Indicator
from symbolic.bayes.models.networks.plates import Plates
from symbolic.bayes.models.networks.references import name_of
from symbolic.printing.steps import Step, for_each, opened
from symbolic.probability.laws.named_law import NamedLaw

COUNTS, TOTALS, CLASSES = "NMCLRQ", "SUVWDG", "crsmv"


class Tallies:
    """Equal tallies share a name, whatever their indices and classes are called."""

    def __init__(self, namer: Namer, plates: Plates) -> None:
        self.namer, self.plates = namer, plates
        self._slots = [sp.Dummy(letter, integer=True) for letter in CLASSES if letter not in namer.taken]
        self._names: dict[Any, sp.IndexedBase] = {}
        self._formulas: dict[sp.IndexedBase, tuple[list[Limit], Expr]] = {}
        self._classes: dict[sp.IndexedBase, set[tuple[Expr, ...]]] = {}

    def named(self, steps: Iterable[Step]) -> list[Step]:
        """The steps with a name for each tally, after those that define the names."""
        steps = [replace(step, left=self._in(step.left), right=self._in(step.right)) for step in steps]
        return [*opened("Count the data by class:", map(self._definition, self._formulas)), *steps]

    def _in(self, side: Any) -> Any:
        if isinstance(side, NamedLaw):
            given = {role: self._in(value) for role, value in side._given.items()}
            return side if given == side._given else side.remade(**given, valid=sp.true)
        if not isinstance(side, sp.Basic) or not side.has(Indicator):
            return side
        if isinstance(side, sp.Sum) and (name := self._name(side)) is not None:
            return name
        args = [self._in(arg) for arg in side.args]
        if isinstance(side, sp.Sum | sp.Product | sp.Integral):
            return unevaluated(side.func, *args)
        return substitute(side, dict(zip(side.args, args, strict=True)))

    def _name(self, total: Expr) -> Expr | None:
        body, limits = total, []
        while isinstance(body, sp.Sum):
            body, limits = body.function, [*body.limits, *limits]
        bound = [limit[0] for limit in limits]
        guards, data = sp.sift(sp.Mul.make_args(body), lambda f: isinstance(f, Indicator), binary=True)
        tests = [sorted(g.args[0].args, key=lambda side: not side.has(*bound)) for g in guards if _is_test(g)]
        tests = sorted((t for t in tests if not t[1].has(*bound)), key=lambda t: str(name_of(t[0])))
        is_plain = all(isinstance(f, sp.Indexed) and set(f.indices) <= set(bound) for f in data)
        if not 0 < len(tests) <= len(self._slots) or not is_plain or len(data) > 1:
            return None
        slots = self._slots[: len(tests)]
        pairs = zip(tests, slots, strict=True)
        general = {Indicator(sp.Eq(*test)): Indicator(sp.Eq(test[0], k)) for test, k in pairs}
        body = substitute(body, general)
        # An index that is bound further out must stay in sight.
        outer = sorted(body.atoms(sp.Dummy) - {*bound, *slots}, key=lambda i: i.dummy_index)
        classes, slots = (*outer, *(test[1] for test in tests)), [*outer, *slots]
        places = {i: sp.Symbol(f"#{place}") for place, i in enumerate([*bound, *slots])}
        key = substitute(body, places), tuple(tuple(limit[1:]) for limit in limits)
        if key not in self._names:
            own = [str(name_of(data[0])).upper()[:1], *TOTALS] if data else COUNTS
            letter = next((c for c in own if c not in self.namer.taken), None)
            if letter is None:
                return None
            self._names[key] = base = sp.IndexedBase(self.namer.name(letter))
            spans = map(self.plates.span, [*outer, *(test[0] for test in tests)])
            ranges = [(slot, *span) for slot, span in zip(slots, spans, strict=True)]
            self._formulas[base] = ranges, unevaluated(sp.Sum, body, *limits)
        self._classes.setdefault(self._names[key], set()).add(classes)
        return self._names[key][classes]

    def _definition(self, base: sp.IndexedBase) -> Step:
        """At the one class that the steps speak of, or else at a general one."""
        ranges, formula = self._formulas[base]
        slots, used = [limit[0] for limit in ranges], map(set, zip(*self._classes[base], strict=True))
        only = {
            slot: next(iter(classes))
            for classes, slot in zip(used, slots, strict=True)
            if len(classes) == 1 and all(type(c) is sp.Symbol for c in classes)
        }
        general = [limit for limit in ranges if limit[0] not in only and limit[1] != limit[2]]
        return Step(substitute(base[tuple(slots)], only), substitute(formula, only), for_each(general))


def _is_test(guard: Expr) -> bool:
    return isinstance(guard.args[0], sp.Eq) and any(
        isinstance(side, sp.Indexed) for side in guard.args[0].args
    )
