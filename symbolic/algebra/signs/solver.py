"""z3 as a prover of last resort. Transcendental terms become variables with a few true axioms."""

import math
import threading
import time
from collections.abc import Iterable
from functools import reduce
from itertools import combinations, count
from typing import Any

import sympy as sp

from symbolic.algebra.balls import number_bounds
from symbolic.algebra.building import ANY_SIGN, SIGNS_OF, Signs, declared_signs
from symbolic.algebra.functions import known
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint, note_lapse, seconds_left

# A count of z3's own steps, so that the answer does not depend on the machine's load.
EFFORT = 60_000
_local = threading.local()


def unsatisfiable(conditions: Iterable[Condition]) -> bool:
    """True only if no real point meets all the conditions."""
    problem = _Problem(conditions)
    return problem.check() == problem.z3.unsat


def witness(condition: Condition) -> dict[Symbol, Expr] | None:
    """A rational point that may meet the condition. Recheck it: exp and log are only abstracted."""
    problem = _Problem([condition])
    if problem.check() != problem.z3.sat:
        return None
    model, point = problem.solver.model(), {}
    for term, variable in problem.terms.items():
        if term.is_Symbol or isinstance(term, sp.Indexed):
            value = model.eval(variable, model_completion=True)
            if problem.z3.is_algebraic_value(value):
                value = value.approx(20)
            point[term] = sp.Rational(value.numerator_as_long(), value.denominator_as_long())
    return point


