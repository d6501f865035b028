"""The conjugate prior of an exponential family."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbolic.algebra.building import build, piecewise, positive, relation, subexpressions, substitute, symbols_of
from symbolic.algebra.facts import Facts
from symbolic.algebra.inputs import declared_at, exact, listed, one_or_list, point_of, require_distinct_names, vector
from symbolic.algebra.normal import decided
from symbolic.algebra.polynomials import cancelled
from symbolic.algebra.regions import relations_in, simplify_condition
from symbolic.algebra.tidying import gathered, tidy, tidy_exp, tidy_log
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.bayes.naming import named_law, unnamed_law
from symbolic.bayes.partition import Partition, pairing
from symbolic.bayes.prior_integral import PriorIntegral
from symbolic.deadline import costly, limited, time_limit
from symbolic.errors import Divergent, SymbolicError, Undecided, Undefined
from symbolic.integration.integral import axes_of, chained, on_support, steps_of
from symbolic.integration.iterated import Branch, Solution, assembled
from symbolic.integration.regions import measures_on, restricted
from symbolic.deadline import attempt
from symbolic.printing.derivation import Derivation, Shown, Step
from symbolic.printing.text import text

if TYPE_CHECKING:
    from symbolic.proving.verdict import Verdict


class GenericPrior:
    """The prior's integral in a free count and free totals, in which its conditions are mostly linear."""

    def __init__(self, partition: Partition) -> None:
        self.count = sp.Dummy("n", real=True)
        self.totals = [sp.Dummy(f"s{i + 1}", real=True) for i in range(len(partition.eta))]
        self.integral = PriorIntegral(partition, self.count, self.totals)

    @cached_property
    @costly
    def solution(self) -> Solution | None:
        """None if it cannot be decided, however much time there is."""
        return attempt(self.integral.solve)

    def at(self, count: Expr, totals: list[Expr]) -> dict[Symbol, Expr]:
        return dict(zip((self.count, *self.totals), (count, *totals), strict=True))


