"""Random well-typed matrix claims, rewritten by valid rules and mutated, against exact arithmetic."""

import random
from functools import reduce

from flint import fmpq, fmpq_mat

from symbolic.deadline import attempt, time_limit
from symbolic.proving.matrix.prover import prove
from symbolic.terms.building import MINUS_ONE, ONE, TWO, ZERO, apply, difference, is_a, plus, power
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Bind, Number, Variable
from symbolic.terms.shapes import SCALAR, ShapeError, array, shape_of

D, N, M, INDEX = (Variable(name) for name in "dnmi")
SIZES = [D, D, N, ONE]
P, S, R, C = (Variable(name, type=array(k, k)) for name, k in zip("PSRc", (D, D, N, ONE), strict=True))
GIVEN = (
    *(apply("definite", letter) for letter in (P, S, R)),
    apply(">", C, ZERO),
    apply("in", M, apply("range", ONE, apply("infinity"))),
)
NAMES = {(D, D): "AB", (N, D): "XZ", (N, N): "K", (D, ONE): "uv", (N, ONE): "y", SCALAR: "t"}


def times(*factors):
    return apply("*", *factors)


def transpose(term):
    return apply("transpose", term)


def inverse(term):
    return power(term, MINUS_ONE)


def identity(size):
    return ONE if size == ONE else apply("identity", size)


def summed(body):
    return Bind("sum", INDEX, apply("range", ONE, M), body)


def letter(rng, rows, columns, indexed):
    if (rows, columns) not in NAMES:
        return transpose(letter(rng, columns, rows, indexed))
    name = rng.choice(NAMES[rows, columns])
    if indexed and rng.random() < 0.6:
        return Variable(name + "s", (INDEX,), array(rows, columns))
    if rows == columns and rng.random() < 0.4:
        return rng.choice([v for v in (P, S, R, C) if shape_of(v)[0] == rows] + [identity(rows)])
    return Variable(name, type=array(rows, columns))


def expression(rng, rows, columns, depth, indexed=False):
    def part(r=rows, c=columns, indexed=indexed):
        return expression(rng, r, c, depth - rng.choice([1, 1, 2]), indexed)

    if depth <= 0:
        return letter(rng, rows, columns, indexed)
    k = rng.choice(SIZES)
    ways = [lambda: times(part(rows, k), part(k, columns))] * 3 + [lambda: plus(part(), part())] * 2
    ways += [lambda: transpose(part(columns, rows)), lambda: times(part(ONE, ONE), part())]
    ways += [lambda: summed(part(indexed=True))] * (not indexed)
    ways += [lambda: inverse(plus(part(), part())), lambda: inverse(part())] * (rows == columns)
    if (rows, columns) == SCALAR:
        ways += [lambda: apply("trace", part(k, k)), lambda: apply("det", part(k, k))] * 2
    return rng.choice(ways)()


def rewritings(term):
    """Terms that equal this one wherever both are defined."""
    args, (rows, columns) = term.parts, shape_of(term)
    yield transpose(transpose(term))
    if is_a(term, "*") and len(args) == 2:
        a, b = args
        yield transpose(times(transpose(b), transpose(a)))
        if is_a(b, "+"):
            yield plus(*(times(a, part) for part in b.args))
        if (rows, columns) == SCALAR:
            yield apply("trace", times(b, a))
    if is_a(term, "^") and is_a(args[0], "+") and len(args[0].args) == 2:
        a, b = args[0].args
        yield difference(inverse(a), times(times(inverse(a), b), term))
        if is_a(b, "*") and len(b.args) == 2 and shape_of(b.args[0])[1] == shape_of(b.args[1])[0]:
            u, v = b.args
            middle = inverse(plus(identity(shape_of(v)[0]), times(times(v, inverse(a)), u)))
            yield difference(inverse(a), reduce(times, [inverse(a), u, middle, v, inverse(a)]))
    if is_a(term, "^"):
        yield transpose(inverse(transpose(args[0])))
    if is_a(term, "det", "trace"):
        yield apply(term.head, transpose(args[0]))
    if is_a(term, "det") and is_a(args[0], "+") and len(args[0].args) == 2:
        a, b = args[0].args
        yield times(apply("det", a), apply("det", plus(identity(shape_of(a)[0]), times(b, inverse(a)))))
        if is_a(b, "*") and len(b.args) == 2 and shape_of(b.args[0])[1] == shape_of(b.args[1])[0]:
            u, v = b.args
            yield times(
                apply("det", a), apply("det", plus(identity(shape_of(v)[0]), times(times(v, inverse(a)), u)))
            )
    if isinstance(term, Bind) and is_a(term.body, "+"):
        yield plus(*map(summed, term.body.args))


