"""The errors that the package raises."""


class SymbolicError(Exception):
    """The base of our errors. The message names the cause."""


class Undecided(SymbolicError):
    """The question could not be decided. Nothing is claimed about its answer."""


class UndecidedInTime(Undecided):
    """The time limit passed."""


class Divergent(SymbolicError):
    """An integral or a sum is provably not finite, or a normaliser is zero."""


class Undefined(SymbolicError):
    """An expression provably has no real value at a point."""
