"""File formats, as runs of formulas, prose and boundaries."""
