"""Changes of variable that may bring a kernel to the table."""

import math
from collections.abc import Iterator

import sympy as sp

from symbolic.algebra.arithmetic import product_of
from symbolic.algebra.building import between, depends, subexpressions, substitute
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import cancelled, coefficients, expanded
from symbolic.algebra.scalar.cases import Split, sign_of
from symbolic.algebra.scalar.kernel import Kernel
from symbolic.algebra.scalar.normal_form import normal
from symbolic.algebra.scalar.roots import Interval, preimages
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import Undecided, UndecidedInTime
from symbolic.integration.tails import limit

_INVERTIBLE = (sp.LambertW, sp.atan, sp.asin, sp.acos)
_PRINCIPAL = {sp.cos: sp.acos, sp.sin: sp.asin, sp.tan: sp.atan}


def grouped(kernel: Kernel) -> dict[Expr, Expr]:
    """The kernel's powers, with polynomials of one exponent multiplied out: (1 - x)(1 + x) as 1 - x**2."""
    x, groups = kernel.x, {}
    for base, power in kernel.powers.items():
        groups.setdefault((power, base.is_Add and base.is_polynomial(x) or base), []).append(base)
    return {expanded(product_of(*bases)): power for (power, _), bases in groups.items()}


def common_degree(kernel: Kernel) -> int:
    """The largest d for which the kernel is a power of x times a function of x**d."""
    x, degrees = kernel.x, []

    def visit(expr: Expr) -> None:
        if expr == x or (expr.is_Pow and expr.base == x):
            exponent = expr.as_base_exp()[1]
            degrees.append(exponent.p if exponent.is_Integer else 1)
        elif depends(expr, x):
            for arg in expr.args:
                visit(arg)

    for part in (*(base for base in grouped(kernel) if base not in (x, -x)), *kernel.terms):
        visit(part)
    return math.gcd(*degrees)


def candidates(kernel: Kernel) -> Iterator[Expr]:
    """Functions of x worth taking as the new variable, the likeliest first."""
    x = kernel.x
    parts = [*kernel.terms, *kernel.powers]
    inner = [e for e in subexpressions(sp.Tuple(*parts))[1:] if depends(e, x) and e != x]
    yield from (e for e in inner if isinstance(e, sp.LambertW))
    exponentials = [e for e in inner if (e.is_Pow or isinstance(e, sp.exp)) and not depends(e.base, x)]
    roots = [e for e in inner if e.is_Pow and not e.exp.is_Integer and not depends(e.exp, x)]
    for powers in (exponentials, roots):
        families: dict[tuple[Expr, Expr], list[Expr]] = {}
        for power in powers:
            multiple, unit = power.exp.as_coeff_Mul(rational=True)
            families.setdefault((power.base, unit), []).append(multiple)
        for (base, unit), multiples in families.items():
            step = sp.Rational(math.gcd(*(m.p for m in multiples)), math.lcm(*(m.q for m in multiples)))
            yield base ** (unit * (-step if all(m < 0 for m in multiples) else step))
            if base == x and unit == 1 and step.p > 1:
                yield base ** sp.Rational(1, step.q)
    if len(logs := [e.args[0] for e in inner if isinstance(e, sp.log)]) == 2:
        yield sp.log(logs[0] / logs[1], evaluate=False)
    yield from (e for e in inner if isinstance(e, (sp.log, *_INVERTIBLE)))
    if len(angles := {e.args[0] for e in inner if isinstance(e, sp.sin | sp.cos)}) == 1:
        waves = (sp.tan, sp.cos) if any(g.has(sp.sin) and g.has(sp.cos) for g in kernel.terms) else _PRINCIPAL
        yield from (wave(*angles) for wave in waves)
        return
    yield from _centred(kernel)
    if len(kernel.terms) == 1:
        yield from (g for g in kernel.terms if g != x)
    # Rational terms such as x/(1 - x), taken together.
    if len(kernel.terms) > 1 and any(g.is_Pow and g.exp == -1 and g.base != x for g in inner):
        yield next(g for g in inner if g.is_Pow and g.exp == -1 and g.base != x)
    curved = [base for base in grouped(kernel) if base.is_Add and coefficients(base, x, 1) is None]
    if len(curved) == 1 and not exponentials and not roots:
        yield curved[0]


def _centred(kernel: Kernel) -> Iterator[Expr]:
    """Complete the square of a quadratic base, or clear the second term of a polynomial exponent."""
    x = kernel.x
    for base in kernel.powers:
        found = coefficients(base, x, 2) if base != x**2 + 1 else None
        if found and found[2] != 0:
            c, b, a = found
            yield cancelled(2 * a / sp.sqrt(cancelled(4 * a * c - b**2))) * (x + b / (2 * a))
    degrees = {g.as_base_exp()[1]: c for g, c in kernel.terms.items() if g.as_base_exp()[0] == x}
    if len(degrees) > 2 and all(degree.is_Integer for degree in degrees) and max(degrees) - 1 in degrees:
        top = max(degrees)
        yield x + cancelled(degrees[top - 1] / (top * degrees[top]))


def changed(
    f: Expr, x: Symbol, interval: Interval, g: Expr, u: Symbol, facts: Facts
) -> tuple[Expr, Interval] | None:
    """The integrand and the interval in u = g(x); None unless g is provably monotone and can be undone."""
    inside = facts.within(x, *interval)
    try:
        if not all(map(inside.proves, requirements(g))):
            return None
        slope = normal(derivative(g, x), inside)
        if (way := sign_of(slope, inside)) == 0:
            return None
        ends = limit(g, x, interval[0], 1, facts), limit(g, x, interval[1], -1, facts)
        image = ends if way > 0 else ends[::-1]
        inverse = _inverse(g, x, interval, u, facts.within(u, *image))
        if inverse is None:
            result = substitute(normal(f * way / slope, inside), {normal(g, inside): u, g: u})
        else:
            result = product_of(substitute(f, {g: u, x: inverse}), way, derivative(inverse, u))
    except UndecidedInTime:
        raise
    except (Undecided, Split):
        return None
    return None if depends(result, x) else (result, image)


def _inverse(g: Expr, x: Symbol, interval: Interval, u: Symbol, facts: Facts) -> Expr | None:
    if type(g) in _PRINCIPAL and (line := coefficients(g.args[0], x, 1)):
        principal = (_PRINCIPAL[type(g)](u) - line[0]) / line[1]
        return principal if all(map(facts.proves, between(principal, *interval))) else None
    try:
        options = preimages(g, u, x, interval, facts)
    except UndecidedInTime:
        raise
    except Undecided:
        return None
    # Some candidate is the inverse at each u, so a lone one needs no check.
    fitting = (o for o in options if len(options) == 1 or all(map(facts.proves, between(o, *interval))))
    return next(fitting, None)
