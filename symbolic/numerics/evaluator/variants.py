"""Variants of a claim, tried at the claim's own point, where most of their parts have values already."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from symbolic.algebra.precision import precision
from symbolic.errors import Undefined
from symbolic.numerics.evaluator.numbers import Unknown, Value
from symbolic.numerics.evaluator.setting import Setting
from symbolic.numerics.evaluator.trials import ATTEMPT, BITS, Outcome, compared, tried_at
from symbolic.numerics.evaluator.unknowns import Unassigned
from symbolic.terms.claims import Claim


class Variants:
    """What is found here only picks the variants that are worth a proof. `work` is all that they took."""

    def __init__(self, claim: Claim, budget: int) -> None:
        self.work, self.first_work, self._outline = 0, 0, None
        with suppress(Unknown):
            trial, self._point = tried_at(setting := Setting(claim), 0, True, budget, False)
            self.first_work = trial.work
            self._outline = _outline(setting) if trial.outcome == "differs" else None
            self._memos: list[dict[Hashable, Any]] = [{} for _ in self._point.stations]

    def outcome(self, variant: Claim, budget: int) -> Outcome:
        self.work += ATTEMPT
        try:
            setting = Setting(variant)
        except Unknown:
            return "unknown"
        if _outline(setting) == self._outline and self._here(setting, budget) == "differs":
            return "differs"
        trial = tried_at(setting, 0, True, budget, False)[0]
        self.work += trial.work
        return trial.outcome

    def _here(self, setting: Setting, budget: int) -> Outcome:
        point, values = self._point, list[list[Value]]()
        variables, nodes = dict(point.variables), {name: dict(met) for name, met in point.nodes.items()}
        point.setting, point.work, point.budget = setting, 0, budget
        try:
            with precision(BITS):
                for moved, memo in zip(point.stations, self._memos, strict=True):
                    point.memo = memo
                    point.numbers.update(moved)
                    values.append([point.value(side) for side in setting.claim.terms[:2]])
                outcome = compared(point, *values)[0]
        except (Unknown, Undefined, Unassigned):
            outcome = "unknown"
        self.work += point.work
        # A new variable has no table here, and need not meet the givens.
        if nodes != point.nodes or setting.is_lazy and len(variables) < len(point.variables):
            point.variables, point.nodes, self._memos = variables, nodes, [{} for _ in self._memos]
            return "unknown"
        return outcome


def _outline(setting: Setting) -> object:
    """Claims that have this in common can share a point."""
    supports = setting.supports
    atoms = {name: vars(support) for name, support in supports.of.items() if isinstance(name, str)}
    # Which densities are written decides the network, once there is more to it than a full table.
    written = set(supports.densities) if supports.parameters or setting.independences else None
    claim = setting.claim
    givens = setting.conditions, setting.laws, setting.independences, setting.bounds
    return claim.relation, claim.wrt, givens, setting.roles, setting.governing, atoms, written
