"""Quadrature, and the evaluator of terms."""
