"""Observations become exact sums, whatever holds them."""

import decimal
import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import symbolic as sy
from symbolic.bayes.data.observations import Data
from symbolic.errors import SymbolicError

x, y, theta = sp.symbols("x y theta", real=True)
VALUES = [0.1, 0.2, 0.2, 3.0]


@pytest.mark.parametrize(
    "make",
    [
        list,
        tuple,
        iter,
        np.array,
        np.float32,
        pd.Series,
        pd.DataFrame,
        sp.Matrix,
        lambda v: list(np.array(v)),
        lambda v: [[item] for item in v],
        lambda v: [Fraction(str(item)) for item in v],
    ],
)
def test_floats_are_the_decimals_that_they_print_as(make):
    data = Data(make(VALUES), [x])
    assert (data.size, data.total(x), data.total(x**2)) == (4, sp.Rational(7, 2), sp.Rational(909, 100))


def test_vectors_by_position_and_by_name():
    for rows in (
        [(1, 2), (3, 4)],
        np.array([[1, 2], [3, 4]]),
        pd.DataFrame({"y": [2, 4], "other": [0, 0], "x": [1, 3]}),
    ):
        assert Data(rows, [x, y]).total(x * y**2) == 52
    assert Data([1, 2], [x, y]).size == 1


def test_symbols_and_parameters():
    assert (
        sp.expand(
            Data([y, 2, True], [x]).total((x - theta) ** 2)
            - (y - theta) ** 2
            - (2 - theta) ** 2
            - (1 - theta) ** 2
        )
        == 0
    )
    assert Data([1, 5, 2], [x]).require(x <= theta).canonical == (theta >= 5)


def test_integers_do_not_overflow():
    assert Data(np.array([2**62, 2**62]), [x]).total(x**2) == 2**125


def test_many_distinct_floats():
    values = np.random.default_rng(0).gamma(2, size=20_000)
    data, exact = Data(values, [x]), [Fraction(repr(value)) for value in values.tolist()]
    assert data.total(x**2) == sum(value**2 for value in exact)
    assert data.total(abs(x - 2)) == sum(abs(value - 2) for value in exact)
    for statistic, expected in (
        (sp.log(x), np.log(values)),
        (sp.log(3 * x), np.log(3 * values)),
        (1 / x, 1 / values),
    ):
        total = data.total(statistic)
        assert sp.count_ops(total) < 5
        assert float(total) == pytest.approx(math.fsum(expected), rel=1e-13)
    assert pickle.loads(pickle.dumps(total)) == total


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([1, 2, math.nan], "observation 3 is NaN"),
        (pd.Series([1, None], dtype="Int64"), "observation 2 is (NaN|missing)"),
        (np.ma.array([1, 2], mask=[0, 1]), "observation 2 is missing"),
        ([1, math.inf], "observation 2 is infinite"),
        ([1, "2"], "observation 2 must be a number"),
        ([1, sp.I], "observation 2 is I"),
        ([1, 1, 1, -1, 0.5], "observation 4 is -1, which is outside the support"),
        ([*range(30_000), 0.5], "observation 30001 is 1/2"),
        ([[1, 2]], "observation 1 has 2 values"),
        ({1, 2}, "not a set"),
    ],
)
def test_errors_name_the_position(data, cause):
    with pytest.raises(sy.SymbolicError, match=cause):
        Data(data, [x]).require_within([sy.Counting(0, sp.oo, 1 / sp.factorial(x))])


def test_a_statistic_must_be_defined():
    with pytest.raises(sy.SymbolicError, match="observation 2 is 0, which is outside the domain of log"):
        Data([1, 0], [x]).total(sp.log(x))


def test_a_long_column_of_floats_is_summed_exactly():
    values = np.random.default_rng(0).normal(size=70_000)
    data = Data(values, [x])
    with decimal.localcontext(prec=200):
        squares = sum(decimal.Decimal(repr(value)) ** 2 for value in values.tolist())
    assert data.total(x**2) == sp.Rational(*squares.as_integer_ratio())
    with pytest.raises(SymbolicError, match=f"observation {np.argmax(values <= -3) + 1} is"):
        data.require(x > -3)
