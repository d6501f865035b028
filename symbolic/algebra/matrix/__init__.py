"""Vectors and matrices of any dimension."""
