"""The steps from a model to a conditional law."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp

from symbolic.algebra.building import (
    NONNEGATIVE,
    POSITIVE,
    between,
    conjuncts,
    relation,
    substitute,
    unevaluated,
)
from symbolic.algebra.matrix.expressions import Member
from symbolic.algebra.matrix.matrices import Matrices
from symbolic.algebra.types import Condition, Expr
from symbolic.bayes.models.derivations.kernels import joined, over_plate, towards
from symbolic.bayes.models.derivations.names import Namer, Updated, introduced, with_means
from symbolic.bayes.models.networks.conditioning import Conditioning, Taken
from symbolic.bayes.models.networks.forms import as_written
from symbolic.bayes.models.networks.indicators import Indicator
from symbolic.bayes.models.networks.nodes import Node, Statement
from symbolic.bayes.models.networks.references import indices_of, name_of, names_in
from symbolic.bayes.models.networks.scalars import ScalarKernel
from symbolic.bayes.models.networks.separation import ONE
from symbolic.bayes.models.networks.tallies import Tallies
from symbolic.integration.array_measures import for_entries
from symbolic.printing.derivation import Deferred, Derivation
from symbolic.printing.notation import IntegralOver, conditional, conditioned, factors_of, times
from symbolic.printing.steps import Step, chained, for_each, opened
from symbolic.printing.text import text
from symbolic.printing.textbook import textbook
from symbolic.probability.laws.continuous import Normal
from symbolic.probability.laws.gaussian import MultivariateNormal

# The characters of a condition that a sentence has room for.
SHORT = 70


def plates_of(line: Node | Statement) -> str:
    ranges = (f"{i} in {text(lower)}..{text(upper)}" for i, lower, upper in line.plates)
    return f"for {', '.join(ranges)}" * bool(line.plates)


def step_of(line: Node | Statement) -> Step:
    if isinstance(line, Statement):
        return Step(
            line.condition, None, ("observed ", *for_each(line.plates)) if line.plates else "observed"
        )
    # The members of a series are not independent.
    is_a_sample = line.plates and line.name not in map(name_of, line.parents)
    return Step(
        line.variable,
        for_entries(line.law, line.variable),
        for_each(line.plates),
        "ind~" if is_a_sample else "~",
    )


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
    kept = {
        name: nodes[0].variable
        for name, nodes in graph.nodes_of.items()
        if name in names - conditioning.asked | others
    }
    return [sp.Symbol(f"{name}_others") if name in others else _whole(x) for name, x in kept.items()]


def _whole(x: Expr) -> Expr:
    """What stands for all the members of a plate."""
    return x if not indices_of(x) else x.args[0] if x.is_Matrix else sp.Symbol(str(name_of(x)))


class OfConditional(Deferred):
    """A conditional's derivation, whose last line is at hand without the others."""

    def __init__(
        self, conditioning: Conditioning, chain: Sequence[Taken], law: Any, given: Condition
    ) -> None:
        title = ("The law of ", conditioned(conditioning.wanted, ()))
        super().__init__(title, partial(_written, conditioning, chain, law, given))
        vars(self).update(_source=(conditioning, law))

    @property
    def conclusion(self) -> Step:
        conditioning, law = vars(self)["_source"]
        return Step(conditioned(conditioning.wanted, _given(conditioning)), law, "", "~")


def _written(
    conditioning: Conditioning, chain: Sequence[Taken], law: Any, given: Condition
) -> tuple[list[Step], Condition]:
    account = Account(conditioning)
    return account.of_law(chain, law), sp.And(given, *account.assumptions())


