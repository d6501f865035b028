"""Seeded properties of the checker, against a plain evaluator that shares no code with it."""

import itertools
import random
import re
from pathlib import Path

import mpmath
import pytest
import sympy as sp

import symbolic as sy
from symbolic.algebra.balls import enclose
from symbolic.algebra.functions import hyperu
from symbolic.elaboration.elaborate import Elaborator
from symbolic.elaboration.glossary import Glossary
from symbolic.elaboration.reader import Choices
from symbolic.elaboration.scope import Scope
from symbolic.printing.latex import latex
from symbolic.proving.scalar.from_terms import to_sympy
from symbolic.proving.scalar.unevaluated import worked_out
from symbolic.syntax.grammar import parse
from symbolic.syntax.scanning import scan
from symbolic.syntax.tokens import tokenise
from symbolic.terms.binding import unfolded

a, b, t, n, i, j = sp.symbols("a b t n i j", real=True)
x, y = sp.IndexedBase("x"), sp.IndexedBase("y")
R = sp.Rational


class NoValueError(Exception):
    pass


def value(expr, point):
    """The real value at 50 digits. Every subterm must be real and finite."""
    if expr.is_Rational:
        return mpmath.mpf(expr.p) / expr.q
    if expr.is_NumberSymbol:
        return mpmath.mpf(expr.evalf(60))
    if expr.is_Symbol:
        return value(point[expr], {})
    if isinstance(expr, sp.Indexed):
        return value(point[expr.base[int(value(expr.indices[0], point))]], {})
    if isinstance(expr, sp.Sum | sp.Product):
        *inner, (index, lower, upper) = expr.limits
        body = expr.func(expr.function, *inner) if inner else expr.function
        span = range(int(value(lower, point)), int(value(upper, point)) + 1)
        combine = mpmath.fsum if isinstance(expr, sp.Sum) else mpmath.fprod
        return combine(value(body, {**point, index: sp.Integer(k)}) for k in span)
    if not expr.args:
        raise NoValueError
    args = [value(arg, point) for arg in expr.args]
    if expr.is_Add:
        total = mpmath.fsum(args)
        return mpmath.nint(total) if abs(total - mpmath.nint(total)) < 1e-40 * max(map(abs, args)) else total
    if expr.is_Mul:
        return mpmath.fprod(args)
    try:
        function = {"Pow": mpmath.power, "Abs": abs, "conjugate": mpmath.conj}.get(expr.func.__name__)
        result = (function or getattr(mpmath, expr.func.__name__))(*args)
    except (ZeroDivisionError, ValueError):
        raise NoValueError from None
    if isinstance(result, mpmath.mpc) or not mpmath.isfinite(result):
        raise NoValueError
    return result


def holds_at(claim, point):
    with mpmath.workdps(50):
        try:
            left, right = (value(side, point) for side in claim.args)
        except NoValueError:
            return False
        return abs(left - right) <= 1e-30 * max(abs(left), abs(right), 1e-10)


def points(given, rng):
    """Points that meet the assumptions, with zeros, ties and negative values among them."""
    values = [R(k) for k in ("-2", "-1/2", "0", "1/3", "1/2", "3/4", "1", "2", "5/2")]
    for size in itertools.islice(itertools.cycle((1, 2, 3, 4)), 120):
        point = {n: sp.Integer(size)}
        for name in [a, b, t, *(sequence[k] for sequence in (x, y) for k in range(size + 3))]:
            own = [c for c in given if c.lhs == name or name.args and c.lhs.has(name.base)]
            point[name] = rng.choice([v for v in values if all(c.func(v, c.rhs) for c in own)])
        yield point


def agrees_with_the_plain_evaluator(claim, given, rng):
    verdict = sy.check(claim, [*given, sp.Contains(n, sp.S.Naturals)], timeout=3)
    if verdict.status == "proved":
        assert all(holds_at(claim, point) for point in points(given, rng)), (claim, given)
    if verdict.status == "refuted":
        point = {**next(points(given, rng)), **verdict.counterexample}
        assert all(c.func(v, c.rhs) for c in given for k, v in point.items() if k == c.lhs), (claim, given)
        assert not holds_at(claim, point), (claim, given, verdict)
    return verdict.status


