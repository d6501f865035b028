"""Names for SymPy's objects in annotations.

SymPy's operators and constructors carry no usable types, so the checker treats these as dynamic.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

Expr: TypeAlias = Any
Symbol: TypeAlias = Any
Condition: TypeAlias = Any
Point: TypeAlias = Mapping[Symbol, Expr]
