"""Notation for data: means, order statistics, sums with no limits, and terms left out with dots."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symbolic.elaboration.reader import Fork, Reader, is_array
from symbolic.elaboration.scope import usual_kind
from symbolic.syntax.names import ONE, Ends, mentions, names_in
from symbolic.syntax.runs import step_of
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import Node, added, bare, listed, term
from symbolic.terms.building import apply, over, plus, times
from symbolic.terms.nodes import Binder, Notation, Term, Variable


def member(sequence: Node, index: Node) -> Node:
    return replace(sequence, args=(*sequence.args, index))


def spare_index(reader: Reader, *nodes: Node) -> Node:
    """An index that none of the nodes mentions."""
    taken = set(map(str, names_in(*nodes)))
    return Node("name", next(name for name in ("i", "j", "i'", "j'", "i''") if name not in taken))


def across(reader: Reader, binder: Binder, body: Node, index: Node, ends: Sequence[Node]) -> Term:
    """A sum, a product or an extreme of the body over a range of the index."""
    return reader.bind(binder, index, apply("range", *map(reader.value, ends)), lambda: reader.value(body))


def whole_range(reader: Reader, sequence: Node) -> Ends | None:
    """From 1 to the length of a sequence. Where sums over it end in several places, any may be its end."""
    if len(sizes := reader.scope.dimensions.get(str(sequence), ())) == 1:
        return ONE, sizes[0]
    ranges = reader.glossary.ranges.get(f"{sequence}[1]", [])
    if not any(lower == ONE for lower, _ in ranges):
        return None
    starts = {str(lower) for lower, _ in ranges}
    lengths = dict.fromkeys(upper for _, upper in ranges if f"{upper}+1" not in starts)
    return ONE, reader.either(
        sequence, sorted(lengths, key=lambda upper: upper.kind != "name") or [ranges[0][1]]
    )


def statistic(reader: Reader, name: Node) -> Term | None:
    r"""What `\bar x`, `x_{(n)}` and `\delta_{ij}` mean where nothing defines them."""
    if name.text == r"\delta" and len(name.args) == 2 and set(map(str, name.args)) <= reader.glossary.indices:
        return apply("indicator", apply("=", *map(reader.value, name.args)))
    mean = re.fullmatch(r"\\bar\{(.*)\}", name.text)
    sequence = Node("name", mean[1] if mean else name.text, at=name.at)
    rank = "".join(map(str, name.args))
    if not (mean or rank.startswith("(")) or str(name) in reader.scope.with_property("unusual"):
        return None
    if (ends := whole_range(reader, sequence)) is None:
        return _mean_of_what_is_summed(reader, name, sequence) if mean and not name.args else None
    index = spare_index(reader, *ends)
    lengths = {upper for _, upper in reader.glossary.ranges[f"{sequence}[1]"]}
    # A mean with no subscript is of the whole sample, and not of one that a sum leaves a member out of.
    is_of_a_part = not name.args and ends[1].kind == "add" and ends[1].terms[0] in lengths
    # Beside x_{ri}, the mean with the subscript r is that of a group.
    kin = (x.args for x in names_in(*reader.step) if x.text == sequence.text and x.args[1:])
    is_of_a_group = len(name.args) == 1 and any(name.args[0] in scripts for scripts in kin)
    if is_of_a_part or is_of_a_group:
        return None
    if mean and name.args in ((), ends[1:]):
        if ends[1].kind == "add":
            reader.doubts.append(f"{name} may be the mean of another number of terms than {ends[1]}")
        is_sure = ends[1].kind != "add" and len(lengths) == 1 and not reader.scope.redefines(str(name))
        sizes = reader.scope.with_property("size")
        if reader.scope.document and (not is_sure or sizes and str(ends[1]) not in sizes):
            reader.guesses.append(f"{name} is the mean of the first {ends[1]} of the {sequence}")
        return _mean(reader, sequence, ends)
    extremes: dict[str, Binder] = {"(1)": "min", f"({ends[1]})": "max"}
    return (
        across(reader, extremes[rank], member(sequence, index), index, ends)
        if rank in extremes and not mean
        else None
    )


def _mean(reader: Reader, sequence: Node, ends: Ends) -> Term:
    index = spare_index(reader, *ends)
    total = across(reader, "sum", member(sequence, index), index, ends)
    return Notation(over(total, reader.value(ends[1])), "mean({})", (Variable(str(sequence)),))


def _mean_of_what_is_summed(reader: Reader, name: Node, sequence: Node) -> Term | None:
    """Where nothing gives the sample's size, a mean may still be over the range that its sums are given."""
    own = [e.indices for e in reader.glossary.elements_in(reader.step) if e.sequence == sequence]
    indices = {i for scripts in own for i in scripts}
    if not indices or any(len(scripts) > 1 for scripts in own) or not all(i.is_name for i in indices):
        return None
    if not any(part.text == r"\sum" for side in reader.step for part in side.walk()):
        return None
    ranges = {usual_range(reader, i, member(sequence, i)) for i in indices}
    ends = ranges.pop()
    if ranges or not ends or ends[0] != ONE:
        return None
    guess = f"{name} is the mean of the first {ends[1]} of the {sequence}"
    is_meant = reader.choose(Fork("guess", str(name)), [False, True], lambda _: guess)
    return _mean(reader, sequence, ends) if is_meant else None


