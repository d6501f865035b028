"""Families and integrals with values from mpmath. The cases are model-written and model-labelled."""

import json
from pathlib import Path

import pytest
import sympy as sp

import symbolic as sy

KINDS = {"dirac": sy.Dirac, "lebesgue": sy.Lebesgue, "counting": sy.Counting}
UNDECIDED = {"beta-both", "generalised-inverse-gaussian"}


def cases(name):
    found = json.loads((Path(__file__).parent / "cases" / f"{name}.json").read_text(encoding="utf-8"))
    return pytest.mark.parametrize("case", found, ids=[case["id"] for case in found])


class Reader:
    def __init__(self, declared):
        self.names = {
            name: sp.Symbol(name, **dict.fromkeys(kind.split(), True)) for name, kind in declared.items()
        }

    def __call__(self, text):
        if isinstance(text, dict):
            return {self(name): self(value) for name, value in text.items()}
        return (
            list(map(self, text))
            if isinstance(text, list)
            else sp.sympify(text, locals=self.names, rational=True)
        )


def assert_region(condition, inside, outside):
    assert [bool(sy.evaluate(condition, at)) for at in inside + outside] == [True] * len(inside) + [
        False
    ] * len(outside)


def assert_values(expr, samples):
    for at, expected in samples:
        assert float(sy.evaluate(expr, at)) == pytest.approx(float(expected), rel=1e-10, abs=1e-10)


@cases("families")
def test_family(case):
    x0 = ["x0"] if len(case["T"]) == 1 else [f"x0_{i + 1}" for i in range(len(case["T"]))]
    read = Reader(case["symbols"] | dict.fromkeys(["n0", *x0], "real"))
    h = [
        sum(KINDS[part["kind"]](**{k: read(v) for k, v in part.items() if k != "kind"}) for part in parts)
        for parts in case["h"]
    ]
    family = sy.ExponentialFamily(h, *(read(case[key]) for key in ("eta", "T", "x", "theta")))
    samples = [(read(sample["at"]), sample["A"]) for sample in case["inside"]]
    assert_region(family.domain, [at for at, _ in samples], read(case["outside"]))
    if not samples:
        return
    assert_values(family.A, samples)
    assert family.A.has(sp.Integral, sp.Sum) == (case["A"] is None)

    prior, expected = family.conjugate_prior(read("n0"), read(x0)), case["prior"]
    samples = [(read(sample["at"]), sample["log_normalizer"]) for sample in expected["proper"]]
    if case["id"] not in UNDECIDED:
        assert_region(prior.proper_when, [at for at, _ in samples], read(expected["improper"]))
    if samples:
        assert prior.check_conjugacy().status == "proved"
        assert not (expected["normalizer"] and prior.normalizer.has(sp.Integral))
        if expected["normalizer"] or (len(case["theta"]) == 1 and case["A"]):
            assert_values(prior.log_normalizer, samples[:1])


@cases("integrals")
def test_integral(case):
    discrete = case["kind"] == "sum"
    read = Reader({case["var"]: "integer" if discrete else "real", **case["symbols"]})
    measure = (sy.Counting if discrete else sy.Lebesgue)(read(case["lower"]), read(case["upper"]))
    result = sy.integrate(read(case["integrand"]), measure, read(case["var"]))
    samples = [(read(sample["at"]), sample["value"]) for sample in case["converges"]]
    assert_region(result.finite_when, [at for at, _ in samples], read(case["diverges"]))
    if samples:
        assert_values(result.value, samples)
        assert "align" in result.derivation.latex("full")
