"""Proofs of claims about vectors and matrices."""
