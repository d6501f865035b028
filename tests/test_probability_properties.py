"""The calculus of probability against random joint tables, with no evaluator there to veto a false proof."""

import random
from itertools import combinations

import pytest
from joint_tables import VALUES, Table, value

from symbolic.deadline import attempt
from symbolic.proving.probability.conventions import with_conventions
from symbolic.proving.probability.normal_form import scope_of
from symbolic.proving.probability.prover import prove
from symbolic.terms.building import (
    INTEGERS,
    ONE,
    SUPPORT,
    TWO,
    apply,
    difference,
    number,
    over,
    plus,
    power,
    times,
)
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Bind, Call, Density, Outcome, Variable

SEEDS = 12
NAMES = "wxyz"
A, N, INDEX = Variable("a"), Variable("n"), Variable("i")


def graph(rng, names=NAMES):
    return {(x,): [(y,) for y in names[:k] if rng.random() < 0.5] for k, x in enumerate(names)}


def perp(*groups, random=False):
    return apply("perp", *(apply("tuple", *(Variable(x, random=random) for x in group)) for group in groups))


def markov_statements(parents, random=False):
    names = [x for (x,) in parents]
    found = [
        (x, [y for y in names[:k] if (y,) not in parents[x,]], [y for (y,) in parents[x,]])
        for k, x in enumerate(names)
    ]
    return tuple(perp(*statement, random=random) for statement in found if statement[1])


def density(of, given=(), name="p"):
    return Density(name, *(tuple(Outcome(x, (), Variable(x)) for x in group) for group in (of, given)))


def any_density(rng):
    chosen = rng.sample(NAMES, rng.randint(1, 4))
    cut = rng.randint(1, min(2, len(chosen)))
    return density(chosen[:cut], chosen[cut:], rng.choice("pppq"))


def of_densities(rng, depth=2):
    factors = [any_density(rng) for _ in range(rng.randint(1, 3))]
    x = Variable(factors[0].of[0].name)
    extra = [
        Call("f", (x,)),
        apply("log", over(any_density(rng), any_density(rng))),
        over(ONE, any_density(rng)),
        ONE,
    ]
    body = times(
        *factors, of_densities(rng, depth - 1) if depth and rng.random() < 0.5 else rng.choice(extra)
    )
    for name in dict.fromkeys([x.name, *rng.sample(NAMES, rng.randint(0, 1))]):
        body = Bind("sum", Variable(name), SUPPORT, times(density([name]), body) if name != x.name else body)
    return body


def of_variables(rng, leaves, conditions, depth=3):
    def below():
        return of_variables(rng, leaves, conditions, depth - 1)

    if not depth:
        return rng.choice([*leaves, *leaves, A, TWO])
    ways = [
        lambda: plus(below(), below()),
        lambda: difference(below(), rng.choice(leaves)),
        lambda: times(below(), below()),
        lambda: times(rng.choice(leaves), below()),
        lambda: apply("E", below(), *rng.sample(conditions, rng.randint(0, min(2, len(conditions))))),
        lambda: Call("f", (rng.choice(leaves),)),
        lambda: apply("exp", over(rng.choice(leaves), TWO)),
        lambda: apply(
            "indicator", apply(rng.choice(["<", ">=", "="]), rng.choice(leaves), rng.choice([*leaves, TWO]))
        ),
    ]
    return rng.choice(ways)()


def point_of(rng, tables, **more):
    return (
        {node: rng.choice(VALUES) for node in tables["p"].nodes}
        | {("a",): rng.uniform(-2, 2)}
        | {(k,): v for k, v in more.items()}
    )


