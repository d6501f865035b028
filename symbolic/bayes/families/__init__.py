"""Exponential families and their conjugate priors."""