def mean_of(reader: Reader, formula: Node) -> Term:
    r"""`\overline{x^2}` and `\overline{xy}`, over the sequences that it names."""
    ranges = {name: ends for name in names_in(formula) if (ends := whole_range(reader, name))}
    if len(set(ranges.values())) != 1:
        raise Unreadable("cannot tell what this bar takes the mean over", formula.at)
    ends, index = next(iter(ranges.values())), spare_index(reader, formula)

    def indexed(node: Node) -> Node:
        return member(node, index) if node in ranges else replace(node, args=tuple(map(indexed, node.args)))

    return over(across(reader, "sum", indexed(formula), index, ends), reader.value(ends[1]))


def usual_range(reader: Reader, index: Node, body: Node) -> Ends | None:
    """The range that the index of a sum with no limits has elsewhere, or else from 1 to a count."""
    glossary = reader.glossary
    own, others = (
        [e for e in glossary.elements_in(formulas) if any(mentions(i, index) for i in e.indices)]
        for formulas in ([body], reader.step)
    )
    elements = own or others
    if not elements and str(index) not in glossary.indices:
        return None
    places = [
        f"{e.key}{e.indices.index(index) if len(e.indices) > 1 else ''}"
        for e in elements
        if index in e.indices
    ]
    stated = None if reader.scope.document else reader.scope.index_ranges.get(str(index))
    if stated and stated[1].text != r"\infty":
        return stated
    if known := next(filter(None, map(glossary.range_of, [*places, str(index)])), None):
        lower, upper = known
        # A sum from 2, or from 1 to n - 1, has left something out.
        if lower.text.isdigit() and int(lower.text) > 1 or lower == ONE and str(upper).endswith("-1"):
            reader.doubts.append(f"a sum has no limits, and may run from {lower} to {upper}")
            return ONE, upper.terms[0] if lower == ONE and len(upper.terms) == 2 else upper
        return known
    if not elements:
        return None
    choices = ["n", "N", "m"] if index.text in "ij" else [index.text.upper()]
    counts = [name for name in choices if name in glossary.variables and name != index.text]
    summed = {str(name) for name in names_in(body)} & {"m"}
    counts = [name for name in counts if name not in glossary.indices | summed] or choices[
        index.text in "ij" :
    ]
    if any(len(element.indices) > 1 for element in own) and index.text in "ij":
        reader.doubts.append("the sums have no limits, and may have different numbers of terms")
    reader.doubts += [f"a sum has no limits, and was read as running from 1 to {counts[0]}"] * (
        counts[0] in glossary.variables and len(counts) > 1
    )
    # One sequence has one length, whatever letter runs over it, and so has one that is defined from it.
    formulas = [(d.body, d.parameters) for key in places for d in reader.scope.definitions.get(key, ())[:1]]
    places += [e.key for body, own in formulas for e in glossary.elements_in([body]) if e.indices == own]
    ends = next(
        (reader.lengths[key] for key in places if key in reader.lengths), (ONE, Node("name", counts[0]))
    )
    reader.lengths = dict.fromkeys(places, ends) | reader.lengths
    return ends


def elided(reader: Reader, binder: Binder, parts: Sequence[Node]) -> Term:
    r"""`x_1 + \dots + x_n` or `a (a+1) \cdots (a+n-1)`. The rule must give every term that is shown."""
    places = [n for n, part in enumerate(parts) if part.is_dots]
    dots = places[0]
    if len(places) > 1 or dots in (0, len(parts) - 1):
        raise Unreadable("cannot tell what the dots leave out", parts[dots].at)
    index = spare_index(reader, *parts)
    # The longest stretch of factors or terms that makes one member of the pattern.
    for width in range(1, min(dots, len(parts) - dots - 1) + 1) if binder == "product" else [1]:
        before = [term(parts[n : n + width]) for n in range(dots % width, dots, width)]
        after = [term(parts[n : n + width]) for n in range(dots + 1, len(parts) - width + 1, width)]
        if found := _progression(before, after, index):
            pattern, ends, (skipped, shown), falls = found
            rest = [*parts[: dots % width], *before[:skipped]], parts[dots + 1 + shown * width :]
            if binder == "product" and _shows_a_longer_pattern(rest, pattern):
                continue
            run = across(reader, binder, pattern, index, ends)
            if falls and binder == "product":
                _mind_the_order(reader, pattern, run)
            if binder == "sum":
                return plus(*map(reader.value, rest[0]), run, *map(reader.value, rest[1]))
            return times(
                *(reader.product(f) for f in rest[:1] if f), run, *(reader.product(f) for f in rest[1:] if f)
            )
    raise Unreadable("cannot tell what the dots leave out", parts[dots].at)


