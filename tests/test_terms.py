"""Binding and shapes of typed terms."""

import pytest

from symbolic.proving.scalar.from_terms import to_sympy
from symbolic.proving.scalar.unevaluated import worked_out
from symbolic.terms.binding import free, substitute
from symbolic.terms.building import ONE, TWO, apply, number, plus, times
from symbolic.terms.nodes import Bind, Derivative, Variable
from symbolic.terms.shapes import SCALAR, ShapeError, array, shape_of

i, x, y, n, d = map(Variable, "ixynd")


def test_a_value_is_not_captured_by_a_binder():
    total = Bind("sum", i, apply("range", ONE, number(3)), times(i, x))
    put = substitute(total, {x: i})
    assert free(put) == {i}
    assert worked_out(to_sympy(substitute(put, {i: TWO}))).doit() == (1 + 2 + 3) * 2


def test_a_bound_variable_is_left_alone_but_its_limits_are_not():
    total = Bind("sum", i, apply("range", ONE, i), i)
    assert worked_out(to_sympy(substitute(total, {i: number(4)}))).doit() == 1 + 2 + 3 + 4


def test_a_derivative_is_taken_before_a_value_is_put_in():
    slope = substitute(Derivative(times(x, y), x), {y: x})
    assert isinstance(slope, Bind)
    assert slope.body.body == times(slope.variable, x)
    assert slope.variable != x


def test_shapes_follow_products_and_refuse_a_lost_transpose():
    design, weights = Variable("X", type=array(n, d)), Variable("w", type=array(d))
    fit = times(design, weights)
    assert shape_of(fit) == (n, ONE)
    assert shape_of(times(apply("transpose", fit), fit)) == SCALAR
    for wrong in (times(design, design), plus(fit, weights), apply("det", design)):
        with pytest.raises(ShapeError):
            shape_of(wrong)
