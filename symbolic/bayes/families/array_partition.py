"""The log-partition function of a family of vectors and matrices, and its prior's integral, for any size."""

from functools import cached_property
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from symbolic.algebra.building import conjuncts, positive
from symbolic.algebra.scalar.regions import simplify_condition
from symbolic.algebra.scalar.tidying import gathered
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.algebra.values import with_values
from symbolic.bayes.families.partition import log_weight
from symbolic.deadline import attempt, derived
from symbolic.errors import Divergent, Undecided
from symbolic.integration.array_integral import ArrayIntegral, algebra_for, axes_on, integrated, support_of
from symbolic.integration.array_measures import is_square
from symbolic.integration.integral import mentioned
from symbolic.integration.iterated import Axis
from symbolic.printing.derivation import Derivation, Step
from symbolic.printing.notation import IntegralOver, conditional, conditioned
from symbolic.printing.text import text
from symbolic.probability.laws.array_recognition import law_of


class ArrayPartition:
    """A = log of the integral of exp(eta . T) dh. A square parameter is a symmetric matrix."""

    def __init__(
        self, axes: list[Axis], eta: list[Expr], T: list[Expr], theta: list[Symbol], given: Condition
    ) -> None:
        self.axes, self.eta, self.T, self.theta, self.given = axes, eta, T, theta, given
        self.xs, self.support = [x for x, _ in axes], support_of(axes)
        self.scope = sp.Tuple(*eta, *T, *theta, given, *mentioned(axes))
        restriction, fixed = sp.sift(conjuncts(given), lambda part: part.has(*theta), binary=True)
        self.constants = algebra_for(self.scope, *self.support)(*fixed)
        symmetric = [sp.Q.symmetric(t) for t in theta if is_square(t)]
        self._asked, self._symmetric = [*symmetric, *restriction], self.constants.assuming(*symmetric)

    def pairing(self, totals: list[Expr]) -> Expr:
        return sp.Add(*map(self._symmetric.pairing, self.eta, totals))

    @derived
    def real(self) -> Condition:
        """Where eta is real, and h is a positive measure on its support."""
        inside = self.constants.assuming(*self.support)
        for expr in (*self.T, *(parts[0].weight for _, parts in self.axes)):
            if (ask := inside.in_stages(inside.requirements(expr))) is not sp.true:
                raise Undecided(f"{text(expr)} needs {text(ask)}, which was not shown on the support of h")
        for _, (part, *others) in self.axes:
            if not others and inside.reduced(positive(part.weight)) is not sp.true:
                raise Undecided(f"the weight {text(part.weight)} of h was not shown to be positive")
        asks = [ask for eta in self.eta for ask in self.constants.requirements(eta)]
        return self.constants.in_stages([*self._asked, *asks])

    @derived
    def integral(self) -> ArrayIntegral:
        if self.real is sp.false:
            return ArrayIntegral(sp.false, sp.oo)
        return integrated(self.pairing(self.T), self.axes, self.constants.assuming(self.real))

    @derived
    def domain(self) -> Condition:
        return self.constants.in_stages([self.real, self.integral.finite])

    @derived
    def inside(self) -> Any:
        """What is known inside the domain."""
        return self.constants.assuming(self.domain)

    @derived
    def A(self) -> Expr:
        if self.domain is sp.false:
            raise Divergent(
                "the family is empty: for no theta is the integral of exp(eta*T) against h finite"
            )
        return self.inside.readable_log(self.integral.log_value)

    @derived
    def likelihood(self) -> Expr:
        return self.inside.assuming(*self.support).exponential(self.pairing(self.T) - self.A)

    @derived
    def distribution(self) -> Any:
        return law_of(self.integral, self.xs, self.given & self.domain)

    @property
    def written(self) -> Expr:
        return IntegralOver(sp.exp(self.pairing(self.T), evaluate=False), sp.Tuple(*self.xs))

    @derived
    def log_weight(self) -> Expr:
        """The log of h's density."""
        ((x, parts),), inside = self.axes, self.constants.assuming(*self.support)
        return inside.logarithm(parts[0].weight) if len(parts) == 1 else log_weight(x, parts, inside.facts)

    def named(self, name: str) -> Expr:
        """A function of theta, by its name alone."""
        return conditional(name, self.theta)

    @derived
    def mean(self) -> list[Expr]:
        """The gradient of the log of the integral in a free natural parameter."""
        free = self.symbols_like_t(lambda place: self.fresh(f"eta_{place + 1}"))
        known = self.constants.assuming(*self.symmetries(free))
        integral = integrated(sp.Add(*map(known.pairing, free, self.T)), self.axes, known)
        known, natural = known.assuming(integral.finite), dict(zip(free, self.eta, strict=True))
        slopes = [with_values(known.gradient(integral.log_value, eta), natural) for eta in free]
        return list(map(self.inside.simplified, slopes))

    @derived
    def divergence(self) -> tuple[Expr, list[Symbol]]:
        """KL(P_theta || P_other), and the symbols for the other parameter."""
        other = {t: t.func(self.fresh(f"{t.name}_other"), *t.args[1:], **t.assumptions0) for t in self.theta}
        A, domain, *eta = with_values([self.A, self.domain, *self.eta], other)
        gap = A - self.A + self.pairing(self.mean) - sp.Add(*map(self.constants.pairing, eta, self.mean))
        return self.inside.assuming(domain).readable_log(gap), list(other.values())

    @derived
    def derivation(self) -> Derivation:
        if self.domain is sp.false:
            step = Step(self.written, None, "is finite for no parameter")
            return Derivation("An empty family", [step], self.given)
        xs, thetas, A = self.xs, self.theta, self.named("A")
        exponential = sp.exp(self.pairing(self.T) - A, evaluate=False)
        steps = [
            Step(A, sp.log(self.written, evaluate=False), "the definition"),
            Step(None, self.A, self.integral.reason),
            *[Step(self.domain, None, "the domain")] * (self.domain is not sp.true),
            Step(conditional("p", xs, thetas), exponential, "the definition", detail=True),
            Step(None, self.likelihood, "the density against h"),
        ]
        if self.distribution is not None:
            steps.append(Step(conditioned(xs, thetas), self.distribution, "by its density", "~"))
        return Derivation("The log-partition function", steps, self.given & self.domain)

    def symmetries(self, symbols: list[Symbol]) -> list[Condition]:
        """That each symbol is symmetric whose component of T is."""
        observed = self.constants.assuming(*self.support)
        squares = [(symbol, T) for symbol, T in zip(symbols, self.T, strict=True) if is_square(T)]
        return [sp.Q.symmetric(s) for s, T in squares if observed.reduced(sp.Q.symmetric(T)) is sp.true]

    def symbols_like_t(self, name: Any) -> list[Symbol]:
        """A new symbol with the shape of each component of T. `name` takes its place, and gives its name."""
        return [
            sp.MatrixSymbol(name(place), *T.shape) if T.is_Matrix else sp.Symbol(name(place), real=True)
            for place, T in enumerate(self.T)
        ]

    def fresh(self, name: str) -> str:
        taken = {symbol.name for symbol in self.scope.atoms(sp.Symbol, sp.MatrixSymbol)}
        return self.fresh(f"{name}_prior") if name in taken else name

    @cached_property
    def by_means(self) -> "GeneralPrior":
        """The prior in n0 and x0. A square statistic has a capital for its mean."""
        letters = ["X0" if is_square(T) else "x0" for T in self.T]
        means = self.symbols_like_t(
            lambda i: self.fresh(letters[i] + f"_{i + 1}" * (letters.count(letters[i]) > 1))
        )
        count = sp.Symbol(self.fresh("n0"), real=True)
        return GeneralPrior(self, count, means, [count * mean for mean in means])

    @cached_property
    def by_totals(self) -> "GeneralPrior":
        """The prior in n0 and the totals n0 * x0, in which an update is a sum."""
        totals = self.symbols_like_t(lambda i: self.fresh("total" + f"_{i + 1}" * (len(self.T) > 1)))
        return GeneralPrior(self, sp.Symbol(self.fresh("n0"), real=True), totals, totals)