def _mind_the_order(reader: Reader, factor: Node, product: Term) -> None:
    """A product runs upwards, so one that is written downwards is the same only for numbers."""
    if is_array(product) or any(usual_kind(x) == "matrix" for x in factor.factors if x.is_name):
        reader.warn("a product that counts down may be of matrices, whose order matters")


def general_term(items: Sequence[Node], index: Node) -> tuple[Node, Ends] | None:
    r"""The rule and the range of a list such as `a_1 + n_1, \dots, a_K + n_K`."""
    if len(items) < 3 or not items[-2].is_dots:
        return None
    found = _progression(list(items[:-2]), [items[-1]], index)
    return found[:2] if found and not (found[2][0] or found[3]) else None


def _shows_a_longer_pattern(rest: tuple[Sequence[Node], Sequence[Node]], pattern: Node) -> bool:
    return (
        bool(rest[0] and rest[1]) and rest[0][-1].core.text == rest[1][0].core.text and bool(rest[1][0].args)
    )


def _progression(
    before: list[Node], after: list[Node], index: Node
) -> tuple[Node, Ends, tuple[int, int], bool] | None:
    """The general term, its range, how many terms precede it and follow the dots, and whether it falls."""
    last = after[-1] if len(after) > 1 and _hole(after[0], after[-1], index) else after[0]
    found = _hole(before[-1], last, index) or _shifted(before, last, index)
    if found is None:
        return None
    pattern, first, end = found
    shown = [first]
    for earlier in reversed(before[:-1]):
        if (value := _instance(pattern, index, earlier)) is None:
            break
        shown.insert(0, value)
    step = step_of(shown, end)
    is_lone_sum = len(shown) == 1 and not any(index in name.args for name in names_in(pattern))
    # Only the terms that are shown can tell 1 + 1/2 + ... + 1/n from 1 + 1/2 + ... + 1/2^n.
    has_its_own_rule = any(
        part.kind == "power" or part.kind == "term" and len(part.args) > 1 for part in end.walk()
    )
    if (
        step is None
        or has_its_own_rule
        or is_lone_sum
        and (len(before) > 1 or _whole(shown[0]) not in (0, 1))
    ):
        return None
    ends = (shown[0], end) if step == 1 else (end, shown[0])
    return pattern, ends, (len(before) - len(shown), after.index(last) + 1), step < 0


def _whole(node: Node) -> int | None:
    return int(str(node)) if re.fullmatch(r"-?\d+", str(node)) else None


def _hole(first: Node, last: Node, index: Node) -> tuple[Node, Node, Node] | None:
    """What two terms share, with the index where they differ, and the two things that stand there."""
    differences: set[tuple[Node, Node]] = set()

    def shared(a: Node, b: Node) -> Node:
        if a == b:
            return a
        if (
            a.args
            and (a.kind, a.text, len(a.args)) == (b.kind, b.text, len(b.args))
            and (a.kind != "add" or a.args[-1].args)
        ):
            return replace(a, args=tuple(map(shared, a.args, b.args)))
        differences.add((bare(a), bare(b)))
        return index

    pattern = shared(first, last)
    if len(differences) != 1:
        return None
    start, end = differences.pop()
    is_subscript = any(index in name.args for name in names_in(pattern))
    return (pattern, start, end) if _whole(start) is not None or is_subscript else None


def _shifted(before: list[Node], last: Node, index: Node) -> tuple[Node, Node, Node] | None:
    r"""a (a+1) ... (a+n-1) and n (n-1) ... (n-k+1), as a start plus an index."""
    *base, offset = bare(before[-1]).terms
    if len(before) < 2 or not base or _whole(offset) is None:
        return None
    distance = added([bare(last), term([listed([added(base)])], "-")])
    return listed([added([*base, index])]), offset, distance


def _instance(pattern: Node, index: Node, shown: Node) -> Node | None:
    """What the index is in a term that is shown. x is x^1, 1 is x^0 or 1/1, and a is a + 0."""
    if pattern == index:
        return bare(shown) if _whole(bare(shown)) is not None else None
    found = _hole(shown, pattern, Node("name", "?"))
    if found and found[2] == index:
        return found[1]
    inner = bare(pattern)
    if inner.kind == "add" and inner.args[-1] == index and added(inner.args[:-1]) == bare(shown):
        return Node("number", "0")
    if inner.kind == "power" and inner.args[1] == index and shown in (ONE, inner.args[0]):
        return Node("number", str(int(shown != ONE)))
    return (
        ONE if inner.kind == "frac" and inner.args == (ONE, index) and Fraction(1) == _whole(shown) else None
    )
