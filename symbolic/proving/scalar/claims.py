"""A claim, with its assumptions made explicit and its definitions written out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy.core.function import AppliedUndef

from symbolic.algebra.building import (
    ANY_SIGN,
    NONNEGATIVE,
    POSITIVE,
    SIGNS_OF,
    conjuncts,
    declared_signs,
    piecewise,
    relation,
    subexpressions,
)
from symbolic.algebra.domain import own_domain
from symbolic.algebra.sums.statistics import Largest, elements
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.proving.scalar.unevaluated import BINDERS, Label, Slope, free_in, worked_out, written

EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT = "=", "∝", "= const +"
INEQUALITIES = {"<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge, "!=": sp.Ne}


@dataclass(frozen=True)
class Claim:
    """`left relation right` wherever all of `given` holds. `wrt` are the variables of a ∝."""

    left: Expr
    right: Expr
    relation: str = EQUAL
    given: tuple[Condition, ...] = ()
    wrt: tuple[Symbol, ...] = ()
    # The values of symbols that were written out, and the caller's own symbol for each of ours.
    defined: Mapping[Symbol, Expr] = field(default_factory=dict, compare=False)
    originals: Mapping[Symbol, Symbol] = field(default_factory=dict, compare=False)

    def assuming(self, *conditions: Condition) -> Claim:
        return replace(self, given=(*self.given, *conditions))

    def is_one_element(self, x: Expr) -> bool:
        """Whether a variable such as theta[j] is one element, and not theta[j] for every j."""
        return isinstance(x, sp.Indexed) and set(variables_of(*x.indices)) <= free_in(
            sp.Tuple(self.left, self.right)
        )

    def general_indices(self, condition: Condition) -> tuple[Symbol, ...]:
        """The indices that a condition holds for all values of: i in x[i] > 0, but not a sample size n."""
        free, counts = free_in(condition), counts_in([self.left, self.right, *self.given])
        indices = (index for element in elements(condition) for index in element.indices)
        return tuple(dict.fromkeys(i for i in indices if i.is_Symbol and i in free and i not in counts))


def variables_of(*expressions: Expr) -> list[Symbol]:
    """The free scalar symbols, by name."""
    found = {s for expr in expressions for s in free_in(expr) if s.is_Symbol and not isinstance(s, Label)}
    return sorted(found, key=lambda symbol: (symbol.name, getattr(symbol, "dummy_index", 0)))


def _ranges(expressions: Iterable[Expr]) -> Iterator[tuple[Expr, Symbol, Expr, Expr]]:
    for expr in expressions:
        for part in subexpressions(expr):
            if isinstance(part, sp.Sum | sp.Product | Largest):
                yield from ((part.function, *limit) for limit in part.limits)


def counts_in(expressions: Iterable[Expr]) -> set[Symbol]:
    return {s for *_, upper in _ranges(expressions) if not upper.has(sp.Indexed) for s in free_in(upper)}


def replaced(expr: Expr, rules: Mapping[Expr, Expr]) -> Expr:
    """The expression with definitions written out. A bound variable hides a definition of its name."""
    if expr in rules:
        return rules[expr]
    if not expr.args or not rules or isinstance(expr, sp.IndexedBase):
        return expr
    if isinstance(expr, Slope | sp.Limit | sp.Sum | sp.Product | sp.Integral | Largest):
        bound = expr.args[1] if isinstance(expr, Slope | sp.Limit) else expr.limits[0][0]
        body = replaced(
            expr.args[0],
            {old: new for old, new in rules.items() if bound not in (old, old.is_Pow and old.base)},
        )
        if isinstance(expr, Slope | sp.Limit):
            return written(expr.func, body, bound, *(replaced(arg, rules) for arg in expr.args[2:]))
        return written(expr.func, body, (bound, *(replaced(end, rules) for end in expr.limits[0][1:])))
    args = [replaced(arg, rules) for arg in expr.args]
    if isinstance(expr, sp.Indexed | AppliedUndef):
        for head, body in rules.items():
            if type(head) is type(expr) and len(head.args) == len(args):
                pairs = list(zip(head.args, args, strict=True))
                if all(old.is_Symbol or old == new for old, new in pairs):
                    return _instance(body, {old: new for old, new in pairs if old.is_Symbol})
    if all(new is old for new, old in zip(args, expr.args, strict=True)):
        return expr
    return piecewise([pair.args for pair in args]) if expr.is_Piecewise else written(expr.func, *args)


def _instance(body: Expr, arguments: Mapping[Symbol, Expr]) -> Expr:
    taken = {symbol for value in arguments.values() for symbol in free_in(value)}
    clashes = [part.limits[0][0] for part in subexpressions(body) if isinstance(part, BINDERS)]
    fresh = {old: sp.Dummy(old.name, real=True) for old in clashes if old in taken}
    with sp.evaluate(False):
        body = body.xreplace(fresh)
    return replaced(body, arguments)


def declarations(symbol: Expr, ours: Expr) -> list[Condition]:
    """A symbol's own assumptions, as conditions."""
    whole = [written(sp.Contains, ours, sp.S.Integers)] * bool(symbol.is_integer)
    if symbol.is_even or symbol.is_odd:
        whole.append(written(sp.Contains, (ours + int(bool(symbol.is_odd))) / 2, sp.S.Integers))
    return [*whole, *([relation(ours, signs)] if (signs := declared_signs(symbol)) != ANY_SIGN else [])]


