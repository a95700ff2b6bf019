"""Scoring a result against the user's own gold files."""
