"""A key for each term, shared by terms that differ only in bound names and in the order of what commutes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import permutations
from typing import TypeGuard

from symbolic.terms.binding import depends
from symbolic.terms.building import MINUS_ONE, ONE, SUPPORT, TWO, ZERO, apply, is_a, operands, power, times
from symbolic.terms.nodes import (
    Apply,
    Array,
    Bind,
    Call,
    Density,
    Derivative,
    Number,
    Outcome,
    Term,
    Variable,
)
from symbolic.terms.shapes import SCALAR, shape_of

_COMMUTATIVE = ("+", "and", "or", "Max", "Min", "=", "set")
_MOST_PERMUTED = 4
# A partial derivative is PARTIAL(f(MARK(x, way, ...), y)), with a way for each time that it is taken in that
# argument: in a number, or in a vector, along the rows or the columns of the result.
PARTIAL, MARK = "∂", "′"
IN_A_NUMBER, ROWS, COLUMNS = ZERO, ONE, TWO


def is_array(term: Term) -> bool:
    return shape_of(term) != SCALAR


def is_total(term: Term) -> TypeGuard[Bind]:
    return isinstance(term, Bind) and term.binder in ("sum", "integral")


def is_partial(term: Term) -> TypeGuard[Call]:
    return isinstance(term, Call) and term.name == PARTIAL


def is_mark(term: Term) -> TypeGuard[Call]:
    return isinstance(term, Call) and term.name == MARK


def arguments(atom: Term) -> list[Term]:
    """Those of an unknown function, or the values and the parameters of a density."""
    return [part.value if isinstance(part, Outcome) else part for part in atom.parts]


def with_arguments(atom: Term, values: Sequence[Term]) -> Term:
    pairs = zip(atom.parts, values, strict=True)
    return atom.with_parts(
        [replace(old, value=new) if isinstance(old, Outcome) else new for old, new in pairs]
    )


def plain_name(variable: Variable) -> str:
    """The name that the author wrote, without primes or the number that binding adds."""
    return variable.name.partition("#")[0].rstrip("'")


def is_explicit(term: Term, x: Variable) -> bool:
    """Whether the term is a known function of x."""
    if not depends(term, x) or term == x:
        return True
    if isinstance(term, Call | Density | Variable) or is_a(term, "E"):
        return False
    return all(is_explicit(part, x) for part in term.parts)


def transposed(term: Term) -> Term:
    """The transpose of a letter of a word, or of a product of letters."""
    if not is_array(term) or is_a(term, "identity", "diag"):
        return term
    if is_a(term, "transpose"):
        return term.args[0]
    if is_a(term, "*"):
        return times(*map(transposed, reversed(term.args)))
    if is_a(term, "E") or is_a(term, "^") and term.args[1] == MINUS_ONE:
        return term.with_parts([transposed(term.parts[0]), *term.parts[1:]])
    if isinstance(term, Bind) and is_total(term):
        return term.with_parts([term.domain, transposed(term.body)])
    marks = [a for a in arguments(term.parts[0]) if is_mark(a)] if is_partial(term) else []
    is_hessian = any({ROWS, COLUMNS} <= set(mark.args[1:]) for mark in marks)
    return term if is_hessian else apply("transpose", term)


def inverted(letter: Term) -> Term:
    return letter.args[0] if is_a(letter, "^") and letter.args[1] == MINUS_ONE else power(letter, MINUS_ONE)


def key(term: Term) -> str:
    # Kept on the term, since a cache would compare equal terms node by node.
    known = vars(term)
    if "_key" not in known:
        known["_key"] = _key(term, ())
    return known["_key"]


def rank(term: Term) -> tuple[str, str]:
    """An order of terms that depends as little as it can on the names of variables bound around them."""
    return re.sub(r"‹[^‹›]*#\d+›", "‹›", key(term)), key(term)


@lru_cache(maxsize=1 << 15)
def _key(term: Term, bound: tuple[Variable, ...]) -> str:
    if bound and not any(depends(term, x) for x in bound):
        return key(term)
    if isinstance(term, Variable) and term in bound:
        return f"%{bound.index(term)}"
    if isinstance(term, Bind):
        return _of_binders(term, bound)
    if is_a(term, "trace"):
        word = operands(term.args[0], "*")
        ways = [word, tuple(map(transposed, reversed(word)))]
        rows = [[_key(letter, bound) for letter in way] for way in ways]
        return f"trace({min(' '.join(row[k:] + row[:k]) for row in rows for k in range(len(word)))})"
    parts = [_key(part, bound) if bound else key(part) for part in term.parts]
    match term:
        case Number():
            return str(term.value)
        case Variable():
            return f"‹{term.name}›{'~' * term.random}{'²' * isinstance(term.type, Array)}[{','.join(parts)}]"
        case Density():
            middle, end = len(term.of), len(term.of) + len(term.given)
            parts = [*sorted(parts[:middle]), "|", *sorted(parts[middle:end]), ";", *parts[end:]]
        case Apply(head="*"):
            word = [part for part, arg in zip(parts, term.args, strict=True) if is_array(arg)]
            parts = [*sorted(part for part in parts if part not in word), *word]
        case Apply(head="E"):
            parts = [parts[0], *sorted(parts[1:])]
        case Apply(head=head) if head in _COMMUTATIVE:
            parts.sort()
    name = (
        "∂"
        if isinstance(term, Derivative)
        else getattr(term, "head", None) or f"{type(term).__name__} {getattr(term, 'name', '')}"
    )
    return f"{name}({','.join(parts)})"


def _of_binders(term: Bind, bound: tuple[Variable, ...]) -> str:
    """Nested sums and integrals are alike in any order, if no domain depends on another's variable."""
    chain = [term]
    while is_total(term) and isinstance(inner := chain[-1].body, Bind) and is_total(inner):
        tangled = any(depends(inner.domain, b.variable) or b.variable == inner.variable for b in chain)
        if tangled or len(chain) == _MOST_PERMUTED or any(depends(b.domain, inner.variable) for b in chain):
            break
        chain.append(inner)
    body = chain[-1].body

    def head(binder: Bind) -> str:
        if binder.domain != SUPPORT:
            return f"{binder.binder} {_key(binder.domain, bound)}"
        # The sum of x over its values is not that of y over its own.
        name = plain_name(binder.variable) if is_explicit(body, binder.variable) else ""
        return f"{'integral' if is_total(binder) else binder.binder} {name}"

    return min(
        f"{{{';'.join(map(head, order))}:{_key(body, (*(b.variable for b in order), *bound))}}}"
        for order in permutations(chain)
    )


def size_of(term: Term) -> int:
    return sum(1 for _ in term.walk())
