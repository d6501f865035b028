"""Expressions with integrals and infinite sums, as numerical programs."""

from functools import partial
from itertools import islice
from typing import Any

import sympy as sp
from flint import arb

from symbolic.algebra.balls import Compiler, Program, Values
from symbolic.algebra.building import (
    build,
    depends,
    is_infinity,
    subexpressions,
    symbols_of,
    unevaluated,
)
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.polynomials import coefficients
from symbolic.algebra.scalar.regions import LINE
from symbolic.algebra.scalar.roots import preimages
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.deadline import attempt, checkpoint
from symbolic.errors import SymbolicError, Undecided, Undefined
from symbolic.numerics.log_products import log_products
from symbolic.numerics.quadrature import End, Function, Survey, integral
from symbolic.numerics.series import jumping_series, series

# Looking at a landmark costs ten values of the integrand, so a long formula gets fewer looks.
FEWEST_LANDMARKS, MOST_WORK = 40, 200_000
LONGEST_PROVED = 40
_BINDERS = (sp.Integral, sp.Sum)
_STEPS = (sp.floor, sp.ceiling, sp.Mod)


class Numerical(Compiler):
    """Compiles integrals and infinite sums to quadrature, aiming at `bits` right bits."""

    def __init__(self, bits: int) -> None:
        self.bits, self.depth = bits, 0
        self._sums: dict[tuple[Expr, int], Program] = {}

    def compile(self, expr: Expr) -> Program:
        """A sum that stands in many places, as a weighted mean does, is worked out once at each point."""
        if not expr.is_Add:
            return super().compile(expr)
        if (key := (expr, self.depth)) not in self._sums:
            self._sums[key] = _remembering(log_products(expr, super().compile) or super().compile(expr))
        return self._sums[key]

    def binder(self, expr: Expr) -> Program:
        *inner, (x, *ends) = expr.limits
        if len(ends) != 2:
            return super().binder(expr)
        f = unevaluated(expr.func, expr.function, *inner) if inner else expr.function
        bits = self.bits + 4 * self.depth
        bounds = [None if is_infinity(end) else self.compile(end) for end in ends]
        if isinstance(expr, sp.Product):
            product = super().binder(expr)
            return lambda values: (_whole_range(bounds, values), product(values))[1]
        integrand = Integrand(f, x, self)

        def run(values: Values) -> arb:
            at, survey = integrand.at(values), integrand.survey(values)
            if isinstance(expr, sp.Integral):
                lower, upper = (bound and partial(bound, values) for bound in bounds)
                return _oriented(at, lower, upper, bits, survey)
            if integrand.envelope is None:
                return series(at, *_whole_range(bounds, values), bits, survey)
            envelope = _along(integrand.envelope, x, values)
            return jumping_series(at, envelope, *_whole_range(bounds, values), bits, survey)

        return run


class Integrand:
    """A function of x, with what its formula says about where it may change quickly."""

    def __init__(self, f: Expr, x: Symbol, compiler: Numerical) -> None:
        self.x, self._has_binder = x, f.has(*_BINDERS)
        # A lone quadrature can afford to look far; a nested one cannot.
        self._reach = 4 if compiler.depth or self._has_binder else 40
        compiler.depth += 1
        self._f = compiler.compile(f)
        self._hints, self._signals = ([compiler.compile(e) for e in found] for found in _landmarks(f, x))
        self.envelope = compiler.compile(smooth) if (smooth := _envelope(f, x)) is not f else None
        compiler.depth -= 1

    def at(self, values: Values) -> Function:
        return _along(self._f, self.x, values)

    def survey(self, values: Values) -> Survey:
        hints = [place for hint in self._hints if (place := value_or_none(hint, values)) is not None]
        signals = [_along(signal, self.x, values) for signal in self._signals]
        return Survey(self._reach, hints, signals, None if self._has_binder else self.at(values))


def _remembering(program: Program) -> Program:
    last: list[Any] = [None, None]

    def run(values: Values) -> Any:
        if last[0] is not values:
            last[:] = values, program(values)
        return last[1]

    return run


def _along(program: Program, x: Symbol, values: Values) -> Function:
    return lambda place: program({**values, x: place})


def _oriented(f: Function, lower: End, upper: End, bits: int, survey: Survey) -> arb:
    if lower and upper and lower() >= upper():
        return arb(0) if lower() == upper() else -integral(f, upper, lower, bits, survey)
    return integral(f, lower, upper, bits, survey)


