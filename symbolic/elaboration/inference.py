"""Which names are vectors and matrices, of what sizes, and which are random."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from heapq import heappop, heappush
from itertools import pairwise

from symbolic.elaboration.notation.laws import is_a_law
from symbolic.elaboration.notation.vocabulary import MEANS, OF_MATRICES, VARIANCES
from symbolic.elaboration.reader import Reader
from symbolic.elaboration.scope import Kind, Scope, usual_kind
from symbolic.elaboration.steps import DEFINITE
from symbolic.syntax.names import names_in
from symbolic.syntax.tree import ANGLES, BARS, NORM, Node, bare
from symbolic.terms.binding import free, substitute, unfolded
from symbolic.terms.building import ONE, is_a, operands
from symbolic.terms.nodes import Array, Bind, Call, Derivative, Term, Variable
from symbolic.terms.shapes import SCALAR, Shape, ShapeError, Shapes, array, as_shape, has_arrays, total

# The search for kinds reads so many guesses, with so many parts in all.
MOST_GUESSES, MOST_PARTS = 120, 6000
_IDENTITY = Node("name", "I")
_KINDS: tuple[Kind, ...] = ("number", "vector", "matrix")


def _principal_names(node: Node) -> Iterator[Node]:
    """The names that are arrays if the formula is one: its terms, and the capitals of a product."""
    for part in bare(node).terms:
        factors = [f.core for f in (part.args if part.kind == "term" else [part]) if f.core.kind != "number"]
        for factor in factors:
            if factor.kind == "group" and not factor.marks and len(factors) == 1:
                yield from _principal_names(factor.args[0])
            elif factor.kind == "name" and (len(factors) == 1 or usual_kind(factor) == "matrix"):
                yield factor


def shown_kinds(formulas: Sequence[Node], scope: Scope) -> dict[str, Kind]:
    """What the notation itself shows: bold faces, transposes, traces, determinants and norms."""
    glossary, found = scope.glossary, [name for name in names_in(*formulas) if name.is_bold]
    has_t = "T" in glossary.variables | glossary.counts
    for node in (part for formula in formulas for part in formula.walk()):
        if len(node.marks) == 1 and node.marks[0] in DEFINITE:
            found += node.items[:1] * node.items[0].is_name
        if node.kind == "add" and any(_IDENTITY in (part, *part.args) for part in node.args):
            found += [name for name in _principal_names(node) if usual_kind(name) == "matrix"]
        if node.text == NORM or node.text == ANGLES and node.marks == (",",):
            found += [name for item in node.items for name in _principal_names(item)]
        for first, second in (
            pairwise([*node.args, Node("nothing")])
            if node.kind in ("term", "relation", "add", "group")
            else ()
        ):
            follows = node.kind == "term"
            is_transposed = (
                first.kind == "transpose" or first.kind == "power" and first.args[1].text == "T" and not has_t
            )
            plain = replace(first, text=first.text[:-1]) if first.text.endswith("'") else first
            is_primed = (
                first.kind == "prime"
                or first is not plain
                and (
                    plain in node.args
                    or str(second) != ""
                    and second.letter.isupper()
                    and second.kind == "name"
                )
            )
            # The last factor of A S A'.
            closes = (
                first is not plain
                and not second
                and usual_kind(plain) == "matrix"
                and plain in node.args[:-2]
            )
            if (
                is_transposed
                or follows
                and (closes or is_primed and second and not second.is_mark(r"\cdot", "/"))
            ):
                inner = first.args[0] if not first.is_name else plain
                if not _is_a_dot_product(scope, inner, second):
                    found += [
                        *_principal_names(inner),
                        *(_principal_names(second) if follows and second else ()),
                    ]
            elif follows and (first.text in OF_MATRICES or first.text.lower() == "diag") and second:
                found += _principal_names(second.core.args[0] if second.core.is_bracket else second)
    for formula in formulas:
        found += _principal_names(formula.args[0]) if formula.kind == "transpose" else ()
    names = [
        replace(name, text=name.text.rstrip("'"))
        for name in found
        if name.letter not in ("e", "I", "0", "1", *MEANS)
    ]
    return {
        scope.key(name): usual_kind(name)
        for name in names
        if str(name) not in glossary.counts | glossary.indices
    }


def _is_a_dot_product(scope: Scope, *names: Node) -> bool:
    return all(name.is_name and not name.is_bold and scope.glossary.range_of(f"{name}[1]") for name in names)


def _is_an_entry(name: Node, scope: Scope) -> bool:
    element = scope.glossary.element(name)
    sizes = scope.dimensions.get(str(element.sequence), ()) if element else ()
    return not name.is_bold and len(sizes) == len(name.args) == 2


def possible_matrices(formulas: Sequence[Node], scope: Scope, near_arrays: bool) -> list[str]:
    """Likely matrices: Sigma, Lambda, and a capital that is inverted, swapped or near arrays."""
    nodes = [part for formula in formulas for part in formula.walk()]
    inverted = [
        n for p in nodes if p.kind == "power" and str(p.args[1]) == "-1" for n in _principal_names(p.args[0])
    ]
    exponents = {part for p in nodes if p.kind == "power" for part in p.args[1].walk()}
    products = (p for p in nodes if p.kind == "term" and p not in exponents)
    pairs = {pair for p in products for pair in pairwise(f.core for f in p.args)}
    has_means = any(part.text in (*MEANS, *VARIANCES) for part in nodes)
    swapped = [
        a for a, b in pairs if a != b and (b, a) in pairs and usual_kind(b) == "matrix" and not has_means
    ]
    called = {name for formula in formulas for name, b in formula.calls if b.marks or b.args[0].is_name}
    # Only e is raised to a product of arrays.
    powers = [p.args[1] for p in nodes if p.kind == "power" and p.args[0].text != "e"]
    counted = {name for power in powers if len(names := names_in(power)) == 1 for name in names}
    names = [
        name
        for name in names_in(*formulas)
        if name not in counted and not _is_an_entry(name, scope)
        if name.text != r"\Phi" or "Phi" in scope.glossary.variables
        if name.kind == "name" and usual_kind(name) == "matrix" and name not in called
        if near_arrays or name in inverted + swapped or name.letter in (r"\Sigma", r"\Lambda")
        if str(name) not in scope.glossary.counts
        and name.letter not in ("I", "T", r"\Gamma", r"\Delta", *MEANS)
    ]
    compared = [
        item
        for fact in scope.facts
        if {"<", ">", r"\le", r"\ge", r"\in"} & set(fact.marks)
        for item in fact.items
    ]
    return [scope.key(replace(n, text=n.text.rstrip("'"))) for n in names if n not in compared]


def may_hold_algebra(formulas: Sequence[Node], arrays: Container[str], scope: Scope) -> bool:
    """Whether arrays may be multiplied, transposed or inverted, or are the arguments of a named law."""

    def is_one(node: Node) -> bool:
        if node.kind in ("transpose", "matrix") or node.is_name:
            return (
                not node.is_name
                or scope.key(replace(node, text=node.text.rstrip("'"))) in arrays
                or node.letter in ("I", "1")
            )
        return (
            node.kind in ("group", "add", "term", "power", "frac")
            and "|" not in node.marks
            and any(map(is_one, node.args))
        )

    for part in (part for formula in formulas for part in formula.walk()):
        factors = [
            f
            for before, f in pairwise([part, *part.args])
            if not (f.is_bracket and str(before) in scope.glossary.functions)
        ]
        has_law = any(is_a_law(name) for name, _ in part.calls) if part.kind == "term" else False
        if part.kind == "term" and (
            sum(map(is_one, factors)) > 1 or has_law or any(f.text in (*OF_MATRICES, "diag") for f in factors)
        ):
            return True
        is_operated_on = part.kind in ("power", "at", "prime") or part.text in (BARS, NORM, ANGLES)
        if (
            part.kind in ("transpose", "matrix")
            or is_operated_on
            and is_one(part.args[0])
            or part.text in VARIANCES
        ):
            return True
    return False


def is_open(size: Term) -> bool:
    return isinstance(size, Variable) and size.name.startswith("?")


@lru_cache(maxsize=1 << 14)
def _has_sizes(term: Term) -> bool:
    typed = term.variable if isinstance(term, Bind) else term
    is_an_array = isinstance(typed, Variable | Call) and isinstance(typed.type, Array)
    return is_an_array or is_open(term) or any(map(_has_sizes, term.parts))


class Sizes:
    """Makes open dimensions equal, and collects the places where that cannot be done."""

    def __init__(self) -> None:
        self.solved: dict[Variable, Term] = {}
        self.errors: list[ShapeError] = []
        self._rules = Shapes(self._fit, self.shape)

    def resolved(self, size: Term) -> Term:
        while isinstance(size, Variable) and size in self.solved:
            size = self.solved[size]
        while size.parts and (value := substitute(size, self.solved)) != size:
            size = value
        return total([size]) if is_a(size, "+") else size

    def _fit(self, a: Term, b: Term) -> bool:
        if a is b:
            return True
        a, b = sorted(map(self.resolved, (a, b)), key=lambda size: not is_open(size))
        if a == b:
            return True
        if isinstance(a, Variable) and is_open(a) and a not in free(b):
            # An array's rows are more than one. Its columns may be one, if it is a vector after all.
            if b == ONE and a.name.endswith("rows"):
                return False
            is_rows = isinstance(b, Variable) and is_open(b) and a.name.endswith("rows")
            self.solved |= {b: a} if isinstance(b, Variable) and is_rows else {a: b}
            return True
        parts = operands(a, "+"), operands(b, "+")
        return len(parts[0]) == len(parts[1]) > 1 and all(map(self._fit, *parts))

    def shape(self, term: Term) -> Shape:
        if not has_arrays(term) and not (isinstance(term, Bind) and isinstance(term.variable.type, Array)):
            return SCALAR
        try:
            rows, columns = self._rules.rule(term)
        except ShapeError as error:
            self.errors.append(error)
            rows, columns = error.shapes[0] if is_a(term, "+", "*", "^") else SCALAR
        if isinstance(term, Bind) and is_a(term.domain, "range") and term.domain.args[0] == ONE:
            self._fit_entries(term)
        return self.resolved(rows), self.resolved(columns)

    def _fit_entries(self, sum_: Bind) -> None:
        """A sum over the entries of an array runs over all of them, if nothing else gives its size."""
        for entry in (part for part in sum_.body.walk() if is_a(part, "entry", "row")):
            whole = entry.parts[0].parts[0] if is_a(entry.parts[0], "transpose") else entry.parts[0]
            sizes = as_shape(whole.type) if isinstance(whole, Variable) else ()
            sizes = sizes if whole is entry.parts[0] else sizes[::-1]
            for size, index in zip(sizes, entry.parts[1:], strict=False):
                if index == sum_.variable and is_open(self.resolved(size)):
                    self._fit(size, sum_.domain.parts[1])

    def sized(self, term: Term) -> Term:
        """The term with each dimension as it has been found."""
        if isinstance(term, Variable) and is_open(term):
            return self.resolved(term)
        if not _has_sizes(term):
            return term
        changed = term.with_parts([self.sized(part) for part in term.parts])
        if isinstance(changed, Bind) and isinstance(variable := self.sized(changed.variable), Variable):
            return replace(changed, variable=variable)
        if isinstance(changed, Variable | Call) and isinstance(changed.type, Array):
            return replace(changed, type=array(*map(self.resolved, as_shape(changed.type))))
        return changed


@dataclass(frozen=True)
class Attempt:
    """Some formulas read with one choice of kinds."""

    reader: Reader
    terms: tuple[Term, ...]
    sizes: Sizes

    @property
    def troubles(self) -> list[Term]:
        return [*(term for _, term in self.reader.misfits), *(error.term for error in self.sizes.errors)]


def is_a_slip(attempt: Attempt) -> bool:
    """Whether shapes fail to fit in a way that no usual shorthand explains.

    Authors add a number to each entry, square a vector, apply functions entry by entry, and lay
    derivatives out either way. A column of two numbers may be a binomial coefficient.
    """
    error, sides = attempt.sizes.errors[0], attempt.terms[:2]
    parts = [part for side in sides for part in side.walk()]
    if any(isinstance(part, Derivative) or is_a(part, "blocks") for part in parts):
        return False
    if error.term not in parts:
        return error.term.parts == sides
    return is_a(error.term, "*", "det", "trace") or len(error.shapes) > 1 and SCALAR not in error.shapes


def with_fitting_kinds(
    read: Callable[[dict[str, Kind]], Attempt],
    kinds: dict[str, Kind],
    firm: set[str],
    likely: dict[str, Kind] | None,
) -> Attempt:
    """The first choice of kinds under which all shapes fit, or else the one that was started from.

    Each guess changes the kind of one name where something does not fit. The `firm` names stay arrays.
    The `likely` kinds are what this search came to for another reading of the same formulas.
    """
    first = read(kinds)
    if likely == kinds:
        return first
    if first.troubles and likely is not None and not (again := read(likely)).troubles:
        return again
    queue, tried = [(len(first.troubles), 0, 0, kinds, first)], {frozenset(kinds.items())}
    most = min(MOST_GUESSES, MOST_PARTS // sum(term.size for term in first.terms[:2]) + 2)
    while queue and len(tried) < most:
        troubles, changes, _, kinds, attempt = heappop(queue)
        if not troubles:
            return attempt
        for key, name in _suspects(attempt):
            for kind in _KINDS:
                changed: dict[str, Kind] = {**kinds, key: kind}
                other: dict[str, Kind] = {k: v for k, v in changed.items() if v != "number"}
                is_odd = kind == "matrix" != usual_kind(name)
                if frozenset(other.items()) not in tried and not (is_odd or key in firm and kind == "number"):
                    tried.add(frozenset(other.items()))
                    found = read(other)
                    if not found.troubles:
                        return found
                    heappush(queue, (len(found.troubles), changes + 1, len(tried), other, found))
    return first


def _suspects(attempt: Attempt) -> list[tuple[str, Node]]:
    """The names in the first thing that does not fit, last first: a scalar factor usually stands in front."""
    reader = attempt.reader
    inside = [part.name for part in attempt.troubles[0].walk() if isinstance(part, Variable | Call)]
    keys = {key.partition("[")[0]: key for key in reader.seen if key not in reader.scope.dimensions}
    fixed = reader.glossary.counts | reader.glossary.indices
    stems = (stem for name in reversed(inside) for stem in (name, name.rstrip("_'")))
    return [
        (keys[stem], reader.seen[keys[stem]])
        for stem in dict.fromkeys(stems)
        if stem in keys and stem not in fixed
    ]


def uses_algebra_of_arrays(terms: Sequence[Term], sizes: Sizes) -> bool:
    """Sums, multiples and arguments of densities are the same for arrays as for numbers."""
    for part in (part for term in terms for part in unfolded(term).walk()):
        arrays = [arg for arg in part.parts if sizes.shape(arg) != SCALAR] if is_a(part, "*", "^") else []
        if len(arrays) > is_a(part, "*") or is_a(
            part, "transpose", "det", "trace", "entry", "blocks", "identity"
        ):
            return True
        if is_a(part, "diag", "diagonal", "row", "hadamard", "definite", "semidefinite", "ones"):
            return True
    return False
