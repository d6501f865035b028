"""The names in a formula: which are called, which are bound, and which stand for runs."""

from fractions import Fraction

from symbolic.syntax.tree import Node, bare

# Whether each sign of inequality has the larger side on its right.
UPWARD = {"<": True, r"\le": True, ">": False, r"\ge": False}
ONE = Node("number", "1")
Ends = tuple[Node, Node]


def heads_and_filters(below: Node) -> tuple[list[Node], list[Node]]:
    """What stands under a sum: its variables, the last of them with its limits, and further conditions."""
    items = [
        item for item in (below.items if below.kind == "group" and below.marks else below.factors) if item
    ]
    colon = next(
        (n + 1 for n, mark in enumerate(below.marks) if mark in ":|" and below.kind == "group"), len(items)
    )
    limited = next((n + 1 for n, item in enumerate(items) if item.is_condition), len(items))
    return items[: min(colon, limited)], items[min(colon, limited) :]


def has_ends_alone(node: Node) -> bool:
    r"""Whether a sum or a product shows its range and no index, as `\sum_1^n` does."""
    is_one = node.kind == "operator" and node.text in (r"\sum", r"\prod") and all(node.args)
    return is_one and not names_in(node.args[0])


def bound_names(node: Node) -> list[Node]:
    """The variables that a sum, a product, an extreme or a limit runs over."""
    names = []
    for item in heads_and_filters(node.args[0])[0] if node.kind == "operator" else ():
        is_between = item.kind == "relation" and (item.items[0].kind == "number" or len(item.marks) > 1)
        inner = (
            item.items[1 : max(2, len(item.items) - 1)]
            if is_between
            else item.items[:1]
            if item.marks
            else [item]
        )
        names += [name for name in inner if name.core.is_name]
    return names


def mentions(node: Node, name: Node) -> bool:
    """Whether the name occurs other than as the variable of a sum or an integral."""
    if not node.args or name not in node.parts:
        return node == name
    if node == name:
        return True
    if node.kind == "integral" and node.args[3] == name:
        return any(mentions(end, name) for end in node.args[:2])
    for arg in node.args:
        if arg.kind == "operator" and name in bound_names(arg):
            return mentions(arg.args[1], name)
        if mentions(arg, name):
            return True
    return False


def names_in(*nodes: Node) -> list[Node]:
    if len(nodes) == 1:
        return list(nodes[0].names)
    return list(dict.fromkeys([part for node in nodes for part in node.names]))


def is_of_all_members(name: Node) -> bool:
    r"""Whether a name may be made of all the x_i, as x, `\bar x`, `x_{(1)}` and `x_{max}` may."""
    is_extreme = any(piece.text in ("max", "min") for piece in name.args)
    return (
        name.text.startswith(r"\bar")
        or is_ranked(name)
        or is_extreme
        or not name.args
        and "hat" not in name.text
    )


def is_all_reals(members: Node) -> bool:
    """Whether a set is R or a power of it, with no subscript that narrows it."""
    return members.core.text == r"\mathbb{R}" and not members.core.args


def call_of(node: Node) -> tuple[Node, Node] | None:
    """The name and the brackets of something shaped like f(x)."""
    parts = node.args if node.kind == "call" else node.factors
    return (parts[0], parts[1]) if len(parts) == 2 and parts[0].is_name and parts[1].is_bracket else None


def is_ranked(name: Node) -> bool:
    """Whether the name is an order statistic, as x_{(i)}, x_{[i]} and x_{n:n} are."""
    if len(name.args) != 1:
        return False
    (rank,) = name.args
    return rank.text in ("( )", "[ ]") and not rank.marks or is_run(rank) and rank.items[0] == rank.items[1]


def is_run(piece: Node) -> bool:
    return piece.kind == "group" and piece.marks == (":",)


def name_and_power(node: Node) -> tuple[Node, Fraction] | None:
    r"""`\sigma^2` and `\frac{1}{\sigma^2}` as a name and its power."""
    node = bare(node)
    if node.is_name:
        return node, Fraction(1)
    if node.kind == "power" and bare(node.args[0]).is_name and str(node.args[1]) in ("2", "-1", "-2"):
        return bare(node.args[0]), Fraction(str(node.args[1]))
    is_slash = len(node.factors) == 3 and node.factors[1].is_mark("/")
    parts = node.args if node.kind == "frac" else node.factors[::2] if is_slash else ()
    found = name_and_power(parts[-1]) if parts and parts[0] == ONE else None
    return found and (found[0], -found[1])


def whole_ends(members: Node) -> Ends | None:
    r"""The ends of `\{1, \dots, n\}` or `[n]`."""
    if members.text == "[ ]" and len(members.args) == 1:
        return ONE, members.args[0]
    items = members.items if members.kind == "group" else ()
    return (items[0], items[-1]) if len(items) > 2 and items[-2].is_dots else None
