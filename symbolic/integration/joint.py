"""The table's entries in many variables. One variable at a time gives the same values, in far more steps."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from symbolic.algebra.building import between, build, positive, symbols_of
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.kernel import log_terms, written_out
from symbolic.algebra.scalar.normal_form import logarithm
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.integration.measures import Counting, Lebesgue
from symbolic.integration.outcome import Move, Outcome


def joint_outcome(f: Expr, axes: Sequence[tuple[Symbol, Any]], facts: Facts) -> Outcome | None:
    """Dirichlet's integral, in shares or in log-odds, or the multinomial theorem; None if it is none of
    them.
    """
    xs, parts = [x for x, _ in axes], [own[0] for _, own in axes]
    kind, size = type(parts[0]), parts[0].upper if isinstance(parts[0], Lebesgue | Counting) else None
    if size is None or any(len(own) > 1 or type(own[0]) is not kind for _, own in axes):
        return None
    if size is sp.oo:
        fits, region = kind is Lebesgue and all((p.lower, p.upper) == (-sp.oo, sp.oo) for p in parts), []
    else:
        nested = (p.lower == 0 and p.upper == size - sp.Add(*xs[:i]) for i, p in enumerate(parts))
        fits = all(nested) and facts.positive(size) and (kind is Lebesgue or facts.is_integer(size))
        region = [
            c
            for x in (*xs, size - sp.Add(*xs))
            for c in between(x, sp.S.Zero, sp.oo, closed=kind is Counting)
        ]
    if not fits:
        return None
    inside = facts.assuming(
        *region, *(sp.Contains(x, sp.S.Integers, evaluate=False) for x in xs if kind is Counting)
    )
    f = sp.Mul(f, *(part.weight for part in parts))
    if not all(map(inside.proves, requirements(f))) or not inside.positive(f):
        return None
    powers, rest = log_terms(logarithm(f, inside))
    varying = {base: powers.pop(base) for base in list(powers) if not symbols_of(base).isdisjoint(xs)}
    slopes = _slopes(
        sp.Add(rest, *(power * sp.log(base, evaluate=False) for base, power in powers.items())), xs
    )
    if slopes is None or any(not symbols_of(power).isdisjoint(xs) for power in varying.values()):
        return None
    entry = _log_odds if size is sp.oo else _shares if kind is Lebesgue else _counts
    found = entry(varying, slopes[1:], [*xs, size - sp.Add(*xs)], size)
    return found and Outcome(found.finite, written_out(slopes[0]) * found.value, found.moves)


def _slopes(expr: Expr, xs: list[Symbol]) -> list[Expr] | None:
    """The constant and the coefficient of each variable, if expr is linear in them."""
    found: dict[Expr, list[Expr]] = {x: [] for x in (sp.S.One, *xs)}
    for term in sp.Add.make_args(expanded(expr)):
        mentioned = [x for x in symbols_of(term) if x in found] or [sp.S.One]
        if len(mentioned) > 1 or (mentioned[0] != 1 and mentioned[0] in symbols_of(term / mentioned[0])):
            return None
        found[mentioned[0]].append(term / mentioned[0])
    return [sp.Add(*terms) for terms in found.values()]


def _dirichlet(alphas: list[Expr], factor: Expr) -> Outcome:
    alphas = list(map(expanded, alphas))
    value = sp.Mul(*(build(sp.gamma, alpha) for alpha in alphas)) / build(sp.gamma, sp.Add(*alphas))
    return Outcome(sp.And(*map(positive, alphas)), factor * value, (Move("Dirichlet's integral"),))


def _shares(powers: dict[Expr, Expr], slopes: list[Expr], shares: list[Expr], size: Expr) -> Outcome | None:
    if any(slope != 0 for slope in slopes) or not set(powers) <= set(shares):
        return None
    alphas = [powers.get(share, 0) + sp.S.One for share in shares]
    return _dirichlet(alphas, size ** (sp.Add(*alphas) - 1))


def _log_odds(powers: dict[Expr, Expr], slopes: list[Expr], variables: list[Expr], _: Expr) -> Outcome | None:
    if list(powers) != [1 + sp.Add(*map(sp.exp, variables[:-1]))]:
        return None
    return _dirichlet([*slopes, -sp.Add(*powers.values(), *slopes)], sp.S.One)


def _counts(powers: dict[Expr, Expr], slopes: list[Expr], counts: list[Expr], size: Expr) -> Outcome | None:
    factorials = {sp.gamma(count + 1): -1 for count in counts}
    # With one trial, each factorial is 1.
    if powers != factorials and not (size == 1 and set(powers) <= set(factorials)):
        return None
    value = build(sp.Pow, 1 + sp.Add(*map(written_out, slopes)), size) / build(sp.gamma, size + 1)
    return Outcome(sp.true, value, (Move("the multinomial theorem"),))