def total(term, index=i):
    return sp.Sum(term, (index, 1, n))


def product(term):
    return sp.Product(term, (i, 1, n))


MEAN = total(x[j], j) / n
IDENTITIES = [
    (total((x[i] - a) ** 2), total((x[i] - MEAN) ** 2) + n * (MEAN - a) ** 2, []),
    (
        product(t ** x[i] * (1 - t) ** (1 - x[i])),
        t ** total(x[i]) * (1 - t) ** (n - total(x[i])),
        [t > 0, t < 1],
    ),
    (sp.log(product(a * x[i])), n * sp.log(a) + total(sp.log(x[i])), [a > 0, x[i] > 0]),
    (total(total(x[i] * y[j], j)), total(x[i]) * total(y[i]), []),
    (sp.Sum(x[i], (i, 1, n + 1)), total(x[i]) + x[n + 1], []),
    (sp.Product(a + i, (i, 0, n - 1)), sp.gamma(a + n) / sp.gamma(a), [a > 0]),
    (product(x[i] ** a), product(x[i]) ** a, [x[i] > 0]),
    (total(x[i] / (x[i] + b)), n - b * total(1 / (x[i] + b)), [b > 0, x[i] >= 0]),
    (sp.sqrt(a**2 * b), a * sp.sqrt(b), [a >= 0, b >= 0]),
    ((t / (1 - t)) ** a * (1 - t) ** b, t**a * (1 - t) ** (b - a), [t > 0, t < 1]),
    (sp.log(a / (a + b)), -sp.log(1 + b / a), [a > 0, b >= 0]),
    (sp.gamma(a + 2) / sp.gamma(a), a**2 + a, [a > 0]),
]


def mutated(expr, rng):
    """The expression with one sign, index, exponent, bound or symbol changed."""
    if not expr.args or isinstance(expr, sp.Indexed) or rng.random() < 0.15:
        if isinstance(expr, sp.Indexed):
            return rng.choice([expr.base[1], y[expr.indices[0]], -expr, expr**2])
        return rng.choice([-expr, expr + 1, expr**2, 1 / expr if expr != 0 else a, sp.Abs(expr), b])
    if isinstance(expr, sp.Sum | sp.Product):
        *inner, (index, lower, upper) = expr.limits
        if rng.random() < 0.3:
            return expr.func(
                expr.function, *inner, rng.choice([(index, lower + 1, upper), (index, lower, upper + 1)])
            )
        return expr.func(mutated(expr.function, rng), *expr.limits)
    place = rng.randrange(len(expr.args))
    return expr.func(*expr.args[:place], mutated(expr.args[place], rng), *expr.args[place + 1 :])


@pytest.mark.parametrize("number", range(len(IDENTITIES)))
def test_no_false_mutant_is_proved_and_no_true_one_refuted(number, mutants=5):
    left, right, given = IDENTITIES[number]
    rng = random.Random(number)
    assert agrees_with_the_plain_evaluator(sp.Eq(left, right, evaluate=False), given, rng) == "proved"
    for dropped in given:
        others = [condition for condition in given if condition is not dropped]
        agrees_with_the_plain_evaluator(sp.Eq(left, right, evaluate=False), others, rng)
    sides = [rng.choice([(mutated(left, rng), right), (left, mutated(right, rng))]) for _ in range(mutants)]
    statuses = [agrees_with_the_plain_evaluator(sp.Eq(*pair, evaluate=False), given, rng) for pair in sides]
    assert "refuted" in statuses


def random_expression(rng, depth, functions):
    if depth == 0:
        return rng.choice([a, b, t, a, b, sp.Integer(2), R(1, 2), R(-3, 2), sp.pi])
    u, v = (random_expression(rng, rng.randrange(depth), functions) for _ in range(2))
    return rng.choice([*functions, sp.Add, sp.Mul, sp.Mul, sp.Pow, lambda u, v: u - v, lambda u, v: u / v])(
        u, v
    )


def of_one(*functions):
    return [lambda u, v, f=f: f(u) * v for f in functions]


