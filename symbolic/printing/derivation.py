"""The steps that led to a result, as text, LaTeX and Markdown."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbolic.algebra.building import conjuncts
from symbolic.algebra.types import Condition
from symbolic.errors import SymbolicError
from symbolic.printing import order
from symbolic.printing.latex import Latex
from symbolic.printing.lines import broken, finished, width
from symbolic.printing.names import contents, prose
from symbolic.printing.text import Text

RELATIONS = {"=": "=", "∝": r"\propto", "⟺": r"\iff", "~": r"\sim", "↦": r"\mapsto"}
# The text width of LaTeX's article class, in half ems.
PAGE = 69
COLUMNS = 110


@dataclass(frozen=True)
class Step:
    """One line, `left relation right`, which holds for `reason` wherever `condition` does.

    With no left side it continues the chain above; with no right side it states a condition.
    A `detail` is shown only at the full level.
    """

    left: Any
    right: Any
    reason: str = ""
    relation: str = "="
    condition: Condition = True
    detail: bool = False


@dataclass(frozen=True)
class Derivation:
    """A titled list of steps under the assumptions `given`. Derivations add up, and show in Jupyter."""

    title: str
    steps: Iterable[Step]
    given: Condition = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", tuple(self.steps))
        object.__setattr__(self, "given", sp.And(self.given))

    def __add__(self, other: Derivation) -> Derivation:
        return Derivation(self.title, (*self.steps, *other.steps), sp.And(self.given, other.given))

    def chains(self, level: str = "brief") -> list[list[Step]]:
        """The steps shown at a level, "brief" or "full", grouped by their left side."""
        if level not in ("brief", "full"):
            raise SymbolicError(f'the level is "brief" or "full", not {level!r}')
        chains: list[list[Step]] = []
        # A hidden line hands its left side, its condition and any ∝ to the next line of its chain.
        hidden = None
        for step in self.steps:
            if step.left is None and hidden is not None:
                relation = hidden.relation if step.relation == "=" else step.relation
                condition = sp.And(hidden.condition, step.condition)
                step = replace(step, left=hidden.left, relation=relation, condition=condition)
            hidden = step if step.detail and level == "brief" else None
            if hidden is None:
                if step.left is not None or not chains:
                    chains.append([])
                chains[-1].append(step)
        return chains

    @property
    def _assumed(self) -> Condition:
        """What is given, less what a step derives."""
        stated = (step.left for step in self.steps if step.right is None and not step.detail)
        derived = {part for left in stated if isinstance(left, Boolean) for part in conjuncts(left)}
        return sp.And(*(part for part in conjuncts(self.given) if part not in derived))

    def text(self, level: str = "brief") -> str:
        """The steps as plain text, each with its reason."""
        show = Text(self).doprint
        lines = [self.title] + [f"  given {show(self._assumed)}"] * (self._assumed is not sp.true)
        for chain in self.chains(level):
            left = "" if chain[0].left is None else show(chain[0].left)
            if len(left) > 40 and chain[0].right is not None:
                lines += _wrapped(f"  {left}")
                left = "  "
            for step in chain:
                line = f"  {left}" if step.right is None else f"  {left} {step.relation} {show(step.right)}"
                where = [f"for {show(step.condition)}"] * (sp.And(step.condition) is not sp.true)
                remark = ", ".join(filter(None, [step.reason, *where]))
                if remark and max(len(line), 56) + len(remark) + 4 <= COLUMNS:
                    lines.append(f"{line:56}  [{remark}]")
                else:
                    lines += _wrapped(line) + _wrapped(f"{'':8}[{remark}]" if remark else "")
                left = " " * len(left)
        return "\n".join(lines)

    def latex(self, level: str = "brief", document: bool = False) -> str:
        """The steps as `align*` displays, or with `document=True` as a file for pdflatex."""
        printer = Latex(self, room=PAGE - 22)
        lines = [f"% symbolic: given {hint}" for hint in self._hints(printer)]
        lines.append(rf"\noindent\textbf{{{_paragraph(self.title)}}}")
        lines += [f"\\begin{{align*}}\n{rows}\n\\end{{align*}}" for rows in self._displays(printer, level)]
        return as_document("\n".join(lines)) if document else "\n".join(lines)

    def markdown(self, level: str = "brief") -> str:
        """The steps as Markdown with `$$` displays."""
        printer = Latex(self, room=PAGE - 22)
        title = re.sub(r"[\\`*_\[\]<>$&#|~!]", lambda m: f"&#{ord(m[0])};", " ".join(self.title.split()))
        blocks = [f"**{title}**", "\n".join(f"<!-- symbolic: given {h} -->" for h in self._hints(printer))]
        blocks += [
            f"$$\n\\begin{{aligned}}\n{r}\n\\end{{aligned}}\n$$" for r in self._displays(printer, level)
        ]
        return "\n\n".join(filter(None, blocks))

    def _hints(self, printer: Latex) -> list[str]:
        """What a reader of the LaTeX must be told: `given`, and what the symbols were declared to be."""
        symbols = {
            s for expr in contents(self) for s in expr.free_symbols if isinstance(s, sp.Symbol | sp.Indexed)
        }
        symbols -= {s.args[0].args[0] for s in symbols if isinstance(s, sp.Indexed)}
        hints = []
        for symbol in sorted(symbols, key=printer.doprint):
            signs = [sign for name, sign in _SIGNS.items() if getattr(symbol, f"is_{name}")]
            facts = signs[:1] + [r"\in \mathbb{Z}"] * bool(symbol.is_integer)
            hints += [f"{printer.doprint(symbol)} {fact}" for fact in facts]
        matrices = {matrix for expr in contents(self) for matrix in expr.atoms(sp.MatrixSymbol)}
        for matrix in sorted(matrices, key=printer.doprint):
            shape = r" \times ".join(map(printer.doprint, matrix.shape[: 1 + (matrix.cols != 1)]))
            hints.append(rf"{printer.doprint(matrix)} \in \mathbb{{R}}^{{{shape}}}")
        parts = [] if self.given is sp.true else order.chains(self.given)
        return hints + [
            finished(printer.clause(part) if isinstance(part, tuple) else printer.doprint(part))
            for part in parts
        ]

    def _displays(self, printer: Latex, level: str) -> list[str]:
        """Chains share a display, and so an alignment, for as long as they fit side by side."""
        chains = self.chains(level)
        if self._assumed is not sp.true:
            chains.insert(0, [Step(self._assumed, None, "assumed")])
        displays: list[list[_Row]] = []
        for chain in chains:
            rows = _rows(chain, printer)
            if displays and _span(displays[-1] + rows) <= PAGE:
                displays[-1] += rows
            else:
                displays.append(rows)
        return [" \\\\\n".join(map(_Row.tex, rows)) for rows in displays]

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        displays = self._displays(Latex(self, room=PAGE - 22), "brief")
        return "\n".join(f"$$\\begin{{aligned}}\n{rows}\n\\end{{aligned}}$$" for rows in displays)


class Shown:
    """Shows an object's `derivation` as mathematics in Jupyter."""

    def _repr_latex_(self) -> str | None:
        try:
            return self.derivation._repr_latex_()  # pyright: ignore[reportAttributeAccessIssue]
        except SymbolicError:
            return None


