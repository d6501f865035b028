"""Chains of steps as the rows of aligned displays, which fit the page."""

import re
import textwrap
from dataclasses import dataclass, replace

import sympy as sp

from symbolic.printing.latex import Latex
from symbolic.printing.lines import broken, finished, width
from symbolic.printing.names import prose
from symbolic.printing.steps import Step, Words, pieces

RELATIONS = {"=": "=", "∝": r"\propto", "⟺": r"\iff", "~": r"\sim", "↦": r"\mapsto", "≈": r"\approx"}
RELATIONS |= {"≥": r"\ge", "≤": r"\le", ">": ">", "<": "<", "iid~": r"\overset{\text{iid}}{\sim}"}
RELATIONS["ind~"] = r"\overset{\text{ind}}{\sim}"
# The text width of LaTeX's article class, in half ems.
PAGE = 69


@dataclass(frozen=True)
class _Row:
    left: str
    right: str
    remark: str = ""

    def tex(self) -> str:
        return f"{self.left} &{self.right}".strip() + (f" && {self.remark}" if self.remark else "")


def displays(chains: list[list[Step]], printer: Latex) -> list[tuple[Words, str]]:
    """Each display with its opening. Chains share one, and so an alignment, while they fit side by side."""
    found: list[tuple[Words, list[_Row]]] = []
    for chain in chains:
        rows = _rows(chain, printer)
        if found and not chain[0].opening and _span(found[-1][1] + rows) <= PAGE:
            found[-1][1].extend(rows)
        else:
            found.append((chain[0].opening, rows))
    return [(opening, " \\\\\n".join(map(_Row.tex, rows))) for opening, rows in found]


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
        remarks = _remarks(step, printer, room - 6)
        beside += [*rows[:-1], *(replace(row, remark=r" \ ".join(remarks)) for row in rows[-1:])]
        under += rows + [_Row("", rf"\qquad {remark}") for remark in _bracketed(remarks)]
    return beside if _span(beside) <= PAGE else under


def _remarks(step: Step, printer: Latex, room: float) -> list[str]:
    if isinstance(step.reason, str):
        remarks = [prose(line) for line in textwrap.wrap(step.reason, int(room))]
    else:
        remarks = broken(" ".join(map(printer.doprint, pieces(step.reason))), room)
    if sp.And(step.condition) is not sp.true:
        remarks += broken(prose("for ") + printer.doprint(step.condition), room)
        if len(remarks) == 2 and width("".join(remarks)) < room - 2:
            remarks = [remarks[0] + prose(", ") + remarks[1]]
    return remarks


def _bracketed(lines: list[str]) -> list[str]:
    """A reason that stands under its line is set in square brackets."""
    joined = prose("[") + "\n".join(lines) + prose("]")
    joined = re.sub(r"(\\text\{[^{}]*)\}\\text\{\]\}$", r"\1]}", joined)
    return joined.replace(r"\text{[}\text{", r"\text{[").split("\n") if lines else []


def _continued(left: str, lines: list[str]) -> list[_Row]:
    return [_Row(left, lines[0]), *(_Row("", rf"\quad {line}") for line in lines[1:])]
