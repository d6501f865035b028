"""Recurrences that bring related values of Gamma and its kin to one argument."""

import math
from itertools import permutations

import sympy as sp

from symbolic.algebra.arithmetic import sum_of
from symbolic.algebra.building import build, subexpressions, substitute
from symbolic.algebra.inspection import has
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr

LONGEST_SHIFT = 40


def aligned(expr: Expr, facts: Facts | None = None) -> Expr:
    """expr with Gamma(z + k) written through the lowest Gamma(z) in it, which is defined where expr is.

    With facts it is thorough, and adds identities that help a proof and spoil the look: duplication, erfc and
    trigonometry.
    """
    thorough = facts is not None
    if not thorough and not has(expr, sp.gamma, sp.polygamma):
        return expr
    functions = [e for e in subexpressions(expr) if e.is_Function]
    if thorough:
        rewritten = {f: new for f in functions if (new := _identity(f, functions)) is not None}
        if rewritten:
            expr = substitute(expr, rewritten)
            functions = [e for e in subexpressions(expr) if e.is_Function]
    few = sum(isinstance(function, sp.gamma) for function in functions) == 2
    if (thorough or few) and (reflected := _reflections(functions, facts)):
        expr = substitute(expr, reflected)
        functions = [f for f in functions if f not in reflected]
    classes: dict[tuple[Expr, ...], list[tuple[int, Expr]]] = {}
    for function in functions:
        if isinstance(function, sp.gamma | sp.polygamma) and not has(function, sp.I):
            shift, rest = _split(function.args[-1])
            classes.setdefault((function.func, *function.args[:-1], rest), []).append((shift, function))
    rewritten = {}
    for members in classes.values():
        lowest, anchor = min(members, key=lambda member: member[0])
        for shift, function in members:
            if 0 < shift - lowest <= (LONGEST_SHIFT if thorough else 8):
                rewritten[function] = _shifted(anchor, shift - lowest)
    return substitute(expr, rewritten) if rewritten else expr


def _reflections(functions: list[Expr], facts: Facts | None) -> dict[Expr, Expr]:
    """Gamma and digamma at m - z, for whole m, through their values at z. Without facts, only for m = 1."""
    found: dict[Expr, Expr] = {}
    own = [f for f in functions if isinstance(f, sp.gamma) or isinstance(f, sp.polygamma) and f.args[0] == 0]
    for kept, mirror in permutations([f for f in own if not has(f, sp.I)], 2):
        if kept.func is not mirror.func or kept in found or mirror in found:
            continue
        z = kept.args[-1]
        m = sum_of(z, mirror.args[-1])
        if not m.is_Integer or abs(m - 1) > (LONGEST_SHIFT if facts else 0):
            continue
        # For m up to 1, both are finite only where z is not whole.
        angle = expanded(sp.pi * z)
        if m > 1 and not (facts and facts.nonzero(sp.sin(angle))):
            continue
        way, steps = (1, range(m - 1)) if m >= 1 else (-1, range(m - 1, 0))
        if isinstance(kept, sp.gamma):
            found[mirror] = sp.pi / (sp.sin(angle) * kept) * sp.Mul(*(1 - z + k for k in steps)) ** way
        else:
            shift = way * sp.Add(*(1 / (1 - z + k) for k in steps))
            found[mirror] = kept + sp.pi * sp.cos(angle) / sp.sin(angle) + shift
    return found


def _split(z: Expr) -> tuple[int, Expr]:
    shift = math.floor(z.as_coeff_Add()[0])
    return shift, sum_of(z, -shift)


def _shifted(anchor: Expr, steps: int) -> Expr:
    z = anchor.args[-1]
    if isinstance(anchor, sp.gamma):
        return anchor * sp.Mul(*(z + k for k in range(steps)))
    order = anchor.args[0]
    return anchor + (-1) ** order * sp.factorial(order) * sp.Add(
        *((z + k) ** (-order - 1) for k in range(steps))
    )


def _identity(function: Expr, present: list[Expr]) -> Expr | None:
    z = function.args[-1]
    if isinstance(function, sp.erfc):
        return 1 - sp.erf(z)
    if isinstance(function, sp.lowergamma):
        return build(sp.gamma, function.args[0]) - build(sp.uppergamma, *function.args)
    if isinstance(function, sp.sin | sp.cos) and all(abs(c) <= 12 for c in z.atoms(sp.Integer)):
        wider = sp.expand_trig(function)
        return wider if wider != function else None
    if isinstance(function, sp.gamma) and z.free_symbols:
        half = expanded(z / 2)
        twins = (_split(half)[1], _split(half + sp.S.Half)[1])
        if any(isinstance(other, sp.gamma) and _split(other.args[0])[1] in twins for other in present):
            return 2 ** (z - 1) * sp.gamma(half) * sp.gamma(half + sp.S.Half) / sp.sqrt(sp.pi)
    return None