def _whole_range(bounds: list[Any], values: Values) -> tuple[int | None, int | None]:
    lower, upper = (bound and _whole(bound(values)) for bound in bounds)
    if lower is not None and upper is not None and upper < lower - 1:
        raise backwards(lower, upper)
    return lower, upper


def backwards(lower: Any, upper: Any) -> SymbolicError:
    return SymbolicError(
        f"a sum or product from {lower} to {upper} runs backwards, where books take it as empty and SymPy "
        "does not; keep its upper limit at least its lower one less 1"
    )


def _whole(bound: Any) -> int:
    if (whole := arb(bound).unique_fmpz()) is None:
        raise Undecided("the bounds of a sum must be whole numbers")
    return int(whole)


def value_or_none(program: Program, values: Values) -> Any:
    try:
        return program(values)
    except (Undecided, Undefined):
        checkpoint()
        return None


def _landmarks(f: Expr, x: Symbol) -> tuple[list[Expr], list[Expr]]:
    """Where f may have a narrow feature: some such places, and functions that change sign at the others.

    A spike, a dip or a step comes of a part that vanishes or turns there, or of a term that peaks.
    """
    inner = {symbol for binder in f.atoms(*_BINDERS) for symbol in binder.variables}

    def is_plain(part: Expr) -> bool:
        return depends(part, x) and inner.isdisjoint(symbols_of(part)) and not part.has(*_BINDERS)

    places, vanishing, turning = [], [], []
    parts = subexpressions(f)
    most = max(FEWEST_LANDMARKS, MOST_WORK // len(parts))
    for part in parts:
        if part.is_Add:
            turning += [term for term in part.args if is_plain(term)]
        if not (part.is_Add or isinstance(part, sp.sin | sp.cos | sp.log)) or not is_plain(part):
            continue
        c, b, a = attempt(partial(coefficients, part, x, 2)) or (0, 0, 0)
        places += [-b / (2 * a)] if a != 0 else [-c / b] if b != 0 else []
        if part.is_Add and len(part.args) == 2 and part.args[0].is_number and (a, b) == (0, 0):
            places += attempt(partial(preimages, part, sp.S.Zero, x, LINE, Facts())) or []
        if a != 0 or b == 0:
            vanishing.append(part)
        if (a, b) == (0, 0):
            turning.append(part)
    slopes = (attempt(partial(derivative, part, x)) for part in list(dict.fromkeys(turning))[: 2 * most])
    signals = (
        factor.base if factor.is_Pow else factor
        for whole in (*vanishing, *filter(None, slopes))
        for factor in sp.Mul.make_args(whole)
        if depends(factor, x) and not isinstance(factor, sp.exp)
    )
    # Proving a long one positive would cost more than looking at it.
    signals = dict.fromkeys(signals)
    changing = (
        s for s in signals if s != x and (len(subexpressions(s)) > LONGEST_PROVED or not Facts().positive(s))
    )
    places += [sp.S.Zero] * (x in signals and not x.is_positive)
    return list(dict.fromkeys(places))[:most], list(islice(changing, most))


def _envelope(f: Expr, x: Symbol) -> Expr:
    """f itself if it follows one smooth curve through whole x; else a smooth bound on its size."""
    if not any(
        isinstance(e, (*_STEPS, sp.Piecewise, sp.KroneckerDelta)) and depends(e, x) for e in subexpressions(f)
    ):
        return f
    if isinstance(f, sp.Piecewise):
        return build(sp.Add, *(build(sp.Abs, _envelope(value, x)) for value, _ in f.args))
    if isinstance(f, sp.KroneckerDelta):
        return sp.S.One
    if isinstance(f, _STEPS):
        return build(sp.Abs, _envelope(f.args[-1], x)) + 1
    if f.is_Add or f.is_Mul:
        return build(f.func, *(build(sp.Abs, _envelope(part, x)) for part in f.args))
    if f.is_Pow and f.exp.is_positive and f.exp.is_number:
        return build(sp.Pow, _envelope(f.base, x), f.exp)
    if isinstance(f, _BINDERS):
        return unevaluated(f.func, _envelope(f.function, x), *f.limits)
    # No bound is known, and this one has no value.
    return sp.Dummy("a bound on terms that jump")
