"""Named distributions, mixtures and truncations, and their recognition from a density."""
