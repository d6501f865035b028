"""Names for what a posterior is made of: its updated parameters, and the means of the data."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import sympy as sp

from symbolic.algebra.building import build, substitute, unevaluated
from symbolic.algebra.matrix.expressions import MatrixSum, Member
from symbolic.algebra.types import Expr, Point
from symbolic.bayes.models.networks.indicators import rewritten
from symbolic.printing import order
from symbolic.printing.names import contents
from symbolic.printing.notation import times
from symbolic.printing.steps import Step, opened
from symbolic.probability.laws.named_law import NamedLaw

# The usual letter for each role, where the prior has no symbol of its own for it.
LETTERS = {"mean": "mu", "location": "mu", "variance": "v", "precision": "lambda", "count": "kappa"}
LETTERS |= {"shape": "alpha", "a": "alpha", "rate": "beta", "b": "beta", "df": "nu", "scale": "s"}
MATRIX_LETTERS = {"mean": "m", "location": "m", "covariance": "S", "precision": "Lambda", "count": "Lambda"}
MATRIX_LETTERS |= {"scale": "Psi"}
# A joint law's parameter continues one of its parts' priors.
_CONTINUES = {"location": "mean", "count": "precision"}


class Namer:
    """Makes symbols whose names are not yet in use."""

    def __init__(self, scope: Any) -> None:
        found = (expr.atoms(sp.Symbol, sp.MatrixSymbol) for expr in contents(scope))
        self.taken = {symbol.name for symbols in found for symbol in symbols}

    def name(self, wanted: str) -> str:
        name = next(name for count in range(99) if (name := wanted + "'" * count) not in self.taken)
        self.taken.add(name)
        return name


class Updated:
    """A posterior law with a name for each parameter that is a formula, after the prior's symbol for it.

    `index` is their subscript. `constants` are the symbols that a prior's parameter may be named by.
    """

    def __init__(
        self, law: Any, priors: Sequence[Any], index: str, namer: Namer, constants: set[Any]
    ) -> None:
        self.index, self.namer, self.constants = index, namer, constants
        self.priors = [prior for prior in priors if isinstance(prior, NamedLaw)]
        self.meanings: dict[Expr, Expr] = {}
        self.law = law
        if isinstance(law, NamedLaw):
            given = dict(self._named(law, role, value) for role, value in law._given.items())
            self.law = law.remade(**given, valid=sp.true) if self.meanings else law

    def _named(self, law: NamedLaw, role: str, value: Any) -> tuple[str, Any]:
        if not _is_formula(value):
            return role, value
        spelling, stem = self._continued(law, role)
        if spelling != role:
            value = value.inverse() if value.is_Matrix else _respelt(law, role, spelling)
        letters = MATRIX_LETTERS if value.is_Matrix else LETTERS
        name = self.namer.name(f"{stem or letters.get(spelling, role[0])}_{self.index}")
        if value.is_Matrix:
            symbol = sp.MatrixSymbol(name, *value.shape)
        else:
            is_positive = role in law.positive or role in law.spellings
            symbol = sp.Symbol(name, positive=True) if is_positive else sp.Symbol(name, real=True)
        # Variances combine, so the square of a standard deviation is what gets a formula.
        spelling, symbol = ("variance", symbol**2) if spelling == "sd" else (spelling, symbol)
        self.meanings[symbol] = value
        return spelling, symbol

    def _continued(self, law: NamedLaw, role: str) -> tuple[str, str | None]:
        """The spelling that a prior has for this parameter, and the stem of its symbol there."""
        spreads = {"variance", "sd", "precision", "covariance"}
        for prior in self.priors:
            for spelling, value in prior._given.items():
                is_respelt = {role, spelling} <= spreads and type(prior) is type(law)
                if spelling in (role, _CONTINUES.get(role)) or is_respelt:
                    found = (spelling if is_respelt else role), self._stem(value)
                    return ("variance", None) if found == ("sd", None) else found
        return role, None

    def _stem(self, value: Any) -> str | None:
        if not isinstance(value, sp.Expr):
            return None
        factors = value.args if value.is_Mul or value.is_MatMul else [value]
        own = [f for f in factors if f in self.constants]
        return re.sub(r"(?<=.)_?(0|prior)$", "", own[0].name) if len(own) == 1 else None

    def definitions(self) -> list[Step]:
        """The "where" clause. A name whose formula stands in another is defined first, and used there."""
        steps, known = [], {}
        formulas = [value.arg if isinstance(value, sp.Inverse) else value for value in self.meanings.values()]
        for symbol, value in sorted(self.meanings.items(), key=lambda item: sum(map(item[1].has, formulas))):
            steps.append(Step(symbol, abbreviated(value, known)))
            known[value] = symbol
        return opened("where", steps)

    def abbreviated(self, expr: Expr) -> Expr:
        return abbreviated(expr, {value: symbol for symbol, value in self.meanings.items()})


def abbreviated(expr: Expr, names: Point) -> Expr:
    """The expression with a name in place of each formula that stands in it whole."""
    inverses = {value.arg: name.inverse() for value, name in names.items() if isinstance(value, sp.Inverse)}
    return substitute(expr, {**inverses, **names}) if names else expr


def _is_formula(value: Any) -> bool:
    if not isinstance(value, sp.Expr) or value.is_number or value.has(sp.FunctionMatrix, sp.ImmutableMatrix):
        return False
    return value.has(sp.Add, sp.MatAdd, sp.Sum, sp.Max, sp.Min)


def _respelt(law: NamedLaw, role: str, spelling: str) -> Expr:
    return law.precision if spelling == "precision" else law.variance


def with_means(steps: Iterable[Step], namer: Namer, arrays: Iterable[Expr] = ()) -> tuple[list[Step], Point]:
    """The steps with Σx as n x̄, for these arrays and any that is averaged; and each x̄ with its formula."""
    steps = list(steps)
    sides = [side for step in steps for side in (step.left, step.right) if isinstance(side, sp.Expr)]
    arrays = {*arrays, *(order.averaged(part) for side in sides for part in side.atoms(sp.Mul))}
    arrays |= {_averaged_vectors(part) for side in sides for part in side.atoms(sp.MatMul)}
    means, changes = {}, {}
    sums = {part for side in sides for part in side.atoms(sp.Sum, MatrixSum)}
    for whole in sorted(sums, key=sp.default_sort_key):
        (index, lower, size), member = whole.limits[0], whole.function
        is_member = isinstance(member, sp.Indexed | Member) and member.indices == (index,)
        if len(whole.limits) == 1 and lower == 1 and is_member and member.base in arrays:
            if (key := (member.base, size)) not in means:
                name = namer.name(f"{member.base.name}_bar")
                means[key] = (
                    sp.MatrixSymbol(name, *member.shape) if member.is_Matrix else sp.Symbol(name, real=True)
                )
            changes[whole] = size * means[key]

    def put(side: Any) -> Any:
        is_changed = isinstance(side, sp.Expr) and changes
        return rewritten(substitute(side, changes), _flat) if is_changed else side

    formulas = {mean: times(1 / n, _total(x, n)) for (x, n), mean in means.items()}
    return [replace(step, left=put(step.left), right=put(step.right)) for step in steps], formulas


def _averaged_vectors(product: Expr) -> Expr | None:
    """The sequence x, if the product is plus or minus Σx/n."""
    scalar, (whole, *others) = product.as_coeff_matrices()
    is_total = not others and isinstance(whole, MatrixSum) and isinstance(whole.function, Member)
    return whole.function.base if is_total and scalar * whole.limits[0][2] in (1, -1) else None


def _flat(part: Expr) -> Expr:
    """A multiple of a multiple of one vector as one multiple, so that n x̄/n is x̄; (n x̄ - n ȳ)/n likewise."""
    if part.is_Mul and not part.is_Matrix:
        for total, below in permutations(part.args, 2):
            if total.is_Add and below.is_Pow and all(1 / below in sp.Mul.make_args(t) for t in total.args):
                others = (factor for factor in part.args if factor not in (total, below))
                return build(sp.Mul, sp.Add(*(term * below for term in total.args)), *others)
    if not isinstance(part, sp.MatMul):
        return part
    scalar, (inner, *others) = part.as_coeff_matrices()
    return (scalar * inner).doit(deep=False) if isinstance(inner, sp.MatMul) and not others else part


def _total(x: Expr, n: Expr) -> Expr:
    i = sp.Dummy("i", integer=True)
    return MatrixSum(Member(x, i), (i, 1, n)) if x.is_Matrix else unevaluated(sp.Sum, x[i], (i, 1, n))


def introduced(means: Point) -> list[Step]:
    return opened("Write", (Step(mean, formula) for mean, formula in means.items()))
