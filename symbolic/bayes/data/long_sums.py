"""Taking the long lists out of an expression, so that exact algebra meets only their sums."""

from functools import cache

import numpy as np
import sympy as sp

from symbolic.algebra.arrays import is_list
from symbolic.algebra.building import build, piecewise, substitute, symbols_of, unevaluated
from symbolic.algebra.inputs import exact
from symbolic.algebra.numeric import Floats, Unknown
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Expr
from symbolic.bayes.data.observations import MOST_MIXED, separated
from symbolic.errors import SymbolicError

# A sum of up to this many terms is exact, and a longer one is in floating point.
MOST_EXACT = 200
_JOINS = {sp.Sum: sp.Add, sp.Product: sp.Mul, Largest: sp.Max}


def shortened(expr: Expr, floats: Floats) -> Expr:
    """The expression with numbers for its sums and products of long lists, as far as they have no symbols."""
    values = floats.values
    long = {name for name, value in values.items() if is_list(value) and _length(value) > MOST_EXACT}
    if not long:
        return expr
    sizes = {
        s: exact(values[s.name])
        for s in expr.atoms(sp.Symbol)
        if type(s) is sp.Symbol and s.is_integer and s.name in values and not is_list(values[s.name])
    }

    @cache
    def lists(part: Expr) -> frozenset[str]:
        own = isinstance(part, sp.IndexedBase | sp.MatrixSymbol) and part.name in long
        return frozenset([part.name]) if own else frozenset().union(*map(lists, part.args))

    @cache
    def short(part: Expr) -> Expr:
        if not lists(part):
            return part
        if part.is_Piecewise:
            return piecewise([(short(value), short(condition)) for value, condition in part.args])
        if isinstance(part, sp.FunctionMatrix) and part.rows.is_Integer:
            k = part.lamda.variables[0]
            return sp.ImmutableMatrix(
                [short(substitute(part.lamda.expr, {k: place})) for place in range(part.rows)]
            )
        (index, lower, upper), *inner = getattr(part, "limits", [(None, 0, sp.oo)])[::-1]
        if type(part) in _JOINS and not inner and (upper - lower).is_Integer and upper - lower < MOST_EXACT:
            terms = (short(substitute(part.function, {index: k})) for k in range(lower, upper + 1))
            return build(_JOINS[type(part)], *terms)
        if (
            index is not None
            or isinstance(part, sp.Indexed | sp.Trace)
            or part.is_Matrix
            and not part.is_MatAdd
        ):
            try:
                return floats.rounded(part)
            except Unknown:
                if isinstance(part, sp.Sum) and (found := apart(part)) is not None:
                    return found
        if isinstance(part, sp.Indexed | sp.MatrixSymbol) or index is not None:
            return part
        return build(part.func, *map(short, part.args))

    def apart(total: Expr) -> Expr | None:
        """The sum with the symbols that have no value taken out."""
        labels = {base.label for base in total.atoms(sp.IndexedBase)}
        free = [
            s
            for s in symbols_of(total)
            if s.is_Symbol
            and s not in labels
            and not isinstance(s, sp.Indexed)
            and (isinstance(s, sp.Dummy) or s.name not in values)
        ]
        terms = separated(total.function, sorted(free, key=str))
        if not free or any(g.has(*total.variables) for g in terms):
            return None
        return sp.Add(
            *(short(g) * short(unevaluated(sp.Sum, weight, *total.limits)) for g, weight in terms.items())
        )

    expr = short(substitute(expr, sizes))
    if left := sorted(name for name in lists(expr) if _length(values[name]) > MOST_MIXED):
        raise SymbolicError(
            f"there is no sufficient statistic here, so each value of {left[0]} is a term, and the limit is "
            f"{MOST_MIXED:,}; give a value to every symbol, or fewer data"
        )
    return expr


def _length(value: object) -> int:
    """The length of the longest side."""
    if isinstance(value, np.ndarray):
        return max(value.shape)
    return max(len(value), _length(value[0])) if isinstance(value, list | tuple | range) and value else 0
