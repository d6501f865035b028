"""What every law answers from its density and its expectations. NumPy and SciPy load on first use."""

from fractions import Fraction
from functools import partial
from typing import Any

import sympy as sp

from symbolic.algebra.building import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    between,
    piecewise,
    relation,
    substitute,
    symbols_of,
)
from symbolic.algebra.inputs import exact, require_distinct_names
from symbolic.algebra.scalar.cases import cases
from symbolic.algebra.scalar.normal_form import decided, is_zero
from symbolic.algebra.scalar.roots import preimages
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.deadline import attempt, derived, limited
from symbolic.errors import SymbolicError, Undecided

MOST_DRAWS = 10_000_000


class Summaries:
    """A part of `Law`, on whose members it draws."""

    free_symbols: Any

    def _variables_of_its_own(self: Any) -> list[Symbol]:
        return [sp.Dummy("x", real=True) for _ in range(self.dimension)]

    def _require_scalar(self: Any, what: str) -> None:
        if self.dimension > 1:
            raise SymbolicError(f"{what} needs a law of one variable; ask each of the marginals() of {self}")

    def require_numbers(self: Any) -> None:
        if symbols := sorted(map(str, self.free_symbols)):
            raise SymbolicError(
                f"this needs numbers in place of {', '.join(symbols)}; put them in with .subs({{...}})"
            )

    @property
    @limited
    def numbers(self: Any) -> Any:
        from symbolic.probability.laws.numerical import Numbers

        self.require_numbers()
        return Numbers(self)

    @limited
    def cdf(self: Any, *x: Any) -> Expr:
        """The probability of a value at most x, exactly; for a joint law, in each variable."""
        point, own = self._point(x), self._variables_of_its_own()
        if self.dimension > 1 or not symbols_of(at := point[0]):
            return self.probability(
                sp.And(*(relation(a, NONPOSITIVE, b) for a, b in zip(own, point, strict=True))), own
            )
        if len(self.summands) > 1:
            return sp.Add(*(weight * law.cdf(at) for weight, law in self.summands))
        (lower, upper), facts = self.bounds, Facts(self.valid)
        level = sp.Dummy("t", integer=True) if self.discrete else sp.Dummy("t", real=True)
        inside = between(level, lower, upper - int(self.discrete), closed=self.discrete)
        value = sp.S.Zero if lower == upper else self.probability(own[0] <= level, own, inside)
        below = (
            sp.false if lower is -sp.oo else relation(at, NEGATIVE if self.discrete else NONPOSITIVE, lower)
        )
        above = sp.false if upper is sp.oo else relation(at, NONNEGATIVE, upper)
        value = substitute(value, {level: sp.floor(at) if self.discrete else at})
        return piecewise(
            [(sp.S.Zero, decided(below, facts)), (sp.S.One, decided(above, facts)), (value, sp.true)]
        )

    @limited
    def quantile(self, probability: Any) -> float:
        """The smallest value at or below which the law has this much mass, as a float."""
        self._require_scalar("a quantile")
        return self.numbers.quantile(_share(probability, "the probability of a quantile"))

    @derived
    def median(self: Any) -> Expr:
        """The quantile of one half: exact where there is a closed form, else a Float."""
        self._require_scalar("the median")
        is_plain = len(self.summands) == 1 and not self.discrete
        if is_plain and (found := attempt(self._exact_median, share=0.3)) is not None:
            return found
        if self.free_symbols:
            raise Undecided(f"the median of {self} has no closed form; give numbers with .subs({{...}})")
        return self._named_value(self.quantile(sp.S.Half))

    def _exact_median(self: Any) -> Expr | None:
        (x,), facts = self._variables_of_its_own(), Facts(self.valid)
        inside, kernel = facts.within(x, *self.bounds), self.kernel(x)
        if kernel.has(sp.Piecewise, sp.Integral, sp.Sum):
            # Its distribution function may be level, or is not worth the search.
            return None
        mirrored = -self.bounds[0] == self.bounds[1] == sp.oo
        centre = attempt(lambda: self.mode) if mirrored else sp.Add(*self.bounds) / 2
        if centre is not None and not centre.has(sp.oo, -sp.oo, sp.Float, sp.Piecewise):
            mirror_image = substitute(kernel, {x: 2 * centre - x})
            if is_zero(mirror_image - kernel, inside):
                return centre
        t = sp.Dummy(real=True)
        below = self.probability(t <= x, t, sp.And(*inside.conditions))
        found = cases(partial(preimages, below, sp.S.Half, x, self.bounds), facts)
        roots = [root for root in found[0].result if not facts.refutes(self.support(root))]
        return tidy(roots[0], facts) if len(found) == len(roots) == 1 else None

    def _named_value(self: Any, value: float) -> Expr:
        """A float as the atom or the end of a range that it is, if it is one."""
        places = [end for _, law in self.summands for end in law.bounds]
        places += [sp.Integer(value)] * (value.is_integer() and self.numbers.has_atoms)
        return next((place for place in places if float(place) == value), sp.Float(value))

    @derived
    def mode(self: Any) -> Expr:
        """Where the density is highest, the least such value: exact where it can be, else a Float."""
        from symbolic.probability.laws.modes import exact_mode, numerical_mode

        self._require_scalar("the mode")
        if len(self.summands) == 1 and (found := attempt(partial(exact_mode, self), share=0.5)) is not None:
            return found
        if self.free_symbols:
            raise Undecided(
                f"no closed form was found for the mode of {self}; give numbers with .subs({{...}})"
            )
        return self._named_value(numerical_mode(self.numbers))

    @limited
    def credible_interval(self, level: Any = 0.95) -> tuple[float, float]:
        """The interval that holds this much mass and leaves equal tails."""
        self._require_scalar("an interval")
        level, numbers = _share(level, "the level of an interval"), self.numbers
        return numbers.quantile((1 - level) / 2), numbers.quantile((1 + level) / 2)

    @limited
    def highest_density_interval(self, level: Any = 0.95) -> tuple[float, float]:
        """The shortest interval that holds at least this much mass."""
        from symbolic.probability.laws.modes import shortest_interval

        self._require_scalar("an interval")
        return shortest_interval(self.numbers, _share(level, "the level of an interval"))

    @derived
    def entropy(self: Any) -> Expr:
        """In nats; for a law with a density, the differential entropy."""
        from symbolic.probability.laws.information import entropy

        return entropy(self)

    @limited
    def kl_divergence(self: Any, other: Any) -> Expr:
        """KL(this law || other) in nats; `oo` where this law has mass and the other has none."""
        from symbolic.probability.laws.information import kl_divergence

        if not isinstance(other, Summaries):
            raise SymbolicError(f"a divergence is between two laws, and {other!r} is not one")
        require_distinct_names(*self.free_symbols, *other.free_symbols)
        return kl_divergence(self, other)

    @limited
    def sample(self, size: int | None = None, seed: Any = None) -> Any:
        """One draw, or an array of `size`. The seed is an integer or a NumPy `Generator`."""
        import numpy as np

        if size is not None and not (isinstance(size, int | np.integer) and 0 < size <= MOST_DRAWS):
            raise SymbolicError(
                f"the size of a sample is a whole number from 1 to {MOST_DRAWS:,}, not {size!r}"
            )
        self.require_numbers()
        draws = self._drawn(size or 1, np.random.default_rng(seed))
        return draws if size else draws[0] if draws.ndim > 1 else draws.item()

    def _drawn(self: Any, count: int, rng: Any) -> Any:
        """An array with a draw in each row."""
        from symbolic.probability.laws.counterparts import in_scipy

        if (frozen := in_scipy(self)) is not None:
            # SciPy drops the first axis of a single draw.
            return frozen.rvs(max(count, 2), random_state=rng)[:count]
        self._require_scalar("drawing from a law with no name")
        numbers = self.numbers
        draws = numbers.drawn(count, rng)
        return draws.astype(int) if self.discrete and all(at.is_integer() for at in numbers.atoms) else draws

    @limited
    def to_scipy(self) -> Any:
        """The same law as a frozen `scipy.stats` distribution. Its parameters must be numbers."""
        from symbolic.probability.laws.export import to_scipy

        return to_scipy(self)

    @limited
    def to_sympy(self, name: str) -> Any:
        """A `sympy.stats` random variable with this law."""
        from symbolic.probability.laws.export import to_sympy

        return to_sympy(self, name)


def _share(value: Any, role: str) -> Fraction:
    share = exact(value, role)
    if not (share.is_number and 0 < share < 1):
        raise SymbolicError(f"{role} lies between 0 and 1, as 0.95 does; {share} does not")
    return Fraction(share.p, share.q) if share.is_Rational else Fraction(float(share))