class Account:
    """The record of a conditioning, in the model's own names."""

    def __init__(self, conditioning: Conditioning) -> None:
        self.conditioning, self.graph, self.plates = conditioning, conditioning.graph, conditioning.plates
        self.members = {x: member for member, x in conditioning.placeholders.items()}
        self.nodes = [line for line in conditioning.lines if isinstance(line, Node)]
        self.namer = Namer([(node.variable, node.parameters, node.plates) for node in self.graph.nodes])
        self.letter = next((name for name in "pqf" if name not in self.namer.taken), "p")
        limits = (limit for taken in conditioning.integrated for limit in taken.limits)
        # The indices of the general members that are integrated out.
        self.letters = {i: sp.Dummy(self.plates.letters.get((a, b), "k"), integer=True) for i, a, b in limits}

    def assumptions(self) -> Iterator[Condition]:
        """What the model says of its quantities, which the steps rely on."""
        knowledge, names = self.plates.knowledge, frozenset().union(*map(self.conditioning.names, self.nodes))
        own = {node.name: node.variable for node in self.graph.nodes if indices_of(node.variable)}
        used = (q for node in self.nodes for q in (node.variable, *node.parents))
        quantities = {own.get(str(name_of(q)), q) if indices_of(q) else q for q in used}
        asked = (part for node in self.nodes if node.is_array for part in conjuncts(node.valid))
        yield from (part for part in asked if part.is_Relational and not part.has(sp.MatrixExpr))
        for quantity in sorted(quantities, key=sp.default_sort_key):
            if not quantity.is_integer and not quantity.has(sp.MatrixExpr):
                if (span := knowledge.spans.get(name_of(quantity))) and not span[1].is_number:
                    yield from between(quantity, *span, closed=True)
                yield from (c for c in knowledge.facts(quantity).conditions if c.is_Relational)
                yield relation(quantity, knowledge.of(quantity))
                yield from [sp.Contains(quantity, sp.S.Integers)] * (name_of(quantity) in knowledge.whole)
        yield from (
            p
            for p in knowledge.properties
            if names_in(p.arguments[0]) <= names and not p.has(sp.Indexed, Member, sp.Identity)
        )
        yield from self._finite_where()
        yield from (relation(end, NONNEGATIVE, least) for end, least in self.plates.reaches.items())
        free = [*(i for x in self.conditioning.wanted for i in indices_of(x)), *self.letters]
        for i in (i for i in free if i in self.plates.ranges):
            yield from (substitute(c, self.letters) for c in between(i, *self.plates.ranges[i], closed=True))

    def _finite_where(self) -> Iterator[Condition]:
        """What the integrals need. It holds almost everywhere, so a long condition is left unsaid."""
        kernels = (taken.kernel for taken in self.conditioning.integrated if not taken.limits)
        knowledge = self.plates.knowledge
        for part in (part for kernel in kernels for part in conjuncts(kernel.condition)):
            if isinstance(part, sp.Gt | sp.Lt | sp.Ne) and not knowledge.proves(part):
                factors = sp.Mul.make_args(self.write(part.lhs - part.rhs))
                doubtful = sp.Mul(*(f for f in factors if knowledge.of(f) != POSITIVE))
                if len(text(doubtful)) < SHORT:
                    yield part.func(substitute(doubtful, self.members), 0, evaluate=False)

    def write(self, expr: Expr, is_literal: bool = False) -> Expr:
        return textbook(expr, self.plates.knowledge.is_positive, list(self.members), is_literal)

    def shown(self, step: Step) -> Step:
        """With members in place of the symbols that stood for them."""
        return replace(step, left=self._in_members(step.left), right=self._in_members(step.right))

    def _in_members(self, side: Any) -> Any:
        return substitute(substitute(side, self.members), self.letters) if isinstance(side, sp.Expr) else side

    def integrals(self) -> Iterator[Step]:
        for taken in self.conditioning.integrated:
            kernel, x = taken.kernel, substitute(taken.variable, self.letters)
            integrand, mass = self._both_sides(kernel)
            law = getattr(kernel.law, "law", kernel.law)
            reason = f"the normaliser of the {type(law).__name__} law" * kernel.is_closed
            lines = [Step(None, self._in_members(mass), reason)]
            if isinstance(kernel.law, Normal):
                height = self._in_members(self.write(mass / sp.sqrt(2 * sp.pi * kernel.law.variance)))
                square = self._integral(self.write(kernel.law.kernel(taken.x), is_literal=True), taken)
                lines.insert(0, Step(None, times(height, square), "complete the square", detail=True))
            where = ", over the simplex" * kernel.is_shares
            opening = ("Take out ", x, f" from the factors that mention it{where}:")
            yield from chained(self._integral(integrand, taken), lines, opening)

    def _both_sides(self, kernel: Any) -> tuple[Expr, Expr]:
        """An integrand and its integral. A factor that would stand in both is left out."""
        integrand, log_mass = as_written(kernel.log, self.plates), kernel.log_mass
        if isinstance(kernel, ScalarKernel) and kernel.is_closed and not isinstance(kernel.law, Normal):
            integrand, log_mass = self._with_powers(kernel.collected), log_mass - kernel.terms.get(ONE, 0)
        return self.write(integrand, is_literal=True), self.write(as_written(log_mass, self.plates))

    def _with_powers(self, kernel: Expr) -> Expr:
        """exp(x log a) as a**x."""
        found = (f for f in sp.Mul.make_args(kernel) if isinstance(f, sp.exp) and f.has(sp.log))
        return substitute(kernel, {factor: as_written(factor.exp, self.plates) for factor in found})

    def _integral(self, integrand: Expr, taken: Taken) -> Expr:
        kernel, x = taken.kernel, substitute(taken.variable, self.letters)
        integrand = self._in_members(substitute(integrand, {taken.x: x}))
        if x.is_Matrix:
            return IntegralOver(integrand, sp.Tuple(x), sp.Q.positive_definite(x) if x.cols != 1 else sp.true)
        head = sp.Sum if getattr(kernel, "discrete", False) else sp.Integral
        return unevaluated(head, integrand, (x, *map(self._in_members, kernel.bounds)))

    def _products(self) -> Iterator[Step]:
        """The density of each line over its plates, and then with the exponents added."""
        written, added = [], []
        for node in self.nodes:
            density = self.write(as_written(self.graph.log_density(node), self.plates), is_literal=True)
            if node.discrete and not node.is_array:
                density = substitute(density, {sp.gamma(node.variable + 1): sp.factorial(node.variable)})
            written.append(unevaluated(sp.Product, density, *node.plates[::-1]) if node.plates else density)
            is_plain = len(node.plates) == 1 and not density.has(Indicator, sp.MatrixExpr)
            added.append(self.write(over_plate(density, *node.plates), True) if is_plain else written[-1])
        yield Step(None, times(*written), "the factors that mention it", "∝", detail=True)
        yield Step(None, times(*added), "add the exponents", detail=True)
        centred = [self.write(f) if f.has(sp.Sum) else f for f in added]
        yield Step(None, times(*centred), "in the sufficient statistics", detail=True)

    def _updated(self, law: Any) -> Updated:
        wanted, random = self.conditioning.asked, self.graph.nodes_of
        others = [node for node in self.nodes if node.name not in {*wanted, *self.conditioning.hidden}]
        sizes = [node.plates[0][2] for node in others if node.plates]
        sizes += [node.variable.rows for node in others if node.is_array]
        index = next((size.name for size in sizes if size.is_Symbol), "1")
        constants = {
            q for node in self.nodes for q in node.parents if name_of(q) not in random and not indices_of(q)
        }
        priors = [node.law for node in self.nodes if node.name in wanted]
        if (
            any(map(indices_of, self.conditioning.wanted))
            or self.conditioning.integrated
            and not wanted & {name_of(q) for node in self.nodes for q in node.parents}
        ):
            index, priors = "post", []
        return Updated(law, priors, index, self.namer, constants)

    def of_law(self, chain: Sequence[Taken], law: Any) -> list[Step]:
        conditioning, given, first = self.conditioning, _given(self.conditioning), chain[0]
        xs, updated = [conditioning.placeholders[x] for x in conditioning.wanted], self._updated(law)
        kernel = first.kernel.shape if len(chain) == 1 else as_written(conditioning.log, self.plates)
        kernel, lines = self._with_powers(kernel), []
        is_whole = (
            not conditioning.integrated and xs == conditioning.wanted and self.nodes == conditioning.lines
        )
        if is_whole and not first.kernel.is_shares:
            lines += self._products()
            kernel = sp.Mul(*factors_of(lines[-1].right))
        rest = list(towards(kernel, xs, updated, self.write))
        if any(taken.kernel.is_shares for taken in chain):
            # Shares stand in their kernel entry by entry, and so under another name than in xs.
            rest[0] = replace(rest[0], right=self.write(kernel, is_literal=True))
        lines += [
            replace(rest[0], detail=False, reason=rest[0].reason if lines else "the factors that mention it"),
            *self._quadratic(first, law),
            *rest[1:],
        ]
        bounds, name = getattr(first.kernel, "bounds", None), str(name_of(conditioning.wanted[0]))
        if len(xs) == 1 and bounds not in (None, self.graph.nodes_of[name][0].bounds):
            inside = sp.And(*between(conditioning.wanted[0], *bounds, closed=first.kernel.discrete))
            lines = [replace(line, condition=inside) for line in lines]
        steps = list(self.integrals())
        left = conditional(self.letter, conditioning.wanted, given)
        steps += map(self.shown, chained(left, lines, "What is left gives" if steps else "By Bayes' rule,"))
        opening = (
            "This is the kernel of a known law:" if hasattr(law, "parameters") else "Normalised, this is"
        )
        conclusion = Step(conditioned(conditioning.wanted, given), updated.law, relation="~", opening=opening)
        is_centred = bool({"mean", "location"} & getattr(law, "parameters", {}).keys())
        return self._after_the_model([*steps, *updated.definitions(), conclusion], is_centred)

    def _quadratic(self, taken: Taken, law: Any) -> Iterator[Step]:
        """The exponent of a normal vector, by its powers."""
        x = taken.x
        if not isinstance(law, MultivariateNormal) or not x.is_Matrix:
            return
        if form := Matrices(*self.plates.knowledge.properties).quadratic(taken.kernel.log, x):
            terms = [-sp.Trace(sp.MatMul(x.T, form.precision, x)) / 2, sp.Trace(sp.MatMul(x.T, form.linear))]
            yield Step(None, joined([], terms), "collect the terms", "∝", detail=True)

    def _after_the_model(self, steps: list[Step], is_centred: bool) -> list[Step]:
        arrays = [x.base for node in self.nodes if isinstance(x := node.variable, sp.Indexed | Member)]
        steps, means = with_means(steps, self.namer, arrays * is_centred)
        model = opened("The model is", map(step_of, self.conditioning.lines))
        return [*model, *introduced(means), *Tallies(self.namer, self.plates).named(steps)]

    def of_evidence(self) -> Derivation:
        """With nothing wanted, what is left after all the integrals."""
        evidence = self.write(as_written(self.conditioning.log, self.plates))
        left = conditional(self.letter, _given(self.conditioning))
        steps = [*self.integrals(), Step(left, evidence, opening="With the other factors, the evidence is")]
        given = sp.And(*self.conditioning.conditions, *self.assumptions())
        return Derivation("The evidence", self._after_the_model(steps, is_centred=False), given)