def mutations(term):
    yield transpose(term)
    yield times(TWO, term)
    if isinstance(term, Bind):
        return
    yield from term.parts
    yield term.with_parts(term.parts[::-1]) if is_a(term, "*") else inverse(term)
    if is_a(term, "^", "det", "trace") and is_a(term.args[0], "*", "+"):
        yield term.args[0].with_parts([term.with_parts([part, *term.args[1:]]) for part in term.args[0].args])
        yield term.with_parts([term.args[0].with_parts(term.args[0].args[::-1]), *term.args[1:]])


def changed(rng, term, options):
    """The term with one of its subterms replaced by another of the same shape."""
    places = [k for k, part in enumerate(term.parts) if part.parts and not is_a(part, "range", "identity")]
    if places and not isinstance(term, Variable) and rng.random() < 0.6:
        k = rng.choice(places)
        return term.with_parts([changed(rng, p, options) if j == k else p for j, p in enumerate(term.parts)])
    fitting = [new for new in options(term) if _shape(new) == shape_of(term) and new != INDEX]
    return rng.choice(fitting[len(fitting) > 1 and options is rewritings :] or [term])


def _shape(term):
    try:
        return shape_of(term)
    except ShapeError:
        return None


class Point:
    """Small whole numbers, so that singular and negative cases come up."""

    def __init__(self, rng, sizes):
        self.rng, self.values = (
            rng,
            {(size,): fmpq_mat([[n]]) for size, n in zip((D, N, M), sizes, strict=True)},
        )

    def whole(self, term):
        return int(self.value(term)[0, 0])

    def value(self, term, i=None):
        if isinstance(term, Number):
            return fmpq_mat([[fmpq(term.value.numerator, term.value.denominator)]])
        if isinstance(term, Variable):
            key = (term.name, i) if term.indices else (term,)
            if key not in self.values:
                rows, columns = map(self.whole, shape_of(term))
                a = fmpq_mat(rows, columns, [self.rng.randint(-3, 3) for _ in range(rows * columns)])
                self.values[key] = (
                    a * a.transpose() + self.value(identity(shape_of(term)[0])) if term in (P, S, R, C) else a
                )
            return self.values[key]
        if isinstance(term, Bind):
            return reduce(lambda a, b: a + b, (self.value(term.body, k) for k in range(self.whole(M))))
        a, *others = args = [self.value(arg, i) for arg in term.args]
        match term.head:
            case "+":
                return sum(others, a)
            case "*":
                numbers = [v[0, 0] for v, arg in zip(args, term.args, strict=True) if shape_of(arg) == SCALAR]
                arrays = [v for v, arg in zip(args, term.args, strict=True) if shape_of(arg) != SCALAR]
                return reduce(lambda x, y: x * y, [*(arrays or [fmpq_mat([[1]])]), *numbers])
            case "identity":
                return fmpq_mat([[int(j == k) for j in range(int(a[0, 0]))] for k in range(int(a[0, 0]))])
            case "trace":
                return fmpq_mat([[sum(a[k, k] for k in range(a.nrows()))]])
        return {"^": a.inv, "transpose": a.transpose, "det": lambda: fmpq_mat([[a.det()]])}[term.head]()


def differs(left, right, rng):
    for sizes in [(2, 3, 2), (3, 2, 4), (1, 2, 1), (2, 1, 3), (3, 4, 5), (2, 2, 2)] * 2:
        point = Point(rng, sizes)
        try:
            if point.value(left) != point.value(right):
                return True
        except ZeroDivisionError:
            continue
    return False


def is_proved(left, right):
    """Under no condition but that the inverses exist."""
    with time_limit(60):
        proof = attempt(lambda: prove(Claim(left, "=", right, GIVEN)))
    return proof is not None and not any(is_a(part, "=") for c in proof.conditions for part in c.walk())


def trial(seed):
    """Whether a valid rewriting was proved. No mutation may be, unless it is true."""
    rng = random.Random(seed)
    left = right = expression(rng, rng.choice(SIZES), rng.choice(SIZES), 3)
    for _ in range(3):
        right = changed(rng, right, rewritings)
    assert not differs(left, right, rng)
    wrong = changed(rng, right, mutations)
    assert not (differs(left, wrong, rng) and is_proved(left, wrong))
    return is_proved(left, right)


def test_valid_rewritings_are_proved_and_no_false_mutation_is():
    assert sum(map(trial, range(60))) >= 54
