"""Named distributions, mixtures and truncations, and their recognition from a density."""

from typing import Any


def named(name: str) -> Any:
    """The named law with this name, in any case and with any underscores; or None."""
    from symbolic.probability.laws.recognition import LAWS

    return next((law for law in LAWS if law.__name__.lower() == name.lower().replace("_", "")), None)
