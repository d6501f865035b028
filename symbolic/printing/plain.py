"""Our own plain text in LaTeX: a witness's numbers, matrices and tables, and a notation's pattern."""

import re

from symbolic.printing.names import prose, typeset

_SIGNS = {"*": r"\,", "|": r"\mid ", "||": r"\,\|\,", ";": r";\ "}
_SIGNS |= {sign: sign for sign in "+-=<>(),[]/"}
_TOKEN = re.compile(
    r"""\[(?P<rows>\[[^][]*\](?:,\ \[[^][]*\])*)\]
    | sqrt\((?P<square>[^()]*)\)
    | \*\*(?P<exponent>\d+)
    | (?P<above>\d+)/(?P<below>\d+)(?![.\d*])
    | (?P<number>\d+(?:\.\d+)?)(?:e\+?(?P<power>-?\d+))?
    | (?P<before>\ ?)(?P<name>[^\W\d]\w*'*)(?:\[(?P<indices>[^][]*)\])?(?P<after>\ ?)
    | \|\| | .""",
    re.VERBOSE | re.DOTALL,
)


def plain_latex(text: str) -> str:
    r"""A token at a time, so that nothing is evaluated, and what is not mathematics stays text.

    >>> print(plain_latex("[1/3, 2.5e-7] if theta[1]=u**2"))
    [\frac{1}{3},2.5 \cdot 10^{-7}]\text{ if }{\theta}_{1}={u}^{2}
    """
    return _TOKEN.sub(_token, text)


def _token(found: re.Match[str]) -> str:
    if found["rows"]:
        rows = (" & ".join(map(plain_latex, row.split(","))) for row in found["rows"][1:-1].split("], ["))
        return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"
    if found["square"]:
        return rf"\sqrt{{{plain_latex(found['square'])}}}"
    if found["exponent"]:
        return f"^{{{found['exponent']}}}"
    if found["above"]:
        return rf"\frac{{{found['above']}}}{{{found['below']}}}"
    if found["number"]:
        return found["number"] + (rf" \cdot 10^{{{found['power']}}}" if found["power"] else "")
    if not found["name"]:
        return _SIGNS.get(found[0], prose(found[0].strip()))
    name = typeset(found["name"])
    if name.startswith(r"\mathrm") and found["name"].isalpha() and not found["indices"]:
        return prose(found[0])
    return f"{{{name}}}" + (f"_{{{plain_latex(found['indices'])}}}" if found["indices"] else "")