class GeneralPrior:
    """exp(totals . eta - count * A) on the domain, for a free count, and totals made of `symbols`."""

    def __init__(
        self, partition: ArrayPartition, count: Symbol, symbols: list[Symbol], totals: list[Expr]
    ) -> None:
        self.partition, self.count, self.symbols, self.totals = partition, count, symbols, totals

    @derived
    def symmetries(self) -> list[Condition]:
        return self.partition.symmetries(self.symbols)

    @derived
    def known(self) -> Any:
        """What is known of the constants and the symbols, wherever the family is not empty."""
        return self.partition.constants.assuming(*self._fixed, *self.symmetries)

    @property
    def _fixed(self) -> list[Condition]:
        return [part for part in conjuncts(self.partition.domain) if not part.has(*self.partition.theta)]

    @property
    def log_kernel(self) -> Expr:
        return self.partition.pairing(self.totals) - self.count * self.partition.A

    @derived
    def kernel(self) -> Expr:
        return gathered(self.known.assuming(self.partition.domain).exponential(self.log_kernel), self.count)

    @cached_property
    def _mirrored(self) -> dict[Symbol, Expr]:
        """A negative definite parameter is integrated as the negative of a positive definite one."""
        domain = conjuncts(self.partition.domain)
        return {t: -t for t in self.partition.theta if is_square(t) and sp.Q.positive_definite(-t) in domain}

    @derived
    def integral(self) -> ArrayIntegral | None:
        log, domain = with_values([self.log_kernel, self.partition.domain], self._mirrored)
        domain = self.known.in_stages([domain]) if self._mirrored else domain
        return attempt(lambda: integrated(log, axes_on(domain, self.partition.theta, self.known), self.known))

    @derived
    def proper_when(self) -> Condition:
        if self.partition.domain is sp.false:
            return sp.false
        if self.integral is None:
            raise Undecided("where the prior is proper could not be decided: its integral has no closed form")
        parts = (_solved(part, self.count) for part in conjuncts(self.integral.finite))
        return sp.And(*self._fixed, *parts)

    @derived
    def proper(self) -> Any:
        """What is known of a proper prior."""
        return self.known.assuming(self.proper_when)

    @derived
    def log_normalizer(self) -> Expr:
        if self.integral is None:
            return sp.log(self.written, evaluate=False)
        return gathered(self.proper.readable_log(self.integral.log_value), self.count)

    @derived
    def normalizer(self) -> Expr:
        if self.integral is None:
            return self.written
        return gathered(self.proper.exponential(self.integral.log_value), self.count)

    @property
    def written(self) -> Expr:
        """The integral of the kernel over the domain, unevaluated."""
        return IntegralOver(self.kernel, sp.Tuple(*self.partition.theta), Str("Theta"))

    @derived
    def distribution(self) -> Any:
        if self.integral is None or self._mirrored:
            return None
        valid = sp.And(*self.partition.constants.conditions, self.proper_when)
        law = law_of(self.integral, self.partition.theta, valid)
        return law and law.remade(**{k: gathered(v, self.count) for k, v in law._given.items()}, valid=valid)

    @derived
    def predictive(self) -> Any:
        """The posterior's normaliser, as a function of the observation, is its kernel."""
        partition, free = self.partition, self.partition.by_totals
        if self.integral is not None and free.integral is not None:
            totals = (total + T for total, T in zip(self.totals, partition.T, strict=True))
            after = {free.count: self.count + 1, **dict(zip(free.symbols, totals, strict=True))}
            integral = integrated(with_values(free.log_normalizer, after), partition.axes, self.proper)
            if law := law_of(integral, partition.xs, sp.And(*self.proper.conditions)):
                return law
        raise Undecided("the law of the next observation has no name; `evidence([x])` is its density")

    @derived
    def steps(self) -> list[Step]:
        """From the kernel to the normaliser and the name."""
        partition, region = self.partition, attempt(lambda: self.proper_when)
        definition = sp.exp(
            partition.pairing(self.totals) - self.count * partition.named("A"), evaluate=False
        )
        steps = [
            Step(partition.named("q"), definition, "the conjugate prior", "∝"),
            Step(None, self.kernel, "put in A"),
        ]
        if region is sp.false:
            return [*steps, Step(self.written, None, "is never finite")]
        steps.append(Step(sp.Symbol("Z"), self.written, "the normaliser"))
        if self.integral is not None:
            steps += [
                Step(None, self.normalizer, self.integral.reason),
                Step(region, None, "iff Z is finite"),
            ]
        if self.distribution is not None:
            steps.append(Step(conditioned(partition.theta, ()), self.distribution, "by its density", "~"))
        return steps


def _solved(condition: Condition, count: Symbol) -> Condition:
    """n0 > 2*d + 1, not n0 - 2*d - 1 > 0."""
    if condition.is_Relational and not condition.has(sp.MatrixSymbol) and condition.has(count):
        return simplify_condition(condition, Facts(), (count,))
    return gathered(condition, count)
