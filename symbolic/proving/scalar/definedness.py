"""Works an expression out from the inside, proving on the way that each part of it is defined."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import sympy as sp

from symbolic.algebra.building import (
    NONNEGATIVE,
    NONZERO,
    SIGNS_OF,
    ZERO,
    build,
    conjuncts,
    is_infinity,
    negation,
    piecewise,
    relation,
    substitute,
    symbols_of,
)
from symbolic.algebra.domain import defined_when, own_domain, requirements
from symbolic.algebra.functions import known
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.normal_form import decided
from symbolic.algebra.scalar.regions import simplify_condition
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.sums.reduction import Sums
from symbolic.algebra.sums.statistics import Largest, elements, in_range
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided
from symbolic.printing.text import text
from symbolic.proving.scalar import calculus
from symbolic.proving.scalar.claims import Claim
from symbolic.proving.scalar.domains import (
    consequences,
    has_few_zeros,
    natural_domain,
    require_small,
    with_whole_numbers,
)
from symbolic.proving.scalar.unevaluated import UNKNOWN, Notation, Slope, written

MOST_UNROLLED = 64
_GROWING = (sp.gamma, sp.loggamma, sp.factorial, sp.binomial, sp.beta, sp.rf, sp.polygamma)
_TOTAL = (sp.Add, sp.Mul, sp.Max, sp.Min, sp.Tuple, sp.Pow, sp.cot, sp.sec, sp.csc, sp.Heaviside)


@dataclass(frozen=True)
class Scope:
    """The facts at a place in an expression, and the values of the variables that are bound there."""

    facts: Facts
    values: Mapping[Symbol, Expr] = field(default_factory=dict)
    indices: tuple[Symbol, ...] = ()

    def with_value(self, symbol: Symbol, value: Expr) -> Scope:
        return replace(self, values={**self.values, symbol: value})


class Settler:
    """What cannot be proved defined is put in `assumed`: a proof that assumed nothing is complete."""

    def __init__(self) -> None:
        self.sums = Sums()
        self.assumed: list[Condition] = []
        self.convergent: list[Expr] = []
        self.methods: list[str] = []
        # Whether integrals and series are given their closed forms, or only taken to be linear.
        self.closed_forms = True
        # Whether to assume a natural domain even where a wider one is proved, and whether that would matter.
        self.eager = self.on_an_edge = False
        self._trusting = False

    def facts_of(self, claim: Claim) -> Facts:
        """The facts that `given` states, with those that follow from its being defined."""
        facts = Facts()
        for condition in sorted(claim.given, key=lambda c: c.has(sp.Sum, sp.Product, sp.Integral)):
            self._trusting = True
            try:
                parts = [self.settle(condition, Scope(facts))]
            except Undecided:
                checkpoint()
                continue
            finally:
                self._trusting = False
                implied, self.assumed, self.convergent, self.methods = self.assumed, [], [], []
            # A closed form or a derivative may need more than that the assumption is defined.
            if implied and condition.has(sp.Integral, sp.Limit, Slope):
                continue
            indices = claim.general_indices(condition) if condition.has(sp.Indexed) else ()
            for part in (
                p for whole in parts + implied * (not condition.has(sp.Or)) for p in conjuncts(whole)
            ):
                own = tuple(i for i in indices if self.sums.depends(part, i))
                if own and elements(part):
                    self.sums.general.append((own, part))
                elif not own:
                    facts = self.sums.informed(facts.assuming(part, *consequences(part, facts)), part)
        return facts

    def known(self, facts: Facts, *expressions: Expr) -> Facts:
        new = [condition for condition in self.assumed if condition not in facts.conditions]
        return self.sums.informed(facts.assuming(*new), *expressions, *new)

    def require(self, condition: Condition, scope: Scope, natural: Condition | None = None) -> None:
        """Prove a condition, or else assume it, in its `natural` form if it has one."""
        if condition is sp.true:
            return
        facts = self.known(scope.facts, condition)
        if natural is not None and facts.proves(natural):
            return
        exact = self._trusting or natural is None or facts.refutes(natural)
        if facts.proves(with_whole_numbers(condition, facts)):
            self.on_an_edge |= not exact and isinstance(natural, sp.Gt)
            if (
                exact
                or not self.eager
                or not isinstance(natural, sp.Gt)
                or any(self.sums.depends(natural, x) for x in facts.bound)
            ):
                return
        for part in conjuncts(condition if exact else natural):
            if not facts.proves(part):
                self._assume(part, scope, facts)

    def _assume(self, condition: Condition, scope: Scope, facts: Facts) -> None:
        moving = [x for x in facts.bound if self.sums.depends(condition, x)]
        if (
            moving
            and isinstance(condition, sp.Ne)
            and has_few_zeros(condition.lhs - condition.rhs, moving[0], facts)
        ):
            return
        indices = tuple(i for i in scope.indices if self.sums.depends(condition, i))
        loose = [i for i in indices if not any(i in element.indices for element in elements(condition))]
        if self._trusting and (
            moving or indices or facts.conditions != self.known(scope.facts, condition).conditions
        ):
            return
        if isinstance(condition, sp.Or) and not self._trusting:
            # An equality is no natural condition, so keep the ways that need none.
            condition = simplify_condition(
                sp.Or(*(way for way in condition.args if not way.has(sp.Eq))), facts.unbound()
            )
        if moving or loose or isinstance(condition, sp.Eq) and not self._trusting or facts.refutes(condition):
            raise Undecided(
                f"it was not shown that {text(self.sums.restored(condition))}, which the claim needs"
            )
        self.assumed.append(condition)
        if indices:
            self.sums.general.append((indices, condition))

    def settle(self, expr: Expr, scope: Scope) -> Expr:
        """An expression or a condition, in statistics and with no integral or derivative left."""
        if not expr.args or isinstance(expr, sp.IndexedBase):
            if expr in (sp.nan, sp.zoo, sp.I):
                raise Undecided(f"{expr} is not a real number")
            return scope.values.get(expr, expr)
        checkpoint()
        if isinstance(expr, Notation):
            return self.settle(expr.args[0], scope)
        if isinstance(expr, sp.Abs) and isinstance(expr.args[0], sp.gamma) and expr.has(sp.I):
            modulus = written(sp.Abs, sp.gamma(substitute(expr.args[0].args[0], scope.values).expand()))
            self.require(defined_when(modulus), scope)
            return modulus
        if expr.is_Piecewise:
            return self._cases(expr, scope)
        if isinstance(expr, sp.Sum | sp.Product | Largest):
            return self._accumulation(expr, scope)
        if isinstance(expr, sp.Integral | sp.Limit | Slope):
            return calculus.RULES[expr.func](self, expr, scope)
        args = [self.settle(arg, scope) for arg in expr.args]
        if isinstance(expr, UNKNOWN):
            return self.sums.standing_for(expr.func(*map(self.sums.restored, args)))
        if isinstance(expr, sp.Indexed):
            return sp.Indexed(args[0], *map(expanded, args[1:]))
        if isinstance(expr, sp.Contains):
            return sp.S(bool(args[0].is_Integer)) if args[0].is_Number else written(sp.Contains, *args)
        if isinstance(expr, sp.logic.boolalg.Boolean):
            return (
                sp.S(0 in SIGNS_OF[expr.func])
                if expr.is_Relational and args[0] == args[1]
                else build(expr.func, *args)
            )
        if any(map(is_infinity, args)):
            raise Undecided("infinity is not a number")
        if not (expr.is_Add or expr.is_Mul):
            operation = written(expr.func, *args)
            if expr.is_Pow or isinstance(expr, _GROWING):
                require_small(*args[expr.is_Pow :])
            if not isinstance(expr, _TOTAL) and not known(operation):
                raise Undecided(f"nothing is known of the function {expr.func.__name__}")
            self.require(own_domain(operation), scope, natural_domain(operation))
        return build(expr.func, *args)

    def end(self, bound: Expr, scope: Scope) -> Expr:
        return bound if is_infinity(bound) else self.settle(bound, scope)

    def _cases(self, expr: Expr, scope: Scope) -> Expr:
        conditions = [self.settle(condition, scope) for _, condition in expr.args]
        self.require(sp.Or(*conditions), scope)
        branches = []
        for (value, _), condition in zip(expr.args, conditions, strict=True):
            condition = decided(condition, self.known(scope.facts, condition))
            if condition is not sp.false:
                # What a branch needs says nothing about the points where the branch is not taken.
                kept = len(self.assumed)
                branches.append(
                    (self.settle(value, replace(scope, facts=scope.facts.assuming(condition))), condition)
                )
                if self._trusting and (condition is not sp.true or len(branches) > 1):
                    del self.assumed[kept:]
                scope = replace(scope, facts=scope.facts.assuming(negation(condition)))
            if condition is sp.true:
                break
        if not branches:
            raise Undecided("none of the cases applies")
        return piecewise([*branches[:-1], (branches[-1][0], sp.true)])

    def _require_terms(self, count: Expr, fewest: int, scope: Scope) -> None:
        enough = relation(count, NONNEGATIVE, sp.Integer(fewest))
        if self._trusting and not self.known(scope.facts, enough).proves(enough):
            raise Undecided("a range may be empty")
        self.require(enough, scope)

    def _accumulation(self, expr: Expr, scope: Scope) -> Expr:
        (index, *ends), *_ = expr.limits
        lower, upper = (self.end(end, scope) for end in ends)
        for end in (lower, upper):
            if not is_infinity(end) and not self.known(scope.facts, end).is_integer(end):
                raise Undecided(f"the bound {text(end)} is not known to be a whole number")
        if (upper - lower).is_Integer and upper - lower < MOST_UNROLLED:
            terms = [
                self.settle(expr.function, scope.with_value(index, lower + k))
                for k in range(upper - lower + 1)
            ]
            if not terms and isinstance(expr, Largest):
                raise Undecided("a maximum of nothing has no value")
            return build({sp.Sum: sp.Add, sp.Product: sp.Mul, Largest: sp.Max}[expr.func], *terms)
        finite = not (is_infinity(lower) or is_infinity(upper))
        if finite:
            self._require_terms(upper - lower + 1, int(isinstance(expr, Largest)), scope)
        i = sp.Dummy(index.name, integer=True)
        limit = (i, lower, upper)
        inner = Scope(in_range(scope.facts, [limit]), {**scope.values, index: i}, (*scope.indices, i))
        body = self.settle(expr.function, inner)
        facts = self.known(scope.facts, lower, upper)
        if finite and not facts.nonnegative(upper - lower):
            # Inside, the range shows that it is not empty: the sum of n terms 1/n is 1 only for n > 0.
            open_ended = self.known(scope.facts.assuming(relation(i, NONNEGATIVE, lower)), body)
            if not all(map(open_ended.proves, requirements(body))):
                self._require_terms(upper - lower + 1, 1, scope)
        require_small(lower, *[upper] * (not body.is_rational_function(i)))
        data = any(i in symbols_of(e) for e in elements(self.sums.restored(body))) or not self.sums.depends(
            body, i
        )
        if isinstance(expr, sp.Sum) and not (
            finite and (data or body.is_Piecewise and isinstance(body.args[0].cond, sp.Eq | sp.Ne))
        ):
            return calculus.series(self, body, limit, scope)
        if not finite:
            raise Undecided("infinite products and maxima are not checked")
        self.methods.append("sums over the data")
        if not isinstance(expr, sp.Sum):
            return (self.sums.product if isinstance(expr, sp.Product) else self.sums.largest)(
                body, limit, facts
            )
        value = self.sums.total(body, limit, facts)
        # Once a sum of squares is expanded, nothing else shows its sign.
        if value.is_Add and not (signs := self.known(inner.facts, body).signs(body)) >= NONZERO:
            signs |= ZERO if not facts.nonnegative(upper - lower) else set()
            self.sums.lemmas.append((frozenset(facts.conditions), relation(value, signs)))
        return value