def as_document(body: str) -> str:
    """A complete LaTeX file around a fragment."""
    preamble = [r"\documentclass{article}", r"\usepackage{amsmath,amssymb}", r"\allowdisplaybreaks"]
    return "\n".join([*preamble, r"\begin{document}", body, r"\end{document}", ""])


_SIGNS = {"positive": "> 0", "negative": "< 0", "nonnegative": r"\ge 0", "nonpositive": r"\le 0"}
_SIGNS |= {"nonzero": r"\ne 0"}


@dataclass(frozen=True)
class _Row:
    left: str
    right: str
    remark: str = ""

    def tex(self) -> str:
        return f"{self.left} &{self.right}".strip() + (f" && {self.remark}" if self.remark else "")


def _span(rows: list[_Row]) -> float:
    return 3 + sum(max(width(getattr(row, column)) for row in rows) for column in ("left", "right", "remark"))


def _rows(chain: list[Step], printer: Latex) -> list[_Row]:
    """A chain's rows: reasons stand beside the mathematics if all fit there, and under it otherwise."""
    left = "" if chain[0].left is None else printer.doprint(chain[0].left)
    heading = []
    if width(left) > 18 or chain[0].right is None:
        heading, left = _continued("", broken(left, PAGE - 8)), ""
    room = PAGE - 5 - width(left)
    beside, under = [], []
    for step in chain:
        rows, heading = heading, []
        if step.right is not None:
            first, *others = broken(printer.doprint(step.right), room)
            rows += _continued(finished(left), [f"{RELATIONS[step.relation]} {first}", *others])
        left = ""
        remarks = [prose(line) for line in textwrap.wrap(step.reason, int(room) - 6)]
        if sp.And(step.condition) is not sp.true:
            remarks += broken(prose("for ") + printer.doprint(step.condition), room - 6)
            if len(remarks) == 2 and width("".join(remarks)) < room - 8:
                remarks = [remarks[0] + prose(", ") + remarks[1]]
        beside += [*rows[:-1], *(replace(row, remark=r" \ ".join(remarks)) for row in rows[-1:])]
        under += rows + [_Row("", rf"\qquad {remark}") for remark in _bracketed(remarks)]
    return beside if _span(beside) <= PAGE else under


def _bracketed(lines: list[str]) -> list[str]:
    """A reason that stands under its line is set in square brackets."""
    joined = prose("[") + "\n".join(lines) + prose("]")
    return joined.replace(r"\text{[}\text{", r"\text{[").split("\n") if lines else []


def _continued(left: str, lines: list[str]) -> list[_Row]:
    return [_Row(left, lines[0]), *(_Row("", rf"\quad {line}") for line in lines[1:])]


def _paragraph(words: str) -> str:
    """Text for a paragraph, where lines may break between its words."""
    tex = (prose(word) for word in words.split())
    return " ".join(t[6:-1] if re.fullmatch(r"\\text\{[^{}]*\}", t) else f"${t}$" for t in tex)


def _wrapped(line: str) -> list[str]:
    return textwrap.wrap(
        line, COLUMNS, subsequent_indent=" " * 10, break_long_words=False, break_on_hyphens=False
    )
