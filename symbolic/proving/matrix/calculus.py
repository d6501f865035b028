"""Derivatives, integrals and extrema as values of a ring."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp

from symbolic.algebra.building import between, build, is_infinity
from symbolic.algebra.matrix.assumptions import assume_definite
from symbolic.algebra.matrix.determinants import is_invertible
from symbolic.algebra.matrix.differentials import fresh, gradient, key_of, label_of
from symbolic.algebra.matrix.dirichlet import dirichlet_integral
from symbolic.algebra.matrix.integrals import definite_extremum, extremum, gaussian_integral, wishart_integral
from symbolic.algebra.matrix.inverses import without_scale
from symbolic.algebra.matrix.kernels import normal_scalar
from symbolic.algebra.matrix.schur import is_definite
from symbolic.algebra.matrix.words import Matrix, Value, shape
from symbolic.algebra.polynomials import cancelled
from symbolic.algebra.types import Condition, Expr
from symbolic.deadline import attempt
from symbolic.errors import Undecided
from symbolic.proving.matrix.arithmetic import Arithmetic
from symbolic.proving.matrix.scope import Scope
from symbolic.proving.matrix.spelling import Spelling, unsolved
from symbolic.terms.binding import depends, free_in
from symbolic.terms.building import INFINITY, ONE, REALS, ZERO, apply, is_a
from symbolic.terms.claims import Claim
from symbolic.terms.functions import INTERVALS
from symbolic.terms.nodes import Bind, Call, Density, Derivative, Term, Variable
from symbolic.terms.shapes import SCALAR, shape_of
from symbolic.terms.text import text

_EXTREMA = ("max", "min", "sup", "inf", "argmax", "argmin")


class Calculus(Arithmetic):
    def __init__(self, claim: Claim, *, thorough: bool, by_entries: bool) -> None:
        super().__init__(claim, thorough=thorough, by_entries=by_entries)
        self.methods: list[str] = []
        # That the integrals and the extrema with no closed form are finite, which the scalar prover may show.
        self.finite: list[Term] = []
        self._bound: dict[object, Value] = {}

    def derivative(self, term: Derivative, scope: Scope) -> Value:
        ring, x = self.ring, term.variable
        if (whole := self._array_of(x, term.body)) is not None:
            place = (*x.indices[len(whole.indices) :], ONE)[:2]
            return self.value(apply("entry", Derivative(term.body, whole), *place), scope)
        if x.type == "integer":
            raise Undecided(f"{x.name} is a whole number, so there is no derivative in it")
        if scope.place != "near":
            self.value(term.body, replace(scope, moving=(*scope.moving, x)))
        near = replace(scope, place="near")
        if x.indices:
            label = sp.Dummy(x.name, real=True)
            near = replace(near, labels={**scope.labels, (x.name, len(x.indices)): label})
            variable, back = self.value(x, near), {label: self.label(x, scope)}
        else:
            variable = fresh(ring, *self.shape(x, scope))
            near, back = (
                replace(near, values={**scope.values, x: variable}),
                {key_of(variable): self.value(x, scope)},
            )
        if isinstance(variable, Matrix) and variable.letter is None:
            raise Undecided(f"there is no rule for the derivative in {text(x)}")

        def regular(matrix: Value) -> bool:
            # Near a point, the reading at the point has already asked.
            if scope.place == "near" or is_invertible(ring, matrix := ring.substituted(matrix, back)):
                return True
            if scope.place != "claim" or scope.values:
                return False
            # Jacobi's formula needs the inverse, which the other side may not have asked for yet.
            spelled = Spelling(ring, self.variables).term(matrix)
            self.require(apply("!=", apply("det", spelled), ZERO), scope)
            return is_invertible(ring, matrix)

        self.methods.append("differentials")
        return ring.substituted(gradient(ring, self.value(term.body, near), variable, regular), back)

    def _array_of(self, x: Variable, body: Term) -> Variable | None:
        """The array whose entry the variable of a derivative is."""
        arrays = [
            v
            for v in free_in([body])
            if v.name == x.name and len(v.indices) < len(x.indices) and shape_of(v) != SCALAR
        ]
        if not arrays:
            return None
        count = len(x.indices) - (1 if shape_of(arrays[0])[1] == ONE else 2)
        if (
            shape_of(body) != SCALAR
            or shape_of(x) != SCALAR
            or len({v.type for v in arrays}) > 1
            or len(arrays[0].indices) != count
        ):
            raise Undecided(f"there is no rule for the derivative in {text(x)}")
        return arrays[0].with_parts(x.indices[:count])

    def over_all(self, term: Bind, scope: Scope) -> Value | None:
        """An integral or an extremum in closed form, or else with its body in normal form."""
        ring, domain = self.ring, term.domain
        if (
            term.variable.type == "integer"
            or term.binder not in ("integral", *_EXTREMA)
            or not is_a(domain, "reals", "definite matrices", "simplex", *INTERVALS)
        ):
            return None
        ends = [self.value(end, scope) for end in domain.args]
        if ends and not any(map(is_infinity, ends)) and not ring.facts.positive(ends[1] - ends[0]):
            return None
        if ends and (ends[0] is sp.oo or ends[1] is -sp.oo):
            return None
        x = self._bound_variable(term, ends, scope)
        inner = scope.binding(term, x)
        body = self.value(
            term.body, replace(inner, moving=tuple(v for v in scope.moving if v != term.variable))
        )

        def require(matrix: Value, condition: Condition = sp.true) -> None:
            if scope.place != "near" and not (is_definite(ring, matrix) and self.proves(condition)):
                if scope.place == "given" or scope.values:
                    raise Undecided(f"it was not shown that {text(term)} exists")
                spelling = Spelling(ring, self.variables)
                self.require(
                    apply(
                        "and",
                        apply("definite", spelling.term(without_scale(ring, matrix))),
                        spelling.term(condition),
                    ),
                    scope,
                )

        def solved() -> Value | None:
            if domain.head == "simplex":
                is_plain = (
                    term.binder == "integral" and isinstance(x, Matrix) and not isinstance(body, Matrix)
                )
                return dirichlet_integral(ring, body, x) if is_plain else None
            if domain.head == "definite matrices" and term.binder in _EXTREMA:
                return definite_extremum(ring, term.binder, body, x, require)
            if domain.head == "definite matrices":
                return wishart_integral(ring, body, x, require)
            if shape(x)[1] != 1 or ends not in ([], [-sp.oo, sp.oo]):
                return None
            if term.binder == "integral":
                return gaussian_integral(ring, body, x, require)
            return extremum(ring, term.binder, body, x, require)

        # Near a point it has a closed form only if that was shown at the point.
        found = attempt(solved) if scope.place != "near" or self.chosen(term, scope, lambda: False) else None
        if self.chosen(term, scope, lambda: found is not None) and found is not None:
            self.methods.append(
                "completing the square" if term.binder in _EXTREMA else "the table of matrix integrals"
            )
            return found
        return self._unsolved(term, body, x, ends, scope)

    def _bound_variable(self, term: Bind, ends: list[Expr], scope: Scope) -> Value:
        """One variable for all binders alike, so that equal integrals look the same."""
        ring, size = self.ring, self.shape(term.variable, scope)
        is_open = term.binder == "integral"
        key = (
            sum(b.binder not in ("sum", "product") for b in scope.binders),
            term.domain.label,
            is_open,
            size,
            *ends,
        )
        if key not in self._bound:
            x = self._bound[key] = fresh(ring, *size)
            if ends:
                ring.assume(*between(x, *ends, closed=not is_open))
            elif is_a(term.domain, "simplex"):
                self.shares.add(x)
            elif term.domain != REALS:
                assume_definite(ring, x)
        return self._bound[key]

    def _unsolved(self, term: Bind, body: Value, x: Value, ends: list[Expr], scope: Scope) -> Value:
        fixed = []
        if term.binder == "integral" and not isinstance(body, Matrix):
            factors = sp.Mul.make_args(cancelled(normal_scalar(self.ring, body)))
            varying, fixed = sp.sift(factors, lambda f: label_of(x) in self.ring.free(f), binary=True)
            body = build(sp.Mul, *varying)
        name = Bind(term.binder, Variable("#"), term.domain.with_parts([ZERO] * len(ends)), ZERO)
        self.take_to_exist(term, scope)
        return self.ring.times(unsolved(self.ring, name, *self.shape(term, scope), body, x, *ends), *fixed)

    def take_to_exist(self, term: Term, scope: Scope) -> None:
        if any(isinstance(part, Call | Density) or is_a(part, "E") for part in term.walk()):
            self.granted.append(f"{text(term)} exists")
        elif scope.place == "claim":
            size = (
                apply("Abs", term)
                if shape_of(term) == SCALAR
                else apply("trace", apply("*", apply("transpose", term), term))
            )
            inner = (binder for binder in scope.binders if binder.binder not in ("sum", "product", "at"))
            if not any(depends(term, binder.variable) for binder in inner):
                self.finite.append(scope.outside(apply("<", size, INFINITY)))
