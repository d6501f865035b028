"""What the primitives need from the expander that runs them."""

from collections.abc import Callable, Sequence
from typing import Protocol

from symbolic.syntax.macros.stream import Stream
from symbolic.syntax.macros.table import Macros
from symbolic.syntax.scanning import Token


class Machine(Protocol):
    stream: Stream
    macros: Macros
    math: bool
    # For each open conditional, whether it was decided. Of one that was not, every branch is read.
    conditionals: list[bool]

    def expand(self, token: Token) -> bool:
        """Replace a token that was just taken by its expansion, if it has one."""
        ...

    def give_back(self) -> None:
        """Undo all that the last command has read."""
        ...

    def unexpandable(self) -> Token:
        """The next token that has no expansion."""
        ...

    def fully(self, tokens: Sequence[Token]) -> list[Token]:
        r"""The tokens as \edef would expand them."""
        ...


Primitive = Callable[[Machine, Token], None]
