"""A project's settings, from symbolic.toml or from [tool.symbolic] in pyproject.toml."""

import fnmatch
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from symbolic.documents.formats.sources import read_text, resolved
from symbolic.errors import SymbolicError

_KINDS: dict[str, tuple[type | tuple[type, ...], str]] = {
    "conventions": (dict, 'a table such as { Gamma = "scale" }'),
    "timeout": ((int, float), "a number of seconds"),
    "strict": (bool, "true or false"),
    "exclude": (list, 'a list such as ["drafts", "*.md"]'),
    "preamble": (list, 'a list such as ["macros.tex"]'),
}


@dataclass(frozen=True)
class Settings:
    """Paths and patterns start from `folder`, which holds the file of settings."""

    folder: Path | None = None
    conventions: Mapping[str, str] = field(default_factory=dict)
    timeout: float | None = None
    strict: bool = False
    exclude: Sequence[str] = ()
    preamble: Sequence[str] = ()

    def excludes(self, path: Path) -> bool:
        """A pattern matches a file or a folder above it, by its path or by its name."""
        relative = Path(os.path.relpath(resolved(path), self.folder))
        names = [name for part in (relative, *relative.parents[:-1]) for name in (part.as_posix(), part.name)]
        return any(fnmatch.filter(names, pattern.strip("/")) for pattern in self.exclude)


def is_repository(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in (".git", ".hg"))


def settings_for(path: Path) -> Settings:
    """The nearest settings at or above a file or folder, within its repository."""
    for folder in (resolved(path), *resolved(path).parents):
        for file in (folder / "symbolic.toml", folder / "pyproject.toml"):
            if os.path.isfile(file) and (table := _table(file)) is not None:
                return Settings(folder, **table)
        if is_repository(folder):
            break
    return Settings()


def _table(file: Path) -> dict[str, Any] | None:
    text, shared = read_text(file), file.name == "pyproject.toml"
    if shared and "symbolic" not in text:
        return None
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SymbolicError(f"{file} is not valid TOML: {error}") from None
    table = table.get("tool", {}).get("symbolic") if shared else table
    for key, value in (table or {}).items():
        if key not in _KINDS:
            raise SymbolicError(f"{file}: there is no setting {key!r}; there are {', '.join(_KINDS)}")
        kind, wanted = _KINDS[key]
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if not isinstance(value, kind) or not all(isinstance(item, str) for item in items):
            raise SymbolicError(f"{file}: {key} is {wanted}, not {value!r}")
    return table
