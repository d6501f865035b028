"""Probability laws."""
