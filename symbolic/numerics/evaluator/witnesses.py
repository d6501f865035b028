"""A point in a form that a reader can redo: numbers, matrices, polynomials and tables."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

from flint import arb, fmpq

from symbolic.numerics.evaluator import matrices
from symbolic.numerics.evaluator.networks import SUBSCRIPT, Network
from symbolic.numerics.evaluator.numbers import ONE, Real, Root, Value
from symbolic.numerics.evaluator.point import Key, Node, Point
from symbolic.numerics.evaluator.tables import base_row, row_key, values_of
from symbolic.numerics.evaluator.unknowns import atoms, element
from symbolic.terms.building import apply
from symbolic.terms.text import text

Shown = Fraction | list[Any] | str


def shown(value: Value, digits: int = 12) -> Shown:
    if isinstance(value, matrices.Matrix):
        rows = [[shown(x, digits) for x in row] for row in value.rows]
        return rows if len(rows[0]) > 1 else [x for (x,) in rows]
    if isinstance(value, fmpq):
        return Fraction(int(value.p), int(value.q))
    if isinstance(value, Root):
        return f"sqrt({value.square})"
    return str(value).lower() if isinstance(value, bool) else decimal(value, digits)


def decimal(x: Real, digits: int) -> str:
    if (x := arb(x)).contains(0):
        return "0"
    mantissa, e, exponent = x.mid().str(digits, radius=False).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def as_text(value: Value, digits: int = 8) -> str:
    if isinstance(value, matrices.Matrix):
        rows = [", ".join(as_text(x, digits) for x in row) for row in value.rows]
        return "[" + ", ".join(rows if len(value.rows[0]) == 1 else (f"[{row}]" for row in rows)) + "]"
    return (
        decimal(value, digits)
        if isinstance(value, fmpq) and value.height_bits() > 40
        else str(shown(value, digits))
    )


def _label(node: Node) -> str:
    name, indices = node
    return f"{name.rpartition('[')[0]}[{', '.join(map(str, indices))}]" if indices else name


def witness(point: Point, read: dict[Key, None]) -> dict[str, Shown]:
    if not point.is_shown:
        return {}
    found = dict(variables(point, read))
    for support in list(point.supports):
        found[f"values of {support.name.partition('[')[0]}"] = list(map(shown, atoms(point, support)))
    found |= _functions(point, read)
    for name, network in point.networks.items():
        found |= _tables(point, name, network, read)
    return found | {text(u): f"what makes {name} sum to 1" for u, name in point.setting.normalisers.items()}


def variables(point: Point, read: dict[Key, None]) -> Iterator[tuple[str, Shown]]:
    used = {key[:2] for key in read if key.part[:1] != ("atom",)}
    for node in sorted(used & point.variables.keys()):
        yield _label(node), shown(element(point, point.variables[node], node))


def _sum(terms: list[tuple[Real, str]]) -> str:
    words = (
        as_text(c) if not name else name if c == 1 else f"-{name}" if c == -1 else f"{as_text(c)}*{name}"
        for c, name in terms
        if c != 0
    )
    return " + ".join(words).replace("+ -", "- ") or "0"


def _functions(point: Point, read: dict[Key, None]) -> dict[str, str]:
    polynomials: dict[tuple[str, int], dict[tuple[int, int], list[tuple[Real, str]]]] = {}
    for key in (key for key in read if key.name.endswith("()")):
        count, *place = key.indices
        letters = _letters(count)
        factors = [] if key.part == ("1",) else key.part
        monomial = "*".join(
            letters[k] + f"**{factors.count(k)}" * (factors.count(k) > 1) for k in dict.fromkeys(factors)
        )
        polynomials.setdefault((key.name[:-2], count), {}).setdefault(tuple(place), []).append(
            (point.numbers[key], monomial)
        )
    found = {}
    for (name, count), entries in polynomials.items():
        texts = [
            _bounded(_sum(terms), point.setting.bounds.get(name, {})) for _, terms in sorted(entries.items())
        ]
        found[f"{name}({', '.join(_letters(count))})"] = (
            texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"
        )
    return found


def _letters(count: int) -> list[str]:
    return list("uvw"[:count]) if count <= 3 else [f"u{k + 1}" for k in range(count)]


def _bounded(u: str, bounds: dict[str, Fraction]) -> str:
    if len(bounds) == 2:
        return f"{bounds['>']} + ({bounds['<'] - bounds['>']})/(2 + ({u})**2)".removeprefix("0 + ")
    return (
        f"{bounds['>'] + 1} + ({u})**2" if ">" in bounds else f"{bounds['<'] - 1} - ({u})**2" if bounds else u
    )


def _tables(point: Point, name: str, network: Network, read: dict[Key, None]) -> dict[str, str]:
    """The joint density is the product of these tables. A row lists the chances of a variable's values."""
    found, rows_read = {}, dict[object, list[Key]]()
    for key in read:
        rows_read.setdefault(key[:2], []).append(key)
    for node, parents in network.parents.items():
        if node in network.parameters:
            continue
        tabled = network.tabled_parents[node]
        rows = []
        for row in product(*(range(len(values_of(point, parent))) for parent in tabled)):
            if (key := row_key(name, network, node, row))[:2] in rows_read:
                at = {p: values_of(point, p)[k] for p, k in zip(tabled, row, strict=True)}
                where = ", ".join(f"{_label(parent)}={as_text(x)}" for parent, x in at.items())
                words = _row(point, name, key, node, dict.fromkeys(parents) | at, rows_read[key[:2]])
                rows.append(words + f" if {where}" * bool(where))
        if rows:
            conditions = ", ".join(_source(point, name, parent) for parent in parents)
            found[f"{name}({_label(node)}{' | ' * bool(parents)}{conditions})"] = "; ".join(rows)
    return found


def _row(point: Point, name: str, key: Key, node: Node, at: dict[Node, Value | None], read: list[Key]) -> str:
    """`at` has the value of each parent in this row, and None for a parameter."""
    chances = list(map(as_text, base_row(point, key, node)))
    slopes = [other for other in read if other.part[0] != "chance"]

    def line(what: str, k: int, own: bool) -> list[tuple[Real, str]]:
        terms = []
        for other in (other for other in slopes if other.part[:2] == (what, k)):
            _, _, place, entry = other.part
            if (place < 0) == own:
                source, atom = (node, values_of(point, node)[k]) if own else list(at.items())[place]
                is_array = any(slope.part[2] == place and slope.part[3] for slope in slopes)
                word = _source(point, name, source) + f"[{entry + 1}]" * is_array
                step = (
                    word if atom is None else f"({_sum([(ONE, word), (-matrices.entries(atom)[entry], '')])})"
                )
                terms.append((point.numbers[other], step))
        return terms

    for k in range(len(chances)):
        if terms := line("parameter", k, False):
            chances[k] += f"*(1 + ({_sum([*terms, (fmpq(k + 1), '')])})**2)"
        if terms := line("step", k, False):
            chances[k] += f"*({_sum([(ONE, ''), *terms])})"
    words = "in proportion to " * any(other.part[2] >= 0 for other in slopes) + f"[{', '.join(chances)}]"
    own = [_sum([(ONE, ""), *terms]) for k in range(len(chances)) if (terms := line("step", k, True))]
    return words + f" times [{', '.join(own)}]" * bool(own)


def _source(point: Point, name: str, node: Node) -> str:
    if node != SUBSCRIPT:
        return _label(node)
    written = next(d.parameters for d in point.setting.supports.densities if d.name == name and d.parameters)
    return text(written[0] if len(written) == 1 else apply("tuple", *written))
