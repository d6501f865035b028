"""Proofs of inequalities, and extrema over a real variable."""