def assert_keeps_its_value(term, given, tables, point, **ways):
    scope = scope_of(with_conventions(Claim(term, "=", term, given)), **ways)
    assert value(scope.simplified(term), tables, point) == pytest.approx(
        value(term, tables, point), rel=1e-7, abs=1e-7
    )


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_normal_form_of_densities_keeps_its_value(seed):
    rng = random.Random(seed)
    parents = graph(rng)
    tables = {
        "p": Table(rng, parents),
        "q": Table(rng, {x: list(parents)[:k] for k, x in enumerate(parents)}),
    }
    term = plus(of_densities(rng), density("w"))
    assert_keeps_its_value(term, markov_statements(parents), tables, point_of(rng, tables))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_normal_form_of_expectations_keeps_its_value(seed):
    rng = random.Random(seed)
    parents = graph(rng, "XYZ")
    tables, (x, y, z) = {"p": Table(rng, parents)}, (Variable(name, random=True) for name in "XYZ")
    conditions = [x, y, rng.choice([z, apply("=", z, TWO), apply(">", z, ONE), plus(x, z)])]
    term = apply("E", of_variables(rng, [x, y, z], conditions), *rng.sample(conditions, rng.randint(0, 1)))
    given = *markov_statements(parents, random=True), *(apply("in", v, INTEGERS) for v in (x, y, z))
    assert_keeps_its_value(term, given, tables, point_of(rng, tables), bridged=seed % 2 == 1)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_normal_form_of_sums_over_a_sample_keeps_its_value(seed):
    rng = random.Random(seed)
    binder, mixed = rng.choice(["iid", "independent"]), [Variable("T", random=True)] * rng.randint(0, 1)
    parents = {("T",): []} | {("X", i): [("T",)] * len(mixed) for i in (1, 2, 3)}
    tables = {"p": Table(rng, parents, lambda node: node[0] if binder == "iid" else node)}

    def element(index):
        return Variable("X", (index,), random=True)

    def total(index):
        body = of_variables(
            rng, [element(index), element(index), element(Variable("k")), Call("c", (index,))], mixed, 1
        )
        return Bind(
            rng.choice(["sum", "sum", "product"]), index, apply("range", rng.choice([ONE, TWO]), N), body
        )

    term = apply(
        "E",
        of_variables(rng, [total(INDEX), total(Variable("j")), element(N)], mixed, 1),
        *mixed[: rng.randint(0, 1)],
    )
    given = (
        Bind(binder, INDEX, INTEGERS, apply("tuple", element(INDEX), *mixed)),
        apply("in", Variable("k"), apply("range", ONE, N)),
    )
    n = rng.choice([1, 2, 3, 3])
    assert_keeps_its_value(term, given, tables, point_of(rng, tables, n=n, k=rng.randint(1, n)))


@pytest.mark.parametrize("seed", range(6))
def test_an_independence_is_proved_exactly_when_the_table_has_it(seed):
    rng = random.Random(seed)
    parents = graph(rng)
    tables = {"p": Table(rng, parents)}
    for x, y in combinations(NAMES, 2):
        rest = rng.sample([z for z in NAMES if z not in (x, y)], rng.randint(0, 2))
        left, right = density([x], [y, *rest]), density([x], rest)
        gaps = [value(difference(left, right), tables, point_of(rng, tables)) for _ in range(5)]
        proof = prove(Claim(left, "=", right, markov_statements(parents)))
        assert (proof is not None and not proof.conditions) == all(abs(gap) < 1e-12 for gap in gaps)


def bounds(rng):
    """A classical inequality, with its constant sharp or nudged past that."""
    x, y = Variable("X", random=True), Variable("Y", random=True)
    u, v = (rng.choice([x, y, plus(x, y), difference(x, A), times(x, y), Call("f", (x,))]) for _ in range(2))
    convex = rng.choice(
        [
            lambda t: apply("exp", t),
            lambda t: power(t, TWO),
            lambda t: apply("Abs", t),
            lambda t: power(t, number(3)),
        ]
    )
    level = rng.choice([ONE, TWO, number(3)])
    tail = apply("E", apply("indicator", apply(">=", u, level)))
    return rng.choice(
        [
            (convex(apply("E", u)), apply("E", convex(u))),
            (
                power(apply("E", times(u, v)), TWO),
                times(apply("E", power(u, TWO)), apply("E", power(v, TWO))),
            ),
            (tail, over(apply("E", convex(u)), convex(level))),
            (tail, over(apply("E", u), level)),
            (apply("E", power(apply("E", u, y), TWO)), apply("E", power(u, TWO))),
        ]
    )


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_proved_inequality_holds_on_every_table(seed):
    rng = random.Random(seed)
    small, large = bounds(rng)
    nudged = rng.choice(
        [(small, large), (large, small), (times(over(number(101), number(100)), small), large)]
    )
    proof = attempt(lambda: prove(Claim(nudged[0], "<=", nudged[1])))
    for _ in range(40 if proof and not proof.conditions else 0):
        tables = {"p": Table(rng, graph(rng, "XY"))}
        assert value(difference(*nudged), tables, point_of(rng, tables)) < 1e-9
