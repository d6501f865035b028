"""Where an expression mentions a model's quantity: as a whole, or as a member of its plate."""

import sympy as sp

from symbolic.algebra.matrix.expressions import Member
from symbolic.algebra.types import Expr


def name_of(expr: Expr) -> str | None:
    """The name of a quantity or of one of its members; None for anything else."""
    if isinstance(expr, sp.Indexed | Member):
        return expr.args[0].name
    return expr.name if isinstance(expr, sp.Symbol | sp.MatrixSymbol) else None


def indices_of(reference: Expr) -> tuple[Expr, ...]:
    return reference.args[1:] if isinstance(reference, sp.Indexed | Member) else ()


def member(like: Expr, indices: tuple[Expr, ...] | list[Expr]) -> Expr:
    """Another member of the same quantity."""
    return like.func(like.args[0], *indices) if indices else like


@sp.cacheit
def references(expr: Expr) -> tuple[Expr, ...]:
    """Every quantity or member in the expression, those in indices too. Dummies are no quantities."""
    if name_of(expr) is None:
        return tuple(dict.fromkeys(found for arg in expr.args for found in references(arg)))
    inner = (found for index in indices_of(expr) for found in references(index))
    return tuple(dict.fromkeys([*[expr] * (not isinstance(expr, sp.Dummy)), *inner]))


@sp.cacheit
def names_in(expr: Expr) -> frozenset[str | None]:
    return frozenset(map(name_of, references(expr)))


def references_to(name: str | None, expr: Expr) -> list[Expr]:
    return [found for found in references(expr) if name_of(found) == name]


@sp.cacheit
def _bound_in(expr: Expr) -> frozenset[Expr]:
    own = (
        expr.variables if isinstance(expr, sp.Lambda) else [limit[0] for limit in getattr(expr, "limits", ())]
    )
    return frozenset(own).union(*map(_bound_in, expr.args))


def is_free(part: Expr, expr: Expr) -> bool:
    """Whether a part of an expression holds none of the indices of the sums in it."""
    return not part.has(*(_bound_in(expr) - _bound_in(part)))