def test_rewriting_that_ignores_signs_is_proved_only_where_it_is_right(seeds=range(40)):
    rewritings = [
        lambda e: sp.expand_log(e, force=True),
        lambda e: sp.powdenest(e, force=True),
        lambda e: sp.expand_power_base(e, force=True),
        lambda e: sp.logcombine(e, force=True),
        lambda e: sp.powsimp(e, force=True),
        sp.together,
    ]
    statuses = []
    for seed in seeds:
        rng = random.Random(seed)
        expr = random_expression(rng, 3, of_one(sp.log, sp.log, sp.sqrt, sp.Abs))
        other = next((new for f in rng.sample(rewritings, 6) if (new := f(expr)) != expr), expr)
        given = [rng.choice([s > 0, s > 0, s >= 0, s < 0, s > 1]) for s in (a, b, t) if rng.random() < 0.8]
        if not sp.Tuple(expr, other).has(sp.I, sp.zoo, sp.nan, sp.re, sp.im):
            statuses.append(agrees_with_the_plain_evaluator(sp.Eq(expr, other, evaluate=False), given, rng))
    assert min(statuses.count("proved"), statuses.count("refuted")) >= len(statuses) / 6


def read(text):
    node = parse(tokenise(scan(text)))
    return worked_out(to_sympy(unfolded(Elaborator(Scope(Glossary([node])), Choices(), [node]).value(node))))


def test_a_printed_expression_reads_back_to_the_same_value(seeds=range(150)):
    functions = of_one(
        sp.log, sp.exp, sp.sqrt, sp.Abs, sp.gamma, sp.loggamma, sp.factorial, sp.erfc, sp.sin, sp.atan
    )
    functions += [
        sp.beta,
        sp.binomial,
        sp.Max,
        sp.besselk,
        sp.besseli,
        sp.uppergamma,
        sp.lowergamma,
        sp.expint,
    ]
    functions += [
        lambda u, v: sp.polygamma(1, u) / v,
        lambda u, v: hyperu(u, v, t),
        lambda u, v: sp.polylog(u, t) - v,
        lambda u, v: sp.hyper([u, 1], [v], t),
        lambda u, v: sp.Piecewise((u, a < 2 * b), (v, True)),
        lambda u, v: sp.Sum(u * i, (i, 1, 3)) * v,
        lambda u, v: sp.Product(u + i, (i, 1, 2)) * v,
    ]
    point, compared = {a: R(7, 5), b: R(9, 4), t: R(2, 7)}, 0
    for seed in seeds:
        try:
            expr = random_expression(random.Random(seed), 3, functions)
            expected = enclose(expr, point)
        except (sy.SymbolicError, ValueError, TypeError):
            continue
        assert enclose(read(latex(expr)), point).overlaps(expected), latex(expr)
        compared += 1
    assert compared > len(seeds) / 2


def test_fuzzed_text_raises_only_our_own_errors(tmp_path):
    lines = (Path(__file__).parent / "cases" / "textbook_claims.txt").read_text(encoding="utf-8").splitlines()
    claims = [
        re.findall(r"\\[a-zA-Z]+ ?|\\.|.", line.split("@")[1]) for line in lines if line[:1] in ("t", "f")
    ]
    pool = [token for claim in claims for token in claim] + [
        r"\infty ",
        "&",
        "\\\\",
        "0",
        "$",
        "%",
        "\n",
    ] * 80
    rng, texts = random.Random(0), []
    for _ in range(120):
        tokens = list(rng.choice(claims))
        for _ in range(rng.choice([1, 2, 4])):
            place = rng.randrange(len(tokens))
            tokens[place : place + rng.randrange(2)] = [rng.choice(pool)] * rng.randrange(2)
        texts.append("".join(tokens))
    statuses = set()
    for text in texts:
        try:
            statuses.add(sy.check(text, timeout=0.2).status)
        except sy.SymbolicError:
            statuses.add("refused")
    assert {"unreadable", "refuted"} <= statuses
    for name, frame in (
        ("notes.tex", "Then \\begin{align}%s\\end{align}\n"),
        ("notes.md", "Then\n\n$$%s$$\n\n"),
    ):
        (tmp_path / name).write_text("".join(frame % text for text in texts[:30]), encoding="utf-8")
        assert sy.check_file(tmp_path / name, timeout=0.2).steps
