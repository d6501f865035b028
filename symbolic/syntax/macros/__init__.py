"""Macro expansion by the rules of TeX: from an author's source to plain LaTeX."""
