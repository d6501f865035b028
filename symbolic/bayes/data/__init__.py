"""Observations, from containers to exact statistics."""
