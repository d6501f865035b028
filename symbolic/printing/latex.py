"""LaTeX as an author would write it. It needs amsmath and amssymb only, and renders in MathJax and KaTeX."""

import re
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter

from symbolic.algebra.matrix.expressions import MatrixSum, Member
from symbolic.algebra.types import Expr
from symbolic.printing import order
from symbolic.printing.arrays import LATEX_MARKS, Arrays
from symbolic.printing.conditions import Conditions
from symbolic.printing.lines import BETWEEN_FACTORS, finished, width
from symbolic.printing.names import Names, braced, prose, typeset
from symbolic.printing.numbers import as_decimal, as_one_number

_ELEMENTARY = {
    name: rf"\{name}" for name in ("log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh")
}
_ELEMENTARY |= {f"a{name}": rf"\arc{name}" for name in ("sin", "cos", "tan")}
_NAMED = {"gamma": r"\Gamma", "uppergamma": r"\Gamma", "lowergamma": r"\gamma", "loggamma": r"\log \Gamma"}
_NAMED |= {"beta": r"\mathrm{B}", "digamma": r"\psi", "zeta": r"\zeta", "hyperu": "U", "LambertW": "W"}
_NAMED |= {"Max": r"\max", "Min": r"\min", "sign": r"\operatorname{sgn}", "DiracDelta": r"\delta"}
# The first argument of these is a subscript.
_ORDERED = {"besselk": "K", "besseli": "I", "besselj": "J", "bessely": "Y", "expint": "E"}
_ORDERED |= {"polylog": r"\operatorname{Li}"}
_FENCES = {"Abs": ("|", "|"), "floor": (r"\lfloor ", r"\rfloor"), "ceiling": (r"\lceil ", r"\rceil")}
_ATOMS = (*order.NAMES, sp.NumberSymbol, sp.Determinant)
_UNDER_LOG = ("gamma", "beta", "multigamma")
_TALL = re.compile(r"\\(frac|sum|prod|max_|min_|int|binom|begin|left)(?![a-z])")


def latex(thing: Any, exact: bool = False) -> str:
    r"""An expression, a condition, a measure or a law in LaTeX. Long numbers are cut short, unless `exact`.

    >>> theta, a = sp.symbols("theta a")
    >>> print(latex((1 - theta) ** a * sp.log(sp.gamma(a))))
    (1 - \theta)^a \log \Gamma(a)
    """
    return finished(Latex(thing, exact=exact).doprint(thing))


def _is_word(factor: Expr) -> bool:
    return isinstance(factor, sp.Symbol) and typeset(factor.name).startswith(r"\mathrm")


def _is_bulky(product: Expr) -> bool:
    """Whether a product of matrices has sums among its factors, beside one another."""
    return sum(isinstance(part, sp.MatAdd | MatrixSum) for part in sp.preorder_traversal(product)) > 1


def _varied(name: str, attempt: int) -> str:
    accented = re.sub(r"^([^\W\d_]+)", r"\1_tilde", name)
    return accented if attempt == 1 else f"{name}_{attempt - 1}"


