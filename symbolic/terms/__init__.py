"""Typed terms: what a formula means, between its notation and its proof."""
