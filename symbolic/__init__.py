"""Derive, prove and check Bayesian derivations."""

from lazy_loader import attach_stub

# The names in `__init__.pyi` load on first use, so that `symbolic --help` imports no SymPy.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