class Latex(Arrays, Conditions, LatexPrinter):  # pyright: ignore[reportIncompatibleMethodOverride, reportIncompatibleVariableOverride]
    """Prints the things in `scope` with one name for each symbol. Nothing unbreakable passes `room`."""

    words = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "<": "<", ">": ">"}
    words |= {word: rf" \text{{ {word} }} " for word in ("and", "or")}
    words |= {"not": prose("not "), "always": prose("always"), "never": prose("never")}
    marks = LATEX_MARKS

    def __init__(self, scope: Any, room: float | None = None, exact: bool = False) -> None:
        super().__init__()
        self.names = Names(scope, typeset, _varied)
        self.room, self.exact = room, exact
        self._in_script = False

    def doprint(self, expr: Any) -> str:
        return self._print(expr)

    def _print(self, expr: Any, **_: Any) -> str:
        if isinstance(expr, str):
            return prose(expr)
        if not self.exact and (number := as_one_number(expr)) is not None:
            return self._print(number)
        if isinstance(expr, sp.Expr) and order.least(expr) is not None:
            return self._print_Mul(expr)
        if isinstance(expr, Member | MatrixSum):
            # Their own LaTeX is for SymPy's printer, which knows nothing of their brackets.
            return self._print_Member(expr) if isinstance(expr, Member) else self._print_Sum(expr)
        if isinstance(expr, sp.Expr) and not hasattr(expr, "_latex"):
            if (condition := order.indicated(expr)) is not None:
                return r"\mathbb{I}" + self.fenced(self._print(condition), r"\{", r"\}")
            if isinstance(expr, sp.Function | sp.Max | sp.Min) and not isinstance(expr, sp.Piecewise):
                return self._function(expr)
        return super()._print(expr)

    def fenced(self, tex: str, left: str = "(", right: str = ")") -> str:
        grows = _TALL.search(tex) or left == "|" and "|" in tex
        return (
            rf"\left{left}{tex}\right{right}" if grows else f"{left}{tex}{' ' * right[1:].isalpha()}{right}"
        )

    def call(self, name: str, *arguments: Any) -> str:
        return name + self.fenced(", ".join(map(self._print, arguments)))

    def _too_wide(self, *pieces: str) -> bool:
        return self.room is not None and any(width(piece) > self.room for piece in pieces)

    def _script(self, expr: Expr) -> str:
        outer, self._in_script = self._in_script, True
        tex = self._print(expr)
        self._in_script = outer
        return braced(tex)

    def _print_Symbol(self, expr: Any, style: str = "plain") -> str:
        return self.names.of(expr)

    def _print_IndexedBase(self, expr: Any) -> str:
        return self.names.of_array(expr)

    def _print_Indexed(self, expr: Any) -> str:
        return self.subscripted(self._print(expr.base), expr.indices)

    def subscripted(self, name: str, indices: Any) -> str:
        below = braced(",".join(map(self._print, indices)))
        return f"{{{name}}}_{below}" if "_" in name and not name.endswith(")") else f"{name}_{below}"

    def raised(self, base: str, exponent: Expr) -> str:
        return f"{base}^{self._script(exponent)}"

    def _print_Determinant(self, expr: Expr) -> str:
        tex = self._print(expr.arg)
        # A line may break between bare bars.
        return rf"\left|{tex}\right|" if " " in tex else self.fenced(tex, "|", "|")

    def _print_Exp1(self, expr: Expr, exp: Any = None) -> str:
        return r"\exp(1)" if self.names.uses("e") else "e"

    def _print_ImaginaryUnit(self, expr: Expr) -> str:
        return r"\mathrm{i}"

    def _print_EulerGamma(self, expr: Expr) -> str:
        return r"\gamma_{\mathrm{E}}"

    def _print_NegativeInfinity(self, expr: Expr) -> str:
        return r"-\infty"

    def _print_Rational(self, expr: Expr) -> str:
        if self.exact or (found := as_decimal(expr)) is None:
            return str(expr.p) if expr.q == 1 else self._print_Mul(expr)
        scale = rf" \cdot 10^{{{found.power}}}" * bool(found.power)
        return "-" * (expr.p < 0) + found.digits + r"\ldots" * found.is_cut + scale

    def _print_Least(self, expr: Expr) -> str:
        return self.operator(r"\min", expr)

    def _print_Add(self, expr: Expr, order_: Any = None) -> str:  # pyright: ignore[reportIncompatibleMethodOverride]
        pieces = []
        for term in order.terms(expr):
            tex = self.fenced(self._print(term)) if term.is_Add else self._print(term)
            pieces.append(tex if not pieces else f"- {tex[1:]}" if tex.startswith("-") else f"+ {tex}")
        return " ".join(pieces)

    def _print_Mul(self, expr: Expr) -> str:
        array = order.averaged(expr)
        if array is not None and not self.names.uses(mean := rf"\bar{{{self._print(array)}}}"):
            return "-" * order.is_negative(expr) + mean
        if order.is_grouped(expr):
            parts = (
                self.fenced(tex) if part.is_Add or tex[0] == "-" else tex
                for part in expr.args
                if (tex := self._print(part))
            )
            return rf"{BETWEEN_FACTORS}\cdot ".join(parts)
        above, below = order.fraction(expr, self.exact)
        sign = "-" * order.is_negative(expr)
        if not below:
            return sign + self._product(above)
        if not above and len(below) == 1 and order.has_bar(below[0]):
            return sign + self.fenced(self._print(below[0])) + "^{-1}"
        after = [factor for factor in above if self._follows_fraction(factor, below)]
        above = [factor for factor in above if factor not in after]
        simple = len(below) == 1 and below[0].is_Atom and not any(f.has(sp.Function) for f in above)
        if self._in_script and simple and not after:
            return f"{sign}{self._product(above)}/{self._print(below[0])}"
        top, bottom = (
            self._print(side[0]) if len(side) == 1 else self._product(side) for side in (above, below)
        )
        if self._too_wide(bottom):
            return sign + self._product(
                [*above, *(sp.Pow(f, -1, evaluate=False) for f in below), *after], True
            )
        if self._too_wide(top):
            top, after = "1", above + after
        return rf"{sign}\frac{{{top}}}{{{bottom}}}" + (
            BETWEEN_FACTORS + self._product(after) if after else ""
        )

    def _follows_fraction(self, factor: Expr, below: list[Expr]) -> bool:
        if order.has_bar(factor.base if factor.is_Pow else factor):
            return not any(f.is_Add for f in below)
        if isinstance(factor, order.MatrixProduct | sp.Trace) and not factor.is_Add and _is_bulky(factor):
            return True
        if isinstance(factor, sp.log | sp.Trace):
            return all(f.is_Number for f in below)
        if isinstance(factor, sp.exp) and not self._print(factor).startswith(r"\exp"):
            return False
        kinds = (sp.exp, sp.Piecewise, *order.BIG_OPERATORS)
        return isinstance(factor, kinds) and not any(f.has(type(factor)) for f in below)

    def _product(self, factors: list[Expr], inline: bool = False) -> str:
        tex = ""
        for place, factor in enumerate(factors, 1):
            followed = place < len(factors)
            if inline and factor.is_Pow and factor.exp == -1:
                base, power = factor.base.args if factor.base.is_Pow else (factor.base, 1)
                tex_of_base = self._print(base)
                is_closed = isinstance(base, (*_ATOMS, sp.gamma))
                piece = self.raised(tex_of_base if is_closed else self.fenced(tex_of_base), -sp.S(power))
            elif followed and type(factor).__name__ in _ELEMENTARY:
                piece = self.call(_ELEMENTARY[type(factor).__name__], *factor.args)
            else:
                piece = self._print(factor)
            runs_on = hasattr(factor, "limits") or isinstance(factor, sp.Derivative)
            if factor.is_Add or piece.startswith("-") or followed and runs_on:
                piece = self.fenced(piece)
            if tex:
                # A word before a factor would read as a function of it.
                numeric = piece[0].isdigit() or piece.startswith(r"\frac") or _is_word(factors[place - 2])
                spaced = factor.is_Function and not re.match(r"\\(log|exp|sin|cos|tan)|e\^", piece)
                tex += BETWEEN_FACTORS + (r"\cdot " if numeric else r"\, " if spaced and place > 1 else "")
            tex += piece
        return tex or "1"

    def _print_Pow(self, expr: Expr) -> str:
        base, exponent = expr.args
        if exponent.is_Rational and exponent < 0:
            return self._print_Mul(expr)
        tex = self._print(base)
        if exponent is sp.S.Half and not self._too_wide(tex):
            return rf"\sqrt{{{tex}}}"
        name = type(base).__name__
        closed = base.is_Function and name not in (*_ELEMENTARY, "loggamma", "exp", "factorial", "Piecewise")
        atom = isinstance(base, _ATOMS) or tex.isdigit()
        bare = (closed or atom and "'" not in tex) and not tex.startswith("-")
        return self.raised(tex if bare else self.fenced(tex), exponent)

    def _function(self, expr: Expr) -> str:
        name, arguments = type(expr).__name__, expr.args
        if isinstance(expr, AppliedUndef):
            return self.call(typeset(name), *arguments)
        first = arguments[0]
        if name in _ELEMENTARY:
            atom = isinstance(first, _ATOMS) or first.is_Integer and first > 0
            if len(arguments) == 1 and (atom or name == "log" and type(first).__name__ in _UNDER_LOG):
                return f"{_ELEMENTARY[name]} {self._print(first)}"
            return self.call(_ELEMENTARY[name], *arguments)
        if name == "Abs" and isinstance(first, sp.Determinant):
            # Bars around the bars of a determinant would read as a norm.
            return self.fenced(self.call(r"\det", first.arg), "|", "|")
        if name in _FENCES:
            return self.fenced(self._print(first), *_FENCES[name])
        if name in _ORDERED:
            return self.call(f"{_ORDERED[name]}_{self._script(first)}", *arguments[1:])
        match name:
            case "exp":
                power = self._script(first)
                small = width(power) < 16 and not _TALL.search(power) and not self.names.uses("e")
                return f"e^{power}" if small else self.call(r"\exp", first)
            case "factorial":
                atom = isinstance(first, order.NAMES) or first.is_Integer and first >= 0
                return (self._print(first) if atom else self.call("", first)) + "!"
            case "binomial":
                return rf"\binom{{{self._print(first)}}}{{{self._print(arguments[1])}}}"
            case "polygamma":
                return self.call(r"\psi" if first == 0 else rf"\psi^{{({self._print(first)})}}", arguments[1])
            case "multigamma":
                return self.call(rf"\Gamma_{self._script(arguments[1])}", first)
            case "hyper":
                lists = [", ".join(map(self._print, part)) for part in (expr.ap, expr.bq, [expr.argument])]
                return f"{{}}_{len(expr.ap)}F_{len(expr.bq)}" + self.fenced("; ".join(lists))
            case "Heaviside":
                return self._print(expr.rewrite(sp.Piecewise))
        return self.call(_NAMED.get(name) or r"\operatorname{" + name.replace("_", r"\_") + "}", *arguments)

    def _print_Piecewise(self, expr: Expr) -> str:
        rows = [
            f"{self._print(value)} & "
            + (prose("otherwise") if c is sp.true else prose("if ") + self._print(c))
            for value, c in expr.args
        ]
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def operator(self, sign: str, expr: Expr) -> str:
        """A sum, a product or the like over the `limits` of an expression."""
        with self.names.binding(expr.limits):
            heads = [
                f"{sign}_{{{self._print(index)}={self._print(lower)}}}^{self._script(upper)}"
                for index, lower, upper in reversed(expr.limits)
            ]
            return " ".join([*heads, self._operand(expr.function)])

    def _operand(self, expr: Expr) -> str:
        tex = self._print(expr)
        return self.fenced(tex) if expr.is_Add or tex.startswith("-") else tex

    def _print_Sum(self, expr: Expr) -> str:
        return self.operator(r"\sum", expr)

    def _print_Product(self, expr: Expr) -> str:
        return self.operator(r"\prod", expr)

    def _print_Integral(self, expr: Expr) -> str:
        with self.names.binding(expr.limits):
            heads = [
                r"\int"
                + "".join(mark + self._script(b) for mark, b in zip("_^"[-len(ends) :], ends, strict=False))
                for _, *ends in reversed(expr.limits)
            ]
            tails = [rf"\, \mathrm{{d}}{self._print(limit[0])}" for limit in expr.limits]
            return " ".join([*heads, self._operand(expr.function), *tails])

    def _print_Derivative(self, expr: Expr) -> str:
        def power(count: Expr) -> str:
            return "" if count == 1 else f"^{self._script(count)}"

        below = " ".join(rf"\partial {self._print(v)}{power(count)}" for v, count in expr.variable_count)
        operand = self.call("", expr.expr) if expr.expr.is_Mul else self._operand(expr.expr)
        return rf"\frac{{\partial{power(expr.derivative_count)}}}{{{below}}} {operand}"

    def _print_tuple(self, expr: Any) -> str:
        return self.call("", *expr)

    _print_list = _print_Tuple = _print_tuple

    def _print_Dirac(self, atom: Any) -> str:
        return self.weighted(atom.weight, rf"\delta_{self._script(atom.at)}")

    def weighted(self, weight: Expr, measure: str) -> str:
        return measure if weight == 1 else rf"{self._operand(weight)} \, {measure}"

    def _print_Range(self, s: Any) -> str:
        if isinstance(s, sp.Range):
            return super()._print_Range(s)
        return self.weighted(s.weight, self.call(rf"\mathrm{{{type(s).__name__}}}", s.lower, s.upper))

    def _print_MeasureSum(self, measure: Any) -> str:
        return " + ".join(map(self._print, measure.summands))

    def _print_Weighted(self, weighted: Any) -> str:
        inner = self._print(weighted.measure)
        return rf"{self._operand(weighted.weight)} \, " + (
            self.fenced(inner) if len(getattr(weighted.measure, "summands", ())) > 1 else inner
        )
