"""LaTeX and text as an author would write them, and derivations."""
