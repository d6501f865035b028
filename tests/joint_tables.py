"""Random joint tables, and the value of a term on one by plain enumeration."""

import math
import operator
import random
from itertools import product

from symbolic.terms.nodes import Bind, Call, Density, Number, Variable

VALUES = (1, 2, 3)
OPERATIONS = {
    "+": lambda *terms: sum(terms),
    "*": lambda *factors: math.prod(factors),
    "^": operator.pow,
    "log": math.log,
    "exp": math.exp,
    "Abs": abs,
    "Max": max,
    "Min": min,
    "indicator": float,
    "=": lambda a, b: abs(a - b) < 1e-12,
    "<": lambda a, b: a < b - 1e-12,
    "<=": lambda a, b: a <= b + 1e-12,
    ">": lambda a, b: a > b + 1e-12,
    ">=": lambda a, b: a >= b - 1e-12,
    "not": operator.not_,
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "true": lambda: True,
    "range": lambda lower, upper: range(round(lower), round(upper) + 1),
    "support": lambda: VALUES,
}


class Table:
    """A positive joint law of a directed graph. Nodes are (name, *indices), parents first."""

    def __init__(self, rng, parents, shared=lambda node: node):
        self.nodes, self.rows, self.marginals, weights = list(parents), {}, {}, {}
        for values in product(VALUES, repeat=len(parents)):
            point, self.rows[values] = dict(zip(parents, values, strict=True)), 1
            for node, above in parents.items():
                row = shared(node), *(point[parent] for parent in above)
                own = weights.setdefault(row, {value: rng.random() ** 3 + 1e-3 for value in VALUES})
                self.rows[values] *= own[point[node]] / sum(own.values())

    def marginal(self, nodes):
        if nodes not in self.marginals:
            found = self.marginals[nodes] = {}
            for values, weight in self.rows.items():
                kept = tuple(values[self.nodes.index(node)] for node in nodes)
                found[kept] = found.get(kept, 0) + weight
        return self.marginals[nodes]

    def probability(self, point):
        return self.marginal(tuple(point))[tuple(point.values())]


def value(term, tables, point):
    """`tables` has the joint law of each density's name, and `point` a number for each free variable."""

    def of(part, here=point):
        return value(part, tables, here)

    def nodes(named):
        spans = [i if isinstance(i, range) else [round(i)] for i in map(of, named.indices)]
        return [(named.name, *indices) for indices in product(*spans)]

    def fixed(outcomes):
        pairs = [(node, o) for o in outcomes for node in nodes(o)]
        is_run = [any(getattr(i, "head", "") == "range" for i in o.indices) for _, o in pairs]
        return {n: point[n] if run else of(o.value) for (n, o), run in zip(pairs, is_run, strict=True)}

    match term:
        case Number():
            return float(term.value)
        case Variable():
            return point[nodes(term)[0]]
        case Call():
            return random.Random(repr((term.name, [round(of(a), 9) + 0.0 for a in term.args]))).uniform(-2, 2)
        case Density():
            table = tables[term.name]
            return table.probability(fixed(term.of + term.given)) / table.probability(fixed(term.given))
        case Bind():
            terms = [of(term.body, point | {(term.variable.name,): x}) for x in of(term.domain)]
            return {"product": math.prod, "max": max, "min": min}.get(term.binder, sum)(terms)
    if term.head != "E":
        return OPERATIONS[term.head](*map(of, term.args))
    table, (body, *given) = tables["p"], term.args
    rows = [(point | dict(zip(table.nodes, values, strict=True)), w) for values, w in table.rows.items()]
    for condition in given:
        known = True if isinstance(of(condition), bool) else of(condition)
        rows = [(here, weight) for here, weight in rows if of(condition, here) == known]
    return sum(weight * of(body, here) for here, weight in rows) / sum(weight for _, weight in rows)