class ConjugatePrior(Shown):
    """The law on the domain with density proportional to exp(total . eta - n0 * A), where total = n0 * x0.

    Make one with `ExponentialFamily.conjugate_prior`. A posterior is the same kind of object.
    """

    def __init__(self, family: Any, n0: Expr, totals: list[Expr], timeout: float | None = None, known: Facts | None = None) -> None:
        self.family, self.n0, self.totals, self.timeout = family, n0, totals, timeout
        self.total = one_or_list(totals)
        self._partition: Partition = family.partition
        self._known = known or self._partition.facts
        self._generic: GenericPrior = family.generic_prior
        self._values = self._generic.at(n0, totals)
        own = sp.Tuple(n0, *totals)
        require_distinct_names(own, *family.free_symbols)
        if clash := [theta for theta in family.thetas if theta in symbols_of(own)]:
            raise SymbolicError(f"the prior's parameters and the data must not mention the parameter {clash[0]}")
        if whole := [theta for theta in family.thetas if theta.is_integer]:
            raise SymbolicError(f"the conjugate prior is a density in {whole[0]}, which is declared an integer; declare it real")
        if not symbols_of(own):
            with time_limit(timeout):
                if attempt(lambda: self.proper_when) is sp.false:
                    raise self._improper()

    @classmethod
    def of(cls, family: Any, n0: Any, x0: Any, total: Any, timeout: float | None) -> ConjugatePrior:
        size = len(family.statistics)
        if x0 is not None and total is not None:
            raise SymbolicError("give x0 or total, which is n0 * x0, but not both")
        taken = {symbol.name for symbol in family.free_symbols}

        def fresh(name: str) -> Symbol:
            return fresh(name + "_prior") if name in taken else sp.Symbol(name, real=True)

        count = fresh("n0") if n0 is None else exact(n0, "n0")
        if total is not None:
            return cls(family, count, vector(total, size, "total"), timeout)
        means = [fresh("x0" if size == 1 else f"x0_{i + 1}") for i in range(size)] if x0 is None else vector(x0, size, "x0")
        return cls(family, count, [count * mean for mean in means], timeout)

    @property
    def x0(self) -> Any:
        """total / n0. It has no value at n0 = 0, though the prior may."""
        if self.n0 == 0:
            raise Undefined(f"x0 is total / n0, and n0 is 0 here; use `total`, which is {text(self.total)}")
        return one_or_list([total / self.n0 if total.is_number else cancelled(total / self.n0) for total in self.totals])

    def _improper(self) -> Divergent:
        self._partition.A  # An empty family says so itself.  # noqa: B018
        free = self.family.conjugate_prior(total=sp.symbols(f"total_1:{len(self.totals) + 1}" if self.totals[1:] else "total", real=True))
        region = attempt(lambda: free.proper_when)
        where = "never proper" if region is sp.false else f"proper where {text(region)}"
        advice = "" if region is None else f"; it is {where}"
        return Divergent(f"the prior is improper for n0 = {text(self.n0)} and total = n0*x0 = {text(self.total)}{advice}")

    def _written(self, expr: Expr) -> Expr:
        """An expression in the generic parameters, in this prior's own."""
        return gathered(substitute(expr, self._values), self.n0)

    def _is_linear(self, expr: Expr) -> bool:
        """Whether the generic parameters stand only in linear forms, where putting in others cancels nothing."""
        terms = (term for part in subexpressions(expr) if part.is_Add or part.is_Relational for term in part.args)
        return all(sum(len(symbols_of(f) & self._values.keys()) * (1 + f.is_Pow) for f in sp.Mul.make_args(t)) < 2 or t.is_Add for t in terms)

    @cached_property
    def _solution(self) -> Solution | None:
        generic = attempt(lambda: self._generic.solution, share=0.8)
        if generic is not None:
            return generic
        # Numbers or assumptions may settle what free parameters left open.
        if len(Facts().signs(self.n0)) == 3:
            return None
        numbers = not symbols_of(sp.Tuple(self.n0, *self.totals))
        return attempt(lambda: PriorIntegral(self._partition, self.n0, self.totals).solve(search=numbers))

    @cached_property
    @limited
    def proper_when(self) -> Condition:
        """Exactly where the kernel has a finite, positive integral."""
        if self._partition.domain is sp.false:
            return sp.false
        if self._solution is None:
            raise Undecided("where the prior is proper could not be decided: its integral has no closed form, and its tails are not known")
        region, facts = self._solution.finite_when, self._partition.facts
        own = symbols_of(sp.Tuple(self.n0, *self.totals))
        plain = all(isinstance(part, sp.Gt | sp.Lt) and self._is_linear(part) for part in sp.And.make_args(region))
        region = substitute(region, self._values)
        # Strict bounds that are linear in free parameters are as simple as they can be already.
        if not (plain and len(own) > len(self.totals) and all(len(facts.signs(s)) == 3 for s in own)):
            region = simplify_condition(region, self._partition.constants)
        moved = (part for part in relations_in(region) if part.rhs != 0 and part.rhs.is_number and not part.lhs.is_Symbol)
        region = substitute(region, {part: part.func(part.lhs - part.rhs, 0, evaluate=False) for part in moved})
        return sp.And(gathered(region, self.n0), *self._partition.constants.conditions[len(facts.conditions) :])

    @cached_property
    def facts(self) -> Facts:
        """What is known of the parameters of a proper prior."""
        region = attempt(lambda: self.proper_when)
        return self._known.assuming(sp.true if region is None else region)

    @cached_property
    @limited
    def kernel(self) -> Expr:
        """The density on the domain, up to the normaliser."""
        return gathered(tidy_exp(pairing(self.totals, self.family.etas) - self.n0 * self._partition.A, self._partition.inside.assuming(*self._known.conditions)), self.n0)

    @cached_property
    def _branches(self) -> list[Branch]:
        if attempt(lambda: self.proper_when) is sp.false:
            raise self._improper()
        return self._solution.branches if self._solution else []

    @cached_property
    @limited
    def normalizer(self) -> Expr:
        """The integral of the kernel, throughout `proper_when`; unevaluated where it has no closed form."""
        branches = []
        for branch in self._branches:
            condition = decided(self._written(branch.condition), self.facts)
            if condition is not sp.false:
                branches.append(replace(branch, condition=condition, value=self._value(branch, condition)))
        if len({branch.value for branch in branches}) > 1:
            return assembled(branches)
        return branches[0].value if branches else self._generic.integral.written(self.kernel)

    @property
    def has_closed_form(self) -> bool:
        return not all(branch.value.has(sp.Integral, sp.Sum) for branch in self._branches)

    def _value(self, branch: Branch, condition: Condition) -> Expr:
        if branch.value.has(sp.Integral, sp.Sum):
            return self._generic.integral.written(self.kernel)
        value = self._written(branch.value)
        if self.n0.is_Symbol and not self._is_linear(branch.value):
            return gathered(tidy(value, self.facts.assuming(condition)), self.n0)
        return value

    @cached_property
    @limited
    def log_normalizer(self) -> Expr:
        """The log of the normaliser, which stays small however many observations there were."""
        if len(self._branches) == 1 and not (branch := self._branches[0]).value.has(sp.Integral, sp.Sum):
            return self._written(tidy_log(branch.value, branch.facts))
        return sp.log(self.normalizer, evaluate=False)

    @limited
    def density(self, *theta: Any) -> Expr:
        """The density at a symbol or a number. It is zero off the domain."""
        thetas = self.family.thetas
        point = point_of(thetas, theta[0] if len(theta) == 1 else theta, "theta")
        inside = decided(declared_at(point), Facts())
        inside = inside if inside is sp.false else decided(inside & substitute(self._partition.domain, point), self._partition.constants)
        if inside is sp.false:
            return sp.S.Zero
        return restricted(build(sp.Mul, substitute(self.kernel, point), build(sp.Pow, self.normalizer, -sp.S.One)), inside)

    @cached_property
    @limited
    def distribution(self) -> Any:
        """The prior as a named law, recognised from its density; None where it has no name."""
        from symbolic.laws.recognition import recognise

        if not self.has_closed_form:
            return None
        return recognise(self.kernel, self.family.thetas, self._partition.domain, self.facts)

    @limited
    def update(self, data: Any) -> ConjugatePrior:
        """The posterior after independent observations: numbers or symbols, in a list, an array or a Series."""
        count, sums = self.family.summary(data)
        return ConjugatePrior(self.family, self.n0 + count, [a + b for a, b in zip(self.totals, sums, strict=True)], self.timeout)

    @limited
    def log_evidence(self, data: Any) -> Expr:
        """The log of `evidence`."""
        from symbolic.bayes.data import Data

        weights = Data(data, self.family.xs).total(self._partition.log_weight)
        return weights + self.update(data).log_normalizer - self.log_normalizer

    @limited
    def evidence(self, data: Any) -> Expr:
        """The marginal probability of the observations in their order, or their density if continuous."""
        from symbolic.bayes.exact_numbers import shielded

        log = self.log_evidence(data)
        value = attempt(lambda: tidy(sp.exp(log, evaluate=False), self.facts)) if self.family.summary(data)[0] <= 500 else None
        return shielded(sp.exp(log, evaluate=False) if value is None else value)

    @cached_property
    @limited
    def predictive(self) -> Any:
        """The law of the next observation."""
        family = self.family
        totals = [a + b for a, b in zip(self.totals, family.statistics, strict=True)]
        after = ConjugatePrior(family, self.n0 + 1, totals, self.timeout, on_support(family.axes, self.facts))
        density = tidy(after.normalizer / self.normalizer, after.facts)
        named = None if density.has(sp.Integral, sp.Sum) else named_law(density, family.axes, self.facts)
        return named or unnamed_law(density, family.axes, self.facts, sp.S.One)

    @cached_property
    def law(self) -> Any:
        """The prior as a law, named or not, with its moments, quantiles and `to_scipy`."""
        if self.distribution is not None:
            return self.distribution
        measures = measures_on(self._partition.domain, self.family.thetas, sp.S.One, self._partition.constants)
        return unnamed_law(self.kernel, axes_of(measures, self.family.thetas), self.facts, self.normalizer)

    @property
    @limited
    def mean(self) -> Any:
        """The mean of theta. Raises `Divergent` if it has none."""
        thetas, given = self.family.thetas, sp.And(*self.facts.conditions)
        return one_or_list([self.law.expectation(theta, thetas, given) for theta in thetas])

    @property
    @limited
    def mode(self) -> Any:
        """The theta at which the density is greatest, where there is one in the domain."""
        concave = decided(positive(self.n0), self.facts)
        if concave is sp.false:
            raise Undecided("the mode is found only for n0 > 0, where the log of the density is concave in eta")
        return one_or_list([piecewise([(value, concave)]) for value in listed(self.family.from_mean(self.x0))])

    @limited
    def check_conjugacy(self, update: Callable[..., Any] | None = None, n: Any = None, timeout: float | None = None) -> Verdict:
        """Prove that the posterior is this prior at the updated parameters, or refute a rule for them.

        `update(n0, total, T)` returns the new n0 and total after one observation; `total` and `T` are lists
        for a vector statistic. With a symbol `n`, the proof is for that many observations.
        """
        from symbolic.bayes.closure import Closure

        if attempt(lambda: self.proper_when) is sp.false:
            raise self._improper()
        with time_limit(timeout):
            return Closure(self, update, n).verdict()

    def plot(self, data: Any = None, ax: Any = None) -> Any:
        """Draw the prior and, given data, the likelihood and the posterior. Needs matplotlib."""
        from symbolic.bayes.pictures import plot_prior

        return plot_prior(self, data, ax)

    def plot_proper(self, n0: tuple[float, float] = (-3, 5), x0: tuple[float, float] = (-2, 3), ax: Any = None) -> Any:
        """Draw the region of (n0, x0) where the prior is proper. Needs matplotlib."""
        from symbolic.bayes.pictures import plot_proper

        return plot_proper(self, n0, x0, ax)

    def explore(self) -> Any:
        """Sliders for n0 and x0 that keep to the proper region, for Jupyter. Needs ipywidgets."""
        from symbolic.bayes.pictures import explore

        return explore(self)

    @cached_property
    @limited
    def steps(self) -> list[Step]:
        """From the kernel to the normaliser and the name."""
        family = self.family
        A, q = (sp.Function(name)(*family.thetas) for name in "Aq")
        definition = sp.exp(pairing(self.totals, family.etas) - self.n0 * A, evaluate=False)
        steps = [Step(q, definition, "the conjugate prior", "∝"), Step(None, self.kernel, "put in A")]
        region, Z = attempt(lambda: self.proper_when), sp.Symbol("Z")
        whole = self._generic.integral.written(self.kernel)
        if region is sp.false:
            return [*steps, Step(whole, None, "is never finite and positive")]
        chain = [Step(None, whole, "the normaliser")]
        for branch in self._branches:
            condition = decided(self._written(branch.condition), self.facts)
            if condition is not sp.false and not branch.value.has(sp.Integral, sp.Sum):
                lead, reason = steps_of(branch)
                lead = [replace(step, right=self._written(step.right), condition=condition) for step in lead]
                steps += chained(Z, [*chain, *lead, Step(None, self._value(branch, condition), reason, condition=condition)])
                chain = []
        steps += chained(Z, chain) if chain else []
        if region is not None and region is not sp.true:
            steps.append(Step(region, None, "exactly where Z is finite"))
        if self.distribution is not None:
            steps.append(Step(one_or_list(family.thetas), self.distribution, "by its density", "~"))
        return steps

    @cached_property
    def derivation(self) -> Derivation:
        """From h, eta and T to the normalised prior."""
        start = self.family.derivation
        return Derivation("The conjugate prior", [*start.steps, *self.steps], start.given)

    def __repr__(self) -> str:
        state = f"total={text(self.total)}" if self.n0 == 0 else f"x0={text(self.x0)}"
        return f"ConjugatePrior(n0={text(self.n0)}, {state})"