class _Problem:
    def __init__(self, conditions: Iterable[Condition]) -> None:
        import z3  # A tenth of a second, which most derivations never need to spend.

        checkpoint()
        if not hasattr(_local, "context"):
            _local.context = z3.Context()
        self.z3: Any = z3
        self.context = _local.context
        self.terms: dict[Expr, Any] = {}
        self.axioms: list[Any] = []
        self.names = count()
        self.whole = False
        self.axioms += [self.condition(sp.S(condition)) for condition in conditions]
        self._monotonicity()

    def check(self) -> Any:
        z3 = self.z3
        self.solver = (
            z3.SimpleSolver(ctx=self.context)
            if self.whole
            else z3.Tactic("qfnra-nlsat", self.context).solver()
        )
        seconds = min(1, seconds_left())
        self.solver.set(rlimit=EFFORT, timeout=max(1, math.ceil(1000 * seconds)), ctrl_c=False)
        self.solver.add(*self.axioms)
        start = time.monotonic()
        try:
            answer = self.solver.check()
        except z3.Z3Exception:
            answer = z3.unknown
        if answer == z3.unknown and time.monotonic() - start >= seconds:
            note_lapse()
            checkpoint()
        return answer

    def condition(self, condition: Condition) -> Any:
        z3 = self.z3
        if condition is sp.true or condition is sp.false:
            return z3.BoolVal(bool(condition), self.context)
        if type(condition) in SIGNS_OF:
            left, right = condition.args
            if left.is_infinite or right.is_infinite:
                return self.condition(
                    sp.S((1 if left is sp.oo or right is -sp.oo else -1) in SIGNS_OF[type(condition)])
                )
            return self._has_sign(self.term(left) - self.term(right), SIGNS_OF[type(condition)])
        if isinstance(condition, sp.Contains) and condition.args[1] is sp.S.Integers:
            self.whole = True
            return z3.IsInt(self.term(condition.args[0]))
        joiner = {sp.And: z3.And, sp.Or: z3.Or, sp.Not: z3.Not, sp.Implies: z3.Implies, sp.ITE: z3.If}.get(
            type(condition)
        )
        return joiner(*map(self.condition, condition.args)) if joiner else z3.FreshBool(ctx=self.context)

    def _has_sign(self, value: Any, signs: Signs) -> Any:
        if len(signs) == 2:
            return self.z3.Not(self._has_sign(value, ANY_SIGN - signs))
        return value > 0 if 1 in signs else value < 0 if -1 in signs else value == 0

    def term(self, expr: Expr) -> Any:
        if expr not in self.terms:
            self.terms[expr] = self._translate(expr)
        return self.terms[expr]

    def _translate(self, expr: Expr) -> Any:
        z3 = self.z3
        if expr.is_Rational:
            return z3.RealVal(f"{expr.p}/{expr.q}", self.context)
        if expr.is_Add or expr.is_Mul:
            return (z3.Sum if expr.is_Add else z3.Product)(*map(self.term, expr.args))
        if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= 12:
            return z3.Product(*[self.term(expr.base)] * int(expr.exp))
        if isinstance(expr, sp.Abs) and not expr.has(sp.I):
            inner = self.term(expr.args[0])
            return z3.If(inner >= 0, inner, -inner)
        if isinstance(expr, sp.Max | sp.Min):
            larger = isinstance(expr, sp.Max)
            return reduce(lambda a, b: z3.If(a >= b if larger else a <= b, a, b), map(self.term, expr.args))
        value = self.terms[expr] = z3.Real(f"t{next(self.names)}", self.context)
        if isinstance(expr, sp.Piecewise):
            otherwise = value
            for branch, condition in reversed(expr.args):
                otherwise = z3.If(self.condition(condition), self.term(branch), otherwise)
            return otherwise
        if expr.is_Symbol or isinstance(expr, sp.Indexed):
            if (signs := declared_signs(expr)) != ANY_SIGN:
                self.axioms.append(self._has_sign(value, signs))
        elif expr.is_Pow:
            self._power_axioms(expr, value)
        elif not expr.has(sp.I):
            self._function_axioms(expr, value)
        if bounds := number_bounds(expr):
            lower, upper = (z3.RealVal(str(bound), self.context) for bound in bounds)
            self.axioms += [value >= lower, value <= upper]
        if expr.is_integer and not expr.is_Pow:
            self.whole = True
            self.axioms.append(z3.IsInt(value))
        return value

    def _power_axioms(self, expr: Expr, value: Any) -> None:
        z3, base, exponent = self.z3, self.term(expr.base), self.term(expr.exp)
        if expr.exp.is_Rational and (
            expr.exp.q == 1 and abs(expr.exp.p) <= 12 or abs(expr.exp.p) * expr.exp.q <= 10
        ):
            left, right = z3.Product(*[value] * expr.exp.q), z3.Product(*[base] * abs(expr.exp.p))
            law = left == right if expr.exp.p > 0 else z3.Implies(base != 0, left * right == 1)
            self.axioms.append(law if expr.exp.q == 1 else z3.Implies(base >= 0, z3.And(law, value >= 0)))
            return
        growth = (base - 1) * exponent
        self.axioms += [
            z3.Implies(base > 0, z3.And(value > 0, (value > 1) == (growth > 0), (value < 1) == (growth < 0))),
            z3.Implies(z3.And(base == 0, exponent > 0), value == 0),
        ]

    def _function_axioms(self, expr: Expr, value: Any) -> None:
        z3, function = self.z3, known(expr)
        if function is None:
            return
        # A stand-in keeps SymPy from simplifying the axiom, and the axiom from recursing.
        stand_in = sp.Dummy()
        self.terms[stand_in] = value
        claims = [self.condition(function.bounds(stand_in, *expr.args))]
        del self.terms[stand_in]
        if isinstance(expr, sp.exp):
            claims.append((value > 1) == (self.term(expr.exp) > 0))
        if function.sign:
            guard, twin = function.sign(*expr.args)
            twin = self.term(sp.S(twin))
            claims.append(
                z3.Implies(
                    self.condition(guard), z3.And((value > 0) == (twin > 0), (value < 0) == (twin < 0))
                )
            )
        # Of a domain that excepts whole numbers, the part that is inequalities serves.
        domain = function.domain(*expr.args).replace(
            lambda e: e.is_Relational and e.has(sp.sin), lambda _: sp.false
        )
        self.axioms.append(z3.Implies(self.condition(domain), z3.And(*claims)))

    def _monotonicity(self) -> None:
        rising = [term for term in self.terms if (function := known(term)) and function.increasing]
        for first, second in combinations(rising[:8], 2):
            if (function := known(first)) and type(first) is type(second):
                inside = self.condition(function.domain(*first.args) & function.domain(*second.args))
                u, v, f, g = map(self.term, (first.args[0], second.args[0], first, second))
                self.axioms.append(
                    self.z3.Implies(inside, self.z3.And((u < v) == (f < g), (u > v) == (f > g)))
                )
