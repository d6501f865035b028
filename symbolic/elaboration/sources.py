"""What definitions, equations and words make a name depend on."""

from collections.abc import Sequence

from symbolic.elaboration.scope import Scope
from symbolic.syntax.names import names_in
from symbolic.syntax.tree import Node

# The usual letters of variables, as against those of parameters.
_USUAL = tuple("tuvwxyz")


def reached_from(scope: Scope, starts: Sequence[Node], *, through_laws: bool = False) -> list[Node]:
    """The names, and then all that they depend on. The laws of the `starts` themselves are not followed."""
    found = list(starts)
    for name in found:
        bodies = (d.body for key in (str(name), scope.key(name)) for d in scope.definitions.get(key, ())[:1])
        tied = (other for own, other in (fact.items for fact in scope.stated("with", "of")) if own == name)
        equations = (fact for fact in scope.stated("=") if fact.items[0].core == name)
        laws = (law.law for law in scope.laws if through_laws and law.variable == name and name not in starts)
        found += [other for other in names_in(*bodies, *tied, *equations, *laws) if other not in found]
    return found


def defining_variables(scope: Scope, name: Node) -> list[Node]:
    formulas = (d.body for d in scope.definitions.get(str(name), ())[:1] if not d.parameters)
    constants = ("e",) if scope.glossary.pi_varies else ("e", r"\pi")
    return [x for x in names_in(*formulas) if x.kind == "name" and x.text not in constants]


def replaced_by(scope: Scope, new: Node) -> Node | None:
    """The variable that a new one is defined by: its only one, or the one that is no parameter."""
    own = defining_variables(scope, new)
    # A Greek letter that is given in terms of data and their count is an estimate, and no new variable.
    is_an_estimate = new.letter.startswith("\\") and any(x.text in ("n", "N") for x in own)
    usual = [x for x in own if x.text in _USUAL and not is_an_estimate]
    variables = [x for x in own if x in scope.glossary.integrated] or usual
    return next((found[0] for found in (own, variables) if len(found) == 1), None)
