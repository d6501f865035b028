"""Exponential families, conjugate priors, models and bandits."""
