"""Conditions, normal forms and rigorous numbers."""