def prepared(claim: Claim) -> Claim:
    """The claim with its definitions written out, and with what goes without saying added to `given`."""
    given = [part for part in conjuncts(*claim.given) if part is not sp.true]
    given += [c for s in variables_of(claim.left, claim.right, *given) for c in declarations(s, s)]
    claim = replace(claim, wrt=tuple(_variable(x, claim) for x in claim.wrt))
    sides, defined = [claim.left, claim.right], dict(claim.defined)
    given += unspoken(sides, given)
    for place in range(len(given)):
        if isinstance(given[place], sp.Eq) and (found := _definition(claim, given[place], [*sides, *given])):
            rule, given[place] = found
            sides, given = [replaced(side, rule) for side in sides], [replaced(c, rule) for c in given]
            defined = {old: replaced(new, rule) for old, new in defined.items()}
            defined |= {old: new for old, new in rule.items() if old.is_Symbol}
    given = [part for part in conjuncts(*given) if part is not sp.true]
    return replace(claim, left=sides[0], right=sides[1], given=tuple(dict.fromkeys(given)), defined=defined)


def _definition(
    claim: Claim, equation: Condition, context: list[Expr]
) -> tuple[dict[Expr, Expr], Condition] | None:
    """The replacements that an equation allows, and what it still states once they are made."""
    head, body = equation.args
    if head.is_Pow and head.exp == 2 and _is_a_magnitude(head.base, body, context, claim):
        return {head: body, head.base: written(sp.Pow, body, sp.S.Half)}, relation(body, NONNEGATIVE)
    # `p + q = c` may mean that c stays fixed while p varies, so it defines c only where nothing does.
    varies = claim.wrt or head.has(sp.Indexed) or sp.Tuple(*context).has(Slope, sp.Integral, sp.Limit)
    if body.is_Symbol and not varies and not _defines(claim, equation, head, body):
        head, body = body, head
    if not _defines(claim, equation, head, body):
        return None
    # That a definition has a value is part of what it states.
    has_value = _may_fail(body) and not isinstance(head, AppliedUndef)
    return {head: body}, written(sp.Eq, body, body) if has_value else sp.true


def _variable(x: Expr, claim: Claim) -> Expr:
    """A sequence, or its name where that is no number of the claim, stands for all of its elements."""
    sides = sp.Tuple(claim.left, claim.right)
    if isinstance(x, sp.Indexed) or x in free_in(sides):
        return x
    same = (element for element in elements(sides) if element.base.name == x.name)
    return next((e.base[tuple(sp.Dummy("i", real=True) for _ in e.indices)] for e in same), x)


def _is_a_magnitude(s: Expr, square: Expr, expressions: list[Expr], claim: Claim) -> bool:
    """Whether s**2 = square defines s: either s is positive, or its sign never shows."""
    if not s.is_Symbol or s in free_in(square) or s in claim.wrt or square.is_Symbol:
        return False
    holders = (part for part in subexpressions(sp.Tuple(*expressions)) if s in part.args)
    return relation(s, POSITIVE) in expressions or all(p.is_Pow and p.exp.is_even for p in holders)


def _may_fail(expr: Expr) -> bool:
    return any(
        isinstance(part, sp.Integral) or part is sp.oo or own_domain(part) is not sp.true
        for part in subexpressions(expr)
    )


def _defines(claim: Claim, condition: Condition, head: Expr, body: Expr) -> bool:
    if head.is_Symbol:
        return head not in free_in(body) and head not in claim.wrt
    if isinstance(head, sp.Indexed):
        return not body.has(head.base) and set(head.indices) == set(claim.general_indices(condition))
    return isinstance(head, AppliedUndef) and not body.has(head.func) and all(a.is_Symbol for a in head.args)


def unspoken(sides: list[Expr], given: list[Condition]) -> list[Condition]:
    """A bound of a sum is a whole number that leaves it not empty, and a free index is in its range."""
    whole = {c.args[0] for c in given if isinstance(c, sp.Contains)}
    whole |= {c.lhs for c in given if type(c) in SIGNS_OF and c.rel_op == "=="}
    # A stated least value, as in n >= 0, says which cases the claim is meant for.
    bounded = {c.gts for c in given if isinstance(c, sp.Gt | sp.Ge | sp.Lt | sp.Le) and c.lts.is_Number}
    free, found = variables_of(*sides, *given), []
    ranges = list(_ranges([*sides, *given]))
    for _, _, lower, upper in ranges:
        ends = [worked_out(lower), worked_out(upper)]
        plain = not sp.Tuple(*ends).has(sp.floor, sp.Indexed)
        loose = [s for s in variables_of(*ends) if s in free and s not in whole and plain]
        if isinstance(upper, sp.Indexed) and not any(condition.has(upper.base) for condition in given):
            found += [written(sp.Contains, upper, sp.S.Integers), relation(upper, NONNEGATIVE, lower)]
        found += [written(sp.Contains, symbol, sp.S.Integers) for symbol in loose]
        is_open = any(symbol not in bounded for symbol in loose)
        if is_open and not sp.Tuple(*ends).has(sp.oo, -sp.oo) and set(variables_of(*ends)) <= set(free):
            found.append(relation(ends[1], NONNEGATIVE, ends[0]))
    counts, loose_in_sides = counts_in([*sides, *given]), variables_of(*sides)
    for element in (e for side in sides for e in elements(side) if e in free_in(side)):
        for place, index in enumerate(element.indices):
            if index in loose_in_sides and index not in counts:
                found.append(written(sp.Contains, index, sp.S.Integers))
                spans = (
                    r
                    for r in ranges
                    for e in elements(r[0])
                    if e.base == element.base and e.indices[place : place + 1] == (r[1],)
                )
                _, _, lower, upper = next(spans, (0, 0, sp.S.One, sp.oo))
                if index not in whole and set(variables_of(lower, upper)) <= set(free):
                    found += [
                        relation(index, NONNEGATIVE, lower),
                        relation(upper, NONNEGATIVE, index) if upper is not sp.oo else sp.true,
                    ]
    return found
