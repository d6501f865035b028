"""Works an expression out from the inside, proving on the way that each part of it is defined."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from sympy.core.function import AppliedUndef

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
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.sums.statistics import General, Largest, elements, in_range, matched
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import attempt, checkpoint
from symbolic.errors import Undecided
from symbolic.printing.text import text
from symbolic.proving.scalar import calculus
from symbolic.proving.scalar.claims import Claim, is_definition
from symbolic.proving.scalar.domains import (
    consequences,
    natural_domain,
    require_small,
)
from symbolic.proving.scalar.obligations import Obligations, Scope
from symbolic.proving.scalar.unevaluated import (
    Extremum,
    ForAll,
    Slope,
    quantified,
    written,
)

MOST_UNROLLED = 64
_GROWING = (sp.gamma, sp.loggamma, sp.factorial, sp.binomial, sp.beta, sp.rf, sp.polygamma)
_TOTAL = (sp.Add, sp.Mul, sp.Max, sp.Min, sp.Tuple, sp.Pow, sp.cot, sp.sec, sp.csc, sp.Heaviside)


class Settler(Obligations):
    def __init__(self) -> None:
        super().__init__()
        # Sequences and functions that are defined on a range only.
        self._definitions: list[General] = []

    def facts_of(self, claim: Claim) -> Facts:
        """The facts that `given` states, with those that follow from its being defined."""
        facts = Facts()
        for condition in sorted(claim.given, key=_lateness):
            general = quantified(condition)
            fresh = tuple(sp.Dummy(x.name, real=True) for x in general.variables)
            scope = Scope(facts, dict(zip(general.variables, fresh, strict=True)))
            where = self._trusted(sp.And(*general.where), scope)[:1]
            if not where:
                continue
            where = tuple(c for c in conjuncts(*where) if c is not sp.true)
            parts = self._trusted(general.holds, replace(scope, facts=facts.assuming(*where)))
            # An index is a whole number, or its element would mean nothing.
            indices = {index for element in elements(sp.Tuple(*parts)) for index in element.indices}
            where = tuple(c for c in where if c.is_Relational or c.args[0] not in indices)
            for part in conjuncts(*parts):
                if not fresh or not any(c.is_Relational for c in where) and self._is_free(part, fresh):
                    facts = self.sums.informed(facts.assuming(part, *consequences(part, facts)), part)
                else:
                    self.sums.general.append(General(fresh, where, part))
            if parts and isinstance(parts[0], sp.Eq) and is_definition(general):
                self._definitions.append(General(fresh, where, parts[0]))
        return facts

    def _is_free(self, condition: Condition, variables: tuple[Symbol, ...]) -> bool:
        return not any(self.sums.depends(condition, x) for x in variables)

    def _trusted(self, condition: Condition, scope: Scope) -> list[Condition]:
        """An assumption, settled, and then what its being defined implies. Nothing if it is of no use."""
        self._trusting = True
        try:
            settled = attempt(lambda: self.settle(condition, scope))
        finally:
            self._trusting = False
            implied, self.assumed, self.convergent, self.methods = self.assumed, [], [], []
        # A closed form or a derivative may need more than that the assumption is defined.
        if settled is None or implied and condition.has(sp.Integral, sp.Limit, Slope, Extremum):
            return []
        return [settled, *implied * (not condition.has(sp.Or))]

    def _defined(self, term: Expr, scope: Scope) -> Expr:
        """An element or a call, written out if a definition reaches it."""
        for definition in self._definitions:
            head, body = definition.holds.args
            values = matched(self.sums.restored(head), self.sums.restored(term), definition.variables)
            if not values or self.sums.renamed(head, values) != term:
                continue
            if self.sums.reaches(definition, values, self.known(scope.facts, *values.values())):
                return self.sums.reduced(self.sums.restored(self.sums.renamed(body, values)), scope.facts)
        return term

    def settle(self, expr: Expr, scope: Scope) -> Expr:
        if not expr.args or isinstance(expr, sp.IndexedBase):
            if expr in (sp.nan, sp.zoo, sp.I):
                raise Undecided(f"{expr} is not a real number")
            return scope.values.get(expr, expr)
        checkpoint()
        if isinstance(expr, sp.Abs) and isinstance(expr.args[0], sp.gamma) and expr.has(sp.I):
            modulus = written(sp.Abs, sp.gamma(substitute(expr.args[0].args[0], scope.values).expand()))
            self.require(defined_when(modulus), scope)
            return modulus
        if expr.is_Piecewise:
            return self._cases(expr, scope)
        if isinstance(expr, sp.Sum | sp.Product | Largest):
            return self._accumulation(expr, scope)
        if isinstance(expr, ForAll):
            raise Undecided(f"there is no rule for {text(expr)}")
        if type(expr) in calculus.RULES:
            return calculus.RULES[expr.func](self, expr, scope)
        args = [self.settle(arg, scope) for arg in expr.args]
        if isinstance(expr, AppliedUndef):
            call = expr.func(*(self.sums.restored(expanded(a)) for a in args))
            return self._defined(self.sums.standing_for(call), scope)
        if isinstance(expr, sp.Indexed):
            return self._defined(sp.Indexed(args[0], *map(expanded, args[1:])), scope)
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
            if isinstance(expr, sp.binomial) and args[0].is_Integer and args[0] < 0 and not args[1].is_number:
                return self._negated_binomial(args[0], args[1], scope)
        return build(expr.func, *args)

    def _negated_binomial(self, n: Expr, k: Expr, scope: Scope) -> Expr:
        """SymPy takes a binomial with a negative whole number above to be infinite."""
        self.require(relation(k, NONNEGATIVE), scope)
        return sp.S.NegativeOne**k * build(sp.binomial, k - n - 1, k)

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
        inner = Scope(in_range(scope.facts, [limit]), {**scope.values, index: i}, (*scope.ranges, limit))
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


def _lateness(condition: Condition) -> tuple[bool, bool]:
    """Bounds come before what is said of each element, and that before what is said of their totals."""
    return condition.has(sp.Sum, sp.Product, sp.Integral), isinstance(condition, ForAll)
