"""Exact algebra on SymPy expressions: building them safely, their functions, domains and balls."""
