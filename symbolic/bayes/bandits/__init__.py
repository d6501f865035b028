"""Bayesian bandits."""
