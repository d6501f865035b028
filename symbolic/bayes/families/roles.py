"""What h, eta and T may each mention."""

from symbolic.algebra.building import symbols_of
from symbolic.algebra.inputs import require_distinct_names
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import SymbolicError
from symbolic.integration.integral import mentioned
from symbolic.integration.iterated import Axis


def _mentions(expr: Expr, symbol: Symbol) -> bool:
    return expr.has(symbol) if symbol.is_Matrix else symbol in symbols_of(expr)


def require_separate(
    axes: list[Axis], etas: list[Expr], statistics: list[Expr], thetas: list[Symbol], given: Condition
) -> None:
    xs = [x for x, _ in axes]
    in_h = mentioned(axes)
    require_distinct_names(*thetas, *etas, *statistics, given, *in_h)
    if len(etas) != len(statistics) or not etas:
        raise SymbolicError(
            f"eta has {len(etas)} components and T has {len(statistics)}; give one T for each eta"
        )
    if shared := [x for x in xs if x in thetas]:
        raise SymbolicError(
            f"{shared[0]} is both x and theta; the observation and the parameter need their own symbols"
        )
    for role, exprs, barred, mend in (
        ("eta", etas, xs, "what depends on it belongs in T or in h"),
        ("T", statistics, thetas, "what depends on it belongs in eta"),
        ("h", in_h, thetas, "move it into eta, or use Model if the support moves with it"),
        ("given", [given], xs, "the support belongs in h"),
    ):
        if found := [s for s in barred if any(_mentions(expr, s) for expr in exprs)]:
            raise SymbolicError(f"{role} mentions {found[0]}, and must not: {mend}")
    if absent := [s for s in thetas if not any(_mentions(eta, s) for eta in etas)]:
        raise SymbolicError(
            f"eta does not mention the parameter {absent[0]}; name as theta the symbols that eta depends on"
        )


def require_real_parameter(thetas: list[Symbol]) -> None:
    if whole := [theta for theta in thetas if theta.is_integer]:
        raise SymbolicError(
            f"the conjugate prior is a density in {whole[0]}, which is declared an integer; declare it real"
        )
