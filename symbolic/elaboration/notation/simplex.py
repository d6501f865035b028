"""Integrals over a whole sequence of shares, which add up to 1."""

from symbolic.terms.binding import free, rewritten, unfolded
from symbolic.terms.building import ONE, apply, is_a
from symbolic.terms.nodes import Bind, Term, Variable
from symbolic.terms.shapes import array


def over_the_simplex(integral: Bind) -> Bind | None:
    """The integral in theta as one over the vector of the theta_k, whose length a product over k gives."""
    x = integral.variable

    def is_share(term: Term) -> bool:
        return (
            isinstance(term, Variable)
            and term.name == x.name
            and len(term.indices) == 1
            and term.type == "real"
        )

    body = unfolded(integral.body)
    products = (part for part in body.walk() if isinstance(part, Bind) and part.binder == "product")
    ranges = {
        p.domain for p in products if any(is_share(v) and v.indices == (p.variable,) for v in free(p.body))
    }
    domain = ranges.pop() if len(ranges) == 1 else None
    if domain is None or not is_a(domain, "range") or domain.args[0] != ONE or x in free(body):
        return None
    vector = Variable(x.name, type=array(domain.args[1]))
    entries = rewritten(integral.body, lambda t: apply("entry", vector, *t.parts, ONE) if is_share(t) else t)
    return Bind("integral", vector, apply("simplex"), entries, span=integral.span)
