"""Numba functions on plain arrays. No Spark and no files."""
