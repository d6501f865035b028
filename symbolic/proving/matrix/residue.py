"""What the matrix algebra leaves, handed to the scalar prover with a variable for each atom."""

import sympy as sp

from symbolic.algebra.building import symbols_of
from symbolic.algebra.matrix.definiteness import informed
from symbolic.algebra.matrix.multigamma import multigamma
from symbolic.algebra.matrix.sums import product_over, total
from symbolic.algebra.matrix.words import Matrix, Value
from symbolic.algebra.types import Expr, Symbol
from symbolic.proving.matrix.spelling import Spelling, opaque, unsolved
from symbolic.proving.matrix.translation import Translation
from symbolic.proving.scalar import deciding
from symbolic.proving.scalar.from_terms import scalar_claim
from symbolic.terms.building import ZERO, apply
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Call, Term, Variable
from symbolic.terms.shapes import has_arrays


class _Hiding(Spelling):
    """An atom is a variable, or a function of the bound scalars that it depends on."""

    def __init__(self, work: Translation) -> None:
        super().__init__(work.ring, work.variables)
        self.bound: list[Symbol] = []
        self.hidden: dict[Expr, Term] = {}

    def term(self, expr: Value) -> Term:
        return self._hidden(expr) if isinstance(expr, multigamma) else super().term(expr)

    def atom(self, symbol: Symbol) -> Term:
        meaning = self.ring.meanings[symbol]
        if meaning.head in (total, product_over):
            variable = meaning.args[1].variable
        elif meaning.head is unsolved:
            variable = meaning.args[4]
        else:
            variable = None
        if variable is None or isinstance(variable, Matrix):
            return self._hidden(symbol)
        self.bound.append(variable)
        term = super().atom(symbol)
        self.bound.pop()
        return term

    def _hidden(self, expr: Expr) -> Term:
        bound = [x for x in self.bound if x in self.ring.free(expr)]
        name = f"atom {list(self.hidden).index(expr) if expr in self.hidden else len(self.hidden)}"
        args = tuple(map(self.variable, bound))
        term = Variable(name, args) if all(x.is_integer for x in bound) else Call(name, args)
        self.hidden.setdefault(expr, term)
        return term


def scalar_proof(work: Translation, left: Expr, right: Expr, moving: frozenset[Symbol]) -> bool:
    """Whether the scalar prover shows the claim's relation between two scalars, with no condition."""
    ring, spelling = work.ring, _Hiding(work)
    sides = spelling.term(left), spelling.term(right)
    shown = [*spelling.hidden, *(s for s in spelling.variables if s in work.variables)]
    varying = [
        spelling.term(s) if s not in spelling.hidden else spelling.hidden[s]
        for s in shown
        if not moving.isdisjoint(ring.free(s))
    ]
    wrt = [x for x in varying if isinstance(x, Variable)]
    if wrt != varying:
        return False
    facts = informed(ring, *(atom for atom in spelling.hidden if atom.is_Symbol))
    given = [
        apply(">", term, ZERO)
        for expr, term in spelling.hidden.items()
        if isinstance(expr, multigamma) and not term.parts
    ]
    # What is known of a bound variable holds only under its binder.
    outer = {s for s in symbols_of(sp.Tuple(left, right)) if s in ring.meanings} | work.variables.keys()
    outer |= {atom for atom, term in spelling.hidden.items() if not term.parts}
    kept = (c for c in facts.conditions if all(s in outer for s in symbols_of(c) if s.is_Symbol))
    given += [spelling.term(condition) for condition in kept]
    given += [condition for condition in work.claim.given if not has_arrays(condition)]
    claim = Claim(sides[0], work.claim.relation, sides[1], tuple(given), tuple(wrt))
    proof = deciding.prove(scalar_claim(claim))
    if proof is None or not proof.complete:
        return False
    work.methods += proof.methods
    work.granted += proof.granted
    if not any(ring.meanings[atom].head in (opaque, unsolved) for atom in spelling.hidden if atom.is_Symbol):
        work.finite.clear()
    return True
