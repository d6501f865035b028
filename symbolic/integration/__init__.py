"""Measures, the kernel table, substitutions and tails."""
