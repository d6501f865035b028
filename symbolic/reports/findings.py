"""What a report holds, whatever form it is shown in."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, Self

from symbolic.documents.formats.sources import Omission, Place
from symbolic.proving.verdict import Premise, Verdict

_CHECKED = ("proved", "conditional", "refuted", "definition")
_NOT_CHECKED = ("supported", "undecided", "unreadable")
PASSING = ("proved", "definition")


@dataclass(frozen=True)
class Excerpt:
    """A stretch of source. `end` is just past it, and `line` is the whole of its first line."""

    start: Place
    end: Place
    text: str
    line: str

    def window(self, width: int) -> tuple[str, str, str]:
        """The line before, in and after the stretch, cut down to about `width` characters."""
        first = self.start.column - 1
        marked = self.text.partition("\n")[0]
        before, after = self.line[:first].lstrip(), self.line[first + len(marked) :].rstrip()
        if len(marked) > width:
            marked, after = marked[:width], "..."
        room = max(width - len(marked), 30)
        left = max(room // 2, room - len(after))
        before = before if len(before) <= left + 3 else "..." + before[-left:]
        right = max(room - len(before), 10)
        return before, marked, after if len(after) <= right + 3 else after[:right] + "..."


@dataclass(frozen=True, repr=False, kw_only=True)
class DocumentStep(Verdict):
    """A verdict with its place. `left_line` and `line` are the lines on which its two sides start."""

    place: Place
    left_place: Place
    # The source to blame, which is the right side where the verdict names nothing narrower.
    blamed: Excerpt
    # The source that `fix` replaces, and the place of each premise in `used`.
    replaced: Excerpt | None = None
    premise_places: tuple[Place | None, ...] = ()
    # The step in LaTeX, with the author's macros expanded: as written, and after `fix`.
    source: str = field(default="", compare=False)
    mended: str = field(default="", compare=False)
    # The row of a formula that holds each premise.
    premise_sources: tuple[str, ...] = field(default=(), compare=False)

    @property
    def file(self) -> str:
        return self.place.file

    @property
    def cell(self) -> int | None:
        return self.place.cell

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def left_line(self) -> int:
        return self.left_place.line

    def near(self, place: Place) -> str:
        """A place, as briefly as it can be named from this step."""
        return f"line {place.line}" if (place.file, place.cell) == (self.file, self.cell) else str(place)

    def details(self) -> list[str]:
        origin = [f"left side from {self.near(self.left_place)}"] * (str(self.left_place) != str(self.place))
        used = [f"used the {premise.kind} {premise.text}{where}" for premise, where in premises(self)]
        return [*origin, *Verdict.details(replace(self, fix=None, used=())), *used]

    def suggestion(self) -> str:
        if not self.fix or not self.replaced:
            return ""
        old, new = " ".join(self.replaced.text.split()), self.fix.replacement.strip()
        if old and new:
            return f"did you mean `{new}` for `{old}`?"
        return f"did you mean to add `{new}`?" if new else f"did you mean to leave out `{old}`?"

    def __repr__(self) -> str:
        return f"{self.place}: {super().__repr__()}"


def code_of(step: Verdict) -> str:
    return step.code or step.status


def premises(step: Verdict) -> list[tuple[Premise, str]]:
    """Each premise, with words that say where it stands."""
    if not isinstance(step, DocumentStep):
        return [(premise, "") for premise in step.used]
    places = (f" ({step.near(place)})" if place else "" for place in step.premise_places)
    return list(zip(step.used, places, strict=True))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


@dataclass(frozen=True, repr=False)
class Findings:
    """`omissions` are what could not be read or followed."""

    steps: tuple[Any, ...] = ()
    skipped: int = 0
    omissions: tuple[Omission, ...] = ()

    def __add__(self, other: Self) -> Self:
        omissions = tuple(dict.fromkeys(self.omissions + other.omissions))
        return type(self)(self.steps + other.steps, self.skipped + other.skipped, omissions)

    def __bool__(self) -> bool:
        return not self.omissions and all(step.status in PASSING for step in self.steps)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(map(str, self.omissions))

    @property
    def refuted(self) -> tuple[DocumentStep, ...]:
        return self.having("refuted")

    def having(self, *statuses: str) -> tuple[Any, ...]:
        return tuple(step for step in self.steps if step.status in statuses)

    def by_cause(self, *statuses: str) -> list[list[Any]]:
        """The steps of some statuses, in groups with one status and code, the largest first."""
        groups: dict[tuple[str, str], list[Verdict]] = {}
        for step in self.having(*statuses):
            groups.setdefault((step.status, code_of(step)), []).append(step)
        return sorted(groups.values(), key=len, reverse=True)

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(step.status for step in self.steps)
        return {status: found[status] for status in (*_CHECKED, *_NOT_CHECKED)} | {"skipped": self.skipped}

    def summary(self) -> str:
        counts = self.counts
        checked = [
            counted(counts[s], s) if s == "definition" else f"{counts[s]} {s}"
            for s in _CHECKED
            if counts[s] or s == "refuted"
        ]
        others = {status: counts[status] for status in (*_NOT_CHECKED, "skipped") if counts[status]}
        rest = f" ({', '.join(f'{count} {status}' for status, count in others.items())})" * bool(others)
        unread = f"; {counted(len(self.omissions), 'part')} not read" * bool(self.omissions)
        steps = counted(len(self.steps) + self.skipped, "step")
        return f"{steps}: {', '.join(checked)}; {sum(others.values())} not settled{rest}{unread}"
