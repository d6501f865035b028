"""Tokens, macros and grammars: the form of a formula, before any name has a meaning."""
