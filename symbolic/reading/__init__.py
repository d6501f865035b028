"""Readers of plain text, LaTeX and documents."""
