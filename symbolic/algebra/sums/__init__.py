"""Sums and products over data, for any n."""
